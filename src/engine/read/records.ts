import { type Sql, sql, unionAll } from "../../../sql/fragment.js";
import { keyedForm } from "../../../sql/read/form.js";
import { RECORD_STORE } from "../../../sql/read/record-store.js";
import { offerRecords, tallyRecords } from "../../../sql/read/records.js";
import type { TableChange } from "../../../sql/store/change.js";
import { RECORD_HISTORY } from "../../../sql/store/history.js";
import { rankFirstVersions, rankVersions } from "../../../sql/store/ranking.js";
import { RECORDS } from "../../../sql/store/tables.js";
import { CHANGES, hashedColumns, hashVersions, offeredKeys, storeVersions } from "../../../sql/store/versions.js";
import type { Asking } from "../ask.js";
import { Fields, sortRows } from "../fields.js";
import { counted } from "../phrases.js";
import { Session } from "../session.js";
import { storedNear } from "../store/history.js";
import { nextRunId, type State } from "../store/state.js";
import type { BoundSource } from "./bind.js";
import type { ScrubbedRows } from "./erase.js";
import { scrubRecords } from "./erase.js";
import type { Passage } from "./stage.js";
import { screenUndone } from "./undone.js";
import type { Delivery } from "./window.js";

export interface RecordMerge {
  readonly versions: Sql;
  readonly traitNames: readonly string[];
  /** Every version that the sources offer, as `hashVersions` gives them. */
  readonly offered: Sql;
  readonly changes: readonly TableChange[];
}

interface RecordPassage extends Passage {
  /** The identifier rows that came with the records, where erasure has been through them. */
  readonly rows: ScrubbedRows | undefined;
  /** The records of the rows that keyed sources have set aside, and have warned of. */
  readonly rejected: readonly Sql[];
}

const MAX_TALLY_ROWS = 20_000;

/** Events, traits and relationship declarations, through the keyed merge that facts use. */
export async function* mergeRecords(
  session: Session,
  base: State,
  deliveries: readonly Delivery<BoundSource>[],
  { erasure, readsUndone, ...passage }: RecordPassage,
): Asking<RecordMerge | undefined> {
  const selects = [
    ...deliveries.flatMap(({ feed, rows }) => offerRecords(feed, feed.form, rows, session.config.identifiers)),
    ...passage.rejected,
  ];
  if (selects.length === 0) return undefined;
  session.progress("events, traits and relationships");
  const all = hashVersions(RECORD_STORE, unionAll(selects));
  const isFirst = base.tables.isEmpty(RECORDS);
  // Ranking names it a dozen times, and so many copies of a union can be more than a planner takes.
  const stored = isFirst
    ? await session.scratch("offered records", all)
    : selects.length > 1 && (await session.storeStep("offered records", all));
  const offered = stored ? sql`SELECT * FROM ${stored}` : all;
  const offer = { store: RECORD_STORE, rows: offered, held: base.tables.read(RECORDS) };
  const { rows: select, changes } = await screenUndone(session, base.tables, offer, readsUndone);
  const columns = hashedColumns(RECORD_STORE);
  const scrubbed = erasure && (await scrubRecords(session, erasure, { select, columns }, passage.rows));
  const rows = scrubbed?.versions ?? select;
  const near = isFirst ? undefined : yield* storedNear(RECORD_HISTORY, offeredKeys(rows));
  const held = near && { rows: base.tables.read(RECORDS, near), revisit: [] };
  const first = isFirst ? rankFirstVersions(RECORD_STORE, rows, nextRunId(base)) : undefined;
  const ranked = await session.scratch(
    "records",
    first?.contested ?? rankVersions(RECORD_STORE, { rows, isScrubbed: scrubbed !== undefined }, held, nextRunId(base)),
  );
  const versions = first?.all(ranked) ?? ranked;
  const tally = sortRows(yield tallyRecords(versions, MAX_TALLY_ROWS), "kind", "label", "source");
  const unkeyed = deliveries.flatMap(({ feed }) => (keyedForm(feed.form) ? [] : feed.source));
  for (const row of tally.filter((counts) => counts.text("kind") === "rejected" && counts.count("new_rows") > 0)) {
    if (!unkeyed.includes(row.text("source"))) continue;
    session.warn(
      `Source ${row.text("source")}: ${counted(row.count("new_rows"), "record")} went to nexus_rejected_rows, as ${row.text("label")}.`,
    );
  }
  return {
    versions,
    traitNames: tally.flatMap((row) => (row.text("kind") === "trait" ? row.text("label") : [])),
    offered,
    changes: [...changes, ...storeVersions(RECORD_STORE, versions, (tally[0] ?? new Fields({})).counts(CHANGES))],
  };
}
