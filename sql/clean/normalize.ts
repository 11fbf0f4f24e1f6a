import { anyOf, integer, lines, list, listLines, type Sql, sql, subquery, text, word } from "../fragment.js";
import { lower, matches, remove, trim } from "../functions.js";
import { groupBy } from "../group.js";
import { computed } from "../relations.js";
import { type Cleaning, OTHER_TYPES, type SettingsByType, settingsOf, type TypeSettings } from "../settings.js";
import { isBlocked } from "./blocked.js";
import { isFiller } from "./fillers.js";
import { isNoValue } from "./no-value.js";
import { isUnavailable } from "./unavailable.js";
import { cleanedByV1, isPlaceholder, PLACEHOLDERS } from "./v1.js";
import { bare, cleanedByV2, isMisshapen } from "./v2.js";
import { COUNTRY_SUFFIX, ZEROS_FOR_A_PHONE } from "./v2-phone.js";

// From a value as written to an identifier, by its type's rule and version.

/** It is stored as JSON, so its keys keep their order. */
export const cleaningOf = ({ version, normalize, countryCode, aliases, hasRowCountry }: Cleaning): Cleaning => ({
  version,
  normalize,
  countryCode,
  ...(aliases && { aliases }),
  ...(hasRowCountry && { hasRowCountry }),
});

export const isCleanedAs = (settings: TypeSettings, cleaning: Cleaning): boolean =>
  JSON.stringify(cleaningOf(settings)) === JSON.stringify(cleaning);

const cleaningJson = (settings: TypeSettings): Sql => text(JSON.stringify(cleaningOf(settings)));

const namedTypes = (types: SettingsByType) => [...types].filter(([type]) => type !== OTHER_TYPES);

/** The `Cleaning` of an identifier type, by default the current row's, as JSON. */
export const cleaningOfType = (types: SettingsByType, of = sql`identifier_type`): Sql => sql`
  CASE ${lower(of)}
    ${lines(namedTypes(types).map(([type, settings]) => sql`WHEN ${text(type)} THEN ${cleaningJson(settings)}`))}
    ELSE ${cleaningJson(settingsOf(types, OTHER_TYPES))}
  END`;

export const MAX_VALUE_LENGTH = 1024;

/** Why a value is not an identifier. */
export type Problem = "untyped" | "placeholder" | "invalid" | "too_long" | "blocked" | "forgotten";
const problem = (name: Problem): Sql => text(name);

/** One identifier in a row. Normalising adds the column `as`, and `<as>_problem`. */
export interface Slot {
  /** The identifier type, or an expression that gives it. */
  readonly type: string | Sql;
  readonly raw: Sql;
  readonly as: string;
}

const trimmedOf = (slot: Slot): Sql => word(`${slot.as}_trimmed`);
const ruleOf = (slot: Slot): Sql => word(`${slot.as}_rule`);
export const problemOf = (slot: Slot): Sql => word(`${slot.as}_problem`);

/** The normalised value, or NULL where it is no identifier. */
export const admittedValue = (slot: Slot): Sql => sql`CASE WHEN ${problemOf(slot)} IS NULL THEN ${word(slot.as)} END`;

const isBared = ({ version, normalize }: Cleaning): boolean => version > 1 && normalize !== "none";

/** A spelling as its rule takes it. */
const tidied = (raw: Sql, cleaning: Cleaning): Sql => (isBared(cleaning) ? bare(raw) : trim(raw));

/** The value that a spelling is cleaned to. `tidy` is what `tidied` gives, and is repeated, so it is best a column. */
function cleanedAs(raw: Sql, tidy: Sql, cleaning: Cleaning): Sql {
  if (cleaning.normalize === "none") return raw;
  return cleaning.version > 1 ? cleanedByV2(tidy, cleaning) : cleanedByV1(tidy, cleaning);
}

/** Gives rows with a `raw_value` the columns that `cleanedRaw` reads. */
export const withTidied = (rows: Sql): Sql =>
  computed(
    sql`SELECT written_rows.*, ${trim(sql`raw_value`)} AS trimmed_value, ${bare(sql`raw_value`)} AS bare_value FROM ${rows} AS written_rows`,
  );

export const cleanedRaw = (cleaning: Cleaning): Sql =>
  cleanedAs(sql`raw_value`, isBared(cleaning) ? sql`bare_value` : sql`trimmed_value`, cleaning);

/** A CASE over the identifier type. Types share a branch where the `parts` of their settings that `expression` reads agree. */
function byType(
  slot: Slot,
  types: SettingsByType,
  parts: (settings: TypeSettings) => unknown,
  expression: (settings: TypeSettings) => Sql,
  rule = ruleOf(slot),
): Sql {
  if (typeof slot.type === "string") return expression(settingsOf(types, slot.type));
  const usual = settingsOf(types, OTHER_TYPES);
  const keyOf = (settings: TypeSettings): string => JSON.stringify(parts(settings));
  const unusual = [...types].filter(([, settings]) => keyOf(settings) !== keyOf(usual));
  if (unusual.length === 0) return expression(usual);
  const branches = groupBy(unusual, ([, settings]) => keyOf(settings)).map((alike) => {
    const [[, settings]] = alike;
    return sql`WHEN ${rule} IN (${list(alike.map(([type]) => text(type)))}) THEN ${expression(settings)}`;
  });
  return sql`
    CASE
      ${lines(branches)}
      ELSE ${expression(usual)}
    END`;
}

const cleaning = ({ version, normalize, countryCode, aliases, hasRowCountry }: TypeSettings) => [
  version === 1 && (normalize === "email" || normalize === "domain") ? "lower" : normalize,
  countryCode,
  aliases,
  hasRowCountry,
];

/** Why a value that is neither empty nor too long is no identifier, apart from `blocked`. */
function faultOf(slot: Slot, settings: TypeSettings): Sql {
  const written = settings.hasRowCountry ? remove(trimmedOf(slot), COUNTRY_SUFFIX) : trimmedOf(slot);
  const when = (test: Sql, name: Problem): Sql => sql`WHEN ${test} THEN ${problem(name)}`;
  if (!isBared(settings)) return sql`CASE ${when(isPlaceholder(written, settings), "placeholder")} END`;
  const value = word(slot.as);
  const nothings = [
    when(isFiller(written, PLACEHOLDERS), "placeholder"),
    when(isNoValue(written, ruleOf(slot)), "invalid"),
    ...(settings.normalize === "phone" ? [when(matches(written, ZEROS_FOR_A_PHONE), "placeholder")] : []),
    ...(settings.normalize === "id" ? [when(isFiller(value, PLACEHOLDERS), "placeholder")] : []),
  ];
  return sql`
    CASE
      ${lines([...(settings.placeholders ? nothings : []), when(isMisshapen(value, settings), "invalid")])}
    END`;
}

const faulting = ({ version, placeholders, normalize, hasRowCountry, publicDomains }: TypeSettings) => [
  placeholders,
  version > 1 ? [normalize, hasRowCountry, publicDomains] : normalize === "phone",
];
const blocking = (settings: TypeSettings) => settings.blocked.length > 0 && [settings.blocked, cleaning(settings)];

function judge(slot: Slot, types: SettingsByType): Sql {
  const [trimmed, value, longest] = [trimmedOf(slot), word(slot.as), integer(MAX_VALUE_LENGTH)];
  const isEmpty = anyOf([sql`${trimmed} IS NULL`, sql`${trimmed} = ''`, sql`${value} = ''`, isUnavailable(trimmed)]);
  return sql`
    CASE
      WHEN ${ruleOf(slot)} IS NULL THEN ${problem("untyped")}
      WHEN ${isEmpty} THEN ${problem("placeholder")}
      WHEN LENGTH(${trimmed}) > ${longest} OR LENGTH(${value}) > ${longest} THEN ${problem("too_long")}
      ELSE COALESCE(
        ${byType(slot, types, faulting, (settings) => faultOf(slot, settings))},
        CASE WHEN ${byType(slot, types, blocking, (settings) => isBlocked(value, settings))} THEN ${problem("blocked")} END
      )
    END AS ${problemOf(slot)}`;
}

/** Sources, facts and command-line arguments all pass through here, so they cannot disagree. */
export function normalize(rows: Sql, types: SettingsByType, slots: readonly Slot[]): Sql {
  const tidy = slots.flatMap((slot) => {
    const rule = lower(typeof slot.type === "string" ? text(slot.type) : slot.type);
    return [
      sql`${rule} AS ${ruleOf(slot)}`,
      sql`${byType(slot, types, isBared, (settings) => tidied(slot.raw, settings), rule)} AS ${trimmedOf(slot)}`,
    ];
  });
  const values = slots.map(
    (slot) =>
      sql`${byType(slot, types, cleaning, (settings) => cleanedAs(slot.raw, trimmedOf(slot), settings))} AS ${word(slot.as)}`,
  );
  const adding = (cells: readonly Sql[], table: Sql, alias: Sql): Sql => sql`
    SELECT
      ${listLines([sql`${alias}.*`, ...cells])}
    FROM ${table} AS ${alias}`;
  const withTidy = computed(adding(tidy, subquery(rows), sql`raw_rows`));
  const withValues = computed(adding(values, withTidy, sql`tidied`));
  return adding(
    slots.map((slot) => judge(slot, types)),
    withValues,
    sql`normalized`,
  );
}
