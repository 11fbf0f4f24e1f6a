import { timeOf } from "../clean/times.js";
import type { Column, DateOrder } from "../dialect.js";
import { columnName, integer, list, listLines, nothing, type Sql, type Statement, sql } from "../fragment.js";
import { countWhere, now, present, textOf } from "../functions.js";

/** Longer than any identifier worth guessing at. */
const SAMPLED_CHARACTERS = 300;

/** The first rows as text, in columns named c0, c1 and so on. */
export const sampleRows = (relation: Sql, columns: readonly Column[], limit: number): Statement => ({
  name: "sample rows",
  sql: sql`
    SELECT
      ${listLines(columns.map((column, index) => sql`SUBSTR(${textOf(column)}, 1, ${integer(SAMPLED_CHARACTERS)}) AS c${integer(index)}`))}
    FROM ${relation} AS sampled
    LIMIT ${integer(limit)}`,
});

export interface TimeReading {
  readonly column: Column;
  readonly dateOrder: DateOrder | undefined;
}

/** For each reading: the rows that have a value, those where it is a time, and those where it is the clock's own. */
export function countTimes(relation: Sql, readings: readonly TimeReading[], limit: number | undefined): Statement {
  const columns = [...new Set(readings.map(({ column }) => column))];
  const cells = readings.map(({ column, dateOrder }, index) => {
    const n = integer(index);
    return sql`${present(textOf(column))} AS text_${n}, ${timeOf(column, dateOrder)} AS time_${n}`;
  });
  const counts = readings.map((_, index) => {
    const n = integer(index);
    return sql`COUNT(text_${n}) AS filled_${n}, COUNT(time_${n}) AS readable_${n}, ${countWhere(sql`time_${n} = ${now}`)} AS moving_${n}`;
  });
  return {
    name: "check times",
    sql: sql`
      SELECT
        COUNT(*) AS checked,
        ${listLines(counts)}
      FROM (
        SELECT
          ${listLines(cells)}
        FROM (SELECT ${list(columns.map(columnName))} FROM ${relation} AS whole${limit ? sql` LIMIT ${integer(limit)}` : nothing}) AS sampled
      ) AS cells`,
  };
}
