import { isDeepStrictEqual } from "node:util";
import type { MatchRule } from "../../../sql/settings.js";
import { NO_POLICY, type Party, type Policy, type SettingsByType, settingsOf } from "../../../sql/settings.js";
import type { FactLayout, Match } from "../../../sql/store/facts.js";
import type { ProfileRules } from "../../../sql/store/profile-rules.js";
import { ENTITY_COLUMNS, NO_PROFILE_RULES } from "../../../sql/store/profile-rules.js";
import type { Keyed } from "../../../sql/store/source-versions.js";
import { type Config, describeColumn } from "../../config/model.js";
import {
  configKey,
  type FactRule,
  factRule,
  keyedBy,
  type Pin,
  pinsOf,
  type SourceRule,
  sourceRule,
  type TypeRule,
  typeRule,
} from "./config-rules.js";
import { withSlugs } from "./names.js";
import { declaredTraits, profileRulesOf, typesNamed } from "./profile-rules.js";

export interface StoredFact extends FactLayout {
  readonly rule: FactRule;
}

/** The rules that shaped absorbed data, and the names that it has been given. */
export interface StoredRules {
  /** By lower-cased identifier type, for the types that have been seen. */
  readonly identifiers: ReadonlyMap<string, TypeRule>;
  readonly sources: ReadonlyMap<string, SourceRule>;
  readonly facts: ReadonlyMap<string, StoredFact>;
  /** Those of the feeds that have been read. */
  readonly pinned: readonly Pin[];
  /** Each entity type seen, with the form of it that names its view. */
  readonly entityTypes: ReadonlyMap<string, string>;
  /** Each trait seen, with its column in nexus_entities. */
  readonly traits: ReadonlyMap<string, string>;
  readonly autofilter: number | null;
  readonly policy: Policy;
  /** The types that are named like a match rule's trait, as the epoch began. What they drop must not change under its pairs. */
  readonly matchTypes: SettingsByType | null;
  readonly profile: ProfileRules;
  /** The stored profiles tell of every change after this run. */
  readonly profilesSince: number;
  /** For the hashes of what has been forgotten. NULL until something is. */
  readonly salt: string | null;
  /** Whether a forget has been lifted while stand-ins for ids were stored. */
  readonly restoresIds: boolean;
  /** Up to this run, versions do not say which run brought them. */
  readonly lastRunOfFormat1: number;
}

/** A map is stored as its entries. */
type AsJson<Value> = Value extends ReadonlyMap<string, infer Entry> ? [string, Entry][] : Value;

export function parseRules(json: string | null): StoredRules {
  const stored = JSON.parse(json ?? "{}") as { [Key in keyof StoredRules]?: AsJson<StoredRules[Key]> };
  return {
    identifiers: new Map(stored.identifiers),
    sources: new Map(stored.sources),
    facts: new Map(stored.facts),
    pinned: stored.pinned ?? [],
    entityTypes: new Map(stored.entityTypes),
    traits: new Map(stored.traits),
    autofilter: stored.autofilter ?? null,
    policy: { ...NO_POLICY, ...stored.policy },
    matchTypes: stored.matchTypes ? new Map(stored.matchTypes) : null,
    profile: stored.profile ?? NO_PROFILE_RULES,
    profilesSince: stored.profilesSince ?? 0,
    salt: stored.salt ?? null,
    restoresIds: stored.restoresIds ?? false,
    lastRunOfFormat1: stored.lastRunOfFormat1 ?? 0,
  };
}

export const NO_RULES = parseRules(null);

export const keyedSources = ({ sources }: StoredRules): Keyed[] =>
  [...sources].flatMap(([name, rule]) => (rule.key ? keyedBy(name, rule) : []));

export const hasTraitTables = (config: Config, { sources }: StoredRules): boolean =>
  [...config.sources.map(({ name }) => name), ...sources.keys()].some((name) => name.endsWith(".traits"));

export const serializeRules = (rules: StoredRules): string =>
  JSON.stringify(rules, (_, value: unknown) => (value instanceof Map ? [...value] : value));

/** The config's settings, but with each type cleaned as its stored values were. */
export function absorbedSettings({ identifiers }: Config, rules: StoredRules): SettingsByType {
  const absorbed = [...rules.identifiers].map(
    ([type, { normalize, country_code, aliases, temporal = false }]) =>
      [type, { ...settingsOf(identifiers, type), normalize, countryCode: country_code, aliases, temporal }] as const,
  );
  return new Map([...identifiers, ...absorbed]);
}

function describeRule(rule: TypeRule | SourceRule | FactRule): string {
  const item = (entry: string | (Match & Partial<Party>)) =>
    typeof entry === "string" ? entry : describeColumn({ role: null, ...entry });
  const keys = Object.entries(rule).map(
    ([key, value]) => `${key}: ${Array.isArray(value) ? value.map(item).join(", ") : value}`,
  );
  return keys.join(", ") || "long form";
}

function describePin({ feed, subject }: Pin): string {
  const whose = ({ entity, role }: Party): string => (role === null ? entity : `${entity} in role ${role}`);
  if (subject.key === "traits") return `${feed}.traits: the column of ${subject.name} for ${whose(subject.of)}`;
  if (subject.key === "date_order") return `${feed}.date_order`;
  return `${feed}.relationships: is_active of ${subject.type} from ${whose(subject.from)} to ${whose(subject.to)}`;
}

const pinKey = ({ feed, subject }: Pin): string => JSON.stringify([feed, subject]);

/** The policy of a run. A trusted source that has left the config is trusted for as long as its rows stay. */
export function policyFor(config: Config, { policy, sources }: StoredRules): Policy {
  const trusted = new Set([...config.policy.trusted, ...policy.trusted.filter((name) => sources.has(name))]);
  return { ...policy, ...config.policy, trusted: [...trusted].sort() };
}

export function matchTypesFor(config: Config, { matchTypes }: StoredRules): SettingsByType {
  const traits = config.policy.matches.flatMap(({ same, similar }) => [...same, ...similar]);
  return matchTypes ?? new Map(typesNamed(config, traits));
}

const describeMatch = ({ name, same, similar, entity, max_group }: MatchRule): string =>
  `${name}: same ${same.join(" + ")}, similar ${similar.join(" + ") || "none"}, entity ${entity}, max_group ${max_group}`;

/** Each of its keys, as the config spells it, for the sources that have been read. */
function policyKeys(
  { priority, limits, trusted, matches }: Config["policy"],
  types: readonly string[],
  sources: readonly string[],
) {
  const limitOf = (name: string) => limits.find(({ type }) => type === name)?.most ?? "none";
  return new Map([
    ["priority", priority.join(", ") || "none"],
    ["matches", matches.map(describeMatch).join("; ") || "none"],
    ...types.map((type) => [`identifiers.${type}.max_per_entity`, String(limitOf(type))] as const),
    ...sources.map((name) => [`sources.${name}.trusted`, String(trusted.includes(name))] as const),
  ]);
}

/** One sentence for each rule in the config that differs from the one that shaped absorbed data. */
export function changedRules(config: Config, stored: StoredRules): string[] {
  const compare = <Rule>(key: string, was: Rule | undefined, is: Rule, describe: (rule: Rule) => string): string[] =>
    was === undefined || isDeepStrictEqual(was, is)
      ? []
      : [`${key} was (${describe(was)}) and is now (${describe(is)}).`];
  const pinned = new Map(stored.pinned.map((pin) => [pinKey(pin), pin.values]));
  const limited = [...stored.policy.limits, ...config.policy.limits].map(({ type }) => type);
  const read = config.sources.map(({ name }) => name).filter((name) => stored.sources.has(name));
  const former = stored.identifiers.size > 0 ? policyKeys(stored.policy, limited, read) : undefined;
  return [
    ...[...policyKeys(config.policy, limited, read)].flatMap(([key, is]) => compare(key, former?.get(key), is, String)),
    ...[...stored.identifiers].flatMap(([type, was]) =>
      compare(`identifiers.${type}`, was, typeRule(settingsOf(config.identifiers, type)), describeRule),
    ),
    ...config.sources.flatMap((source) =>
      compare(configKey(source), stored.sources.get(source.name), sourceRule(source), describeRule),
    ),
    ...config.facts.flatMap((fact) =>
      compare(configKey(fact), stored.facts.get(fact.name)?.rule, factRule(fact), describeRule),
    ),
    ...[...config.sources, ...config.facts]
      .flatMap(pinsOf)
      .flatMap((pin) => compare(describePin(pin), pinned.get(pinKey(pin)), pin.values, (values) => values.join(", "))),
  ];
}

export const MAX_TRAIT_COLUMNS = 500;

export interface Seen {
  readonly traits?: readonly string[] | undefined;
  readonly sources: ReadonlySet<string>;
  readonly identifierTypes: ReadonlySet<string>;
  readonly entityTypes: ReadonlySet<string>;
}

export const NOTHING_SEEN: Seen = { sources: new Set(), identifierTypes: new Set(), entityTypes: new Set() };

export function rulesAfter(config: Config, before: StoredRules, seen: Seen, facts: readonly StoredFact[]): StoredRules {
  const matched = facts.flatMap(({ match }) => match.map(({ type }) => type));
  const types = [...seen.identifierTypes, ...matched].map(
    (type) => [type.toLowerCase(), typeRule(settingsOf(config.identifiers, type))] as const,
  );
  const read = config.sources.filter(({ source }) => seen.sources.has(source));
  const storedFacts = config.facts.filter(({ name }) => facts.some((fact) => fact.name === name));
  const traits = declaredTraits(config);
  const taken = [...ENTITY_COLUMNS, ...before.profile.columns.map(([, column]) => column)];
  const declared = config.sources.flatMap((source) => source.identifiers ?? []).map(({ entity }) => entity);
  const pins = [...before.pinned, ...[...read, ...storedFacts].flatMap(pinsOf)];
  const rules = {
    ...before,
    identifiers: new Map([...before.identifiers, ...types]),
    sources: new Map([...before.sources, ...read.map((source) => [source.name, sourceRule(source)] as const)]),
    facts: new Map([...before.facts, ...facts.map((fact) => [fact.name, fact] as const)]),
    pinned: [...new Map(pins.map((pin) => [pinKey(pin), pin])).values()],
    entityTypes: withSlugs(before.entityTypes, ["person", "group", ...declared, ...seen.entityTypes], []),
    traits: new Map(
      [...withSlugs(before.traits, [...traits, ...(seen.traits ?? [])], taken)].slice(0, MAX_TRAIT_COLUMNS),
    ),
    autofilter: config.autofilter ?? null,
    policy: policyFor(config, before),
    matchTypes: config.policy.matches.length > 0 ? matchTypesFor(config, before) : null,
  };
  return { ...rules, profile: profileRulesOf(config, rules) };
}
