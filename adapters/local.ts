import { resolve } from "node:path";
import type { Column } from "../sql/dialect.js";
import type { OpenFiles } from "./connection.js";
import { duckdbSettings } from "./duckdb/settings.js";
import type { WarehouseSettings } from "./index.js";

// What nexus does with local files, whichever warehouse it is on.

export { expand, wouldMatch } from "./duckdb/files/glob.js";

/** Rows of text, in the order of the columns. */
export type Page = readonly (readonly (string | null)[])[];

export interface FileJob {
  /** Absolute, in a folder that holds nothing else and that the caller removes. */
  readonly path: string;
  readonly format: "csv" | "jsonl" | "parquet";
  readonly columns: readonly Column[];
  readonly signal: AbortSignal | undefined;
  readonly warn: (message: string) => void;
  /** Words a fault of the file, which would otherwise pass for one of the warehouse. */
  readonly explain: (error: unknown) => Error;
}

export interface Written {
  readonly rows: number;
  /** How many cells got a leading apostrophe. */
  readonly formulas: number;
}

export const writePages = async (pages: AsyncIterable<Page>, job: FileJob): Promise<Written> =>
  (await import("./duckdb/export/stage.js")).stageAndCopy(pages, job);

export interface LocalTable extends Pick<OpenFiles, "columns" | "warnings"> {
  /** Absent where the file lacks one of the columns that were asked for. */
  readonly rows: Page | undefined;
}

export const readLocalTable = async (path: string, columns: readonly string[], most: number): Promise<LocalTable> =>
  (await import("./duckdb/files/table.js")).readTable(path, columns, most);

/** The database file of a config that names none. */
export const DEFAULT_DATABASE_FILE = duckdbSettings.parse({}).path;

/** The local files that hold a warehouse, whether or not they exist yet. */
export const databaseFiles = (settings: WarehouseSettings, directory: string): string[] =>
  settings.type === "duckdb" ? ["", ".wal"].map((suffix) => resolve(directory, settings.path) + suffix) : [];

/** Whether a file's first bytes are those of a database, such as another target's. */
export const isDatabase = (head: Uint8Array): boolean =>
  String.fromCharCode(...head.subarray(8, 12)) === "DUCK" && head.includes(0);
