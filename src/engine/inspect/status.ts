import { NexusError, refusal } from "../../../adapters/errors.js";
import { NEWEST_CLEANING } from "../../../sql/settings.js";
import { microsOf, type Stamp } from "../../../sql/stamp.js";
import { RUNS } from "../../../sql/store/ledger-tables.js";
import { feedId } from "../../config/model.js";
import { counted, formatCount, formatSpan } from "../phrases.js";
import { bindFeeds } from "../read/bind.js";
import { type FeedFault, type FeedName, feedFault } from "../read/faults.js";
import { type PlannedRead, type Poll, planRead, pollFeeds } from "../read/poll.js";
import type { Session } from "../session.js";
import { guardRun } from "../store/guards.js";
import { loadState, type State } from "../store/state.js";
import type { RecentRun } from "./ledger.js";
import { readRecentRuns } from "./ledger.js";

interface SourceStatus {
  readonly name: string;
  /** `source` or `fact`. */
  readonly kind: string;
  readonly watermark: Stamp | null;
  /** NULL where the source cannot be read, or has left the config. */
  readonly pending_rows: number | null;
  /** The watermark's age. NULL for a vintage, which is not expected to move. */
  readonly lag_seconds: number | null;
  readonly configured: boolean;
}

interface StatusProblem {
  readonly code: string;
  readonly source: string | null;
  readonly message: string;
  readonly suggestions: readonly string[];
}

export interface Status {
  /** Whether `problems` is empty. */
  readonly ok: boolean;
  readonly warehouse: string;
  readonly format_version: number | null;
  /** The version of cleaning that the tables have, and the newest that this release has. */
  readonly cleaning_version: number | null;
  readonly newest_cleaning_version: number;
  readonly epoch: number | null;
  readonly last_run_id: number;
  readonly entities: number;
  readonly identifiers: number;
  readonly log_rows: number;
  readonly lease: { readonly owner: string; readonly expires_at: Stamp } | null;
  readonly sources: readonly SourceStatus[];
  readonly runs: readonly RecentRun[];
  /** What would refuse the next run, and with a `maxLag`, the sources that lag. */
  readonly problems: readonly StatusProblem[];
}

export const RUNS_SHOWN = 5;
const MOST_RUNS = 1000;

/** Never fails over a broken source or guard: those are what it is there to show. `maxLag` is in microseconds. */
export async function status(session: Session, maxLag: bigint | undefined, runs = RUNS_SHOWN): Promise<Status> {
  if (!Number.isInteger(runs) || runs < 1 || runs > MOST_RUNS)
    throw refusal("usage", `--runs must be from 1 to ${formatCount(MOST_RUNS)}.`, `${RUNS.name} has every run.`);
  const configured = [...session.config.sources, ...session.config.facts];
  const state = await loadState(session);
  const { feeds, faults } = await bindFeeds(session, configured, state, "unread");
  const reads = feeds.map((feed) => planRead(feed, state.marks.get(feedId(feed)), null));
  const polls = await pollEach(session, reads, faults);
  faults.push(...polls.flatMap((poll) => poll.faults));
  if (maxLag !== undefined) faults.push(...polls.flatMap((poll) => lagFault(poll, Number(maxLag) / 1e6) ?? []));

  const known = new Map([...feeds, ...faults.map(({ feed }) => feed)].map((feed) => [feedId(feed), feed]));
  const order = ({ kind, source }: FeedName) =>
    configured.findIndex((feed) => feed.kind === kind && feed.source === source);
  const removed = [...state.marks.values()].filter((mark) => !known.has(feedId(mark)));
  const sources = [...[...known.values()].sort((a, b) => order(a) - order(b)), ...removed].map((feed) => {
    const poll = polls.find((polled) => feedId(polled.feed) === feedId(feed));
    return {
      name: feed.name,
      kind: feed.kind,
      watermark: state.marks.get(feedId(feed))?.watermark ?? null,
      pending_rows: poll?.pendingRows ?? null,
      lag_seconds: poll ? lagOf(poll) : null,
      configured: known.has(feedId(feed)),
    };
  });
  const problems = [
    ...guardProblems(session, state),
    ...faults.map(({ code, feed, message, remedies }) => ({ code, source: feed.name, message, suggestions: remedies })),
  ];
  return {
    ok: problems.length === 0,
    warehouse: session.connection.label,
    format_version: state.format,
    cleaning_version: state.cleaning,
    newest_cleaning_version: NEWEST_CLEANING,
    epoch: state.epoch || null,
    last_run_id: state.lastRunId,
    entities: state.totals.entities,
    identifiers: state.totals.identifiers,
    log_rows: state.totals.log_rows,
    lease: state.lease && { owner: state.lease.owner, expires_at: state.lease.expiresAt },
    sources,
    runs: await readRecentRuns(session, state, runs),
    problems,
  };
}

/** One statement for all; if that fails, one for each, to find which feed is at fault. */
async function pollEach(session: Session, reads: readonly PlannedRead[], faults: FeedFault[]): Promise<Poll[]> {
  try {
    return await pollFeeds(session, reads);
  } catch (error) {
    if (!(error instanceof NexusError) || error.code === "interrupted") throw error;
    if (reads.length === 1) {
      faults.push(...reads.map(({ feed }) => feedFault(feed, error.code, error.message, ...error.suggestions)));
      return [];
    }
    const polls: Poll[] = [];
    for (const read of reads) polls.push(...(await pollEach(session, [read], faults)));
    return polls;
  }
}

function guardProblems(session: Session, state: State): StatusProblem[] {
  const plain = state.epoch === 0 && !session.config.incremental;
  try {
    guardRun(session, state, plain ? "plain" : "incremental");
    return [];
  } catch (error) {
    if (!(error instanceof NexusError)) throw error;
    return [{ code: error.code, source: null, message: error.message, suggestions: error.suggestions }];
  }
}

const lagOf = ({ feed, watermark, extent }: Poll): number | null =>
  watermark && feed.lookback !== null ? Number((microsOf(extent.clock) - microsOf(watermark)) / 1_000_000n) : null;

function lagFault(poll: Poll, maxSeconds: number): FeedFault | undefined {
  const { feed, pendingRows, extent } = poll;
  // With no watermark to age, what counts is how long the rows have waited.
  const waited =
    pendingRows > 0 && extent.lowest ? Number(microsOf(extent.clock) - microsOf(extent.lowest)) / 1e6 : null;
  const lag = lagOf(poll) ?? waited;
  if (lag === null || lag <= maxSeconds) return undefined;
  const behind = `it is ${formatSpan(lag)} behind, more than the ${formatSpan(maxSeconds)} allowed`;
  return pendingRows > 0
    ? feedFault(
        feed,
        "lagging",
        `${behind}, with ${counted(pendingRows, "row")} waiting.`,
        "Check that `nexus run --incremental` is running, and is not refused. With --dry-run it shows what stops it.",
      )
    : feedFault(
        feed,
        "source_quiet",
        `${behind}, and no rows are waiting.`,
        "Check the source's loader, or raise --max-lag.",
      );
}
