import { normalize, problemOf } from "../clean/v1.js";
import type { Column } from "../dialect.js";
import { type Sql, sql, text, unionAll, words } from "../fragment.js";
import { textOf } from "../functions.js";
import { optionalText } from "../read/form.js";
import { firstPer } from "../relations.js";
import type { SettingsByType } from "../settings.js";
import { IDENTIFIER } from "../store/tables.js";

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
  const slot = { type: sql`identifier_type`, raw: sql`raw_value`, as: "identifier_value" };
  return sql`
    SELECT DISTINCT ${words(IDENTIFIER)}, entity_id
    FROM (
      ${normalize(unionAll(raw), types, [slot])}
    ) AS judged
    WHERE ${problemOf(slot)} IS NULL AND entity_id IS NOT NULL`;
}

/** Of an identifier's two ids, the one that is likelier to lose, so that the log records where it went. */
export const oneIdEach = (ids: Sql): Sql =>
  firstPer(sql`(SELECT theirs.*, COUNT(*) OVER (PARTITION BY entity_id) AS held FROM ${ids} AS theirs)`, {
    per: words(IDENTIFIER),
    order: sql`held, entity_id DESC`,
  });
