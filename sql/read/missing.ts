import type { TableDefinition } from "../dialect.js";
import type { Sql } from "../fragment.js";
import { allOf, nothing, sameColumns, sql, subquery } from "../fragment.js";
import { anyRow } from "../functions.js";
import { columnsWith, where } from "../relations.js";
import type { StampRange } from "../stamp.js";
import { without } from "../store/change.js";
import { within } from "../store/history.js";
import { columnsOf } from "../store/literals.js";
import { Tables } from "../store/overlay.js";
import { storedRows } from "../store/rows.js";
import { ofSources } from "../store/source-versions.js";
import { isAhead } from "../store/standings.js";
import { VERSION } from "../store/versions.js";

// What is stored of a source in some range of stamps, and is no longer in it.

/** A card's return is stored as a further row, of which the source knows nothing. */
const AS_DELIVERED = ["edge_key", "edge_id", "event_id", "identifier_id", "role", "occurred_at", "valid_to"] as const;

/** The stored rows that are not in a `batch`. A keyed source's go with their versions instead. */
export function missingRows(source: string, range: StampRange, batch: Sql, tables: Tables): Sql {
  const stored = storedRows(tables, { rows: allOf([ofSources([source]), within(sql`_ingested_at`, range)]) });
  return without(sql`SELECT * FROM ${stored} AS r`, { rows: where(batch, sql`times_offered > 0`), on: AS_DELIVERED });
}

export interface Search {
  readonly table: TableDefinition;
  /** The store's versions of the source. */
  readonly held: Sql;
  /** Whether only the version that is served matters. The others are then kept, for an undo. */
  readonly onlyServed: boolean;
  /** Whether the stamp is the revision. */
  readonly byStamp: boolean;
}

/**
 * The versions to retract, given those that the source has `offered`.
 *
 * - Where the served version goes, so do all that the source lacks, or one of them would be served in its place.
 * - A version whose latest copy is gone stays, as of the copy that is left.
 * - A key that has a newer version waiting is left for the run that absorbs that.
 */
export function missingVersions({ table, held, onlyServed, byStamp }: Search, range: StampRange, offered: Sql): Sql {
  const isDemoted = byStamp ? sql`COALESCE(offered_revision < revision AND NOT ${isAhead}, FALSE)` : sql`FALSE`;
  const cells = {
    revision: sql`COALESCE(offered_revision, revision)`,
    stamp: sql`CASE WHEN offered_stamp < stamp THEN offered_stamp ELSE stamp END`,
  };
  const isLost = sql`is_lacking AND ${within(sql`stamp`, range)}`;
  return sql`
    WITH offers AS (
      SELECT record_key, payload_hash, MAX(revision) AS offered_revision, MAX(stamp) AS offered_stamp
      FROM ${subquery(offered)} AS o
      GROUP BY record_key, payload_hash
    ),
    held AS ${held},
    waiting AS (
      SELECT o.record_key AS waiting_key, MAX(offered_revision) AS waiting_revision
      FROM offers AS o
      LEFT JOIN held AS h ON ${sameColumns("h", "o", VERSION)}
      WHERE h.record_key IS NULL AND o.record_key <> ''
      GROUP BY o.record_key
    ),
    compared AS (
      SELECT c.*, offered_revision IS NULL OR ${isDemoted} AS is_lacking
      FROM (
        SELECT h.*, offered_revision, offered_stamp FROM held AS h LEFT JOIN offers AS o ON ${sameColumns("o", "h", VERSION)}
      ) AS c
    )
    SELECT ${columnsWith(columnsOf(table), cells)}, offered_revision IS NOT NULL AS stays
    FROM (
      SELECT c.*, ${anyRow(sql`is_latest AND ${isLost}`, sql`record_key`)} AS loses_served, MAX(revision) OVER (PARTITION BY record_key) AS top_revision
      FROM compared AS c
    ) AS judged
    LEFT JOIN waiting ON waiting_key = record_key
    WHERE is_lacking AND (loses_served OR ${onlyServed ? sql`record_key = '' AND ` : nothing}${within(sql`stamp`, range)})
      AND NOT COALESCE(waiting_revision > top_revision, FALSE)`;
}

/** Of a record, that it is from a table beside its source's own. */
export const isOfCompanion = sql`edge_id IS NULL AND kind NOT IN ('rejected', 'erased')`;
