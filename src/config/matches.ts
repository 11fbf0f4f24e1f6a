import type { MatchRule } from "../../sql/settings.js";
import { SIMILAR } from "../../sql/store/match-tables.js";
import type { Problem } from "./document.js";
import type { SourceConfig } from "./model.js";
import { didYouMean, sameName } from "./names.js";
import type { Settings } from "./schema.js";

type Rule = Settings["matches"][number];
type Complain = (message: string, ...path: PropertyKey[]) => void;

const LISTS = ["same", "similar"] as const;

/** A long-form source names its traits in its rows, so beside one any name may be right. */
function checkTraits(rule: Rule, sources: readonly SourceConfig[], complain: Complain): void {
  const given = sources.map(({ traits }) =>
    traits.flatMap(({ name, entity }) => (sameName(entity, rule.entity) ? name.toLowerCase() : [])),
  );
  const known = [...new Set(given.flat())].sort();
  const isOpen = sources.some(({ companion }) => companion === "traits");
  const named = LISTS.flatMap((list) =>
    rule[list].map((name, place) => ({ trait: name.toLowerCase(), path: [list, place] })),
  );
  const unknown = isOpen ? [] : named.filter(({ trait }) => !known.includes(trait));
  for (const { trait, path } of unknown) {
    const hint = didYouMean(trait, known) || (known.length > 0 ? ` They have ${known.slice(0, 20).join(", ")}.` : "");
    complain(
      `names ${trait}, which no source lists under traits: for a ${rule.entity}.${hint} Correct it, or list it there`,
      ...path,
    );
  }
  for (const [place, { trait, path }] of named.entries())
    if (named.findIndex((other) => other.trait === trait) < place) complain(`names ${trait} twice. Keep one`, ...path);
  if (!isOpen && unknown.length === 0 && !given.some((traits) => named.every(({ trait }) => traits.includes(trait))))
    complain("could never match: a row needs every trait of the rule, and no one source lists them all");
  if (rule.similar.length > SIMILAR.length) complain(`may list at most ${SIMILAR.length} traits`, "similar");
}

export function interpretMatches(
  { matches }: Settings,
  sources: readonly SourceConfig[],
  problems: Problem[],
): MatchRule[] {
  const entities = sources.flatMap(({ traits }) => traits.map(({ entity }) => entity));
  return matches.map((rule, place) => {
    const complain: Complain = (message, ...path) => void problems.push({ path: ["matches", place, ...path], message });
    if (matches.findIndex(({ name }) => name === rule.name) < place) complain("is that of an earlier rule too", "name");
    checkTraits(rule, sources, complain);
    const [same = [], similar = []] = LISTS.map((list) => rule[list].map((name) => name.toLowerCase()).sort());
    const entity = entities.find((other) => sameName(other, rule.entity)) ?? rule.entity;
    return { name: rule.name, same, similar, entity, max_group: rule.max_group };
  });
}
