import { isNoId } from "../clean/fillers.js";
import { isName } from "../clean/no-value.js";
import { SPELLING } from "../clean/spellings.js";
import { withCountry } from "../clean/v2-phone.js";
import { boolean, list, nullOf, type Sql, sql, subquery, text, unionAll, word, words } from "../fragment.js";
import { md5, packed, textOf } from "../functions.js";
import { eachMatch } from "../json.js";
import type { SettingsByType } from "../settings.js";
import { settingsOf } from "../settings.js";
import { bySlot, crossSlots } from "../slots.js";
import type { IdentifierColumn } from "./form.js";
import { type LongForm, optionalText, type SourceForm, versionOf, type WideForm } from "./form.js";
import { edgeOf, valueCell, wideCells } from "./wide.js";
import { type Feed, occurredAtOf, optionalTime, STAMP } from "./window.js";

/** What each form of source becomes. The spelling's columns are empty and never NULL, so that rows can be joined on them. */
export const RAW_COLUMNS = [
  "source",
  "event_id",
  "edge_id",
  ...SPELLING,
  "role",
  "occurred_at",
  "valid_to",
  "stamp",
  "record_version",
  "lost_rank",
  "is_disowned",
];

/** Only rows that were stored before can have lost something to a forget. */
const unerased = sql`${nullOf("integer")} AS lost_rank, ${nullOf("boolean")} AS is_disowned`;

/** Starts the edge id of a long-form row that came without one. */
export const EDGELESS = "edgeless_";

export const givesIdentifiers = (form: SourceForm): form is WideForm | LongForm =>
  form.form === "wide" || form.form === "long";

/** They also have the `column_name` that each value came from. */
export const rawRows = (feed: Feed, form: WideForm | LongForm, rows: Sql, types: SettingsByType): Sql =>
  form.form === "wide" ? wideRows(feed, form, rows, types) : longRows(feed, form, rows);

const KEPT = ["event_id", "row_hash", "row_role", "occurred_at", "valid_to", "stamp", "record_version"];
const OF_SLOT = ["entity_type", "identifier_type", "slot_role", "column_name", "slot_country"];
/** Takes the place of a column's own separator, so that one pattern finds the values. */
const BETWEEN = "\u001f";

/** A value that is its column's name becomes its type's, which cleaning drops. */
function cellOf({ column, type, separator }: IdentifierColumn, slot: number, types: SettingsByType): Sql {
  const { version, normalize, placeholders } = settingsOf(types, type);
  const value = valueCell(slot);
  const cell = separator ? sql`REPLACE(${value}, ${text(separator)}, ${text(BETWEEN)})` : value;
  if (version === 1 || normalize === "none" || !placeholders || column.name.toLowerCase() === type.toLowerCase())
    return cell;
  return sql`CASE WHEN ${isName(value, text(column.name))} THEN ${text(type)} ELSE ${cell} END`;
}

function wideRows(feed: Feed, form: WideForm, rows: Sql, types: SettingsByType): Sql {
  const { identifiers } = form;
  const slots = identifiers.map(
    ({ entity, type, role, column, separator }) =>
      sql`${text(entity)} AS entity_type, ${text(type)} AS identifier_type, ${text(role)} AS slot_role, ${text(form.select ? type : column.name)} AS column_name, ${boolean(separator !== undefined)} AS is_list`,
  );
  const countries = identifiers.map(({ country }, slot) => (country ? word(`country_${slot}`) : nullOf("text")));
  const hasCountries = identifiers.some(({ country }) => country);
  const cells = sql`
    SELECT
      ${words([...KEPT, ...OF_SLOT.slice(0, -1)])}, ${hasCountries ? bySlot(countries) : nullOf("text")} AS slot_country, is_list,
      ${bySlot(identifiers.map((column, slot) => cellOf(column, slot, types)))} AS item
    FROM (
      ${wideCells(feed, form, rows, [sql`${optionalTime(feed, feed.validTo)} AS valid_to`])}
    ) AS wide_rows
    ${crossSlots(slots)}
    WHERE ${form.record ? sql`reason IS NULL AND given_id IS NOT NULL` : sql`TRUE`}`;
  return sql`
    SELECT
      ${text(feed.source)} AS source, event_id, ${edgeOf(sql`slot_role`)} AS edge_id, entity_type, identifier_type,
      ${hasCountries ? withCountry(sql`item`, sql`slot_country`) : sql`item`} AS raw_value,
      COALESCE(slot_role, row_role) AS role, occurred_at, valid_to, stamp, record_version, ${unerased}, column_name
    FROM ${subquery(identifiers.some(({ separator }) => separator) ? eachValue(cells) : cells)} AS unpivoted
    WHERE item IS NOT NULL`;
}

function eachValue(cells: Sql): Sql {
  const columns = words([...KEPT, ...OF_SLOT]);
  const lists = sql`SELECT ${columns}, item AS items FROM ${subquery(cells)} AS c WHERE is_list`;
  return unionAll([
    sql`SELECT ${columns}, item FROM ${subquery(cells)} AS c WHERE NOT is_list`,
    eachMatch(lists, columns, sql`items`, `[^${BETWEEN}]+`),
  ]);
}

/** Rows with no edge id would otherwise all be one link. */
function longRows(feed: Feed, form: LongForm, rows: Sql): Sql {
  const hasEdge = sql`edge_id IS NOT NULL AND NOT ${isNoId(sql`edge_id`)}`;
  const ownEdge = sql`${text(EDGELESS)} || ${md5(packed([sql`event_id`, sql`identifier_type`, sql`raw_value`]))}`;
  return sql`
    SELECT
      ${text(feed.source)} AS source,
      COALESCE(event_id, link_id) AS event_id,
      link_id AS edge_id,
      ${list(SPELLING.map((name) => sql`COALESCE(${word(name)}, '') AS ${word(name)}`))},
      role, occurred_at, valid_to, stamp, record_version, ${unerased}, ${text(form.identifierValue.name)} AS column_name
    FROM (
      SELECT cells.*, CASE WHEN ${hasEdge} THEN edge_id ELSE ${ownEdge} END AS link_id
      FROM (
        SELECT
          ${optionalText(form.eventId)} AS event_id,
          ${optionalText(form.edgeId)} AS edge_id,
          ${optionalText(form.entityType)} AS entity_type,
          ${optionalText(form.identifierType)} AS identifier_type,
          ${textOf(form.identifierValue)} AS raw_value,
          ${optionalText(form.role)} AS role,
          ${occurredAtOf(feed)} AS occurred_at,
          ${optionalTime(feed, feed.validTo)} AS valid_to,
          ${STAMP} AS stamp,
          ${versionOf(form)} AS record_version
        FROM ${rows} AS offered_rows
      ) AS cells
    ) AS linked`;
}
