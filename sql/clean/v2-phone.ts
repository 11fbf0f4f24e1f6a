import { type Rewrite, WHITESPACE } from "../dialect.js";
import { type Sql, sql, text } from "../fragment.js";
import { lower, matches, positionOf, present, remove, replace, rewrite, translated } from "../functions.js";
import { groupBy } from "../group.js";
import { OTHER_DIGITS } from "./digits.js";
import { TO_WHOLE_NUMBER, WRAPPED } from "./numbers.js";
import { PLANS, type Plan } from "./plans.js";

// Phones under cleaning version 2. A number goes through rewrites, and carries its state in its text:
//
//     as written      with its country   trunk gone      split at the code   possible
//     020 7946 0958   44:02079460958     44/2079460958   44/2079460958       442079460958
//     +1 555 0143     44:+15550143       +15550143       1/5550143           ?15550143

/** Stands between a number and its row's country, so that the two are one spelling. */
const OF_COUNTRY = ";country=";
export const COUNTRY_SUFFIX = `${OF_COUNTRY}.*$`;

export const withCountry = (number: Sql, country: Sql): Sql =>
  sql`${number} || CASE WHEN ${present(number)} IS NULL THEN '' ELSE COALESCE(${text(OF_COUNTRY)} || ${present(country)}, '') END`;

/** Drops punctuation, a label at either end, and an extension. Letters that are left between digits make it no number. */
export const TO_DIGITS: readonly Rewrite[] = [
  [`[-${WHITESPACE}()./_·‐-―−ー（）－．]`, ""],
  ["＋", "+"],
  ["^[^0-9+]+|[^0-9]+$", ""],
  ["^[+]+(00)?", "+"],
  ["^([+]?[0-9]+)[^0-9+]+[0-9]{1,6}$", "\\1"],
];

/** Prefixes that are dialled within one country only: Argentina's 15, Brazil's carriers and Mexico's former ones. */
const LOCAL_PREFIXES: readonly (readonly [code: string, ...Rewrite])[] = [
  ["54", "^54:9?0?(11)15([0-9]{8})$", "54/9\\1\\2"],
  ["54", "^54:9?0?([23][0-9]{2})15([0-9]{7})$", "54/9\\1\\2"],
  ["54", "^54:9?0?([23][0-9]{3})15([0-9]{6})$", "54/9\\1\\2"],
  ["55", "^55:0(1[245]|2[1235]|31|4[13]|[56]5|99)([0-9]{10,11})$", "55/\\2"],
  ["52", "^52:(1|01|04[45])([0-9]{10})$", "52/\\2"],
];

const codesOf = (plans: readonly Plan[]): string => plans.map(({ code }) => code).join("|");

/** One pattern for the plans that `rest` gives one for. Those that agree share it. */
function anyPlan(plans: readonly Plan[], mark: string, rest: (plan: Plan) => string | undefined): string {
  const groups = groupBy(plans.filter(rest), (plan) => rest(plan) ?? "");
  return groups.map((alike) => `(${codesOf(alike)})${mark}(${rest(alike[0])})`).join("|");
}

/** Runs of lengths become ranges, less the `taken` digits. */
const digitsOf = (lengths: readonly number[], taken = 0): string =>
  `(${groupBy(lengths, (length, place) => String(length - place))
    .map((run) => `[0-9]{${run[0] - taken},${Math.max(...run) - taken}}`)
    .join("|")})`;

const national = ({ code, trunk, lengths }: Plan): string =>
  trunk ? `[${code === "1" ? 2 : 1}-9]${digitsOf(lengths, 1)}` : digitsOf(lengths);

/** Marks what fits a pattern with `>`, and rewrites only that. A replacement could not name so many groups. */
const where = (pattern: string, ...then: Rewrite[]): Rewrite[] =>
  pattern ? [[`^(${pattern})$`, ">\\1"], ...then] : [];

/** A trunk other than 0 may also start a number, so it goes only where the usual length is left. */
function withoutTrunks(plans: readonly Plan[]): Rewrite[] {
  const dialled = ({ trunk, lengths, usualLength }: Plan) =>
    trunk && `${trunk}[1-9]${digitsOf(trunk.startsWith("0") ? lengths : [usualLength], 1)}`;
  const byTrunk = groupBy(
    plans.filter(({ trunk }) => trunk),
    ({ trunk }) => trunk ?? "",
  );
  return [
    ...LOCAL_PREFIXES.flatMap(([code, ...step]) => (plans.some((plan) => plan.code === code) ? [step] : [])),
    ...where(
      anyPlan(plans, ":", dialled),
      ...byTrunk.map((alike): Rewrite => [`^>(${codesOf(alike)}):${alike[0].trunk}`, "\\1/"]),
    ),
  ];
}

/** Digits that start with the country's own code, or are too many for it, have only lost their plus. */
function lacksPlus(plan: Plan): string {
  const { code, lengths, usualLength } = plan;
  const complete = lengths.filter((length) => code.length + length > usualLength);
  return `${code}${plan.trunk ? `(${plan.trunk})?` : ""}${digitsOf(complete)}|[1-9][0-9]{${Math.max(10, ...lengths)},}`;
}

/** From `code:digits`, where the code is that of one of the `home` plans, or is empty for none. */
export const toNumber = (home: readonly Plan[]): Rewrite[] => [
  ["^[0-9]*:[+]", "+"],
  ...(home.length > 0 ? [[`^(${anyPlan(home, ":", ({ exit }) => exit)})`, "+"] as const] : []),
  ["^[0-9]*:00", "+"],
  ...withoutTrunks(home),
  ...where(anyPlan(home, ":", lacksPlus), ["^>[0-9]+:", "+"]),
  [`^[+](${codesOf(PLANS)})`, "\\1:"],
  ...withoutTrunks(PLANS),
  [`^(${anyPlan(PLANS, "[:/]", national)}|:[0-9]{6,17})$`, "=\\1"],
  ["^([^=])", "?\\1"],
  ["^=|[:/+]", ""],
];

/** No plan has it, so national numbers of a country that cannot be read are dropped and not guessed at. */
const UNKNOWN_COUNTRY = "999";
const NO_COUNTRY = "(null|none|nan|unknown|undefined)?";

/** Looks the country up by its ISO code, its English name or its calling code, in a text such as `,49,de,germany,=49`. */
function rowCode(written: Sql, otherwise: string): Sql {
  const table = text(PLANS.map(({ code, countries }) => `,${[code, ...countries].join()},=${code}`).join(""));
  const country = remove(lower(written), `^.*${OF_COUNTRY}|[^a-z0-9]`);
  const found = sql`SUBSTR(${table}, NULLIF(${positionOf(sql`',' || ${country} || ','`, table)}, 0), 500)`;
  return sql`
    CASE
      WHEN NOT ${matches(written, `.*${OF_COUNTRY}.*`)} OR ${matches(country, NO_COUNTRY)} THEN ${text(otherwise)}
      ELSE COALESCE(${replace(found, "^[^=]*=([0-9]+).*$", "\\1")}, ${text(UNKNOWN_COUNTRY)})
    END`;
}

/** A possible number's digits, with its calling code where that is known. Any other starts with a question mark. */
export function cleanedPhone(value: Sql, countryCode: string | undefined, hasRowCountry: boolean): Sql {
  const number = hasRowCountry ? remove(value, COUNTRY_SUFFIX) : value;
  const plain = sql`
    CASE
      WHEN ${matches(number, WRAPPED)} THEN ${rewrite(number, TO_WHOLE_NUMBER)}
      WHEN ${matches(number, "[ -~]*")} THEN ${remove(number, "[.]0$")}
      ELSE ${translated(number, OTHER_DIGITS)}
    END`;
  const code = hasRowCountry ? rowCode(value, countryCode ?? "") : text(countryCode ?? "");
  const home = PLANS.filter((plan) => hasRowCountry || plan.code === countryCode);
  return rewrite(sql`${code} || ':' || ${rewrite(plain, TO_DIGITS)}`, toNumber(home));
}

/** Zeros, and a country code alone or before zeros, are what forms hold where nothing was typed. */
export const ZEROS_FOR_A_PHONE = "[-0 ().+]*|[+] *[0-9]{1,3}([- ().][-0 ().]*)?|[+]1[-0 ().]*";
