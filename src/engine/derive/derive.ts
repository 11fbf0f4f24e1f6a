import { type Erasure } from "../../../sql/clean/erasure.js";
import { temporalTypes } from "../../../sql/clean/v1.js";
import { type Outlook } from "../../../sql/derive/facts.js";
import { touchedTemporals, validityWindows } from "../../../sql/derive/validity.js";
import type { TableDefinition } from "../../../sql/dialect.js";
import { type Sql, type Statement, subquery } from "../../../sql/fragment.js";
import { keptIdentifiers } from "../../../sql/resolve/ids.js";
import { both, copyInto, deleteMatching, except, type Filtered, rowsOf } from "../../../sql/store/change.js";
import { noRows, tableOf } from "../../../sql/store/literals.js";
import { IDENTIFIER, MAPPING, VALIDITY } from "../../../sql/store/tables.js";
import { type Decisions } from "../resolve/ids.js";
import { Session } from "../session.js";

const MAPPED = [...IDENTIFIER, "entity_id"];
const columnsOf = (table: TableDefinition): string[] => Object.keys(table.columns);

/** A table as it is now. A rebuild starts from nothing, and the table may not even exist. */
export const current = (table: TableDefinition, rebuild: boolean, columns = columnsOf(table)): Filtered =>
  rowsOf(rebuild ? subquery(noRows(table)) : tableOf(table), columns);

/** What a run does to identity. */
export interface IdentityChange {
  /** The rows that were resolved. */
  readonly rows: Sql;
  /** All stored rows, as they will be. */
  readonly rowsAfter: Filtered;
  readonly decisions: Decisions;
  readonly rowsAdded: number;
  /** Stored quarantines, splits and forgets. */
  readonly decisionsAdded: number;
  readonly quarantined?: number;
  /** Only where the run forgets something. */
  readonly erasure?: Erasure;
  /** Those of the commit that write the stored rows. */
  readonly statements: readonly Statement[];
}

/** Works out the validity windows that change, and gives the tables that facts must be matched against. */
export async function lookAhead(
  session: Session,
  rebuild: boolean,
  change: IdentityChange | undefined,
): Promise<{ outlook: Outlook; statements: Statement[] }> {
  const before = { mapping: current(MAPPING, rebuild, MAPPED), validity: current(VALIDITY, rebuild), touched: [] };
  if (!change) return { outlook: before, statements: [] };

  const changes = change.decisions.table;
  const mapping = both(rowsOf(keptIdentifiers(changes), MAPPED), except(before.mapping, changes, IDENTIFIER));
  const touched = change.decisions.rows > 0 ? [changes] : [];
  if (temporalTypes(session.config.identifiers).length === 0)
    return { outlook: { ...before, mapping, touched }, statements: [] };

  const temporals = await session.scratch(
    "temporal identifiers",
    touchedTemporals(change.rows, rebuild ? undefined : changes),
  );
  const windows = await session.scratch("validity", validityWindows(temporals, change.rowsAfter, mapping));
  const validity = both(rowsOf(windows, columnsOf(VALIDITY)), except(before.validity, temporals, IDENTIFIER));
  return {
    outlook: { mapping, validity, touched: [...touched, temporals] },
    statements: [...(rebuild ? [] : [deleteMatching(VALIDITY, temporals, IDENTIFIER)]), copyInto(VALIDITY, windows)],
  };
}
