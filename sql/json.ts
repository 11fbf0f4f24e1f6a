import type { Dialect } from "./dialect.js";
import { type Sql, sql } from "./fragment.js";
import type { Unnesting } from "./json-dialect.js";

export const parseJson = (value: Sql): Sql => ({ render: (d) => d.json.parse(value.render(d)) });
export const member = (value: Sql, path: string): Sql => ({ render: (d) => d.json.member(value.render(d), path) });

/** Empty text counts as absent. */
export const scalar = (value: Sql, path: string): Sql =>
  sql`NULLIF(TRIM(${{ render: (d) => d.json.scalar(value.render(d), path) }}), '')`;

const unnested = (rows: Sql, columns: Sql, unnesting: (dialect: Dialect) => Unnesting): Sql => sql`
  SELECT ${columns}, ${{ render: (d) => unnesting(d).item }} AS item
  FROM (
    ${rows}
  ) AS whole_rows${{ render: (d) => unnesting(d).join }}`;

/** Repeats `columns` of each row beside each `item` of its `array`, and at least once. */
export const eachElement = (rows: Sql, columns: Sql, array: Sql): Sql =>
  unnested(rows, columns, (d) => d.json.eachElement(array.render(d)));

/** Repeats `columns` of each row beside each `item` of its `value` that matches, and at least once. */
export const eachMatch = (rows: Sql, columns: Sql, value: Sql, pattern: string): Sql =>
  unnested(rows, columns, (d) => d.json.eachMatch(value.render(d), pattern));
