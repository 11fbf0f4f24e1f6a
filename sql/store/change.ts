import type { TableDefinition } from "../dialect.js";
import {
  allOf,
  lines,
  list,
  nothing,
  type Sql,
  type Statement,
  sql,
  subquery,
  unionAll,
  word,
  words,
} from "../fragment.js";
import { distinctOf } from "../relations.js";
import { cellsOf, columnsOf, insertInto, nullColumn, tableOf } from "./literals.js";

/** Rows of a scratch table. With a `count` of 0 they cost no statement. A table in COUNTED needs the count. */
interface Rows {
  readonly rows: Sql;
  readonly count?: number | undefined;
}

interface Removal extends Rows {
  /** The columns on which a stored row must agree with one of `rows`. The first is never NULL, and narrows the search. */
  readonly on: readonly [string, ...string[]];
}

/** What a run does to one table: it removes, then adds. The overlay, the commit and the totals all follow from this. */
export interface TableChange {
  readonly table: TableDefinition;
  readonly remove?: Removal | "all" | undefined;
  readonly add?: Rows | undefined;
  /** Only for erasure, which must not delete from the log or the ledger. */
  readonly edit?: { readonly column: string; readonly to: Sql; readonly where: Sql };
}

const leaving = ({ rows, on }: Removal): Sql => distinctOf(rows, on);

/** The CASE keeps all but the first column out of the join, so that a warehouse discards rows before it reads their text. */
function agree(on: Removal["on"], stored: string, other: (column: string) => Sql): Sql {
  const [first, ...rest] = on;
  const own = (column: string): Sql => sql`${word(stored)}.${word(column)}`;
  const same = rest.map(
    (name) => sql`(${own(name)} = ${other(name)} OR (${own(name)} IS NULL AND ${other(name)} IS NULL))`,
  );
  const exactly = rest.length > 0 ? sql` AND CASE WHEN ${allOf(same)} THEN TRUE ELSE FALSE END` : nothing;
  return sql`${own(first)} = ${other(first)}${exactly}`;
}

/** The rows of a SELECT that agree with none of the removal's. */
export const without = (select: Sql, removal: Removal): Sql => sql`
  SELECT kept.*
  FROM ${subquery(select)} AS kept
  LEFT JOIN ${leaving(removal)} AS gone ON ${agree(removal.on, "kept", (name) => sql`gone.${word(name)}`)}
  WHERE gone.${word(removal.on[0])} IS NULL`;

/** The SELECTs that give a table's rows after a change, from those that gave them before. Each passes `filter`. */
export function overlay(before: readonly Sql[], { table, remove, add, edit }: TableChange, filter: Sql): Sql[] {
  const kept = remove === "all" ? [] : before.map((select) => (remove ? without(select, remove) : select));
  const all = add ? [...kept, selectFrom(table, add.rows, filter)] : kept;
  if (!edit) return all;
  const cells = columnsOf(table).map((name) =>
    name === edit.column
      ? sql`CASE WHEN ${edit.where} THEN ${edit.to} ELSE ${word(name)} END AS ${word(name)}`
      : word(name),
  );
  return all.map((select) => sql`SELECT ${list(cells)} FROM ${subquery(select)} AS edited`);
}

export const selectFrom = (table: TableDefinition, rows: Sql, filter?: Sql): Sql =>
  sql`SELECT ${words(columnsOf(table))} FROM ${rows} AS table_rows${filter ? sql` WHERE ${filter}` : nothing}`;

/**
 * A changed row is deleted and inserted anew, which in a column store is far cheaper than scattered updates. MERGE is
 * the one form of a joined delete that every warehouse shares.
 */
function merge(table: TableDefinition, remove: Removal, add: Rows | undefined): Sql {
  const columns = columnsOf(table);
  const old = (name: string): Sql => word(`old_${name}`);
  const removals = list(remove.on.map((name) => sql`gone.${word(name)} AS ${old(name)}`));
  const blanks = (names: readonly string[]): Sql => list(names.map((name) => nullColumn(table, name)));
  const source = add
    ? unionAll([
        sql`SELECT ${removals}, ${cellsOf(table, {})} FROM ${leaving(remove)} AS gone`,
        sql`SELECT ${blanks(remove.on)}, ${words(columns)} FROM ${add.rows} AS new_rows`,
      ])
    : sql`SELECT ${removals} FROM ${leaving(remove)} AS gone`;
  const insert = sql`
    WHEN NOT MATCHED AND c.${old(remove.on[0])} IS NULL THEN
      INSERT (${words(columns)})
      VALUES (${list(columns.map((name) => sql`c.${word(name)}`))})`;
  return sql`
    MERGE INTO ${tableOf(table)} AS t
    USING ${subquery(source)} AS c
    ON ${agree(remove.on, "t", (name) => sql`c.${old(name)}`)}
    ${lines([sql`WHEN MATCHED THEN DELETE`, ...(add ? [insert] : [])])}`;
}

export function statementsOf({ table, remove, add, edit }: TableChange): Statement[] {
  const statements: Statement[] = [];
  const push = (verb: string, statement: Sql) => statements.push({ name: `${verb} ${table.name}`, sql: statement });
  if (remove === "all") push("empty", sql`DELETE FROM ${tableOf(table)} WHERE TRUE`);
  if (remove && remove !== "all") push(add ? "merge" : "delete from", merge(table, remove, add));
  else if (add) push("fill", insertInto(table, selectFrom(table, add.rows)));
  if (edit) push("edit", sql`UPDATE ${tableOf(table)} SET ${word(edit.column)} = ${edit.to} WHERE ${edit.where}`);
  return statements;
}
