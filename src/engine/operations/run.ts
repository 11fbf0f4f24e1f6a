import { priorOfEpoch } from "../../../sql/resolve/ids.js";
import type { Operation } from "../pipeline.js";
import type { BoundFeed } from "../read/bind.js";
import type { Poll } from "../read/poll.js";
import type { ReadRequest } from "../read/select.js";
import { Session } from "../session.js";
import { isReshaped, isSameProfile } from "../store/profile-rules.js";
import { NOTHING_SEEN, rulesAfter, type StoredFact } from "../store/rules.js";
import { afresh, nextRunId, type State } from "../store/state.js";
import type { WorkedRun } from "../write.js";
import { gatherRows, lookForRows, READING_STEPS } from "./feeds.js";

/** Absorbs what has arrived. On an empty warehouse it starts the first epoch. */
export const incrementalRun = (session: Session, request: ReadRequest): Operation => ({
  kind: "incremental",
  steps: READING_STEPS,
  async plan(state) {
    const isFirst = state.lastRunId === 0;
    const base = isFirst ? afresh(state, 1) : state;
    const layouts: StoredFact[] = [];
    const polls = await lookForRows(session, base, request, (all) => {
      layouts.push(...all.flatMap(({ feed }) => (feed.kind === "fact" ? feed.layout : [])));
      if (isFirst && !all.some(({ hasNews }) => hasNews)) return [];
      return all.filter((poll) => isDue(poll, base) || poll.feed.tracking?.isUntracked);
    });
    const rules = isFirst ? base.rules : rulesAfter(session.config, base.rules, NOTHING_SEEN, layouts);
    const reshapes = isReshaped(session.config, base.rules, rules);
    const isIdle = (run: WorkedRun) => !reshapes && !polls.some((poll) => isDue(poll, base)) && addsNothing(run);
    if (polls.length === 0 && (reshapes || !isSameProfile(rules.profile, base.rules.profile)))
      return { base, gather: async () => ({ tables: base.tables }), isIdle };
    if (polls.length === 0)
      return {
        base: isFirst ? { ...base, rules: rulesAfter(session.config, base.rules, NOTHING_SEEN, layouts) } : base,
      };
    const prior = isFirst ? priorOfEpoch(undefined, undefined, nextRunId(base)) : undefined;
    const gather = async () => ({ ...(await gatherRows(session, base, polls.map(wholeIfUntracked))), prior });
    return { base, gather, isIdle };
  },
});

const isDue = ({ feed, hasNews }: Poll, base: State): boolean => hasNews || needsTable(feed, base);

/** Any of such a source's files may have come late. */
const wholeIfUntracked = (poll: Poll): Poll =>
  poll.feed.tracking?.isUntracked ? { ...poll, range: { ...poll.range, from: null }, replay: true } : poll;

const addsNothing = ({ intake, facts, profiles }: WorkedRun): boolean =>
  !profiles?.change?.add?.count &&
  !intake?.batch?.freshRows &&
  [intake?.records, ...(intake?.revised ?? [])].every((part) => !part?.changes.some(({ add }) => add?.count)) &&
  facts.every(({ oldestNew, result }) => oldestNew === null && result.written + result.deleted === 0);

/** A fact that is new, or has a new column, gets its table even while it has no rows. */
const needsTable = (feed: BoundFeed, { rules }: State): boolean =>
  feed.kind === "fact" && feed.layout.columns.length !== rules.facts.get(feed.name)?.columns.length;
