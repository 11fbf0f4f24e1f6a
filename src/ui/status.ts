import { counted, formatSpan, KEEP_ALL, refreshCommands, some } from "../engine/phrases.js";
import type { Status, Verification } from "../index.js";
import { shortTime, table } from "./output.js";
import { remedyLines } from "./remedies.js";

export const describeTotals = (state: Status | Verification): string =>
  [
    counted(state.entities, "entity", "entities"),
    counted(state.identifiers, "identifier"),
    counted(state.log_rows, "log row"),
  ].join(", ");

function firstStep({ sources, problems }: Status): string {
  if (sources.length === 0) return "Add a source to the config.";
  if (sources.every((source) => source.pending_rows === 0)) return "The sources hold no rows: load some first.";
  return problems.length > 0 ? "See the problems below." : "Start with: nexus run --incremental";
}

const describeCleaning = ({ cleaning_version: version, newest_cleaning_version: newest }: Status): string[] =>
  version && version < newest
    ? [
        `Values are cleaned by version ${version}, and version ${newest} is newer. To see what it would change, add cleaning: ${newest} to the config, and: ${refreshCommands(KEEP_ALL)[0]}`,
      ]
    : [];

export function describeStatus(status: Status): string[] {
  const { epoch, last_run_id: lastRun, lease } = status;
  const era = epoch === null ? "No epoch (rebuilt by a plain run)" : `Epoch ${epoch}`;
  const sources = status.sources.map((source) => [
    source.configured ? source.name : `${source.name} (removed)`,
    shortTime(source.watermark),
    source.lag_seconds === null ? null : formatSpan(source.lag_seconds),
    source.pending_rows,
  ]);
  const kindOf = ({ run_id: runId, kind, undone_run_id: undone }: Status["runs"][number]): string => {
    if (undone !== null) return `undo of ${undone}`;
    return status.runs.some((other) => other.undone_run_id === runId) ? `${kind}, undone` : kind;
  };
  const runs = status.runs.map((run) => [
    run.run_id,
    kindOf(run),
    shortTime(run.finished_at)?.slice(0, 19) ?? null,
    run.rows_read,
    run.born,
    run.accreted,
    run.merged,
    run.split,
    some(
      run.sources.map(({ name }) => name),
      3,
    ) || null,
  ]);
  return [
    `Warehouse: ${status.warehouse}`,
    lastRun === 0
      ? `Nothing has been resolved yet. ${firstStep(status)}`
      : `${era}, run ${lastRun}: ${describeTotals(status)}.`,
    lease
      ? `A run is in progress on ${lease.owner}. Its lease lasts until ${shortTime(lease.expires_at)} UTC.`
      : "No run is in progress.",
    ...describeCleaning(status),
    "",
    ...(sources.length > 0
      ? table(["Source", "Watermark (UTC)", "Age", "Rows waiting"], sources)
      : ["The config lists no sources."]),
    ...(runs.length > 0
      ? [
          "",
          ...table(["Run", "Kind", "Finished (UTC)", "Rows read", "Born", "Accreted", "Merged", "Split", "From"], runs),
        ]
      : []),
    ...status.problems.flatMap(({ source, message, suggestions }) => [
      "",
      `Problem${source ? ` with ${source}` : ""}: ${message}`,
      ...remedyLines(suggestions),
    ]),
  ];
}
