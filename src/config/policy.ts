import type { Problem } from "./document.js";
import { interpretMatches } from "./matches.js";
import type { Config, SourceConfig } from "./model.js";
import { didYouMean } from "./names.js";
import type { Settings } from "./schema.js";

/**
 * The types in `priority` that are evidently slips, each with what to say of it. One that is merely yet to come does no harm,
 * nor one that is `ruled` under identifiers. With `isAmiss`, any other is a slip, and not only a near miss.
 */
export function mistypedRanks(
  priority: readonly string[],
  ruled: readonly string[],
  given: readonly string[],
  isAmiss = false,
): [string, string][] {
  const unranked = [...new Set(given)].filter((type) => !priority.includes(type)).sort();
  return priority.flatMap((type): [string, string][] => {
    const guess = didYouMean(type, unranked);
    if (given.includes(type) || ruled.includes(type) || !(guess || isAmiss)) return [];
    const hint = guess || ` It leaves out ${unranked.slice(0, 10).join(", ")}.`;
    return [
      [type, `lists ${type}, which no source gives.${hint} If it is yet to come, add "${type}: {}" under identifiers`],
    ];
  });
}

/** `priority`, `max_per_entity`, `trusted` and `matches`. Faults are added to `problems`. */
export function interpretPolicy(
  settings: Settings,
  sources: readonly SourceConfig[],
  problems: Problem[],
): Config["policy"] {
  const rules = new Map(Object.entries(settings.identifiers).map(([type, rule]) => [type.toLowerCase(), rule]));
  const limits = [...rules].flatMap(([type, { max_per_entity: most }]) => (most === undefined ? [] : { type, most }));
  const listed = settings.priority?.map((type) => type.toLowerCase()) ?? [];

  const declared = sources.flatMap(({ identifiers = [] }) => identifiers.map(({ type }) => type.toLowerCase()));
  const isLeftOut = (type: string) => declared.includes(type) && !listed.includes(type);
  const isAmiss = declared.length > 0 && (declared.every(isLeftOut) || limits.some(({ type }) => isLeftOut(type)));
  // A long-form source names its types in its rows, so a run checks those.
  const unknown = sources.every(({ identifiers }) => identifiers)
    ? mistypedRanks(listed, [...rules.keys()], declared, isAmiss)
    : [];
  function faultOf(type: string, place: number): string | undefined {
    if (listed.indexOf(type) < place) return `lists ${type} twice. Keep one`;
    if (rules.get(type)?.temporal) return `lists ${type}, which is temporal and never links. Take it out`;
    return unknown.find(([name]) => name === type)?.[1];
  }
  for (const [place, type] of listed.entries()) {
    const message = faultOf(type, place);
    if (message) problems.push({ path: ["priority", place], message });
  }

  return {
    priority: listed.length > 0 ? listed : limits.map(({ type }) => type),
    limits,
    trusted: Object.entries(settings.sources).flatMap(([name, { trusted }]) => (trusted ? name : [])),
    matches: interpretMatches(settings, sources, problems),
  };
}
