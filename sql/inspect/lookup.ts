import { normalize, type SettingsByType } from "../clean/v1.js";
import { integer, type Sql, type Statement, sameColumns, sql, text, words } from "../fragment.js";
import { isIdentifier } from "../store/decisions.js";
import { tableOf } from "../store/literals.js";
import { IDENTIFIER, LOG } from "../store/tables.js";

// `mapping` is the mapping table, or the log replayed to an earlier run.

export const normalizeArgument = (type: string, value: string, types: SettingsByType): Statement => ({
  name: "normalise identifier",
  sql: sql`
    SELECT identifier_value, identifier_value_problem AS problem
    FROM (
      ${normalize(sql`SELECT ${text(value)} AS raw_value`, types, [{ type, raw: sql`raw_value`, as: "identifier_value" }])}
    ) AS argument`,
});

/** One identifier can belong to an entity of each entity type. */
export const findHolders = (mapping: Sql, type: string, value: string): Statement => ({
  name: "find identifier",
  sql: sql`
    SELECT entity_type, entity_id
    FROM ${mapping} AS m
    WHERE ${isIdentifier(type, value)}
    ORDER BY CASE entity_type WHEN 'person' THEN 0 ELSE 1 END, entity_type`,
});

export const listMembers = (mapping: Sql, entityId: string): Statement => ({
  name: "list identifiers",
  sql: sql`
    SELECT ${words(IDENTIFIER)}
    FROM ${mapping} AS m
    WHERE entity_id = ${text(entityId)}
    ORDER BY identifier_type, identifier_value`,
});

/** The entity that now holds most of the identifiers that a retired id had when the log last mentioned it. */
export const findSuccessor = (mapping: Sql, entityId: string, runId: number): Statement => ({
  name: "follow retired id",
  sql: sql`
    WITH former AS (
      SELECT ${words(IDENTIFIER)}
      FROM ${tableOf(LOG)}
      WHERE run_id <= ${integer(runId)} AND (entity_id = ${text(entityId)} OR previous_entity_id = ${text(entityId)})
      QUALIFY RANK() OVER (ORDER BY run_id DESC) = 1
    )
    SELECT m.entity_id, COUNT(*) AS held
    FROM former AS f
    JOIN ${mapping} AS m ON ${sameColumns("m", "f", IDENTIFIER)}
    GROUP BY m.entity_id
    ORDER BY held DESC, m.entity_id
    LIMIT 1`,
});
