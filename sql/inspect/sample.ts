import { isNoId } from "../clean/fillers.js";
import { normalize } from "../clean/normalize.js";
import { timeOf } from "../clean/times.js";
import type { Column, DateOrder } from "../dialect.js";
import { columnName, integer, list, listLines, nothing, type Sql, type Statement, sql, text } from "../fragment.js";
import { countWhere, md5, now, packed, present, textOf } from "../functions.js";
import type { SettingsByType } from "../settings.js";
import { bySlot, crossSlots } from "../slots.js";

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

interface TimeReading {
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

/** Where a source's identifiers stand. */
export type Layout<C extends Column = Column> =
  | { readonly slots: readonly { readonly column: C; readonly type: string; readonly role?: string | undefined }[] }
  | { readonly edge: C; readonly entity: C; readonly type: C; readonly value: C };

/** Gives link_id, entity_type, identifier_type and raw_value. */
function membersOf(layout: Layout, rows: Sql): Sql {
  if ("edge" in layout) {
    const edge = present(textOf(layout.edge));
    return sql`
      SELECT
        CASE WHEN NOT ${isNoId(edge)} THEN ${edge} END AS link_id,
        ${present(textOf(layout.entity))} AS entity_type,
        ${present(textOf(layout.type))} AS identifier_type,
        ${textOf(layout.value)} AS raw_value
      FROM ${rows}`;
  }
  const cell = (slot: number) => sql`c${integer(slot)}`;
  const cells = layout.slots.map((_, slot) => cell(slot));
  return sql`
    SELECT row_key || slot_role AS link_id, 'person' AS entity_type, identifier_type, ${bySlot(cells)} AS raw_value
    FROM (
      SELECT distinct_rows.*, ${md5(packed(cells))} AS row_key
      FROM (
        SELECT DISTINCT ${list(layout.slots.map(({ column }, slot) => sql`${textOf(column)} AS ${cell(slot)}`))} FROM ${rows}
      ) AS distinct_rows
    ) AS keyed_rows
    ${crossSlots(layout.slots.map(({ type, role = "" }) => sql`${text(type)} AS identifier_type, ${text(role)} AS slot_role`))}`;
}

/** A column of junk in place of types would otherwise give a row for each pair of its values. */
const MOST_TYPE_PAIRS = 2000;

/**
 * For each two types: the values of one that stand beside the other, those beside several of its values, and the most.
 * A link's smallest value of a type stands for the rest, so that the join stays linear, and the counts may fall short.
 */
export function countNeighbours(relation: Sql, layout: Layout, types: SettingsByType, limit: number): Statement {
  const columns = "edge" in layout ? Object.values(layout) : layout.slots.map(({ column }) => column);
  const slot = { type: sql`identifier_type`, raw: sql`raw_value`, as: "cleaned" };
  return {
    name: "count neighbours",
    sql: sql`
      WITH first_rows AS (
        SELECT ${list(columns.map(columnName))} FROM ${relation} AS whole LIMIT ${integer(limit)}
      ),
      members AS (
        SELECT DISTINCT COALESCE(link_id, cleaned_rule || ':' || cleaned) AS link_id, entity_type, cleaned_rule AS own_type, cleaned
        FROM (
          ${normalize(membersOf(layout, sql`first_rows`), types, [slot])}
        ) AS judged
        WHERE cleaned_problem IS NULL
      ),
      held AS (
        SELECT link_id, entity_type, own_type AS other_type, MIN(cleaned) AS smallest, COUNT(*) AS in_link
        FROM members
        GROUP BY link_id, entity_type, own_type
      ),
      beside AS (
        SELECT m.own_type, h.other_type, GREATEST(COUNT(DISTINCT h.smallest), MAX(h.in_link)) AS partners
        FROM members AS m
        JOIN held AS h ON h.link_id = m.link_id AND h.entity_type = m.entity_type
        GROUP BY m.entity_type, m.own_type, m.cleaned, h.other_type
      )
      SELECT own_type, other_type, checked, COUNT(*) AS seen, ${countWhere(sql`partners > 1`)} AS crowded, MAX(partners) AS most
      FROM beside
      CROSS JOIN (SELECT COUNT(*) AS checked FROM first_rows) AS totals
      GROUP BY own_type, other_type, checked
      ORDER BY seen DESC, own_type, other_type
      LIMIT ${integer(MOST_TYPE_PAIRS)}`,
  };
}

export const measureEntities = (mapping: Sql): Statement => ({
  name: "measure entities",
  sql: sql`
    SELECT COUNT(*) AS entities, COALESCE(MAX(held), 0) AS largest
    FROM (
      SELECT COUNT(*) AS held
      FROM (
        ${mapping}
      ) AS mapped
      GROUP BY entity_id
    ) AS sizes`,
});
