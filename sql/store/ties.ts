import type { Sql } from "../fragment.js";
import { nothing, sql, subquery, text } from "../fragment.js";
import { anyRow } from "../functions.js";
import type { Store } from "./versions.js";

// Which of a key's versions is served. Each table here has a row for each version.

/** Marks the version that the same source row gave before the config took other columns from it. */
export const RESHAPED = "reshaped";

const tie = sql`record_key, place`;

/**
 * A loader may send a deletion with nothing but its key. That ranks with the greatest revision stamped up to it:
 *
 *     revision  stamp  deleted  place
 *     7         day 1           7
 *               day 2  yes      7
 */
function place({ hasDeletions, revisedBy }: Store): Sql {
  if (!hasDeletions || revisedBy !== "column") return sql`top_revision`;
  const isBare = sql`is_deleted AND top_revision = '0'`;
  const order = sql`CASE WHEN ${isBare} THEN last_stamp ELSE first_stamp END, CASE WHEN ${isBare} THEN 1 ELSE 0 END`;
  return sql`CASE WHEN ${isBare} THEN MAX(top_revision) OVER (PARTITION BY record_key ORDER BY ${order} ROWS UNBOUNDED PRECEDING) ELSE top_revision END`;
}

const newestShape = sql`
  FIRST_VALUE(shape) OVER (
    PARTITION BY ${tie}
    ORDER BY CASE WHEN times_offered > 0 THEN 0 WHEN earlier_rejection = ${text(RESHAPED)} THEN 2 ELSE 1 END, shape
    ROWS UNBOUNDED PRECEDING
  )`;

const wasServed = sql`was_latest AND earlier_rejection IS NULL`;

/**
 * Adds `is_beaten`. A deletion beats the live rows of its revision, unless they came later. Where the stamp is the
 * revision none did, but a history that is loaded again under one stamp changes nothing.
 */
function afterDeletions({ hasDeletions, revisedBy }: Store, versions: Sql): Sql {
  if (!hasDeletions) return sql`SELECT v.*, FALSE AS is_beaten FROM ${versions} AS v`;
  const rivals = sql`${tie}, is_reshaped`;
  const isEcho = sql`
    earlier_rejection IS NULL AND ${anyRow(sql`${wasServed} AND NOT is_deleted`, rivals)} AND NOT ${anyRow(sql`own_change = 'new'`, rivals)}`;
  const byColumn = revisedBy === "column";
  const deletedAt = sql`MAX(CASE WHEN deletes THEN last_stamp END) OVER (PARTITION BY ${rivals})`;
  return sql`
    SELECT j.*, CASE WHEN is_deleted THEN ${anyRow(sql`is_alive`, rivals)} ELSE NOT is_alive END AS is_beaten
    FROM (
      SELECT d.*, NOT is_deleted AND ${byColumn ? sql`COALESCE(last_stamp > ${deletedAt}, TRUE)` : sql`${deletedAt} IS NULL`} AS is_alive
      FROM (SELECT v.*, is_deleted${byColumn ? nothing : sql` AND NOT (${isEcho})`} AS deletes FROM ${versions} AS v) AS d
    ) AS j`;
}

/** The `versions`, with `is_latest` and `rejection`. */
export function settleTies(store: Store, versions: Sql): Sql {
  const placed = sql`(SELECT v.*, ${place(store)} AS place FROM ${versions} AS v)`;
  const isReshaped = store.carried.includes("shape") ? sql`shape <> ${newestShape}` : sql`FALSE`;
  const shaped = sql`(SELECT p.*, ${isReshaped} AS is_reshaped FROM ${placed} AS p)`;
  // A history that is loaded again under one stamp ties. The version that came last wins, and the served one did.
  const lastToCome = sql`CASE WHEN ${wasServed} THEN newest_held ELSE first_stamp END DESC, first_stamp`;
  return sql`
    SELECT
      t.*,
      record_key <> '' AND NOT is_beaten AND place = MAX(place) OVER (PARTITION BY record_key) AS is_latest,
      CASE
        WHEN record_key = '' THEN 'null_key'
        ${store.revisedBy === "delivery" ? sql`WHEN TRUE THEN earlier_rejection` : nothing}
        WHEN is_reshaped THEN ${text(RESHAPED)}
        WHEN NOT is_beaten${store.hasDeletions ? sql` AND NOT is_deleted` : nothing} AND ROW_NUMBER() OVER (
          PARTITION BY ${tie}, is_reshaped, is_beaten
          ORDER BY ${store.revisedBy === "stamp" ? lastToCome : sql`first_stamp`}, payload_hash
        ) > 1 THEN 'revision_conflict'
      END AS rejection
    FROM ${subquery(afterDeletions(store, shaped))} AS t`;
}
