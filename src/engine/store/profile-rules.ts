import type { Column } from "../../../sql/dialect.js";
import { isTime } from "../../../sql/dialect.js";
import type { Policy, TypeSettings } from "../../../sql/settings.js";
import { mayRefuse, settingsOf } from "../../../sql/settings.js";
import type { FactLayout } from "../../../sql/store/facts.js";
import type { Metric, ProfileRules, ProfileType } from "../../../sql/store/profile-rules.js";
import { ENTITY_COLUMNS, OWN_COLUMNS } from "../../../sql/store/profile-rules.js";
import type { Config, MetricConfig } from "../../config/model.js";
import { sourcesReusingIds } from "../../config/model.js";
import { didYouMean, sameName } from "../../config/names.js";
import { shortHash, withSlugs } from "./names.js";

/** What the profile rules need to know of the stored data. */
interface Known {
  readonly identifiers: ReadonlyMap<string, unknown>;
  readonly sources: ReadonlyMap<string, unknown>;
  readonly facts: ReadonlyMap<string, FactLayout>;
  readonly traits: ReadonlyMap<string, string>;
  readonly policy: Policy;
  readonly profile: ProfileRules;
}

const distinct = (names: readonly string[]): string[] => [...new Set(names)].sort();

export const declaredTraits = ({ sources, traits }: Config): string[] =>
  distinct(
    [...sources.flatMap((source) => source.traits), ...traits.filter((rule) => rule.fromIdentifier)].map(
      ({ name }) => name,
    ),
  );

/** The identifier types among some traits' names. A trait comes without its row's country, so none is assumed for it. */
export function typesNamed(config: Config, traits: readonly string[], seen: readonly string[] = []) {
  const declared = config.sources.flatMap(({ identifiers = [] }) => identifiers.map(({ type }) => type.toLowerCase()));
  return distinct(traits.map((name) => name.toLowerCase()))
    .filter((name) => config.identifiers.has(name) || declared.includes(name) || seen.includes(name))
    .map((type): [string, TypeSettings] => {
      const settings = settingsOf(config.identifiers, type);
      return [type, settings.hasRowCountry ? { ...settings, hasRowCountry: false, countryCode: undefined } : settings];
    });
}

const EXACT = { scale: 9 };
const NAME_OF_A_TIME = /(^|[_ ])(at|on|date|time|timestamp|datetime)$|^date[_ ]/i;

function typeOfMetric(config: Config, { name, aggregate, fact, type }: MetricConfig, column: Column): ProfileType {
  const { kind } = column;
  const isExtreme = aggregate !== "sum";
  if (type) return type === "number" ? EXACT : type;
  if (kind === "integer") return kind;
  if (kind === "decimal")
    return { scale: Number(/, *(\d+)\)/.exec(column.type)?.[1] ?? (column.type.startsWith("BIG") ? 38 : 9)) };
  if (isTime(kind) && isExtreme) return kind === "date" ? kind : "timestamp";
  const occurredAt = config.facts.find((one) => one.name === fact)?.occurredAt ?? "";
  if (kind === "text" && isExtreme && (NAME_OF_A_TIME.test(column.name) || sameName(column.name, occurredAt)))
    return "timestamp";
  if (kind === "text" || kind === "float") return EXACT;
  throw config.invalid({
    path: ["metrics", name, aggregate],
    message: `names ${column.name}, which is ${column.type}. It takes ${isExtreme ? "a number or a time" : "a number"}`,
  });
}

/** A metric waits until its fact has been read. */
function metricOf(config: Config, rule: MetricConfig, layout: FactLayout | undefined): Metric[] {
  if (!layout) return [];
  const entities = distinct(layout.match.map(({ entity }) => entity.toLowerCase()));
  const metric = { ...rule, entities, dateOrder: config.facts.find(({ name }) => name === rule.fact)?.dateOrder };
  const { column: written } = rule;
  if (written === undefined) return [{ ...metric, type: "integer" }];
  const column = layout.columns.find(({ name }) => sameName(name, written));
  if (column) return [{ ...metric, column: column.name, type: typeOfMetric(config, rule, column) }];
  const names = layout.columns.map(({ name }) => name);
  throw config.invalid({
    path: ["metrics", rule.name, rule.aggregate],
    message: `names ${written}, which the fact ${rule.fact} lacks.${didYouMean(written, names)} Its columns are ${names.slice(0, 30).join(", ")}`,
  });
}

export const hashOfBlocked = ({ identifiers }: Config, types: ProfileRules["junkTypes"]): string =>
  shortHash(JSON.stringify(types.map(([type]) => settingsOf(identifiers, type).blocked)));

export const withBlocked = ({ identifiers }: Config, rules: ProfileRules): ProfileRules => ({
  ...rules,
  junkTypes: rules.junkTypes.map(([type, settings]) => [
    type,
    { ...settings, blocked: settingsOf(identifiers, type).blocked },
  ]),
});

/** A source that has left the config is read as before, for as long as its rows stay. */
export function profileRulesOf(config: Config, known: Known): ProfileRules {
  const { profile: before, traits } = known;
  const hasLeft = (name: string) => known.sources.has(name) && !config.sources.some(({ source }) => source === name);
  const metrics = config.metrics.flatMap((rule) => metricOf(config, rule, known.facts.get(rule.fact)));
  const names = [...metrics.map(({ name }) => name), ...OWN_COLUMNS];
  const kept = new Map(before.columns.filter(([name]) => names.includes(name)));
  const slugs = withSlugs(kept, names, [...ENTITY_COLUMNS, ...traits.values()]);
  const junkTypes = typesNamed(config, [...traits.keys()], [...known.identifiers.keys()]);
  const vintages = config.sources.flatMap(({ source, vintage }) => (vintage ? source : []));
  const orders = config.sources.flatMap(({ source, dateOrder }) => (dateOrder ? [[source, dateOrder] as const] : []));
  return {
    traits: config.traits,
    metrics,
    columns: names.map((name) => [name, slugs.get(name) ?? name]),
    anonymous: config.anonymousTypes,
    junkTypes: junkTypes.map(([type, settings]) => [type, { ...settings, blocked: [] }]),
    blocked: hashOfBlocked(config, junkTypes),
    vintages: distinct([...vintages, ...before.vintages.filter(hasLeft)]),
    dateOrders: [...new Map([...orders, ...before.dateOrders.filter(([source]) => hasLeft(source))])],
    window: mayRefuse(known.policy) ? String(config.attributionWindow) : null,
    reusesIds: distinct([...sourcesReusingIds(config.sources), ...before.reusesIds.filter(hasLeft)]),
  };
}

/** Whether stored profiles that were worked out by some rules hold under others. */
export const isSameProfile = (one: ProfileRules, other: ProfileRules): boolean =>
  JSON.stringify(one) === JSON.stringify(other);

/** Whether the config has given nexus_entities other columns. */
export function isReshaped(config: Config, before: Known, after: Known): boolean {
  const shape = ({ traits, metrics, columns }: ProfileRules) =>
    JSON.stringify([
      traits.flatMap(({ name, type }) => (type === "text" ? [] : [name, type])),
      metrics.map(({ aggregate, type, entities }) => [aggregate, type, entities]),
      columns,
    ]);
  const isNew = (trait: string) => after.traits.has(trait) && !before.traits.has(trait);
  return shape(before.profile) !== shape(after.profile) || declaredTraits(config).some(isNew);
}
