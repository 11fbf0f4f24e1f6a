import type { Sql } from "../../../sql/fragment.js";
import { storedRecords } from "../../../sql/inspect/doctor.js";
import { vanishedLongRows, vanishedWideRows } from "../../../sql/inspect/vanished.js";
import type { StampRange } from "../../../sql/stamp.js";
import type { BoundFeed } from "../read/bind.js";
import { type Intake, takeIn } from "../read/intake.js";
import { planReplay, pollFeeds } from "../read/poll.js";
import { copyWindows } from "../read/window.js";
import type { Session } from "../session.js";
import type { State } from "../store/state.js";
import { readSamples, type Sample } from "./samples.js";

const CLASSES = ["missing", "changed"];

/** Classifies what was absorbed from a source in `range`, and is not in what has now been read from it. */
export function vanishedRows(feed: BoundFeed, { batch, records, revised: [keyed] }: Intake, range: StampRange): Sql[] {
  if (keyed) return storedRecords(feed.source, range, keyed.offered);
  // Stored rows name only their source, so those of a source with several tables cannot be traced to one.
  if (feed.kind !== "source" || feed.name !== feed.source || !batch) return [];
  return [
    feed.form.form === "wide"
      ? vanishedWideRows(feed.source, batch.rows, records?.versions, range)
      : vanishedLongRows(feed.source, batch.rows, range),
  ];
}

/** An update in place moves a row past the range's end, so what seems to have vanished is looked for there too. */
export async function confirmVanished(
  session: Session,
  state: State,
  feed: BoundFeed,
  range: StampRange,
  samples: Map<string, Sample>,
): Promise<Map<string, Sample>> {
  if (feed.kind !== "source" || !range.to || !CLASSES.some((name) => samples.has(name))) return samples;
  const onwards = { from: range.from, to: null, deleteMissing: false };
  const { deliveries } = await copyWindows(session, await pollFeeds(session, [planReplay(feed, undefined, onwards)]));
  const { intake } = await takeIn(session, state, deliveries, onwards);
  const confirmed = await readSamples(session, vanishedRows(feed, intake, range));
  return new Map([...[...samples].filter(([name]) => !CLASSES.includes(name)), ...confirmed]);
}
