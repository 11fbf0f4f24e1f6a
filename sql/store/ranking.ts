import type { Sql } from "../fragment.js";
import { integer, join, list, nothing, nullOf, sql, subquery, unionAll, word, words } from "../fragment.js";
import { anyRow, countWhere } from "../functions.js";
import { columnsWith, isIn } from "../relations.js";
import type { Held, Offered } from "./held.js";
import { heldVersions } from "./held.js";
import { nullColumn } from "./literals.js";
import { standings } from "./standings.js";
import { settleTies } from "./ties.js";
import { VERSION_COLUMNS } from "./version-tables.js";
import type { Store } from "./versions.js";
import { payloadHash } from "./versions.js";

const FOLDED = [
  "record_key",
  "probe_key",
  "payload_hash",
  "width",
  "first_stamp",
  "last_stamp",
  "top_revision",
  "times_offered",
  "replaces",
  "was_latest",
  "own_change",
  "earlier_revision",
  "earlier_stamp",
  "earlier_rejection",
  "earlier_run_id",
  "earlier_last_stamp",
  "earlier_brought",
];

const derivedColumns = ({ table, carried }: Store): string[] =>
  Object.keys(table.columns).filter((name) => !(name in VERSION_COLUMNS) && !carried.includes(name));

const blanksOf = (store: Store): Sql =>
  join(
    derivedColumns(store).map((name) => sql`, ${nullColumn(store.table, name)} AS ${word(name)}`),
    nothing,
  );

/** Of the rows of one key. The versions that one source row gives are no rivals: they agree on their `delivery`. */
function isContested({ revisedBy }: Store, delivery: Sql): Sql {
  const areRivals = sql` AND (${countWhere(sql`is_head`)} <> 1 OR MIN(${delivery}) < MAX(${delivery}))`;
  return sql`(COUNT(*) > 1${revisedBy === "delivery" ? areRivals : nothing}) OR ${anyRow(sql`record_key = ''`)}`;
}

/**
 * Every version of each key that `offered` names, with its rank. Say order 7 is stored at revision 1, and arrives again
 * at revision 2:
 *
 *     record_key  revision  is_latest  change_made
 *     7           1         false      reranked      its stored row says that it is the latest, so it is written again
 *     7           2         true       new
 *
 * `change_made` is NULL where the stored row can stay. It can also be `restamped`, where the same payload came with a
 * greater revision; `widened`, where it came with a new column; `edited`, where its cells are not the offered ones; and
 * `doubled`, by someone outside nexus.
 *
 * `pool` holds the offered and the stored rows. `versions` folds the copies of one payload into one row, and `ranked`
 * compares a key's versions. Sorting whole rows is slow, so a key that is not `contested`, being new and alone, skips both.
 */
export function rankVersions(store: Store, offered: Offered, held: Held | undefined, runId: number): Sql {
  const columns = words([...store.carried, ...derivedColumns(store)]);
  const width = store.payload.length;
  const version = sql`PARTITION BY record_key, payload_hash`;
  const heldRows = sql`
    UNION ALL
    SELECT
      ${columns}, record_key, probe_key, version_hash, width, revision, stamp, FALSE,
      payload_hash, is_latest, rejection, run_id, is_edited, COALESCE(last_stamp, stamp), brought_run_id
    FROM held`;
  const byStamp = store.revisedBy !== "column";
  const standing = sql`LEFT JOIN ${subquery(standings(sql`pool`))} AS s ON s.revised_key = record_key AND s.revised_hash = payload_hash`;
  const settled = {
    ...(byStamp && { top_revision: sql`COALESCE(s.standing_revision, top_revision)` }),
    ...(byStamp && store.restartsOnReturn && { first_stamp: sql`COALESCE(s.standing_stamp, first_stamp)` }),
  };
  const cameAgain = store.hasDeletions && !byStamp ? sql` OR last_stamp <> earlier_last_stamp` : nothing;
  const former = (cell: Sql): Sql => sql`CASE WHEN has_returned THEN ${cell} END`;
  const run = integer(runId);
  return sql`
    WITH ${held ? sql`arrived` : sql`offered`} AS (
      SELECT hashed.*, ${offered.isScrubbed ? payloadHash(store, width) : sql`payload_hash`} AS cells_hash
      FROM ${subquery(offered.rows)} AS hashed
    ),
    ${held ? heldVersions(store, held, offered.isScrubbed) : nothing}
    pool AS (
      SELECT
        ${words(store.carried)}${blanksOf(store)}, record_key, probe_key,
        payload_hash, ${integer(width)} AS width, revision, stamp, is_head,
        ${nullOf("text")} AS held_hash, ${nullOf("boolean")} AS held_latest, ${nullOf("text")} AS held_rejection,
        ${nullOf("integer")} AS held_run_id, FALSE AS is_edited, stamp AS came_at, ${nullOf("integer")} AS held_brought
      FROM offered
      ${held ? heldRows : nothing}
    ),
    contested AS (
      SELECT probe_key, MIN(revision) < MAX(revision) AS is_revised
      FROM pool
      GROUP BY probe_key
      HAVING ${isContested(store, sql`revision`)} OR COUNT(held_hash) > 0
    ),
    copies AS (
      SELECT
        ${columns}, record_key, probe_key, payload_hash, width,
        MIN(stamp) OVER (${version}) AS first_stamp,
        MAX(came_at) OVER (${version}) AS last_stamp,
        MAX(CASE WHEN held_latest THEN 1 ELSE 0 END) OVER (${version}) = 1 AS was_latest,
        MAX(revision) OVER (${version}) AS top_revision,
        MAX(held_hash) OVER (${version}) AS replaces,
        MAX(CASE WHEN held_hash IS NOT NULL THEN revision END) OVER (${version}) AS earlier_revision,
        MAX(CASE WHEN held_hash IS NOT NULL THEN stamp END) OVER (${version}) AS earlier_stamp,
        MAX(held_rejection) OVER (${version}) AS earlier_rejection,
        MAX(held_run_id) OVER (${version}) AS earlier_run_id,
        MAX(CASE WHEN held_hash IS NOT NULL THEN came_at END) OVER (${version}) AS earlier_last_stamp,
        MAX(held_brought) OVER (${version}) AS earlier_brought,
        COUNT(*) OVER (${version}) - COUNT(held_hash) OVER (${version}) AS times_offered,
        CASE
          WHEN COUNT(held_hash) OVER (${version}) = 0 THEN 'new'
          WHEN COUNT(held_hash) OVER (${version}) > 1 THEN 'doubled'
          WHEN MAX(CASE WHEN is_edited THEN 1 ELSE 0 END) OVER (${version}) = 1 THEN 'edited'
          WHEN MIN(width) OVER (${version}) < width THEN 'widened'
        END AS own_change,
        ROW_NUMBER() OVER (${version} ORDER BY is_edited, width DESC, stamp, held_hash NULLS LAST) AS copy_no
      FROM pool
      WHERE probe_key IN (SELECT probe_key FROM contested)
    ),
    versions AS (
      SELECT
        ${columns}, ${columnsWith(FOLDED, settled)},
        MAX(earlier_stamp) OVER (PARTITION BY record_key) AS newest_held
      FROM copies
      ${byStamp ? standing : nothing}
      WHERE copy_no = 1
    ),
    ranked AS (
      SELECT
        settled.*,
        top_revision <> earlier_revision OR first_stamp <> earlier_stamp${cameAgain} AS is_restamped,
        is_latest <> was_latest OR COALESCE(rejection, '') <> COALESCE(earlier_rejection, '') AS is_reranked
      FROM ${subquery(settleTies(store, sql`versions`))} AS settled
    )
    SELECT
      ${columns}, record_key, probe_key, payload_hash, width, top_revision AS revision, first_stamp AS stamp, last_stamp,
      is_latest, rejection,
      CASE WHEN rejection = earlier_rejection THEN earlier_run_id ELSE ${run} END AS run_id,
      CASE WHEN own_change = 'new' OR has_returned THEN ${run} ELSE earlier_brought END AS brought_run_id,
      replaces, times_offered, was_latest, earlier_rejection IS NOT NULL AS was_rejected,
      ${former(sql`earlier_revision`)} AS former_revision, ${former(sql`earlier_stamp`)} AS former_stamp,
      ${former(sql`earlier_last_stamp`)} AS former_last_stamp, ${former(sql`COALESCE(earlier_brought, 0)`)} AS former_run_id,
      CASE
        WHEN own_change IS NOT NULL THEN own_change
        WHEN is_restamped OR replaces <> payload_hash THEN 'restamped'
        WHEN is_reranked THEN 'reranked'
      END AS change_made
    FROM (
      SELECT
        ranked.*,
        is_restamped AND record_key <> '' AND ${anyRow(sql`own_change = 'new' OR is_reranked`, sql`record_key`)} AS has_returned
      FROM ranked
    ) AS compared
    UNION ALL
    ${uncontested(store, sql`pool`, sql`contested`, runId)}`;
}

/** The `offered` versions of the keys that `contested` lacks, ranked. */
function uncontested(store: Store, offered: Sql, contested: Sql, runId: number): Sql {
  const run = integer(runId);
  return sql`
    SELECT
      ${words(store.carried)}${blanksOf(store)}, record_key, probe_key, payload_hash, ${integer(store.payload.length)},
      revision, stamp, stamp, TRUE, ${nullOf("text")}, ${run}, ${run}, ${nullOf("text")}, 1, FALSE, FALSE,
      ${list((["text", "timestamp", "timestamp", "integer"] as const).map(nullOf))}, 'new'
    FROM ${offered} AS offered_versions
    LEFT JOIN (SELECT probe_key AS contested_key FROM ${contested}) AS others ON contested_key = probe_key
    WHERE contested_key IS NULL`;
}

/**
 * The same ranking in two steps, for the first versions of a store. Those are many, and nearly all are alone, so only
 * the `contested` ones are copied from the stored table that `offered` reads. `all` takes the table of those.
 */
export function rankFirstVersions(store: Store, offered: Sql, runId: number) {
  const rows = subquery(offered);
  const keys = sql`(SELECT probe_key FROM ${rows} AS o GROUP BY probe_key HAVING ${isContested(store, sql`stamp`)})`;
  const rivals = sql`SELECT * FROM ${rows} AS o WHERE ${isIn("probe_key", keys)}`;
  return {
    contested: rankVersions(store, { rows: rivals, isScrubbed: false }, undefined, runId),
    all: (ranked: Sql): Sql =>
      subquery(unionAll([sql`SELECT * FROM ${ranked}`, uncontested(store, rows, ranked, runId)])),
  };
}
