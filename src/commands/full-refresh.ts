import { Flags } from "@oclif/core";
import { refusal } from "../../adapters/errors.js";
import { describeRun } from "../ui/run.js";
import { NexusCommand } from "./base.js";
import { reasonFlag, thresholdFlag } from "./flags.js";

export class FullRefresh extends NexusCommand {
  static override summary = "Rebuild from the sources, and start a new epoch.";
  static override description =
    "Entity ids may change, so tell those who hold them first. The log is kept, and records each old and new id. " +
    "Without --epoch this shows which entities would merge and split and how many ids would change, and exits 2.";
  static override flags = {
    epoch: Flags.boolean({ summary: "Go ahead, and start the epoch." }),
    ...reasonFlag,
    "keep-ids": Flags.boolean({ summary: "Give each old id to the new entity that holds most of its identifiers." }),
    "keep-ids-from": Flags.string({
      helpValue: "TABLE",
      multiple: true,
      summary: "The same, from another tool's mapping tables.",
    }),
    "keep-history": Flags.boolean({
      summary: "Also keep the stored rows that the sources have since overwritten or dropped.",
    }),
    "accept-lost-log": Flags.boolean({ summary: "Go on although the log is missing or has lost rows." }),
    diff: Flags.string({
      helpValue: "FILE",
      summary: "Write every identifier of the entities that merge or split, as .csv, .jsonl or .parquet.",
    }),
    ...thresholdFlag,
  };
  static override examples = [
    {
      description: "Rebuild, changing as few ids as can be",
      command: "nexus full-refresh --epoch --keep-ids --keep-history",
    },
    { description: "See what a rebuild would do to the ids", command: "nexus full-refresh" },
    {
      description: "Try other rules on a copy of the config",
      command: "nexus full-refresh --config trial.yml --keep-ids --diff diff.csv",
    },
    {
      description: "Apply changed rules to all rows",
      command: 'nexus full-refresh --epoch --reason "phones now get a country code"',
    },
  ];

  async run(): Promise<void> {
    const { flags } = await this.parse(FullRefresh);
    const { epoch, reason, "accept-lost-log": acceptLostLog } = flags;
    const result = await this.call(flags, (nexus) =>
      nexus.fullRefresh({
        epoch,
        reason,
        acceptLostLog,
        keepIds: flags["keep-ids"],
        keepIdsFrom: flags["keep-ids-from"],
        keepHistory: flags["keep-history"],
        diff: flags.diff,
        acceptThresholds: flags["accept-thresholds"],
      }),
    );
    if (epoch) return this.printSummary(flags, result, describeRun);
    const message = `This was a preview. A full refresh starts epoch ${result.epoch}, so it has to be asked for.`;
    const remedies =
      flags["keep-ids"] || flags["keep-ids-from"]
        ? ["To go ahead and keep the ids, add --epoch to this same command."]
        : [
            "To go ahead, add --epoch to this same command.",
            ...(result.id_changes?.identifiers_renumbered
              ? ["An id may then name someone else. To prevent that, add --keep-ids too."]
              : []),
          ];
    const history = result.identifiers_only_in_history
      ? ["To keep the identifiers that only nexus's history has, add --keep-history too."]
      : [];
    this.printPreview(flags, result, describeRun, refusal("confirmation_required", message, ...remedies, ...history));
  }
}
