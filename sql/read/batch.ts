import { newSpellings, SPELLING } from "../clean/spellings.js";
import {
  cast,
  integer,
  list,
  nullOf,
  type Sql,
  sameColumns,
  sql,
  subquery,
  text,
  unionAll,
  word,
  words,
} from "../fragment.js";
import { countWhere, epochMicros } from "../functions.js";
import type { Question } from "../question.js";
import { question } from "../question.js";
import { columnsWith, countOf, isIn, where } from "../relations.js";
import { Tables } from "../store/overlay.js";
import { edgeKey, ROW_COLUMNS, type Spelled, storedRows } from "../store/rows.js";
import { LINK } from "../store/tables.js";
import { EDGELESS, RAW_COLUMNS } from "./rows.js";

// A batch has ROW_COLUMNS, and says of each row:
// - `problem`: why it is no identifier, if so
// - `feed` and `times_offered`: which of the run's feeds brought it, and how often
// - `was_stored`: whether an earlier run absorbed it
// - `arrives`: whether it asks to link in this run

export const BATCH_COLUMNS = [...ROW_COLUMNS, "problem", "feed", "times_offered", "was_stored", "arrives"];

/** Rows that agree on these are one row, however often, whenever and in whatever spelling they were delivered. */
const SAME_ROW = [
  ...LINK,
  "event_id",
  "identifier_type",
  "identifier_id",
  "role",
  "occurred_at",
  "valid_to",
  "edge_key",
  "record_version",
  "returned_at",
  "problem",
];

export const batchOf = (rows: Sql, cells: Readonly<Record<string, Sql>>): Sql => sql`
  SELECT ${columnsWith(BATCH_COLUMNS, cells)}
  FROM ${rows} AS batch_rows`;

/** The raw rows of several feeds as one table. `feed` is the place in `selects` that a row came from. */
export function joinFeeds(selects: readonly Sql[]): Sql {
  const numbered = selects.map(
    (rows, feed) => sql`
      SELECT ${words(RAW_COLUMNS)}, ${integer(feed)} AS feed
      FROM ${subquery(rows)} AS feed_rows`,
  );
  return subquery(unionAll(numbered));
}

export const edgeKeysOf = (rawRows: Sql): Sql => sql`SELECT ${edgeKey} FROM ${rawRows} AS raw_rows`;

/** Raw rows as a batch, with the ids of their spellings in place of the text. */
export function offerRows(rawRows: Sql, spellings: Sql, runId: number): Sql {
  const spelled = sql`
    SELECT r.*, s.spelling_id, s.identifier_id, s.problem, s.is_temporal
    FROM ${rawRows} AS r
    JOIN ${spellings} AS s ON ${sameColumns("s", "r", SPELLING)}`;
  return batchOf(subquery(spelled), {
    valid_to: sql`CASE WHEN is_temporal THEN valid_to END`,
    _ingested_at: sql`stamp`,
    unlinked: sql`CASE WHEN is_temporal THEN 'temporal' END`,
    edge_key: edgeKey,
    returned_at: nullOf("timestamp"),
    withdrawn_run_id: nullOf("integer"),
    run_id: integer(runId),
    times_offered: cast(sql`1`, "integer"),
    was_stored: sql`FALSE`,
    arrives: sql`problem IS NULL`,
  });
}

export const storedAsBatch = (rows: Sql, arrives = sql`FALSE`): Sql =>
  batchOf(rows, {
    problem: nullOf("text"),
    feed: nullOf("integer"),
    times_offered: sql`0`,
    was_stored: sql`TRUE`,
    arrives,
  });

/** Folds the copies of each row into one. Where one of them is stored, that is the one. */
export function eachOnce(rows: Sql): Sql {
  const preferStored = (name: string): Sql =>
    sql`COALESCE(MIN(CASE WHEN was_stored THEN ${word(name)} END), MIN(${word(name)})) AS first_${word(name)}`;
  const folded = sql`
    SELECT
      ${words(SAME_ROW)}, ${list(["spelling_id", "_ingested_at"].map(preferStored))},
      MIN(run_id) AS first_run_id, MAX(unlinked) AS any_unlinked, MIN(feed) AS first_feed,
      MIN(lost_rank) AS best_lost, COUNT(is_disowned) AS disowned, COUNT(feed) AS offers, COUNT(*) AS copies
    FROM ${rows} AS all_rows
    GROUP BY ${words(SAME_ROW)}`;
  return batchOf(subquery(folded), {
    spelling_id: sql`first_spelling_id`,
    _ingested_at: sql`first__ingested_at`,
    run_id: sql`first_run_id`,
    unlinked: sql`any_unlinked`,
    lost_rank: sql`best_lost`,
    is_disowned: sql`CASE WHEN disowned > 0 THEN TRUE END`,
    withdrawn_run_id: nullOf("integer"),
    feed: sql`first_feed`,
    times_offered: sql`offers`,
    was_stored: sql`copies > offers`,
    arrives: sql`problem IS NULL AND copies = offers`,
  });
}

/**
 * The offered rows and the stored rows of the same edges, each once. That both tells what was absorbed before and
 * completes links that arrive over several runs. `near` narrows the stored rows.
 */
export function withStoredRows(offered: Sql, tables: Tables, near: Sql): Sql {
  const stored = storedRows(tables, { rows: sql`${near} AND ${isIn("edge_key", sql`offered`)}` });
  return sql`
    WITH offered AS (
      ${offered}
    )
    ${eachOnce(subquery(unionAll([sql`SELECT * FROM offered`, storedAsBatch(stored)])))}`;
}

export const admittedRows = (batch: Sql): Sql => where(batch, sql`problem IS NULL`);

export const isFresh = sql`problem IS NULL AND NOT was_stored`;

const TALLIED_BY = ["feed", "entity_type", "identifier_type", "problem"];

export const tallyBatch = ({ rows, spellings }: Spelled, limit: number): Question =>
  question(
    "tally batch",
    {
      ...Object.fromEntries(TALLIED_BY.map((name) => [name, word(name)])),
      offered_rows: sql`SUM(times_offered)`,
      fresh_rows: countWhere(isFresh),
      edgeless_rows: countWhere(
        sql`${isFresh} AND SUBSTR(edge_id, 1, ${integer(EDGELESS.length)}) = ${text(EDGELESS)}`,
      ),
      oldest_new: epochMicros(sql`MIN(CASE WHEN ${isFresh} THEN _ingested_at END)`),
      new_spellings: countOf(newSpellings(spellings)),
    },
    sql`
      FROM ${rows}
      WHERE times_offered > 0
      GROUP BY ${words(TALLIED_BY)}
      LIMIT ${integer(limit)}`,
  );
