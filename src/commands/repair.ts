import { Args, Flags } from "@oclif/core";
import { describeRun } from "../ui/run.js";
import { NexusCommand } from "./base.js";
import { dryRunFlag, rangeFlags, thresholdFlag } from "./flags.js";

export class Repair extends NexusCommand {
  static override summary = "Offer a range of a source or fact again.";
  static override description =
    "The rows go through the normal pipeline, so ids stay stable, nothing is stored twice, and no watermark moves back. " +
    "It brings in rows that arrived too far behind the watermark, and fills in a fact's new columns.";
  static override args = { name: Args.string({ required: true, ignoreStdin: true, description: "A source or fact." }) };
  static override flags = {
    ...rangeFlags,
    ...dryRunFlag,
    "delete-missing": Flags.boolean({
      summary: "Withdraw the stored rows and facts of the range that the source no longer has.",
    }),
    ...thresholdFlag,
  };
  static override examples = [
    { description: "Bring in a backfill", command: "nexus repair web --from 2026-01-04 --to 2026-01-06" },
    {
      description: "See what rows deleted at the source would take away",
      command: "nexus repair orders --delete-missing --dry-run",
    },
  ];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Repair);
    const {
      from,
      to,
      "dry-run": dryRun,
      "delete-missing": deleteMissing,
      "accept-thresholds": acceptThresholds,
    } = flags;
    this.printSummary(
      flags,
      await this.call(flags, (nexus) => nexus.repair(args.name, { from, to, dryRun, deleteMissing, acceptThresholds })),
      describeRun,
    );
  }
}
