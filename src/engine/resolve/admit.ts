import { type Sql, type Statement, sql, subquery } from "../../../sql/fragment.js";
import { countRows } from "../../../sql/relations.js";
import { newQuarantines, restrictBatch, tallyQuarantines } from "../../../sql/resolve/admit.js";
import { copyInto } from "../../../sql/store/change.js";
import { andAlso, decisionsWhere, deleteDecisions, isQuarantine, relinkRows } from "../../../sql/store/decisions.js";
import { noRows } from "../../../sql/store/literals.js";
import { DECISIONS, ROWS } from "../../../sql/store/tables.js";
import { identifierOf } from "../clean/identifier.js";
import { current } from "../derive/derive.js";
import { type RunPlan } from "../operations/run.js";
import { counted, spellIdentifier } from "../phrases.js";
import { Session } from "../session.js";

export interface Restricted {
  readonly table: Sql;
  readonly decisionsAdded: number;
  readonly quarantined: number;
  readonly statements: readonly Statement[];
}

const NAMED = 10;

/** Applies `max_links` and the stored decisions to a batch. A rebuild works the quarantines out afresh. */
export async function restrict(session: Session, { state, rebuild, runId }: RunPlan, batch: Sql): Promise<Restricted> {
  const { limits } = session.config;
  const stored = state.actualRows.get(DECISIONS.name) ?? 0;
  if (limits.length === 0 && stored === 0) return { table: batch, decisionsAdded: 0, quarantined: 0, statements: [] };

  const earlier = stored === 0 ? noRows(DECISIONS) : decisionsWhere(rebuild ? sql`NOT ${isQuarantine}` : sql`TRUE`);
  const history = rebuild ? undefined : current(ROWS, false);
  const added =
    limits.length > 0
      ? await session.scratch("quarantines", newQuarantines(batch, history, subquery(earlier), limits, runId))
      : subquery(noRows(DECISIONS));
  const table = await session.scratch("restricted batch", restrictBatch(batch, andAlso(earlier, added), !rebuild));

  const tally = await session.query(tallyQuarantines(added, table, NAMED));
  const quarantined = tally[0]?.count("total") ?? 0;
  if (quarantined > 0) {
    const names = tally.map((row) => spellIdentifier(identifierOf(row))).join(", ");
    const earlierLinks = rebuild ? "" : " Earlier links stay until: nexus split --quarantined";
    session.warn(
      `max_links quarantined ${counted(quarantined, "identifier")}: ${names}${quarantined > NAMED ? " and more" : ""}.${earlierLinks}`,
    );
  }
  const released =
    rebuild && stored > 0
      ? (await session.one(countRows({ released: subquery(decisionsWhere(isQuarantine)) }))).count("released")
      : 0;
  return {
    table,
    quarantined,
    decisionsAdded: quarantined - released,
    statements: [
      ...(released > 0 ? [deleteDecisions(isQuarantine)] : []),
      ...(quarantined > 0 ? [copyInto(DECISIONS, added)] : []),
      ...(tally[0]?.count("relinked") ? [relinkRows(table)] : []),
    ],
  };
}
