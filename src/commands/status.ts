import { Flags } from "@oclif/core";
import { RUNS_SHOWN } from "../engine/inspect/status.js";
import { describeStatus } from "../ui/status.js";
import { NexusCommand } from "./base.js";

const DEFAULT_MAX_LAG = "2h";

export class Status extends NexusCommand {
  static override summary = "Show the epoch, the last runs, and each watermark with its waiting rows.";
  static override flags = {
    check: Flags.boolean({ summary: "Exit 3 if a watermark is too old, or if the next run would be refused." }),
    "max-lag": Flags.string({
      helpValue: "DURATION",
      summary: `How old a watermark may be. With --check, ${DEFAULT_MAX_LAG} by default.`,
    }),
    runs: Flags.integer({
      helpValue: "COUNT",
      summary: `How many of the last runs to list. ${RUNS_SHOWN} by default.`,
    }),
  };
  static override examples = [
    { description: "Where do things stand?", command: "nexus status" },
    { description: "Find the run to undo", command: "nexus status --runs 50" },
    { description: "For a monitor", command: "nexus status --check --max-lag 6h" },
  ];

  async run(): Promise<void> {
    const { flags } = await this.parse(Status);
    const maxLag = flags["max-lag"] ?? (flags.check ? DEFAULT_MAX_LAG : undefined);
    const status = await this.call(flags, (nexus) => nexus.status({ maxLag, runs: flags.runs }));
    this.print(flags, status, describeStatus);
    if (flags.check && !status.ok) this.answerNo();
  }
}
