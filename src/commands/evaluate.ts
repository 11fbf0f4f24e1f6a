import { Flags } from "@oclif/core";
import { describeEvaluation } from "../ui/evaluate.js";
import { NexusCommand } from "./base.js";

/** An unset variable in a CI script must not pass for 0. The library refuses what is no number. */
const minimum = Flags.custom({
  helpValue: "0..1",
  parse: async (written) => (written.trim() === "" ? Number.NaN : Number(written)),
});

export class Evaluate extends NexusCommand {
  static override summary = "Score the entities against identifiers whose true people you know.";
  static override description =
    "The labels have the columns type, value and label, and one label is one person. " +
    "This gives precision and recall over pairs of labelled identifiers, and the worst mistakes. It writes nothing.";
  static override flags = {
    labels: Flags.string({
      required: true,
      helpValue: "FILE_OR_TABLE",
      summary: "A table, or a CSV, TSV, Excel, JSON Lines or Parquet file.",
    }),
    preview: Flags.boolean({ summary: "Score what a full refresh would give, under the config as it is now." }),
    "min-precision": minimum({ summary: "Exit 3 below this precision." }),
    "min-recall": minimum({ summary: "Exit 3 below this recall." }),
  };
  static override examples = [
    { description: "Score what is stored", command: "nexus evaluate --labels labels.csv" },
    {
      description: "In CI, hold a change of rules to a standard",
      command: "nexus evaluate --labels labels.csv --preview --min-precision 0.99 --min-recall 0.95",
    },
  ];

  async run(): Promise<void> {
    const { flags } = await this.parse(Evaluate);
    const { labels, preview, "min-precision": minPrecision, "min-recall": minRecall } = flags;
    const result = await this.call(flags, (nexus) => nexus.evaluate({ labels, preview, minPrecision, minRecall }));
    this.print(flags, result, describeEvaluation);
    if (!result.ok) this.answerNo();
  }
}
