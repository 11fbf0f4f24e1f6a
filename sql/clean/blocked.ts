import type { Rewrite } from "../dialect.js";
import { anyOf, integer, list, type Sql, sql, text } from "../fragment.js";
import { matches } from "../functions.js";
import { groupBy } from "../group.js";
import type { TypeSettings } from "../settings.js";
import { TO_WHOLE_NUMBER } from "./numbers.js";
import { PLANS } from "./plans.js";
import { shortSalesforceId } from "./salesforce.js";
import { phonePatterns } from "./v1-phone.js";
import { GMAIL, NOT_OF_MAILBOX, TO_ADDRESS, TO_BARE, TO_HOST, UUID } from "./v2.js";
import { TO_DIGITS, toNumber } from "./v2-phone.js";

// A list can have thousands of entries, so a value meets a few tests that each cover many, and not one for each.

const WILDCARD = "*";
const ANYTHING = "(.|\n|\r)*";
/** Warehouses limit the size of a regular expression. */
const PATTERNS_PER_EXPRESSION = 500;

const rewritten = (value: string, ...steps: (readonly Rewrite[])[]): string =>
  steps.flat().reduce((so, [from, to]) => so.replace(new RegExp(from, "gu"), to.replaceAll("\\", "$")), value);

const fits = (value: string, pattern: string): boolean => new RegExp(`^(${pattern})$`, "u").test(value);

function blockedAddress(written: string, aliases: boolean | undefined): string {
  const address = rewritten(written.toLowerCase(), TO_ADDRESS);
  return aliases && fits(address, GMAIL) ? `${rewritten(address, [[NOT_OF_MAILBOX, ""]])}@gmail.com` : address;
}

/** A blocked value is normalised like the data, so that it may be written as it appears in the source. */
function blockedAs(written: string, { version, normalize, countryCode, aliases }: TypeSettings): string[] {
  if (normalize === "none") return [written];
  if (normalize === "phone" && (version === 1 || written.includes(WILDCARD)))
    return phonePatterns(written, countryCode);
  if (version === 1) return [(normalize === "trim" ? written : written.toLowerCase()).trim().normalize("NFC")];
  const value = rewritten(written, TO_BARE).normalize("NFC");
  switch (normalize) {
    case "email":
      return [blockedAddress(value, aliases)];
    case "domain":
      return [rewritten(value.toLowerCase(), TO_HOST)];
    case "phone": {
      const home = PLANS.filter(({ code }) => code === countryCode);
      return [rewritten(`${countryCode ?? ""}:${rewritten(value, TO_DIGITS)}`, toNumber(home))];
    }
    case "id":
      return [fits(value, UUID) ? value.toLowerCase().replace(/[{}]/g, "") : rewritten(value, TO_WHOLE_NUMBER)];
    case "salesforce_id": {
      const short = shortSalesforceId(value);
      return [short ? short + WILDCARD : value];
    }
    default:
      return [normalize === "lower" ? value.toLowerCase() : value];
  }
}

function shapeOf(pattern: string) {
  if (!pattern.includes(WILDCARD)) return "exact";
  if (/^[^*]+\*$/.test(pattern)) return "prefix";
  return /^\*[^*]+$/.test(pattern) ? "suffix" : "general";
}

/** By code point, as warehouses count. */
const charactersOf = (pattern: string): string[] => Array.from(pattern);

const isAmong = (value: Sql, texts: readonly string[]): Sql => sql`${value} IN (${list(texts.map(text))})`;

/** One list for each length of end. */
function endTests(patterns: readonly string[], endOf: (length: Sql) => Sql): Sql[] {
  const ends = patterns.map((pattern) => pattern.replace(WILDCARD, ""));
  const lengthOf = (end: string) => charactersOf(end).length;
  return groupBy(ends, (end) => String(lengthOf(end))).map((alike) =>
    isAmong(endOf(integer(lengthOf(alike[0]))), alike),
  );
}

const regexOf = (character: string): string =>
  character === WILDCARD ? ANYTHING : character.replace(/[.+?^$(){}|[\]\\]/, "\\$&");

/** Patterns share their beginnings, so few are in play at once: `a*b` and `a*cd` give `a.*(b|cd)`. */
function regexTree(patterns: readonly [string[], ...string[][]], from = 0): string {
  const [first] = patterns;
  let fork = from;
  while (fork < first.length && patterns.every((pattern) => pattern[fork] === first[fork])) fork += 1;
  const trunk = first.slice(from, fork).map(regexOf).join("");
  const longer = patterns.filter((pattern) => pattern.length > fork);
  if (longer.length === 0) return trunk;
  const branches = groupBy(longer, (pattern) => pattern[fork] ?? "").map((alike) => regexTree(alike, fork));
  return `${trunk}(${branches.join("|")})${longer.length < patterns.length ? "?" : ""}`;
}

function generalTests(patterns: readonly string[], value: Sql): Sql[] {
  const shares = groupBy(patterns.toSorted().map(charactersOf), (_, index) =>
    String(Math.floor(index / PATTERNS_PER_EXPRESSION)),
  );
  return shares.map((share) => matches(value, regexTree(share)));
}

/** Whether a normalised value is on its type's `blocked` list. */
export function isBlocked(value: Sql, settings: TypeSettings): Sql {
  const spellings = settings.blocked.flatMap((written) => blockedAs(written, settings));
  const patterns = [...new Set(spellings.map((spelling) => spelling.replace(/\*+/g, WILDCARD)))];
  const shaped = (shape: ReturnType<typeof shapeOf>) => patterns.filter((pattern) => shapeOf(pattern) === shape);
  const exact = shaped("exact");
  return anyOf([
    ...(exact.length > 0 ? [isAmong(value, exact)] : []),
    ...endTests(shaped("prefix"), (length) => sql`LEFT(${value}, ${length})`),
    ...endTests(shaped("suffix"), (length) => sql`RIGHT(${value}, ${length})`),
    ...generalTests(shaped("general"), value),
  ]);
}
