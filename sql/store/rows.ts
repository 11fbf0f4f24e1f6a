import { integer, lines, list, type Sql, sameByKey, sql, text, word, words } from "../fragment.js";
import { key, lower } from "../functions.js";
import { isIn } from "../relations.js";
import type { Policy } from "../settings.js";
import type { TableChange } from "./change.js";
import { cellsOf, columnsOf } from "./literals.js";
import { Tables } from "./overlay.js";
import { LINK, MAPPING, ROWS, SPELLINGS, TYPE_AND_VALUE } from "./tables.js";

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
  "returned_at",
  "run_id",
  "withdrawn_run_id",
];

export const edgeKey = key(sql`source || ' ' || edge_id`);

/** It leaves out the entity type, which a look-up may not know. */
export const identifierKey = key(sql`identifier_type || ':' || identifier_value`);

/** A wide row's links differ only after this much of their edge id. */
export const rowKey = (source: Sql, edgeId: Sql): Sql => key(sql`${source} || ' ' || SUBSTR(${edgeId}, 1, 36)`);

/** Finds a record by the row or the identifier that one of its ends names. An event with neither goes by its id. */
export function aboutKey(cell: (name: string) => Sql, end: "" | "other_"): Sql {
  const keys = [
    rowKey(cell("source"), cell(`${end}edge_id`)),
    key(sql`${cell(`${end}identifier_type`)} || ':' || ${cell(`${end}identifier_value`)}`),
    ...(end ? [] : [rowKey(cell("source"), cell("event_id"))]),
  ];
  return sql`COALESCE(${list(keys)})`;
}

/** A temporal identifier never links, and has no mapping row. */
export const isLasting = sql`COALESCE(unlinked, '') <> 'temporal'`;

/** The stored rows without their spellings, the withdrawn ones too. */
export const everyBareRow = (tables: Tables, filter = sql`TRUE`): Sql => sql`
  (
    SELECT
      source, COALESCE(event_id, edge_id) AS event_id, edge_id, spelling_id, role, occurred_at, valid_to, _ingested_at,
      unlinked, lost_rank, is_disowned, edge_key, record_version, returned_at, run_id, withdrawn_run_id
    FROM ${tables.read(ROWS, filter)} AS stored_rows
  )`;

export const isStanding = sql`withdrawn_run_id IS NULL`;

/** Those that count. */
export const bareRows = (tables: Tables, filter = sql`TRUE`): Sql =>
  everyBareRow(tables, sql`${isStanding} AND ${filter}`);

/** Gives bare rows all of ROW_COLUMNS, and `identifier_value`. */
export const withSpellings = (tables: Tables, rows: Sql, filter?: Sql): Sql => sql`
  (
    SELECT r.*, s.identifier_id, s.entity_type, s.identifier_type, s.identifier_value
    FROM ${rows} AS r
    JOIN ${tables.read(SPELLINGS, filter)} AS s ON s.spelling_id = r.spelling_id
  )`;

/** The stored rows that count, with their spellings. Each filter is on its own table. */
export const storedRows = (tables: Tables, filters: Partial<Spelled> = {}): Sql =>
  withSpellings(tables, bareRows(tables, filters.rows), filters.spellings);

export const allStored = (tables: Tables): Spelled => ({ rows: storedRows(tables), spellings: tables.read(SPELLINGS) });

/** All the stored rows of the edges that `edges` has an `edge_key` of. */
export const rowsOnEdges = (tables: Tables, edges: Sql): Sql => storedRows(tables, { rows: isIn("edge_key", edges) });

/** The rows of a stored table that have one of `identifiers`, which has a type and a value. */
export function having(tables: Tables, table: typeof SPELLINGS | typeof MAPPING, identifiers: Sql): Sql {
  const named = sql`(SELECT DISTINCT ${words(TYPE_AND_VALUE)}, ${identifierKey} AS identifier_key FROM ${identifiers} AS named)`;
  return sql`(SELECT t.* FROM ${tables.read(table)} AS t JOIN ${named} AS n ON ${sameByKey("n", "t", "identifier_key", TYPE_AND_VALUE)})`;
}

/** The bare rows that carry one of `identifiers`. */
export const rowsCarrying = (tables: Tables, identifiers: Sql): Sql =>
  bareRows(tables, isIn("spelling_id", having(tables, SPELLINGS, identifiers)));

/** Identifier rows as ROWS holds them. */
export function asStored(rows: Sql, cells: Readonly<Record<string, Sql>> = {}): Sql {
  const own = Object.fromEntries(columnsOf(ROWS).map((name) => [name, sql`r.${word(name)}`]));
  const worked = { event_id: sql`NULLIF(r.event_id, r.edge_id)`, version_key: key(sql`r.record_version`) };
  return sql`(SELECT ${cellsOf(ROWS, { ...own, ...worked, ...cells })} FROM ${rows} AS r)`;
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
  "returned_at",
] as const;

export interface Identifier {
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
      CASE ${lower(of)}
        ${lines(priority.map((type, rank) => sql`WHEN ${text(type)} THEN ${integer(rank)}`))}
        ELSE ${integer(priority.length)}
      END`;

/** Replaces all the stored rows of the edges that `before` has an `old_edge_key` of. */
export const replaceEdgesWith = (before: Sql, removed: number, after: Sql, added: number): TableChange => ({
  table: ROWS,
  remove: { rows: sql`(SELECT old_edge_key AS edge_key FROM ${before} AS old_rows)`, on: ["edge_key"], count: removed },
  add: { rows: after, count: added },
});

export const isType = (type: string | null): Sql =>
  type === null ? sql`TRUE` : sql`${lower(sql`identifier_type`)} = ${text(type)}`;
