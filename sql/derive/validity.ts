import {
  integer,
  type Sql,
  type Statement,
  sameColumns,
  sql,
  subquery,
  text,
  timestamp,
  unionAll,
  words,
} from "../fragment.js";
import { LATEST, stampFromMicros } from "../stamp.js";
import { type Filtered, rowsOf } from "../store/change.js";
import { isIdentifier } from "../store/decisions.js";
import { tableOf } from "../store/literals.js";
import { IDENTIFIER, LINK, ROWS, VALIDITY } from "../store/tables.js";

const identifier = words(IDENTIFIER);
const FOREVER = timestamp(stampFromMicros(LATEST));

/** The temporal identifiers whose windows may change: those in the batch, and those of a holder that loses its id. */
export function touchedTemporals(rows: Sql, changes: Sql | undefined): Sql {
  const inBatch = sql`SELECT ${identifier} FROM ${rows} AS batch_rows WHERE unlinked = 'temporal'`;
  const ofLosers = (table: Sql) =>
    sql`SELECT ${identifier} FROM ${tableOf(VALIDITY)} WHERE entity_id IN (SELECT previous_entity_id FROM ${table})`;
  return sql`
    SELECT DISTINCT ${identifier}
    FROM (
      ${unionAll([inBatch, ...(changes ? [ofLosers(changes)] : [])])}
    ) AS touched`;
}

/**
 * The windows of the identifiers in `temporals`, from all their rows. An assignment lasts until the next one to another
 * entity, or its own `valid_to`; one entity's overlapping windows are joined. Nothing here pairs rows with each other.
 */
export const validityWindows = (temporals: Sql, rows: Filtered, mapping: Filtered): Sql => sql`
  WITH carried AS (
    SELECT r.*, COALESCE(r.occurred_at, r._ingested_at) AS valid_from
    FROM ${subquery(rows(sql`unlinked = 'temporal' AND identifier_value IN (SELECT identifier_value FROM ${temporals})`))} AS r
    JOIN ${temporals} AS c ON ${sameColumns("c", "r", IDENTIFIER)}
  ),
  holders AS (
    ${rows(sql`unlinked IS NULL AND edge_key IN (SELECT edge_key FROM carried)`)}
  ),
  declared AS (
    SELECT c.entity_type, c.identifier_type, c.identifier_value, m.entity_id, c.valid_from, COALESCE(c.valid_to, ${FOREVER}) AS valid_to
    FROM carried AS c
    JOIN holders AS h ON ${sameColumns("h", "c", LINK)}
    JOIN ${subquery(mapping(sql`identifier_value IN (SELECT identifier_value FROM holders)`))} AS m ON ${sameColumns("m", "h", IDENTIFIER)}
    WHERE TRUE
    QUALIFY ROW_NUMBER() OVER (
      PARTITION BY c.entity_type, c.identifier_type, c.identifier_value, m.entity_id, c.valid_from
      ORDER BY c._ingested_at DESC, c.valid_to NULLS LAST
    ) = 1
  ),
  assignments AS (
    SELECT * FROM declared WHERE valid_to > valid_from
  ),
  moments AS (
    SELECT ${identifier}, valid_from, CASE WHEN COUNT(*) = 1 THEN MIN(entity_id) END AS sole_holder
    FROM assignments
    GROUP BY ${identifier}, valid_from
  ),
  handovers AS (
    SELECT
      moments.*,
      CASE WHEN sole_holder = LAG(sole_holder) OVER (PARTITION BY ${identifier} ORDER BY valid_from) THEN ${FOREVER} ELSE valid_from END AS handover
    FROM moments
  ),
  ahead AS (
    SELECT
      ${identifier}, valid_from,
      LEAD(valid_from) OVER (PARTITION BY ${identifier} ORDER BY valid_from) AS next_from,
      LEAD(sole_holder) OVER (PARTITION BY ${identifier} ORDER BY valid_from) AS next_holder,
      MIN(handover) OVER (PARTITION BY ${identifier} ORDER BY valid_from DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING) AS handover_after_next
    FROM handovers
  ),
  spans AS (
    SELECT
      a.entity_type, a.identifier_type, a.identifier_value, a.entity_id, a.valid_from,
      LEAST(a.valid_to, COALESCE(CASE WHEN n.next_holder = a.entity_id THEN n.handover_after_next ELSE n.next_from END, ${FOREVER})) AS valid_to
    FROM assignments AS a
    JOIN ahead AS n ON ${sameColumns("n", "a", [...IDENTIFIER, "valid_from"])}
  ),
  openings AS (
    SELECT
      spans.*,
      CASE
        WHEN valid_from <= MAX(valid_to) OVER (
          PARTITION BY ${identifier}, entity_id ORDER BY valid_from ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ) THEN 0
        ELSE 1
      END AS opens
    FROM spans
  )
  SELECT ${identifier}, entity_id, MIN(valid_from) AS valid_from, NULLIF(MAX(valid_to), ${FOREVER}) AS valid_to
  FROM (
    SELECT openings.*, SUM(opens) OVER (PARTITION BY ${identifier}, entity_id ORDER BY valid_from ROWS UNBOUNDED PRECEDING) AS tenure
    FROM openings
  ) AS tenures
  GROUP BY ${identifier}, entity_id, tenure`;

export const holdersAt = (windows: Sql, type: string, value: string, moment: Sql): Statement => ({
  name: "find holder",
  sql: sql`
    SELECT entity_type, entity_id
    FROM ${windows} AS w
    WHERE ${isIdentifier(type, value)}
      AND valid_from <= ${moment} AND (valid_to IS NULL OR ${moment} < valid_to)
    ORDER BY CASE entity_type WHEN 'person' THEN 0 ELSE 1 END, entity_type, entity_id`,
});

/** The windows of one value as they were known after a run, whose mapping is given. */
export function windowsAfterRun(value: string, mapping: Sql, runId: number): Sql {
  const rows = sql`(SELECT * FROM ${tableOf(ROWS)} WHERE run_id <= ${integer(runId)})`;
  const temporals = touchedTemporals(
    sql`(SELECT * FROM ${tableOf(ROWS)} WHERE identifier_value = ${text(value)})`,
    undefined,
  );
  return validityWindows(
    subquery(temporals),
    rowsOf(rows, Object.keys(ROWS.columns)),
    rowsOf(mapping, [...IDENTIFIER, "entity_id"]),
  );
}
