import { notFound } from "../../../adapters/errors.js";
import { allOf, anyOf, type Sql, sql } from "../../../sql/fragment.js";
import { forgetsIdentifier } from "../../../sql/operations/forget.js";
import { countRows, where } from "../../../sql/relations.js";
import { dropDecisions, isKind } from "../../../sql/store/decisions.js";
import { isEvent, isIdentifier, rowsOnEdges, storedRows } from "../../../sql/store/rows.js";
import { DECISIONS } from "../../../sql/store/tables.js";
import { readIdentifier } from "../clean/identifier.js";
import type { Operation } from "../pipeline.js";
import { storedBatch } from "../read/batch.js";
import { Session } from "../session.js";
import { type OperationOptions, readEvent, type Subject } from "./subject.js";

/** Filters for the decisions that go, and for the stored rows that they bore on. */
async function select(session: Session, subject: Subject, salt: string | null): Promise<{ lifted: Sql; touched: Sql }> {
  if (subject.event !== undefined) {
    const { source, eventId } = readEvent(session, subject.event);
    return { lifted: isEvent(source, eventId), touched: isEvent(source, eventId) };
  }
  if (subject.identifier === undefined) return { lifted: isKind("quarantine"), touched: sql`unlinked = 'quarantined'` };
  const { type, value } = await readIdentifier(session, subject.identifier);
  const touched = isIdentifier(type, value);
  return { lifted: anyOf([touched, ...(salt === null ? [] : [forgetsIdentifier(salt, type, value)])]), touched };
}

/** Takes stored decisions back. The rows that they kept from linking then arrive like a batch, so entities may merge. */
export const lift = (session: Session, subject: Subject, { reason }: OperationOptions): Operation => ({
  kind: "lift",
  reason,
  async plan(base) {
    const { lifted, touched } = await select(session, subject, base.rules.salt);
    const going = (filter = sql`TRUE`) => base.tables.read(DECISIONS, allOf([lifted, filter]));
    const found = await session.one(
      countRows({ lifted: going(), quarantines: going(isKind("quarantine")), forgets: going(isKind("forget")) }),
    );
    if (found.count("lifted") === 0) throw notFound("There is no such decision.", "`nexus decisions` lists them.");
    if (found.count("quarantines") > 0 && session.config.limits.length > 0)
      session.warn("An identifier that is still over its max_links goes back into quarantine with its next row.");
    if (found.count("forgets") > 0)
      session.warn(
        "The value may now come back. `nexus repair` brings in its old rows, where a source still has them. A fact's blanked cells need a full refresh.",
      );
    const tables = base.tables.with(dropDecisions(lifted, found.count("lifted")));
    const rows = rowsOnEdges(tables, where(storedRows(tables), touched));
    return {
      base,
      gather: async () => ({ tables, batch: await storedBatch(session, tables, rows, sql`unlinked IS NOT NULL`) }),
    };
  },
});
