import { randomBytes } from "node:crypto";
import type { Erasure } from "../../../sql/clean/erasure.js";
import { claimsOnSpellings, withDecided } from "../../../sql/clean/erasure.js";
import { cleaningOfType } from "../../../sql/clean/normalize.js";
import { SCRATCH_PREFIX } from "../../../sql/dialect.js";
import type { Sql } from "../../../sql/fragment.js";
import { integer, sql, subquery } from "../../../sql/fragment.js";
import {
  blankValues,
  changedEdges,
  disguisedEvents,
  erasedIdentifiers,
  labelsNaming,
  namesTarget,
  reasonCells,
  recordsAtStake,
  replaceVersions,
  rowsAtStake,
  storedCells,
} from "../../../sql/operations/forget.js";
import { forgetDecisions, newDecisions } from "../../../sql/operations/forget-decisions.js";
import { formerIdentifiers } from "../../../sql/operations/former.js";
import { listReceipts, sourcesOf } from "../../../sql/operations/receipts.js";
import {
  findEmptyRequest,
  judgeRequests,
  namedEntities,
  namedIdentifiers,
  requestedEntities,
} from "../../../sql/operations/requests.js";
import { oddAddresses, seedsOf, subjectsOf, withHashedSubjects } from "../../../sql/operations/subjects.js";
import { admittedRows } from "../../../sql/read/batch.js";
import { hashedTypes } from "../../../sql/read/hashes.js";
import { countRows, isIn, where } from "../../../sql/relations.js";
import { priorInEpoch } from "../../../sql/resolve/ids.js";
import { strongestType } from "../../../sql/settings.js";
import { dropDecisions, isSplitOrMerge, renamedSplits } from "../../../sql/store/decisions.js";
import { storeOf } from "../../../sql/store/facts.js";
import { columnsOf, tableOf } from "../../../sql/store/literals.js";
import { STORED } from "../../../sql/store/overlay.js";
import { asStored, isStanding, replaceEdgesWith } from "../../../sql/store/rows.js";
import { DECISIONS, RECORDS, REFUSED, SPELLINGS } from "../../../sql/store/tables.js";
import { erasureOf } from "../clean/erasure.js";
import { scrubFacts } from "../derive/erase.js";
import { attributionOf } from "../derive/objects.js";
import type { Operation } from "../pipeline.js";
import { storedBatch } from "../read/batch.js";
import { scrubRecords, scrubRows } from "../read/erase.js";
import type { FactOffer } from "../read/intake.js";
import type { Delta } from "../resolve/delta.js";
import { Session } from "../session.js";
import { renameSplits } from "../store/decisions.js";
import { keyedSources } from "../store/rules.js";
import type { State } from "../store/state.js";
import { nextRunId } from "../store/state.js";
import { protectBystanders } from "./bystanders.js";
import { readReceipts, warnOfLostDecisions, warnOfSpared, warnOfStandingText } from "./receipts.js";
import type { ErasureRequest, ForgetOptions } from "./requests.js";
import { emptyRequest, guardRequests, readRequests, requestOf, revealingReason } from "./requests.js";

/** Erases identifiers from every nexus table. One that nexus has never seen can be forgotten too, which keeps it out. */
export const forget = (session: Session, identifiers: readonly string[], options: ForgetOptions): Operation => ({
  kind: "forget",
  reason: options.reason,
  async plan(state) {
    const listed =
      options.from === undefined ? [] : await readRequests(options.from, (message) => session.warn(message));
    const requests = [...identifiers.map((argument) => requestOf(argument)), ...listed];
    if (requests.length === 0) {
      session.warn(`${options.from ?? "The list"} holds no request, so nobody was forgotten.`);
      return { base: state };
    }
    guardRequests(session, state, requests, options);
    const salt = state.rules.salt ?? randomBytes(16).toString("hex");
    const base = { ...state, rules: { ...state.rules, salt } };
    return { base, gather: () => gather(session, base, salt, requests, options) };
  },
});

async function gather(
  session: Session,
  base: State,
  salt: string,
  given: readonly ErasureRequest[],
  options: ForgetOptions,
): Promise<Delta> {
  const { wholeEntity = false, allowReturn = false } = options;
  const { requests, subjects, decisions } = await decide(session, base, salt, given, options);
  const erasure = await erasureOf(session, salt, decisions);
  const erased = erasure && (await erase(session, base, erasure, subjects, options.reason));
  const receipts = await readReceipts(
    session,
    given,
    listReceipts(requests, erased?.claimed, erased?.sources ?? []),
    wholeEntity,
  );
  if (!erased) return { tables: base.tables, receipts };
  const added = await session.scratch("new decisions", newDecisions(erased.decided, allowReturn));
  const count = (await session.one(countRows({ added }))).count("added");
  const tables = erased.delta.tables.with({ table: DECISIONS, add: { rows: added, count } });
  const prior = { ...priorInEpoch(base.epoch, nextRunId(base)), isErasing: true };
  return protectBystanders(session, base, { ...erased.delta, tables, receipts, prior }, subjects);
}

/** Finds whom each request is about, and the hashes by which their rows will be known. */
async function decide(
  session: Session,
  base: State,
  salt: string,
  given: readonly ErasureRequest[],
  options: ForgetOptions,
) {
  const { identifiers } = session.config;
  const { wholeEntity = false, acceptShared, from } = options;
  const runId = nextRunId(base);
  const named = await session.scratch(
    "named",
    namedIdentifiers(
      given.map(({ type, value }) => [type, value]),
      identifiers,
    ),
  );
  const empty = given[(await session.one(findEmptyRequest(named))).optionalCount("request_no") ?? -1];
  if (empty) throw emptyRequest(empty);
  const skipShared = !acceptShared && (from !== undefined || given.length > 1);
  const breadth = { wholeEntity, skipShared, accountType: strongestType(session.config.policy) };
  const holding = await session.scratch("named entities", namedEntities(named));
  const requests = await session.scratch("requests", judgeRequests(named, holding, breadth, runId));
  const entities = requestedEntities(requests, holding);
  const former =
    keyedSources(base.rules).length > 0
      ? await session.scratch(
          "former identifiers",
          formerIdentifiers(seedsOf(requests, entities, base.tables), base.tables),
        )
      : undefined;
  const unhashed = await session.scratch("subjects", subjectsOf(requests, entities, breadth, base.tables, former));
  const subjects =
    hashedTypes(identifiers).length > 0
      ? await session.scratch("subjects with hashes", withHashedSubjects(unhashed, identifiers, base.tables))
      : unhashed;
  if (wholeEntity) await warnOfSpared(session, subjects, entities);
  const facts = [...base.rules.facts.values()];
  const hasOdd = (await session.one(countRows({ odd: oddAddresses(subjects) }))).count("odd") > 0;
  const cells = hasOdd ? storedCells(base.tables, facts) : undefined;
  const attribution =
    wholeEntity && !base.tables.isEmpty(REFUSED) ? attributionOf(base.rules, session.config) : undefined;
  const deciding = { salt, runId, cleaning: cleaningOfType(identifiers), facts, wholeEntity, cells, attribution };
  return {
    requests,
    subjects,
    decisions: await session.scratch("decisions", forgetDecisions(subjects, entities, deciding)),
  };
}

/** Puts the stored rows through what every later row will meet on its way in. */
async function erase(session: Session, base: State, erasure: Erasure, subjects: Sql, reason: string | undefined) {
  const runId = nextRunId(base);
  const claimed = await session.scratch("claims on spellings", claimsOnSpellings(erasure, tableOf(SPELLINGS)));
  const identifiers = await session.scratch("erased identifiers", erasedIdentifiers(erasure, claimed, subjects));
  const runs = await session.scratch("revealing runs", labelsNaming(erasure, reasonCells(runId, reason), subjects));
  const atStake = await session.scratch("rows at stake", rowsAtStake(claimed));
  const rows = await scrubRows(
    session,
    erasure,
    { rows: atStake, spellings: STORED.read(SPELLINGS, isIn("spelling_id", claimed)) },
    runId,
  );
  const changed = changedEdges(rows.rows);
  const remaining = admittedRows(changed);
  const spellings = STORED.read(SPELLINGS, isIn("spelling_id", where(claimed, sql`is_forgotten`)));
  const disguised = disguisedEvents(erasure.salt, atStake, rows.ids);
  const counts = await session.one(
    countRows({
      changed,
      remaining,
      spellings,
      moot: STORED.read(DECISIONS, namesTarget(identifiers)),
      decided: STORED.read(DECISIONS, sql`${isSplitOrMerge} AND ${namesTarget(identifiers)}`),
      splits: subquery(renamedSplits(STORED, disguised)),
      revealed: where(runs, sql`label = ${integer(runId)}`),
    }),
  );
  if (counts.count("revealed") > 0) throw revealingReason();
  warnOfLostDecisions(session, counts.count("decided"));

  const stored = {
    select: recordsAtStake(atStake, subjects, base.tables.isEmpty(REFUSED) ? undefined : erasure),
    columns: columnsOf(RECORDS),
  };
  const records = await scrubRecords(session, erasure, stored, rows);
  const lost = (versions: Sql) =>
    session.scratch("scrubbed versions", sql`SELECT * FROM ${subquery(versions)} AS v WHERE is_scrubbed`);
  let tables = base.tables.with(
    replaceEdgesWith(changed, counts.count("changed"), asStored(remaining), counts.count("remaining")),
    { table: SPELLINGS, remove: { rows: spellings, on: ["spelling_id"], count: counts.count("spellings") } },
    replaceVersions(RECORDS, await lost(records.versions)),
    dropDecisions(namesTarget(identifiers), counts.count("moot")),
    ...blankValues(identifiers, runs),
  );
  if (counts.count("splits") > 0) tables = await renameSplits(session, tables, disguised);

  const sources = [...sourcesOf({ claims: rows.claims, mentions: rows.ids }), ...sourcesOf(records)];
  const offers: FactOffer[] = [];
  const facts = [...base.rules.facts.values()];
  for (const layout of facts) {
    const { table } = storeOf(layout);
    const found = await scrubFacts(
      session,
      erasure,
      { layout, versions: tableOf(table), columns: columnsOf(table) },
      base.tables,
    );
    const versions = await lost(found.versions);
    tables = tables.with(replaceVersions(table, versions));
    offers.push({ layout, revisit: sql`SELECT probe_key FROM ${versions}` });
    sources.push(...sourcesOf(found));
  }
  await warnOfStandingText(session, labelsNaming(erasure, storedCells(tables, facts), subjects));
  const delta = {
    tables,
    offers,
    loosened: identifiers,
    batch: await storedBatch(session, tables, where(remaining, isStanding)),
  };
  return { delta, claimed, sources, decided: withDecided(erasure, rows.ids).decided };
}

/** Other commands' leftovers may hold a forgotten value. One that is still running fails, and can be run again. */
export async function dropLeftovers(session: Session): Promise<void> {
  const { connection } = session;
  await connection
    .listTables()
    .then((names) => connection.dropScratch(names.filter((name) => name.startsWith(SCRATCH_PREFIX))))
    .catch(() =>
      session.warn(`Could not drop the ${SCRATCH_PREFIX} tables, which may hold the value. Drop them by hand.`),
    );
}
