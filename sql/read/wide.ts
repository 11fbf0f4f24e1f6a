import { cast, integer, listLines, type Sql, sql, word } from "../fragment.js";
import { epochMicros, md5, packed, textOf } from "../functions.js";
import { computed } from "../relations.js";
import { optionalId, optionalText, versionOf, type WideForm } from "./form.js";
import { type Feed, optionalTime, STAMP } from "./window.js";

export const valueCell = (slot: number): Sql => sql`value_${integer(slot)}`;

/** What happened in a row, in the order in which it is hashed. */
const contentCells = (feed: Feed, form: WideForm): Readonly<Record<string, Sql>> => ({
  given_id: (form.record ? optionalText : optionalId)(form.eventId),
  event_name: optionalText(form.eventName),
  row_role: optionalText(form.record?.role),
  occurred_at: optionalTime(feed, form.occurredAt),
  ...Object.fromEntries(form.identifiers.map(({ column }, slot) => [`value_${slot}`, textOf(column)])),
  ...Object.fromEntries(
    form.identifiers.flatMap(({ country }, slot) => (country ? [[`country_${slot}`, textOf(country)]] : [])),
  ),
  ...Object.fromEntries(form.keys?.key.map((column, part) => [`key_${part}`, textOf(column)]) ?? []),
});

/** A record's event lasts for as long as it has the same identifiers, so that a split of it does too. */
function rowHash(feed: Feed, form: WideForm, read: (name: string, cell: Sql) => Sql): Sql {
  const cells = Object.entries(contentCells(feed, form)).filter(([name]) => !form.keys || name !== "occurred_at");
  return md5(
    packed(
      cells.map(([name, cell]) =>
        name === "occurred_at" ? cast(epochMicros(read(name, cell)), "text") : read(name, cell),
      ),
    ),
  );
}

/** The `row_hash` of a source's own row, in one expression. */
export const rowHashOfSource = (feed: Feed, form: WideForm): Sql => rowHash(feed, form, (_, cell) => cell);

/** The event id of a source's own row, in one expression. */
export const eventIdOf = (feed: Feed, form: WideForm): Sql =>
  sql`COALESCE(${optionalId(form.eventId)}, 'evt_' || ${rowHashOfSource(feed, form)})`;

/**
 * A wide source's rows with their ids worked out: `row_hash`, `event_id`, `event_name`, `row_role`, `occurred_at`,
 * `stamp`, `record_version`, each identifier's cell and the `extra` ones. The hash is of what happened, so it ignores the stamp.
 */
export function wideCells(feed: Feed, form: WideForm, rows: Sql, extra: readonly Sql[]): Sql {
  const cells = contentCells(feed, form);
  const read = sql`
    SELECT
      ${listLines([
        ...Object.entries(cells).map(([name, cell]) => sql`${cell} AS ${word(name)}`),
        ...extra,
        sql`${optionalText(form.record?.reason)} AS reason`,
        sql`${STAMP} AS stamp`,
        sql`${versionOf(form)} AS record_version`,
      ])}
    FROM ${rows} AS offered_rows`;
  const hashed = sql`
    SELECT cells.*, ${rowHash(feed, form, word)} AS row_hash
    FROM ${computed(read)} AS cells`;
  return sql`
    SELECT hashed.*, ${form.record ? sql`given_id` : sql`COALESCE(given_id, 'evt_' || row_hash)`} AS event_id
    FROM ${computed(hashed)} AS hashed`;
}

/** It comes from the row's content, so two rows never link just because they repeat an event id. */
export const edgeOf = (role: Sql): Sql =>
  sql`'edg_' || COALESCE(record_version, row_hash) || COALESCE('_' || ${role}, '')`;

/** The `row_hash` or the version in a wide row's edge id. */
export const rowHashOf = (edgeId: Sql): Sql => sql`SUBSTR(${edgeId}, 5, 32)`;
