import { anyOf, cast, integer, list, type Sql, sameColumns, sql, text, word, words } from "../fragment.js";
import { lower } from "../functions.js";
import { distinctOf, isIn } from "../relations.js";
import { type SettingsByType, temporalTypes } from "../settings.js";
import { Tables } from "../store/overlay.js";
import { identifierKey } from "../store/rows.js";
import { IDENTIFIER, SPELLINGS } from "../store/tables.js";
import { normalize, problemOf, type Slot } from "./normalize.js";

// Spellings are numbered within buckets of their hash, so that no warehouse has to sort them all in one place.
const BUCKETS = integer(2 ** 16);

/** An identifier's id starts with its bucket. Ids so come in a hash order, which finding components needs. */
export const IDS_PER_BUCKET = integer(2 ** 46);

export const SPELLING = ["entity_type", "identifier_type", "raw_value"];

const SLOT: Slot = {
  type: sql`CASE WHEN entity_type <> '' THEN NULLIF(identifier_type, '') END`,
  raw: sql`raw_value`,
  as: "identifier_value",
};

/** Of the current row's identifier type. */
export const isTemporal = (types: SettingsByType): Sql =>
  anyOf(temporalTypes(types).map((type) => sql`${lower(sql`identifier_type`)} = ${text(type)}`));

/** Each distinct spelling of some raw rows, with its value and its `problem`. */
export function cleanSpellings(rawRows: Sql, types: SettingsByType): Sql {
  return sql`
    SELECT
      ${words(IDENTIFIER)}, raw_value, ${identifierKey} AS identifier_key, ${problemOf(SLOT)} AS problem, ${isTemporal(types)} AS is_temporal
    FROM (
      ${normalize(sql`SELECT DISTINCT ${words(SPELLING)} FROM ${rawRows} AS raw_rows`, types, [SLOT])}
    ) AS cleaned`;
}

/**
 * Each distinct spelling of some raw rows, cleaned once, with its ids. One that is stored keeps them:
 *
 *     raw_value    identifier_value  spelling_id  identifier_id  is_new
 *     ada@x.test   ada@x.test        5            900            false
 *     Ada@X.test   ada@x.test        81           900            true
 */
export function spellingsOf(rawRows: Sql, types: SettingsByType, tables: Tables): Sql {
  const same = ["identifier_key", ...IDENTIFIER];
  const bucket = sql`MOD(j.identifier_key, ${BUCKETS})`;
  // The spellings of one identifier tie in this order, so they share a RANK.
  const inBucket = sql`OVER (PARTITION BY ${bucket} ORDER BY ${list(same.map((name) => sql`j.${word(name)}`))})`;
  const numbered = (place: Sql): Sql => sql`highest.spelling_id + ${place} ${inBucket} * ${BUCKETS} + ${bucket}`;
  return sql`
    WITH judged AS (
      ${cleanSpellings(rawRows, types)}
    ),
    known AS ${tables.read(SPELLINGS, isIn("identifier_key", sql`judged`))}
    SELECT
      j.*, s.spelling_id IS NULL AND j.problem IS NULL AS is_new,
      ${cast(sql`COALESCE(s.spelling_id, ${numbered(sql`ROW_NUMBER()`)})`, "integer")} AS spelling_id,
      ${cast(sql`COALESCE(i.identifier_id, ${bucket} * ${IDS_PER_BUCKET} + ${numbered(sql`RANK()`)})`, "integer")} AS identifier_id
    FROM judged AS j
    CROSS JOIN (SELECT COALESCE(MAX(spelling_id), 0) AS spelling_id FROM ${tables.read(SPELLINGS)} AS all_rows) AS highest
    LEFT JOIN known AS s ON ${sameColumns("s", "j", same)} AND COALESCE(s.raw_value, s.identifier_value) = j.raw_value
    LEFT JOIN ${distinctOf(sql`known`, [...same, "identifier_id"])} AS i ON ${sameColumns("i", "j", same)}`;
}

/** Those that pass a test, as SPELLINGS holds them. */
export const asSpellings = (spellings: Sql, test = sql`problem IS NULL`): Sql => sql`
  (
    SELECT spelling_id, identifier_id, ${words(IDENTIFIER)}, NULLIF(raw_value, identifier_value) AS raw_value, identifier_key
    FROM ${spellings}
    WHERE ${test}
  )`;

export const newSpellings = (spellings: Sql): Sql => asSpellings(spellings, sql`is_new`);
