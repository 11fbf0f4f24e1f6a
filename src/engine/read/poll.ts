import { AMBIGUOUS_DATE, type PolledFeed, poll } from "../../../sql/read/window.js";
import { addMicros, microsOf, type Stamp, type StampRange } from "../../../sql/stamp.js";
import type { Fields } from "../fields.js";
import { counted } from "../phrases.js";
import type { Session } from "../session.js";
import { type Fingerprint, fingerprintOf, type Mark } from "../store/state.js";
import type { BoundFeed } from "./bind.js";
import { type FeedFault, feedFault } from "./faults.js";

export interface PlannedRead extends PolledFeed {
  readonly feed: BoundFeed;
  readonly mark: Mark | undefined;
  /** Whether every row of the range is offered, even those known to be absorbed. */
  readonly replay: boolean;
}

/** What one read of a window found. */
export interface Extent {
  readonly rows: number;
  readonly lowest: Stamp | null;
  readonly highest: Stamp | null;
  readonly clock: Stamp;
}

export interface Poll extends PlannedRead {
  readonly extent: Extent;
  readonly hasNews: boolean;
  /** Whether the news is at or behind the watermark, or beyond it. */
  readonly lateNews: boolean;
  readonly freshNews: boolean;
  readonly pendingRows: number;
  readonly faults: readonly FeedFault[];
}

export const extentOf = (row: Fields): Extent => ({
  rows: row.count("total_rows"),
  lowest: row.optionalStamp("lowest"),
  highest: row.optionalStamp("highest"),
  clock: row.stamp("clock"),
});

export const sameRows = (a: Fingerprint, b: Fingerprint | undefined): boolean =>
  a.rows === b?.rows && a.checksum === b.checksum;

export const NO_ROWS: Fingerprint = { rows: 0, checksum: "0" };

/** A feed is read from `watermark - lookback`, or from its start if it is new or now points at other rows. Every row of an unread file is news. */
export function planRead(feed: BoundFeed, stored: Mark | undefined, until: Stamp | null): PlannedRead {
  const mark = stored?.origin === feed.origin ? stored : undefined;
  const watermark = mark?.watermark ?? null;
  if (feed.tracking && !feed.tracking.isUntracked) {
    const blank = mark && { ...mark, behind: NO_ROWS, ahead: NO_ROWS };
    return { feed, mark: blank, watermark, known: false, range: { from: feed.tracking.from, to: until }, replay: true };
  }
  const from = watermark && feed.lookback !== null ? addMicros(watermark, -feed.lookback) : null;
  return { feed, mark, watermark, known: mark !== undefined, range: { from, to: until }, replay: false };
}

/** For a repair or a check-up. It looks in every partition, for what runs have skipped. */
export const planReplay = (feed: BoundFeed, stored: Mark | undefined, range: StampRange): PlannedRead => ({
  ...planRead({ ...feed, partition: feed.partition && { ...feed.partition, slack: null } }, stored, null),
  known: false,
  range,
  replay: true,
});

/** Pairs each read with its row of a statement that gives one per feed. */
export function byFeed<Read extends PolledFeed>(
  reads: readonly Read[],
  rows: readonly Fields[],
): (readonly [Read, Fields])[] {
  return reads.flatMap((read, place) =>
    rows.filter((row) => row.count("feed") === place).map((row) => [read, row] as const),
  );
}

export async function pollFeeds(session: Session, reads: readonly PlannedRead[]): Promise<Poll[]> {
  if (reads.length === 0) return [];
  // The stored checksum reaches the watermark, so the poll must too, even when --until lies before it.
  const widened = reads.map((read) => {
    const { from, to } = read.range;
    return !read.replay && to && read.watermark && to < read.watermark
      ? { ...read, range: { from, to: read.watermark } }
      : read;
  });
  return byFeed(reads, await session.query(poll(widened))).map(([read, row]) => {
    const behind = fingerprintOf(row, "behind");
    const ahead = fingerprintOf(row, "ahead");
    const { mark } = read;
    const changedBehind = behind.rows > 0 && !sameRows(behind, mark?.behind);
    const changedAhead = ahead.rows > 0 && !sameRows(ahead, mark?.ahead);
    const grown = (now: Fingerprint, before: Fingerprint | undefined): number => now.rows - (before?.rows ?? 0);
    // Counts cannot show a row that took another's place, so any change that is not a pure loss counts as one row.
    const late = changedBehind && grown(behind, mark?.behind) >= 0 ? grown(behind, mark?.behind) || 1 : 0;
    const fresh = !changedAhead ? 0 : grown(ahead, mark?.ahead) > 0 ? grown(ahead, mark?.ahead) : ahead.rows;
    return {
      ...read,
      extent: extentOf(row),
      hasNews: changedBehind || changedAhead,
      lateNews: changedBehind,
      freshNews: changedAhead,
      pendingRows: late + fresh,
      faults: stampFaults(read.feed, row),
    };
  });
}

const stampName = (feed: BoundFeed): string => (typeof feed.stamp === "string" ? "vintage" : feed.stamp.name);

export const DATE_ORDER_REMEDY =
  "Say how to read dates such as 03/04/2026 with date_order: dmy or date_order: mdy on the source.";

const fallbackRemedy = (stamp: string): string =>
  `Or name a column to stand in for those rows, with ingested_at_fallback: ${stamp.toLowerCase() === "load_tstamp" ? "collector_tstamp" : "COLUMN"}.`;

export const nullStamps = (feed: BoundFeed, rows: number): FeedFault => ({
  rows,
  ...feedFault(
    feed,
    "null_stamp",
    `${stampName(feed)} is NULL or empty in ${counted(rows, "row")}.`,
    "Give those rows the time at which they were loaded, or name another column with ingested_at:. Without a stamp nexus cannot tell whether a row is new.",
    ...(feed.stampFallback ? [] : [fallbackRemedy(stampName(feed))]),
  ),
});

export const movingStamp = (feed: BoundFeed, rows: number): FeedFault => ({
  rows,
  ...feedFault(
    feed,
    "moving_stamp",
    `${stampName(feed)} changes from one read to the next, as now() in a view does (${counted(rows, "row")} in the window).`,
    "Store the load time in the table when a row is loaded, or give the whole source a date with vintage:.",
  ),
});

function stampFaults(feed: BoundFeed, row: Fields): FeedFault[] {
  const faults: FeedFault[] = [];
  const unreadable = row.count("unreadable_rows");
  const absent = row.count("stampless_rows") - unreadable;
  if (absent > 0) faults.push(nullStamps(feed, absent));
  if (unreadable > 0) {
    const example = row.text("unreadable_example");
    const ambiguous = !feed.dateOrder && new RegExp(`^${AMBIGUOUS_DATE}$`).test(example);
    const remedy = ambiguous
      ? DATE_ORDER_REMEDY
      : "Write stamps as times such as 2026-01-31 14:00:00, or name another column with ingested_at:.";
    const message = `${stampName(feed)} cannot be read as a time in ${counted(unreadable, "row")}, such as "${example}".`;
    faults.push({ ...feedFault(feed, "unreadable_stamp", message, remedy), rows: unreadable });
  }
  if (row.count("clock_rows") > 0) faults.push(movingStamp(feed, row.count("clock_rows")));
  return faults;
}

/**
 * Whether the same rows came back with other stamps. A busy table that is updated in place moves its highest stamp
 * too, but neither moves its lowest along with it nor keeps in step with the clock.
 */
export function stampsMoved(first: Extent, second: Extent): boolean {
  if (first.rows !== second.rows || !first.highest || !second.highest || first.highest === second.highest) return false;
  const age = (extent: Extent, highest: Stamp): bigint => microsOf(extent.clock) - microsOf(highest);
  const drift = age(second, second.highest) - age(first, first.highest);
  return first.lowest !== second.lowest || Math.abs(Number(drift)) < 1000;
}
