import { randomBytes } from "node:crypto";
import { refusal } from "../../../adapters/errors.js";
import { VERSION } from "../../../sql/clean/erasure.js";
import { settingsOf } from "../../../sql/clean/v1.js";
import { anyOf, type Sql, sql, subquery } from "../../../sql/fragment.js";
import {
  blankValues,
  forgetDecisions,
  forgottenRecords,
  holdsErasedId,
  isNamedIn,
  isTarget,
  listSpared,
  remainingRows,
  sameValue,
  sharesEvent,
  withMembers,
} from "../../../sql/operations/forget.js";
import { affectedMembers, edgeKeys, oneIdentifier, storedAsBatch, valueIn } from "../../../sql/operations/split.js";
import { countRows, where } from "../../../sql/relations.js";
import { copyInto, deleteMatching } from "../../../sql/store/change.js";
import { andAlso, decisionsWhere, deleteDecisions, selectAll } from "../../../sql/store/decisions.js";
import { DECISIONS, RECORDS, ROWS, SCRATCH_PREFIX } from "../../../sql/store/tables.js";
import { didYouMean } from "../../config/names.js";
import { identifierOf, readIdentifier } from "../clean/identifier.js";
import { some, spellIdentifier } from "../phrases.js";
import { operate, planOperation, resolveAgain, rowsAfter } from "../resolve/scope.js";
import { type RunResult } from "../result.js";
import { Session } from "../session.js";
import { survivingRules } from "../store/install.js";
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

/** Erases an identifier from every nexus table. One that nexus has never seen can be forgotten too, which keeps it out. */
export async function forget(
  session: Session,
  argument: string,
  { yes = false, wholeEntity = false, reason }: ForgetOptions,
): Promise<RunResult> {
  const plan = await planOperation(session, "forget", reason);
  const { state, runId } = plan;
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

  const result = await operate(session, plan, !yes, async () => {
    const named = await session.scratch("targets", sameValue(type, value));
    // The same number under another type may well be a stranger's.
    const owned = value.includes("@") ? named : oneIdentifier(type, value);
    const entity = wholeEntity && (await session.scratch("entity", affectedMembers(owned)));
    const targets = entity ? await session.scratch("targets", withMembers(named, entity)) : named;
    if (entity) await warnOfSpared(session, entity, targets);
    const members = await session.scratch("members", affectedMembers(targets));
    const salt = state.rules.salt ?? randomBytes(16).toString("hex");
    const facts = [...survivingRules(state).facts.values()];
    const added = await session.scratch("decisions", forgetDecisions(targets, facts, salt, runId));
    const decided = await session.scratch("all decisions", selectAll(andAlso(decisionsWhere(sql`TRUE`), added)));
    const erasure = { salt, decided };

    const touching = anyOf([valueIn(members, targets), sharesEvent(targets), holdsErasedId(erasure)]);
    const batch = await session.scratch("batch", storedAsBatch(touching, decided, { isForgotten: isTarget(targets) }));
    const remaining = await session.scratch("remaining rows", remainingRows(batch, erasure));
    const records = await session.scratch("forgotten records", forgottenRecords(batch, erasure));
    const counts = await session.one(
      countRows({
        batch,
        remaining,
        added,
        named,
        moot: subquery(decisionsWhere(isTarget(targets))),
        revealed: where(targets, reason ? isNamedIn(reason) : sql`FALSE`),
      }),
    );
    if (counts.count("revealed") > 0) throw revealingReason();
    if (counts.count("batch") === counts.count("remaining"))
      session.warn("No stored source row has this identifier. Check its spelling, and the letter case of its type.");
    if (counts.count("named") > 1)
      session.warn(
        `The value is also an identifier of a type other than ${type}, and is erased there too, whoever has it.`,
      );
    return {
      rows: batch,
      rowsAfter: rowsAfter(batch, remaining),
      decisions: await resolveAgain(session, plan, members, batch),
      rowsAdded: counts.count("remaining") - counts.count("batch"),
      decisionsAdded: counts.count("added") - counts.count("moot"),
      erasure,
      statements: [
        deleteMatching(ROWS, edgeKeys(batch), ["edge_key"]),
        copyInto(ROWS, remaining),
        deleteMatching(RECORDS, records, VERSION),
        deleteDecisions(isTarget(targets)),
        copyInto(DECISIONS, added),
        ...blankValues(targets, erasure),
      ],
    };
  });
  // Other commands' leftovers may hold the value. One that is still running fails, and can be run again.
  if (yes)
    await session.connection
      .dropScratch([...state.catalog].filter((name) => name.startsWith(SCRATCH_PREFIX)))
      .catch(() =>
        session.warn(`Could not drop the ${SCRATCH_PREFIX} tables, which may hold the value. Drop them by hand.`),
      );
  return result;
}
