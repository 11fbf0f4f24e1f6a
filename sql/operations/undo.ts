import type { TableDefinition } from "../dialect.js";
import type { Sql, Statement } from "../fragment.js";
import { allOf, integer, list, sameColumns, sql, subquery, text, unionAll, word, words } from "../fragment.js";
import { firstPer, isIn, where } from "../relations.js";
import type { TableChange } from "../store/change.js";
import { isKind } from "../store/decisions.js";
import { READS, RUNS } from "../store/ledger-tables.js";
import { columnsOf, tableOf } from "../store/literals.js";
import { STORED, Tables } from "../store/overlay.js";
import { bareRows, everyBareRow, rowsCarrying, withSpellings } from "../store/rows.js";
import type { Keyed } from "../store/source-versions.js";
import { heldVersionsOf, links } from "../store/source-versions.js";
import { ROWS } from "../store/tables.js";
import { asVersions } from "../store/undone.js";
import { FORMER_STANDINGS, SOURCE_VERSIONS, UNDONE } from "../store/version-tables.js";
import { listedIn, VERSION } from "../store/versions.js";

// What one run brought.

/** The ledger's rows of a run and of its undos, the first with each feed that it read. */
export const readRunToUndo = (runId: number): Statement => ({
  name: "read the run",
  sql: sql`
    SELECT r.run_id, r.kind, r.reason, f.kind AS feed_kind, f.source AS feed
    FROM ${tableOf(RUNS)} AS r
    LEFT JOIN ${where(tableOf(READS), sql`run_id = ${integer(runId)}`)} AS f ON f.run_id = r.run_id
    WHERE r.run_id = ${integer(runId)} OR r.undone_run_id = ${integer(runId)}
    ORDER BY r.run_id, feed_kind, feed`,
});

/** A keyed source's rows go with their versions instead. */
export const rowsBrought = (tables: Tables, runId: number, ofFeeds: Sql): Sql =>
  sql`SELECT * FROM ${withSpellings(tables, everyBareRow(tables, sql`run_id = ${integer(runId)} AND record_version IS NULL AND ${ofFeeds}`))} AS brought`;

export const markRows = (rows: Sql, count: number): TableChange => ({
  table: UNDONE,
  add: { rows: listedIn(UNDONE, ROWS, subquery(asVersions(rows)), {}), count },
});

const standingsIn = (table: TableDefinition, tables: Tables, filter: Sql): Sql =>
  tables.read(FORMER_STANDINGS, sql`store = ${text(table.name)} AND ${filter}`);

const RESTORED = ["revision", "stamp", "last_stamp", "brought_run_id"];

/** The versions that a run brought, to retract. One that it brought back stays, as it stood before. */
export function versionsBrought(table: TableDefinition, tables: Tables, runId: number, filter: Sql): Sql {
  const former = firstPer(
    standingsIn(table, tables, sql`brought_run_id < ${integer(runId)} AND ${isIn("probe_key", sql`brought`)}`),
    {
      per: words(VERSION),
      order: sql`brought_run_id DESC`,
    },
  );
  const cells = columnsOf(table).map((name) =>
    RESTORED.includes(name) ? sql`COALESCE(f.${word(name)}, b.${word(name)}) AS ${word(name)}` : sql`b.${word(name)}`,
  );
  return sql`
    WITH brought AS ${tables.read(table, sql`brought_run_id = ${integer(runId)} AND ${filter}`)}
    SELECT
      ${list(cells)}, f.payload_hash IS NOT NULL AS stays,
      b.revision AS undone_revision, b.last_stamp AS undone_stamp
    FROM brought AS b
    LEFT JOIN ${former} AS f ON ${sameColumns("f", "b", VERSION)}`;
}

export const markVersions = (table: TableDefinition, versions: Sql, count: number, runId: number): TableChange => {
  const cells = { revision: sql`undone_revision`, last_stamp: sql`undone_stamp`, brought_run_id: integer(runId) };
  return { table: UNDONE, add: { rows: listedIn(UNDONE, table, versions, cells), count } };
};

/** Forgets the standings that have just been restored, and those that the run gave to versions which came again later. */
export function spentStandings(table: TableDefinition, versions: Sql, runId: number, ofFeeds: Sql): TableChange {
  const on = ["probe_key", "store", ...VERSION, "brought_run_id"] as const;
  const spent = [
    listedIn(FORMER_STANDINGS, table, where(versions, sql`stays`), {}),
    standingsIn(table, STORED, sql`brought_run_id = ${integer(runId)} AND ${ofFeeds}`),
  ];
  const rows = subquery(unionAll(spent.map((part) => sql`SELECT ${words(on)} FROM ${part} AS spent`)));
  return { table: FORMER_STANDINGS, remove: { rows, on } };
}

/** The standings that a run gave to versions which came again later. */
export const standingsOfRun = (tables: Tables, runId: number): Sql =>
  tables.read(FORMER_STANDINGS, sql`brought_run_id = ${integer(runId)}`);

/**
 * Where every version links, each does as of its first arrival. These are the ones that first came with the run and
 * came again later, as `turnedVersions` with the stamp of their next arrival. `tables` lack the run's standings.
 */
export function versionsFirstBrought(keyed: Keyed, tables: Tables, runId: number): Sql {
  const spent = standingsOfRun(STORED, runId);
  const isAmong = (versions: Sql): Sql => allOf([isIn("probe_key", versions), isIn("payload_hash", versions)]);
  const arrivals = [sql`linking`, standingsIn(SOURCE_VERSIONS, tables, isAmong(sql`linking`))];
  return sql`
    WITH linking AS ${heldVersionsOf(keyed, tables, allOf([isAmong(spent), links(keyed)]))}
    SELECT payload_hash, MIN(stamp) AS stamp, TRUE AS is_linking
    FROM ${subquery(unionAll(arrivals.map((part) => sql`SELECT payload_hash, stamp, brought_run_id FROM ${part} AS a`)))} AS arrivals
    GROUP BY payload_hash
    HAVING MIN(brought_run_id) > ${integer(runId)}`;
}

export const quarantinedIn = (runId: number): Sql => sql`${isKind("quarantine")} AND run_id = ${integer(runId)}`;

/** The rows that some quarantines keep from linking. */
export const rowsInQuarantine = (tables: Tables, quarantines: Sql): Sql => sql`
  SELECT edge_key, spelling_id
  FROM ${bareRows(tables, sql`unlinked = 'quarantined' AND ${isIn("edge_key", rowsCarrying(tables, quarantines))}`)} AS r`;
