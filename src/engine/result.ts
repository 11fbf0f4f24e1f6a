import { type Stamp } from "../../sql/stamp.js";
import { type FactResult } from "./derive/facts.js";
import { type RunPlan } from "./operations/run.js";
import { type Dropped, noneDropped } from "./read/batch.js";
import { rowsRead } from "./read/window.js";
import { type Counts, type IdChanges, NO_COUNTS, type Part } from "./resolve/ids.js";
import { Session } from "./session.js";
import { type RunKind } from "./store/guards.js";
import { type Run, totalsAfter } from "./write.js";

export interface SourceRead {
  readonly name: string;
  readonly kind: "source" | "fact";
  readonly rows_read: number;
  readonly watermark: Stamp | null;
}

export interface RunResult extends Counts {
  readonly outcome: "committed" | "noop" | "dry_run";
  readonly kind: RunKind;
  /** NULL unless this run committed. */
  readonly run_id: number | null;
  /** The latest committed run: the cursor for `changes --since`. */
  readonly last_run_id: number;
  /** NULL where there is none, as after a plain run. */
  readonly epoch: number | null;
  readonly rows_read: number;
  readonly dropped: Dropped;
  /** The totals after the run. */
  readonly entities: number;
  readonly identifiers: number;
  /** The sources and facts that had something new. */
  readonly sources: readonly SourceRead[];
  /** The facts that were read, or that followed a change of identity. */
  readonly facts: readonly FactResult[];
  /** Identifiers that this run quarantined. */
  readonly quarantined: number;
  /** Only for a split or a forget: the first of the parts that the affected entities are left as. */
  readonly parts?: readonly Part[];
  /** Only where a mapping is replaced. */
  readonly id_changes?: IdChanges;
  readonly statements: number;
  readonly bytes_billed: number | null;
  readonly warnings: readonly string[];
}

export function resultOf(
  session: Session,
  plan: RunPlan,
  outcome: RunResult["outcome"],
  done: Run | undefined,
): RunResult {
  const committed = outcome === "committed";
  const { entities, identifiers } = done ? totalsAfter(done) : plan.state.totals;
  const usage = session.connection.usage();
  const deliveries = done?.deliveries ?? [];
  const decisions = done?.identity?.decisions;
  return {
    outcome,
    kind: plan.kind,
    run_id: committed ? plan.runId : null,
    last_run_id: committed ? plan.runId : plan.state.lastRunId,
    epoch: (done ? plan.epoch : plan.state.epoch) || null,
    ...(decisions?.counts ?? NO_COUNTS),
    rows_read: rowsRead(deliveries),
    dropped: done?.batch?.dropped ?? noneDropped(),
    entities,
    identifiers,
    sources: deliveries.map(({ feed, rowCount, mark }) => ({
      name: feed.name,
      kind: feed.kind,
      rows_read: rowCount,
      watermark: mark.watermark,
    })),
    facts: done?.facts.map(({ result }) => result) ?? [],
    ...(decisions?.idChanges ? { id_changes: decisions.idChanges } : {}),
    quarantined: done?.identity?.quarantined ?? 0,
    ...(decisions?.parts ? { parts: decisions.parts } : {}),
    statements: usage.statements,
    bytes_billed: usage.bytesBilled,
    warnings: session.warnings,
  };
}
