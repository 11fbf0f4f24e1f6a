import { setTimeout as sleep } from "node:timers/promises";
import { CLOCK_LEEWAY } from "../../../sql/clean/revision.js";
import type { Column } from "../../../sql/dialect.js";
import { type Sql, subquery } from "../../../sql/fragment.js";
import { copyWindow, stampedAfter, stampedRows, survey, type Window } from "../../../sql/read/window.js";
import { addMicros, microsOf, type Stamp } from "../../../sql/stamp.js";
import { feedTitle } from "../../config/model.js";
import type { Fields } from "../fields.js";
import { counted, some } from "../phrases.js";
import type { Session } from "../session.js";
import { fingerprintOf, type Mark } from "../store/state.js";
import type { BoundFact, BoundFeed, BoundSource } from "./bind.js";
import { type FeedFault, feedFault } from "./faults.js";
import { fillableColumns } from "./fill.js";
import {
  byFeed,
  DATE_ORDER_REMEDY,
  type Extent,
  extentOf,
  movingStamp,
  NO_ROWS,
  nullStamps,
  type Poll,
  planRead,
  pollFeeds,
  sameRows,
  stampsMoved,
} from "./poll.js";
import type { TrackedFiles } from "./tracking.js";

/** One feed's share of a run. */
export interface Delivery<Feed extends BoundFeed = BoundFeed> {
  readonly feed: Feed;
  readonly polledAt: Stamp;
  /** The watermark before the run. */
  readonly watermark: Stamp | null;
  /** The rows stamped in the future. */
  readonly futureRows: number;
  /** The copied rows that may be new, or the wide rows that a preset makes of them. */
  readonly rows: Sql;
  readonly rowCount: number;
  /** Only for a keyed source: how many of its versions are worth taking apart. */
  readonly takenRows?: number;
  /** Whether the loader has left out any value that a record had before. */
  readonly hasGaps: boolean;
  readonly from: Stamp | null;
  readonly to: Stamp | null;
  /** How far the feed is absorbed once the run commits. */
  readonly mark: Mark;
  readonly tracked: TrackedFiles | undefined;
}

type CopiedWindow = Poll & Window;

/** Copies each window once, and takes everything that the commit will say about it from that copy. */
export async function copyWindows(
  session: Session,
  polls: readonly Poll[],
): Promise<{ deliveries: Delivery[]; faults: FeedFault[] }> {
  const windows: CopiedWindow[] = [];
  const faults: FeedFault[] = [];
  for (const poll of polls) {
    session.progress(poll.feed.name);
    const { maskedReads } = session.connection.usage();
    windows.push({
      ...poll,
      table: await fixWindow(session, poll),
      fillable: fillableColumns(poll.feed),
      activities: activityColumns(poll.feed),
    });
    if (session.connection.usage().maskedReads !== maskedReads && !poll.feed.allowsMasking)
      faults.push(masked(poll.feed));
  }
  const surveyed = windows.length > 0 ? byFeed(windows, await session.query(survey(windows))) : [];
  faults.push(...surveyed.flatMap(([window, row]) => windowFaults(window, row)));
  for (const [window, row] of surveyed) {
    if (await keepsMoving(session, window, row)) faults.push(movingStamp(window.feed, window.extent.rows));
  }
  if (faults.length === 0) for (const [window, row] of surveyed) warnOf(session, window, row);
  const deliveries: Delivery[] = [];
  for (const [window, row] of surveyed) deliveries.push(await widen(session, deliveryOf(window, row)));
  return { deliveries, faults };
}

const masked = (feed: BoundFeed): FeedFault =>
  feedFault(
    feed,
    "masked_source",
    "the warehouse masked some of its values. Strangers share a masked value, and would be merged.",
    "Grant the right to read them unmasked: on BigQuery, Fine-Grained Reader on their policy tags.",
    "Or, if the mask is SHA-256 or hides no identifier, set masked: true on the source.",
  );

function activityColumns(feed: BoundFeed): Column[] {
  const form = feed.kind === "source" ? feed.form : undefined;
  if (form?.form === "wide") return form.select ? [] : form.relationships.flatMap(({ isActive }) => isActive ?? []);
  return form?.form === "relationships" ? [form.columns.get("is_active") ?? []].flat() : [];
}

/** A whole table is costly to copy, and one that cannot change need not be. */
async function fixWindow(session: Session, poll: Poll): Promise<Sql> {
  const inPlace = poll.range.from === null && (await session.connection.holdsStill?.(poll.feed.relation));
  return inPlace ? subquery(copyWindow(poll)) : session.scratch("window", copyWindow(poll));
}

/** Gives a preset's rows in wide form. Records are taken apart once, however often the rows are read. */
async function widen(session: Session, delivery: Delivery): Promise<Delivery> {
  const form = ofSource(delivery) ? delivery.feed.form : undefined;
  if (form?.form !== "wide" || !form.select) return delivery;
  const select = form.select(delivery.rows);
  return { ...delivery, rows: form.record ? await session.scratch("wide rows", select) : subquery(select) };
}

const timeColumns = ({ occurredAt, validTo }: BoundFeed): string =>
  [occurredAt, validTo].flatMap((column) => column?.name ?? []).join(" or ");

const isThisSecond = ({ highest, clock }: Extent): boolean =>
  highest?.endsWith(".000000Z") === true && Math.abs(Number(microsOf(clock) - microsOf(highest))) < 1.5e6;

/** A table that was reloaded between the poll and the copy moves once; only a third read tells it from a clock. */
async function keepsMoving(session: Session, window: CopiedWindow, row: Fields): Promise<boolean> {
  const copied = extentOf(row);
  if (window.extent.rows !== copied.rows) return false;
  // A clock that is cut to the second stands still between two quick reads.
  if (isThisSecond(copied)) await sleep(1000);
  else if (window.extent.highest === copied.highest) return false;
  const [again] = await pollFeeds(session, [window]);
  return again !== undefined && again.extent.highest !== copied.highest && stampsMoved(window.extent, again.extent);
}

function windowFaults({ feed }: CopiedWindow, row: Fields): FeedFault[] {
  const faults = row.count("stampless_rows") > 0 ? [nullStamps(feed, row.count("stampless_rows"))] : [];
  const ambiguous = row.optionalText("ambiguous_example");
  if (ambiguous !== null && !feed.dateOrder) {
    const message = `${timeColumns(feed)} holds dates such as "${ambiguous}", where day and month could be either way round.`;
    faults.push(feedFault(feed, "ambiguous_date", message, DATE_ORDER_REMEDY));
  }
  return faults;
}

function warnOf(session: Session, { feed, activities }: CopiedWindow, row: Fields): void {
  const odd = row.count("odd_activities");
  if (odd > 0) {
    session.warn(
      `${feedTitle(feed)}: ${some([...new Set(activities.map(({ name }) => name))])} says neither active nor inactive in ${counted(odd, "row")}, ` +
        `such as "${row.text("activity_example")}". It is taken as active. Give it as true or false, in the source or in a query: over it.`,
    );
  }
  const future = row.count("ahead_rows");
  if (future > 0) {
    session.warn(
      `${feedTitle(feed)}: ${counted(future, "row is", "rows are")} stamped in the future, up to ${row.stamp("highest")}. ` +
        "Such rows are absorbed, but do not move the watermark. Check the loader's clock and time zone.",
    );
  }
  const unreadable = row.count("unreadable_times");
  if (unreadable > 0) {
    session.warn(
      `${feedTitle(feed)}: ${timeColumns(feed)} cannot be read as a time in ${counted(unreadable, "row")}, ` +
        `such as "${row.text("unreadable_example")}". It is taken as absent, so the stamp stands in for when the row happened.`,
    );
  }
}

/** A read that leaves out part of the ordinary window cannot vouch for it, so it leaves the mark as it was. */
function markAfter({ feed, mark, watermark, range }: CopiedWindow, row: Fields): Mark {
  const { from } = planRead(feed, mark, null).range;
  const startsLate = range.from !== null && (from === null || range.from > from);
  const stopsShort = range.to !== null && watermark !== null && range.to < watermark;
  const blank = { kind: feed.kind, name: feed.name, origin: feed.origin, watermark, behind: NO_ROWS, ahead: NO_ROWS };
  if (startsLate || stopsShort) return mark ?? blank;
  return {
    ...blank,
    watermark: row.optionalStamp("watermark") ?? watermark,
    behind: fingerprintOf(row, "behind"),
    ahead: fingerprintOf(row, "ahead"),
  };
}

function deliveryOf(window: CopiedWindow, row: Fields): Delivery {
  const { feed, table, mark, watermark, replay } = window;
  const { rows, lowest, highest } = extentOf(row);
  const old = fingerprintOf(row, "old");
  // Where nothing has changed behind the watermark, those rows need not be offered again.
  const settled = !replay && watermark !== null && sameRows(old, mark?.behind);
  // Files that were absorbed before they were tracked are read once more, but as far as is known hold nothing new.
  const isRecheck = feed.tracking?.isUntracked && !window.hasNews;
  const futureRows = row.count("ahead_rows");
  return {
    feed:
      futureRows > 0 ? { ...feed, horizon: { from: addMicros(window.extent.clock, CLOCK_LEEWAY), watermark } } : feed,
    polledAt: window.extent.clock,
    watermark,
    futureRows,
    hasGaps: row.count("gapped_rows") > 0,
    rows: settled ? stampedAfter(table, watermark) : row.count("stampless_rows") > 0 ? stampedRows(table) : table,
    rowCount: isRecheck ? 0 : settled ? rows - old.rows : rows,
    from: settled ? row.optionalStamp("lowest_new") : lowest,
    to: highest,
    mark: markAfter(window, row),
    tracked: feed.tracking?.after(window.range.to),
  };
}

export const ofSource = (delivery: Delivery): delivery is Delivery<BoundSource> => delivery.feed.kind === "source";
export const ofFact = (delivery: Delivery): delivery is Delivery<BoundFact> => delivery.feed.kind === "fact";

export const rowsRead = (deliveries: readonly Delivery[]): number =>
  deliveries.reduce((sum, { rowCount }) => sum + rowCount, 0);
