import type { Stamp } from "../../sql/stamp.js";
import { MAPPING } from "../../sql/store/tables.js";
import type { FactResult } from "./derive/facts.js";
import { type Dropped, noneDropped } from "./read/batch.js";
import { rowsRead } from "./read/window.js";
import type { Receipt } from "./resolve/delta.js";
import { type Counts, type IdChanges, NO_COUNTS, type Part } from "./resolve/ids.js";
import { Session } from "./session.js";
import type { RunKind } from "./store/guards.js";
import { nextRunId, type State } from "./store/state.js";
import { entitiesAfter, type Purpose, type WorkedRun } from "./write.js";

interface SourceRead {
  readonly name: string;
  readonly kind: "source" | "fact";
  readonly rows_read: number;
  readonly watermark: Stamp | null;
}

/** One entity that several become, or that becomes several. */
export interface Regrouped {
  /** The new id for a merge, and the former one for a split. */
  readonly entity_id: string;
  /** How many it joins, or falls into. */
  readonly entities: number;
  readonly identifiers: number;
  /** A `type:value` from each of two of those. */
  readonly examples: readonly string[];
}

/** So many former `entities` merge, or split, `into` so many. */
export interface Regroupings {
  readonly entities: number;
  readonly into: number;
  readonly largest: readonly Regrouped[];
}

export interface DiffFile {
  readonly file: string;
  readonly format: string;
  readonly rows: number;
}

/** Only for a full refresh that is a preview, or writes a diff. */
export interface Review {
  readonly merges?: Regroupings;
  readonly splits?: Regroupings;
  readonly diff?: DiffFile;
  /** Only in a preview without `--keep-history`: the identifiers that the flag would keep. */
  readonly identifiers_only_in_history?: number;
}

export interface RunResult extends Counts, Review {
  readonly outcome: "committed" | "noop" | "dry_run";
  readonly kind: RunKind;
  /** NULL unless this run committed. */
  readonly run_id: number | null;
  /** The latest committed run: the cursor for `changes --since`. */
  readonly last_run_id: number;
  /** NULL where there is none, as after a plain run. */
  readonly epoch: number | null;
  readonly rows_read: number;
  /** Stored identifier rows that no longer count: corrected, deleted or undone. */
  readonly rows_withdrawn: number;
  /** Only for an undo: the run that it takes back. */
  readonly undone_run_id?: number;
  readonly dropped: Dropped;
  /** The totals after the run. */
  readonly entities: number;
  readonly identifiers: number;
  /** The sources and facts that had something new. */
  readonly sources: readonly SourceRead[];
  /** The facts that were read, or that followed a change of identity. */
  readonly facts: readonly FactResult[];
  /** Pairs that match rules newly make. */
  readonly matched: number;
  /** Entities whose row in nexus_entities is new, different or gone. NULL in a dry run. */
  readonly profiles_changed: number | null;
  /** Values that do not fit their trait's or metric's type. */
  readonly passed_over: number;
  /** Identifiers that this run quarantined. */
  readonly quarantined: number;
  /** Only for a split, a forget, a lift or an undo: the first of the parts that the affected entities are left as. */
  readonly parts?: readonly Part[];
  /** Only for a forget: one for each request, in their order. */
  readonly requests?: readonly Receipt[];
  /** Only where a mapping is replaced. */
  readonly id_changes?: IdChanges;
  readonly statements: number;
  readonly bytes_billed: number | null;
  readonly warnings: readonly string[];
}

const listsParts = (kind: RunKind): boolean => ["split", "forget", "lift", "undo"].includes(kind);

export function resultOf(
  session: Session,
  { kind, undoneRunId }: Purpose,
  run: WorkedRun,
  outcome: RunResult["outcome"],
  review: Review = {},
): RunResult {
  const { base, resolution } = run;
  const { deliveries = [], batch } = run.intake ?? {};
  const runId = outcome === "committed" ? nextRunId(base) : null;
  const usage = session.connection.usage();
  return {
    outcome,
    kind,
    run_id: runId,
    last_run_id: runId ?? base.lastRunId,
    epoch: base.epoch || null,
    ...(resolution?.counts ?? NO_COUNTS),
    rows_read: rowsRead(deliveries),
    rows_withdrawn: run.withdrawnRows ?? 0,
    ...(undoneRunId !== undefined && { undone_run_id: undoneRunId }),
    dropped: batch?.dropped ?? noneDropped(),
    entities: entitiesAfter(run),
    identifiers: run.tables.count(MAPPING),
    sources: deliveries.map(({ feed, rowCount, mark }) => ({
      name: feed.name,
      kind: feed.kind,
      rows_read: rowCount,
      watermark: mark.watermark,
    })),
    facts: run.facts.map(({ result }) => result),
    ...(resolution?.idChanges && { id_changes: resolution.idChanges }),
    ...review,
    matched: resolution?.scope.matches?.gainedCount ?? 0,
    profiles_changed: outcome === "dry_run" ? null : (run.profiles?.changed ?? 0),
    passed_over: run.profiles?.passedOver ?? 0,
    quarantined: resolution?.quarantined ?? 0,
    ...(resolution?.parts && listsParts(kind) && { parts: resolution.parts }),
    ...(run.receipts && { requests: run.receipts }),
    statements: usage.statements,
    bytes_billed: usage.bytesBilled,
    warnings: session.warnings,
  };
}

export function idleResult(session: Session, purpose: Purpose, base: State, dryRun: boolean): RunResult {
  const run = { base, tables: base.tables, facts: [], intake: undefined, resolution: undefined };
  return resultOf(session, purpose, run, dryRun ? "dry_run" : "noop");
}
