import { capitalized, counted, formatCount, some } from "../engine/phrases.js";
import type { Evaluation } from "../index.js";
import { table } from "./output.js";

/** Rounded down, so that a score never looks as if it met a minimum that it missed. */
const formatScore = (score: number): string => (Math.floor(score * 1e4 + 1e-9) / 1e4).toFixed(4);

function section(title: string, count: number, header: string[], rows: (string | number | null)[][]): string[] {
  if (count === 0) return [];
  return ["", `${title}${count > rows.length ? `. The worst ${rows.length}` : ""}:`, ...table(header, rows)];
}

function describeJoined({ wrongly_joined: cases, wrongly_joined_count: count }: Evaluation): string[] {
  return section(
    `Wrongly joined: ${counted(count, "entity holds", "entities hold")} several people`,
    count,
    ["People", "Pairs", "Such as", "And", "Joined by"],
    cases.map((one) => [
      one.labels,
      one.pairs,
      `${one.from} (${one.from_label})`,
      `${one.to} (${one.to_label})`,
      some([...one.rules.map((rule) => `rule ${rule}`), ...one.events], 3) || null,
    ]),
  );
}

function describeApart({ wrongly_apart: cases, wrongly_apart_count: count }: Evaluation): string[] {
  const placed = (identifier: string, id: string | null) => (id ? identifier : `${identifier} (unknown)`);
  return section(
    `Wrongly apart: ${counted(count, "person is", "people are")} in several entities`,
    count,
    ["Label", "Entities", "Pairs", "Such as", "And"],
    cases.map((one) => [
      one.label,
      one.entities,
      one.pairs,
      placed(one.from, one.from_entity_id),
      placed(one.to, one.to_entity_id),
    ]),
  );
}

export function describeEvaluation(result: Evaluation): string[] {
  const { pairs, unknown, below } = result;
  const scored = result.preview ? "what a full refresh would give" : `run ${result.run_id}`;
  const alone = unknown > 0 ? ` ${counted(unknown, "is unknown, and stands", "are unknown, and stand")} alone.` : "";
  return [
    `Scored ${scored} on ${counted(result.identifiers, "identifier")} of ${counted(result.labels, "person", "people")}.${alone}`,
    "",
    `Precision  ${formatScore(result.precision)}  right: ${formatCount(pairs.correct)} of ${counted(pairs.joined, "joined pair")}`,
    `Recall     ${formatScore(result.recall)}  joined: ${formatCount(pairs.correct)} of ${counted(pairs.labelled, "true pair")}`,
    `F1         ${formatScore(result.f1)}`,
    ...describeJoined(result),
    ...describeApart(result),
    ...(below.length > 0 ? [""] : []),
    ...below.map(({ score, minimum }) => `${capitalized(score)} is below --min-${score} ${minimum}.`),
  ];
}
