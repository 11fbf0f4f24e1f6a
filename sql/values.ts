import type { Dialect } from "./dialect.js";
import { cast, listLines, render, type Sql, type Statement, sql, text, word } from "./fragment.js";
import { replace } from "./functions.js";
import { eachMatch } from "./json.js";

export type Tuple = readonly (string | null)[];

// A tuple is written as `position,field,field;`. Inside a field, those two marks and % itself are escaped.
const ESCAPES: Readonly<Record<string, string>> = { ",": "%c", ";": "%s", "%": "%p" };
const NULL_FIELD = "%n";

const escaped = (field: string | null): string =>
  field?.replace(/[,;%]/g, (mark) => ESCAPES[mark] ?? mark) ?? NULL_FIELD;

const unescaped = (field: Sql): Sql =>
  Object.entries(ESCAPES).reduce(
    (value, [mark, spelling]) => sql`REPLACE(${value}, ${text(spelling)}, ${text(mark)})`,
    sql`NULLIF(${field}, ${text(NULL_FIELD)})`,
  );

const fieldAt = (index: number): Sql => replace(sql`item`, `^${"[^,]*,".repeat(index)}([^,]*)[^;]*$`, "\\1");

/**
 * A SELECT with a row for each tuple: its `list_position`, from 0, and its texts under `columns`.
 * The list travels as one literal, since planning a UNION ALL of thousands of rows takes more than linear time.
 * The literal is repeated wherever the fragment is, and BigQuery and Snowflake take about 1 MB in a statement.
 */
export function selectValues(columns: readonly string[], tuples: readonly Tuple[]): Sql {
  const written = tuples.map((tuple, position) => [position, ...tuple.map(escaped)].join(",")).join(";");
  const fields = columns.map((column, index) => sql`${unescaped(fieldAt(index + 1))} AS ${word(column)}`);
  return sql`
    SELECT
      ${listLines([sql`${cast(fieldAt(0), "integer")} AS list_position`, ...fields])}
    FROM (
      ${eachMatch(sql`SELECT ${text(written)} AS written`, sql`1 AS one`, sql`written`, "[^;]+")}
    ) AS tuples
    WHERE item IS NOT NULL`;
}

/** One statement for a list, or one for each part of a list that is too long for the warehouse. */
export function fittingStatements<Item>(
  items: readonly Item[],
  dialect: Dialect,
  statementOf: (part: readonly Item[]) => Statement,
  offset = 0,
): { readonly offset: number; readonly statement: Statement }[] {
  const statement = statementOf(items);
  const bytes = new TextEncoder().encode(render(statement.sql, dialect)).length;
  if (bytes <= dialect.maxStatementBytes || items.length <= 1) return [{ offset, statement }];
  const size = Math.ceil(items.length / Math.ceil(bytes / dialect.maxStatementBytes));
  return Array.from({ length: Math.ceil(items.length / size) }, (_, part) => part * size).flatMap((start) =>
    fittingStatements(items.slice(start, start + size), dialect, statementOf, offset + start),
  );
}
