import { cast, integer, lines, listLines, type Sql, sql, unionAll } from "../fragment.js";
import { epochMicros, md5, packed, textOf } from "../functions.js";
import { optionalId, optionalText, type WideForm } from "./form.js";
import { type Feed, optionalTime, STAMP } from "./window.js";

export const valueCell = (slot: number): Sql => sql`value_${integer(slot)}`;

/**
 * A wide source's rows with their ids worked out: `row_hash`, `event_id`, `event_name`, `row_role`, `occurred_at`,
 * `stamp`, each identifier's cell and the `extra` ones. The hash is of what happened, so it ignores the stamp.
 */
export function wideCells(feed: Feed, form: WideForm, rows: Sql, extra: readonly Sql[]): Sql {
  const content = [
    sql`given_id`,
    sql`event_name`,
    sql`row_role`,
    cast(epochMicros(sql`occurred_at`), "text"),
    ...form.identifiers.map((_, slot) => valueCell(slot)),
  ];
  return sql`
    SELECT hashed.*, ${form.record ? sql`given_id` : sql`COALESCE(given_id, 'evt_' || row_hash)`} AS event_id
    FROM (
      SELECT cells.*, ${md5(packed(content))} AS row_hash
      FROM (
        SELECT
          ${listLines([
            ...form.identifiers.map(({ column }, slot) => sql`${textOf(column)} AS ${valueCell(slot)}`),
            ...extra,
            sql`${(form.record ? optionalText : optionalId)(form.eventId)} AS given_id`,
            sql`${optionalText(form.eventName)} AS event_name`,
            sql`${optionalText(form.record?.role)} AS row_role`,
            sql`${optionalText(form.record?.reason)} AS reason`,
            sql`${optionalTime(feed, form.occurredAt)} AS occurred_at`,
            sql`${STAMP} AS stamp`,
          ])}
        FROM ${rows} AS offered_rows
      ) AS cells
    ) AS hashed`;
}

/** It comes from the row's content, so two rows never link just because they repeat an event id. */
export const edgeOf = (role: Sql): Sql => sql`'edg_' || row_hash || COALESCE('_' || ${role}, '')`;

/** The `row_hash` in a wide row's edge id. */
export const rowHashOf = (edgeId: Sql): Sql => sql`SUBSTR(${edgeId}, 5, 32)`;

/** One row for each of `slots` beside every row. CASE over `slot` then picks the cells, so the rows are read once. */
export const crossSlots = (slots: readonly Sql[]): Sql => sql`
  CROSS JOIN (
    ${unionAll(slots.map((cells, slot) => sql`SELECT ${integer(slot)} AS slot, ${cells}`))}
  ) AS slots`;

/** A CASE tries its branches in turn. Beyond this many, halving the slots first is quicker. */
const MOST_BRANCHES = 8;

/** The value of the row's `slot`, where `values` start at slot `first`. */
export function bySlot(values: readonly Sql[], first = 0): Sql {
  if (values.length <= MOST_BRANCHES) {
    return sql`
      CASE slot
        ${lines(values.map((value, index) => sql`WHEN ${integer(first + index)} THEN ${value}`))}
      END`;
  }
  const half = Math.ceil(values.length / 2);
  return sql`
    CASE
      WHEN slot < ${integer(first + half)} THEN ${bySlot(values.slice(0, half), first)}
      ELSE ${bySlot(values.slice(half), first + half)}
    END`;
}
