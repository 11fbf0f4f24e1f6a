import { randomBytes } from "node:crypto";
import { refusal } from "../../../adapters/errors.js";
import { offerScrubbed, originalsOf, scrubbedVersions } from "../../../sql/clean/erasure.js";
import { cleaningOfType } from "../../../sql/clean/v1.js";
import { SCRATCH_PREFIX } from "../../../sql/dialect.js";
import { type Sql, sql } from "../../../sql/fragment.js";
import {
  blankValues,
  forgetDecisions,
  forgettingBatch,
  forgottenRecords,
  isNamedIn,
  isTarget,
  listSpared,
  remainingRows,
  sameValue,
  withMembers,
} from "../../../sql/operations/forget.js";
import { countRows, where } from "../../../sql/relations.js";
import { entitiesHolding } from "../../../sql/resolve/scope.js";
import { settingsOf } from "../../../sql/settings.js";
import { dropDecisions } from "../../../sql/store/decisions.js";
import { storeOf } from "../../../sql/store/facts.js";
import { STORED } from "../../../sql/store/overlay.js";
import { asStored, having, oneIdentifier } from "../../../sql/store/rows.js";
import { DECISIONS, RECORDS, ROWS, SPELLINGS } from "../../../sql/store/tables.js";
import { VERSION } from "../../../sql/store/versions.js";
import { didYouMean } from "../../config/names.js";
import { type Identifier, identifierOf, readIdentifier } from "../clean/identifier.js";
import { some, spellIdentifier } from "../phrases.js";
import type { Operation } from "../pipeline.js";
import { storedBatch } from "../read/batch.js";
import type { FactOffer } from "../read/intake.js";
import type { Delta } from "../resolve/delta.js";
import { Session } from "../session.js";
import { nextRunId, type State } from "../store/state.js";
import type { OperationOptions } from "./subject.js";

export interface ForgetOptions extends OperationOptions {
  /** Forget every identifier of the entity that has this one. */
  readonly wholeEntity?: boolean | undefined;
}

/** A value this short is part of many a ticket number, so it counts only as a word. */
const CHANCE_LENGTH = 3;

const revealingReason = () =>
  refusal(
    "usage",
    "--reason holds a value to be forgotten, which the ledger would then keep.",
    "Give a ticket number instead.",
  );

async function warnOfSpared(session: Session, entity: Sql, targets: Sql): Promise<void> {
  const spared = (await session.query(listSpared(entity, targets))).map(identifierOf);
  if (spared.length === 0) return;
  session.warn(
    `These stay, as they are temporal or quarantined and may be other people's too: ${some(spared.map(spellIdentifier))}. Forget each by name if it must go.`,
  );
}

async function readTarget(
  session: Session,
  state: State,
  argument: string,
  { wholeEntity, reason }: ForgetOptions,
): Promise<Identifier> {
  const { type, value, problem } = await readIdentifier(session, argument);
  // Every later row with that placeholder would lose its traits.
  if (value === "" || problem === "placeholder")
    throw refusal(
      "usage",
      `"${argument}" has no value to forget: it is empty or a placeholder.`,
      "Write it as type:value, such as email:ada@example.com.",
    );
  if (wholeEntity && settingsOf(session.config.identifiers, type).temporal)
    throw refusal(
      "usage",
      `${type} is temporal, so it belongs to no one entity.`,
      "`nexus lookup` finds its holder. Name one of that entity's identifiers.",
    );
  const spellings = [value, argument.slice(argument.indexOf(":") + 1).trim()];
  if (
    spellings.some(
      (spelling) => spelling.length > CHANCE_LENGTH && reason?.toLowerCase().includes(spelling.toLowerCase()),
    )
  )
    throw revealingReason();
  if (!state.rules.identifiers.has(type.toLowerCase())) {
    session.warn(
      `No identifier of type ${type} has been seen.${didYouMean(type, [...state.rules.identifiers.keys()])}`,
    );
  }

  return { type, value };
}

/** Erases an identifier from every nexus table. One that nexus has never seen can be forgotten too, which keeps it out. */
export const forget = (session: Session, argument: string, options: ForgetOptions): Operation => ({
  kind: "forget",
  reason: options.reason,
  async plan(state) {
    const target = await readTarget(session, state, argument, options);
    const salt = state.rules.salt ?? randomBytes(16).toString("hex");
    const base = { ...state, rules: { ...state.rules, salt } };
    return { base, gather: () => gather(session, base, salt, target, options) };
  },
});

async function gather(
  session: Session,
  base: State,
  salt: string,
  { type, value }: Identifier,
  { wholeEntity, reason }: ForgetOptions,
): Promise<Delta> {
  const named = await session.scratch("targets", sameValue(type, value));
  // The same number under another type may well be a stranger's.
  const owned = value.includes("@") ? named : oneIdentifier(type, value);
  const entity = wholeEntity && (await session.scratch("entity", entitiesHolding(STORED, owned)));
  const targets = entity ? await session.scratch("targets", withMembers(named, entity)) : named;
  if (entity) await warnOfSpared(session, entity, targets);
  const facts = [...base.rules.facts.values()];
  const added = await session.scratch(
    "decisions",
    forgetDecisions(targets, facts, salt, cleaningOfType(session.config.identifiers), nextRunId(base)),
  );
  const all = base.tables.with({ table: DECISIONS, add: { rows: added } }).read(DECISIONS);
  const erasure = { salt, decided: await session.scratch("all decisions", sql`SELECT * FROM ${all} AS decided`) };

  const touched = await session.scratch("touched rows", forgettingBatch(targets, erasure));
  const remaining = await session.scratch("remaining rows", remainingRows(touched, erasure));
  const records = await session.scratch("forgotten records", forgottenRecords(touched, erasure));
  const spellings = having(STORED, SPELLINGS, targets);
  const counts = await session.one(
    countRows({
      touched,
      remaining,
      added,
      named,
      spellings,
      moot: STORED.read(DECISIONS, isTarget(targets)),
      revealed: where(targets, reason ? isNamedIn(reason) : sql`FALSE`),
    }),
  );
  if (counts.count("revealed") > 0) throw revealingReason();
  if (counts.count("touched") === counts.count("remaining"))
    session.warn("No stored source row has this identifier. Check its spelling, and the letter case of its type.");
  if (counts.count("named") > 1)
    session.warn(
      `The value is also an identifier of a type other than ${type}, and is erased there too, whoever has it.`,
    );
  let tables = base.tables.with(
    {
      table: ROWS,
      remove: { rows: touched, on: ["edge_key"], count: counts.count("touched") },
      add: { rows: asStored(remaining), count: counts.count("remaining") },
    },
    { table: SPELLINGS, remove: { rows: spellings, on: ["spelling_id"], count: counts.count("spellings") } },
    { table: RECORDS, remove: { rows: records, on: VERSION } },
    dropDecisions(isTarget(targets), counts.count("moot")),
    { table: DECISIONS, add: { rows: added, count: counts.count("added") } },
    ...blankValues(targets, erasure),
  );
  const offers: FactOffer[] = [];
  for (const layout of facts) {
    // A version that loses a cell is deleted, and offered again without it.
    const scrubbed = await session.scratch("scrubbed facts", scrubbedVersions(layout, erasure));
    tables = tables.with({ table: storeOf(layout).table, remove: { rows: originalsOf(scrubbed), on: VERSION } });
    offers.push({ layout, rows: offerScrubbed(layout, scrubbed) });
  }
  return { tables, offers, loosened: targets, batch: await storedBatch(session, tables, remaining) };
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
