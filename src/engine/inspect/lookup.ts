import { notFound, refusal } from "../../../adapters/errors.js";
import { type Sql, timestamp } from "../../../sql/fragment.js";
import { now } from "../../../sql/functions.js";
import { findHolders, findSuccessor, holdersAt, listMembers, windowsAfterRun } from "../../../sql/inspect/lookup.js";
import { type Policy, settingsOf } from "../../../sql/settings.js";
import type { Stamp } from "../../../sql/stamp.js";
import { RUNS } from "../../../sql/store/ledger-tables.js";
import { tableOf } from "../../../sql/store/literals.js";
import { replayLog } from "../../../sql/store/log.js";
import { PROFILES } from "../../../sql/store/profile-table.js";
import { LOG, MAPPING, RECORDS, ROWS, SPELLINGS, VALIDITY } from "../../../sql/store/tables.js";
import { type Identifier, identifierOf, readIdentifier, whyUnknown } from "../clean/identifier.js";
import { Fields } from "../fields.js";
import { some } from "../phrases.js";
import type { Session } from "../session.js";
import { firstRunAdvice } from "../store/first-run.js";
import { guardEpoch, guardReadable, guardRunExists } from "../store/guards.js";
import { loadState, type State } from "../store/state.js";
import { type Holdings, readHoldings } from "./holdings.js";
import { readLedger } from "./ledger.js";
import { type Profile, readProfile } from "./profile.js";

/** The profile is today's, so it is left out of an answer about an earlier run. */
export interface Entity extends Partial<Profile>, Partial<Holdings> {
  readonly entity_id: string;
  readonly entity_type: string;
  readonly identifiers: readonly Identifier[];
  /** The answer is as known after this run. */
  readonly run_id: number;
  /** The id that was asked for, where it has been retired. */
  readonly retired_id: string | null;
  /** Entities of other types that have the same identifier. */
  readonly other_entity_ids: readonly string[];
}

interface LookupRequest {
  /** The business time at which to find a temporal identifier's holder. By default now. */
  readonly at?: Stamp | undefined;
  /** Answer as known after this run. */
  readonly run?: number | undefined;
  readonly profile?: boolean | undefined;
  readonly all?: boolean | undefined;
}

function guardRequest({ run, profile = true, all }: LookupRequest): void {
  if (!all || (profile && run === undefined)) return;
  const other = profile ? "--run" : "--no-profile";
  throw refusal(
    "usage",
    `--all gives all that is stored today, so it cannot go with ${other}.`,
    "Leave out one of the two.",
  );
}

async function mappingAfter(session: Session, state: State, runId: number | undefined): Promise<Sql> {
  if (runId === undefined) return tableOf(MAPPING);
  guardRunExists(state, runId, 1);
  guardEpoch(state, "--run");
  guardReadable(session, state, [LOG, RUNS]);
  const epoch = (await readLedger(session, runId, 1))[0]?.epoch;
  if (!epoch || runId < state.logSinceRunId)
    throw refusal("unknown_run", `The log does not cover run ${runId}.`, "Name a later run.");
  return session.scratch("mapping then", replayLog(epoch, runId));
}

/** As known after an earlier run, the windows are worked out again from the rows that were stored by then. */
async function findHolderAt(
  session: Session,
  { type, value }: Identifier,
  at: Stamp | undefined,
  then: { mapping: Sql; run: number; policy: Policy } | undefined,
): Promise<Fields[]> {
  const windows = then
    ? await session.scratch("validity then", windowsAfterRun(value, then.mapping, then.run, then.policy))
    : tableOf(VALIDITY);
  const holders = await session.query(holdersAt(windows, type, value, at ? timestamp(at) : now));
  const rivals = holders.filter((row) => row.text("entity_type") === holders[0]?.text("entity_type"));
  if (rivals.length === 1) return holders;
  const moment = at ? `at ${at}` : "now";
  throw notFound(
    rivals.length === 0
      ? `Nobody holds ${type}:${value} ${moment}.`
      : `${type}:${value} has several holders ${moment}: ${some(rivals.map((row) => row.text("entity_id")))}.`,
    `${VALIDITY.name} lists who held it when, and --at asks about another time.`,
  );
}

/** `key` is `type:value`, or an entity id, which may be a retired one. */
export async function lookup(session: Session, key: string, request: LookupRequest): Promise<Entity> {
  guardRequest(request);
  const { run, at, profile = true, all } = request;
  const state = await loadState(session);
  if (state.lastRunId === 0 && run === undefined)
    throw notFound("Nothing has been resolved yet.", firstRunAdvice(session.config, state));
  guardReadable(session, state, [MAPPING, SPELLINGS, ROWS, RECORDS, PROFILES]);
  const mapping = await mappingAfter(session, state, run);
  const runId = run ?? state.lastRunId;
  const when = run === undefined ? "" : ` after run ${run}`;

  const describe = async (
    entityId: string | undefined,
    retired: string | null,
    others: string[],
  ): Promise<Entity | undefined> => {
    if (entityId === undefined) return undefined;
    const members = await session.query(listMembers(mapping, entityId));
    if (!members[0]) return undefined;
    return {
      entity_id: entityId,
      entity_type: members[0].text("entity_type"),
      identifiers: members.map(identifierOf),
      run_id: runId,
      retired_id: retired,
      other_entity_ids: others,
      ...(all ? await readHoldings(session, state, entityId) : {}),
      ...(!all && profile && run === undefined ? await readProfile(session, entityId, state.rules) : {}),
    };
  };
  const byId = async (id: string): Promise<Entity | undefined> => {
    const live = await describe(id, null, []);
    if (live || !state.catalog.has(LOG.name)) return live;
    return describe((await session.query(findSuccessor(mapping, id, runId)))[0]?.text("entity_id"), id, []);
  };

  if (!key.includes(":")) {
    const entity = await byId(key.trim());
    if (entity) return entity;
    throw notFound(
      `No entity has the id ${key}${when}, and none has taken over its identifiers.`,
      "To look up an identifier, write type:value, such as email:ada@example.com.",
    );
  }
  const { type, value, problem } = await readIdentifier(session, key);
  const { temporal } = settingsOf(session.config.identifiers, type);
  const holders =
    temporal && !problem
      ? await findHolderAt(
          session,
          { type, value },
          at,
          run === undefined ? undefined : { mapping, run, policy: state.rules.policy },
        )
      : await session.query(findHolders(mapping, type, value));
  const [holder, ...others] = holders.map((row) => row.text("entity_id"));
  // An id may hold a colon too, as one that was kept from another tool can.
  const entity = (await describe(holder, null, others)) ?? (await byId(key));
  if (entity) return entity;
  throw notFound(`No entity has ${type}:${value}${when}.`, whyUnknown(state, type, problem));
}
