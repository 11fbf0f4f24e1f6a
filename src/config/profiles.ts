import type { TraitRule } from "../../sql/store/profile-rules.js";
import { ENTITY_COLUMNS, OWN_COLUMNS } from "../../sql/store/profile-rules.js";
import type { Problem } from "./document.js";
import type { MetricConfig, SourceConfig } from "./model.js";
import { didYouMean, sameName } from "./names.js";
import type { Settings } from "./schema.js";

// The rules under `traits:` and `metrics:`.

const ANONYMOUS = ["anonymous_id", "domain_userid", "network_userid", "user_pseudo_id"];
const AGGREGATES = ["count", "sum", "min", "max"] as const;

type Complain = (message: string, ...path: PropertyKey[]) => void;

const hintAt = (written: string, known: readonly string[]): string =>
  didYouMean(written, known) || (known.length > 0 ? ` There are ${[...new Set(known)].slice(0, 20).join(", ")}.` : "");

export function interpretAnonymous({ identifiers }: Settings): string[] {
  const stated = Object.entries(identifiers).map(([type, { anonymous }]) => [type.toLowerCase(), anonymous] as const);
  const all = new Map([
    ...ANONYMOUS.map((type) => [type, true] as const),
    ...stated.filter(([, is]) => is !== undefined),
  ]);
  return [...all].flatMap(([type, isAnonymous]) => (isAnonymous ? type : [])).sort();
}

/** A long-form source names its types and traits in its rows, so beside one any name may be right. */
function checkTrait(settings: Settings, sources: readonly SourceConfig[], rule: TraitRule, complain: Complain): void {
  const { name, prefer, fromIdentifier: type } = rule;
  const names = Object.keys(settings.sources);
  for (const [place, source] of prefer.entries())
    if (!names.includes(source))
      complain(
        `names ${source}, which is no source.${hintAt(source, names)} Correct it, or take it out`,
        "prefer",
        place,
      );
  const traits = sources.flatMap((source) => source.traits.map((trait) => trait.name));
  const isGiven =
    traits.some((trait) => sameName(trait, name)) || sources.some(({ companion }) => companion === "traits");
  if (!type && !isGiven)
    complain(`is no source's trait.${hintAt(name, traits)} List it under a source's traits:, or add from_identifier`);
  if (!type) return;
  const types = sources.flatMap(({ identifiers = [] }) => identifiers.map((entry) => entry.type));
  const [, own] = Object.entries(settings.identifiers).find(([written]) => sameName(written, type)) ?? [];
  const isOpen = sources.some(({ identifiers, companion }) => !identifiers && !companion);
  if (own?.temporal) complain(`names ${type}, which is temporal and belongs to no entity for good`, "from_identifier");
  if (!own && !isOpen && !types.some((one) => sameName(one, type)))
    complain(`names ${type}, which no source gives.${hintAt(type, types)} Correct it`, "from_identifier");
}

export function interpretTraits(
  settings: Settings,
  sources: readonly SourceConfig[],
  problems: Problem[],
): TraitRule[] {
  const names = Object.keys(settings.traits);
  const given = sources.flatMap(({ traits }) => traits.map(({ name }) => name));
  return Object.entries(settings.traits).map(([written, { from_identifier: type, ...keys }]) => {
    const complain: Complain = (message, ...path) =>
      void problems.push({ path: ["traits", written, ...path], message });
    const name = given.find((trait) => sameName(trait, written)) ?? written;
    const rule = { name, ...keys, fromIdentifier: type?.toLowerCase() };
    if (names.find((other) => sameName(other, name)) !== written) complain("is listed twice, in different letter case");
    checkTrait(settings, sources, rule, complain);
    return rule;
  });
}

export function interpretMetrics(
  settings: Settings,
  sources: readonly SourceConfig[],
  problems: Problem[],
): MetricConfig[] {
  const traits = [
    ...sources.flatMap((source) => source.traits.map(({ name }) => name)),
    ...Object.keys(settings.traits),
  ];
  const facts = Object.keys(settings.facts);
  return Object.entries(settings.metrics).map(([name, rule]) => {
    const complain: Complain = (message, ...path) => void problems.push({ path: ["metrics", name, ...path], message });
    const { fact, where, type } = rule;
    const [aggregate = "count", ...others] = AGGREGATES.filter((key) => rule[key]);
    if (!rule[aggregate] || others.length > 0) complain("needs exactly one of count: true, sum, min and max");
    if (!facts.includes(fact))
      complain(`names ${fact}, which is no fact.${hintAt(fact, facts)} Correct it, or add it under facts:`, "fact");
    else if (settings.facts[fact]?.match.length === 0)
      complain(`names ${fact}, whose rows belong to nobody. Give that fact a match:`, "fact");
    if (traits.some((trait) => sameName(trait, name))) complain("is named like a trait. Give it another name");
    if ([...ENTITY_COLUMNS, ...OWN_COLUMNS].includes(name.toLowerCase()))
      complain("is named like a column that every entity has. Give it another name");
    if (type && (aggregate === "count" || (aggregate === "sum" && type !== "integer" && type !== "number")))
      complain(`does not go with ${aggregate}`, "type");
    return { name, fact, aggregate, column: aggregate === "count" ? undefined : rule[aggregate], where, type };
  });
}
