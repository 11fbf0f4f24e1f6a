import { isUnavailable } from "../clean/unavailable.js";
import type { Column } from "../dialect.js";
import type { Sql, Statement } from "../fragment.js";
import { anyOf, columnName, list, listLines, nullOf, sql, subquery, word } from "../fragment.js";
import { countWhere, key, textOf } from "../functions.js";
import { where } from "../relations.js";
import type { KeyCells } from "./keys.js";
import { cellAt } from "./stored-cells.js";
import type { Feed } from "./window.js";
import { STAMP } from "./window.js";

export const countUnavailable = (columns: readonly Column[], rows: Sql): Statement => ({
  name: "find unavailable values",
  sql: sql`
    SELECT ${list(columns.map((column, place) => sql`${countWhere(isUnavailable(textOf(column)))} AS ${cellAt(place)}`))}
    FROM ${rows} AS offered_rows`,
});

/**
 * A window's rows, with each unavailable value of `columns` replaced by the record's previous one. `previous` gives the
 * stored versions of some `probe_key`s, with a `cellAt` for each column.
 *
 *     revision  bio            spell  becomes
 *     1         keeps bees     1      stored already
 *     2         unavailable    1      keeps bees
 */
export function withPreviousValues(
  feed: Feed,
  { record_key, revision }: KeyCells,
  columns: readonly Column[],
  rows: Sql,
  previous: (probeKeys: Sql) => Sql,
): Sql {
  const lacks = (column: Column): Sql => isUnavailable(textOf(column));
  const marked = sql`SELECT ${key(record_key)} FROM ${where(rows, anyOf(columns.map(lacks)))} AS marked`;
  const padded = feed.columns.map((column) =>
    columns.includes(column) ? cellAt(columns.indexOf(column)) : nullOf({ native: column.type }),
  );
  const last = (column: Column): Sql => sql`CASE WHEN ${lacks(column)} THEN 1 ELSE 0 END`;
  const spell = (column: Column): Sql => word(`_nexus_spell_${columns.indexOf(column)}`);
  const spells = columns.map(
    (column) =>
      sql`${countWhere(sql`NOT ${lacks(column)}`)} OVER (PARTITION BY _nexus_key ORDER BY _nexus_revision, ${last(column)}, ${STAMP} ROWS UNBOUNDED PRECEDING) AS ${spell(column)}`,
  );
  const filled = (column: Column): Sql => sql`
    CASE
      WHEN NOT ${lacks(column)} THEN ${columnName(column)}
      WHEN _nexus_key <> '' AND ${spell(column)} > 0 THEN
        FIRST_VALUE(${columnName(column)}) OVER (PARTITION BY _nexus_key, ${spell(column)} ORDER BY ${last(column)} ROWS UNBOUNDED PRECEDING)
    END AS ${columnName(column)}`;
  const names = list([STAMP, ...feed.columns.map(columnName)]);
  return sql`
    SELECT ${names}
    FROM (
      SELECT
        ${listLines([sql`_nexus_is_offered`, STAMP, ...feed.columns.map((column) => (columns.includes(column) ? filled(column) : columnName(column)))])}
      FROM (
        SELECT
          ${listLines([sql`pool.*`, ...spells])}
        FROM (
          SELECT TRUE AS _nexus_is_offered, ${record_key} AS _nexus_key, ${revision} AS _nexus_revision, ${names} FROM ${rows} AS offered_rows
          UNION ALL
          SELECT FALSE, record_key, revision, stamp, ${list(padded)} FROM ${subquery(previous(marked))} AS earlier
        ) AS pool
      ) AS spelled
    ) AS filled
    WHERE _nexus_is_offered`;
}
