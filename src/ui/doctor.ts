import { counted, formatCount, formatSpan } from "../engine/phrases.js";
import type { Diagnosis } from "../index.js";
import { table } from "./output.js";
import { remedyLines } from "./remedies.js";

function describeLateness(feed: Diagnosis["sources"][number]): string[] {
  const { name, worst_lateness_seconds: worst, lookback_seconds: lookback } = feed;
  if (worst === null || lookback === null || feed.tracks_files) return [];
  const advice = worst > lookback ? "Raise it, if such rows are usual." : "That has been enough.";
  const runs = `${formatCount(feed.late_runs)} of ${counted(feed.runs, "run")} found late rows`;
  return [
    `${name}: rows have been up to ${formatSpan(worst)} behind the watermark (${runs}). Its lookback is ${formatSpan(lookback)}. ${advice}`,
  ];
}

export function describeDiagnosis({ ok, run_id: runId, findings, sources }: Diagnosis): string[] {
  const rows = sources.map((feed) => [
    feed.kind === "fact" ? `${feed.name} (fact)` : feed.name,
    feed.source_rows,
    feed.candidate_rows,
    feed.target_rows,
    feed.waiting_rows,
    feed.repeated_deliveries,
    feed.stale_revisions,
    feed.conflicts,
    feed.diverges_at,
  ]);
  const lateness = sources.flatMap(describeLateness);
  const errors = findings.filter(({ severity }) => severity === "error").length;
  return [
    ...table(
      ["Name", "Source", "Candidates", "Target", "Waiting", "Repeated", "Stale", "Conflicts", "Diverges at"],
      rows,
    ),
    ...(sources.some(({ is_keyed }) => !is_keyed)
      ? ["From Target on, a source with no key is counted in identifiers: a wide row holds several."]
      : []),
    ...(lateness.length > 0 ? ["", ...lateness] : []),
    ...findings.flatMap(({ code, severity, source, count, message, examples, remedy }) => [
      "",
      `${severity === "error" ? "Error" : "Notice"} ${code}${source ? ` in ${source}` : ""}: ${message}`,
      ...(examples.length > 0 ? [`  ${counted(count, "row")}, such as ${examples.join("; ")}`] : []),
      ...remedyLines([remedy]),
    ]),
    "",
    ok
      ? `As of run ${runId}, nothing is missing or wrong.`
      : `As of run ${runId}, ${counted(errors, "error needs", "errors need")} mending.`,
  ];
}
