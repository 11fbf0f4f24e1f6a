import { Flags } from "@oclif/core";
import { NexusCommand } from "./base.js";
import { confirmationFlags, subjectArgs } from "./flags.js";

export class Split extends NexusCommand {
  static override summary = "Stop an identifier or an event from linking, or keep two identifiers apart.";
  static override description =
    "Only the affected entities are resolved again. The part with the strongest identifier, or else the largest, keeps the id. " +
    "The decision is stored, and holds through replays and full refreshes until `nexus lift` takes it back.";
  static override args = subjectArgs;
  static override flags = {
    event: Flags.string({ helpValue: "SOURCE:ID", summary: "Split by one event." }),
    quarantined: Flags.boolean({ summary: "Split by every identifier that max_links has quarantined." }),
    ...confirmationFlags,
  };
  static override examples = [
    { description: "See what a shared tablet holds together", command: "nexus split device:tablet-7" },
    {
      description: "Keep two people apart, whatever links them",
      command: "nexus split user_id:1041 user_id:2207 --yes",
    },
    { description: "Undo one mistyped sign-in", command: "nexus split --event web:e09 --yes" },
    { description: "Take back the links made before each quarantine", command: "nexus split --quarantined --yes" },
  ];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Split);
    const subject = { ...args, event: flags.event, quarantined: flags.quarantined };
    this.printOperation(flags, await this.call(flags, (nexus) => nexus.split(subject, flags)));
  }
}
