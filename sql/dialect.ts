import type { JsonDialect } from "./json-dialect.js";
import type { Stamp } from "./stamp.js";

/** The types of nexus's own columns. An integer has 64 bits; a timestamp is UTC, to the microsecond. */
export type ValueType = "text" | "integer" | "boolean" | "timestamp";

/** `datetime` has no zone and is read as UTC; `instant` has one. */
export type TimeKind = "datetime" | "instant" | "date";
/** `timestamp` is the type of nexus's own times, which no source column is reported as. */
export type ColumnKind =
  TimeKind | "timestamp" | "text" | "integer" | "decimal" | "float" | "boolean" | "json" | "other";

export const isTime = (kind: ColumnKind): kind is TimeKind =>
  kind === "datetime" || kind === "instant" || kind === "date";

/** A column of a user's table, query or file. */
export interface Column {
  /** Exactly as the warehouse reports it. */
  readonly name: string;
  readonly kind: ColumnKind;
  /** The warehouse's own name for the type, valid in DDL. */
  readonly type: string;
  /** Only where nexus has named it, in a SELECT over the user's rows. */
  readonly isOwn?: true;
}

/** One part of a dotted table name that a user wrote. */
export interface NamePart {
  readonly name: string;
  readonly quoted: boolean;
}

/** Settles dates such as 03/04/2026. */
export type DateOrder = "dmy" | "mdy";

/** In the replacement, `\1` stands for the first group. */
export type Rewrite = readonly [pattern: string, replacement: string];

/** What text can be read as, besides a time. An object is an exact decimal, with so many digits after the point. */
export type Scalar = "integer" | "float" | "boolean" | "date" | { readonly scale: number };

/** One of nexus's own types, or the type of a user's column as the warehouse reported it. */
export type ColumnType = ValueType | { readonly native: string };

export const typeName = (type: ColumnType, types: Dialect["types"]): string =>
  typeof type === "string" ? types[type] : type.native;

/** `a VARCHAR, b BIGINT` */
export const columnDefinitions = ({ columns }: TableDefinition, types: Dialect["types"]): string =>
  Object.entries(columns)
    .map(([column, type]) => `${column} ${typeName(type, types)}`)
    .join(", ");

export interface TableDefinition {
  readonly name: string;
  readonly columns: Readonly<Record<string, ColumnType>>;
  /** An integer column with few values, which reads filter on. */
  readonly partitionBy?: string;
  /** The columns to order it by, most used first. */
  readonly clusterBy?: readonly string[];
  /** Only for a table that grows with history: the columns by which a run looks rows up. */
  readonly probedBy?: readonly string[];
}

/** How many bits `Dialect.key` gives. With billions of keys stored, a batch's new ones still seldom meet any. */
export const KEY_BITS = 56;
/** How many `Dialect.checksum` gives. */
export const CHECKSUM_BITS = 31;

/** Unicode's white space, with the zero-width space and the byte order mark. */
export const WHITESPACE =
  " \t\n\v\f\r\u0085\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u200b\u2028\u2029\u202f\u205f\u3000\ufeff";

/**
 * What differs between warehouses, and nothing else. Parameters named `value` or `select` are rendered SQL;
 * all others are raw text that the dialect must escape.
 */
export interface Dialect {
  /** A column exactly as the warehouse reported it. */
  exactName(name: string): string;
  /** A name that nexus chose, quoted, in the letter case that the warehouse gives unquoted names. */
  ownName(name: string): string;
  /** One of nexus's lasting tables or views. */
  ownTable(name: string): string;
  scratchTable(name: string): string;
  /** A user's table. With one part it is beside nexus's own. */
  userTable(parts: readonly NamePart[]): string;
  /** JavaScript patterns for the parts of a user's query in which a semicolon means nothing. */
  readonly lexicon: { readonly comment: string; readonly quoted: string };

  /** Type names for CAST. */
  readonly types: Readonly<Record<ValueType, string>>;
  text(text: string): string;
  /** A constant that compares with a bare column of this kind, by default one of nexus's own. A date is rounded down. */
  timestamp(stamp: Stamp, kind?: TimeKind): string;

  /** The warehouse's clock, as a timestamp. It stands still within a statement. */
  readonly now: string;
  epochMicros(value: string): string;
  fromMicros(value: string): string;
  /** A user's time or date as one of nexus's own. */
  toTimestamp(value: string, kind: TimeKind): string;
  /** Reads ISO 8601 text that has seconds or no clock, or gives NULL. `utc` promises that it has no other offset. */
  tryTimestamp(value: string, zone: "utc" | "any"): string;
  /** Whether `tryTimestamp` also knows zones such as Europe/Paris, and is strict enough to be shown any text. */
  readonly readsZoneNames: boolean;
  /** Text that compares by code point, whatever the column's collation. Whole numbers have no fraction. */
  toText(value: string, kind: ColumnKind): string;
  /** Reads text in the type's plainest form, or gives NULL. */
  fromText(value: string, type: Scalar): string;

  /** Strips WHITESPACE from both ends. */
  trim(value: string): string;
  /** Unicode normal form C. */
  compose(value: string): string;
  /** Whether the whole value matches. Patterns keep to what POSIX ERE and RE2 share. */
  matches(value: string, pattern: string): string;
  /** Replaces every match of each pattern in turn. */
  rewrite(value: string, ...rewrites: readonly Rewrite[]): string;
  /** Replaces every match of a pattern that is itself SQL. */
  replaceAll(value: string, pattern: string, replacement: string): string;
  /** Where a part first stands, from 1, or else 0. */
  position(part: string, value: string): string;
  /** Levenshtein's, between ASCII texts of up to 255 characters. */
  editDistance(value: string, other: string): string;
  /** Aggregates texts, in any order. */
  joined(value: string, separator: string): string;
  /** An expression that uses `value` several times, which is computed once where the warehouse can. */
  once(value: string, expression: (value: string) => string): string;
  readonly json: JsonDialect;

  /** JSON text of an object whose members are text or NULL. */
  jsonObject(members: readonly (readonly [name: string, value: string])[]): string;

  /** Lower-case hex. */
  md5(value: string): string;
  sha256(value: string): string;
  /** A hash of text from 0 to 2^KEY_BITS - 1. It is stored, so it must never change. */
  key(value: string): string;
  /** A cheap hash of several texts, any of them NULL, from 0 to 2^CHECKSUM_BITS - 1. A change costs one extra run. */
  checksum(values: readonly string[]): string;

  /** The longest statement that the warehouse is sure to take. */
  readonly maxStatementBytes: number;
  /** The deepest that a recursive CTE may go. */
  readonly maxRecursion: number;
  /** Whether a recursive CTE lists its columns after its name. One warehouse demands it and another forbids it. */
  readonly listsRecursiveColumns: boolean;
  /** Does nothing where the table exists. With `select`, the table is born holding those rows, atomically. */
  createTable(table: TableDefinition, select?: string): string;
  /** A table that goes away by itself if the run dies. `select` may start with WITH RECURSIVE. */
  createScratch(name: string, select: string): string;
  /** Replaces the view where it exists. */
  createView(name: string, select: string): string;

  // Each of the rest is given only where the usual SQL will not do.

  /** In place of LOWER, for every script. */
  lower?(value: string): string;
  /** In place of QUALIFY: a SELECT of the rows of a table, as `candidates`, that pass a test over a window. */
  qualify?(table: string, test: string): string;
  /** Keeps a SELECT's expressions from being copied into each place that names them. */
  computed?(select: string): string;
  /** A user's column as its `type`, where it is not of just that type. */
  storable?(value: string, column: Column): string | undefined;
  /** In place of COUNT(*) on one of nexus's tables, where that would read it all. */
  rowCount?(name: string): string;
  /** The type that SUBSTR takes a position in, where that is not `integer`. */
  readonly positionType?: string;
  /** A SELECT of some columns of those tables whose names are a `prefix` and one of `suffixes`. Absent where tables are never split so. */
  shards?(prefix: readonly NamePart[], suffixes: readonly string[], columns: string): string;
  /** Whether a much-used step of a WITH is better stored first. BigQuery works it out anew each time, and Postgres cannot tell its size. */
  readonly storesSteps?: boolean;
}

export const SCRATCH_PREFIX = "nexus_tmp_";
