import type { Sql } from "../../../sql/fragment.js";
import { integer, sql, unionAll } from "../../../sql/fragment.js";
import { batchOf, isFresh } from "../../../sql/read/batch.js";
import type { KeyedForm } from "../../../sql/read/form.js";
import { isTaken, keyedRows, offerVersions, rivalCells, rowsOf, tallySource } from "../../../sql/read/keyed.js";
import { keyCells } from "../../../sql/read/keys.js";
import { rejectedRecords } from "../../../sql/read/records.js";
import { cellsOfVersions } from "../../../sql/read/stored-cells.js";
import { isNewlyRejected, rivalsIn } from "../../../sql/read/tally.js";
import { turnedVersions } from "../../../sql/read/withdraw.js";
import { countRows, where } from "../../../sql/relations.js";
import type { TableChange } from "../../../sql/store/change.js";
import { VERSION_HISTORY } from "../../../sql/store/history.js";
import { rankVersions } from "../../../sql/store/ranking.js";
import { asStored } from "../../../sql/store/rows.js";
import type { Keyed } from "../../../sql/store/source-versions.js";
import { heldVersionsOf, links, versionStore } from "../../../sql/store/source-versions.js";
import { ROWS } from "../../../sql/store/tables.js";
import { SOURCE_VERSIONS } from "../../../sql/store/version-tables.js";
import { CHANGES, hashVersions, isSound, offeredKeys, storeVersions } from "../../../sql/store/versions.js";
import { inStep } from "../ask.js";
import { Session } from "../session.js";
import { storedNear } from "../store/history.js";
import type { State } from "../store/state.js";
import { nextRunId } from "../store/state.js";
import type { ReadBatch } from "./batch.js";
import type { BoundSource } from "./bind.js";
import { fillGaps } from "./fill.js";
import type { Replay } from "./intake.js";
import { screenUndone } from "./undone.js";
import { refuseUnreadable, warnOfRows } from "./version-faults.js";
import type { Delivery } from "./window.js";

/** One keyed source's share of a run, once its versions are ranked. */
export interface Revised {
  readonly keyed: Keyed;
  /** With only the rows that are worth taking apart. */
  readonly delivery: Delivery<BoundSource>;
  /** Every version that the source offers, as `hashVersions` gives them. */
  readonly offered: Sql;
  /** Every version that was looked at, ranked. */
  readonly versions: Sql;
  readonly passedOver: Sql | undefined;
  readonly changes: readonly TableChange[];
  /** Each of these is absent where it has no rows. The stored versions that start or stop linking, */
  readonly turned: Sql | undefined;
  /** those that are taken apart although they do not link, */
  readonly unlinking: Sql | undefined;
  /** and the records of the rows that are set aside. */
  readonly rejected: Sql | undefined;
}

/** Puts a keyed source's rows through the merge that facts use. */
export async function reviseSource(
  session: Session,
  base: State,
  delivery: Delivery<BoundSource>,
  form: KeyedForm,
  replay: Replay | undefined,
): Promise<Revised> {
  const { feed } = delivery;
  const { keys } = form;
  const { tables } = base;
  const runId = nextRunId(base);
  const keyed = keys.keyed;
  const store = versionStore(keyed);
  const stored = heldVersionsOf(keyed, tables);
  const filled = await fillGaps(session, delivery, keyCells(feed, keys, feed.source), (columns, probeKeys) =>
    cellsOfVersions(form, columns, where(stored, sql`${isSound} AND probe_key IN (${probeKeys})`), tables),
  );
  const rows = await session.scratch("keyed rows", keyedRows(feed, keys, filled));
  const offered = hashVersions(store, offerVersions(feed, keys, rows));
  const screened = await screenUndone(session, tables, { store, rows: offered, held: stored }, replay?.readsUndone);
  const [near] = tables.isEmpty(SOURCE_VERSIONS)
    ? []
    : await inStep(session, storedNear(VERSION_HISTORY, offeredKeys(offered)));
  const held = near && { rows: heldVersionsOf(keyed, tables, near), revisit: [] };
  const versions = await session.scratch(
    "source versions",
    rankVersions(store, { rows: screened.rows, isScrubbed: false }, held, runId),
  );

  const taking = tables.isEmpty(ROWS) ? "all" : replay ? "linking" : "news";
  const tally = await session.one(tallySource(keyed, versions, taking, runId));
  refuseUnreadable(feed, keys, tally);
  const columns = [...new Set(keys.payload.flatMap((column) => column ?? []))];
  await warnOfRows(session, feed, keys, tally, {
    columns,
    cells: rivalCells(form, columns, rows, rivalsIn(versions, runId), tables),
  });

  const taken = where(versions, isTaken(keyed, taking));
  const ifAny = (count: number, select: Sql) => (count > 0 ? select : undefined);
  return {
    keyed,
    delivery: { ...delivery, rows: rowsOf(feed, keyed, rows, taken), takenRows: tally.count("taken") },
    offered,
    versions,
    passedOver: screened.passedOver,
    changes: [...screened.changes, ...storeVersions(store, versions, tally.counts(CHANGES))],
    turned: ifAny(tally.count("turned"), turnedVersions(keyed, versions)),
    unlinking: ifAny(tally.count("unlinking"), sql`SELECT payload_hash FROM ${taken} AS v WHERE NOT (${links(keyed)})`),
    rejected: ifAny(
      tally.count("null_keys") + tally.count("conflicts"),
      rejectedRecords(feed, rowsOf(feed, keyed, rows, where(versions, isNewlyRejected(runId)))),
    ),
  };
}

/** Takes the rows of the `unlinking` versions out of a batch, and stores them as withdrawn. */
export async function setAside(
  session: Session,
  batch: ReadBatch,
  unlinking: readonly Sql[],
  runId: number,
): Promise<ReadBatch> {
  if (unlinking.length === 0) return batch;
  const isUnlinking = sql`COALESCE(record_version, '') IN (${unionAll(unlinking)})`;
  const former = where(batch.rows, sql`${isFresh} AND ${isUnlinking}`);
  const count = (await session.one(countRows({ former }))).count("former");
  return {
    ...batch,
    rows: await session.scratch("linking rows", batchOf(where(batch.rows, sql`NOT ${isUnlinking}`), {})),
    freshRows: batch.freshRows - count,
    tables: batch.tables.with({
      table: ROWS,
      add: { rows: asStored(former, { withdrawn_run_id: integer(runId) }), count },
    }),
  };
}
