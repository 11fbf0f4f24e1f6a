import type { DecisionList } from "../engine/inspect/decisions.js";
import { table } from "./output.js";

export function describeDecisionList({ decisions }: DecisionList): string[] {
  if (decisions.length === 0) return ["Nothing has been quarantined, merged, split or forgotten."];
  const rows = decisions.map(({ run_id: runId, kind, subject, other, count, neighbours }) => [
    runId,
    kind,
    kind === "forget" ? `${count} of type ${subject}` : [subject, other].filter(Boolean).join(" and "),
    neighbours,
  ]);
  return [
    ...table(["Run", "Decision", "About", "Neighbours"], rows),
    "",
    "nexus_refused_links has the rows, and `nexus lift` takes a decision back.",
  ];
}
