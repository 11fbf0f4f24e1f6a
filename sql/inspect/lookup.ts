import { validityWindows } from "../derive/validity.js";
import { integer, type Sql, type Statement, sameColumns, sql, text, words } from "../fragment.js";
import { countOf, distinctOf, firstPer, where } from "../relations.js";
import type { Policy } from "../settings.js";
import { decided } from "../store/decisions.js";
import { tableOf } from "../store/literals.js";
import { STORED } from "../store/overlay.js";
import { isIdentifier, storedRows } from "../store/rows.js";
import { IDENTIFIER, LOG, SPELLINGS } from "../store/tables.js";

// `mapping` is the mapping table, or the log replayed to an earlier run.

export const personFirst = sql`CASE entity_type WHEN 'person' THEN 0 ELSE 1 END, entity_type`;

export const isHeldAt = (moment: Sql): Sql =>
  sql`entity_id IS NOT NULL AND valid_from <= ${moment} AND (valid_to IS NULL OR ${moment} < valid_to)`;

/** One identifier can belong to an entity of each entity type. */
export const findHolders = (mapping: Sql, type: string, value: string): Statement => ({
  name: "find identifier",
  sql: sql`
    SELECT entity_type, entity_id
    FROM ${mapping} AS m
    WHERE ${isIdentifier(type, value)}
    ORDER BY ${personFirst}`,
});

export const listMembers = (mapping: Sql, entityId: string): Statement => ({
  name: "list identifiers",
  sql: sql`
    SELECT ${words(IDENTIFIER)}
    FROM ${mapping} AS m
    WHERE entity_id = ${text(entityId)}
    ORDER BY identifier_type, identifier_value`,
});

/** The entity that now holds most of the identifiers that a retired id had when the log last mentioned it. One that a forget ended has none. */
export const findSuccessor = (mapping: Sql, entityId: string, runId: number): Statement => ({
  name: "follow retired id",
  sql: sql`
    WITH mentions AS (
      SELECT ${words(IDENTIFIER)}, run_id, resolution_reason
      FROM ${tableOf(LOG)}
      WHERE run_id <= ${integer(runId)} AND (entity_id = ${text(entityId)} OR previous_entity_id = ${text(entityId)})
    ),
    former AS ${firstPer(sql`mentions`, { order: sql`run_id DESC`, ties: true })}
    SELECT m.entity_id, COUNT(*) AS held
    FROM former AS f
    JOIN ${mapping} AS m ON ${sameColumns("m", "f", IDENTIFIER)}
    WHERE ${countOf(where(sql`former`, sql`resolution_reason = 'removed'`))} = 0
    GROUP BY m.entity_id
    ORDER BY held DESC, m.entity_id
    LIMIT 1`,
});

export const holdersAt = (windows: Sql, type: string, value: string, moment: Sql): Statement => ({
  name: "find holder",
  sql: sql`
    SELECT entity_type, entity_id
    FROM ${windows} AS w
    WHERE ${isIdentifier(type, value)} AND ${isHeldAt(moment)}
    ORDER BY ${personFirst}, entity_id`,
});

/** The windows of one value as they were known after a run, whose mapping is given. */
export const windowsAfterRun = (value: string, mapping: Sql, runId: number, policy: Policy): Sql =>
  validityWindows(distinctOf(STORED.read(SPELLINGS, sql`identifier_value = ${text(value)}`), IDENTIFIER), {
    rows: (filters) => where(storedRows(STORED, filters), sql`run_id <= ${integer(runId)}`),
    policy,
    mapping: (filter) => where(mapping, filter),
    splitEvents: where(decided(STORED, "split_event"), sql`run_id <= ${integer(runId)}`),
  });
