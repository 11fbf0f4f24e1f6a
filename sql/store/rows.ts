import { integer, lines, type Sql, sameColumns, sql, text, word } from "../fragment.js";
import { key } from "../functions.js";
import { distinctOf, isIn } from "../relations.js";
import type { Policy } from "../settings.js";
import type { TableChange } from "./change.js";
import { cellsOf } from "./literals.js";
import { Tables } from "./overlay.js";
import { LINK, MAPPING, ROWS, SPELLINGS } from "./tables.js";

/** Identifier rows, and a table with at least the spellings that they carry. */
export interface Spelled {
  readonly rows: Sql;
  readonly spellings: Sql;
}

/** What every identifier row has, wherever it comes from. */
export const ROW_COLUMNS = [
  ...LINK,
  "event_id",
  "identifier_type",
  "identifier_id",
  "spelling_id",
  "role",
  "occurred_at",
  "valid_to",
  "_ingested_at",
  "unlinked",
  "lost_rank",
  "is_disowned",
  "edge_key",
  "record_version",
  "run_id",
];

export const edgeKey = key(sql`source || ' ' || edge_id`);

/** It leaves out the entity type, which a look-up may not know. */
export const identifierKey = key(sql`identifier_type || ':' || identifier_value`);

/** A temporal identifier never links, and has no mapping row. */
export const isLasting = sql`COALESCE(unlinked, '') <> 'temporal'`;

/** The stored rows that count, without their spellings. */
export const bareRows = (tables: Tables, filter = sql`TRUE`): Sql => sql`
  (
    SELECT
      source, COALESCE(event_id, edge_id) AS event_id, edge_id, spelling_id, role, occurred_at, valid_to, _ingested_at,
      unlinked, lost_rank, is_disowned, edge_key, record_version, run_id
    FROM ${tables.read(ROWS, sql`withdrawn_run_id IS NULL AND ${filter}`)} AS stored_rows
  )`;

/** The stored rows, with ROW_COLUMNS and `identifier_value`. Each filter is on its own table. */
export const storedRows = (tables: Tables, filters: Partial<Spelled> = {}): Sql => sql`
  (
    SELECT r.*, s.identifier_id, s.entity_type, s.identifier_type, s.identifier_value
    FROM ${bareRows(tables, filters.rows)} AS r
    JOIN ${tables.read(SPELLINGS, filters.spellings)} AS s ON s.spelling_id = r.spelling_id
  )`;

export const allStored = (tables: Tables): Spelled => ({ rows: storedRows(tables), spellings: tables.read(SPELLINGS) });

/** All the stored rows of the edges that `edges` has an `edge_key` of. */
export const rowsOnEdges = (tables: Tables, edges: Sql): Sql => storedRows(tables, { rows: isIn("edge_key", edges) });

/** The rows of a stored table that have one of `identifiers`, which has a type and a value. */
export function having(tables: Tables, table: typeof SPELLINGS | typeof MAPPING, identifiers: Sql): Sql {
  const named = distinctOf(identifiers, ["identifier_type", "identifier_value"]);
  return sql`
    (
      SELECT t.*
      FROM ${tables.read(table, sql`identifier_key IN (SELECT ${identifierKey} FROM ${named} AS named)`)} AS t
      JOIN ${named} AS n ON ${sameColumns("n", "t", ["identifier_type", "identifier_value"])}
    )`;
}

/** The bare rows that carry one of `identifiers`. */
export const rowsCarrying = (tables: Tables, identifiers: Sql): Sql =>
  bareRows(tables, isIn("spelling_id", having(tables, SPELLINGS, identifiers)));

/** Identifier rows as ROWS holds them. */
export function asStored(rows: Sql, cells: Readonly<Record<string, Sql>> = {}): Sql {
  const own = Object.fromEntries(ROW_COLUMNS.map((name) => [name, sql`r.${word(name)}`]));
  return sql`(SELECT ${cellsOf(ROWS, { ...own, event_id: sql`NULLIF(r.event_id, r.edge_id)`, ...cells })} FROM ${rows} AS r)`;
}

/** Tells one stored row from another. */
export const STORED_ROW = [
  "edge_key",
  "source",
  "event_id",
  "edge_id",
  "spelling_id",
  "role",
  "occurred_at",
  "valid_to",
  "record_version",
] as const;

export interface Identified {
  readonly type: string;
  readonly value: string;
}

export const isIdentifier = (type: string, value: string): Sql =>
  sql`identifier_type = ${text(type)} AND identifier_value = ${text(value)}`;

export const isEvent = (source: string, eventId: string): Sql =>
  sql`source = ${text(source)} AND event_id = ${text(eventId)}`;

export const oneIdentifier = (type: string, value: string): Sql =>
  sql`(SELECT ${text(type)} AS identifier_type, ${text(value)} AS identifier_value)`;

/** When an identifier row happened. */
export const rowMoment = sql`COALESCE(occurred_at, _ingested_at)`;

/** The place of the current row's identifier type in `priority`. The strongest is 0. */
export const rankOf = ({ priority }: Pick<Policy, "priority">, of = sql`identifier_type`): Sql =>
  priority.length === 0
    ? sql`0`
    : sql`
      CASE LOWER(${of})
        ${lines(priority.map((type, rank) => sql`WHEN ${text(type)} THEN ${integer(rank)}`))}
        ELSE ${integer(priority.length)}
      END`;

/** Replaces all the stored rows of the edges that `before` has an `old_edge_key` of. */
export const replaceEdgesWith = (before: Sql, removed: number, after: Sql, added: number): TableChange => ({
  table: ROWS,
  remove: { rows: sql`(SELECT old_edge_key AS edge_key FROM ${before} AS old_rows)`, on: ["edge_key"], count: removed },
  add: { rows: after, count: added },
});
