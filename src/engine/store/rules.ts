import { settingsOf } from "../../../sql/clean/v1.js";
import { ENTITY_COLUMNS } from "../../../sql/derive/profiles.js";
import { type Party } from "../../../sql/read/form.js";
import { type FactLayout } from "../../../sql/store/facts.js";
import {
  type AnyFeedConfig,
  type Config,
  describeColumn,
  type FactConfig,
  type FeedConfig,
  type SourceConfig,
} from "../../config/model.js";
import { withSlugs } from "./names.js";

export interface StoredFact extends FactLayout {
  /** The keys of the config that shaped it, in words. */
  readonly rule: string;
}

/** The rules that shaped absorbed data. Each is kept in words, so that a refusal can say what it was. */
export interface StoredRules {
  /** By lower-cased identifier type, for the types that have been seen. */
  readonly identifiers: ReadonlyMap<string, string>;
  readonly sources: ReadonlyMap<string, string>;
  readonly facts: ReadonlyMap<string, StoredFact>;
  /** The `pinnedKeys` of the feeds that have been read. */
  readonly pinned: ReadonlyMap<string, string>;
  /** Each entity type seen, with the form of it that names its view. */
  readonly entityTypes: ReadonlyMap<string, string>;
  /** Each trait seen, with its column in nexus_entities. */
  readonly traits: ReadonlyMap<string, string>;
  readonly autofilter: number | null;
  /** For the hashes of what has been forgotten. NULL until something is. */
  readonly salt: string | null;
}

type Pairs = [string, string][];

export function parseRules(json: string | null): StoredRules {
  const stored = JSON.parse(json ?? "{}") as {
    identifiers?: Pairs;
    sources?: Pairs;
    facts?: [string, StoredFact][];
    pinned?: Pairs;
    entityTypes?: Pairs;
    traits?: Pairs;
    autofilter?: number;
    salt?: string;
  };
  return {
    identifiers: new Map(stored.identifiers),
    sources: new Map(stored.sources),
    facts: new Map(stored.facts),
    pinned: new Map(stored.pinned),
    entityTypes: new Map(stored.entityTypes),
    traits: new Map(stored.traits),
    autofilter: stored.autofilter ?? null,
    salt: stored.salt ?? null,
  };
}

export const NO_RULES = parseRules(null);

export const serializeRules = (rules: StoredRules): string =>
  JSON.stringify(rules, (_, value: unknown) => (value instanceof Map ? [...value] : value));

function describeRule(config: Config, type: string): string {
  const { normalize, countryCode, placeholders, temporal } = settingsOf(config.identifiers, type);
  return [
    `normalize: ${normalize}`,
    ...(countryCode ? [`country_code: ${countryCode}`] : []),
    ...(placeholders ? [] : ["placeholders: false"]),
    ...(temporal ? ["temporal: true"] : []),
  ].join(", ");
}

/** All that decides which rows are the same row, and what their values are. */
function describeSource({ identifiers, eventId, eventName, occurredAt, validTo, origin }: SourceConfig): string {
  const keys = {
    event_id: eventId,
    event_name: eventName,
    occurred_at: occurredAt,
    valid_to: validTo,
    encoding: origin.kind === "file" ? origin.options.encoding : undefined,
  };
  const unusual = Object.entries(keys).flatMap(([key, value]) =>
    value && value.toLowerCase() !== key ? `${key}: ${value.toLowerCase()}` : [],
  );
  return [identifiers ? `identifiers: ${identifiers.map(describeColumn).join(", ")}` : "long form", ...unusual].join(
    ", ",
  );
}

export function describeFact({ key, revision, deleted, occurredAt, match, vintage, ingestedAt }: FactConfig): string {
  const columns = {
    key: key.join(" + "),
    revision,
    deleted,
    occurred_at: occurredAt,
    stamp: vintage ? undefined : ingestedAt,
  };
  const named = Object.entries(columns).flatMap(([part, column]) => (column ? `${part}: ${column.toLowerCase()}` : []));
  return [...named, ...match.map((entry) => `match: ${describeColumn({ ...entry, role: null })}`)].join(", ");
}

const configKey = ({ kind, name }: FeedConfig): string => `${kind}s.${name}`;

/**
 * The keys that may be added or removed, but not changed: rows that are read again would stand beside what they gave
 * before. Without a `date_order` an ambiguous date refuses the run, so a first one changes no stored time.
 */
function pinnedKeys(feed: AnyFeedConfig): Pairs {
  const whose = ({ entity, role }: Party): string => (role === null ? entity : `${entity} in role ${role}`);
  const values = new Map<string, string[]>();
  const pin = (key: string, value: string | undefined): void => {
    if (value !== undefined) values.set(key, [...(values.get(key) ?? []), value.toLowerCase()].sort());
  };
  pin("date_order", feed.dateOrder);
  if (feed.kind === "source") {
    for (const trait of feed.traits) pin(`traits: the column of ${trait.name} for ${whose(trait)}`, trait.column);
    for (const { type, from, to, isActive } of feed.relationships)
      pin(`relationships: is_active of ${type} from ${whose(from)} to ${whose(to)}`, isActive);
  }
  return [...values].map(([key, all]) => [`${configKey(feed)}.${key}`, all.join(", ")]);
}

/** One sentence for each rule in the config that differs from the one that shaped absorbed data. */
export function changedRules(config: Config, stored: StoredRules): string[] {
  const compare = (key: string, was: string | undefined, is: string): string[] =>
    was === undefined || was === is ? [] : [`${key} was (${was}) and is now (${is}).`];
  return [
    ...[...stored.identifiers].flatMap(([type, was]) =>
      compare(`identifiers.${type}`, was, describeRule(config, type)),
    ),
    ...config.sources.flatMap((source) =>
      compare(configKey(source), stored.sources.get(source.name), describeSource(source)),
    ),
    ...config.facts.flatMap((fact) => compare(configKey(fact), stored.facts.get(fact.name)?.rule, describeFact(fact))),
    ...[...config.sources, ...config.facts]
      .flatMap(pinnedKeys)
      .flatMap(([key, is]) => compare(key, stored.pinned.get(key), is)),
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

/** The rules after a run. A rebuild forgets the old ones, but keeps the views' names. */
export function rulesAfter(
  config: Config,
  before: StoredRules,
  seen: Seen,
  facts: readonly StoredFact[],
  rebuild: boolean,
): StoredRules {
  const kept = rebuild ? NO_RULES : before;
  const matched = facts.flatMap(({ match }) => match.map(({ type }) => type));
  const types = [...seen.identifierTypes, ...matched].map(
    (type) => [type.toLowerCase(), describeRule(config, type)] as const,
  );
  const read = config.sources.filter(({ source }) => seen.sources.has(source));
  const storedFacts = config.facts.filter(({ name }) => facts.some((fact) => fact.name === name));
  const traits = config.sources.flatMap((source) => source.traits).map(({ name }) => name);
  const declared = config.sources.flatMap((source) => source.identifiers ?? []).map(({ entity }) => entity);
  return {
    identifiers: new Map([...kept.identifiers, ...types]),
    sources: new Map([...kept.sources, ...read.map((source) => [source.name, describeSource(source)] as const)]),
    facts: new Map([...kept.facts, ...facts.map((fact) => [fact.name, fact] as const)]),
    pinned: new Map([...kept.pinned, ...[...read, ...storedFacts].flatMap(pinnedKeys)]),
    entityTypes: withSlugs(before.entityTypes, ["person", "group", ...declared, ...seen.entityTypes], []),
    traits: new Map(
      [...withSlugs(before.traits, [...traits, ...(seen.traits ?? [])], ENTITY_COLUMNS)].slice(0, MAX_TRAIT_COLUMNS),
    ),
    autofilter: config.autofilter ?? null,
    salt: before.salt,
  };
}
