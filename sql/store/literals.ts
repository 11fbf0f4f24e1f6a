import type { ColumnType, TableDefinition, ValueType } from "../dialect.js";
import {
  boolean,
  integer,
  list,
  listLines,
  nullOf,
  ownTable,
  type Sql,
  sql,
  text,
  timestamp,
  unionAll,
  word,
  words,
} from "../fragment.js";
import { epochMicros } from "../functions.js";
import type { Stamp } from "../stamp.js";

interface Values {
  text: string;
  integer: number;
  boolean: boolean;
  timestamp: Stamp;
}
type Value = Values[ValueType] | Sql | null;

/** A row of one of nexus's own tables. A value may be an expression. */
export type RowOf<Table extends TableDefinition> = {
  readonly [Name in keyof Table["columns"]]: Values[Extract<Table["columns"][Name], ValueType>] | Sql | null;
};
type AnyRow = Readonly<Record<string, Value | undefined>>;

export const tableOf = (table: TableDefinition): Sql => ownTable(table.name);

function literal(value: Value, type: ColumnType): Sql {
  if (value === null) return nullOf(type);
  if (typeof value === "number") return integer(value);
  if (typeof value === "boolean") return boolean(value);
  if (typeof value === "string") return type === "timestamp" ? timestamp(value as Stamp) : text(value);
  return value;
}

/** The row's columns in the table's order, each with its SQL. */
function cells(table: TableDefinition, row: AnyRow): (readonly [Sql, Sql])[] {
  return Object.entries(table.columns).flatMap(([name, type]) => {
    const value = row[name];
    return value === undefined ? [] : [[word(name), literal(value, type)] as const];
  });
}

function selectRow<Table extends TableDefinition>(table: Table, row: RowOf<Table>): Sql {
  return sql`
    SELECT
      ${listLines(cells(table, row).map(([name, value]) => sql`${value} AS ${name}`))}`;
}

export function assignments<Table extends TableDefinition>(table: Table, changes: Partial<RowOf<Table>>): Sql {
  return listLines(cells(table, changes).map(([name, value]) => sql`${name} = ${value}`));
}

/** `select` gives the table's columns, in order. */
export function insertInto(table: TableDefinition, select: Sql): Sql {
  return sql`
    INSERT INTO ${tableOf(table)} (${words(columnsOf(table))})
    ${select}`;
}

export const selectRows = <Table extends TableDefinition>(table: Table, rows: readonly RowOf<Table>[]): Sql =>
  unionAll(rows.map((row) => selectRow(table, row)));

export const insertRows = <Table extends TableDefinition>(table: Table, rows: readonly RowOf<Table>[]): Sql =>
  insertInto(table, selectRows(table, rows));

export const columnsOf = (table: TableDefinition): string[] => Object.keys(table.columns);

export const nullColumn = (table: TableDefinition, name: string): Sql => nullOf(table.columns[name] ?? "text");

/** A select list of all the table's columns, NULL where `cells` has none. */
export const cellsOf = (table: TableDefinition, cells: Readonly<Record<string, Sql>>): Sql =>
  list(columnsOf(table).map((name) => sql`${cells[name] ?? nullColumn(table, name)} AS ${word(name)}`));

/** A SELECT with these columns of the table and no rows. The table need not exist. */
export const noRows = (table: TableDefinition, columns = columnsOf(table)): Sql =>
  sql`SELECT * FROM (SELECT ${list(columns.map((name) => sql`${nullColumn(table, name)} AS ${word(name)}`))}) AS blank WHERE FALSE`;

/** All of a table's columns in the form that can travel to Node. */
export function readableColumns(table: TableDefinition, alias: string): Sql {
  return listLines(
    Object.entries(table.columns).map(([name, type]) => {
      const column = sql`${word(alias)}.${word(name)}`;
      return type === "timestamp" ? sql`${epochMicros(column)} AS ${word(name)}` : column;
    }),
  );
}
