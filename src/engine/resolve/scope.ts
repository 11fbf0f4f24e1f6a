import { type Sql, sql } from "../../../sql/fragment.js";
import { classifySplit, edgeKeys, listParts, rowsOfMembers, splitParts } from "../../../sql/operations/split.js";
import { countRows, distinctOf, where } from "../../../sql/relations.js";
import { both, except, type Filtered, rowsOf } from "../../../sql/store/change.js";
import { ROWS } from "../../../sql/store/tables.js";
import { identifierOf } from "../clean/identifier.js";
import { current, type IdentityChange } from "../derive/derive.js";
import { type RunPlan } from "../operations/run.js";
import { spellIdentifier } from "../phrases.js";
import { conclude, describeDecisions, follow, STEPS } from "../pipeline.js";
import { findComponents } from "../resolve/components.js";
import { type RunResult } from "../result.js";
import { Session } from "../session.js";
import { guardRun, type RunKind } from "../store/guards.js";
import { loadState } from "../store/state.js";
import { type Decisions, NO_COUNTS } from "./ids.js";

const PARTS_LISTED = 50;

/** An operation is a run whose batch is stored rows. It reads no source. */
export async function planOperation(session: Session, kind: RunKind, reason: string | undefined): Promise<RunPlan> {
  session.plan([STEPS.resolve, STEPS.facts, STEPS.commit]);
  const state = await loadState(session);
  guardRun(session, state, kind);
  return {
    kind,
    state,
    rebuild: false,
    runId: state.lastRunId + 1,
    epoch: state.epoch,
    reason: reason ?? null,
    replay: undefined,
    keepIds: undefined,
    probes: [],
    layouts: [],
  };
}

/** The stored rows once `rows` have taken the place of the batch's edges. */
export const rowsAfter = (batch: Sql, rows: Sql): Filtered =>
  both(except(current(ROWS, false), edgeKeys(batch), ["edge_key"]), rowsOf(rows, Object.keys(ROWS.columns)));

/** Resolves the entities of `members` again from their rows in `batch`, and nothing else. */
export async function resolveAgain(
  session: Session,
  { epoch, runId }: RunPlan,
  members: Sql,
  batch: Sql,
): Promise<Decisions> {
  const { labelled, rounds } = await findComponents(session, rowsOfMembers(batch, members), {
    contract: false,
    autofilter: undefined,
  });
  const parts = await session.scratch("parts", splitParts(labelled, members, epoch, runId));
  const table = await session.scratch("changes", classifySplit(labelled, members, parts));
  const tally = await session.one(
    countRows({
      changed: table,
      removed: where(table, sql`reason = 'removed'`),
      parts,
      split_off: where(parts, sql`NOT keeps_id`),
      entities: distinctOf(members, ["entity_id"]),
    }),
  );
  const listed = await session.query(listParts(parts, PARTS_LISTED));
  return {
    table,
    rows: tally.count("changed"),
    counts: { ...NO_COUNTS, split: tally.count("split_off"), removed: tally.count("removed") },
    entitiesAdded: tally.count("parts") - tally.count("entities"),
    identifiersAdded: -tally.count("removed"),
    idChanges: undefined,
    parts: listed.map((row) => ({
      previous_entity_id: row.text("former_id"),
      entity_id: row.text("entity_id"),
      identifiers: row.count("identifiers"),
      example: spellIdentifier(identifierOf(row)),
    })),
    rounds,
  };
}

/** Takes an operation through the same lease, commit, log and ledger as any run. */
export function operate(
  session: Session,
  plan: RunPlan,
  dryRun: boolean,
  change: () => Promise<IdentityChange>,
): Promise<RunResult> {
  return conclude(session, plan, dryRun, async () => {
    const identity = await session.step(STEPS.resolve, change, describeDecisions);
    return {
      ...plan,
      deliveries: [],
      batch: undefined,
      records: undefined,
      identity,
      ...(await follow(session, plan, identity, [])),
    };
  });
}
