import { unreadableActivity } from "../clean/flags.js";
import type { Horizon } from "../clean/revision.js";
import { timeOf } from "../clean/times.js";
import { isUnavailable } from "../clean/unavailable.js";
import { type Column, type DateOrder, isTime } from "../dialect.js";
import {
  allOf,
  anyOf,
  cast,
  columnName,
  integer,
  listLines,
  nothing,
  nullOf,
  type Sql,
  type Statement,
  sql,
  timestamp,
  unionAll,
} from "../fragment.js";
import { checksum, countWhere, epochMicros, firstOf, matches, now, present, storable, textOf } from "../functions.js";
import { addMicros, microsOf, type Stamp, type StampRange } from "../stamp.js";
import { within } from "../store/history.js";
import type { Partition } from "./partition.js";
import { partitionTests } from "./partition.js";

/** Anything that is read past a watermark, with its columns found. */
export interface Feed {
  readonly name: string;
  /** The source or fact in the config that it belongs to. */
  readonly source: string;
  readonly relation: Sql;
  /** Only where that is many tables: those that can hold a range's rows, with some columns. */
  readonly relationIn?: ((range: StampRange, columns: readonly Column[]) => Sql) | undefined;
  readonly partition?: Partition | undefined;
  /** The stamp column, or one stamp for every row. */
  readonly stamp: Column | Stamp;
  /** Stands in where the stamp column is NULL or empty. */
  readonly stampFallback: Column | undefined;
  /** The columns to copy. */
  readonly columns: readonly Column[];
  /** The columns whose change makes a row new. */
  readonly watched: readonly Column[];
  readonly occurredAt: Column | undefined;
  readonly validTo: Column | undefined;
  readonly dateOrder: DateOrder | undefined;
  /** Microseconds. NULL where every row is always in the window, as with a vintage. */
  readonly lookback: bigint | null;
  /** Only once its window is found to have rows stamped in the future. */
  readonly horizon?: Horizon | undefined;
}

/** A window's column that holds the stamp as a timestamp. */
export const STAMP = sql`_nexus_stamp`;

function stampOf({ stamp, stampFallback, dateOrder }: Feed): Sql {
  if (typeof stamp === "string") return timestamp(stamp);
  if (!stampFallback) return timeOf(stamp, dateOrder);
  const written = stamp.kind === "text" ? present(textOf(stamp)) : columnName(stamp);
  return sql`CASE WHEN ${written} IS NULL THEN ${timeOf(stampFallback, dateOrder)} ELSE ${timeOf(stamp, dateOrder)} END`;
}

export const optionalTime = (feed: Feed, column: Column | undefined): Sql =>
  column ? timeOf(column, feed.dateOrder) : nullOf("timestamp");

export const occurredAtOf = (feed: Feed): Sql => optionalTime(feed, feed.occurredAt);

/** Literals on the bare column, which is what lets a warehouse skip old partitions. Rows with no stamp pass too. */
function inRange(feed: Feed, { from, to }: StampRange): Sql {
  const stamp = stampOf(feed);
  const exact = within(stamp, { from, to });
  if (typeof feed.stamp === "string" || (!from && !to)) return exact;
  const { kind } = feed.stamp;
  if (!isTime(kind)) return anyOf([exact, sql`${stamp} IS NULL`]);
  const column = columnName(feed.stamp);
  // A stamp may have nanoseconds, which still belong to the last microsecond.
  const upTo = (end: Stamp): Sql =>
    kind === "date"
      ? sql`${column} <= ${timestamp(end, kind)}`
      : sql`${column} < ${timestamp(addMicros(end, 1n), kind)}`;
  const bare = [...(from ? [sql`${column} >= ${timestamp(from, kind)}`] : []), ...(to ? [upTo(to)] : [])];
  const byStamp = anyOf([allOf(kind === "date" ? [...bare, exact] : bare), sql`${column} IS NULL`]);
  if (!feed.stampFallback) return byStamp;
  // An OR with another column skips no partition, so the first test keeps to the stamp.
  const byFallback = inRange({ ...feed, stamp: feed.stampFallback, stampFallback: undefined }, { from, to });
  return allOf([byStamp, anyOf([sql`${column} IS NOT NULL`, byFallback])]);
}

/** The FROM and WHERE that give a feed's rows in a range, by default all. */
export function sourceRows(feed: Feed, range: StampRange = { from: null, to: null }): Sql {
  const tests = [inRange(feed, range), ...(feed.partition ? partitionTests(feed.partition, range.from) : [])];
  return sql`
    FROM ${feed.relationIn?.(range, feed.columns) ?? feed.relation} AS source_rows
    WHERE ${allOf(tests)}`;
}

const rowChecksum = (feed: Feed, micros: Sql): Sql => checksum([cast(micros, "text"), ...feed.watched.map(textOf)]);

const micros = (stamp: Stamp | null): Sql => integer(stamp && microsOf(stamp));

const fingerprint = (part: Sql, test: Sql): Sql => sql`
  ${countWhere(test)} AS ${part}_rows,
  COALESCE(SUM(CASE WHEN ${test} THEN row_checksum END), 0) AS ${part}_checksum`;

const extent = sql`
  COUNT(micros) AS total_rows,
  COUNT(*) - COUNT(micros) AS stampless_rows,
  MIN(micros) AS lowest,
  MAX(micros) AS highest`;

export interface PolledFeed {
  readonly feed: Feed;
  readonly range: StampRange;
  readonly watermark: Stamp | null;
  /** Whether an earlier run left checksums to compare with. Without them a poll reads only the stamp. */
  readonly known: boolean;
}

function pollOne({ feed, range, watermark, known }: PolledFeed, place: number): Sql {
  const stamp = epochMicros(stampOf(feed));
  const written = typeof feed.stamp === "string" ? nullOf("text") : present(textOf(feed.stamp));
  return sql`
    SELECT
      ${integer(place)} AS feed,
      ${extent},
      ${fingerprint(sql`behind`, sql`micros <= ${micros(watermark)}`)},
      ${fingerprint(sql`ahead`, watermark ? sql`micros > ${micros(watermark)}` : sql`micros IS NOT NULL`)},
      COUNT(unreadable) AS unreadable_rows,
      SUBSTR(MIN(unreadable), 1, 60) AS unreadable_example,
      ${countWhere(sql`micros = ${epochMicros(now)}`)} AS clock_rows,
      ${epochMicros(now)} AS clock
    FROM (
      SELECT
        ${stamp} AS micros,
        CASE WHEN ${stamp} IS NULL THEN ${written} END AS unreadable,
        ${known ? rowChecksum(feed, stamp) : sql`0`} AS row_checksum
      ${sourceRows(feed, range)}
    ) AS in_window`;
}

/** Counts and checksums each feed's window, either side of its watermark. */
export const poll = (feeds: readonly PolledFeed[]): Statement => ({
  name: "poll sources",
  sql: unionAll(feeds.map(pollOne)),
});

/** The one read that a run builds on: everything after it sees the same rows. */
export const copyWindow = ({ feed, range }: Pick<PolledFeed, "feed" | "range">): Sql => sql`
  SELECT
    ${listLines([sql`${stampOf(feed)} AS ${STAMP}`, ...feed.columns.map(storable)])}
  ${sourceRows(feed, range)}`;

export const stampedAfter = (window: Sql, stamp: Stamp): Sql =>
  sql`(SELECT * FROM ${window} WHERE ${STAMP} > ${timestamp(stamp)})`;

export const stampedRows = (window: Sql): Sql => sql`(SELECT * FROM ${window} WHERE ${STAMP} IS NOT NULL)`;

export interface Window extends PolledFeed {
  readonly table: Sql;
  /** The columns in which to look for values that the loader has left out. */
  readonly fillable: readonly Column[];
  /** Those that say whether a relationship is active. */
  readonly activities: readonly Column[];
}

/** Text such as 03/04/2026, which only `date_order` can settle. */
export const AMBIGUOUS_DATE = "[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2,4}([ T,].*)?";

function surveyOne({ feed, table, watermark, fillable, activities }: Window, place: number): Sql {
  const stamp = epochMicros(STAMP);
  const absorbed = sql`micros <= ${micros(watermark)}`;
  const inLookback = (value: Sql): Sql =>
    feed.lookback === null ? sql`TRUE` : sql`${value} >= _nexus_mark - ${integer(feed.lookback)}`;
  const garbled = [feed.occurredAt, feed.validTo].flatMap((column) =>
    column ? sql`CASE WHEN ${optionalTime(feed, column)} IS NULL THEN ${present(textOf(column))} END` : [],
  );
  return sql`
    SELECT
      ${integer(place)} AS feed,
      ${extent},
      MAX(_nexus_mark) AS watermark,
      ${fingerprint(sql`old`, absorbed)},
      ${fingerprint(sql`behind`, sql`micros <= _nexus_mark AND ${inLookback(sql`micros`)}`)},
      ${fingerprint(sql`ahead`, sql`micros IS NOT NULL AND (_nexus_mark IS NULL OR micros > _nexus_mark)`)},
      MIN(CASE WHEN NOT COALESCE(${absorbed}, FALSE) THEN micros END) AS lowest_new,
      COUNT(unreadable) AS unreadable_times,
      ${countWhere(sql`has_gap`)} AS gapped_rows,
      COUNT(odd_activity) AS odd_activities,
      SUBSTR(MIN(odd_activity), 1, 60) AS activity_example,
      SUBSTR(MIN(unreadable), 1, 60) AS unreadable_example,
      SUBSTR(MIN(CASE WHEN ${matches(sql`unreadable`, AMBIGUOUS_DATE)} THEN unreadable END), 1, 60) AS ambiguous_example,
      ${epochMicros(now)} AS clock
    FROM (
      SELECT
        ${stamp} AS micros,
        _nexus_mark,
        ${firstOf(garbled, nullOf("text"))} AS unreadable,
        ${firstOf(activities.map(unreadableActivity), nullOf("text"))} AS odd_activity,
        ${anyOf(fillable.map((column) => isUnavailable(textOf(column))))} AS has_gap,
        CASE WHEN _nexus_mark IS NULL OR ${inLookback(stamp)} OR ${stamp} <= ${micros(watermark)}
          THEN ${rowChecksum(feed, stamp)}
        END AS row_checksum
      FROM ${table}
      CROSS JOIN (
        SELECT COALESCE(MAX(${stamp}), ${micros(watermark)}) AS _nexus_mark
        FROM ${table}
        WHERE ${STAMP} <= ${now}${watermark ? sql` AND ${STAMP} > ${timestamp(watermark)}` : nothing}
      ) AS next_watermark
    ) AS in_window`;
}

/** Finds each copied window's next watermark, which no future stamp can move, and what the next poll should find. */
export const survey = (windows: readonly Window[]): Statement => ({
  name: "survey windows",
  sql: unionAll(windows.map(surveyOne)),
});
