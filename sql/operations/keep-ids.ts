import { normalize, problemOf, type SettingsByType } from "../clean/v1.js";
import type { Column } from "../dialect.js";
import { type Sql, sameColumns, sql, text, unionAll, words } from "../fragment.js";
import { key, textOf } from "../functions.js";
import { optionalText } from "../read/form.js";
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
export const oneIdEach = (ids: Sql): Sql => sql`
  (
    SELECT ${words(IDENTIFIER)}, entity_id
    FROM (SELECT theirs.*, COUNT(*) OVER (PARTITION BY entity_id) AS held FROM ${ids} AS theirs) AS sized
    WHERE TRUE
    QUALIFY ROW_NUMBER() OVER (PARTITION BY ${words(IDENTIFIER)} ORDER BY held, entity_id DESC) = 1
  )`;

/**
 * Each old id goes to the component that holds most of its identifiers, and a component that wins several takes the one
 * with the most. Ties go to the smallest identifier, and then to the smaller id.
 */
export const keptIds = (labelled: Sql, old: Sql): Sql => sql`
  WITH shares AS (
    SELECT
      l.component, o.entity_id, l.identifier_type, l.identifier_value, l.entity_type,
      COUNT(*) OVER (PARTITION BY l.component, o.entity_id) AS held
    FROM ${labelled} AS l
    JOIN ${old} AS o ON ${sameColumns("o", "l", IDENTIFIER)}
  ),
  won AS (
    SELECT component, entity_id, held
    FROM shares
    WHERE TRUE
    QUALIFY ROW_NUMBER() OVER (PARTITION BY entity_id ORDER BY held DESC, identifier_type, identifier_value, entity_type) = 1
  )
  SELECT component, entity_id, ${key(sql`entity_id`)} AS entity_key
  FROM won
  WHERE TRUE
  QUALIFY ROW_NUMBER() OVER (PARTITION BY component ORDER BY held DESC, entity_id) = 1`;
