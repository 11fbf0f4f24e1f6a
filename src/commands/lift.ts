import { Flags } from "@oclif/core";
import { NexusCommand } from "./base.js";
import { confirmationFlags, operationOptions, subjectArgs, thresholdFlag } from "./flags.js";

export class Lift extends NexusCommand {
  static override summary = "Take back a merge, a split, a quarantine or a forget.";
  static override description =
    "The links that were refused are absorbed, within the limits, so entities may merge. " +
    "For a decision about two identifiers, name both.";
  static override args = subjectArgs;
  static override flags = {
    event: Flags.string({ helpValue: "SOURCE:ID", summary: "Let one event link again." }),
    quarantined: Flags.boolean({ summary: "Lift every quarantine." }),
    ...confirmationFlags,
    ...thresholdFlag,
  };
  static override examples = [
    { description: "The tablet was one person's after all", command: "nexus lift device:tablet-7 --yes" },
    { description: "Take back a merge, or a split of two", command: "nexus lift user_id:1041 user_id:2207 --yes" },
  ];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Lift);
    const subject = { ...args, event: flags.event, quarantined: flags.quarantined };
    this.printOperation(flags, await this.call(flags, (nexus) => nexus.lift(subject, operationOptions(flags))));
  }
}
