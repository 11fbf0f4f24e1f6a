import { describeMigration } from "../ui/migrate.js";
import { NexusCommand } from "./base.js";

export class Migrate extends NexusCommand {
  static override summary = "Bring the stored tables to this release's format.";
  static override description =
    "It reads no source and changes no answer. Any other command does this first, where it may write. " +
    "Earlier releases cannot open the tables afterwards.";
  static override examples = [
    { description: "After an upgrade, before read-only users need the tables", command: "nexus migrate" },
  ];

  async run(): Promise<void> {
    const { flags } = await this.parse(Migrate);
    this.printSummary(flags, await this.call(flags, (nexus) => nexus.migrate()), describeMigration);
  }
}
