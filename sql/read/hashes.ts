import type { Erasure } from "../clean/erasure.js";
import { claimsOn } from "../clean/erasure.js";
import { cleanedRaw, withTidied } from "../clean/normalize.js";
import { cleanSpellings, SPELLING } from "../clean/spellings.js";
import type { Sql } from "../fragment.js";
import { anyOf, nullOf, sameColumns, sql, subquery, text, unionAll, words } from "../fragment.js";
import { md5, sha256 } from "../functions.js";
import { columnsWith, where } from "../relations.js";
import type { SettingsByType } from "../settings.js";
import { settingsOf } from "../settings.js";
import { bySlot, crossSlots } from "../slots.js";
import { isType } from "../store/rows.js";
import { RAW_COLUMNS } from "./rows.js";

// `hash_of`. A hash has a link of its own, with only its address, so that what stops the address from linking stops it too.

const HASH_EDGE = "#sha256#";
export const isOfHash = sql`edge_id LIKE ${text(`%${HASH_EDGE}%`)}`;

export const hashedTypes = (types: SettingsByType): string[] =>
  [...types].flatMap(([type, { hashedAs }]) => (hashedAs.length > 0 ? type : []));

/** `keep` of each of `addresses`, which have a `raw_value`, beside each `hash_type` and `hash_value` that it gives. */
export function hashesOf(addresses: (type: string) => Sql, keep: readonly string[], types: SettingsByType): Sql {
  const selects = hashedTypes(types).flatMap((type) => {
    const settings = settingsOf(types, type);
    const forms = [settings, ...(settings.aliases ? [{ ...settings, aliases: false }] : [])].map(cleanedRaw);
    return settings.hashedAs.map(
      (as) => sql`
        SELECT DISTINCT ${words(keep)}, ${text(as)} AS hash_type, ${sha256(bySlot(forms))} AS hash_value
        FROM ${withTidied(addresses(type))} AS a
        ${crossSlots(forms.map(() => sql`TRUE AS is_form`))}`,
    );
  });
  return unionAll(selects);
}

/** The hashes of the spellings in some raw rows. That of a forgotten address is `kept_until` as long as the address. */
export function hashSpellings(rawRows: Sql, types: SettingsByType, erasure: Erasure | undefined): Sql {
  const ofTypes = where(rawRows, anyOf(hashedTypes(types).map(isType)));
  const claims = erasure
    ? sql`SELECT ${words(SPELLING)}, MAX(kept_until) AS kept_until FROM ${subquery(claimsOn(erasure, sql`addresses`, SPELLING))} AS c WHERE is_forgotten GROUP BY ${words(SPELLING)}`
    : sql`SELECT ${words(SPELLING)}, ${nullOf("timestamp")} AS kept_until FROM addresses WHERE FALSE`;
  return sql`
    WITH addresses AS ${where(subquery(cleanSpellings(ofTypes, types)), sql`problem IS NULL`)}
    SELECT h.*, c.kept_until
    FROM ${subquery(hashesOf((type) => where(sql`addresses`, isType(type)), SPELLING, types))} AS h
    LEFT JOIN ${subquery(claims)} AS c ON ${sameColumns("c", "h", SPELLING)}`;
}

/** Raw rows, and for each address among them a link with its `hashes`. */
export function withHashes(rawRows: Sql, hashes: Sql): Sql {
  const columns = [...RAW_COLUMNS, "feed"];
  const cells = {
    edge_id: sql`edge_id || ${text(HASH_EDGE)} || ${md5(sql`edge_id || raw_value`)}`,
    identifier_type: sql`CASE WHEN is_hash THEN hash_type ELSE identifier_type END`,
    raw_value: sql`CASE WHEN is_hash THEN hash_value ELSE raw_value END`,
  };
  const hashed = sql`
    SELECT r.*, hash_type, hash_value
    FROM ${rawRows} AS r
    JOIN ${hashes} AS h ON ${sameColumns("h", "r", SPELLING)}
    WHERE COALESCE(COALESCE(r.occurred_at, r.stamp) > h.kept_until, TRUE)`;
  return subquery(
    unionAll([
      sql`SELECT ${words(columns)} FROM ${rawRows} AS r`,
      sql`SELECT ${columnsWith(columns, cells)} FROM ${subquery(hashed)} AS hashed CROSS JOIN (SELECT TRUE AS is_hash UNION ALL SELECT FALSE) AS ends`,
    ]),
  );
}
