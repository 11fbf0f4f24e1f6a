import type { TableDefinition } from "../dialect.js";
import { type Statement, sql, words } from "../fragment.js";
import { columnsOf, tableOf } from "../store/literals.js";
import { PROFILES } from "../store/profile-table.js";
import { IDENTIFIER, LOG, MAPPING, RECORDS, ROWS, SPELLINGS } from "../store/tables.js";

// What an ordinary run reads of the tables that grow with history, where a warehouse bills each column that a
// statement names in full. A test holds this against the statements themselves.

interface HistoryRead {
  /** The statement's name. */
  readonly step: string;
  readonly table: TableDefinition;
  readonly columns: readonly string[];
}

const read = (step: string, table: TableDefinition, columns: readonly string[] = columnsOf(table)): HistoryRead => ({
  step,
  table,
  columns,
});

/** A MERGE that deletes bills the columns that it matches on, and then the whole table. */
const merge = (table: TableDefinition, on: readonly string[]): HistoryRead[] => [
  read(`merge ${table.name}`, table, on),
  read(`merge ${table.name}`, table),
];

export const ORDINARY_READS: readonly HistoryRead[] = [
  read("spellings", SPELLINGS),
  read(`probe ${ROWS.name}`, ROWS, ["edge_key", "_ingested_at"]),
  read(`probe ${RECORDS.name}`, RECORDS, ["probe_key", "stamp"]),
  read("nodes", MAPPING),
  read("moves", MAPPING),
  read("moves", LOG, ["epoch", "entity_id", "entity_key"]),
  read("former profiles", PROFILES),
  ...merge(MAPPING, ["identifier_key", ...IDENTIFIER]),
  ...merge(PROFILES, ["entity_key", "entity_id"]),
];

/** For each fact that has new rows, or that follows a change of identity. */
export const factReads = (store: TableDefinition): HistoryRead[] => [
  read("fact versions", store),
  read("fact matches", MAPPING, [...IDENTIFIER, "entity_id"]),
  read("profiles", store),
  ...merge(store, ["probe_key", "payload_hash", "record_key"]),
];

export const readOf = ({ step, table, columns }: HistoryRead): Statement => ({
  name: step,
  sql: sql`SELECT ${words(columns)} FROM ${tableOf(table)}`,
});

/** How many tables the statements of an ordinary run name between them. Each is billed as at least 10 MiB. */
export const TABLES_NAMED = { idle: 11, run: 64, perFeed: 8 };

/** How many bytes a run reads from its scratch tables for each byte of a source that it absorbs. */
export const SCRATCH_FACTOR = 30;
