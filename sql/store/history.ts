import type { TableDefinition } from "../dialect.js";
import { type Sql, type Statement, sql, word } from "../fragment.js";
import { epochMicros } from "../functions.js";
import { type StampRange, within } from "../read/window.js";
import { tableOf } from "./literals.js";

/** A table that grows with history, roughly in the order of its stamp, and that a batch probes by a narrow key. */
export interface History {
  readonly table: TableDefinition;
  readonly key: string;
  readonly stamp: string;
}

/** The stamps between which rows with one of `keys` are stored. It reads all history, but only two narrow columns. */
export const findStamps = ({ table, key, stamp }: History, keys: Sql): Statement => ({
  name: `probe ${table.name}`,
  sql: sql`
    SELECT ${epochMicros(sql`MIN(${word(stamp)})`)} AS lowest, ${epochMicros(sql`MAX(${word(stamp)})`)} AS highest
    FROM ${tableOf(table)}
    WHERE ${word(key)} IN (
      ${keys}
    )`,
});

/** Literal bounds let a warehouse skip the rest, which a subquery of keys does not. */
export const storedWithin = ({ table, stamp }: History, range: StampRange): Sql =>
  sql`(SELECT * FROM ${tableOf(table)} WHERE ${within(word(stamp), range)})`;
