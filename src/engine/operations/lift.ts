import { notFound } from "../../../adapters/errors.js";
import { allOf, type Sql, sql } from "../../../sql/fragment.js";
import { liftedForgets } from "../../../sql/operations/lift.js";
import { storedStandIns } from "../../../sql/read/restore.js";
import { countRows, isIn, where } from "../../../sql/relations.js";
import { dropDecisions, isAboutPair, isKind } from "../../../sql/store/decisions.js";
import { isEvent, isIdentifier, rowsOnEdges, storedRows } from "../../../sql/store/rows.js";
import { DECISIONS } from "../../../sql/store/tables.js";
import { loadErasure } from "../clean/erasure.js";
import { readIdentifier, splitIdentifier } from "../clean/identifier.js";
import { KEEP_ALL, refreshAdvice } from "../phrases.js";
import type { Operation } from "../pipeline.js";
import { storedBatch } from "../read/batch.js";
import { Session } from "../session.js";
import type { State } from "../store/state.js";
import { liftPair } from "./pairs.js";
import { type OperationOptions, readEvent, type Subject } from "./subject.js";

/** Filters for the decisions that go, and for the stored rows that they bore on. */
async function select(session: Session, subject: Subject, base: State): Promise<{ lifted: Sql; touched: Sql }> {
  if (subject.event !== undefined) {
    const { source, eventId } = readEvent(session, subject.event);
    return { lifted: isEvent(source, eventId), touched: isEvent(source, eventId) };
  }
  if (subject.identifier === undefined) return { lifted: isKind("quarantine"), touched: sql`unlinked = 'quarantined'` };
  const { type, value } = await readIdentifier(session, subject.identifier);
  const touched = isIdentifier(type, value);
  const named = sql`(${touched} AND NOT (${isAboutPair}))`;
  const erasure = await loadErasure(session, base);
  if (!erasure) return { lifted: named, touched };
  const written = splitIdentifier(subject.identifier).value;
  const forgets = await session.scratch("lifted forgets", liftedForgets(erasure, type, value, written));
  const found = await session.one(countRows({ named: base.tables.read(DECISIONS, named), forgets }));
  if (found.count("named") === 0) return { lifted: isIn("decision_id", forgets), touched };
  // One that has returned can have both, and taking back its split must not bring back what was erased.
  if (found.count("forgets") > 0)
    session.warn("This lifts only its split or quarantine. Its forget stays, until you lift it a second time.");
  return { lifted: named, touched };
}

/** Takes stored decisions back. The rows that they kept from linking then arrive like a batch, under the limits, so entities may merge. */
export const lift = (session: Session, subject: Subject, { reason }: OperationOptions): Operation => ({
  kind: "lift",
  reason,
  async plan(base) {
    const { identifier, other } = subject;
    if (identifier !== undefined && other !== undefined) return liftPair(session, base, [identifier, other]);
    const { lifted, touched } = await select(session, subject, base);
    const going = (filter = sql`TRUE`) => base.tables.read(DECISIONS, allOf([lifted, filter]));
    const found = await session.one(
      countRows({
        lifted: going(),
        forgets: going(isKind("forget")),
        of_format_1: going(sql`kind = 'forget' AND reach IS NULL`),
      }),
    );
    if (found.count("lifted") === 0)
      throw notFound(
        "There is no such decision.",
        "`nexus decisions` lists them. For one about two identifiers, name both.",
      );
    const liftsForget = found.count("forgets") > 0;
    if (liftsForget) {
      session.warn(
        found.count("of_format_1") > 0
          ? `The value may now come back. It was forgotten by release 0.1, so to bring back all its old rows, ${refreshAdvice(KEEP_ALL)}`
          : "The value may now come back. To bring back its old rows, run `nexus repair` on each source and fact that has them.",
      );
    }
    const hasStandIns = async () =>
      (await session.one(countRows({ ids: storedStandIns(base.tables) }))).count("ids") > 0;
    const restoresIds = base.rules.restoresIds || (liftsForget && (await hasStandIns()));
    const tables = base.tables.with(dropDecisions(lifted, found.count("lifted")));
    const rows = rowsOnEdges(tables, where(storedRows(tables), touched));
    return {
      base: { ...base, rules: { ...base.rules, restoresIds } },
      gather: async () => ({ tables, batch: await storedBatch(session, tables, rows, sql`unlinked IS NOT NULL`) }),
    };
  },
});
