import { integer, nullOf, type Sql, type Statement, sql, subquery, words } from "../fragment.js";
import { columnsWith, isIn, where } from "../relations.js";
import { BATCH_COLUMNS, batchOf, eachOnce } from "./batch.js";

// A batch onto empty tables is a whole history. Its table leaves out what goes without saying, so that less spills to disk.

const ALIKE = {
  returned_at: nullOf("timestamp"),
  withdrawn_run_id: nullOf("integer"),
  was_stored: sql`FALSE`,
  arrives: sql`problem IS NULL`,
};
const KEPT = BATCH_COLUMNS.filter((name) => name !== "run_id" && !(name in ALIKE));

/** A batch of which no row is stored, in the columns of its table. */
export const narrowBatch = (rows: Sql): Sql => sql`
  SELECT ${columnsWith(KEPT, { event_id: sql`NULLIF(event_id, edge_id)` })}
  FROM ${rows} AS offered`;

/** That table with all of BATCH_COLUMNS again. */
export const wholeBatch = (table: Sql, runId: number): Sql =>
  subquery(batchOf(table, { ...ALIKE, event_id: sql`COALESCE(event_id, edge_id)`, run_id: integer(runId) }));

/** The rows of the edges in which one may be repeated, each once. Comparing all of a history's rows in full is slow. */
export function repeatedEdges(table: Sql, runId: number): Sql {
  const repeated = sql`(SELECT edge_key FROM ${table} GROUP BY edge_key, identifier_id HAVING COUNT(*) > 1)`;
  return narrowBatch(subquery(eachOnce(wholeBatch(where(table, isIn("edge_key", repeated)), runId))));
}

/** A batch that stays one plain table is much quicker to read than a union. Each statement is safe to send twice. */
export const replaceEdges = (table: Sql, rows: Sql): Statement[] => [
  { name: "take out repeats", sql: sql`DELETE FROM ${table} WHERE ${isIn("edge_key", rows)}` },
  {
    name: "put back each once",
    sql: sql`
      INSERT INTO ${table} (${words(KEPT)})
      SELECT r.* FROM ${rows} AS r LEFT JOIN ${table} AS b ON b.edge_key = r.edge_key WHERE b.edge_key IS NULL`,
  },
];
