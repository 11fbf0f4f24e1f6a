import { describeCheck } from "../ui/check.js";
import { NexusCommand } from "./base.js";

export class Check extends NexusCommand {
  static override summary = "Try the warehouse: signing in, each grant, and the SQL that nexus depends on.";
  static override description =
    "It reads no source's rows, works on tables of its own, and drops them again. Exits 3 if a check fails.";
  static override examples = [
    { description: "Before the first run on a warehouse", command: "nexus check --target prod" },
  ];

  async run(): Promise<void> {
    const { flags } = await this.parse(Check);
    const result = await this.call(flags, (nexus) => nexus.check());
    this.print(flags, result, describeCheck);
    if (!result.ok) this.answerNo();
  }
}
