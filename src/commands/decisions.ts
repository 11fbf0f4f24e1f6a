import { describeDecisionList } from "../ui/decisions.js";
import { NexusCommand } from "./base.js";

export class Decisions extends NexusCommand {
  static override summary = "List the stored quarantines, merges, splits and forgets.";
  static override examples = [{ description: "What is being kept from linking?", command: "nexus decisions" }];

  async run(): Promise<void> {
    const { flags } = await this.parse(Decisions);
    this.print(flags, await this.call(flags, (nexus) => nexus.decisions()), describeDecisionList);
  }
}
