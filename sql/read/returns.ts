import type { Sql } from "../fragment.js";
import { sameColumns, sql, subquery, unionAll, words } from "../fragment.js";
import { countWhere } from "../functions.js";
import { isIn, where } from "../relations.js";
import { Tables } from "../store/overlay.js";
import { storedRows } from "../store/rows.js";
import { batchOf, eachOnce } from "./batch.js";

const isTimeless = sql`unlinked = 'temporal' AND occurred_at IS NULL`;
const CARD = ["source", "identifier_id"];

/**
 * Where a source gives no time, a card that goes back to an earlier holder comes as a row that is stored already:
 *
 *     day 1    day 10   day 20
 *     ann, 7   bob, 7   ann, 7     a return, which is stored as a further row
 *     ann, 7   bob, 7   ann, 7; bob, 7     the history loaded again, which changes nothing
 */
export function returningRows(offered: Sql, tables: Tables): Sql {
  const card = words(CARD);
  const stored = storedRows(tables, { rows: isTimeless, spellings: isIn("identifier_id", sql`timeless`) });
  const sightings = (rows: Sql, isStored: Sql): Sql =>
    sql`SELECT ${card}, edge_id, _ingested_at, ${isStored} AS is_stored FROM ${rows} AS seen`;
  const rows = sql`(SELECT t.* FROM timeless AS t JOIN comebacks AS r ON ${sameColumns("r", "t", [...CARD, "_ingested_at"])})`;
  const returned = batchOf(rows, { returned_at: sql`_ingested_at` });
  return sql`
    WITH timeless AS ${where(subquery(offered), sql`problem IS NULL AND ${isTimeless}`)},
    moments AS (
      SELECT
        ${card}, _ingested_at, CASE WHEN MIN(edge_id) = MAX(edge_id) THEN MIN(edge_id) ELSE '' END AS sole_edge,
        ${countWhere(sql`is_stored`)} AS stored_rows, MAX(first_seen) AS first_seen_at
      FROM (
        SELECT s.*, MIN(_ingested_at) OVER (PARTITION BY ${card}, edge_id) AS first_seen
        FROM ${subquery(unionAll([sightings(sql`timeless`, sql`FALSE`), sightings(stored, sql`TRUE`)]))} AS s
      ) AS sightings
      GROUP BY ${card}, _ingested_at
    ),
    comebacks AS (
      SELECT *
      FROM (SELECT m.*, LAG(sole_edge) OVER (PARTITION BY ${card} ORDER BY _ingested_at) AS edge_before FROM moments AS m) AS ordered
      WHERE stored_rows = 0 AND first_seen_at < _ingested_at AND sole_edge NOT IN ('', edge_before)
    )
    ${eachOnce(subquery(returned))}`;
}
