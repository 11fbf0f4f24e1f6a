import { anyOf, integer, lines, list, listLines, type Sql, sql, text, word } from "../fragment.js";
import { compose, matches, trim } from "../functions.js";
import { groupBy } from "../group.js";
import { DEFAULT_SETTINGS, type Normalizer, type SettingsByType, settingsOf, type TypeSettings } from "../settings.js";
import { isBlocked } from "./blocked.js";
import { isFiller, NULL_SPELLINGS } from "./fillers.js";
import { completePhone, NO_PHONE, phoneDigits } from "./phone.js";
import { isUnavailable } from "./unavailable.js";

// Cleaning, version 1. Stored identifiers and decisions depend on every detail of it, so what it gives must never change.

export const CLEANING_VERSION = 1;

/** All that decides which value a spelling is cleaned to. */
export interface Cleaning {
  readonly version: number;
  readonly normalize: Normalizer;
  readonly countryCode: string | undefined;
}

export const cleaningOf = ({ normalize, countryCode }: TypeSettings): Cleaning => ({
  version: CLEANING_VERSION,
  normalize,
  countryCode,
});

export const isCleanedAs = (settings: TypeSettings, cleaning: Cleaning): boolean =>
  JSON.stringify(cleaningOf(settings)) === JSON.stringify(cleaning);

const cleaningJson = (settings: TypeSettings): Sql => text(JSON.stringify(cleaningOf(settings)));

/** The `Cleaning` of an identifier type, by default the current row's, as JSON. */
export const cleaningOfType = (types: SettingsByType, of = sql`identifier_type`): Sql => sql`
  CASE LOWER(${of})
    ${lines([...types].map(([type, settings]) => sql`WHEN ${text(type)} THEN ${cleaningJson(settings)}`))}
    ELSE ${cleaningJson(DEFAULT_SETTINGS)}
  END`;

export const MAX_VALUE_LENGTH = 1024;

/** Why a value is not an identifier. */
export type Problem = "untyped" | "placeholder" | "too_long" | "blocked" | "forgotten";
const problem = (name: Problem): Sql => text(name);

export const PLACEHOLDERS = `${NULL_SPELLINGS}|anonymous|guest|true|false|-1|[-0]*`;

/** One identifier in a row. Normalising adds the column `as`, and `<as>_problem`. */
export interface Slot {
  /** The identifier type, or an expression that gives it. */
  readonly type: string | Sql;
  readonly raw: Sql;
  readonly as: string;
}

const trimmedOf = (slot: Slot): Sql => word(`${slot.as}_trimmed`);
export const problemOf = (slot: Slot): Sql => word(`${slot.as}_problem`);

/** The normalised value, or NULL where it is no identifier. */
export const admittedValue = (slot: Slot): Sql => sql`CASE WHEN ${problemOf(slot)} IS NULL THEN ${word(slot.as)} END`;

/** The value that a spelling is cleaned to. `trimmed` is repeated, so it is best a column. */
export function cleanedAs(raw: Sql, trimmed: Sql, { normalize, countryCode }: Omit<Cleaning, "version">): Sql {
  if (normalize === "none") return raw;
  if (normalize === "trim") return compose(trimmed);
  if (normalize === "phone") return countryCode ? completePhone(trimmed, countryCode) : phoneDigits(trimmed, "[^0-9]");
  return compose(sql`LOWER(${trimmed})`);
}

const normalized = (slot: Slot, settings: TypeSettings): Sql => cleanedAs(slot.raw, trimmedOf(slot), settings);

function isPlaceholder(slot: Slot, settings: TypeSettings): Sql {
  if (!settings.placeholders) return sql`FALSE`;
  const asWritten = isFiller(trimmedOf(slot), PLACEHOLDERS);
  return settings.normalize === "phone" ? anyOf([asWritten, matches(trimmedOf(slot), NO_PHONE)]) : asWritten;
}

/** A CASE over the identifier type. Types share a branch where the `parts` of their settings that `expression` reads agree. */
function byType(
  slot: Slot,
  types: SettingsByType,
  parts: (settings: TypeSettings) => unknown,
  expression: (slot: Slot, settings: TypeSettings) => Sql,
): Sql {
  if (typeof slot.type === "string") return expression(slot, settingsOf(types, slot.type));
  const keyOf = (settings: TypeSettings): string => JSON.stringify(parts(settings));
  const unusual = [...types].filter(([, settings]) => keyOf(settings) !== keyOf(DEFAULT_SETTINGS));
  if (unusual.length === 0) return expression(slot, DEFAULT_SETTINGS);
  const branches = groupBy(unusual, ([, settings]) => keyOf(settings)).map((alike) => {
    const [[, settings]] = alike;
    const names = list(alike.map(([type]) => text(type)));
    return sql`WHEN ${word(`${slot.as}_rule`)} IN (${names}) THEN ${expression(slot, settings)}`;
  });
  return sql`
    CASE
      ${lines(branches)}
      ELSE ${expression(slot, DEFAULT_SETTINGS)}
    END`;
}

const cleaning = ({ normalize, countryCode }: TypeSettings) => [
  normalize === "email" || normalize === "domain" ? "lower" : normalize,
  countryCode,
];
const placeholderTest = ({ placeholders, normalize }: TypeSettings) => [placeholders, normalize === "phone"];
const blocking = (settings: TypeSettings) => settings.blocked.length > 0 && [settings.blocked, cleaning(settings)];

function judge(slot: Slot, types: SettingsByType): Sql {
  const [trimmed, value, longest] = [trimmedOf(slot), word(slot.as), integer(MAX_VALUE_LENGTH)];
  return sql`
    CASE
      WHEN ${word(`${slot.as}_rule`)} IS NULL THEN ${problem("untyped")}
      WHEN ${trimmed} IS NULL OR ${trimmed} = '' OR ${value} = '' OR ${isUnavailable(trimmed)} THEN ${problem("placeholder")}
      WHEN LENGTH(${trimmed}) > ${longest} OR LENGTH(${value}) > ${longest} THEN ${problem("too_long")}
      WHEN ${byType(slot, types, placeholderTest, isPlaceholder)} THEN ${problem("placeholder")}
      WHEN ${byType(slot, types, blocking, (_, settings) => isBlocked(value, settings))} THEN ${problem("blocked")}
    END AS ${problemOf(slot)}`;
}

/** Sources, facts and command-line arguments all pass through here, so they cannot disagree. */
export function normalize(rows: Sql, types: SettingsByType, slots: readonly Slot[]): Sql {
  const tidy = slots.flatMap((slot) => [
    sql`LOWER(${typeof slot.type === "string" ? text(slot.type) : slot.type}) AS ${word(`${slot.as}_rule`)}`,
    sql`${trim(slot.raw)} AS ${trimmedOf(slot)}`,
  ]);
  const values = slots.map((slot) => sql`${byType(slot, types, cleaning, normalized)} AS ${word(slot.as)}`);
  return sql`
    SELECT
      ${listLines([sql`normalized.*`, ...slots.map((slot) => judge(slot, types))])}
    FROM (
      SELECT
        ${listLines([sql`tidied.*`, ...values])}
      FROM (
        SELECT
          ${listLines([sql`raw_rows.*`, ...tidy])}
        FROM (
          ${rows}
        ) AS raw_rows
      ) AS tidied
    ) AS normalized`;
}
