import { fileSettings } from "../../adapters/files.js";
import type { LinkLimit } from "../../sql/resolve/hubs.js";
import { type Party } from "../../sql/settings.js";
import type { Match } from "../../sql/store/facts.js";
import type { Problem } from "./document.js";
import {
  describeColumn,
  type FactConfig,
  type FeedConfig,
  type Keying,
  type Origin,
  type SourceConfig,
} from "./model.js";
import { sameName } from "./names.js";
import { interpretPreset, withPresetDefaults } from "./presets.js";
import type { FactSettings, FeedSettings, Settings, SourceSettings } from "./schema.js";

// From settings that fit the schema to the engine's model. Faults that span several keys are added to `problems`.

export const interpretLinkLimits = (settings: Settings): LinkLimit[] =>
  Object.entries(settings.identifiers).flatMap(([written, { max_links: limit = {} }]): LinkLimit[] => {
    const type = written.toLowerCase();
    if (typeof limit === "number") return [{ type, neighbours: null, most: limit }];
    return Object.entries(limit).map(([neighbours, most]) => ({ type, neighbours: neighbours.toLowerCase(), most }));
  });

function originOf(settings: FeedSettings): Origin {
  if (settings.table) return { kind: "table", ...settings.table };
  if (settings.query) return { kind: "query", written: settings.query };
  const options = Object.entries(settings).filter(([key]) => key in fileSettings.shape);
  return { kind: "file", written: settings.file ?? "", options: Object.fromEntries(options) };
}

function interpretFeed(name: string, feed: FeedSettings, settings: Settings): Omit<FeedConfig, "kind"> {
  return {
    name,
    source: name,
    origin: originOf(feed),
    ingestedAt: feed.ingested_at ?? "_ingested_at",
    ingestedAtFallback: feed.ingested_at_fallback,
    vintage: feed.vintage,
    lookback: feed.lookback ?? settings.lookback,
    partitionSlack: feed.partition_slack,
    allowsMasking: feed.masked ?? false,
    occurredAt: feed.occurred_at,
    dateOrder: feed.date_order,
  };
}

function keyingOf(key: FactSettings["key"], { revision, deleted, ignore = [] }: FactSettings | SourceSettings): Keying {
  return { key: [key].flat(), revision, deleted, ignore };
}

function typedColumn(entry: FactSettings["match"][number]): Match {
  const { column, type = column, entity = "person", ...more } = typeof entry === "string" ? { column: entry } : entry;
  return { column, type, entity, ...(more.country_column && { country_column: more.country_column }) };
}

/** The identifiers that a trait or one end of a relationship is about. A role may be left out where there is only one. */
function partyOf(
  written: { entity?: string | undefined; role?: string | undefined },
  columns: readonly Party[],
  complain: (message: string) => void,
): Party {
  const { entity: named = "person" } = written;
  const alike = columns.map((column) => column.entity).filter((other) => sameName(other, named));
  const entity = alike.includes(named) ? named : (alike.sort()[0] ?? named);
  const roles = new Set(columns.filter((column) => column.entity === entity).map(({ role }) => role));
  const role = written.role ?? (roles.size === 1 ? ([...roles][0] ?? null) : null);
  if (roles.size === 0) complain(`is about a ${entity}, but the source lists no identifier with entity: ${entity}`);
  else if (!roles.has(role))
    complain(
      `must say which ${entity} it is about, with role: ${[...roles].filter(Boolean).join(" or ") || "left out"}`,
    );
  return { entity, role };
}

function interpretSource(
  name: string,
  configured: SourceSettings,
  settings: Settings,
  problems: Problem[],
): SourceConfig[] {
  const source = withPresetDefaults(configured);
  const complain =
    (...path: PropertyKey[]) =>
    (message: string) =>
      void problems.push({ path: ["sources", name, ...path], message });
  const columns = source.identifiers?.map((entry) => ({
    ...typedColumn(entry),
    role: (typeof entry === "object" && entry.role) || null,
    ...(typeof entry === "object" && entry.separator && { separator: entry.separator }),
  }));
  const distinct = columns && [...new Map(columns.map((column) => [describeColumn(column), column]))];
  for (const key of columns ? [] : (["traits", "relationships", "event_name"] as const)) {
    if (source[key])
      complain(key)(
        `needs identifiers:. A long-form source names a table with ${key === "event_name" ? "events" : key}_table`,
      );
  }
  const traits = (columns ? (source.traits ?? []) : []).map((entry, index) => {
    const trait = typeof entry === "string" ? { column: entry } : entry;
    return {
      column: trait.column,
      name: trait.name ?? trait.column,
      ...partyOf(trait, columns ?? [], complain("traits", index)),
    };
  });
  const relationships = (columns ? (source.relationships ?? []) : []).map(
    ({ type, is_active: isActive, ...ends }, index) => {
      const end = (side: "from" | "to") => partyOf(ends[side], columns ?? [], complain("relationships", index, side));
      const [from, to] = [end("from"), end("to")];
      if (from.entity === to.entity && from.role === to.role)
        complain("relationships", index)("has the same entity and role at both ends");
      return { type, from, to, isActive };
    },
  );
  const own: SourceConfig = {
    ...interpretFeed(name, source, settings),
    kind: "source",
    keying: source.key
      ? { ...keyingOf(source.key, source), keepsFormerLinks: source.former_links === "keep" }
      : undefined,
    eventId: source.event_id,
    eventName: source.event_name,
    validTo: source.valid_to,
    identifiers: distinct?.sort(([a], [b]) => (a < b ? -1 : 1)).map(([, column]) => column),
    traits,
    compared: settings.matches.flatMap(({ same, similar }) => [...same, ...similar]).map((one) => one.toLowerCase()),
    relationships,
    companion: undefined,
    preset: interpretPreset(configured),
  };
  const companions = (["events", "traits", "relationships"] as const).flatMap((companion) => {
    const written = source[`${companion}_table`];
    if (!written) return [];
    if (columns) complain(`${companion}_table`)("applies only to a long-form source, which has no identifiers: key");
    const { ingested_at, vintage, lookback, date_order, masked } = source;
    if ("parts" in written && vintage === "auto")
      complain(`${companion}_table`)("is a table, so it cannot take vintage: auto. Write {table: …, ingested_at: …}");
    const feed = "parts" in written ? { table: written, ingested_at, vintage, lookback, date_order, masked } : written;
    return {
      ...own,
      ...interpretFeed(`${name}.${companion}`, feed, settings),
      source: name,
      keying: undefined,
      eventId: undefined,
      validTo: undefined,
      companion,
    };
  });
  return [own, ...companions];
}

export const interpretSources = (settings: Settings, problems: Problem[]): SourceConfig[] =>
  Object.entries(settings.sources).flatMap(([name, source]) => interpretSource(name, source, settings, problems));

export const interpretFacts = (settings: Settings): FactConfig[] =>
  Object.entries(settings.facts).map(([name, fact]) => ({
    ...interpretFeed(name, fact, settings),
    kind: "fact",
    ...keyingOf(fact.key, fact),
    match: fact.match.map(typedColumn),
    personal: fact.personal,
  }));
