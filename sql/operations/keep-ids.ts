import { normalize, problemOf } from "../clean/normalize.js";
import type { Column } from "../dialect.js";
import { type Sql, sameColumns, sql, text, unionAll, words } from "../fragment.js";
import { textOf } from "../functions.js";
import { optionalText } from "../read/form.js";
import { firstPer } from "../relations.js";
import type { SettingsByType } from "../settings.js";
import { tableOf } from "../store/literals.js";
import { IDENTIFIER, SPELLINGS } from "../store/tables.js";

/** The columns of another tool's mapping table. */
export interface ForeignMapping {
  readonly relation: Sql;
  /** A column, or the one type of a table such as dbt-nexus's nexus_resolved_person_identifiers. */
  readonly entityType: Column | string;
  readonly identifierType: Column;
  readonly identifierValue: Column;
  readonly entityId: Column;
}

/** Normalised like source data, since the other tool may have kept raw values. One identifier can then have two ids. */
export function foreignIds(tables: readonly ForeignMapping[], types: SettingsByType): Sql {
  const raw = tables.map(
    ({ relation, entityType, identifierType, identifierValue, entityId }) => sql`
      SELECT
        ${typeof entityType === "string" ? text(entityType) : optionalText(entityType)} AS entity_type,
        ${optionalText(identifierType)} AS identifier_type, ${textOf(identifierValue)} AS raw_value, ${optionalText(entityId)} AS entity_id
      FROM ${relation} AS their_rows`,
  );
  return cleanedIds(unionAll(raw), types);
}

/** A former mapping under today's cleaning, by each stored spelling of its identifiers. */
export const recleanedIds = (former: Sql, types: SettingsByType): Sql =>
  cleanedIds(
    sql`
      SELECT f.entity_type, f.identifier_type, COALESCE(s.raw_value, f.identifier_value) AS raw_value, f.entity_id
      FROM ${former} AS f
      LEFT JOIN ${tableOf(SPELLINGS)} AS s ON ${sameColumns("s", "f", IDENTIFIER)}`,
    types,
  );

function cleanedIds(raw: Sql, types: SettingsByType): Sql {
  const slot = { type: sql`identifier_type`, raw: sql`raw_value`, as: "identifier_value" };
  return sql`
    SELECT DISTINCT ${words(IDENTIFIER)}, entity_id
    FROM (
      ${normalize(raw, types, [slot])}
    ) AS judged
    WHERE ${problemOf(slot)} IS NULL AND entity_id IS NOT NULL`;
}

/** Of an identifier's two ids, the one that is likelier to lose, so that the log records where it went. */
export const oneIdEach = (ids: Sql): Sql =>
  firstPer(sql`(SELECT theirs.*, COUNT(*) OVER (PARTITION BY entity_id) AS held FROM ${ids} AS theirs)`, {
    per: words(IDENTIFIER),
    order: sql`held, entity_id DESC`,
  });
