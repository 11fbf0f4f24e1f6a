import { disguised, type Erasure, isForgotten } from "../clean/erasure.js";
import { normalize, problemOf, type SettingsByType, type Slot, temporalTypes } from "../clean/v1.js";
import {
  anyOf,
  cast,
  integer,
  nullOf,
  type Sql,
  type Statement,
  sql,
  subquery,
  text,
  unionAll,
  words,
} from "../fragment.js";
import { checksum, countWhere, epochMicros, key } from "../functions.js";
import { type History } from "../store/history.js";
import { IDENTIFIER, ROWS } from "../store/tables.js";
import { EDGELESS } from "./rows.js";

/** Rows that agree on these are one row, however often and whenever they were delivered. */
const ROW_IDENTITY = ["source", "event_id", "edge_id", ...IDENTIFIER, "role", "occurred_at", "valid_to"];
const SAME_ROW = words(ROW_IDENTITY);

export const BATCH_COLUMNS = [
  ...ROW_IDENTITY,
  "edge_key",
  "problem",
  "_ingested_at",
  "unlinked",
  "feed",
  "times_offered",
  "was_stored",
];

export const edgeKey = key(sql`source || ' ' || edge_id`);

const SLOT: Slot = {
  type: sql`CASE WHEN entity_type IS NOT NULL THEN identifier_type END`,
  raw: sql`raw_value`,
  as: "identifier_value",
};

const disguiseIds = (rows: Sql, erasure: Erasure): Sql => sql`
  SELECT
    source, ${disguised(erasure, sql`event_id`)} AS event_id, ${disguised(erasure, sql`edge_id`)} AS edge_id,
    entity_type, identifier_type, raw_value, role, occurred_at, valid_to, stamp, feed
  FROM ${subquery(rows)} AS raw_rows`;

/** The offered rows, normalised, with BATCH_COLUMNS. `feed` is the place in `rawRows` that a row came from. */
export function offerRows(rawRows: readonly Sql[], types: SettingsByType, erasure: Erasure | undefined): Sql {
  const numbered = rawRows.map(
    (rows, feed) => sql`SELECT feed_rows.*, ${integer(feed)} AS feed FROM ${subquery(rows)} AS feed_rows`,
  );
  const isTemporal = anyOf(temporalTypes(types).map((type) => sql`LOWER(identifier_type) = ${text(type)}`));
  // Forgetting comes first, so that a value that has since been blocked still takes its traits with it.
  const problem = erasure
    ? sql`CASE WHEN ${isForgotten(erasure)} THEN 'forgotten' ELSE ${problemOf(SLOT)} END`
    : problemOf(SLOT);
  return sql`
    SELECT
      source, event_id, edge_id, ${words(IDENTIFIER)}, role, occurred_at,
      CASE WHEN ${isTemporal} THEN valid_to END AS valid_to,
      ${edgeKey} AS edge_key, ${problem} AS problem, stamp AS _ingested_at,
      CASE WHEN ${isTemporal} THEN 'temporal' END AS unlinked, feed, ${cast(sql`1`, "integer")} AS times_offered, FALSE AS was_stored
    FROM (
      ${normalize(erasure ? disguiseIds(unionAll(numbered), erasure) : unionAll(numbered), types, [SLOT])}
    ) AS judged`;
}

export const eachOnce = (rows: Sql): Sql => sql`
  SELECT
    ${SAME_ROW}, edge_key, problem,
    MIN(_ingested_at) AS _ingested_at,
    MAX(unlinked) AS unlinked,
    MIN(feed) AS feed,
    COUNT(feed) AS times_offered,
    COUNT(*) > COUNT(feed) AS was_stored
  FROM (
    ${rows}
  ) AS all_rows
  GROUP BY ${SAME_ROW}, edge_key, problem`;

export const ROW_HISTORY: History = { table: ROWS, key: "edge_key", stamp: "_ingested_at" };

export const offeredEdges = (offered: Sql): Sql => sql`SELECT edge_key FROM ${subquery(offered)} AS offered`;

/**
 * The offered rows and the stored rows of the same edges, each once. That both tells what was absorbed before and
 * completes links that arrive over several runs.
 */
export const withStoredRows = (offered: Sql, stored: Sql): Sql => sql`
  WITH offered AS (
    ${offered}
  )
  ${eachOnce(sql`
    SELECT * FROM offered
    UNION ALL
    SELECT ${SAME_ROW}, edge_key, ${nullOf("text")}, _ingested_at, unlinked, ${nullOf("integer")}, 0, TRUE
    FROM ${stored} AS stored_rows
    WHERE edge_key IN (SELECT edge_key FROM offered)`)}`;

/** The rows of the edges in which one may be repeated, each once. Comparing all of a history's rows in full is slow. */
export const repeatedEdges = (offered: Sql): Sql =>
  eachOnce(sql`
    SELECT *
    FROM ${offered}
    WHERE edge_key IN (
      SELECT edge_key FROM ${offered} GROUP BY edge_key, ${checksum([sql`identifier_value`])} HAVING COUNT(*) > 1
    )`);

/** A batch that stays one plain table is much quicker to read than a union. Each statement is safe to send twice. */
export const replaceEdges = (batch: Sql, rows: Sql): Statement[] => [
  { name: "take out repeats", sql: sql`DELETE FROM ${batch} WHERE edge_key IN (SELECT edge_key FROM ${rows})` },
  {
    name: "put back each once",
    sql: sql`
      INSERT INTO ${batch} (${words(BATCH_COLUMNS)})
      SELECT r.* FROM ${rows} AS r LEFT JOIN ${batch} AS b ON b.edge_key = r.edge_key WHERE b.edge_key IS NULL`,
  },
];

export const admittedRows = (batch: Sql): Sql => sql`(SELECT * FROM ${batch} WHERE problem IS NULL)`;

export const isFresh = sql`problem IS NULL AND NOT was_stored`;

/** The rows to store, with the columns of the stored rows. */
export const freshRows = (batch: Sql, runId: number): Sql =>
  sql`(SELECT ${SAME_ROW}, _ingested_at, unlinked, edge_key, ${integer(runId)} AS run_id FROM ${batch} WHERE ${isFresh})`;

export const tallyBatch = (batch: Sql, limit: number): Statement => ({
  name: "tally batch",
  sql: sql`
    SELECT
      feed, entity_type, identifier_type, problem,
      SUM(times_offered) AS offered_rows,
      ${countWhere(isFresh)} AS fresh_rows,
      ${countWhere(sql`${isFresh} AND SUBSTR(edge_id, 1, ${integer(EDGELESS.length)}) = ${text(EDGELESS)}`)} AS edgeless_rows,
      ${epochMicros(sql`MIN(CASE WHEN ${isFresh} THEN _ingested_at END)`)} AS oldest_new
    FROM ${batch}
    WHERE times_offered > 0
    GROUP BY feed, entity_type, identifier_type, problem
    LIMIT ${integer(limit)}`,
});
