import type { DateOrder } from "../../dialect.js";
import { type Sql, sql, text } from "../../fragment.js";
import { lower } from "../../functions.js";
import type { IdentifierColumn, WideForm } from "../form.js";
import {
  type Defaults,
  type Description,
  type Find,
  firstText,
  firstTime,
  flatForm,
  ofGroup,
  textOrNull,
} from "./preset.js";

export const SEGMENT_TABLES = ["identifies", "tracks", "pages", "screens", "aliases", "groups"] as const;
export type SegmentTable = (typeof SEGMENT_TABLES)[number];

/** RudderStack puts an underscore before a reserved word. */
export const SEGMENT_TABLE_NAMES = [...SEGMENT_TABLES, "_groups"] as const;

export const segmentTableOf = (name: string): SegmentTable | undefined =>
  SEGMENT_TABLES.find((table) => table === name.toLowerCase().replace(/^_/, ""));

const EVENT_NAMES = {
  identifies: "user identified",
  pages: "page viewed",
  screens: "screen viewed",
  aliases: "user aliased",
  groups: "group joined",
};

export const SEGMENT_DEFAULTS: Defaults = {
  identifiers: ["anonymous_id", "user_id", "email", ofGroup("group_id")],
  traits: [
    "email",
    "name",
    "first_name",
    "last_name",
    "phone",
    "title",
    "username",
    ...["name", "industry", "employees", "plan", "website"].map(ofGroup),
  ],
  membership: true,
};

export const SEGMENT_LOAD_STAMPS = ["loaded_at", "uuid_ts"];

/** Other columns are a call's traits or properties: the `email` of a group or of a page is not the caller's. */
export const appliesTo = (table: SegmentTable, { column, entity }: { column: string; entity: string }): boolean =>
  /^(anonymous_id|user_id|context_.*)$/i.test(column) || table === (entity === "person" ? "identifies" : "groups");

/** A previous id may be of either kind, unless the row shows it to be the anonymous one. */
function previousIds(find: Find, identifiers: readonly IdentifierColumn<string>[]): IdentifierColumn<Sql>[] {
  const previous = firstText(find, "previous_id");
  const column = sql`NULLIF(${previous}, COALESCE(${firstText(find, "anonymous_id")}, ''))`;
  return identifiers
    .filter((entry) => /^(anonymous|user)_id$/i.test(entry.column))
    .map((entry) => ({ ...entry, column }));
}

/** One of the tables of calls that Segment or RudderStack loads. */
export function segmentForm(
  table: SegmentTable,
  find: Find,
  findIdentifier: Find,
  described: Description<string>,
  dateOrder: DateOrder | undefined,
): WideForm {
  const read = <Entry extends { column: string; entity: string }>(entries: readonly Entry[], findColumn: Find) =>
    entries
      .filter((entry) => appliesTo(table, entry))
      .map((entry) => ({ ...entry, column: textOrNull(findColumn(entry.column)) }));
  return flatForm({
    eventId: firstText(find, "id"),
    eventName: table === "tracks" ? lower(firstText(find, "event_text", "event")) : text(EVENT_NAMES[table]),
    occurredAt: firstTime(find, dateOrder, "timestamp", "received_at"),
    identifiers: [
      ...read(described.identifiers, findIdentifier),
      ...(table === "aliases" ? previousIds(findIdentifier, described.identifiers) : []),
    ],
    traits: read(described.traits, find),
    relationships: table === "groups" ? described.relationships : [],
  });
}
