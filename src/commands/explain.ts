import { Args } from "@oclif/core";
import { describeExplanation } from "../ui/explain.js";
import { NexusCommand } from "./base.js";

const identifier = () => Args.string({ required: true, ignoreStdin: true, description: "TYPE:VALUE" });

export class Explain extends NexusCommand {
  static override summary = "Show a shortest chain of source rows between two identifiers.";
  static override description =
    "Exits 3 if they are not connected, and names any limit, quarantine or split that keeps them apart.";
  static override args = { from: identifier(), to: identifier() };
  static override examples = [
    { description: "Why are these one person?", command: "nexus explain email:ada@example.com email:bob@example.com" },
  ];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Explain);
    const result = await this.call(flags, (nexus) => nexus.explain(args.from, args.to));
    this.print(flags, result, describeExplanation);
    if (!result.connected) this.answerNo();
  }
}
