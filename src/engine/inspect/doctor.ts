import { servedInRange } from "../../../sql/derive/missing.js";
import type { Sql } from "../../../sql/fragment.js";
import {
  identifierFaults,
  type NextWindow,
  readLateness,
  recordFaults,
  rowsOfStoredVersions,
  storedFacts,
  undoneRows,
  versionFaults,
  withKeyTexts,
} from "../../../sql/inspect/doctor.js";
import { keyedForm } from "../../../sql/read/form.js";
import { microsOf, type Stamp, type StampRange } from "../../../sql/stamp.js";
import { LOG, TABLES } from "../../../sql/store/tables.js";
import { feedId, feedTitle } from "../../config/model.js";
import { Fields } from "../fields.js";
import { counted } from "../phrases.js";
import { workOut } from "../pipeline.js";
import { type BoundFeed, bindFeeds } from "../read/bind.js";
import { takeIn } from "../read/intake.js";
import { type Poll, planRead, planReplay, pollFeeds } from "../read/poll.js";
import { selectFeeds } from "../read/select.js";
import { copyWindows, type Delivery } from "../read/window.js";
import { Session } from "../session.js";
import { guardCheckpoint, guardReadable, guardRules } from "../store/guards.js";
import { loadState, type State } from "../store/state.js";
import { type Finding, findingOfFault, findingsOf, futureFinding, stateFindings } from "./findings.js";
import { readLedger } from "./ledger.js";
import { readSamples, type Sample } from "./samples.js";
import { confirmVanished, vanishedRows } from "./vanished.js";

/** One feed's three populations. A source with no key is counted in identifier rows, except for `source_rows` and `candidate_rows`. */
interface FeedHealth {
  readonly name: string;
  readonly kind: string;
  readonly is_keyed: boolean;
  /** Whether runs go by its files, so that no row is too late. */
  readonly tracks_files: boolean;
  readonly watermark: Stamp | null;
  /** The source's rows in the range. */
  readonly source_rows: number;
  /** The rows that the next run would select. */
  readonly candidate_rows: number;
  readonly target_rows: number;
  /** Rows that are not in the target, and that the next run will bring. */
  readonly waiting_rows: number;
  readonly repeated_deliveries: number;
  readonly stale_revisions: number;
  readonly conflicts: number;
  /** Where rows first go astray on their way from the source to the target. */
  readonly diverges_at: "source" | "candidates" | "target" | null;
  readonly lookback_seconds: number | null;
  /** The furthest behind the watermark that a new row has been found, by a run or by this check. */
  readonly worst_lateness_seconds: number | null;
  /** How many of the runs that read it found a row at or behind the watermark. */
  readonly late_runs: number;
  readonly runs: number;
}

export interface Diagnosis {
  /** Whether no finding is an error. */
  readonly ok: boolean;
  /** The checkpoint: everything is as of this run. */
  readonly run_id: number;
  readonly findings: readonly Finding[];
  readonly sources: readonly FeedHealth[];
}

const STAGES = [
  ["source", ["null_stamp", "moving_stamp", "null_key", "revision_conflict"]],
  ["candidates", ["behind_watermark"]],
  ["target", ["target_mismatch", "duplicate_key", "schema_drift", "missing_from_source"]],
] as const;

/** A repair that is worked out and then read instead of written, so it finds just what `repair` would mend. */
export async function doctor(session: Session, names: readonly string[], range: StampRange): Promise<Diagnosis> {
  const selected = selectFeeds(session.config, names);
  const state = await loadState(session);
  guardReadable(
    session,
    state,
    TABLES.filter((table) => table !== LOG),
  );
  guardRules(session.config, state);
  const { feeds, faults } = await bindFeeds(session, selected, state, "all");
  const inFiles = selected.filter(({ origin }) => origin.kind === "file");
  const unread = (await session.quietly(() => bindFeeds(session, inFiles, state, "unread"))).feeds;
  const [lastRun] = await readLedger(session, state.lastRunId, 1);
  const findings = [...stateFindings(state, lastRun?.run_id), ...faults.map(findingOfFault)];
  const lateness = await session.query(readLateness);

  session.plan(feeds.map(feedTitle));
  const sources: FeedHealth[] = [];
  for (const feed of feeds) {
    const history = lateness.find((row) => row.text("kind") === feed.kind && row.text("source") === feed.name);
    const examined = await session.step(
      feedTitle(feed),
      () =>
        session.quietly(() =>
          examine(
            session,
            state,
            [feed, unread.find((other) => feedId(other) === feedId(feed)) ?? feed],
            range,
            history,
          ),
        ),
      ({ health }) => counted(health.source_rows, "row"),
    );
    findings.push(...examined.findings);
    sources.push(examined.health);
  }
  await guardCheckpoint(session, state, findings.length > 0);
  findings.sort((a, b) => Number(b.severity === "error") - Number(a.severity === "error"));
  return { ok: findings.every(({ severity }) => severity !== "error"), run_id: state.lastRunId, findings, sources };
}

async function examine(
  session: Session,
  state: State,
  [feed, asNextRun]: readonly [whole: BoundFeed, asNextRun: BoundFeed],
  range: StampRange,
  history: Fields | undefined,
): Promise<{ findings: Finding[]; health: FeedHealth }> {
  const mark = state.marks.get(feedId(feed));
  const reads = await pollFeeds(session, [planReplay(feed, mark, range)]);
  const copied = await copyWindows(session, reads);
  // Polled after the copy, so that a row which lands in between is seen as waiting.
  const [next] = await pollFeeds(session, [planRead(asNextRun, mark, null)]);
  const [delivery] = copied.deliveries;
  if (!next || !delivery) throw new Error(`the poll of ${feed.name} gave no row`);
  const polled = reads.flatMap((read) => read.faults);
  const faults = [
    ...polled,
    ...copied.faults.filter(({ code }) => code !== "null_stamp" && !polled.some((fault) => fault.code === code)),
  ];

  const moving = faults.some(({ code }) => code === "moving_stamp");
  const samples = moving ? new Map<string, Sample>() : await compare(session, state, delivery, range, next);
  const findings = [...faults.map(findingOfFault), ...findingsOf(feed, samples)];
  if (delivery.futureRows > 0) findings.push(futureFinding(feed, delivery.futureRows));

  const rows = (...classes: string[]): number => classes.reduce((sum, name) => sum + (samples.get(name)?.rows ?? 0), 0);
  const errors = findings.filter(({ severity }) => severity === "error").map(({ code }) => code);
  const oldest = samples.get("behind")?.from;
  const late = [
    history?.optionalCount("worst"),
    oldest && next.watermark && Number(microsOf(next.watermark) - microsOf(oldest)),
  ].flatMap((micros) => micros ?? []);
  return {
    findings,
    health: {
      name: feed.name,
      kind: feed.kind,
      is_keyed: feed.kind === "fact" || keyedForm(feed.form) !== undefined,
      tracks_files: asNextRun.tracking !== undefined,
      watermark: next.watermark,
      source_rows: delivery.rowCount,
      candidate_rows: next.extent.rows,
      target_rows: rows("target"),
      waiting_rows: rows("waiting"),
      repeated_deliveries: rows("repeated"),
      stale_revisions: rows("stale"),
      conflicts: rows("revision_conflict", "settled_conflict"),
      diverges_at: STAGES.find(([, codes]) => codes.some((code) => errors.includes(code)))?.[0] ?? null,
      lookback_seconds: feed.lookback === null ? null : Number(feed.lookback) / 1e6,
      worst_lateness_seconds: late.length > 0 ? Math.max(...late) / 1e6 : null,
      late_runs: history?.count("late_runs") ?? 0,
      runs: history?.count("runs") ?? 0,
    },
  };
}

/** SELECTs that put each row of a replayed range in its class, as `sampleFaults` takes them. */
async function classifyRows(
  session: Session,
  state: State,
  delivery: Delivery,
  range: StampRange,
  next: NextWindow,
): Promise<Sql[]> {
  const delta = await takeIn(session, state, [delivery], { ...range, deleteMissing: false });
  const { batch, records, revised } = delta.intake;
  // Which rows are missing does not depend on how they would resolve, and resolving a whole source is costly.
  const { facts } = await workOut(session, state, { ...delta, tables: delta.withdrawal.tables });
  const [keyed] = revised;
  return [
    ...[...facts, keyed ?? batch].flatMap((part) => (part?.passedOver ? undoneRows(part.passedOver) : [])),
    ...facts.flatMap(({ layout, versions, missing }) => [
      ...versionFaults(versions, range, next),
      ...(missing ? storedFacts(servedInRange(layout, range), missing) : []),
    ]),
    ...vanishedRows(delivery.feed, delta.intake, range),
    ...(keyed ? versionFaults(withKeyTexts(keyed.versions, keyed.offered), range, next) : []),
    ...(batch ? identifierFaults(keyed ? rowsOfStoredVersions(batch.rows, keyed.versions) : batch.rows, next) : []),
    ...(records && !keyed ? recordFaults(records.versions, batch?.rows, next) : []),
  ];
}

async function compare(
  session: Session,
  state: State,
  delivery: Delivery,
  range: StampRange,
  next: Poll,
): Promise<Map<string, Sample>> {
  const window = {
    from: next.feed.tracking ? null : next.range.from,
    watermark: next.watermark,
    lateNews: next.lateNews || next.feed.tracking?.isUntracked === true,
    freshNews: next.freshNews,
  };
  const samples = await readSamples(session, await classifyRows(session, state, delivery, range, window));
  return confirmVanished(session, state, delivery.feed, range, samples);
}
