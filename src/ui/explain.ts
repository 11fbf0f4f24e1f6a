import { counted, spellEvent } from "../engine/phrases.js";
import type { Explanation, PathStep } from "../index.js";
import { oneLine, shortTime } from "./output.js";
import { remedyLines } from "./remedies.js";

/** At each end of a chain that is too long to read. */
const STEPS_SHOWN = 25;

function stepLines(step: PathStep): string[] {
  const events = step.event_id === step.to_event_id ? step.event_id : `${step.event_id} and ${step.to_event_id}`;
  const when = step.occurred_at ? `, ${shortTime(step.occurred_at)} UTC` : "";
  const link = step.rule
    ? `rule ${step.rule}: ${spellEvent(step.source, step.event_id)} matches ${spellEvent(step.to_source, step.to_event_id)}`
    : spellEvent(step.source, events);
  return [`  │  ${link}${when}`, `  ● ${step.to}`];
}

function chainLines({ from, path }: Explanation): string[] {
  const hidden = path.length - 2 * STEPS_SHOWN;
  if (hidden < 2) return [`  ● ${from}`, ...path.flatMap(stepLines)];
  const tail = path.slice(-STEPS_SHOWN);
  return [
    `  ● ${from}`,
    ...path.slice(0, STEPS_SHOWN).flatMap(stepLines),
    `  ┆  ${counted(hidden, "more link")}, which --json lists`,
    `  ● ${tail[0]?.from}`,
    ...tail.flatMap(stepLines),
  ];
}

export function describeExplanation(result: Explanation): string[] {
  const { from, to, from_entity_id: fromId, to_entity_id: toId, path } = result;
  const lines = result.connected
    ? [`Connected in ${fromId}, by ${counted(path.length, "link")}:`, "", ...chainLines(result)]
    : [
        "Not connected.",
        ...(fromId ? [`  ${from} is in ${fromId}`] : []),
        ...(toId ? [`  ${to} is in ${toId}`] : []),
        ...result.reasons.flatMap(({ message, suggestions }) => ["", message, ...remedyLines(suggestions)]),
      ];
  return lines.map(oneLine);
}
