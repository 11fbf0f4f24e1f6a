import type { Column, ColumnType } from "../dialect.js";
import { list, type Sql, sql, word } from "../fragment.js";
import { nullColumn } from "./literals.js";
import { Tables } from "./overlay.js";
import { VERSION_COLUMNS } from "./version-tables.js";
import { type Store } from "./versions.js";

export interface StoredColumn extends Column {
  /** Its name in the store. It depends on the type too, so a rebuild can retype a column without DDL in the commit. */
  readonly physical: string;
}

export interface Match {
  readonly column: string;
  readonly type: string;
  readonly entity: string;
  /** Spelt as in the config, since it is stored as a rule. */
  readonly country_column?: string | undefined;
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
  /** The columns that make no difference to a version. Absent where there have never been any. */
  readonly ignored?: readonly string[] | undefined;
  readonly rule: { readonly deleted?: string };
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
      name: storeName(layout.slug),
      columns: { ...VERSION_COLUMNS, entity_id: "text", matched_by: "text", ...carried },
      clusterBy: ["probe_key"],
      probedBy: ["probe_key", "entity_id", ...layout.match.map((_, index) => matchColumn(index))],
    },
    carried: Object.keys(carried),
    payload: payloadOf(layout).map((column) => ({ ...column, name: column.physical })),
    earlierWidths: layout.earlierWidths,
    fillable: layout.match.map((_, index) => matchColumn(index)),
    revisedBy: layout.stampIsRevision ? "stamp" : "column",
    ignored:
      layout.ignored &&
      layout.columns.flatMap(({ name, physical }) => (layout.ignored?.includes(name) ? physical : [])),
    restartsOnReturn: false,
    hasDeletions: layout.rule.deleted !== undefined,
  };
}

export const storeName = (slug: string): string => `nexus_versions_${slug}`;
export const viewName = (slug: string): string => `nexus_fact_${slug}`;

/** The stored rows with today's columns, before the store has been given them. */
export function heldAs(tables: Tables, layout: FactLayout, stored: FactLayout): Sql {
  const { table } = storeOf(layout);
  const added = layout.columns
    .slice(stored.columns.length)
    .map(({ physical }) => sql`${nullColumn(table, physical)} AS ${word(physical)}`);
  return sql`(SELECT ${list([sql`held_rows.*`, ...added])} FROM ${tables.read(storeOf(stored).table)} AS held_rows)`;
}
