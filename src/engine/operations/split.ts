import { notFound, refusal } from "../../../adapters/errors.js";
import { cleaningOfType } from "../../../sql/clean/normalize.js";
import { type Sql, subquery } from "../../../sql/fragment.js";
import { quarantinedIdentifiers, rowsOfEvent, splitEvent, splitIdentifiers } from "../../../sql/operations/split.js";
import { countRows } from "../../../sql/relations.js";
import { settingsOf } from "../../../sql/settings.js";
import { STORED } from "../../../sql/store/overlay.js";
import { having, oneIdentifier, rowsCarrying, rowsOnEdges } from "../../../sql/store/rows.js";
import { DECISIONS, MAPPING } from "../../../sql/store/tables.js";
import { readIdentifier } from "../clean/identifier.js";
import type { Operation } from "../pipeline.js";
import { storedBatch } from "../read/batch.js";
import { Session } from "../session.js";
import { nextRunId, type State } from "../store/state.js";
import { decidePair, guardUnmerged } from "./pairs.js";
import { type OperationOptions, readEvent, type Subject } from "./subject.js";

interface Selection {
  /** The identifiers that lose links, and the stored rows that stop linking. */
  readonly loosened: Sql;
  readonly rows: Sql;
  readonly decisions: Sql;
  /** What to say if there are no such rows. */
  readonly unknown?: string;
}

async function select(session: Session, subject: Subject, base: State): Promise<Selection> {
  const runId = nextRunId(base);
  if (subject.event !== undefined) {
    const { source, eventId } = readEvent(session, subject.event);
    const rows = rowsOfEvent(source, eventId);
    const unknown = `No identifier has been absorbed from event ${eventId} of source ${source}.`;
    return { loosened: rows, rows, decisions: splitEvent(source, eventId, runId), unknown };
  }
  const cleaning = cleaningOfType(session.config.identifiers);
  if (subject.identifier === undefined) {
    await guardUnmerged(session, base, quarantinedIdentifiers);
    const decisions = splitIdentifiers(quarantinedIdentifiers, cleaning, runId);
    return { loosened: subquery(decisions), rows: rowsCarrying(STORED, subquery(decisions)), decisions };
  }
  const { type, value } = await readIdentifier(session, subject.identifier);
  if (settingsOf(session.config.identifiers, type).temporal)
    throw refusal(
      "usage",
      `${type} is temporal, so it links nothing already.`,
      "To undo one assignment: nexus split --event SOURCE:ID",
    );
  const loosened = oneIdentifier(type, value);
  await guardUnmerged(session, base, loosened);
  const decisions = splitIdentifiers(loosened, cleaning, runId);
  return { loosened, rows: rowsCarrying(STORED, loosened), decisions, unknown: `No entity has ${type}:${value}.` };
}

/** Stops an identifier or an event from linking, or keeps two identifiers apart, for good. */
export const split = (session: Session, subject: Subject, { reason }: OperationOptions): Operation => ({
  kind: "split",
  reason,
  async plan(base) {
    const { identifier, other } = subject;
    if (identifier !== undefined && other !== undefined) return decidePair(session, base, "apart", [identifier, other]);
    const { loosened, rows, unknown, ...selected } = await select(session, subject, base);
    const decisions = await session.scratch("decisions", selected.decisions);
    const found = await session.one(countRows({ mapped: having(base.tables, MAPPING, loosened), decisions }));
    if (unknown && found.count("mapped") === 0)
      throw notFound(unknown, "`nexus lookup` and `nexus explain` show identifiers and events as nexus has them.");
    if (found.count("decisions") === 0) return { base };
    const tables = base.tables.with({ table: DECISIONS, add: { rows: decisions, count: found.count("decisions") } });
    const gather = async () => ({
      tables,
      loosened,
      batch: await storedBatch(session, tables, rowsOnEdges(tables, rows)),
    });
    return { base, gather };
  },
});
