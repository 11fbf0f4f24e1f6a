import { dirname } from "node:path";
import { Args, Flags } from "@oclif/core";
import { refusal } from "../../adapters/errors.js";
import { describeInit, printDraft } from "../ui/init.js";
import { printJson } from "../ui/output.js";
import { NexusCommand } from "./base.js";

export class Init extends NexusCommand {
  static override summary = "Write a commented config to start from.";
  static override args = {
    dir: Args.string({ ignoreStdin: true, description: "Where to write it. By default this folder." }),
  };
  static override flags = {
    demo: Flags.boolean({ summary: "Add a few days of invented data to run on." }),
    from: Flags.string({
      helpValue: "TABLE_OR_FILE",
      exclusive: ["demo"],
      summary: "Draft a source, with priority, limits and fail_if. Where a config exists, print them to paste in.",
    }),
  };
  static override examples = [
    { description: "Start a project here", command: "nexus init" },
    { description: "Draft the config from your own data", command: "nexus init --from contacts.csv" },
    {
      description: "Try nexus on invented data",
      command: "nexus init demo --demo && cd demo && nexus run --incremental",
    },
  ];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Init);
    const { from, config } = flags;
    if (from !== undefined) {
      if (config !== undefined && args.dir !== undefined)
        throw refusal("usage", "DIR is for a new config, and --config for an existing one.", "Keep one of the two.");
      const { initFrom } = await import("../init/from.js");
      const result = await this.withOptions(flags, (options) =>
        initFrom({ ...options, from, config, directory: args.dir }),
      );
      return flags.json ? printJson(result) : printDraft(result, flags.quiet);
    }
    if (flags.config !== undefined && (args.dir !== undefined || !/(^|[\\/])nexus\.yml$/.test(flags.config))) {
      throw refusal(
        "usage",
        "init always writes nexus.yml, in one folder.",
        "Name the folder instead of --config: nexus init DIR",
      );
    }
    const { init } = await import("../init/init.js");
    const directory = flags.config === undefined ? args.dir : dirname(flags.config);
    this.printSummary(flags, init({ directory, demo: flags.demo }), describeInit);
  }
}
