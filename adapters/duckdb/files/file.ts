import { closeSync, createReadStream, openSync, readSync } from "node:fs";
import type { ColumnKind } from "../../../sql/dialect.js";
import { type NexusError, refusal } from "../../errors.js";
import type { FileSource } from "../../files.js";

export const MAX_ROW_BYTES = 8 * 2 ** 20;
const MAX_COLUMNS = 5000;

/** The path of each row's file. */
export const PATH_COLUMN = "_nexus_path";

export interface SourceFile {
  /** For messages: the path as the user knows it. */
  readonly name: string;
  /** Where to read, which may be a private copy. */
  readonly path: string;
  readonly bytes: number;
  readonly modifiedMicros: bigint;
  /** Unlike the modification time, no tool can set this back. */
  readonly changedNanos: bigint;
}

export interface ScanColumn {
  readonly name: string;
  readonly kind: ColumnKind;
  /** The SQL that gives it. */
  readonly value: string;
}

/** Files that one DuckDB scan reads. */
export interface Scan {
  readonly files: readonly SourceFile[];
  /** A relation over `files`, with PATH_COLUMN. */
  readonly from: string;
  readonly columns: readonly ScanColumn[];
  /** Whether leaving a column out is an ordinary way to say NULL, as in JSON. */
  readonly sparse?: boolean;
}

export const chunksOf = (
  file: SourceFile,
  options: { start?: number; highWaterMark?: number } = {},
): AsyncIterable<Buffer> => createReadStream(file.path, options);

export function countLineFeeds(bytes: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) count += 1;
  return count;
}

export function firstBytes(file: SourceFile): Buffer {
  const descriptor = openSync(file.path, "r");
  try {
    const bytes = Buffer.alloc(1024);
    return bytes.subarray(0, readSync(descriptor, bytes));
  } finally {
    closeSync(descriptor);
  }
}

/** Column names match whatever their letter case and surrounding spaces. */
export const columnKey = (name: string): string => name.trim().normalize().toLowerCase();

export const brokenRow = (file: SourceFile, line: number, cause: string, ...remedies: string[]): NexusError =>
  refusal("broken_row", `${file.name}, line ${line}: ${cause}.`, ...remedies);

export const rowTooWide = (file: SourceFile, line: number): NexusError =>
  brokenRow(
    file,
    line,
    `the row is over the limit of ${MAX_ROW_BYTES / 2 ** 20} MiB`,
    "Look for a quote that is never closed or for missing line ends, or export the file without its largest column.",
  );

export function checkNames(file: SourceFile, names: readonly string[], source: FileSource): void {
  if (names.some((name) => name.includes("\0"))) {
    const message = `${file.name} has zero bytes in its column names, so it is not text that nexus can read.`;
    throw refusal("unknown_format", message, "Save it as UTF-8 or UTF-16, and gzip it at most once.");
  }
  if (names.length > MAX_COLUMNS) {
    const message = `${file.name} has ${names.length} columns, over the limit of ${MAX_COLUMNS}.`;
    throw refusal("too_many_columns", message, "Export only the columns that the source needs.");
  }
  const keys = names.map(columnKey);
  const repeated = source.requiredColumns.map(columnKey).find((key) => keys.indexOf(key) !== keys.lastIndexOf(key));
  if (!repeated) return;
  const message = `${file.name} has more than one column named ${repeated}.`;
  throw refusal("duplicate_column", message, "Rename or remove all but one.");
}
