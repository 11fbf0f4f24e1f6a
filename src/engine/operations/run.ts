import { refusal } from "../../../adapters/errors.js";
import { type ForeignMapping } from "../../../sql/operations/keep-ids.js";
import type { Stamp } from "../../../sql/stamp.js";
import { feedTitle } from "../../config/model.js";
import { type Replay } from "../derive/facts.js";
import { bindFeeds } from "../read/bind.js";
import { refuseFeeds } from "../read/faults.js";
import { type Poll, planRead, planReplay, pollFeeds, storedMark } from "../read/poll.js";
import { selectFeeds } from "../read/select.js";
import { Session } from "../session.js";
import { guardRun, type RunKind } from "../store/guards.js";
import { type StoredFact } from "../store/rules.js";
import { loadState, type State } from "../store/state.js";
import { bindForeignMappings } from "./keep-ids.js";

export interface RunRequest {
  readonly kind: RunKind;
  readonly until?: Stamp | undefined;
  readonly select?: readonly string[] | undefined;
  readonly dryRun?: boolean | undefined;
  readonly reason?: string | undefined;
  readonly acceptLostLog?: boolean | undefined;
  readonly keepIds?: boolean | undefined;
  readonly keepIdsFrom?: readonly string[] | undefined;
  /** The range of a repair. */
  readonly replay?: Replay | undefined;
}

export interface RunPlan {
  readonly kind: RunKind;
  /** As the run found it. */
  readonly state: State;
  /** Whether the run starts from nothing, as the first incremental one does too. */
  readonly rebuild: boolean;
  readonly runId: number;
  /** 0 for a plain run. */
  readonly epoch: number;
  readonly reason: string | null;
  readonly replay: Replay | undefined;
  /** Whose ids a full refresh carries over. */
  readonly keepIds: "own" | readonly ForeignMapping[] | undefined;
  /** The feeds to read. */
  readonly probes: readonly Poll[];
  /** The configured facts, read or not. */
  readonly layouts: readonly StoredFact[];
}

/** Reads the state, applies the guards and probes the feeds. It writes nothing. */
export async function planRun(session: Session, request: RunRequest): Promise<RunPlan> {
  const { kind, replay } = request;
  if (request.select?.length && kind === "plain") {
    const message = "--select needs --incremental: a rebuild from some sources would drop the others.";
    throw refusal("usage", message, "Add --incremental, or leave out --select.");
  }
  const selected = selectFeeds(session.config, request.select);
  const state = await loadState(session);
  guardRun(session, state, kind, request.acceptLostLog);

  const rebuild = kind === "plain" || kind === "full_refresh" || state.epoch === 0;
  const { feeds, faults } = await bindFeeds(session, selected, state, rebuild);
  const reads = feeds.map((feed) => {
    const mark = rebuild ? undefined : storedMark(state, feed);
    if (mark && mark.origin !== feed.origin)
      session.warn(
        `${feedTitle(feed)} now names other rows or reads them in another way, so it is read from its start.`,
      );
    return replay ? planReplay(feed, mark, replay) : planRead(feed, mark, request.until ?? null);
  });
  const probes = await pollFeeds(session, reads);
  faults.push(...probes.flatMap((probe) => probe.faults));
  if (faults.length > 0) throw refuseFeeds(faults);

  // A fact that is new, or has a new column, gets its table even while it has no rows.
  const needsTable = ({ feed }: Poll): boolean =>
    feed.kind === "fact" &&
    (state.lastRunId > 0 || probes.some(({ hasNews }) => hasNews)) &&
    feed.layout.columns.length !== state.rules.facts.get(feed.name)?.columns.length;
  return {
    kind,
    state,
    rebuild,
    runId: state.lastRunId + 1,
    epoch: kind === "plain" ? 0 : state.epoch + (rebuild ? 1 : 0),
    reason: request.reason ?? null,
    replay,
    keepIds: request.keepIdsFrom?.length
      ? await bindForeignMappings(session, request.keepIdsFrom)
      : request.keepIds
        ? "own"
        : undefined,
    probes: kind === "incremental" ? probes.filter((probe) => probe.hasNews || needsTable(probe)) : probes,
    layouts: feeds.flatMap((feed) => (feed.kind === "fact" ? feed.layout : [])),
  };
}
