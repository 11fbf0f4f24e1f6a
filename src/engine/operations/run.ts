import { priorOfEpoch } from "../../../sql/resolve/ids.js";
import type { Operation } from "../pipeline.js";
import type { BoundFeed } from "../read/bind.js";
import type { ReadRequest } from "../read/select.js";
import { Session } from "../session.js";
import { NOTHING_SEEN, rulesAfter, type StoredFact } from "../store/rules.js";
import { afresh, nextRunId, type State } from "../store/state.js";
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
      return all.filter(({ feed, hasNews }) => hasNews || needsTable(feed, base));
    });
    if (polls.length === 0)
      return {
        base: isFirst ? { ...base, rules: rulesAfter(session.config, base.rules, NOTHING_SEEN, layouts) } : base,
      };
    const prior = isFirst ? priorOfEpoch(undefined, undefined, nextRunId(base)) : undefined;
    return { base, gather: async () => ({ ...(await gatherRows(session, base, polls)), prior }) };
  },
});

/** A fact that is new, or has a new column, gets its table even while it has no rows. */
const needsTable = (feed: BoundFeed, { rules }: State): boolean =>
  feed.kind === "fact" && feed.layout.columns.length !== rules.facts.get(feed.name)?.columns.length;
