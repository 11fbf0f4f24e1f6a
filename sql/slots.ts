import type { Sql } from "./fragment.js";
import { integer, lines, sql, unionAll } from "./fragment.js";

/** One row for each of `slots` beside every row. CASE over `slot` then picks the cells, so the rows are read once. */
export const crossSlots = (slots: readonly Sql[]): Sql => sql`
  CROSS JOIN (
    ${unionAll(slots.map((cells, slot) => sql`SELECT ${integer(slot)} AS slot, ${cells}`))}
  ) AS slots`;

/** A CASE tries its branches in turn. Beyond this many, halving the slots first is quicker. */
const MOST_BRANCHES = 8;

/** The value of the row's `slot`, where `values` start at slot `first`. */
export function bySlot(values: readonly Sql[], first = 0): Sql {
  if (values.length <= MOST_BRANCHES) {
    return sql`
      CASE slot
        ${lines(values.map((value, index) => sql`WHEN ${integer(first + index)} THEN ${value}`))}
      END`;
  }
  const half = Math.ceil(values.length / 2);
  return sql`
    CASE
      WHEN slot < ${integer(first + half)} THEN ${bySlot(values.slice(0, half), first)}
      ELSE ${bySlot(values.slice(half), first + half)}
    END`;
}
