import { Args } from "@oclif/core";
import { refusal } from "../../adapters/errors.js";
import { NexusCommand } from "./base.js";
import { confirmationFlags, selectFlag } from "./flags.js";

export class Undo extends NexusCommand {
  static override summary = "Take back the rows that one run brought.";
  static override description =
    "Entities that the run merged get their former ids back, and later runs stay. " +
    "The rows stay out, even if they are delivered again, until a repair or a full refresh reads them.";
  static override args = {
    run: Args.string({
      required: true,
      ignoreStdin: true,
      description: "The run's number. `nexus status` lists the last runs.",
    }),
  };
  static override flags = {
    select: selectFlag("Take back only what these sources and facts brought."),
    ...confirmationFlags,
  };
  static override examples = [
    { description: "See what taking back run 41 would do", command: "nexus undo 41" },
    { description: "Take back what it read from one source", command: "nexus undo 41 --select crm --yes" },
  ];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Undo);
    const { select, yes, reason } = flags;
    if (!/^\d+$/.test(args.run))
      throw refusal(
        "usage",
        `${JSON.stringify(args.run)} is not a run's number.`,
        "`nexus status` lists the last runs.",
      );
    this.printOperation(
      flags,
      await this.call(flags, (nexus) => nexus.undo(Number(args.run), { select, yes, reason })),
    );
  }
}
