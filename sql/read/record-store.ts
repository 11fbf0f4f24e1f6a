import { stampRevision } from "../clean/revision.js";
import type { Sql } from "../fragment.js";
import { listLines, nullOf, sql, text, word } from "../fragment.js";
import { md5, packed } from "../functions.js";
import { nullColumn } from "../store/literals.js";
import { aboutKey } from "../store/rows.js";
import { RECORDS } from "../store/tables.js";
import { VERSION_COLUMNS } from "../store/version-tables.js";
import type { Store } from "../store/versions.js";
import type { Feed } from "./window.js";

// Events, traits and relationship declarations are records of one keyed store, whose revision is the stamp.
// A later delivery of a record so replaces every row of its earlier one.

const CARRIED = Object.keys(RECORDS.columns).filter((name) => !(name in VERSION_COLUMNS));

const DERIVED = ["about_key", "other_about_key", "standalone_since"];

export const RECORD_STORE: Store = {
  table: RECORDS,
  carried: CARRIED,
  payload: CARRIED.filter((name) => !DERIVED.includes(name)).map((name) => ({
    name,
    kind: name === "occurred_at" ? "datetime" : "text",
    type: "",
  })),
  earlierWidths: [],
  fillable: [],
  revisedBy: "delivery",
  restartsOnReturn: true,
  hasDeletions: false,
};

export type Cells = Partial<Record<keyof typeof RECORDS.columns, Sql>>;

export const keyOf = (feed: Feed, id: Sql): Sql => md5(packed([text(feed.name), id]));

/** The store's offered columns, NULL where a record has no use for them. */
export function offer(feed: Feed, recordKey: Sql, isHead: Sql, cells: Cells): Sql {
  const said: Readonly<Record<string, Sql>> = { source: text(feed.source), occurred_at: sql`occurred_at`, ...cells };
  const cell = (name: string): Sql => said[name] ?? nullOf("text");
  const all: typeof said = { ...said, about_key: aboutKey(cell, ""), other_about_key: aboutKey(cell, "other_") };
  return listLines([
    sql`${recordKey} AS record_key`,
    sql`${stampRevision(sql`stamp`, feed.horizon)} AS revision`,
    sql`stamp`,
    sql`${isHead} AS is_head`,
    ...CARRIED.map((name) => sql`${all[name] ?? nullColumn(RECORDS, name)} AS ${word(name)}`),
  ]);
}
