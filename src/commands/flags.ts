import { Args, Flags } from "@oclif/core";

// The flags and arguments that several commands share.

export const rangeFlags = {
  from: Flags.string({ helpValue: "STAMP", summary: "Only rows stamped at or after this time (UTC)." }),
  to: Flags.string({ helpValue: "STAMP", summary: "Only rows stamped at or before this time (UTC)." }),
};

export const dryRunFlag = { "dry-run": Flags.boolean({ summary: "Work out what would change, and write nothing." }) };

export const thresholdFlag = {
  "accept-thresholds": Flags.boolean({
    summary: "Let this one run through, although it passes a threshold of fail_if.",
  }),
};

export const reasonFlag = { reason: Flags.string({ helpValue: "TEXT", summary: "Why, for the ledger." }) };

export const subjectArgs = {
  identifier: Args.string({ ignoreStdin: true, description: "TYPE:VALUE" }),
  other: Args.string({ ignoreStdin: true, description: "A second TYPE:VALUE, for a decision about the two." }),
};

export const confirmationFlags = {
  yes: Flags.boolean({ summary: "Go ahead. Without it, this is a preview and exits 2." }),
  ...reasonFlag,
};

export const operationOptions = (flags: {
  yes: boolean;
  reason: string | undefined;
  "accept-thresholds": boolean;
}) => ({
  yes: flags.yes,
  reason: flags.reason,
  acceptThresholds: flags["accept-thresholds"],
});

export const selectFlag = (summary: string) =>
  Flags.string({ helpValue: "NAME", multiple: true, delimiter: ",", summary });
