import { type Statement } from "../../sql/fragment.js";
import { now } from "../../sql/functions.js";
import { microsOf, type Stamp } from "../../sql/stamp.js";
import { copyInto } from "../../sql/store/change.js";
import { storeOf } from "../../sql/store/facts.js";
import { emptyTable, insertRows } from "../../sql/store/literals.js";
import { appendLog, mergeMapping } from "../../sql/store/log.js";
import { DECISIONS, LOG, MAPPING, READS, RECORDS, ROWS, RUNS, VALIDITY } from "../../sql/store/tables.js";
import { feedId } from "../config/model.js";
import { type IdentityChange } from "./derive/derive.js";
import { type FactMerge } from "./derive/facts.js";
import { type RunPlan } from "./operations/run.js";
import { formatCount } from "./phrases.js";
import { type Batch, noneDropped } from "./read/batch.js";
import { type RecordMerge } from "./read/records.js";
import { type Delivery, ofSource, rowsRead } from "./read/window.js";
import { NO_COUNTS } from "./resolve/ids.js";
import { Session } from "./session.js";
import { commit } from "./store/commit.js";
import { damageTo } from "./store/guards.js";
import { dropFacts, install, survivingRules } from "./store/install.js";
import { Lease } from "./store/lease.js";
import { MAX_TRAIT_COLUMNS, NOTHING_SEEN, rulesAfter, serializeRules } from "./store/rules.js";
import { type Totals } from "./store/state.js";

/** A run that has decided everything and written nothing. */
export interface Run extends RunPlan {
  readonly deliveries: readonly Delivery[];
  /** Both are absent where only facts arrived. */
  readonly batch: Batch | undefined;
  readonly identity: IdentityChange | undefined;
  readonly records: RecordMerge | undefined;
  readonly facts: readonly FactMerge[];
  /** Those of the commit that follow from identity: validity windows and facts. */
  readonly statements: readonly Statement[];
}

const decided = (run: Run): number => run.identity?.decisions.rows ?? 0;
const logRows = (run: Run): number => (run.epoch > 0 ? decided(run) : 0);
const sorted = (stamps: readonly (Stamp | null)[]): Stamp[] => stamps.flatMap((stamp) => stamp ?? []).sort();

export function totalsAfter(run: Run): Totals {
  const { state, rebuild, identity } = run;
  const before = rebuild ? { entities: 0, identifiers: 0, storedRows: 0 } : state.totals;
  return {
    entities: before.entities + (identity?.decisions.entitiesAdded ?? 0),
    identifiers: before.identifiers + (identity?.decisions.identifiersAdded ?? 0),
    storedRows: before.storedRows + (identity?.rowsAdded ?? 0),
    logRows: (state.actualRows.get(LOG.name) ?? 0) + logRows(run),
    decisions: (state.actualRows.get(DECISIONS.name) ?? 0) + (identity?.decisionsAdded ?? 0),
  };
}

function identityStatements(run: Run): Statement[] {
  const { state, rebuild, runId, epoch, identity, deliveries } = run;
  const emptied = (rebuild && state.lastRunId > 0 ? [MAPPING, ROWS, RECORDS, VALIDITY] : []).map(emptyTable);
  if (!identity) return emptied;
  const changes = identity.decisions.table;
  const watermark = sorted(deliveries.filter(ofSource).map(({ mark }) => mark.watermark)).at(-1) ?? null;
  return [
    ...emptied,
    ...(decided(run) > 0 ? [rebuild ? copyInto(MAPPING, changes) : mergeMapping(changes)] : []),
    ...(logRows(run) > 0 ? [appendLog(changes, { runId, epoch, startsEpoch: rebuild, watermark })] : []),
    ...identity.statements,
  ];
}

function lateness({ batch, facts }: Run, { feed, watermark }: Delivery): number | null {
  const oldest =
    feed.kind === "fact"
      ? facts.find(({ layout }) => layout.name === feed.name)?.oldestNew
      : batch?.oldestNew.get(feedId(feed));
  return oldest && watermark && oldest <= watermark && feed.lookback !== null
    ? Number(microsOf(watermark) - microsOf(oldest))
    : null;
}

function recordReads(run: Run): Statement[] {
  const records = run.deliveries.map((delivery) => {
    const { feed, from, to, rowCount, mark } = delivery;
    return {
      run_id: run.runId,
      kind: feed.kind,
      source: feed.name,
      stamp_from: from,
      stamp_to: to,
      rows_read: rowCount,
      watermark: mark.watermark,
      late_micros: lateness(run, delivery),
      origin: mark.origin,
      behind_rows: mark.behind.rows,
      behind_checksum: mark.behind.checksum,
      ahead_rows: mark.ahead.rows,
      ahead_checksum: mark.ahead.checksum,
    };
  });
  return records.length > 0 ? [{ name: "move watermarks", sql: insertRows(READS, records) }] : [];
}

function recordRun(session: Session, run: Run, otherStatements: number): Statement {
  const usage = session.connection.usage();
  const record = {
    run_id: run.runId,
    epoch: run.epoch || null,
    kind: run.kind,
    outcome: "committed",
    started_at: run.probes[0]?.extent.clock ?? now,
    finished_at: now,
    stamp_from: sorted(run.deliveries.map(({ from }) => from))[0] ?? null,
    stamp_to: sorted(run.deliveries.map(({ to }) => to)).at(-1) ?? null,
    rows_read: rowsRead(run.deliveries),
    ...(run.identity?.decisions.counts ?? NO_COUNTS),
    dropped_values: Object.values(run.batch?.dropped ?? noneDropped()).reduce((sum, count) => sum + count, 0),
    log_rows: logRows(run),
    reason: run.reason,
    // With BEGIN, the fence, this one and COMMIT.
    statements: usage.statements + otherStatements + 4,
    bytes_billed: usage.bytesBilled,
    run_token: session.token,
  };
  return { name: "record run", sql: insertRows(RUNS, [record]) };
}

export async function commitRun(session: Session, lease: Lease, run: Run): Promise<void> {
  const { state, runId } = run;
  const layouts = run.facts.map(({ layout }) => layout);
  const rules = rulesAfter(
    session.config,
    survivingRules(state),
    { ...(run.batch?.seen ?? NOTHING_SEEN), traits: run.records?.traitNames },
    layouts,
    run.rebuild,
  );
  if (rules.traits.size >= MAX_TRAIT_COLUMNS && state.rules.traits.size < MAX_TRAIT_COLUMNS) {
    session.warn(
      `nexus_entities has reached ${formatCount(MAX_TRAIT_COLUMNS)} trait columns. Further traits are only in nexus_resolved_entity_traits.`,
    );
  }
  await install(session, state, lease.claim, rules);

  const totals = totalsAfter(run);
  const dropped = [...state.rules.facts.values()].filter(({ name }) => !rules.facts.has(name));
  const stores = dropped.map((fact) => storeOf(fact).table).filter(({ name }) => state.catalog.has(name));
  const statements = [
    ...identityStatements(run),
    ...(run.records?.statements ?? []),
    ...run.statements,
    ...stores.map(emptyTable),
    ...recordReads(run),
  ];
  const changes = {
    epoch: run.epoch,
    entities: totals.entities,
    identifiers: totals.identifiers,
    stored_rows: totals.storedRows,
    log_rows: totals.logRows,
    decisions: totals.decisions,
    rules: serializeRules({ ...rules, salt: run.identity?.erasure?.salt ?? rules.salt }),
    ...(run.rebuild ? { rebuilt_run_id: runId } : {}),
    ...((damageTo(LOG, state) ?? damageTo(RUNS, state)) ? { log_since_run_id: runId } : {}),
  };
  await commit(session, lease, changes, [...statements, recordRun(session, run, statements.length)]);
  await dropFacts(session, dropped);
}
