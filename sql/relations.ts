import { integer, list, listLines, nothing, type Sql, type Statement, sql, subquery, word, words } from "./fragment.js";

/** Counts several tables in one statement. */
export const countRows = (tables: Readonly<Record<string, Sql>>): Statement => ({
  name: "count rows",
  sql: sql`SELECT ${listLines(Object.entries(tables).map(([name, table]) => sql`${countOf(table)} AS ${word(name)}`))}`,
});

export const countOf = (table: Sql): Sql => sql`(SELECT COUNT(*) FROM ${table} AS counted)`;

export const distinctOf = (table: Sql, columns: readonly string[]): Sql =>
  sql`(SELECT DISTINCT ${words(columns)} FROM ${table} AS all_rows)`;

export const where = (table: Sql, filter: Sql): Sql => sql`(SELECT * FROM ${table} AS all_rows WHERE ${filter})`;

/** `column IN (SELECT column FROM table)` */
export const isIn = (column: string, table: Sql): Sql =>
  sql`${word(column)} IN (SELECT ${word(column)} FROM ${table} AS listed)`;

interface Ranking {
  /** By default all rows are one group. */
  readonly per?: Sql;
  readonly order: Sql;
  /** How many places to keep. By default 1. */
  readonly most?: number;
  /** Whether rows that tie share a place. */
  readonly ties?: boolean;
}

/** The first rows of each group of a table. */
export function firstPer(table: Sql, { per, order, most = 1, ties = false }: Ranking): Sql {
  const place = sql`${ties ? sql`DENSE_RANK` : sql`ROW_NUMBER`}() OVER (${per ? sql`PARTITION BY ${per} ` : nothing}ORDER BY ${order})`;
  const isFirst = sql`${place} ${most === 1 ? sql`=` : sql`<=`} ${integer(most)}`;
  const qualified = sql`
    SELECT *
    FROM ${table} AS candidates
    WHERE TRUE
    QUALIFY ${isFirst}`;
  return subquery({
    render: (d) => d.qualify?.(table.render(d), isFirst.render(d)) ?? qualified.render(d),
  });
}

/** A subquery with costly columns, each of which is worked out once however often it is named. */
export const computed = (select: Sql): Sql =>
  subquery({ render: (d) => d.computed?.(select.render(d)) ?? select.render(d) });

/** A select list of these columns, each as it is unless `cells` gives it. */
export const columnsWith = (columns: readonly string[], cells: Readonly<Record<string, Sql>>): Sql =>
  list(columns.map((name) => (cells[name] ? sql`${cells[name]} AS ${word(name)}` : word(name))));

/** A SELECT after the named ones that it reads. */
export function withSteps(steps: readonly (readonly [name: string, select: Sql])[], select: Sql): Sql {
  if (steps.length === 0) return select;
  return sql`
    WITH ${listLines(steps.map(([name, step]) => sql`${word(name)} AS ${subquery(step)}`))}
    ${select}`;
}
