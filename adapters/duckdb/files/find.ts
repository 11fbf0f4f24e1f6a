import { statSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { messageOf, NexusError, refusal } from "../../errors.js";
import { quoteText } from "../quote.js";
import { PATH_COLUMN, type SourceFile } from "./file.js";
import { expand } from "./glob.js";

/** DuckDB takes every path for a glob. */
export const literal = (path: string): string => path.replace(/[*?[]/g, "[$&]");

/** In a path that has glob characters, DuckDB takes a backslash for a separator. */
export const isNameable = (path: string): boolean => sep === "\\" || !path.includes("\\") || literal(path) === path;

export const pathList = (files: readonly SourceFile[]): string =>
  `[${files.map((file) => quoteText(literal(file.path))).join(", ")}]`;

/** The arguments that make a DuckDB reader take just these files, and no columns from their folders' names. */
export const fileArguments = (files: readonly SourceFile[]): string =>
  `${pathList(files)}, hive_partitioning = false, filename = '${PATH_COLUMN}'`;

export function findFiles(directory: string, pattern: string): SourceFile[] {
  try {
    const files = expand(resolve(directory, pattern)).map((path) => {
      const name = isAbsolute(pattern) ? path : relative(directory, path);
      const stats = statSync(path, { bigint: true });
      if (stats.isFile())
        return {
          name,
          path,
          bytes: Number(stats.size),
          modifiedMicros: stats.mtimeNs / 1000n,
          changedNanos: stats.ctimeNs,
        };
      const remedy = "Name a file, or a folder's files with a glob such as exports/*.csv.";
      throw refusal("no_files", `${name} is ${stats.isDirectory() ? "a folder" : "not a regular file"}.`, remedy);
    });
    if (files.length > 0) return files;
  } catch (error) {
    if (error instanceof NexusError) throw error;
    const message = `Could not list the files of ${pattern}: ${messageOf(error)}`;
    throw refusal("no_files", message, "Check the permissions there, and where its links lead.");
  }
  const remedy = `Check the path. It must be local, and is relative to ${directory}.`;
  throw refusal("no_files", `No file matches ${pattern}.`, remedy);
}
