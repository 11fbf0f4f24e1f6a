import { Args, Flags } from "@oclif/core";
import { describeEntity } from "../ui/lookup.js";
import { NexusCommand } from "./base.js";

export class Lookup extends NexusCommand {
  static override summary = "Show an entity: its identifiers, traits, relationships and recent events.";
  static override description =
    "A retired id leads to the entity that took over its identifiers. Exits 3 if there is no such entity.";
  static override args = {
    key: Args.string({ required: true, ignoreStdin: true, description: "TYPE:VALUE, or an entity id." }),
  };
  static override flags = {
    run: Flags.integer({ helpValue: "N", summary: "Answer as known after this run." }),
    at: Flags.string({ helpValue: "TIME", summary: "Find a temporal identifier's holder at this time (UTC)." }),
    "no-profile": Flags.boolean({ summary: "Show only the entity and its identifiers." }),
    all: Flags.boolean({ summary: "Show everything stored on it, with earlier traits, every event, and facts." }),
  };
  static override examples = [
    { description: "Who has this address?", command: "nexus lookup email:ada@example.com" },
    { description: "What became of this id?", command: "nexus lookup per_840d16ccb0ca0348891ce697d95c7b45" },
    { description: "What did we know after run 12?", command: 'nexus lookup "phone:+1 202 555 0143" --run 12' },
    { description: "Who held this card in May?", command: "nexus lookup card:7001 --at 2026-05-15" },
    { description: "What do we hold on this person?", command: "nexus lookup email:ada@example.com --all --json" },
  ];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Lookup);
    const options = { run: flags.run, at: flags.at, profile: !flags["no-profile"], all: flags.all };
    this.print(flags, await this.call(flags, (nexus) => nexus.lookup(args.key, options)), describeEntity);
  }
}
