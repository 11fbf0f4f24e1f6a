import { type Sql, subquery } from "../../sql/fragment.js";
import { replayLog } from "../../sql/inspect/log.js";
import { foreignIds, oneIdEach } from "../../sql/operations/keep-ids.js";
import { admittedRows, freshRows } from "../../sql/read/batch.js";
import { both, copyInto, rowsOf } from "../../sql/store/change.js";
import { tableOf } from "../../sql/store/literals.js";
import { LOG, MAPPING, ROWS } from "../../sql/store/tables.js";
import { current, type IdentityChange, lookAhead } from "./derive/derive.js";
import { mergeFacts } from "./derive/facts.js";
import { planRun, type RunPlan, type RunRequest } from "./operations/run.js";
import { counted, formatCount } from "./phrases.js";
import { type Batch, stageIdentifiers } from "./read/batch.js";
import { refuseFeeds } from "./read/faults.js";
import { mergeRecords } from "./read/records.js";
import { copyWindows, type Delivery, ofFact, ofSource, rowsRead } from "./read/window.js";
import { restrict } from "./resolve/admit.js";
import { decide, type Prior } from "./resolve/ids.js";
import { type RunResult, resultOf } from "./result.js";
import { Session } from "./session.js";
import { damageTo } from "./store/guards.js";
import { install, staleObjects, survivingRules } from "./store/install.js";
import { Lease } from "./store/lease.js";
import { NOTHING_SEEN, rulesAfter } from "./store/rules.js";
import { erasureOf, type State } from "./store/state.js";
import { commitRun, type Run } from "./write.js";

export const STEPS = {
  probe: "Look for new rows",
  stage: "Stage",
  resolve: "Resolve",
  facts: "Match facts",
  commit: "Commit",
};

/** Every kind of run is this one pipeline, with another window and another prior state. */
export async function run(session: Session, request: RunRequest): Promise<RunResult> {
  const { dryRun = false } = request;
  session.plan(Object.values(STEPS));
  const plan = await session.step(STEPS.probe, () => planRun(session, request), describeProbes);
  const { state } = plan;
  if (plan.probes.length > 0) return conclude(session, plan, dryRun, () => absorb(session, plan));
  // Empty tables let models downstream build before the first row has arrived. Later, this puts back a view that was
  // dropped, or that a run changed and then failed to commit.
  const rules =
    state.lastRunId === 0
      ? rulesAfter(session.config, state.rules, NOTHING_SEEN, plan.layouts, true)
      : survivingRules(state);
  if (!dryRun && staleObjects(session, state, rules).length > 0) {
    await Lease.during(session, state, ({ claim }) => install(session, state, claim, rules));
  }
  return resultOf(session, plan, dryRun ? "dry_run" : "noop", undefined);
}

/** Computes a run and, unless it is a dry one, does so under the lease and commits it. */
export async function conclude(
  session: Session,
  plan: RunPlan,
  dryRun: boolean,
  compute: () => Promise<Run>,
): Promise<RunResult> {
  if (dryRun) return resultOf(session, plan, "dry_run", await compute());
  return Lease.during(session, plan.state, async (lease) => {
    const computed = await compute();
    await session.step(
      STEPS.commit,
      () => commitRun(session, lease, computed),
      () => `run ${plan.runId}`,
    );
    return resultOf(session, plan, "committed", computed);
  });
}

const describeProbes = ({ probes }: RunPlan): string =>
  probes.map(({ feed, pendingRows }) => `${feed.name} ${formatCount(pendingRows)}`).join(", ") || "nothing new";

/** The mapping that a rebuild replaces. Where it is damaged, the log still has it. */
function formerMapping(state: State): Sql | undefined {
  if (state.lastRunId === 0) return undefined;
  if (damageTo(MAPPING, state) && state.epoch > 0 && !damageTo(LOG, state))
    return subquery(replayLog(state.epoch, state.lastRunId));
  return state.catalog.has(MAPPING.name) ? tableOf(MAPPING) : undefined;
}

async function priorOf(session: Session, { state, rebuild, runId, keepIds }: RunPlan): Promise<Prior> {
  if (!rebuild) return { kind: "epoch", epoch: state.epoch, runId };
  const former = formerMapping(state);
  if (!keepIds) return { kind: "nothing", former };
  if (keepIds === "own") return { kind: "nothing", former, ...(former ? { keep: { old: former, salt: runId } } : {}) };
  const old = await session.scratch("their ids", foreignIds(keepIds, session.config.identifiers));
  return { kind: "nothing", former: former ?? oneIdEach(old), keep: { old, salt: runId } };
}

async function stage(session: Session, plan: RunPlan): Promise<Pick<Run, "deliveries" | "batch" | "records">> {
  const { deliveries, faults } = await copyWindows(session, plan.probes);
  if (faults.length > 0) throw refuseFeeds(faults);
  const sources = deliveries.filter(ofSource);
  session.progress(`normalising ${counted(rowsRead(deliveries), "row")}`);
  const batch = await stageIdentifiers(session, sources, !plan.rebuild, erasureOf(plan.state));
  return {
    deliveries,
    batch,
    records: await mergeRecords(session, sources, plan, batch?.table),
  };
}

async function resolve(session: Session, plan: RunPlan, batch: Batch): Promise<IdentityChange> {
  const { table, statements, ...decided } = await restrict(session, plan, batch.table);
  const rows = admittedRows(table);
  const fresh = freshRows(table, plan.runId);
  return {
    rows,
    rowsAfter: both(current(ROWS, plan.rebuild), rowsOf(fresh, Object.keys(ROWS.columns))),
    decisions: await decide(session, rows, await priorOf(session, plan)),
    ...decided,
    rowsAdded: batch.freshRows,
    statements: [...statements, ...(batch.freshRows > 0 ? [copyInto(ROWS, fresh)] : [])],
  };
}

export const describeDecisions = ({ decisions }: IdentityChange): string =>
  `${counted(decisions.rows, "decision")} in ${counted(decisions.rounds, "round")}`;

async function absorb(session: Session, plan: RunPlan): Promise<Run> {
  const { deliveries, batch, records } = await session.step(
    STEPS.stage,
    () => stage(session, plan),
    (staged) =>
      `${counted(rowsRead(staged.deliveries), "row")} read${staged.batch ? `, ${counted(staged.batch.freshRows, "new identifier row")}` : ""}`,
  );
  const identity = batch && (await session.step(STEPS.resolve, () => resolve(session, plan, batch), describeDecisions));
  return { ...plan, deliveries, batch, records, identity, ...(await follow(session, plan, identity, deliveries)) };
}

/** Brings all that depends on identity up to date with it. */
export async function follow(
  session: Session,
  plan: RunPlan,
  identity: IdentityChange | undefined,
  deliveries: readonly Delivery[],
): Promise<Pick<Run, "facts" | "statements">> {
  const { outlook, statements } = await lookAhead(session, plan.rebuild, identity);
  const delivered = deliveries.filter(ofFact);
  if (
    delivered.length === 0 &&
    (plan.state.rules.facts.size === 0 || (outlook.touched.length === 0 && !identity?.erasure))
  )
    return { facts: [], statements };
  const facts = await session.step(
    STEPS.facts,
    () => mergeFacts(session, { ...plan, outlook, forgetting: identity?.erasure }, delivered),
    (merges) =>
      merges
        .map(({ result }) => `${result.name} ${formatCount(result.written + result.deleted + result.rematched)}`)
        .join(", ") || "none",
  );
  return { facts, statements: [...statements, ...facts.flatMap((merge) => merge.statements)] };
}
