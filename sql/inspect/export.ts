import { timeOf } from "../clean/times.js";
import type { Column } from "../dialect.js";
import { cast, columnName, integer, listLines, ownTable, type Sql, type Statement, sql, word } from "../fragment.js";
import { epochMicros, textOf } from "../functions.js";
import { DIFF_COLUMNS, DIFF_ORDER } from "../operations/regrouping.js";
import { EARLIEST, LATEST } from "../stamp.js";

export const hasTimeOfDay = ({ kind }: Pick<Column, "kind">): boolean => kind === "datetime" || kind === "instant";

/** Times travel as epoch micros, except those that no stamp can hold, such as infinity. */
export function exportedValue(column: Column): Sql {
  if (column.kind === "decimal") return cast(columnName(column), "text");
  if (!hasTimeOfDay(column)) return textOf(column);
  const micros = epochMicros(timeOf(column));
  const isStamp = sql`${micros} BETWEEN ${integer(EARLIEST)} AND ${integer(LATEST)}`;
  return sql`CASE WHEN ${isStamp} THEN ${cast(micros, "text")} ELSE ${textOf(column)} END`;
}

/** The decimals of nexus_entities are metrics. Those are spelled as in `lookup`, without the zeros that pad their scale. */
const exportedFrom = (table: string, column: Column): Sql =>
  table === "nexus_entities" && column.kind === "decimal" ? textOf(column) : exportedValue(column);

/** Each column as text, named by its place: c0, c1 and so on. */
export const readForExport = (table: string, columns: readonly Column[]): Statement => ({
  name: `export ${table}`,
  sql: sql`
    SELECT
      ${listLines(columns.map((column, index) => sql`${exportedFrom(table, column)} AS ${word(`c${index}`)}`))}
    FROM ${ownTable(table)}`,
});

/** The same for `regrouped` rows, with each entity's together. */
export const readDiff = (rows: Sql): Statement => ({
  name: "export the diff",
  sql: sql`
    SELECT
      ${listLines(DIFF_COLUMNS.map((name, index) => sql`${word(name)} AS ${word(`c${index}`)}`))}
    FROM ${rows}
    ORDER BY ${DIFF_ORDER}`,
});
