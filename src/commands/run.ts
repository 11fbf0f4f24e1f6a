import { Flags } from "@oclif/core";
import { describeEstimate } from "../ui/estimate.js";
import { describeRun } from "../ui/run.js";
import { NexusCommand } from "./base.js";
import { dryRunFlag, selectFlag, thresholdFlag } from "./flags.js";

export class Run extends NexusCommand {
  static override summary = "Absorb what has arrived, or rebuild from scratch.";
  static override description =
    "With --incremental, nexus reads each source past its watermark, keeps entity ids stable and logs every decision. " +
    "Without it, nexus rebuilds the mapping with reproducible ids and keeps no log; that is refused once an epoch exists.";
  static override flags = {
    incremental: Flags.boolean({ summary: "Absorb only what is new. This is the one for cron." }),
    until: Flags.string({ helpValue: "STAMP", summary: "Absorb rows stamped up to and including this time (UTC)." }),
    select: selectFlag("Read only these sources and facts."),
    estimate: Flags.boolean({ summary: "On BigQuery: say what the run would bill, free of charge, and run nothing." }),
    ...dryRunFlag,
    ...thresholdFlag,
  };
  static override examples = [
    { description: "From cron, printing only warnings and errors", command: "nexus run --incremental --quiet" },
    { description: "See what the waiting rows would do", command: "nexus run --incremental --dry-run" },
    {
      description: "Work through one source's backlog in steps",
      command: "nexus run --incremental --select web --until 2026-01-31",
    },
  ];

  async run(): Promise<void> {
    const { flags } = await this.parse(Run);
    const { incremental, until, select, "dry-run": dryRun, "accept-thresholds": acceptThresholds } = flags;
    if (flags.estimate)
      return this.print(
        flags,
        await this.call(flags, (nexus) => nexus.estimate({ incremental, until, select })),
        describeEstimate,
      );
    this.printSummary(
      flags,
      await this.call(flags, (nexus) => nexus.run({ incremental, until, select, dryRun, acceptThresholds })),
      describeRun,
    );
  }
}
