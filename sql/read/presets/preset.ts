import { timeOf } from "../../clean/times.js";
import type { Column, ColumnKind, DateOrder } from "../../dialect.js";
import { columnName, listLines, nullOf, type Sql, sql } from "../../fragment.js";
import { firstOf, present, textOf } from "../../functions.js";
import type { Declaration, IdentifierColumn, TraitColumn, WideForm } from "../form.js";
import { STAMP } from "../window.js";

/** A preset's `identifiers` and `traits`, as the config would give them. */
export interface Defaults {
  readonly identifiers: readonly (string | { readonly column: string; readonly entity: string })[];
  readonly traits: Defaults["identifiers"];
  /** Whether a row's person is a member of its group. */
  readonly membership: boolean;
}

/** What the config says of a source's rows, with columns given as `Place`. */
export interface Description<Place> {
  readonly identifiers: readonly IdentifierColumn<Place>[];
  readonly traits: readonly TraitColumn<Place>[];
  readonly relationships: readonly Declaration[];
}

/** Finds a raw column, in any letter case. */
export type Find = (name: string) => Column | undefined;

/** A column that a preset's SELECT names. */
export const wideColumn = (name: string, kind: ColumnKind = "text"): Column => ({ name, kind, type: "", isOwn: true });

export const EVENT = {
  eventId: wideColumn("event_id"),
  eventName: wideColumn("event_name"),
  occurredAt: wideColumn("occurred_at", "timestamp"),
};

export const ofGroup = (column: string) => ({ column, entity: "group" });

export const textOrNull = (column: Column | undefined): Sql => (column ? textOf(column) : nullOf("text"));

export const firstText = (find: Find, ...names: string[]): Sql =>
  firstOf(
    names.flatMap((name) => find(name) ?? []).map((column) => present(textOf(column))),
    nullOf("text"),
  );

export const firstTime = (find: Find, dateOrder: DateOrder | undefined, ...names: string[]): Sql =>
  firstOf(
    names.flatMap((name) => find(name) ?? []).map((column) => timeOf(column, dateOrder)),
    nullOf("timestamp"),
  );

interface FlatRow extends Description<Sql> {
  readonly eventId: Sql;
  readonly eventName: Sql;
  readonly occurredAt: Sql;
}

/** A preset that gives one wide row for each raw one. Its shape stays the same when the loader adds a column. */
export function flatForm(row: FlatRow): WideForm {
  const cells = [STAMP];
  const cell = (value: Sql, column: Column): Column => {
    cells.push(sql`${value} AS ${columnName(column)}`);
    return column;
  };
  const placed = <Entry extends { column: Sql }>(entries: readonly Entry[], prefix: string) =>
    entries.map((entry, slot) => ({ ...entry, column: cell(entry.column, wideColumn(`${prefix}_${slot}`)) }));
  return {
    form: "wide",
    eventId: cell(row.eventId, EVENT.eventId),
    eventName: cell(row.eventName, EVENT.eventName),
    occurredAt: cell(row.occurredAt, EVENT.occurredAt),
    identifiers: placed(row.identifiers, "identifier"),
    traits: placed(row.traits, "trait"),
    relationships: row.relationships,
    select: (window) => sql`
      SELECT
        ${listLines(cells)}
      FROM ${window} AS raw_rows`,
  };
}
