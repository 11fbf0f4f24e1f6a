import { KEEP_ALL, refreshCommands, shellWord } from "../engine/phrases.js";
import type { DraftedSource, InitFromResult } from "../index.js";
import type { InitResult } from "../init/init.js";
import { printLines } from "./output.js";

const changeFolder = (directory: string): string[] => (directory === "." ? [] : [`cd ${shellWord(directory)}`]);

export function describeInit({ directory, demo, files }: InitResult): string[] {
  const steps = [
    ...changeFolder(directory),
    ...(demo ? [] : ["edit nexus.yml, to name your sources"]),
    "nexus run --incremental",
    demo ? "nexus lookup email:ada@example.com" : "nexus status",
  ];
  const data = demo ? ` and ${files.length - 1} files of invented data` : "";
  return [
    `Wrote nexus.yml${data} in ${directory === "." ? "this folder" : directory}. Next:`,
    ...steps.map((step) => `  ${step}`),
  ];
}

function describeSuggestion({ yaml, needs_refresh: needsRefresh }: DraftedSource["policy"]): string[] {
  const [preview, refresh] = refreshCommands(KEEP_ALL);
  const cost = [
    "",
    "The source runs without them. Once rows are absorbed, a change to priority or to a limit needs a full refresh:",
    `  ${preview}            shows what would change`,
    `  ${refresh}    applies it`,
  ];
  return [
    "",
    "Suggested from counts of this source alone. Merge them with the config's own top-level keys:",
    "",
    yaml.trimEnd(),
    ...(needsRefresh ? cost : []),
  ];
}

/** For an existing config, stdout holds only the source, so that it can be piped. */
export function printDraft({ directory, config, files, source }: InitFromResult, quiet: boolean): void {
  const yaml = source.yaml.trimEnd();
  if (files.length === 0) {
    if (!quiet)
      printLines(process.stderr, [
        `${config} exists, and is unchanged. Check these guesses, and paste them under sources:`,
        "",
      ]);
    printLines(process.stdout, [yaml]);
    if (!quiet && source.policy.yaml) printLines(process.stderr, describeSuggestion(source.policy));
    return;
  }
  const doubts = source.doubts.length + source.policy.doubts.length;
  const marked = doubts > 0 ? ` (${doubts} marked Check)` : "";
  const steps = [
    ...changeFolder(directory),
    `read the guesses in nexus.yml${marked}`,
    "nexus run --incremental --dry-run",
    "nexus run --incremental",
  ];
  if (!quiet)
    printLines(process.stdout, [
      `Wrote ${config}, with this source:`,
      "",
      yaml,
      "",
      "And these rules:",
      "",
      source.policy.yaml.trimEnd(),
      "",
      "Next:",
      ...steps.map((step) => `  ${step}`),
    ]);
}
