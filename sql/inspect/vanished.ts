import { type Sql, sameColumns, sql, text, unionAll, words } from "../fragment.js";
import { countWhere } from "../functions.js";
import { rowHashOf } from "../read/wide.js";
import type { StampRange } from "../stamp.js";
import { within } from "../store/history.js";
import { STORED } from "../store/overlay.js";
import { storedRows } from "../store/rows.js";

// What was absorbed from a source and is no longer there, as `sampleFaults` takes it.

const offered = (rows: Sql): Sql => sql`(SELECT * FROM ${rows} WHERE times_offered > 0)`;

/** The stored rows of the range that `batch` does not offer again. */
function unoffered(source: string, batch: Sql, range: StampRange): Sql {
  const same = ["edge_key", "edge_id", "identifier_id"];
  return sql`
    (
      SELECT s.*
      FROM ${storedRows(STORED, { rows: sql`source = ${text(source)} AND ${within(sql`_ingested_at`, range)}` })} AS s
      LEFT JOIN (SELECT DISTINCT ${words(same)} FROM ${offered(batch)} AS o) AS b ON ${sameColumns("b", "s", same)}
      WHERE b.edge_id IS NULL
    )`;
}

/** In the long form, each identifier is a row of the source. */
export const vanishedLongRows = (source: string, batch: Sql, range: StampRange): Sql => sql`
  SELECT 'missing' AS fault, event_id AS example, _ingested_at AS stamp, 1 AS weight
  FROM ${unoffered(source, batch, range)} AS gone`;

/**
 * Any edit to a wide row gives it another edge, so its stored rows are judged together, by event id. The record is
 * `missing` where the source has nothing of it, and `changed` where it is still there without one of its identifiers.
 * One with no id of its own can only be followed by its identifiers, into the rows that a later run found.
 */
export function vanishedWideRows(source: string, batch: Sql, records: Sql | undefined, range: StampRange): Sql {
  // A row whose identifiers have all been emptied is only among the records.
  const events = unionAll(
    [batch, ...(records ? [records] : [])].map((rows) => sql`SELECT event_id FROM ${offered(rows)} AS o`),
  );
  const hasOwnId = sql`g.event_id <> 'evt_' || ${rowHashOf(sql`g.edge_id`)}`;
  return sql`
    SELECT
      CASE WHEN ${countWhere(sql`is_present OR is_kept`)} = 0 THEN 'missing' ELSE 'changed' END AS fault,
      MIN(CASE WHEN NOT is_kept THEN label END) AS example, MIN(_ingested_at) AS stamp, 1 AS weight
    FROM (
      SELECT
        g.event_id, g._ingested_at, e.event_id IS NOT NULL AS is_present,
        CASE WHEN ${hasOwnId} THEN k.event_id IS NOT NULL ELSE COALESCE(l.last_run_id, 0) > g.run_id END AS is_kept,
        CASE WHEN ${hasOwnId} THEN g.event_id ELSE g.identifier_type || ':' || g.identifier_value END AS label
      FROM ${unoffered(source, batch, range)} AS g
      LEFT JOIN (SELECT DISTINCT event_id FROM (${events}) AS all_events) AS e ON e.event_id = g.event_id
      LEFT JOIN (SELECT DISTINCT event_id, identifier_id FROM ${offered(batch)} AS o) AS k
        ON ${sameColumns("k", "g", ["event_id", "identifier_id"])}
      LEFT JOIN (SELECT identifier_id, MAX(run_id) AS last_run_id FROM ${offered(batch)} AS o GROUP BY identifier_id) AS l
        ON l.identifier_id = g.identifier_id
    ) AS judged
    GROUP BY event_id
    HAVING ${countWhere(sql`NOT is_kept`)} > 0`;
}
