import type { Sql, Statement } from "../fragment.js";
import { cast, list, sameColumns, sql, subquery, text, unionAll, word, words } from "../fragment.js";
import { anyRow, countWhere, epochMicros, md5, packed } from "../functions.js";
import { distinctOf, firstPer, isIn, where } from "../relations.js";
import type { TableChange } from "./change.js";
import { Tables } from "./overlay.js";
import { LINK, ROWS } from "./tables.js";
import { UNDONE } from "./version-tables.js";
import type { Store } from "./versions.js";
import { hashAt, VERSION } from "./versions.js";

// What an undo has taken back stays out, however often it is delivered.

/** A store, or the stored rows. Offered rows come as `hashVersions` gives them. */
export type Screened = Pick<Store, "table" | "earlierWidths" | "revisedBy">;

export const ROW_STORE: Screened = { table: ROWS, earlierWidths: [], revisedBy: "column" };

const micros = (name: string): Sql => cast(epochMicros(word(name)), "text");

/** Identifier rows, with the columns of a version. */
export function asVersions(rows: Sql): Sql {
  const told = [...[...LINK, "event_id", "role"].map(word), cast(sql`identifier_id`, "text")];
  const hash = md5(packed([...told, ...["occurred_at", "valid_to", "returned_at"].map(micros)]));
  return sql`
    SELECT
      r.*, edge_key AS probe_key, '' AS record_key, ${hash} AS payload_hash, '' AS revision, _ingested_at AS stamp,
      _ingested_at AS last_stamp, run_id AS brought_run_id
    FROM ${rows} AS r`;
}

const marksOn = ({ table }: Screened, offered: Sql, tables: Tables): Sql =>
  tables.read(UNDONE, sql`store = ${text(table.name)} AND ${isIn("probe_key", offered)}`);

const hashesOf = ({ earlierWidths }: Screened): string[] => ["payload_hash", ...earlierWidths.map(hashAt)];

/** The rows of UNDONE that are about the `offered` versions. */
export function marksOf(store: Screened, offered: Sql, tables: Tables): Sql {
  const hashes = hashesOf(store).map((hash) => sql`SELECT record_key || ${word(hash)} FROM offered`);
  return sql`
    WITH offered AS ${subquery(offered)}
    SELECT * FROM ${marksOn(store, sql`offered`, tables)} AS m WHERE record_key || payload_hash IN (${unionAll(hashes)})`;
}

export const withoutMarks = (marks: Sql, count: number): TableChange => ({
  table: UNDONE,
  remove: { rows: marks, on: ["probe_key", "store", ...VERSION], count },
});

const COPY = [...VERSION, "revision", "stamp"];

/**
 * The copies among the `offered` versions to pass over. Where the stamp is the revision, one that comes after the record
 * has moved on is no repeat:
 *
 *     day 1   day 2          day 3   day 4
 *     free    pro, undone    pro             passed over
 *     free    pro, undone    gold    pro     a return
 *
 * A delivery of several versions is passed over only as a whole.
 */
export function undoneCopies(store: Screened, offered: Sql, held: Sql | undefined, tables: Tables): Sql {
  const latestMarks = firstPer(marksOn(store, sql`offered`, tables), {
    per: words(VERSION),
    order: sql`brought_run_id DESC`,
  });
  const others = [
    sql`SELECT record_key, revision FROM copies WHERE undone_run_id IS NULL`,
    ...(held && store.revisedBy !== "column"
      ? [
          sql`
            SELECT h.record_key, h.revision
            FROM ${where(held, isIn("probe_key", sql`marks`))} AS h
            LEFT JOIN marks AS m ON ${sameColumns("m", "h", VERSION)}
            WHERE m.record_key IS NULL`,
        ]
      : []),
  ];
  const isRepeat = sql`NOT COALESCE(undone_revision < other_revision AND other_revision < revision, FALSE)`;
  const isWhole =
    store.revisedBy === "delivery"
      ? sql`NOT ${anyRow(sql`m.record_key IS NULL`, sql`o.record_key, o.revision`)}`
      : sql`TRUE`;
  return sql`
    WITH offered AS ${subquery(offered)},
    marks AS ${latestMarks},
    copies AS (
      SELECT
        ${list(COPY.map((name) => sql`o.${word(name)}`))}, m.source, m.brought_run_id AS undone_run_id, m.revision AS undone_revision,
        o.stamp > m.last_stamp AS is_sent_again, ${isWhole} AS is_whole
      FROM ${where(sql`offered`, isIn("probe_key", sql`marks`))} AS o
      LEFT JOIN marks AS m ON m.record_key = o.record_key AND ${store.earlierWidths.length > 0 ? sql`m.payload_hash IN (${list(hashesOf(store).map((hash) => sql`o.${word(hash)}`))})` : sql`m.payload_hash = o.payload_hash`}
    )
    SELECT DISTINCT ${words(COPY)}, source, undone_run_id, is_sent_again
    FROM copies
    LEFT JOIN (
      SELECT record_key AS other_key, MAX(revision) AS other_revision FROM ${subquery(unionAll(others))} AS others GROUP BY record_key
    ) AS moved_on ON other_key = record_key
    WHERE undone_run_id IS NOT NULL AND is_whole AND ${isRepeat}`;
}

export const tallyUndone = (copies: Sql): Statement => ({
  name: "tally undone rows",
  sql: sql`
    SELECT source, undone_run_id, ${countWhere(sql`is_sent_again`)} AS sent_again
    FROM ${copies}
    GROUP BY source, undone_run_id
    ORDER BY source, undone_run_id`,
});

export const withoutCopies = (offered: Sql, copies: Sql): Sql => sql`
  SELECT o.*
  FROM ${subquery(offered)} AS o
  LEFT JOIN ${distinctOf(copies, COPY)} AS c ON ${sameColumns("c", "o", COPY)}
  WHERE c.record_key IS NULL`;
