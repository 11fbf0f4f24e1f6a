import type { Sql } from "../../../sql/fragment.js";
import { entitiesHolding, withRowsOf } from "../../../sql/resolve/scope.js";
import type { Spelled } from "../../../sql/store/rows.js";
import { MAPPING, SPELLINGS } from "../../../sql/store/tables.js";
import { Session } from "../session.js";
import type { Admitted } from "./admit.js";

/** The rows to resolve. */
export interface Scope extends Spelled {
  /** Each entity in it is one node, unless it is reopened. Absent where nothing is known yet. */
  readonly mapping?: Sql | undefined;
  /** The mapping rows of the entities that are resolved again from all their rows. */
  readonly reopened?: Sql | undefined;
}

export async function scopeOf(
  session: Session,
  { batch, tables }: Admitted,
  loosened: Sql | undefined,
): Promise<Scope> {
  const mapping = tables.isEmpty(MAPPING) ? undefined : tables.read(MAPPING);
  if (!loosened || !mapping) return { ...batch, mapping };
  const reopened = await session.scratch("reopened", entitiesHolding(tables, loosened));
  const rows = await session.scratch("scope", withRowsOf(reopened, batch.rows, tables));
  return { rows, spellings: tables.read(SPELLINGS), mapping, reopened };
}
