import { notFound, refusal } from "../../../adapters/errors.js";
import { settingsOf } from "../../../sql/clean/v1.js";
import { type Sql, sql, subquery } from "../../../sql/fragment.js";
import {
  affectedMembers,
  identifiersOfEvent,
  oneIdentifier,
  splitEvent,
  splitIdentifiers,
  storedAsBatch,
  valueIn,
} from "../../../sql/operations/split.js";
import { countRows, distinctOf } from "../../../sql/relations.js";
import { copyInto } from "../../../sql/store/change.js";
import { andAlso, decisionsWhere, ofKind, relinkRows } from "../../../sql/store/decisions.js";
import { tableOf } from "../../../sql/store/literals.js";
import { DECISIONS } from "../../../sql/store/tables.js";
import { readIdentifier } from "../clean/identifier.js";
import { operate, planOperation, resolveAgain, rowsAfter } from "../resolve/scope.js";
import { type RunResult, resultOf } from "../result.js";
import { Session } from "../session.js";
import { guardSubject, type OperationOptions, readEvent, type Subject } from "./subject.js";

async function select(
  session: Session,
  subject: Subject,
  runId: number,
): Promise<{ identifiers: Sql; added: Sql; unknown?: string }> {
  if (subject.event !== undefined) {
    const { source, eventId } = readEvent(session, subject.event);
    const unknown = `No identifier has been absorbed from event ${eventId} of source ${source}.`;
    return { identifiers: identifiersOfEvent(source, eventId), added: splitEvent(source, eventId, runId), unknown };
  }
  if (subject.identifier === undefined) {
    const identifiers = distinctOf(ofKind(tableOf(DECISIONS), "quarantine"), ["identifier_type", "identifier_value"]);
    const added = splitIdentifiers(identifiers, runId);
    return { identifiers: subquery(added), added };
  }
  const { type, value } = await readIdentifier(session, subject.identifier);
  if (settingsOf(session.config.identifiers, type).temporal) {
    throw refusal(
      "usage",
      `${type} is temporal, so it links nothing already.`,
      "To undo one assignment: nexus split --event SOURCE:ID",
    );
  }
  const identifiers = oneIdentifier(type, value);
  return { identifiers, added: splitIdentifiers(identifiers, runId), unknown: `No entity has ${type}:${value}.` };
}

/** Stops an identifier or an event from linking, for good, and resolves only the affected entities again. */
export async function split(
  session: Session,
  subject: Subject,
  { yes = false, reason }: OperationOptions,
): Promise<RunResult> {
  guardSubject(subject);
  const plan = await planOperation(session, "split", reason);
  const selected = await select(session, subject, plan.runId);
  const members = await session.scratch("members", affectedMembers(selected.identifiers));
  const added = await session.scratch("decisions", selected.added);
  const found = await session.one(countRows({ members, added }));
  if (selected.unknown && found.count("members") === 0)
    throw notFound(
      selected.unknown,
      "`nexus lookup` and `nexus explain` show identifiers and events as nexus has them.",
    );
  if (found.count("added") === 0) return resultOf(session, plan, "noop", undefined);

  return operate(session, plan, !yes, async () => {
    const batch = await session.scratch(
      "batch",
      storedAsBatch(valueIn(members), andAlso(decisionsWhere(sql`TRUE`), added)),
    );
    return {
      rows: batch,
      rowsAfter: rowsAfter(batch, batch),
      decisions: await resolveAgain(session, plan, members, batch),
      rowsAdded: 0,
      decisionsAdded: found.count("added"),
      statements: [relinkRows(batch), copyInto(DECISIONS, added)],
    };
  });
}
