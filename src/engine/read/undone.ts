import type { Sql } from "../../../sql/fragment.js";
import { subquery } from "../../../sql/fragment.js";
import { batchOf } from "../../../sql/read/batch.js";
import { countRows } from "../../../sql/relations.js";
import type { TableChange } from "../../../sql/store/change.js";
import { Tables } from "../../../sql/store/overlay.js";
import type { Screened } from "../../../sql/store/undone.js";
import {
  asVersions,
  marksOf,
  ROW_STORE,
  tallyUndone,
  undoneCopies,
  withoutCopies,
  withoutMarks,
} from "../../../sql/store/undone.js";
import { UNDONE } from "../../../sql/store/version-tables.js";
import { feedTitle } from "../../config/model.js";
import { repairCommand } from "../phrases.js";
import { Session } from "../session.js";

export interface Screening {
  /** A SELECT of the offered rows that may be absorbed. */
  readonly rows: Sql;
  /** The copies that may not, where there are any. */
  readonly passedOver: Sql | undefined;
  readonly changes: readonly TableChange[];
}

interface Offer {
  readonly store: Screened;
  /** A SELECT. */
  readonly rows: Sql;
  readonly held?: Sql | undefined;
  /** Only for a fact. */
  readonly fact?: string;
}

/** Passes over what an undo has taken back, unless a repair asks for it again. */
export async function screenUndone(
  session: Session,
  tables: Tables,
  { store, rows, held, fact }: Offer,
  readsUndone: boolean | undefined,
): Promise<Screening> {
  const unscreened = { rows, passedOver: undefined, changes: [] };
  if (tables.isEmpty(UNDONE)) return unscreened;
  if (readsUndone) {
    const marks = await session.scratch("undone rows read again", marksOf(store, rows, tables));
    return { ...unscreened, changes: [withoutMarks(marks, (await session.one(countRows({ marks }))).count("marks"))] };
  }
  const copies = await session.scratch("undone rows", undoneCopies(store, rows, held, tables));
  const found = await session.query(tallyUndone(copies));
  for (const row of found.filter((one) => one.count("sent_again") > 0)) {
    const name = fact ?? row.text("source");
    session.warn(
      `${feedTitle({ kind: fact ? "fact" : "source", name })}: rows of run ${row.count("undone_run_id")}, which was undone, have come again and are passed over. If they are right after all: ${repairCommand({ source: name })}`,
    );
  }
  return found.length > 0 ? { rows: withoutCopies(rows, copies), passedOver: copies, changes: [] } : unscreened;
}

/** The same, for a SELECT of batch rows. */
export async function screenRows(
  session: Session,
  tables: Tables,
  rows: Sql,
  readsUndone: boolean | undefined,
): Promise<Screening> {
  const screened = await screenUndone(
    session,
    tables,
    { store: ROW_STORE, rows: asVersions(subquery(rows)) },
    readsUndone,
  );
  return { ...screened, rows: screened.passedOver ? batchOf(subquery(screened.rows), {}) : rows };
}
