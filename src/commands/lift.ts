import { Flags } from "@oclif/core";
import { NexusCommand } from "./base.js";
import { confirmationFlags, subjectArgs } from "./flags.js";

export class Lift extends NexusCommand {
  static override summary = "Take back a split, a quarantine or a forget.";
  static override description = "The links that were refused are absorbed, within max_links, so entities may merge.";
  static override args = subjectArgs;
  static override flags = {
    event: Flags.string({ helpValue: "SOURCE:ID", summary: "Let one event link again." }),
    quarantined: Flags.boolean({ summary: "Lift every quarantine." }),
    ...confirmationFlags,
  };
  static override examples = [
    { description: "The tablet was one person's after all", command: "nexus lift device:tablet-7 --yes" },
  ];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Lift);
    const subject = { identifier: args.identifier, event: flags.event, quarantined: flags.quarantined };
    this.printOperation(flags, await this.call(flags, (nexus) => nexus.lift(subject, flags)));
  }
}
