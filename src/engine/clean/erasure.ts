import type { Erasure } from "../../../sql/clean/erasure.js";
import { listLenses } from "../../../sql/clean/erasure.js";
import type { Sql } from "../../../sql/fragment.js";
import type { Cleaning } from "../../../sql/settings.js";
import { DECISIONS } from "../../../sql/store/tables.js";
import { Fields } from "../fields.js";
import { Session } from "../session.js";
import type { State } from "../store/state.js";

/** What keeps forgotten values out, if any of the decisions forgets one. */
export async function erasureOf(session: Session, salt: string, decided: Sql): Promise<Erasure | undefined> {
  const rows = await session.query(listLenses(decided));
  const lenses = rows.map((row) => ({
    type: row.text("lens_type"),
    hashedType: row.text("lens_hashed_type"),
    cleaning: cleaningIn(row),
  }));
  const hasFormat1 = rows.some((row) => row.count("of_format_1") > 0);
  return lenses.length > 0 ? { salt, decided, lenses, hasFormat1, types: session.config.identifiers } : undefined;
}

export const cleaningIn = (row: Fields): Cleaning => JSON.parse(row.text("cleaning")) as Cleaning;

export const loadErasure = async (session: Session, { rules, tables }: State): Promise<Erasure | undefined> =>
  rules.salt === null || tables.isEmpty(DECISIONS) ? undefined : erasureOf(session, rules.salt, tables.read(DECISIONS));
