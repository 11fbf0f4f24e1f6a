import { isNoId } from "../clean/fillers.js";
import { SPELLING } from "../clean/spellings.js";
import { list, nullOf, type Sql, sql, text, word } from "../fragment.js";
import { md5, packed, textOf } from "../functions.js";
import { bySlot, crossSlots } from "../slots.js";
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

export const rawRows = (feed: Feed, form: WideForm | LongForm, rows: Sql): Sql =>
  form.form === "wide" ? wideRows(feed, form, rows) : longRows(feed, form, rows);

function wideRows(feed: Feed, form: WideForm, rows: Sql): Sql {
  const slots = form.identifiers.map(
    ({ entity, type, role }) =>
      sql`${text(entity)} AS entity_type, ${text(type)} AS identifier_type, ${text(role)} AS slot_role`,
  );
  return sql`
    SELECT
      ${text(feed.source)} AS source, event_id, ${edgeOf(sql`slot_role`)} AS edge_id,
      entity_type, identifier_type, raw_value, COALESCE(slot_role, row_role) AS role, occurred_at, valid_to, stamp,
      record_version, ${unerased}
    FROM (
      SELECT
        event_id, row_hash, entity_type, identifier_type, slot_role, row_role, occurred_at, valid_to, stamp, record_version,
        ${bySlot(form.identifiers.map((_, slot) => valueCell(slot)))} AS raw_value
      FROM (
        ${wideCells(feed, form, rows, [sql`${optionalTime(feed, feed.validTo)} AS valid_to`])}
      ) AS wide_rows
      ${crossSlots(slots)}
      WHERE ${form.record ? sql`reason IS NULL AND given_id IS NOT NULL` : sql`TRUE`}
    ) AS unpivoted
    WHERE raw_value IS NOT NULL`;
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
      role, occurred_at, valid_to, stamp, record_version, ${unerased}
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
