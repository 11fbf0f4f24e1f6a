import { derive } from "./derive/derive.js";
import { restoreObjects } from "./derive/objects.js";
import type { Batch } from "./read/batch.js";
import { admit } from "./resolve/admit.js";
import type { Delta, Resolution } from "./resolve/delta.js";
import { assignIds, describeMoves } from "./resolve/ids.js";
import { group } from "./resolve/limits.js";
import { scopeOf } from "./resolve/scope.js";
import { idleResult, type RunResult, resultOf } from "./result.js";
import { Session } from "./session.js";
import { guardRun } from "./store/guards.js";
import { Lease } from "./store/lease.js";
import { loadState, nextRunId, type State } from "./store/state.js";
import { commitRun, type Purpose, type WorkedRun } from "./write.js";

export const STEPS = {
  poll: "Look for new rows",
  stage: "Stage",
  resolve: "Resolve",
  facts: "Match facts",
  commit: "Commit",
};

/** A command that changes the tables. Operations differ only in what they gather. */
export interface Operation extends Purpose {
  /** Those that it shows before `resolve`. */
  readonly steps?: readonly string[];
  readonly acceptLostLog?: boolean | undefined;
  /** Looks, and writes nothing. */
  readonly plan: (state: State) => Promise<Plan>;
}

export interface Plan {
  /** What the run builds on: the state as it was found, or that state `afresh`. */
  readonly base: State;
  /** Absent where there is nothing to do. */
  readonly gather?: (() => Promise<Delta>) | undefined;
}

export async function runPipeline(session: Session, operation: Operation, dryRun: boolean): Promise<RunResult> {
  const found = await loadState(session);
  guardRun(session, found, operation.kind, operation.acceptLostLog);
  session.plan([...(operation.steps ?? []), STEPS.resolve, STEPS.facts, STEPS.commit]);
  const { base, gather } = await operation.plan(found);
  if (!gather) {
    if (!dryRun) await restoreObjects(session, found, base.rules);
    return idleResult(session, operation, found, dryRun);
  }
  if (dryRun) return resultOf(session, operation, await workOut(session, base, await gather()), "dry_run");
  return Lease.during(session, found, async (lease) => {
    const run = await workOut(session, base, await gather());
    const commitIt = () => commitRun(session, lease, operation, found, run);
    await session.step(STEPS.commit, commitIt, () => `run ${nextRunId(base)}`);
    return resultOf(session, operation, run, "committed");
  });
}

/** Decides everything and writes nothing. Each step adds its changes to `tables`, and reads those of the steps before. */
export async function workOut(session: Session, base: State, delta: Delta): Promise<WorkedRun> {
  const { batch } = delta;
  const resolve = async (rows: Batch): Promise<Resolution> => {
    const admitted = await admit(session, base, rows, delta.tables);
    const scope = await scopeOf(session, base, admitted, delta);
    const groups = await group(session, scope);
    const moves = await assignIds(session, base, { scope, groups }, delta.prior);
    return { ...moves, scope, quarantined: admitted.quarantined };
  };
  const resolution = batch && (await session.step(STEPS.resolve, () => resolve(batch), describeMoves));
  const derived = await derive(session, base, delta, resolution, STEPS.facts);
  return { base, intake: delta.intake, receipts: delta.receipts, resolution, ...derived };
}
