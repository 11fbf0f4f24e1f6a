import type { Erasure } from "../../../sql/clean/erasure.js";
import { type Sql, unionAll } from "../../../sql/fragment.js";
import { offerRecords, RECORD_STORE, tallyRecords } from "../../../sql/read/records.js";
import type { TableChange } from "../../../sql/store/change.js";
import { RECORD_HISTORY } from "../../../sql/store/history.js";
import { rankVersions } from "../../../sql/store/ranking.js";
import { RECORDS } from "../../../sql/store/tables.js";
import { hashedColumns, hashVersions, offeredKeys, storeVersions } from "../../../sql/store/versions.js";
import { counted } from "../phrases.js";
import { Session } from "../session.js";
import { storedNear } from "../store/history.js";
import { nextRunId, type State } from "../store/state.js";
import type { BoundSource } from "./bind.js";
import type { ScrubbedRows } from "./erase.js";
import { scrubRecords } from "./erase.js";
import type { Delivery } from "./window.js";

export interface RecordMerge {
  readonly versions: Sql;
  readonly traitNames: readonly string[];
  readonly change: TableChange;
}

const MAX_TALLY_ROWS = 20_000;

/** Events, traits and relationship declarations, through the keyed merge that facts use. */
export async function mergeRecords(
  session: Session,
  base: State,
  deliveries: readonly Delivery<BoundSource>[],
  erasing: { readonly erasure: Erasure; readonly rows: ScrubbedRows | undefined } | undefined,
): Promise<RecordMerge | undefined> {
  const offered = deliveries.flatMap(({ feed, rows }) =>
    offerRecords(feed, feed.form, rows, session.config.identifiers),
  );
  if (offered.length === 0) return undefined;
  session.progress("events, traits and relationships");
  const select = hashVersions(RECORD_STORE, unionAll(offered));
  const columns = hashedColumns(RECORD_STORE);
  const scrubbed = erasing && (await scrubRecords(session, erasing.erasure, { select, columns }, erasing.rows));
  const rows = scrubbed?.versions ?? select;
  const near = base.tables.isEmpty(RECORDS) ? undefined : await storedNear(session, RECORD_HISTORY, offeredKeys(rows));
  const held = near && { rows: base.tables.read(RECORDS, near), revisit: [] };
  const versions = await session.scratch(
    "records",
    rankVersions(RECORD_STORE, { rows, isScrubbed: scrubbed !== undefined }, held, nextRunId(base)),
  );
  const tally = await session.query(tallyRecords(versions, MAX_TALLY_ROWS));
  for (const row of tally.filter((counts) => counts.text("kind") === "rejected" && counts.count("new_rows") > 0)) {
    session.warn(
      `Source ${row.text("source")}: ${counted(row.count("new_rows"), "record")} went to nexus_rejected_rows, as ${row.text("label")}.`,
    );
  }
  return {
    versions,
    traitNames: tally.flatMap((row) => (row.text("kind") === "trait" ? row.text("label") : [])),
    change: storeVersions(
      RECORD_STORE,
      versions,
      tally[0]?.count("all_changed") ?? 0,
      tally[0]?.count("all_replaced") ?? 0,
    ),
  };
}
