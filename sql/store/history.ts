import type { TableDefinition } from "../dialect.js";
import { allOf, type Sql, sql, timestamp, word } from "../fragment.js";
import { epochMicros } from "../functions.js";
import type { Question } from "../question.js";
import { question } from "../question.js";
import type { StampRange } from "../stamp.js";
import { tableOf } from "./literals.js";
import { RECORDS, ROWS } from "./tables.js";
import { SOURCE_VERSIONS } from "./version-tables.js";

/** A table that grows with history, roughly in the order of its stamp, and that a batch probes by a narrow key. */
export interface ProbedTable {
  readonly table: TableDefinition;
  readonly key: string;
  readonly stamp: string;
}

/** The stamps between which rows with one of `keys` are stored. It reads all history, but only two narrow columns. */
export const findStamps = ({ table, key, stamp }: ProbedTable, keys: Sql): Question =>
  question(
    `probe ${table.name}`,
    { lowest: epochMicros(sql`MIN(${word(stamp)})`), highest: epochMicros(sql`MAX(${word(stamp)})`) },
    sql`
      FROM ${tableOf(table)}
      WHERE ${word(key)} IN (
        ${keys}
      )`,
  );

export const within = (stamp: Sql, { from, to }: StampRange): Sql =>
  allOf([...(from ? [sql`${stamp} >= ${timestamp(from)}`] : []), ...(to ? [sql`${stamp} <= ${timestamp(to)}`] : [])]);

export const ROW_HISTORY: ProbedTable = { table: ROWS, key: "edge_key", stamp: "_ingested_at" };
export const RECORD_HISTORY: ProbedTable = { table: RECORDS, key: "probe_key", stamp: "stamp" };
export const VERSION_HISTORY: ProbedTable = { table: SOURCE_VERSIONS, key: "probe_key", stamp: "stamp" };
