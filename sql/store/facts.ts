import { type View } from "../derive/views.js";
import type { Column, ColumnType } from "../dialect.js";
import {
  columnName,
  list,
  listLines,
  ownName,
  ownTable,
  type Sql,
  type Statement,
  sql,
  text,
  word,
  words,
} from "../fragment.js";
import { jsonObject, textOfValue } from "../functions.js";
import { nullColumn, tableOf } from "./literals.js";
import { VERSION_COLUMNS } from "./tables.js";
import { isServed, type Store } from "./versions.js";

export interface StoredColumn extends Column {
  /** Its name in the store. It depends on the type too, so a rebuild can retype a column without DDL in the commit. */
  readonly physical: string;
}

export interface Match {
  readonly column: string;
  readonly type: string;
  readonly entity: string;
}

/** How a fact is stored. It is kept in the state, so a fact that has left the config still follows merges. */
export interface FactLayout {
  readonly name: string;
  readonly slug: string;
  /** In the order in which they first appeared. */
  readonly columns: readonly StoredColumn[];
  /** The stamp's column, which is no part of the payload. */
  readonly stampColumn: string | null;
  readonly key: readonly string[];
  readonly stampIsRevision: boolean;
  readonly earlierWidths: readonly number[];
  /** In order of priority. */
  readonly match: readonly Match[];
}

export const matchColumn = (index: number): string => `match_${index + 1}`;

export const payloadOf = (layout: FactLayout): StoredColumn[] =>
  layout.columns.filter(({ name }) => name !== layout.stampColumn);

export function storeOf(layout: FactLayout): Store {
  const carried: Record<string, ColumnType> = {
    ...Object.fromEntries(layout.columns.map(({ physical, type }) => [physical, { native: type }])),
    /** The key as a person would write it. */
    key_text: "text",
    is_deleted: "boolean",
    occurred_at: "timestamp",
    ...Object.fromEntries(layout.match.map((_, index) => [matchColumn(index), "text"])),
  };
  return {
    table: {
      name: `nexus_versions_${layout.slug}`,
      columns: { ...VERSION_COLUMNS, entity_id: "text", matched_by: "text", ...carried },
      clusterBy: ["probe_key"],
    },
    carried: Object.keys(carried),
    payload: payloadOf(layout).map((column) => ({ ...column, name: column.physical })),
    earlierWidths: layout.earlierWidths,
    stampIsRevision: layout.stampIsRevision,
  };
}

/** The stored rows with today's columns, before the store has been given them. */
export function heldAs(layout: FactLayout, stored: FactLayout): Sql {
  const { table } = storeOf(layout);
  const added = layout.columns
    .slice(stored.columns.length)
    .map(({ physical }) => sql`${nullColumn(table, physical)} AS ${word(physical)}`);
  if (added.length === 0) return tableOf(table);
  return sql`(SELECT ${words(Object.keys(storeOf(stored).table.columns))}, ${list(added)} FROM ${tableOf(table)})`;
}

export const isVisible = sql`${isServed} AND NOT is_deleted`;

export function factView(layout: FactLayout): View {
  const taken = new Set(layout.columns.map(({ name }) => name.toLowerCase()));
  const aside = (name: string): string => (taken.has(name) ? aside(`source_${name}`) : name);
  const own = layout.columns.map((column) => {
    const name = column.name.toLowerCase();
    const clashes = ["entity_id", "matched_by"].includes(name);
    return sql`${word(column.physical)} AS ${clashes ? ownName(aside(name)) : columnName(column)}`;
  });
  return {
    name: `nexus_fact_${layout.slug}`,
    select: sql`
      SELECT
        ${listLines([...own, sql`entity_id`, sql`matched_by`])}
      FROM ${tableOf(storeOf(layout).table)}
      WHERE ${isVisible}`,
  };
}

export const rejectedFacts = (layout: FactLayout): Sql => sql`
  SELECT
    ${text(layout.name)} AS source, rejection AS reason, run_id,
    ${jsonObject(layout.columns.map(({ name, physical, kind }) => [name, textOfValue(word(physical), kind)]))} AS payload,
    stamp AS _ingested_at
  FROM ${tableOf(storeOf(layout).table)}
  WHERE rejection IS NOT NULL`;

export const dropFact = (layout: FactLayout): Statement[] => [
  { name: "drop fact view", sql: sql`DROP VIEW IF EXISTS ${ownTable(factView(layout).name)}` },
  { name: "drop fact store", sql: sql`DROP TABLE IF EXISTS ${tableOf(storeOf(layout).table)}` },
];
