import type { Verification } from "../engine/inspect/verify.js";
import { counted, KEEP_IDS, refreshSteps } from "../engine/phrases.js";
import { remedyLines } from "./remedies.js";
import { describeTotals } from "./status.js";

export function describeVerification(result: Verification): string[] {
  if (result.ok) {
    const log = result.epoch === null ? "" : ", and the log is whole and replays to it";
    return [`Verified ${describeTotals(result)}.`, `The mapping equals a from-scratch resolution${log}.`];
  }
  return [
    `Verification found ${counted(result.problems.length, "problem")}:`,
    ...result.problems.map(({ message }) => `- ${message}`),
    ...remedyLines([
      "Restore the nexus_ tables from a backup, to keep every id.",
      ...refreshSteps("Or rebuild from the sources", KEEP_IDS),
    ]),
  ];
}
