import type { TableDefinition } from "../../../sql/dialect.js";
import type { Sql } from "../../../sql/fragment.js";
import { anyOf, integer, sql } from "../../../sql/fragment.js";
import { key } from "../../../sql/functions.js";
import { RECORD_STORE } from "../../../sql/read/record-store.js";
import { turnedVersions } from "../../../sql/read/withdraw.js";
import { countRows, isIn, where } from "../../../sql/relations.js";
import type { TableChange } from "../../../sql/store/change.js";
import { rankAgain, retractVersions, tallyChanges } from "../../../sql/store/retract.js";
import type { Keyed } from "../../../sql/store/source-versions.js";
import { hasTurned, heldVersionsOf, rowsOfVersions, versionStore } from "../../../sql/store/source-versions.js";
import { RECORDS } from "../../../sql/store/tables.js";
import type { Store } from "../../../sql/store/versions.js";
import { CHANGES, storeVersions } from "../../../sql/store/versions.js";
import { Session } from "../session.js";
import type { Withdrawal } from "./withdraw.js";
import { changing, dropRows, followVersions } from "./withdraw.js";

// Takes stored versions back, for an undo and for a repair, so that the ones before them are served again.

/** A scratch table of versions to retract, and the change that does so. */
export interface Retraction {
  readonly versions: Sql;
  readonly count: number;
  readonly change: TableChange;
}

export async function prepareRetraction(session: Session, table: TableDefinition, select: Sql): Promise<Retraction> {
  const versions = await session.scratch("retracted versions", select);
  const counts = (await session.one(countRows({ retracted: versions, staying: where(versions, sql`stays`) }))).counts([
    "retracted",
    "staying",
  ]);
  return { versions, count: counts.retracted, change: retractVersions(table, versions, counts) };
}

async function rerank(session: Session, store: Store, held: Sql, retracted: Sql, runId: number) {
  const versions = await session.scratch("versions ranked again", rankAgain(store, held, retracted, runId));
  const tally = await session.one(tallyChanges(versions));
  return { versions, changes: storeVersions(store, versions, tally.counts(CHANGES)) };
}

export async function retractRecords(
  session: Session,
  before: Withdrawal,
  { versions, count, change }: Retraction,
  runId: number,
): Promise<Withdrawal> {
  if (count === 0) return before;
  const after = changing(before, change);
  return changing(after, ...(await rerank(session, RECORD_STORE, after.tables.read(RECORDS), versions, runId)).changes);
}

/** A keyed source's rows and records go with their versions. */
export async function retractSourceVersions(
  session: Session,
  before: Withdrawal,
  keyed: Keyed,
  { versions, count, change }: Retraction,
  runId: number,
  /** No run before this one wrote a row of theirs, which spares a scan of the older rows. */
  since = 0,
): Promise<Withdrawal> {
  if (count === 0) return before;
  const gone = where(versions, sql`NOT stays`);
  const rows = await session.scratch(
    "rows of retracted versions",
    sql`SELECT * FROM ${rowsOfVersions(before.tables, gone, since > 0 ? sql`run_id >= ${integer(since)}` : undefined)} AS r`,
  );
  const records = sql`(SELECT ${key(sql`payload_hash`)} AS probe_key, payload_hash AS record_key FROM ${gone} AS v)`;
  const after = changing(await dropRows(session, before, rows), change, {
    table: RECORDS,
    remove: { rows: records, on: ["probe_key", "record_key"] },
  });
  const ranked = await rerank(session, versionStore(keyed), heldVersionsOf(keyed, after.tables), versions, runId);
  // Where only the current version links, one that is put back links as of its former stamp.
  const isPutBack = keyed.keepsFormerLinks ? sql`FALSE` : isIn("payload_hash", versions);
  const turned = turnedVersions(keyed, ranked.versions, anyOf([hasTurned(keyed), isPutBack]));
  return followVersions(session, changing(after, ...ranked.changes), [turned], runId);
}
