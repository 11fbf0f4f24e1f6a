import type { TableDefinition } from "../dialect.js";
import { type Sql, type Statement, sameColumns, sql, subquery, unionAll, words } from "../fragment.js";
import { insertInto, tableOf } from "./literals.js";

// A run works on its tables as they will be, before it has written anything.

/** A table's rows that pass a filter. */
export type Filtered = (filter: Sql) => Sql;

export const rowsOf =
  (relation: Sql, columns: readonly string[]): Filtered =>
  (filter) =>
    sql`SELECT ${words(columns)} FROM ${relation} AS filtered WHERE ${filter}`;

export const both =
  (first: Filtered, second: Filtered): Filtered =>
  (filter) =>
    unionAll([first(filter), second(filter)]);

/** The rows of `base` that agree with no row of `replaced` on `on`. */
export const except =
  (base: Filtered, replaced: Sql, on: readonly string[]): Filtered =>
  (filter) =>
    sql`
    SELECT kept.*
    FROM ${subquery(base(filter))} AS kept
    LEFT JOIN ${replaced} AS replaced ON ${sameColumns("replaced", "kept", on)}
    WHERE replaced.${words(on.slice(0, 1))} IS NULL`;

/** `keys` must be distinct. A MERGE is the one form of a joined delete that every warehouse shares. */
export const deleteMatching = (table: TableDefinition, keys: Sql, on: readonly string[]): Statement => ({
  name: `delete from ${table.name}`,
  sql: sql`
    MERGE INTO ${tableOf(table)} AS t
    USING (SELECT ${words(on)} FROM ${keys} AS leaving) AS k
    ON ${sameColumns("t", "k", on)}
    WHEN MATCHED THEN DELETE`,
});

export const copyInto = (table: TableDefinition, rows: Sql): Statement => ({
  name: `fill ${table.name}`,
  sql: insertInto(table, sql`SELECT ${words(Object.keys(table.columns))} FROM ${rows} AS new_rows`),
});
