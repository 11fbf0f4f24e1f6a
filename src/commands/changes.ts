import { Flags } from "@oclif/core";
import { refusal } from "../../adapters/errors.js";
import { describeChanges, profilePrinter } from "../ui/changes.js";
import { printJsonLines } from "../ui/output.js";
import { NexusCommand } from "./base.js";

export class Changes extends NexusCommand {
  static override summary = "List the entities that changed after a run.";
  static override flags = {
    since: Flags.integer({ required: true, helpValue: "RUN", summary: "The last run that you have seen, or 0." }),
    identifiers: Flags.boolean({ summary: "List the identifiers of each change." }),
    profiles: Flags.boolean({ summary: "Give each changed entity once, with its row of nexus_entities." }),
    jsonl: Flags.boolean({ summary: "Stream one JSON object per line." }),
  };
  static override examples = [
    { description: "What has happened since run 41?", command: "nexus changes --since 41" },
    { description: "Feed another system", command: "nexus changes --since 41 --jsonl > changes.jsonl" },
    { description: "Keep a copy of the customer table", command: "nexus changes --profiles --since 41 --jsonl" },
  ];

  async run(): Promise<void> {
    const { flags } = await this.parse(Changes);
    if (flags.json && flags.jsonl)
      throw refusal("usage", "--json and --jsonl exclude each other.", "Keep one of the two.");
    if (flags.profiles && flags.identifiers)
      throw refusal("usage", "--profiles and --identifiers exclude each other.", "Keep one of the two.");
    if (flags.profiles) {
      const { page, end } = profilePrinter(flags);
      return end(await this.call(flags, (nexus) => nexus.streamProfiles(flags.since, page)));
    }
    const options = { identifiers: flags.identifiers };
    if (flags.jsonl) await this.call(flags, (nexus) => nexus.streamChanges(flags.since, printJsonLines, options));
    else this.print(flags, await this.call(flags, (nexus) => nexus.changes(flags.since, options)), describeChanges);
  }
}
