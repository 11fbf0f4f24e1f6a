import { derive } from "./derive/derive.js";
import { adoptProfileRules, restoreObjects } from "./derive/objects.js";
import { checkMetrics, deriveProfiles } from "./derive/profiles.js";
import { formatCount } from "./phrases.js";
import type { Batch } from "./read/batch.js";
import { admit } from "./resolve/admit.js";
import type { Delta, Resolution } from "./resolve/delta.js";
import { assignIds, describeMoves } from "./resolve/ids.js";
import { group } from "./resolve/limits.js";
import { scopeOf } from "./resolve/scope.js";
import { findExcess, guardThresholds, warnOfCommit, warnOfPreview } from "./resolve/thresholds.js";
import { idleResult, type Review, type RunResult, resultOf } from "./result.js";
import { Session } from "./session.js";
import { guardRun } from "./store/guards.js";
import { Lease } from "./store/lease.js";
import { loadState, nextRunId, type State } from "./store/state.js";
import { commitRun, type Purpose, rulesOfRun, type WorkedRun } from "./write.js";

export const STEPS = {
  poll: "Look for new rows",
  stage: "Stage",
  resolve: "Resolve",
  facts: "Match facts",
  profiles: "Update profiles",
  commit: "Commit",
};

/** A command that changes the tables. Operations differ only in what they gather. */
export interface Operation extends Purpose {
  /** Those that it shows before `resolve`. */
  readonly steps?: readonly string[];
  readonly acceptLostLog?: boolean | undefined;
  /** Looks, and writes nothing. */
  readonly plan: (state: State) => Promise<Plan>;
  /** Looks at the run once it is worked out, before the commit. */
  readonly review?: Reviewer | undefined;
}

export interface Reviewer {
  readonly steps: readonly string[];
  /** `found` is the state as the run found it. */
  readonly of: (run: WorkedRun, delta: Delta, found: State) => Promise<Review>;
}

export interface Mode {
  readonly dryRun: boolean;
  /** Commit although the run passes a threshold of `fail_if`. */
  readonly acceptThresholds?: boolean | undefined;
}

export interface Plan {
  /** What the run builds on: the state as it was found, or that state `afresh`. */
  readonly base: State;
  /** Absent where there is nothing to do. */
  readonly gather?: (() => Promise<Delta>) | undefined;
  /** Only where that may turn out once all is gathered. */
  readonly isIdle?: (run: WorkedRun) => boolean;
}

export async function runPipeline(session: Session, operation: Operation, mode: Mode): Promise<RunResult> {
  const { dryRun } = mode;
  const found = await loadState(session);
  guardRun(session, found, operation.kind, operation.acceptLostLog);
  session.plan([
    ...(operation.steps ?? []),
    STEPS.resolve,
    STEPS.facts,
    ...(operation.review?.steps ?? []),
    STEPS.profiles,
    STEPS.commit,
  ]);
  const { base, gather, isIdle } = await operation.plan(found);
  if (!gather) {
    if (!dryRun) await restoreObjects(session, found, base.rules);
    return idleResult(session, operation, found, dryRun);
  }
  const judged = { ...mode, kind: operation.kind };
  const decide = async () => {
    const delta = await gather();
    const run = await workOut(session, base, delta);
    await checkMetrics(session, rulesOfRun(session, run), found.rules);
    const excess = await findExcess(session, operation.kind, base, delta, run.resolution);
    if (excess) (dryRun ? warnOfPreview : guardThresholds)(session, judged, excess);
    return { run, excess, review: await operation.review?.of(run, delta, found) };
  };
  if (dryRun) {
    const { run, review } = await decide();
    if (run.intake === undefined && operation.kind === "incremental")
      session.warn("The rules for profiles have changed. The next run works out every profile again.");
    return isIdle?.(run)
      ? idleResult(session, operation, found, true)
      : resultOf(session, operation, run, "dry_run", review);
  }
  return Lease.during(session, found, async (lease) => {
    const { run: decided, excess, review } = await decide();
    const rules = rulesOfRun(session, decided);
    const update = () => deriveProfiles(session, decided, rules);
    const run = {
      ...decided,
      profiles: await session.step(STEPS.profiles, update, ({ changed }) => `${formatCount(changed)} changed`),
    };
    if (isIdle?.(run)) {
      await adoptProfileRules(session, lease, found, rules);
      return idleResult(session, operation, found, false);
    }
    const commitIt = () => commitRun(session, lease, operation, found, run);
    await session.step(STEPS.commit, commitIt, () => `run ${nextRunId(base)}`);
    if (excess) warnOfCommit(session, judged, base, excess);
    return resultOf(session, operation, run, "committed", review);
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
  const { intake, receipts, withdrawnRows } = delta;
  return { base, intake, receipts, withdrawnRows, resolution, ...derived };
}
