import type { Sql } from "../fragment.js";
import { integer, sameColumns, sql, subquery, unionAll, word } from "../fragment.js";
import { key } from "../functions.js";
import { distinctOf, isIn, where } from "../relations.js";
import type { TableChange } from "../store/change.js";
import { Tables } from "../store/overlay.js";
import { asStored, bareRows, everyBareRow, rowsOnEdges, STORED_ROW } from "../store/rows.js";
import type { Keyed } from "../store/source-versions.js";
import { hasTurned, links } from "../store/source-versions.js";
import { ROWS, SPELLINGS } from "../store/tables.js";
import { batchOf, storedAsBatch } from "./batch.js";

// Stored rows that stop counting, or count again.

export const turnedVersions = (keyed: Keyed, versions: Sql, filter = hasTurned(keyed)): Sql =>
  sql`SELECT payload_hash, stamp, ${links(keyed)} AS is_linking FROM ${versions} AS v WHERE ${filter}`;

/** The stored rows of some turned versions, as they are, each with its version's `is_linking` and `stamp`. */
export const turnedRows = (tables: Tables, turned: Sql): Sql => sql`
  SELECT r.*, v.is_linking, v.stamp
  FROM ${everyBareRow(tables, sql`version_key IN (SELECT ${key(sql`payload_hash`)} FROM ${turned} AS v)`)} AS r
  JOIN ${turned} AS v ON v.payload_hash = r.record_version`;

/** A row that is revived is judged as a new one is, since decisions may have changed meanwhile. */
export function turnRows(rows: Sql, count: number, runId: number): TableChange {
  const ifRevived = (cell: Sql, name: string): Sql => sql`CASE WHEN r.is_linking THEN ${cell} ELSE r.${word(name)} END`;
  const turned = asStored(rows, {
    withdrawn_run_id: sql`CASE WHEN NOT r.is_linking THEN COALESCE(r.withdrawn_run_id, ${integer(runId)}) END`,
    _ingested_at: ifRevived(sql`COALESCE(r.returned_at, r.stamp)`, "_ingested_at"),
    run_id: ifRevived(integer(runId), "run_id"),
    unlinked: ifRevived(sql`CASE WHEN r.unlinked = 'temporal' THEN r.unlinked END`, "unlinked"),
  });
  return {
    table: ROWS,
    remove: { rows: turned, on: ["version_key", "record_version"], count },
    add: { rows: turned, count },
  };
}

export const deleteRows = (rows: Sql, count: number): TableChange => ({
  table: ROWS,
  remove: { rows: asStored(rows), on: STORED_ROW, count },
});

/** The identifiers of the `lost` rows. In the long form an edge may keep other rows, whose pairs change too. */
export function loosenedBy(lost: readonly Sql[], tables: Tables, mayKeepRows: boolean): Sql {
  const gone = subquery(unionAll(lost.map((rows) => sql`SELECT spelling_id, edge_key FROM ${rows} AS lost_rows`)));
  const rows = [gone, ...(mayKeepRows ? [bareRows(tables, isIn("edge_key", gone))] : [])];
  const ids = unionAll(rows.map((part) => sql`SELECT spelling_id FROM ${part} AS r`));
  return sql`SELECT DISTINCT identifier_type, identifier_value FROM ${tables.read(SPELLINGS, sql`spelling_id IN (${ids})`)} AS s`;
}

/** A batch in which some stored rows ask to link again, with the other rows of their edges. */
export function withArrivals(batch: Sql | undefined, arriving: Sql, tables: Tables): Sql {
  const others = batch ? where(arriving, sql`NOT ${isIn("edge_key", batch)}`) : arriving;
  const rows = unionAll([...(batch ? [batchOf(batch, {})] : []), storedAsBatch(rowsOnEdges(tables, others))]);
  const marked = sql`
    (
      SELECT b.*, a.edge_key IS NOT NULL AS is_back
      FROM ${subquery(rows)} AS b
      LEFT JOIN ${distinctOf(arriving, ["edge_key", "spelling_id"])} AS a ON ${sameColumns("a", "b", ["edge_key", "spelling_id"])}
    )`;
  return batchOf(marked, { arrives: sql`arrives OR (is_back AND problem IS NULL)` });
}
