import {
  cast,
  integer,
  list,
  listLines,
  nullOf,
  type Sql,
  type Statement,
  sql,
  subquery,
  unionAll,
  word,
} from "./fragment.js";

/** A SELECT of a few texts and whole numbers, in no order. Several can share one statement. */
export interface Question extends Statement {
  readonly columns: readonly string[];
}

/** `rest` starts with FROM. */
export const question = (name: string, cells: Readonly<Record<string, Sql>>, rest: Sql): Question => ({
  name,
  columns: Object.keys(cells),
  sql: sql`
    SELECT
      ${listLines(Object.entries(cells).map(([column, cell]) => sql`${cell} AS ${word(column)}`))}
    ${rest}`,
});

export const answerAt = (place: number): string => `answer_${place}`;

/** The rows of all the questions. Each has the place of its `question`, and its columns under `answerAt` their places. */
export function askedTogether(questions: readonly Question[]): Statement {
  const width = Math.max(...questions.map(({ columns }) => columns.length));
  const selects = questions.map(({ columns, sql: select }, number) => {
    const cells = Array.from({ length: width }, (_, place) => {
      const column = columns[place];
      return sql`${column ? cast(word(column), "text") : nullOf("text")} AS ${word(answerAt(place))}`;
    });
    return sql`
      SELECT ${integer(number)} AS question, ${list(cells)}
      FROM ${subquery(select)} AS asked`;
  });
  return { name: questions.map(({ name }) => name).join(" + "), sql: unionAll(selects) };
}
