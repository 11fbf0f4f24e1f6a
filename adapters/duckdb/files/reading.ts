import type { DuckDBConnection, DuckDBValue } from "@duckdb/node-api";
import { messageOf } from "../../errors.js";
import type { FileSource } from "../../files.js";
import type { Copies } from "./copies.js";
import type { SourceFile } from "./file.js";

/** What the reader of each format works with. */
export interface Reading {
  readonly driver: DuckDBConnection;
  readonly source: FileSource;
  readonly copies: Copies;
  readonly warnings: Set<string>;
  readonly signal: AbortSignal;
}

/** Runs a query that reads files strictly. It gives nothing where DuckDB finds fault with their content. */
export async function probe({ driver, signal }: Reading, select: string): Promise<DuckDBValue[][] | undefined> {
  signal.throwIfAborted();
  try {
    return (await driver.runAndReadAll(select)).getRows();
  } catch (error) {
    if (/^(Invalid Input|Conversion|Not implemented) Error/.test(messageOf(error))) return undefined;
    throw error;
  }
}

/** The files that `passes` accepts, found by halving, so that one odd file among thousands costs few queries. */
export async function accepted(
  files: readonly SourceFile[],
  passes: (files: readonly SourceFile[]) => Promise<boolean>,
): Promise<Set<SourceFile>> {
  if (files.length === 0 || (await passes(files))) return new Set(files);
  // Copying a few files needlessly is quicker than telling them apart, unless they are large.
  if (files.length === 1 || files.reduce((sum, file) => sum + file.bytes, 0) < 2 ** 22) return new Set();
  const half = files.length >> 1;
  return new Set([...(await accepted(files.slice(0, half), passes)), ...(await accepted(files.slice(half), passes))]);
}
