import type { Stamp } from "../../../sql/stamp.js";
import { readRuns } from "../../../sql/store/state.js";
import type { Session } from "../session.js";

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
  readonly reason: string | null;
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
    reason: row.optionalText("reason"),
  }));
}
