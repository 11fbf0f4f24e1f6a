import { keysOffered } from "../derive/missing.js";
import { allOf, cast, type Sql, type Statement, sql, subquery, text, timestamp, unionAll } from "../fragment.js";
import { epochMicros } from "../functions.js";
import { isFresh } from "../read/batch.js";
import { columnsWith, firstPer, isIn, where } from "../relations.js";
import type { Stamp, StampRange } from "../stamp.js";
import { within } from "../store/history.js";
import { READS } from "../store/ledger-tables.js";
import { tableOf } from "../store/literals.js";
import { STORED } from "../store/overlay.js";
import { storedRows } from "../store/rows.js";
import { ofSources } from "../store/source-versions.js";
import { SOURCE_VERSIONS } from "../store/version-tables.js";
import { isServed, isVisible } from "../store/versions.js";

// Each statement gives a few example rows per class of fault, with the class's count and stamp range beside each.

const EXAMPLES = 3;

/** `rows` has `fault`, `example`, `stamp`, and a `weight` that says how often each counts. */
export function sampleFaults(rows: readonly Sql[]): Statement {
  const classes = sql`
    SELECT
      fault, example,
      SUM(row_count) OVER (PARTITION BY fault) AS fault_rows,
      COUNT(*) OVER (PARTITION BY fault) AS fault_keys,
      ${epochMicros(sql`MIN(lowest_stamp) OVER (PARTITION BY fault)`)} AS lowest,
      ${epochMicros(sql`MAX(highest_stamp) OVER (PARTITION BY fault)`)} AS highest
    FROM (
      SELECT fault, example, SUM(weight) AS row_count, MIN(stamp) AS lowest_stamp, MAX(stamp) AS highest_stamp
      FROM ${subquery(unionAll(rows))} AS classified
      WHERE fault IS NOT NULL AND weight > 0
      GROUP BY fault, example
    ) AS examples`;
  const first = firstPer(subquery(classes), { per: sql`fault`, order: sql`example`, most: EXAMPLES });
  return { name: "classify rows", sql: sql`SELECT * FROM ${first} AS samples` };
}

/** Which rows the next run would select. */
export interface NextWindow {
  /** NULL where it would select them all. */
  readonly from: Stamp | null;
  readonly watermark: Stamp | null;
  /** Whether it has noticed a change at or behind the watermark, and beyond it. */
  readonly lateNews: boolean;
  readonly freshNews: boolean;
}

/** Why a row of the source is not in the target. */
function absence(stamp: Sql, next: NextWindow): Sql {
  const noticed = (news: boolean): Sql => text(news ? "waiting" : "unnoticed");
  return sql`
    CASE
      WHEN ${stamp} < ${timestamp(next.from)} THEN 'behind'
      WHEN ${stamp} <= ${timestamp(next.watermark)} THEN ${noticed(next.lateNews)}
      ELSE ${noticed(next.freshNews)}
    END`;
}

/** Makes SELECTs that put the rows of `table` which pass `where` in the class `fault`. */
const classify =
  (table: Sql, example: Sql, stamp: Sql) =>
  (fault: Sql, where: Sql, weight: Sql = sql`1`) =>
    sql`SELECT ${fault} AS fault, ${example} AS example, ${stamp} AS stamp, ${weight} AS weight FROM ${table} AS r WHERE ${where}`;

export function identifierFaults(batch: Sql, next: NextWindow): Sql[] {
  const rows = classify(batch, sql`event_id`, sql`_ingested_at`);
  return [
    rows(absence(sql`_ingested_at`, next), isFresh),
    rows(text("target"), sql`was_stored AND times_offered > 0`),
    rows(text("repeated"), sql`problem IS NULL`, sql`times_offered - 1`),
  ];
}

/** Events, traits and declarations. An event whose identifiers are absent too is counted with those. */
export function recordFaults(versions: Sql, batch: Sql | undefined, next: NextWindow): Sql[] {
  const rows = classify(versions, sql`COALESCE(event_id, name)`, sql`stamp`);
  const saysSomething = sql`kind <> 'erased' AND COALESCE(content, ' ') <> ''`;
  const uncounted = batch
    ? sql`COALESCE(event_id, '') NOT IN (SELECT event_id FROM ${batch} WHERE ${isFresh})`
    : sql`TRUE`;
  return [
    rows(absence(sql`stamp`, next), sql`change_made = 'new' AND is_latest AND ${saysSomething} AND ${uncounted}`),
    ...(batch ? [] : [rows(text("target"), sql`was_latest AND times_offered > 0 AND ${saysSomething}`)]),
  ];
}

/** Of a fact or a keyed source. */
export function versionFaults(versions: Sql, range: StampRange, next: NextWindow): Sql[] {
  const rows = classify(versions, sql`key_text`, sql`stamp`);
  const restamped = classify(versions, sql`key_text`, sql`last_stamp`);
  return [
    // A row that is absent matters only if it would be served or set aside: a stale revision changes nothing.
    rows(absence(sql`last_stamp`, next), sql`change_made = 'new' AND (is_latest OR rejection IS NOT NULL)`),
    // With the stamp as the revision, a row can go back to an earlier version.
    restamped(absence(sql`last_stamp`, next), sql`change_made = 'restamped' AND ${isServed} AND NOT was_latest`),
    rows(
      sql`change_made`,
      sql`change_made IN ('doubled', 'edited', 'rematched') OR (change_made = 'widened' AND ${isVisible})`,
    ),
    rows(sql`rejection`, sql`times_offered > 0 AND (is_latest OR rejection = 'null_key')`),
    // The source still has the key, but only in rows that lose to one it has since dropped or overwritten.
    rows(
      text("overwritten"),
      sql`times_offered = 0 AND ${isServed} AND ${within(sql`stamp`, range)} AND record_key IN (${keysOffered(versions)})`,
    ),
    rows(text("settled_conflict"), sql`times_offered > 0 AND NOT is_latest AND rejection = 'revision_conflict'`),
    rows(text("stale"), sql`times_offered > 0 AND NOT is_latest AND rejection IS NULL`),
    rows(text("repeated"), sql`record_key <> ''`, sql`times_offered - 1`),
  ];
}

/** A keyed source stores only a hash of each key, so the `offered` rows have to spell it. */
export const withKeyTexts = (versions: Sql, offered: Sql): Sql => sql`
  (
    SELECT ${columnsWith(["record_key", "stamp", "last_stamp", "change_made", "is_latest", "was_latest", "is_deleted", "rejection", "times_offered", "key_text"], { key_text: sql`COALESCE(spelled, 'one that the source lacks')` })}
    FROM ${versions} AS v
    LEFT JOIN (SELECT record_key AS spelled_key, MIN(key_text) AS spelled FROM ${subquery(offered)} AS o GROUP BY record_key) AS k
      ON spelled_key = record_key
  )`;

export const storedFacts = (served: Sql, missing: Sql): Sql[] => [
  classify(served, sql`key_text`, sql`stamp`)(text("target"), sql`TRUE`),
  classify(missing, sql`key_text`, sql`stamp`)(text("missing"), sql`TRUE`),
];

export const undoneRows = (copies: Sql): Sql =>
  classify(copies, sql`'run ' || ${cast(sql`undone_run_id`, "text")}`, sql`stamp`)(text("undone"), sql`TRUE`);

/** A keyed source's current records, and those of them whose key is not `offered`. Only a hash of the key is stored, so an identifier names each. */
export function storedRecords(source: string, range: StampRange, offered: Sql): Sql[] {
  const served = STORED.read(SOURCE_VERSIONS, allOf([ofSources([source]), isVisible, within(sql`stamp`, range)]));
  const missing = sql`
    (
      SELECT v.stamp, COALESCE(MIN(r.identifier_type || ':' || r.identifier_value), 'one with no identifier') AS key_text
      FROM ${where(served, sql`NOT ${isIn("record_key", subquery(offered))}`)} AS v
      LEFT JOIN ${storedRows(STORED, { rows: ofSources([source]) })} AS r ON r.record_version = v.payload_hash
      GROUP BY v.payload_hash, v.stamp
    )`;
  return storedFacts(sql`(SELECT stamp, '' AS key_text FROM ${served} AS v)`, missing);
}

/** The fresh rows of versions that are stored, as after a lift or a change to `blocked`. */
export const rowsOfStoredVersions = (batch: Sql, versions: Sql): Sql =>
  where(batch, sql`${isFresh} AND record_version IN (SELECT payload_hash FROM ${versions} WHERE change_made IS NULL)`);

export const readLateness: Statement = {
  name: "read lateness",
  sql: sql`
    SELECT kind, source, COUNT(*) AS runs, COUNT(late_micros) AS late_runs, MAX(late_micros) AS worst
    FROM ${tableOf(READS)}
    GROUP BY kind, source`,
};
