import { statSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";

export const EXTENSION = /\.(csv|tsv|psv|tab|txt|jsonl?|ndjson|parquet|pq|xls[xm]?|zip)(\.gz(ip)?)?$/i;

/** Of an argument that may be a file or a table. */
export function namesFile(from: string): boolean {
  if (EXTENSION.test(from) || (/[\\/]/.test(from) && !from.includes('"'))) return true;
  return from.length < 256 && (statSync(from, { throwIfNoEntry: false })?.isFile() ?? false);
}

/** A path from the working folder, as a config in `directory` must write it. */
export const pathFrom = (directory: string, path: string): string =>
  (isAbsolute(path) ? path : relative(directory, resolve(path))).replaceAll(sep, "/");
