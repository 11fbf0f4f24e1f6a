import type { Sql } from "../../../sql/fragment.js";
import { sql, subquery } from "../../../sql/fragment.js";
import { countRows, distinctOf } from "../../../sql/relations.js";
import { amended, renamedSplits } from "../../../sql/store/decisions.js";
import { Tables } from "../../../sql/store/overlay.js";
import { DECISIONS } from "../../../sql/store/tables.js";
import { Session } from "../session.js";

/** Replaces some stored decisions, each with one or more `amended` copies. */
export async function amendDecisions(
  session: Session,
  tables: Tables,
  select: Sql,
  cells: Parameters<typeof amended>[1],
): Promise<Tables> {
  const rows = await session.scratch("amended decisions", select);
  const [before, after] = [distinctOf(rows, ["decision_id"]), subquery(amended(rows, cells))];
  const found = await session.one(countRows({ originals: before, copies: after }));
  return tables.with({
    table: DECISIONS,
    remove: { rows: before, on: ["decision_id"], count: found.count("originals") },
    add: { rows: after, count: found.count("copies") },
  });
}

/** A split follows its event to a new id. */
export const renameSplits = (session: Session, tables: Tables, renames: Sql): Promise<Tables> =>
  amendDecisions(session, tables, renamedSplits(tables, renames), { source: sql`new_source`, event_id: sql`new_id` });
