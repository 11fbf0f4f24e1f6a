import type { Party } from "../../../../sql/settings.js";
import type { Match } from "../../../../sql/store/facts.js";
import type { Config } from "../../../config/model.js";
import { type FactRule, factRule, type Pin, pinsOf, type SourceRule, sourceRule } from "../config-rules.js";

// Format 1 kept each rule as a sentence. Their wording is fixed here for good.

interface Format1Rules {
  readonly identifiers?: [string, string][];
  readonly sources?: [string, string][];
  readonly facts?: [string, { readonly rule: string }][];
  readonly pinned?: [string, string][];
}

const columnWords = ({ column, entity, type, role }: Match & Partial<Party>): string =>
  `${column} as ${entity} ${type}${role ? ` in role ${role}` : ""}`;
const keyWords = (keys: object): string[] => Object.entries(keys).map(([key, value]) => `${key}: ${value}`);
const partyWords = ({ entity, role }: Party): string => (role === null ? entity : `${entity} in role ${role}`);

const sourceWords = ({ identifiers, ...keys }: SourceRule): string =>
  [identifiers ? `identifiers: ${identifiers.map(columnWords).join(", ")}` : "long form", ...keyWords(keys)].join(", ");

const factWords = ({ key, match, ...keys }: FactRule): string =>
  [`key: ${key.join(" + ")}`, ...keyWords(keys), ...match.map((entry) => `match: ${columnWords(entry)}`)].join(", ");

function pinWords({ feed, subject }: Pin): string {
  if (subject.key === "traits") return `${feed}.traits: the column of ${subject.name} for ${partyWords(subject.of)}`;
  if (subject.key === "date_order") return `${feed}.date_order`;
  return `${feed}.relationships: is_active of ${subject.type} from ${partyWords(subject.from)} to ${partyWords(subject.to)}`;
}

const readKeys = (sentence: string): [string, string][] =>
  sentence.split(/, (?=[a-z_]+: )/).flatMap((part) => {
    const [, key, value] = /^([a-z_]+): (.*)$/s.exec(part) ?? [];
    return key && value ? [[key, value]] : [];
  });

function readParty(words: string): Party {
  const [entity = "", role = null] = words.split(" in role ");
  return { entity, role };
}

function readColumn(words: string): Match & Party {
  const [, column = "", entity = "", rest = ""] = /^(.*?) as (\S+) (.*)$/s.exec(words) ?? [];
  const { entity: type, role } = readParty(rest);
  return { column, type, entity, role };
}

const readType = (sentence: string) =>
  Object.fromEntries(
    readKeys(sentence).map(([key, value]) => [key, /^(true|false)$/.test(value) ? value === "true" : value]),
  );

const readSource = (sentence: string) =>
  Object.fromEntries(
    readKeys(sentence).map(([key, value]) => [key, key === "identifiers" ? value.split(", ").map(readColumn) : value]),
  );

function readFact(sentence: string) {
  const keys = readKeys(sentence);
  const match = keys.filter(([key]) => key === "match").map(([, words]) => readColumn(words));
  const named = Object.fromEntries(keys);
  return {
    ...named,
    key: named.key?.split(" + "),
    match: match.map(({ column, type, entity }) => ({ column, type, entity })),
  };
}

function readPin(words: string, values: string): Pin {
  const pin = (feed: string, subject: Pin["subject"]): Pin => ({ feed, subject, values: values.split(", ") });
  const [, traitFeed, name = "", party = ""] = /^(.*?)\.traits: the column of (.*) for (.*)$/s.exec(words) ?? [];
  if (traitFeed) return pin(traitFeed, { key: "traits", name, of: readParty(party) });
  const [, feed, type = "", from = "", to = ""] =
    /^(.*?)\.relationships: is_active of (.*) from (.*) to (.*)$/s.exec(words) ?? [];
  if (feed) return pin(feed, { key: "relationships", type, from: readParty(from), to: readParty(to) });
  return pin(words.replace(/\.date_order$/, ""), { key: "date_order" });
}

/**
 * The rules as format 2 stores them. A name with a comma makes a sentence ambiguous, so one that the config would give
 * word for word is taken as the config's rule, and only the others are parsed.
 */
export function typedRules(json: string, config: Config): string {
  const stored = JSON.parse(json) as Format1Rules;
  const sources = new Map(config.sources.map(sourceRule).map((rule) => [sourceWords(rule), rule]));
  const facts = new Map(config.facts.map(factRule).map((rule) => [factWords(rule), rule]));
  const pins = new Map(
    [...config.sources, ...config.facts]
      .flatMap(pinsOf)
      .map((pin) => [`${pinWords(pin)}=${pin.values.join(", ")}`, pin]),
  );
  return JSON.stringify({
    ...stored,
    identifiers: stored.identifiers?.map(([type, words]) => [type, readType(words)]),
    sources: stored.sources?.map(([name, words]) => [name, sources.get(words) ?? readSource(words)]),
    facts: stored.facts?.map(([name, fact]) => [name, { ...fact, rule: facts.get(fact.rule) ?? readFact(fact.rule) }]),
    pinned: stored.pinned?.map(([words, values]) => pins.get(`${words}=${values}`) ?? readPin(words, values)),
  });
}
