import type { Column, TableDefinition } from "../dialect.js";
import { integer, join, nothing, nullOf, type Sql, sql, subquery, unionAll, word, words } from "../fragment.js";
import { countWhere, key, md5, packed, textOfValue } from "../functions.js";
import { firstPer, where } from "../relations.js";
import type { TableChange } from "./change.js";
import { noRows, nullColumn } from "./literals.js";
import { VERSION_COLUMNS } from "./tables.js";

/**
 * The keyed, greatest-revision merge. A store keeps every distinct version of each key once, so what it serves
 * depends only on which rows have arrived, and never on their order.
 */
export interface Store {
  /** VERSION_COLUMNS, the carried columns, and any that are worked out after ranking. */
  readonly table: TableDefinition;
  /** The columns that an offered row brings, besides `record_key`, `revision` and `stamp`. */
  readonly carried: readonly string[];
  /** Those that make a version distinct, oldest first. */
  readonly payload: readonly Column[];
  /** The widths that stored versions may have, besides today's. */
  readonly earlierWidths: readonly number[];
  /** Then a history that is loaded again under one stamp ties: of free and pro, the one that first came later must win. */
  readonly stampIsRevision?: boolean;
}

/** What a store holds already. */
export interface Held {
  /** The stored rows, with all of today's columns. */
  readonly rows: Sql;
  /** SELECTs of the `probe_key`s to rank again, besides those that are offered. */
  readonly revisit: readonly Sql[];
}

export const isServed = sql`is_latest AND rejection IS NULL`;

const payloadHash = (store: Store, width: number): Sql =>
  md5(packed(store.payload.slice(0, width).map((column) => textOfValue(word(column.name), column.kind))));

const probeKey = key(sql`record_key`);

export const offeredKeys = (offered: Sql): Sql => sql`SELECT ${probeKey} FROM ${subquery(offered)} AS arrived`;

const hashAt = (width: number): Sql => sql`hash_${integer(width)}`;

function heldRows(store: Store, held: Held, derived: readonly string[]): { tables: Sql; select: Sql } {
  const widths = [...store.earlierWidths, store.payload.length];
  // A version stored before a column was added is the same version as an offered row that agrees on the older columns.
  const fuller = store.earlierWidths.map(
    (width) => sql`
      SELECT record_key AS fuller_key, ${integer(width)} AS narrow_width, ${hashAt(width)} AS narrow_hash, payload_hash AS full_hash
      FROM ${firstPer(sql`offered`, { per: sql`record_key, ${hashAt(width)}`, order: sql`stamp, payload_hash` })} AS earliest`,
  );
  const widen = sql`
    LEFT JOIN (
      ${unionAll(fuller)}
    ) AS fuller ON fuller_key = record_key AND narrow_width = width AND narrow_hash = payload_hash`;
  const rehashed = sql`CASE width ${join(
    widths.map((width) => sql`WHEN ${integer(width)} THEN ${payloadHash(store, width)}`),
    sql` `,
  )} END`;
  return {
    tables: sql`
      held AS (
        SELECT *
        FROM ${held.rows} AS stored_rows
        WHERE probe_key IN (
          ${unionAll([sql`SELECT probe_key FROM offered`, ...held.revisit])}
        )
      ),`,
    select: sql`
      UNION ALL
      SELECT
        ${words([...store.carried, ...derived])}, record_key, probe_key,
        ${fuller.length > 0 ? sql`COALESCE(full_hash, payload_hash)` : sql`payload_hash`}, width, revision, stamp,
        payload_hash, is_latest, rejection, run_id, payload_hash <> COALESCE(${rehashed}, '')
      FROM held
      ${fuller.length > 0 ? widen : nothing}`,
  };
}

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
 * greater revision; `widened`, where it came with a new column; and `edited` or `doubled`, by someone outside nexus.
 *
 * `pool` holds the offered and the stored rows. `versions` folds the copies of one payload into one row, and `ranked`
 * compares a key's versions. Sorting whole rows is slow, so a key that is not `contested`, being new and alone, skips both.
 */
export function rankVersions(store: Store, offered: Sql | undefined, held: Held | undefined, runId: number): Sql {
  const derived = derivedColumns(store);
  const columns = words([...store.carried, ...derived]);
  const blanks = derived.map((name) => sql`, ${nullColumn(store.table, name)} AS ${word(name)}`);
  const width = store.payload.length;
  const hashes = store.earlierWidths.map((earlier) => sql`, ${payloadHash(store, earlier)} AS ${hashAt(earlier)}`);
  const stored = held && heldRows(store, held, derived);
  const precedence = store.stampIsRevision ? sql`first_stamp DESC` : sql`first_stamp`;
  const version = sql`PARTITION BY record_key, payload_hash`;
  return sql`
    WITH offered AS (
      SELECT arrived.*, ${probeKey} AS probe_key, ${payloadHash(store, width)} AS payload_hash${join(hashes, nothing)}
      FROM (
        ${offered ?? noRows(store.table, ["record_key", "revision", "stamp", ...store.carried])}
      ) AS arrived
    ),
    ${stored?.tables ?? nothing}
    pool AS (
      SELECT
        ${words(store.carried)}${join(blanks, nothing)}, record_key, probe_key,
        payload_hash, ${integer(width)} AS width, revision, stamp,
        ${nullOf("text")} AS held_hash, ${nullOf("boolean")} AS held_latest, ${nullOf("text")} AS held_rejection,
        ${nullOf("integer")} AS held_run_id, FALSE AS is_edited
      FROM offered
      ${stored?.select ?? nothing}
    ),
    contested AS (
      SELECT probe_key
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
        MAX(held_rejection) OVER (${version}) AS earlier_rejection,
        MAX(held_run_id) OVER (${version}) AS earlier_run_id,
        COUNT(*) OVER (${version}) - COUNT(held_hash) OVER (${version}) AS times_offered,
        CASE
          WHEN COUNT(held_hash) OVER (${version}) = 0 THEN 'new'
          WHEN COUNT(held_hash) OVER (${version}) > 1 THEN 'doubled'
          WHEN MAX(CASE WHEN is_edited THEN 1 ELSE 0 END) OVER (${version}) = 1 AND NOT is_edited THEN 'edited'
          WHEN MAX(held_hash) OVER (${version}) <> payload_hash THEN 'widened'
          WHEN held_hash IS NULL OR MAX(revision) OVER (${version}) <> revision THEN 'restamped'
        END AS own_change,
        ROW_NUMBER() OVER (${version} ORDER BY is_edited, width DESC, stamp, held_hash NULLS LAST) AS copy_no
      FROM pool
      WHERE probe_key IN (SELECT probe_key FROM contested)
    ),
    versions AS (
      SELECT * FROM copies WHERE copy_no = 1
    ),
    ranked AS (
      SELECT
        versions.*,
        record_key <> '' AND top_revision = MAX(top_revision) OVER (PARTITION BY record_key) AS is_latest,
        CASE
          WHEN record_key = '' THEN 'null_key'
          WHEN ROW_NUMBER() OVER (PARTITION BY record_key, top_revision ORDER BY ${precedence}, payload_hash) > 1 THEN 'revision_conflict'
        END AS rejection
      FROM versions
    )
    SELECT
      ${columns}, record_key, probe_key, payload_hash, width, top_revision AS revision, first_stamp AS stamp, is_latest, rejection,
      CASE WHEN rejection = earlier_rejection THEN earlier_run_id ELSE ${integer(runId)} END AS run_id,
      replaces, times_offered, last_stamp, was_latest,
      COALESCE(
        own_change,
        CASE WHEN is_latest <> was_latest OR COALESCE(rejection, '') <> COALESCE(earlier_rejection, '') THEN 'reranked' END
      ) AS change_made
    FROM ranked
    UNION ALL
    SELECT
      ${columns}, record_key, probe_key, payload_hash, width, revision, stamp, TRUE, ${nullOf("text")},
      ${integer(runId)}, ${nullOf("text")}, 1, stamp, FALSE, 'new'
    FROM pool
    LEFT JOIN (SELECT probe_key AS contested_key FROM contested) AS others ON contested_key = probe_key
    WHERE contested_key IS NULL`;
}

/** Counts the versions whose stored row must go. */
export const replacedVersions = countWhere(sql`change_made IS NOT NULL AND replaces IS NOT NULL`);

/** Tells one stored version from another. */
export const VERSION = ["payload_hash", "record_key"] as const;

/** Writes the versions that have a `change_made`. */
export const storeVersions = ({ table }: Store, versions: Sql, changed: number, replaced: number): TableChange => ({
  table,
  remove: {
    rows: sql`(SELECT probe_key, record_key, replaces AS payload_hash FROM ${versions} WHERE change_made IS NOT NULL AND replaces IS NOT NULL)`,
    on: ["probe_key", ...VERSION],
    count: replaced,
  },
  add: { rows: where(versions, sql`change_made IS NOT NULL`), count: changed },
});
