import type { Rewrite, Scalar } from "./dialect.js";
import { type Column, type ColumnKind, type ColumnType, type TableDefinition, typeName } from "./dialect.js";
import { cast, columnName, list, nothing, ownTable, type Sql, sql, text, timestamp, word, words } from "./fragment.js";
import { LATEST, stampFromMicros } from "./stamp.js";

export const now: Sql = { render: (d) => d.now };
export const epochMicros = (value: Sql): Sql => ({ render: (d) => d.epochMicros(value.render(d)) });
export const trim = (value: Sql): Sql => ({ render: (d) => d.trim(value.render(d)) });
export const lower = (value: Sql): Sql => ({
  render: (d) => d.lower?.(value.render(d)) ?? `LOWER(${value.render(d)})`,
});
export const compose = (value: Sql): Sql => ({ render: (d) => d.compose(value.render(d)) });
export const md5 = (value: Sql): Sql => ({ render: (d) => d.md5(value.render(d)) });
export const key = (value: Sql): Sql => ({ render: (d) => d.key(value.render(d)) });
export const matches = (value: Sql, pattern: string): Sql => ({ render: (d) => d.matches(value.render(d), pattern) });
export const remove = (value: Sql, pattern: string): Sql => ({
  render: (d) => d.rewrite(value.render(d), [pattern, ""]),
});

export const checksum = (values: readonly Sql[]): Sql => ({
  render: (d) => d.checksum(values.map((value) => value.render(d))),
});

export const textOfValue = (value: Sql, kind: ColumnKind): Sql => ({ render: (d) => d.toText(value.render(d), kind) });

export const textOf = (column: Column): Sql => textOfValue(columnName(column), column.kind);

/** A user's column as nexus's tables can hold it. */
export const storable = (column: Column): Sql => ({
  render(d) {
    const name = d.exactName(column.name);
    const value = d.storable?.(name, column);
    return value ? `${value} AS ${name}` : name;
  },
});

export const jsonObject = (members: readonly (readonly [string, Sql])[]): Sql => ({
  render: (d) => d.jsonObject(members.map(([name, value]) => [name, value.render(d)])),
});

export const addColumn = (table: string, column: string, type: ColumnType): Sql => ({
  render: (d) => `ALTER TABLE ${d.ownTable(table)} ADD COLUMN ${word(column).render(d)} ${typeName(type, d.types)}`,
});

export const recursionDepth = (wanted: number): Sql => ({ render: (d) => String(Math.min(wanted, d.maxRecursion)) });

export const recursiveTable = (name: string, columns: readonly string[]): Sql => ({
  render: (d) => (d.listsRecursiveColumns ? sql`${word(name)} (${words(columns)})` : word(name)).render(d),
});

export const createTable = (table: TableDefinition, select?: Sql): Sql => ({
  render: (d) => d.createTable(table, select?.render(d)),
});

export const dropTable = (name: string): Sql => sql`DROP TABLE IF EXISTS ${ownTable(name)}`;
export const dropView = (name: string): Sql => sql`DROP VIEW IF EXISTS ${ownTable(name)}`;

export const createScratch = (name: string, select: Sql): Sql => ({
  render: (d) => d.createScratch(name, select.render(d)),
});

export const createView = (name: string, select: Sql): Sql => ({ render: (d) => d.createView(name, select.render(d)) });

/** Trimmed text, or NULL where nothing is left. */
export const present = (value: Sql): Sql => sql`NULLIF(${trim(value)}, '')`;

export const countWhere = (test: Sql): Sql => sql`COUNT(CASE WHEN ${test} THEN 1 END)`;

/** Postgres takes at most 100 arguments. */
const MOST_JOINED = 50;

/** Joins texts so that no two different lists give the same result: each carries its length, and NULL is a dot. */
export function packed(values: readonly Sql[]): Sql {
  if (values.length > MOST_JOINED) {
    const half = Math.ceil(values.length / 2);
    return sql`CONCAT(${packed(values.slice(0, half))}, ${packed(values.slice(half))})`;
  }
  return sql`CONCAT(${list(values.map((value) => sql`COALESCE(${cast(sql`LENGTH(${value})`, "text")} || ':', '.'), COALESCE(${value}, '')`))})`;
}

export const replace = (value: Sql, pattern: string, replacement: string): Sql => ({
  render: (d) => d.rewrite(value.render(d), [pattern, replacement]),
});

export const replaceAll = (value: Sql, pattern: Sql, replacement: string): Sql => ({
  render: (d) => d.replaceAll(value.render(d), pattern.render(d), replacement),
});
export const joined = (value: Sql, separator: string): Sql => ({ render: (d) => d.joined(value.render(d), separator) });

/** Later than any time that a row can have. */
export const FOREVER = timestamp(stampFromMicros(LATEST));

/** Whether any row of a group, or of a `window`, passes the test. */
export const anyRow = (test: Sql, window?: Sql): Sql =>
  sql`(${countWhere(test)}${window ? sql` OVER (PARTITION BY ${window})` : nothing} > 0)`;

export const rewrite = (value: Sql, rewrites: readonly Rewrite[]): Sql => ({
  render: (d) => d.rewrite(value.render(d), ...rewrites),
});

/** Swaps single characters. */
export const translated = (value: Sql, swaps: readonly (readonly [from: string, to: string])[]): Sql =>
  sql`TRANSLATE(${value}, ${text(swaps.map(([from]) => from).join(""))}, ${text(swaps.map(([, to]) => to).join(""))})`;

export const positionOf = (part: Sql, value: Sql): Sql => ({
  render: (d) => d.position(part.render(d), value.render(d)),
});
export const sha256 = (value: Sql): Sql => ({ render: (d) => d.sha256(value.render(d)) });
export const editDistance = (one: Sql, other: Sql): Sql => ({
  render: (d) => d.editDistance(one.render(d), other.render(d)),
});
export const fromText = (value: Sql, type: Scalar): Sql => ({ render: (d) => d.fromText(value.render(d), type) });

/** How many rows one of nexus's tables holds. */
export const rowCount = (name: string): Sql => ({
  render: (d) => d.rowCount?.(name) ?? `(SELECT COUNT(*) FROM ${d.ownTable(name)} AS counted)`,
});

export const asPosition = (value: Sql): Sql => ({
  render: (d) => `CAST(${value.render(d)} AS ${d.positionType ?? d.types.integer})`,
});

export const swapped = (value: Sql, from: string, to: string): Sql =>
  sql`REPLACE(${value}, ${text(from)}, ${text(to)})`;

/** The first of some values that is not NULL. Some warehouses refuse a COALESCE of one. */
export const firstOf = (values: readonly Sql[], none: Sql): Sql =>
  values.length > 1 ? sql`COALESCE(${list(values)})` : (values[0] ?? none);
