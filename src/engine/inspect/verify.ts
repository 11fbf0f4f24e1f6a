import type { Sql } from "../../../sql/fragment.js";
import {
  type Check,
  decisionChecks,
  JUDGED,
  judgedRows,
  logChecks,
  mappingChecks,
  matchCheck,
  profileCheck,
  refusalCheck,
  runChecks,
  versionCheck,
} from "../../../sql/inspect/verify.js";
import { autofilterHubs, withoutHubs } from "../../../sql/resolve/admit.js";
import { mergeRows, withLinks } from "../../../sql/resolve/decided.js";
import { matchRows } from "../../../sql/resolve/match-links.js";
import { mayRefuse, temporalTypes } from "../../../sql/settings.js";
import { replayLog } from "../../../sql/store/log.js";
import { MAPPING, OPTIONAL_TABLES, REFUSED, SPELLINGS, TABLES } from "../../../sql/store/tables.js";
import { loadErasure } from "../clean/erasure.js";
import { compareAllProfiles, profilingOf } from "../derive/profiles.js";
import { counted, formatCount } from "../phrases.js";
import { type Groups, group } from "../resolve/limits.js";
import { matchingOf, matchRecords } from "../resolve/matches.js";
import { loadDecided } from "../resolve/scope.js";
import type { Session } from "../session.js";
import { damageTo, guardCheckpoint, guardReadable } from "../store/guards.js";
import { hashOfBlocked } from "../store/profile-rules.js";
import { absorbedSettings, keyedSources } from "../store/rules.js";
import { loadState, type State } from "../store/state.js";

interface VerifyProblem {
  readonly code: string;
  readonly count: number;
  readonly message: string;
}

export interface Verification {
  readonly ok: boolean;
  readonly run_id: number;
  readonly epoch: number | null;
  readonly entities: number;
  readonly identifiers: number;
  readonly log_rows: number;
  readonly problems: readonly VerifyProblem[];
}

const STEPS = { resolve: "Resolve from scratch", mapping: "Check the mapping", log: "Check the log" };

export async function verify(session: Session): Promise<Verification> {
  const state = await loadState(session);
  guardReadable(session, state, []);
  const problems = [...TABLES, ...OPTIONAL_TABLES]
    .flatMap((table) => damageTo(table, state) ?? [])
    .map((message) => ({
      code: "state_damaged",
      count: 1,
      message,
    }));
  if (TABLES.every(({ name }) => state.catalog.has(name))) problems.push(...(await checkAll(session, state)));
  await guardCheckpoint(session, state, problems.length > 0);
  const { entities, identifiers, log_rows } = state.totals;
  return {
    ok: problems.length === 0,
    run_id: state.lastRunId,
    epoch: state.epoch || null,
    entities,
    identifiers,
    log_rows,
    problems,
  };
}

async function checkAll(session: Session, state: State): Promise<VerifyProblem[]> {
  const hasLog = state.epoch > 0;
  session.plan([STEPS.resolve, STEPS.mapping, ...(hasLog ? [STEPS.log] : [])]);
  const judged = judgedRows(state.tables, temporalTypes(absorbedSettings(session.config, state.rules)));
  const { labelled, tables } = await session.step(
    STEPS.resolve,
    () => resolveAll(session, state, judged),
    () => counted(state.totals.stored_rows, "stored row"),
  );
  const keyed = keyedSources(state.rules);
  const checks = [
    ...(keyed.length > 0 ? [versionCheck(keyed)] : []),
    ...decisionChecks(judged, await loadErasure(session, state)),
    ...mappingChecks(labelled),
    ...(mayRefuse(state.rules.policy) ? [refusalCheck(state.tables, tables)] : []),
    ...(state.rules.policy.matches.length > 0 ? [matchCheck(state.tables, tables)] : []),
    ...(await profileChecks(session, state)),
  ];
  const summary = (found: readonly VerifyProblem[]) => (found.length > 0 ? counted(found.length, "problem") : "sound");
  const problems = await session.step(STEPS.mapping, () => check(session, checks), summary);
  if (!hasLog) return problems;
  const checkLog = async () =>
    check(
      session,
      logChecks(await session.scratch("replayed", replayLog(state.epoch, state.lastRunId)), state.logSinceRunId),
    );
  return [...problems, ...(await session.step(STEPS.log, checkLog, summary))];
}

/** A change to `blocked` reaches the profiles only with the next run. */
async function profileChecks(session: Session, { rules, tables }: State): Promise<Check[]> {
  const { config } = session;
  if (hashOfBlocked(config, rules.profile.junkTypes) !== rules.profile.blocked) return [];
  return [profileCheck(await session.scratch("profiles", compareAllProfiles(profilingOf(config, rules, tables), 0)))];
}

async function resolveAll(session: Session, state: State, judged: Sql): Promise<Groups> {
  const { autofilter, policy } = state.rules;
  const unresolved = state.tables.with({ table: MAPPING, remove: "all" }, { table: REFUSED, remove: "all" });
  const matching = matchingOf(session.config, state.rules, policy);
  const { tables, gained } = await session.quietly(() => matchRecords(session, matching, unresolved, 0));
  const hubs = autofilter === null ? undefined : await session.scratch("hubs", autofilterHubs(judged, autofilter));
  const decided = await loadDecided(session, tables, policy, absorbedSettings(session.config, state.rules));
  const others = [...(decided ? [mergeRows(decided)] : []), ...(gained ? [matchRows(gained, policy, tables)] : [])];
  const rows = withLinks(hubs ? withoutHubs(judged, JUDGED, hubs) : judged, others, JUDGED);
  return session.quietly(() =>
    group(session, { rows, spellings: tables.read(SPELLINGS), tables, policy, decided, runId: 0 }),
  );
}

async function check(session: Session, checks: readonly Check[]): Promise<VerifyProblem[]> {
  const found = await session.query(runChecks(checks));
  return checks.flatMap(({ code, fault }) => {
    const row = found.find((candidate) => candidate.text("code") === code);
    const count = row?.count("offenders") ?? 0;
    return count > 0
      ? [{ code, count, message: `${fault}: ${formatCount(count)}, such as ${row?.optionalText("first_example")}.` }]
      : [];
  });
}
