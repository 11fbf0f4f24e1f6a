import { failure } from "../../../adapters/errors.js";
import type { Statement } from "../../../sql/fragment.js";
import { RUNS } from "../../../sql/store/ledger-tables.js";
import { fence, fenced, readRunToken, type StateChanges } from "../../../sql/store/state.js";
import type { Session } from "../session.js";
import { type Lease, overtaken } from "./lease.js";

/** Writes everything that a run changes, or nothing. */
export async function commit(
  session: Session,
  lease: Lease,
  changes: StateChanges,
  statements: readonly Statement[],
): Promise<void> {
  await lease.stopHeartbeat();
  const transaction = { fence: fence(lease.claim, changes), fenced: fenced(lease.claim), statements };
  const outcome = await session.send(
    [transaction.fence, ...statements],
    () => session.connection.commit(transaction),
    "commit",
  );
  session.windDown();
  if (outcome === "fenced_out") throw overtaken();
  if (outcome === "unknown") await settle(session, lease);
  lease.markCommitted();
}

/**
 * Returns only if the commit whose reply was lost is in the ledger. Its absence proves nothing while the commit may
 * still be running, so the lease is given up first: after that the commit cannot pass its fence.
 */
async function settle(session: Session, lease: Lease): Promise<void> {
  const runId = lease.claim.lastRunId + 1;
  const committedBy = async () => (await session.query(readRunToken(runId)))[0]?.text("run_token");
  let token: string | undefined;
  let fencedOff = false;
  try {
    token = await committedBy();
    if (token === undefined) {
      fencedOff = (await lease.free()) && lease.claim.token !== null;
      token = await committedBy();
    }
  } catch {
    // The outcome stays unknown, unless the lease was freed.
  }
  if (token === session.token) return;
  if (token !== undefined) throw overtaken();
  if (fencedOff)
    throw failure(
      "commit_failed",
      "The commit got no reply, and the ledger shows that nothing was committed.",
      "Run again.",
    );
  throw failure(
    "unknown_outcome",
    `The commit of run ${runId} got no reply, so its outcome is unknown. It is either whole or absent.`,
    `To learn which, see whether \`nexus status\` lists run ${runId}, or look for run_token ${session.token} in ${RUNS.name}.`,
    "Running again is safe either way.",
  );
}
