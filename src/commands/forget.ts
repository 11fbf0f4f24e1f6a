import { Args, Flags } from "@oclif/core";
import { refusal } from "../../adapters/errors.js";
import { NexusCommand } from "./base.js";
import { confirmationFlags } from "./flags.js";

export class Forget extends NexusCommand {
  static override summary = "Erase identifiers from every nexus table, and keep them out.";
  static override description =
    "What only they held together is split. Salted hashes are kept, so that no replay brings them back. " +
    "Your own sources, backups, time travel and query history still have them: see docs/erasure.md.";
  static override strict = false;
  static override args = { identifier: Args.string({ ignoreStdin: true, description: "TYPE:VALUE, or several" }) };
  static override flags = {
    from: Flags.string({
      helpValue: "FILE",
      summary: "One TYPE:VALUE a line, or a table with the columns type and value.",
    }),
    "whole-entity": Flags.boolean({ summary: "Forget every identifier of its entity too." }),
    "accept-shared": Flags.boolean({ summary: "In a list, also erase an entity that may be two people." }),
    "allow-return": Flags.boolean({ summary: "Keep out only what occurred before now." }),
    ...confirmationFlags,
  };
  static override examples = [
    { description: "See what forgetting an address would do", command: "nexus forget email:ada@example.com" },
    {
      description: "Honour an erasure request",
      command: 'nexus forget email:ada@example.com --whole-entity --reason "ticket 4411" --yes',
    },
    {
      description: "Honour a day's requests in one run",
      command: "nexus forget --from requests.txt --whole-entity --yes",
    },
  ];

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Forget);
    if (argv.length === 0 && flags.from === undefined)
      throw refusal(
        "usage",
        "Name an identifier, or a file of them with --from.",
        "For example: nexus forget email:ada@example.com",
      );
    const options = {
      yes: flags.yes,
      reason: flags.reason,
      from: flags.from,
      wholeEntity: flags["whole-entity"],
      acceptShared: flags["accept-shared"],
      allowReturn: flags["allow-return"],
    };
    this.printOperation(flags, await this.call(flags, (nexus) => nexus.forget(argv.map(String), options)));
  }
}
