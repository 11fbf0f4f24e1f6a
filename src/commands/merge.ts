import { Args } from "@oclif/core";
import { NexusCommand } from "./base.js";
import { confirmationFlags, operationOptions, thresholdFlag } from "./flags.js";

const identifier = () => Args.string({ required: true, ignoreStdin: true, description: "TYPE:VALUE" });

export class Merge extends NexusCommand {
  static override summary = "Join the entities of two identifiers, whatever the limits say.";
  static override description =
    "The decision is stored, and holds through replays and full refreshes until `nexus lift`, with the same two, takes it back.";
  static override args = { identifier: identifier(), other: identifier() };
  static override flags = { ...confirmationFlags, ...thresholdFlag };
  static override examples = [
    { description: "See what joining two accounts would do", command: "nexus merge user_id:1041 user_id:2207" },
    {
      description: "One customer signed up twice",
      command: 'nexus merge user_id:1041 user_id:2207 --reason "ticket 4411" --yes',
    },
  ];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Merge);
    const options = operationOptions(flags);
    this.printOperation(flags, await this.call(flags, (nexus) => nexus.merge(args.identifier, args.other, options)));
  }
}
