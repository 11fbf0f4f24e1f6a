import type { Statement } from "../../sql/fragment.js";
import { now } from "../../sql/functions.js";
import { microsOf, type Stamp } from "../../sql/stamp.js";
import type { TableChange } from "../../sql/store/change.js";
import { trackFiles } from "../../sql/store/files.js";
import { READS, RUNS } from "../../sql/store/ledger-tables.js";
import { insertRows } from "../../sql/store/literals.js";
import { type LoggedRun, logRows } from "../../sql/store/log.js";
import { PROFILES } from "../../sql/store/profile-table.js";
import { COUNTED, LOG } from "../../sql/store/tables.js";
import { feedId } from "../config/model.js";
import type { Derived } from "./derive/derive.js";
import { objectsFor } from "./derive/objects.js";
import type { Profiles } from "./derive/profiles.js";
import { formatCount } from "./phrases.js";
import { noneDropped } from "./read/batch.js";
import type { Intake } from "./read/intake.js";
import { type Delivery, ofSource, rowsRead } from "./read/window.js";
import type { Receipt, Resolution } from "./resolve/delta.js";
import { NO_COUNTS } from "./resolve/ids.js";
import { Session } from "./session.js";
import { commit } from "./store/commit.js";
import { damageTo, type RunKind } from "./store/guards.js";
import { dropFacts, install } from "./store/install.js";
import { Lease } from "./store/lease.js";
import type { StoredRules } from "./store/rules.js";
import { MAX_TRAIT_COLUMNS, NOTHING_SEEN, rulesAfter, serializeRules } from "./store/rules.js";
import { nextRunId, type State } from "./store/state.js";

/** What the ledger says of a run's purpose. */
export interface Purpose {
  readonly kind: RunKind;
  readonly reason?: string | undefined;
  readonly undoneRunId?: number;
}

/** A run that has decided everything and written nothing. */
export interface WorkedRun extends Derived {
  readonly base: State;
  readonly intake: Intake | undefined;
  readonly receipts?: readonly Receipt[] | undefined;
  readonly withdrawnRows?: number | undefined;
  /** Absent where only facts arrived. */
  readonly resolution: Resolution | undefined;
  /** Only in a run that is to commit. */
  readonly profiles?: Profiles;
}

const sorted = (stamps: readonly (Stamp | null)[]): Stamp[] => stamps.flatMap((stamp) => stamp ?? []).sort();

export const entitiesAfter = ({ base, resolution }: WorkedRun): number =>
  base.totals.entities + (resolution?.entitiesAdded ?? 0);

/** A plain run keeps no log. */
const loggedMoves = ({ base, resolution }: WorkedRun): number =>
  base.epoch > 0 && resolution ? resolution.moved + (resolution.dropped?.count ?? 0) : 0;

function appendLog({ base, resolution, intake }: WorkedRun): TableChange[] {
  if (!resolution || base.epoch === 0) return [];
  const runId = nextRunId(base);
  const marks = intake?.deliveries.filter(ofSource).map(({ mark }) => mark.watermark) ?? [];
  const logged: LoggedRun = {
    runId,
    epoch: base.epoch,
    reason: base.rebuiltRunId === runId ? "full_resolution" : undefined,
    erases: resolution.isErasing,
    watermark: sorted(marks).at(-1) ?? null,
  };
  const moves = [
    { rows: resolution.table, count: resolution.moved },
    ...(resolution.dropped ? [resolution.dropped] : []),
  ];
  return moves.map(({ rows, count }) => ({ table: LOG, add: { rows: logRows(rows, logged), count } }));
}

function lateness({ intake, facts }: WorkedRun, { feed, watermark }: Delivery): number | null {
  const oldest =
    feed.kind === "fact"
      ? facts.find(({ layout }) => layout.name === feed.name)?.oldestNew
      : intake?.batch?.oldestNew.get(feedId(feed));
  return oldest && watermark && oldest <= watermark && feed.lookback !== null
    ? Number(microsOf(watermark) - microsOf(oldest))
    : null;
}

function recordReads(run: WorkedRun): Statement[] {
  const reads = (run.intake?.deliveries ?? []).map((delivery) => {
    const { feed, from, to, rowCount, mark } = delivery;
    return {
      run_id: nextRunId(run.base),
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
  return reads.length > 0 ? [{ name: "move watermarks", sql: insertRows(READS, reads) }] : [];
}

const trackedFiles = ({ intake }: WorkedRun): TableChange =>
  trackFiles(
    (intake?.deliveries ?? []).flatMap(({ feed, tracked }) =>
      tracked ? { feed: feedId(feed), tracked: JSON.stringify(tracked) } : [],
    ),
  );

function recordRun(
  session: Session,
  { kind, reason, undoneRunId }: Purpose,
  run: WorkedRun,
  otherStatements: number,
): Statement {
  const usage = session.connection.usage();
  const { deliveries = [], batch } = run.intake ?? {};
  const entry = {
    run_id: nextRunId(run.base),
    epoch: run.base.epoch || null,
    kind,
    outcome: "committed",
    started_at: deliveries[0]?.polledAt ?? now,
    finished_at: now,
    stamp_from: sorted(deliveries.map(({ from }) => from))[0] ?? null,
    stamp_to: sorted(deliveries.map(({ to }) => to)).at(-1) ?? null,
    rows_read: rowsRead(deliveries),
    ...(run.resolution?.counts ?? NO_COUNTS),
    dropped_values: Object.values(batch?.dropped ?? noneDropped()).reduce((sum, count) => sum + count, 0),
    log_rows: loggedMoves(run),
    reason: reason ?? null,
    undone_run_id: undoneRunId ?? null,
    // With BEGIN, the fence, this one and COMMIT.
    statements: usage.statements + otherStatements + 4,
    bytes_billed: usage.bytesBilled,
    run_token: session.token,
  };
  return { name: "record run", sql: insertRows(RUNS, [entry]) };
}

/** The rules that a run leaves behind. */
export const rulesOfRun = ({ config }: Session, { base, intake, resolution, facts }: WorkedRun): StoredRules =>
  rulesAfter(
    config,
    { ...base.rules, policy: resolution?.scope.policy ?? base.rules.policy },
    { ...(intake?.batch?.seen ?? NOTHING_SEEN), traits: intake?.records?.traitNames },
    facts.map(({ layout }) => layout),
  );

/** `found` is the state as the run found it. */
export async function commitRun(
  session: Session,
  lease: Lease,
  purpose: Purpose,
  found: State,
  run: WorkedRun,
): Promise<void> {
  const { base } = run;
  const rules = rulesOfRun(session, run);
  if (rules.traits.size >= MAX_TRAIT_COLUMNS && base.rules.traits.size < MAX_TRAIT_COLUMNS) {
    session.warn(
      `nexus_entities has reached ${formatCount(MAX_TRAIT_COLUMNS)} trait columns. Further traits are only in nexus_resolved_entity_traits.`,
    );
  }
  await install(session, found, lease.claim, objectsFor(rules, session.config));

  const tables = run.tables.with(
    ...appendLog(run),
    trackedFiles(run),
    ...(run.profiles?.change ? [run.profiles.change] : []),
  );
  const statements = [...tables.statements(), ...recordReads(run)];
  const changes = {
    epoch: base.epoch,
    rebuilt_run_id: base.rebuiltRunId,
    entities: entitiesAfter(run),
    ...Object.fromEntries(Object.entries(COUNTED).map(([column, table]) => [column, tables.count(table)])),
    cleaning_version: session.config.cleaning.version,
    rules: serializeRules(damageTo(PROFILES, found) ? { ...rules, profilesSince: nextRunId(base) } : rules),
    ...((damageTo(LOG, found) ?? damageTo(RUNS, found)) ? { log_since_run_id: nextRunId(base) } : {}),
  };
  await commit(session, lease, changes, [...statements, recordRun(session, purpose, run, statements.length)]);
  await dropFacts(
    session,
    [...found.factSlugs].flatMap(([name, slug]) => (rules.facts.has(name) ? [] : slug)),
  );
}
