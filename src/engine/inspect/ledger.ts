import type { Stamp } from "../../../sql/stamp.js";
import { READS, RUNS } from "../../../sql/store/ledger-tables.js";
import { readFeedsSince, readRuns } from "../../../sql/store/state.js";
import type { Session } from "../session.js";
import type { State } from "../store/state.js";

export interface LedgerEntry {
  readonly run_id: number;
  readonly epoch: number | null;
  readonly kind: string;
  readonly outcome: string;
  readonly finished_at: Stamp;
  readonly rows_read: number;
  readonly born: number;
  readonly accreted: number;
  readonly merged: number;
  readonly repointed: number;
  readonly split: number;
  readonly removed: number;
  readonly reason: string | null;
  /** Only for an undo: the run that it took back. */
  readonly undone_run_id: number | null;
}

/** The `limit` runs up to and including `upTo`, latest first. */
export async function readLedger(session: Session, upTo: number, limit: number): Promise<LedgerEntry[]> {
  return (await session.query(readRuns(upTo, limit))).map((row) => ({
    run_id: row.count("run_id"),
    epoch: row.optionalCount("epoch"),
    kind: row.text("kind"),
    outcome: row.text("outcome"),
    finished_at: row.stamp("finished_at"),
    rows_read: row.count("rows_read"),
    born: row.count("born"),
    accreted: row.count("accreted"),
    merged: row.count("merged"),
    repointed: row.count("repointed"),
    split: row.count("split"),
    removed: row.count("removed"),
    reason: row.optionalText("reason"),
    undone_run_id: row.optionalCount("undone_run_id"),
  }));
}

export interface RecentRun extends LedgerEntry {
  /** The sources and facts that it read. */
  readonly sources: readonly { readonly name: string; readonly kind: string; readonly rows_read: number }[];
}

export async function readRecentRuns(
  session: Session,
  { lastRunId, catalog }: State,
  limit: number,
): Promise<RecentRun[]> {
  if (lastRunId === 0 || !catalog.has(RUNS.name)) return [];
  const runs = await readLedger(session, lastRunId, limit);
  const reads = catalog.has(READS.name) ? await session.query(readFeedsSince(lastRunId - limit)) : [];
  return runs.map((run) => ({
    ...run,
    sources: reads
      .filter((row) => row.count("run_id") === run.run_id)
      .map((row) => ({ name: row.text("source"), kind: row.text("kind"), rows_read: row.count("rows_read") })),
  }));
}
