import type { Sql } from "../fragment.js";
import {
  integer,
  join,
  lines,
  list,
  nothing,
  nullOf,
  sameColumns,
  sql,
  subquery,
  unionAll,
  word,
  words,
} from "../fragment.js";
import { countWhere } from "../functions.js";
import { columnsWith, firstPer } from "../relations.js";
import { nullColumn } from "./literals.js";
import { standings } from "./standings.js";
import { VERSION_COLUMNS } from "./tables.js";
import type { Store } from "./versions.js";
import { hashAt, payloadHash, VERSION } from "./versions.js";

/** What a store holds already. */
export interface Held {
  /** The stored rows, with all of today's columns. */
  readonly rows: Sql;
  /** SELECTs of the `probe_key`s to rank again, besides those that are offered. */
  readonly revisit: readonly Sql[];
}

/** What a run offers to a store. */
export interface Offered {
  /** From `hashVersions`. */
  readonly rows: Sql;
  /** Whether cells may have been erased since they were hashed. */
  readonly isScrubbed: boolean;
}

const filledCells = ({ fillable }: Store): Sql =>
  join([sql`0`, ...fillable.map((name) => sql`CASE WHEN ${word(name)} IS NULL THEN 0 ELSE 1 END`)], sql` + `);

/**
 * The stored versions of the keys at stake, each under the hash of the offered version that it is, if any. That differs
 * from its own where it was stored before a column was added, or where the source has since erased what nexus had.
 */
function heldVersions(store: Store, held: Held, isScrubbed: boolean): Sql {
  const today = store.payload.length;
  const rehashed = sql`CASE width ${join(
    [...store.earlierWidths, today].map((width) => sql`WHEN ${integer(width)} THEN ${payloadHash(store, width)}`),
    sql` `,
  )} END`;
  const alias = (width: number, hash: Sql, rows: Sql): Sql => sql`
    SELECT record_key AS alias_key, ${integer(width)} AS alias_width, ${hash} AS held_as, payload_hash AS offered_as
    FROM ${firstPer(rows, { per: sql`record_key, ${hash}`, order: sql`stamp, payload_hash` })} AS earliest`;
  const aliases = [
    ...store.earlierWidths.map((width) => alias(width, word(hashAt(width)), sql`offered`)),
    // Format 1 hashed a version after its cells were erased.
    ...(isScrubbed ? [alias(today, sql`cells_hash`, sql`offered`)] : []),
  ];
  const aliased = sql`
    LEFT JOIN (
      ${unionAll(aliases)}
    ) AS aliases ON alias_key = h.record_key AND alias_width = h.width AND held_as = h.payload_hash`;
  const erasedUpstream = sql`LEFT JOIN offers AS e ON e.record_key = h.record_key AND e.payload_hash = h.cells_hash`;
  const hashes = [
    sql`o.payload_hash`,
    ...(aliases.length > 0 ? [sql`offered_as`] : []),
    ...(isScrubbed ? [sql`e.payload_hash`] : []),
    sql`h.payload_hash`,
  ];
  return sql`
    offers AS (
      SELECT record_key, payload_hash, MIN(cells_hash) AS one_hash, MAX(cells_hash) AS other_hash, MAX(${filledCells(store)}) AS filled
      FROM offered
      GROUP BY record_key, payload_hash
    ),
    held AS (
      SELECT
        h.*, COALESCE(${list(hashes)}) AS version_hash,
        COALESCE(h.cells_hash NOT IN (o.one_hash, o.other_hash) OR h.filled < o.filled, FALSE) AS is_edited
      FROM (
        SELECT stored_rows.*, COALESCE(${rehashed}, '') AS cells_hash, ${filledCells(store)} AS filled
        FROM ${held.rows} AS stored_rows
        WHERE probe_key IN (
          ${unionAll([sql`SELECT probe_key FROM offered`, ...held.revisit])}
        )
      ) AS h
      LEFT JOIN offers AS o ON ${sameColumns("o", "h", VERSION)}
      ${lines([...(aliases.length > 0 ? [aliased] : []), ...(isScrubbed ? [erasedUpstream] : [])])}
    ),`;
}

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
];

const derivedColumns = ({ table, carried }: Store): string[] =>
  Object.keys(table.columns).filter((name) => !(name in VERSION_COLUMNS) && !carried.includes(name));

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
  const derived = derivedColumns(store);
  const columns = words([...store.carried, ...derived]);
  const blanks = derived.map((name) => sql`, ${nullColumn(store.table, name)} AS ${word(name)}`);
  const width = store.payload.length;
  const version = sql`PARTITION BY record_key, payload_hash`;
  const heldRows = sql`
    UNION ALL
    SELECT
      ${columns}, record_key, probe_key, version_hash, width, revision, stamp, FALSE,
      payload_hash, is_latest, rejection, run_id, is_edited
    FROM held`;
  const byStamp = store.revisedBy !== "column";
  const standing = sql`LEFT JOIN ${subquery(standings(sql`pool`))} AS s ON s.revised_key = record_key AND s.revised_hash = payload_hash`;
  const settled = {
    ...(byStamp && { top_revision: sql`COALESCE(s.standing_revision, top_revision)` }),
    ...(store.revisedBy === "delivery" && { first_stamp: sql`COALESCE(s.standing_stamp, first_stamp)` }),
  };
  // A history that is loaded again under one stamp ties. The version that came last wins, and the served one did.
  const lastToCome = sql`CASE WHEN was_latest AND earlier_rejection IS NULL THEN newest_held ELSE first_stamp END DESC, first_stamp`;
  return sql`
    WITH offered AS (
      SELECT hashed.*, ${offered.isScrubbed ? payloadHash(store, width) : sql`payload_hash`} AS cells_hash
      FROM ${subquery(offered.rows)} AS hashed
    ),
    ${held ? heldVersions(store, held, offered.isScrubbed) : nothing}
    pool AS (
      SELECT
        ${words(store.carried)}${join(blanks, nothing)}, record_key, probe_key,
        payload_hash, ${integer(width)} AS width, revision, stamp, is_head,
        ${nullOf("text")} AS held_hash, ${nullOf("boolean")} AS held_latest, ${nullOf("text")} AS held_rejection,
        ${nullOf("integer")} AS held_run_id, FALSE AS is_edited
      FROM offered
      ${held ? heldRows : nothing}
    ),
    contested AS (
      SELECT probe_key, MIN(revision) < MAX(revision) AS is_revised
      FROM pool
      GROUP BY probe_key
      HAVING COUNT(*) > 1 OR ${countWhere(sql`held_hash IS NOT NULL OR record_key = ''`)} > 0
    ),
    copies AS (
      SELECT
        ${columns}, record_key, probe_key, payload_hash, width,
        MIN(stamp) OVER (${version}) AS first_stamp,
        MAX(stamp) OVER (${version}) AS last_stamp,
        MAX(CASE WHEN held_latest THEN 1 ELSE 0 END) OVER (${version}) = 1 AS was_latest,
        MAX(revision) OVER (${version}) AS top_revision,
        MAX(held_hash) OVER (${version}) AS replaces,
        MAX(CASE WHEN held_hash IS NOT NULL THEN revision END) OVER (${version}) AS earlier_revision,
        MAX(CASE WHEN held_hash IS NOT NULL THEN stamp END) OVER (${version}) AS earlier_stamp,
        MAX(held_rejection) OVER (${version}) AS earlier_rejection,
        MAX(held_run_id) OVER (${version}) AS earlier_run_id,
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
        versions.*,
        record_key <> '' AND top_revision = MAX(top_revision) OVER (PARTITION BY record_key) AS is_latest,
        CASE
          WHEN record_key = '' THEN 'null_key'
          WHEN ROW_NUMBER() OVER (
            PARTITION BY record_key, top_revision ORDER BY ${store.revisedBy === "stamp" ? lastToCome : sql`first_stamp`}, payload_hash
          ) > 1 THEN 'revision_conflict'
        END AS rejection
      FROM versions
    )
    SELECT
      ${columns}, record_key, probe_key, payload_hash, width, top_revision AS revision, first_stamp AS stamp, is_latest, rejection,
      CASE WHEN rejection = earlier_rejection THEN earlier_run_id ELSE ${integer(runId)} END AS run_id,
      replaces, times_offered, last_stamp, was_latest,
      CASE
        WHEN own_change IS NOT NULL THEN own_change
        WHEN top_revision <> earlier_revision OR first_stamp <> earlier_stamp OR replaces <> payload_hash THEN 'restamped'
        WHEN is_latest <> was_latest OR COALESCE(rejection, '') <> COALESCE(earlier_rejection, '') THEN 'reranked'
      END AS change_made
    FROM ranked
    UNION ALL
    SELECT
      ${columns}, record_key, probe_key, payload_hash, width, revision, stamp, TRUE, ${nullOf("text")},
      ${integer(runId)}, ${nullOf("text")}, 1, stamp, FALSE, 'new'
    FROM pool
    LEFT JOIN (SELECT probe_key AS contested_key FROM contested) AS others ON contested_key = probe_key
    WHERE contested_key IS NULL`;
}
