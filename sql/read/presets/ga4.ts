import type { Column, DateOrder, NamePart } from "../../dialect.js";
import { columnName, list, nullOf, type Sql, sql, subquery, unionAll } from "../../fragment.js";
import { md5, packed } from "../../functions.js";
import { addMicros, type Stamp, type StampRange } from "../../stamp.js";
import type { WideForm } from "../form.js";
import { type Defaults, type Description, type Find, firstText, firstTime, flatForm, textOrNull } from "./preset.js";

// Google Analytics 4's export.

export const GA4_DEFAULTS: Defaults = { identifiers: ["user_pseudo_id", "user_id"], traits: [], membership: false };

export const GA4_TIME = "event_timestamp";

/** They tell apart the events of one request. Older tables lack them. */
const PLACES = ["batch_page_id", "batch_ordering_id", "batch_event_index"];

/** The export has no event id. This one is made of what a day's two tables both have, so their copies are one event. */
export function ga4Form(find: Find, described: Description<string>, dateOrder: DateOrder | undefined): WideForm {
  const cells = [
    firstText(find, "user_pseudo_id", "user_id"),
    ...[GA4_TIME, "event_name", ...PLACES].map((name) => firstText(find, name)),
  ];
  const form = flatForm({
    eventId: md5(packed(cells)),
    eventName: firstText(find, "event_name"),
    occurredAt: firstTime(find, dateOrder, GA4_TIME),
    identifiers: described.identifiers.map((entry) => ({ ...entry, column: textOrNull(find(entry.column)) })),
    traits: described.traits.map((entry) => ({ ...entry, column: textOrNull(find(entry.column)) })),
    relationships: described.relationships,
  });
  // Visitors who refuse consent.
  return { ...form, mayNameNobody: true };
}

/** The daily tables of a dataset, or the intraday ones. */
export interface Shards {
  /** Their names, up to the first digit of the year. A shorter prefix would take in views such as events_flat. */
  readonly prefix: readonly NamePart[];
  /** As 20260131. */
  readonly days: readonly string[];
  /** Those of the newest. */
  readonly columns: readonly Column[];
}

const DAY = 86_400_000_000n;
const dayOf = (stamp: Stamp, shift: bigint): string =>
  addMicros(stamp, shift * DAY)
    .slice(0, 10)
    .replaceAll("-", "");

/** A table's date is in the property's time zone, and an event can reach one up to three days after its own. */
export function eventsIn(kinds: readonly Shards[], { from, to }: StampRange, columns: readonly Column[]): Sql {
  const selects = kinds.map(({ prefix, days, columns: own }): Sql => {
    const wanted = days.filter((day) => (!from || day >= dayOf(from, -1n)) && (!to || day <= dayOf(to, 4n)));
    const cells = columns.map((column) =>
      own.some(({ name }) => name === column.name)
        ? columnName(column)
        : sql`${nullOf({ native: column.type })} AS ${columnName(column)}`,
    );
    const suffixes = wanted.length > 0 ? wanted.map((day) => day.slice(1)) : [""];
    return { render: (d) => d.shards?.(prefix, suffixes, list(cells).render(d)) ?? "" };
  });
  return subquery(unionAll(selects));
}
