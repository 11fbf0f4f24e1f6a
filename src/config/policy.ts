import type { Problem } from "./document.js";
import type { Config, SourceConfig } from "./model.js";
import { didYouMean } from "./names.js";
import type { Settings } from "./schema.js";

/** `priority`, `max_per_entity` and `trusted`. Faults are added to `problems`. */
export function interpretPolicy(
  settings: Settings,
  sources: readonly SourceConfig[],
  problems: Problem[],
): Config["policy"] {
  const rules = new Map(Object.entries(settings.identifiers).map(([type, rule]) => [type.toLowerCase(), rule]));
  const limits = [...rules].flatMap(([type, { max_per_entity: most }]) => (most === undefined ? [] : { type, most }));
  const listed = settings.priority?.map((type) => type.toLowerCase()) ?? [];

  // A long-form source names its types in its rows, so there any type may yet arrive.
  const areAllDeclared = sources.length > 0 && sources.every(({ identifiers }) => identifiers);
  const declared = new Set(
    sources.flatMap(({ identifiers = [] }) => identifiers.map(({ type }) => type.toLowerCase())),
  );
  const known = [...declared].sort();
  function faultOf(type: string, place: number): string | undefined {
    if (listed.indexOf(type) < place) return `lists ${type} twice. Keep one`;
    if (rules.get(type)?.temporal) return `lists ${type}, which is temporal and never links. Take it out`;
    if (!areAllDeclared || declared.has(type) || rules.has(type)) return undefined;
    return `lists ${type}, which no source gives.${didYouMean(type, known)} The types are ${known.join(", ")}. For one that is yet to come, add ${type}: {} under identifiers`;
  }
  for (const [place, type] of listed.entries()) {
    const message = faultOf(type, place);
    if (message) problems.push({ path: ["priority", place], message });
  }

  return {
    priority: listed.length > 0 ? listed : limits.map(({ type }) => type),
    limits,
    trusted: Object.entries(settings.sources).flatMap(([name, { trusted }]) => (trusted ? name : [])),
  };
}
