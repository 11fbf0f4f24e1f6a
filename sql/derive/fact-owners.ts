import type { Erasure } from "../clean/erasure.js";
import { CLAIM, claimsByHash, claimsOn, inForce, isWeakType, keyHash } from "../clean/erasure.js";
import { numberedVersions } from "../clean/mentions.js";
import { cleanedRaw, withTidied } from "../clean/normalize.js";
import { withCountry } from "../clean/v2-phone.js";
import type { Column } from "../dialect.js";
import { isTime } from "../dialect.js";
import type { Sql } from "../fragment.js";
import {
  boolean,
  integer,
  list,
  nullOf,
  sameColumns,
  sql,
  subquery,
  text,
  unionAll,
  word,
  words,
} from "../fragment.js";
import { anyRow, FOREVER, textOfValue } from "../functions.js";
import { columnsWith, isIn, where } from "../relations.js";
import type { SettingsByType } from "../settings.js";
import { settingsOf } from "../settings.js";
import { bySlot, crossSlots } from "../slots.js";
import type { FactLayout, StoredColumn } from "../store/facts.js";
import { Tables } from "../store/overlay.js";
import { MAPPING, VALIDITY } from "../store/tables.js";
import { VERSION } from "../store/versions.js";
import { soleHolders } from "./holders.js";
import { ofType } from "./match-types.js";

// Whose a fact's row is, when a forget bears on it.

/** A column that carries an identifier: one of `match`, in order, and then any that is named after a forgotten type. */
export interface Carrier {
  readonly column: StoredColumn;
  readonly type: string;
  /** Only for one of `match`. */
  readonly entity?: string;
  readonly country?: StoredColumn | undefined;
}

export const isNamed = (name: string) => (column: Column) => column.name.toLowerCase() === name.trim().toLowerCase();

export function carriersOf(layout: FactLayout, { lenses }: Erasure): Carrier[] {
  const matched = layout.match.flatMap(({ column, type, entity, country_column: country }) =>
    layout.columns
      .filter(isNamed(column))
      .slice(0, 1)
      .map((found) => ({
        column: found,
        type,
        entity,
        country: country ? layout.columns.find(isNamed(country)) : undefined,
      })),
  );
  const others = layout.columns.filter(
    (column) => mayMention(column) && !matched.some((match) => match.column === column),
  );
  const named = others.flatMap((column) => {
    const name = column.name.toLowerCase();
    const lens = lenses.find(({ type, cleaning }) =>
      ["email", "phone"].includes(cleaning.normalize) ? name.includes(type) : name === type,
    );
    return lens ? { column, type: lens.type } : [];
  });
  return [...matched, ...named];
}

export const mayMention = ({ kind }: Column): boolean => !isTime(kind) && kind !== "boolean" && kind !== "other";
export const cellText = ({ physical, kind }: StoredColumn): Sql => textOfValue(word(physical), kind);

export const numberedFacts = (layout: FactLayout, versions: Sql): Sql =>
  numberedVersions(versions, sql`, ${text(layout.name)} AS source`);

const CARRIED = ["row_id", "source", "moment", "place", "is_weak", "identifier_value", "raw_value"];

/** Stands in where a fact carries nothing, since a CASE needs a branch. A hash is nobody's identifier. */
const NO_COLUMN: StoredColumn = { name: "", physical: "payload_hash", kind: "text", type: "" };

function carriedIdentifiers(carriers: readonly Carrier[], types: SettingsByType): Sql {
  if (carriers.length === 0) return carriedIdentifiers([{ column: NO_COLUMN, type: "" }], types);
  const slots = carriers.map(
    ({ type }) => sql`${text(type)} AS identifier_type, ${boolean(isWeakType(type, types))} AS is_weak`,
  );
  const cleaned = carriers.map(({ type }) => cleanedRaw(settingsOf(types, type)));
  const written = carriers.map(({ column, country }) =>
    country ? withCountry(cellText(column), cellText(country)) : cellText(column),
  );
  const picked = sql`
    (SELECT ${words(VERSION)}, row_id, source, moment, slots.*, ${bySlot(written)} AS raw_value FROM numbered ${crossSlots(slots)})`;
  return sql`
    SELECT ${words([...VERSION, "row_id", "source", "moment", "identifier_type", "is_weak", "raw_value"])}, slot AS place, ${bySlot(cleaned)} AS identifier_value
    FROM ${withTidied(where(picked, sql`raw_value IS NOT NULL`))} AS picked`;
}

/** Each carried identifier that resolves, with its entity: by the mapping, or for a temporal one by its holder then. */
function resolved(carriers: readonly Carrier[], types: SettingsByType, tables: Tables): Sql {
  const columns = list(CARRIED.map((name) => sql`c.${word(name)}`));
  const selects = carriers.flatMap(({ type, entity }, place) => {
    if (entity === undefined) return [];
    const own = where(sql`carried`, sql`place = ${integer(place)}`);
    const wanted = sql`${ofType({ entity, type })} AND ${isIn("identifier_value", own)}`;
    const { temporal } = settingsOf(types, type);
    const found = temporal
      ? subquery(soleHolders(sql`SELECT * FROM ${own} AS own`, tables.read(VALIDITY, wanted)))
      : tables.read(MAPPING, wanted);
    return sql`
      SELECT ${columns}, m.entity_id, ${boolean(temporal)} AS is_held
      FROM ${own} AS c
      JOIN ${found} AS m ON ${sameColumns("m", "c", temporal ? VERSION : ["identifier_value"])}`;
  });
  const none = sql`SELECT ${columns}, ${nullOf("text")} AS entity_id, FALSE AS is_held FROM carried AS c WHERE FALSE`;
  return selects.length > 0 ? unionAll(selects) : none;
}

/**
 * The claims on a fact's versions, with `is_own`, and a row with no claim for each `place` that resolves to a stranger.
 * With `match: [email, device]`:
 *
 *     email        device
 *     forgotten    Bo's, or nobody's    her own: it came to her by the email
 *     Bo's         forgotten            Bo's
 */
export function factClaims(erasure: Erasure, layout: FactLayout, versions: Sql, tables: Tables): Sql {
  const { salt, types } = erasure;
  const carriers = carriersOf(layout, erasure);
  const claim = words(CLAIM);
  const holders = sql`(SELECT m.*, identifier_value AS raw_value FROM ${tables.read(MAPPING, isIn("entity_id", where(sql`resolved`, sql`is_held`)))} AS m)`;
  const throughHolder = sql`
    SELECT ${words(CARRIED)}, ${columnsWith(CLAIM, { is_forgotten: sql`FALSE` })}
    FROM resolved AS r
    JOIN ${subquery(claimsOn(erasure, holders, ["entity_id"]))} AS h ON h.entity_id = r.entity_id AND r.is_held`;
  const keys = sql`
    SELECT
      row_id, source, moment, ${nullOf("integer")} AS place, FALSE AS is_weak, ${nullOf("text")} AS identifier_value,
      ${nullOf("text")} AS raw_value, ${keyHash(salt, "record_key")} AS salted_hash
    FROM numbered`;
  const found = [
    claimsOn(erasure, sql`carried`, CARRIED),
    claimsByHash(erasure, keys, CARRIED),
    ...(carriers.some(({ type }) => settingsOf(types, type).temporal) ? [throughHolder] : []),
  ];
  const ofRequest = sql`row_id, request_id`;
  const isOwn = sql`
    reach IS NULL OR first_stranger IS NULL
    OR (place < first_stranger AND (is_pinned OR NOT is_forgotten OR NOT (is_weak OR has_named_stranger)))`;
  return sql`
    WITH numbered AS ${numberedFacts(layout, versions)},
    carried AS ${subquery(carriedIdentifiers(carriers, types))},
    resolved AS ${subquery(resolved(carriers, types, tables))},
    claims AS (
      SELECT *
      FROM (
        SELECT c.*, ${anyRow(sql`place IS NULL`, ofRequest)} AS is_pinned, ${anyRow(sql`is_forgotten`, ofRequest)} AS is_carried
        FROM ${subquery(unionAll(found))} AS c
        WHERE ${inForce}
      ) AS counted
      WHERE COALESCE(reach, '') <> 'shared' OR is_pinned OR is_carried
    ),
    strangers AS (
      SELECT r.*
      FROM ${where(sql`resolved`, isIn("row_id", sql`claims`))} AS r
      LEFT JOIN claims AS c ON ${sameColumns("c", "r", ["row_id", "place"])}
      WHERE c.row_id IS NULL
    )
    SELECT ${words(CARRIED)}, ${claim}, is_pinned, ${anyRow(isOwn, ofRequest)} AS is_own
    FROM claims
    LEFT JOIN (
      SELECT row_id AS shared_row, MIN(place) AS first_stranger, ${anyRow(sql`NOT is_weak`)} AS has_named_stranger FROM strangers GROUP BY row_id
    ) AS s ON shared_row = row_id
    UNION ALL
    SELECT ${words(CARRIED)}, ${list([nullOf("text"), nullOf("text"), nullOf("text"), FOREVER])}, FALSE, FALSE, FALSE FROM strangers`;
}
