import { cleaningOf, isCleanedAs } from "../../../sql/clean/normalize.js";
import { type Sql, subquery } from "../../../sql/fragment.js";
import { foreignIds, oneIdEach, recleanedIds } from "../../../sql/operations/keep-ids.js";
import { countRows } from "../../../sql/relations.js";
import { priorOfEpoch } from "../../../sql/resolve/ids.js";
import { settingsOf } from "../../../sql/settings.js";
import type { Stamp } from "../../../sql/stamp.js";
import { decided, dropDecisions, isKind } from "../../../sql/store/decisions.js";
import { tableOf } from "../../../sql/store/literals.js";
import { replayLog } from "../../../sql/store/log.js";
import { Tables } from "../../../sql/store/overlay.js";
import { DECISIONS, LOG, MAPPING, SPELLINGS } from "../../../sql/store/tables.js";
import type { Config } from "../../config/model.js";
import type { Operation, Reviewer } from "../pipeline.js";
import { takeIn } from "../read/intake.js";
import type { Delivery } from "../read/window.js";
import { ofSource } from "../read/window.js";
import type { Delta } from "../resolve/delta.js";
import { Session } from "../session.js";
import { damageTo } from "../store/guards.js";
import { absorbedSettings } from "../store/rules.js";
import { afresh, nextRunId, type State } from "../store/state.js";
import { carryDecisions } from "./carry.js";
import { gatherRows, lookForRows, READING_STEPS } from "./feeds.js";
import { countOnlyInHistory, guardHistory, historyOf, takeInWithHistory } from "./history.js";
import { bindForeignMappings } from "./keep-ids.js";
import { compareGroupings, DIFF_STEP, type DiffWriter } from "./regrouping.js";

interface RefreshRequest {
  readonly kind: "plain" | "full_refresh";
  readonly until?: Stamp | undefined;
  readonly reason?: string | undefined;
  readonly acceptLostLog?: boolean | undefined;
  readonly keepIds?: boolean | undefined;
  readonly keepIdsFrom?: readonly string[] | undefined;
  readonly keepHistory?: boolean | undefined;
  /** Either has the grouping compared with the former one. */
  readonly isPreview?: boolean | undefined;
  readonly writeDiff?: DiffWriter | undefined;
}

/** Reads every source from its start into empty tables. A full refresh starts an epoch, and a plain run has none. */
export const refresh = (session: Session, request: RefreshRequest): Operation => ({
  ...request,
  steps: READING_STEPS,
  review: request.isPreview || request.writeDiff ? reviewer(session, request) : undefined,
  async plan(state) {
    if (request.keepHistory) guardHistory(state);
    const base = afresh(state, request.kind === "plain" ? 0 : state.epoch + 1);
    const polls = await lookForRows(session, base, { until: request.until });
    const foreign = await bindForeignMappings(session, request.keepIdsFrom ?? []);
    if (request.keepIds && foreign.length > 0)
      session.warn("--keep-ids has no effect beside --keep-ids-from: only the ids in those tables are kept.");
    const gather = async (): Promise<Delta> => {
      const prepare = async (deliveries: readonly Delivery[]): Promise<State> => ({
        ...base,
        tables: await carryDecisions(session, { before: state, base, sources: deliveries.filter(ofSource) }),
        // Splits may still be under stand-ins. After this run none is.
        rules: { ...base.rules, restoresIds: state.rules.restoresIds },
      });
      const delta = await gatherRows(session, base, polls, async (deliveries) => {
        const prepared = await prepare(deliveries);
        return request.keepHistory
          ? takeInWithHistory(session, prepared, deliveries, await historyOf(session, state, deliveries))
          : takeIn(session, prepared, deliveries, undefined);
      });
      const stored = formerMapping(state);
      const recleaned =
        stored && isCleanedAnew(session.config, state)
          ? await session.scratch("former ids", recleanedIds(stored, session.config.identifiers))
          : undefined;
      const own = recleaned ?? stored;
      const theirs =
        foreign.length > 0
          ? await session.scratch("their ids", foreignIds(foreign, session.config.identifiers))
          : undefined;
      const kept = theirs ?? (request.keepIds ? own : undefined);
      return {
        ...delta,
        tables: await withoutQuarantines(session, delta.tables),
        prior: {
          ...priorOfEpoch(
            recleaned ? oneIdEach(recleaned) : (stored ?? (theirs && oneIdEach(theirs))),
            kept,
            nextRunId(base),
          ),
          formerlySpelt: recleaned && stored,
          formerIds: recleaned,
          isLogged: own !== undefined && state.epoch > 0,
        },
      };
    };
    return { base, gather };
  },
});

const reviewer = (session: Session, { isPreview, keepHistory, writeDiff }: RefreshRequest): Reviewer => ({
  steps: [DIFF_STEP],
  of: async (run, { prior }, found) => ({
    ...(await compareGroupings(session, run, prior?.formerIds ?? prior?.former, writeDiff)),
    ...(isPreview && !keepHistory && { identifiers_only_in_history: await countOnlyInHistory(session, found, run) }),
  }),
});

/** The mapping that a rebuild replaces. Where it is damaged, the log still has it. */
function formerMapping(state: State): Sql | undefined {
  if (state.lastRunId === 0) return undefined;
  if (damageTo(MAPPING, state) && state.epoch > 0 && !damageTo(LOG, state))
    return subquery(replayLog(state.epoch, state.lastRunId));
  return state.catalog.has(MAPPING.name) ? tableOf(MAPPING) : undefined;
}

/** Whether stored identifiers may now be spelt otherwise. */
function isCleanedAnew(config: Config, { cleaning, rules, catalog }: State): boolean {
  const absorbed = absorbedSettings(config, rules);
  const differs = (type: string) =>
    !isCleanedAs(settingsOf(config.identifiers, type), cleaningOf(settingsOf(absorbed, type)));
  return (
    catalog.has(SPELLINGS.name) && (cleaning !== config.cleaning.version || [...rules.identifiers.keys()].some(differs))
  );
}

/** Quarantines follow from the rows, so they are worked out afresh. A person's decisions stay. */
async function withoutQuarantines(session: Session, tables: Tables): Promise<Tables> {
  if (tables.isEmpty(DECISIONS)) return tables;
  const found = await session.one(countRows({ quarantines: decided(tables, "quarantine") }));
  return tables.with(dropDecisions(isKind("quarantine"), found.count("quarantines")));
}
