import { notFound } from "../../../adapters/errors.js";
import { anyOf, type Sql, sql, subquery } from "../../../sql/fragment.js";
import { forgetsIdentifier } from "../../../sql/operations/forget.js";
import { storedAsBatch } from "../../../sql/operations/split.js";
import { countRows } from "../../../sql/relations.js";
import {
  decisionsWhere,
  deleteDecisions,
  isEvent,
  isIdentifier,
  isQuarantine,
  ofKind,
  relinkRows,
} from "../../../sql/store/decisions.js";
import { readIdentifier } from "../clean/identifier.js";
import { decide } from "../resolve/ids.js";
import { operate, planOperation, rowsAfter } from "../resolve/scope.js";
import { type RunResult } from "../result.js";
import { Session } from "../session.js";
import { guardSubject, type OperationOptions, readEvent, type Subject } from "./subject.js";

async function select(
  session: Session,
  subject: Subject,
  salt: string | null,
): Promise<{ lifted: Sql; touching: Sql }> {
  if (subject.event !== undefined) {
    const { source, eventId } = readEvent(session, subject.event);
    return { lifted: isEvent(source, eventId), touching: isEvent(source, eventId) };
  }
  if (subject.identifier === undefined) return { lifted: isQuarantine, touching: sql`unlinked = 'quarantined'` };
  const { type, value } = await readIdentifier(session, subject.identifier);
  const touching = isIdentifier(type, value);
  return { lifted: anyOf([touching, ...(salt === null ? [] : [forgetsIdentifier(salt, type, value)])]), touching };
}

/** Takes stored decisions back. The links that they refused are then absorbed like a batch, so entities may merge. */
export async function lift(
  session: Session,
  subject: Subject,
  { yes = false, reason }: OperationOptions,
): Promise<RunResult> {
  guardSubject(subject);
  const plan = await planOperation(session, "lift", reason);
  const { lifted, touching } = await select(session, subject, plan.state.rules.salt);
  const going = subquery(decisionsWhere(lifted));
  const found = await session.one(
    countRows({ lifted: going, quarantines: ofKind(going, "quarantine"), forgets: ofKind(going, "forget") }),
  );
  if (found.count("lifted") === 0) throw notFound("There is no such decision.", "`nexus decisions` lists them.");
  if (found.count("quarantines") > 0 && session.config.limits.length > 0)
    session.warn("An identifier that is still over its max_links goes back into quarantine with its next row.");
  if (found.count("forgets") > 0)
    session.warn(
      "The value may now come back. `nexus repair` brings in its old rows, where a source still has them. A fact's blanked cells need a full refresh.",
    );

  return operate(session, plan, !yes, async () => {
    const remaining = subquery(decisionsWhere(sql`NOT COALESCE(${lifted}, FALSE)`));
    const batch = await session.scratch("batch", storedAsBatch(touching, remaining, { lifting: true }));
    return {
      rows: batch,
      rowsAfter: rowsAfter(batch, batch),
      decisions: await decide(session, batch, { kind: "epoch", epoch: plan.epoch, runId: plan.runId }),
      rowsAdded: 0,
      decisionsAdded: -found.count("lifted"),
      statements: [relinkRows(batch), deleteDecisions(lifted)],
    };
  });
}
