import type { Column } from "../dialect.js";
import { cast, columnName, integer, listLines, ownTable, type Sql, type Statement, sql, text } from "../fragment.js";
import { epochMicros, textOf, timeOf } from "../functions.js";
import { EARLIEST, LATEST } from "../stamp.js";

export const hasTimeOfDay = ({ kind }: Pick<Column, "kind">): boolean => kind === "datetime" || kind === "instant";

/** Times travel as epoch micros, except those that no stamp can hold, such as infinity. */
function exportedValue(column: Column): Sql {
  if (column.kind === "decimal") return cast(columnName(column), "text");
  if (!hasTimeOfDay(column)) return textOf(column);
  const micros = epochMicros(timeOf(column));
  const isStamp = sql`${micros} BETWEEN ${integer(EARLIEST)} AND ${integer(LATEST)}`;
  return sql`CASE WHEN ${isStamp} THEN ${cast(micros, "text")} ELSE ${textOf(column)} END`;
}

export const readAsText = (table: string, columns: readonly Column[]): Statement => ({
  name: `export ${table}`,
  sql: sql`
    SELECT
      ${listLines(columns.map(exportedValue))}
    FROM ${ownTable(table)}`,
});

// A row travels as one text, since drivers spend their time per value. Each cell starts with SEPARATOR.
const SEPARATOR = "\u001f";
const ESCAPE = "\u001e";
const [ESCAPED_SEPARATOR, ESCAPED_ESCAPE, NULL] = [`${ESCAPE}s`, `${ESCAPE}e`, `${ESCAPE}n`] as const;

function cell(column: Column): Sql {
  const escaped = sql`REPLACE(REPLACE(${exportedValue(column)}, ${text(ESCAPE)}, ${text(ESCAPED_ESCAPE)}), ${text(SEPARATOR)}, ${text(ESCAPED_SEPARATOR)})`;
  return sql`${text(SEPARATOR)}, COALESCE(${escaped}, ${text(NULL)})`;
}

/** One column, `cells`, which `splitCells` reads. */
export const readForExport = (table: string, columns: readonly Column[]): Statement => ({
  name: `export ${table}`,
  sql: sql`
    SELECT CONCAT(
      ${listLines(columns.map(cell))}
    ) AS cells
    FROM ${ownTable(table)}`,
});

export function splitCells(cells: string): (string | null)[] {
  return cells
    .slice(1)
    .split(SEPARATOR)
    .map((value) => {
      if (!value.includes(ESCAPE)) return value;
      return value === NULL ? null : value.replaceAll(ESCAPED_SEPARATOR, SEPARATOR).replaceAll(ESCAPED_ESCAPE, ESCAPE);
    });
}
