import { PUBLIC_DOMAINS } from "../../sql/clean/public-domains.js";
import type { Normalizer, SettingsByType, TypeSettings } from "../../sql/settings.js";
import { defaultSettings, NEWEST_CLEANING, OTHER_TYPES } from "../../sql/settings.js";
import type { Path, Problem } from "./document.js";
import type { Settings } from "./schema.js";

// The rules under `identifiers:`, under either version of cleaning.

type Rule = Settings["identifiers"][string];

const BY_NAME: readonly Normalizer[] = ["email", "domain", "phone"];
/** GA4's id for a browser only looks like a number with a fraction. */
const AS_WRITTEN = "user_pseudo_id";
const NEWER_RULES: readonly (Normalizer | undefined)[] = ["id", "salesforce_id"];
const NEWER_KEYS = ["country", "aliases", "hash_of", "public_domains", "more_public_domains"] as const;
const ONLY_WITH = {
  country_code: "phone",
  country: "phone",
  aliases: "email",
  public_domains: "domain",
  more_public_domains: "domain",
} as const;

/** Gmail patterns in which only a tag or a dot narrows the wildcard. */
const LOST_TO_ALIASES = /^\s*(.*\*.*\+.*|[*.]*\.[*.]*)@(gmail|googlemail)\.com\s*$/i;

const ruleOf = ({ identifiers }: Settings, type: string): Partial<Rule> =>
  Object.entries(identifiers).find(([written]) => written.toLowerCase() === type.toLowerCase())?.[1] ?? {};

function normalizerOf(settings: Settings, type: string, version = NEWEST_CLEANING): Normalizer {
  const { normalize, hash_of } = ruleOf(settings, type);
  const named = type.toLowerCase() === AS_WRITTEN ? "trim" : BY_NAME.find((name) => name === type.toLowerCase());
  const rule = normalize ?? (hash_of ? "lower" : named) ?? defaultSettings(version).normalize;
  return version === 1 && NEWER_RULES.includes(rule) ? "trim" : rule;
}

/** The columns that have a `country_column`, each with its place in the config. */
function countryColumns({ sources, facts }: Settings): { path: Path; type: string }[] {
  const lists = [
    ...Object.entries(sources).map(
      ([name, { identifiers = [] }]) => [["sources", name, "identifiers"], identifiers] as const,
    ),
    ...Object.entries(facts).map(([name, { match }]) => [["facts", name, "match"], match] as const),
  ];
  return lists.flatMap(([path, entries]) =>
    entries.flatMap((entry, place) =>
      typeof entry === "object" && entry.country_column
        ? { path: [...path, place, "country_column"], type: (entry.type ?? entry.column).toLowerCase() }
        : [],
    ),
  );
}

/** The places of the keys that cleaning version 1 lacks. */
export const newerKeys = (settings: Settings): Path[] => [
  ...Object.entries(settings.identifiers).flatMap(([type, rule]) =>
    [...NEWER_KEYS.filter((key) => rule[key]), ...(NEWER_RULES.includes(rule.normalize) ? ["normalize"] : [])].map(
      (key) => ["identifiers", type, key],
    ),
  ),
  ...countryColumns(settings).map(({ path }) => path),
];

/** A source's keys count for the type, so that a preset and an ordinary source agree on what is public. */
function publicDomainsOf({ sources }: Settings, rule: Partial<Rule>): string[] {
  const replacing = Object.values(sources).flatMap(({ public_domains: list }) => (list ? [list] : []));
  const list = rule.public_domains ?? (replacing.length > 0 ? replacing.flat() : PUBLIC_DOMAINS);
  return [
    ...new Set([...list, ...[rule, ...Object.values(sources)].flatMap((keys) => keys.more_public_domains ?? [])]),
  ];
}

export function interpretIdentifiers(settings: Settings, version: number): SettingsByType {
  const withRowCountry = countryColumns(settings).map(({ type }) => type);
  const types = [
    OTHER_TYPES,
    ...BY_NAME,
    AS_WRITTEN,
    ...Object.keys(settings.identifiers).map((type) => type.toLowerCase()),
  ];
  const settingsFor = (type: string): TypeSettings => {
    const rule = ruleOf(settings, type);
    const { placeholders = true, blocked = [], temporal = false } = rule;
    const normalize = normalizerOf(settings, type, version);
    const countryCode = rule.country_code?.replace("+", "");
    const older = { ...defaultSettings(version), normalize, countryCode, placeholders, blocked, temporal };
    if (version === 1) return older;
    return {
      ...older,
      countryCode: countryCode ?? rule.country,
      aliases: rule.aliases ?? false,
      hasRowCountry: withRowCountry.includes(type),
      publicDomains: normalize === "domain" ? publicDomainsOf(settings, rule) : [],
      hashedAs: Object.entries(settings.identifiers)
        .flatMap(([name, { hash_of }]) => (hash_of?.toLowerCase() === type ? name : []))
        .sort(),
    };
  };
  return new Map(types.map((type) => [type, settingsFor(type)]));
}

function checkRule(settings: Settings, type: string, rule: Rule, complain: (message: string, key: string) => void) {
  for (const [key, needed] of Object.entries(ONLY_WITH) as [keyof typeof ONLY_WITH, Normalizer][])
    if (rule[key] && normalizerOf(settings, type) !== needed) complain(`applies only with normalize: ${needed}`, key);
  if (rule.country && rule.country_code && rule.country !== rule.country_code.replace("+", ""))
    complain(`has the calling code ${rule.country}, and country_code says ${rule.country_code}. Keep one`, "country");
  for (const key of ["max_links", "max_per_entity", "hash_of"] as const)
    if (rule.temporal && rule[key] !== undefined)
      complain("does not apply to a temporal identifier, which never links", key);
  if (rule.hash_of && (normalizerOf(settings, rule.hash_of) !== "email" || ruleOf(settings, rule.hash_of).temporal))
    complain("must name a type that has normalize: email, and is not temporal", "hash_of");
  const tooWide = rule.aliases && rule.blocked?.find((pattern) => LOST_TO_ALIASES.test(pattern));
  if (tooWide)
    complain(
      `has ${tooWide}, which would block far more, since aliases drops dots and +tags first. Remove it`,
      "blocked",
    );
  if (rule.hash_of && rule.normalize && rule.normalize !== "lower")
    complain("must be lower beside hash_of", "normalize");
}

export function checkIdentifiers(settings: Settings, problems: Problem[]): void {
  for (const [type, rule] of Object.entries(settings.identifiers)) {
    const path = ["identifiers", type];
    if (ruleOf(settings, type) !== rule) problems.push({ path, message: "is listed twice, in different letter case" });
    else checkRule(settings, type, rule, (message, key) => problems.push({ path: [...path, key], message }));
  }
  for (const { path, type } of countryColumns(settings))
    if (normalizerOf(settings, type) !== "phone")
      problems.push({ path, message: `applies only to a phone. Add type: phone, or give ${type} normalize: phone` });
  for (const { path } of countryColumns(settings))
    if (path[0] === "sources" && settings.sources[String(path[1])]?.preset)
      problems.push({ path, message: "does not apply with a preset. Set country under identifiers: instead" });
  for (const path of settings.cleaning === 1 ? newerKeys(settings) : [])
    problems.push({ path, message: "needs cleaning version 2, and the config says cleaning: 1" });
}
