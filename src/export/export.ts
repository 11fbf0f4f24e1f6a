import { failure } from "../../adapters/errors.js";
import { type FileJob, type Page, type Written, writePages } from "../../adapters/local.js";
import { readForExport } from "../../sql/inspect/export.js";
import type { Config } from "../config/model.js";
import { headerOf } from "../engine/inspect/header.js";
import { counted } from "../engine/phrases.js";
import type { Session } from "../engine/session.js";
import { Destination } from "./destination.js";
import { type ExportFormat, formatOf } from "./formats.js";
import { findPublicTable, publicColumns } from "./tables.js";

export interface ExportOptions {
  /** The file to write, relative to the working folder. */
  readonly to: string;
  /** By default from the file's extension. */
  readonly format?: ExportFormat | undefined;
}

export interface ExportResult {
  readonly table: string;
  readonly file: string;
  readonly format: ExportFormat;
  readonly rows: number;
  readonly columns: readonly string[];
  readonly warnings: readonly string[];
}

interface Request {
  readonly table: string;
  readonly format: ExportFormat;
  readonly destination: Destination;
  readonly signal: AbortSignal | undefined;
}

const STEP = "Export";

/** Checks all that needs no warehouse, and gives the rest of the work. */
export async function prepareExport(
  table: string,
  { to, format: named }: ExportOptions,
  config: Config,
  { config: given, signal }: { readonly config?: unknown; readonly signal?: AbortSignal },
): Promise<(session: Session) => Promise<ExportResult>> {
  const destination = await Destination.check(to, config, given, "--to");
  const format = formatOf(to, named);
  return (session) => exportTable(session, { table, format, destination, signal });
}

/** The file shows one commit: DuckDB is locked meanwhile, and elsewhere one statement reads the table. */
async function exportTable(session: Session, request: Request): Promise<ExportResult> {
  const { format, destination, signal } = request;
  const table = await findPublicTable(session, request.table);
  const stored = await publicColumns(session, table);
  const columns = headerOf(session, stored);
  const statement = readForExport(table, stored);

  async function* pages(): AsyncIterable<Page> {
    let read = 0;
    for await (const page of session.stream(statement)) {
      signal?.throwIfAborted();
      yield page.map((row) => columns.map((_, index) => row.optionalText(`c${index}`)));
      read += page.length;
      session.progress(counted(read, "row"));
    }
  }
  function write(path: string): Promise<Written> {
    const job: FileJob = {
      path,
      format,
      columns,
      signal,
      warn: (message) => session.warn(message),
      explain: (error) => destination.explain(error),
    };
    const copy = session.connection.copyToFile?.bind(session.connection);
    return copy ? session.send([statement], () => copy(statement, job)) : writePages(pages(), job);
  }
  function orInterrupted(error: unknown): never {
    if (!signal?.aborted) throw error;
    throw failure(
      "interrupted",
      `Interrupted. ${destination.file} was not written.`,
      "Run the command again when you are ready.",
    );
  }

  session.plan([STEP]);
  const { rows, formulas } = await session.step(
    STEP,
    () => destination.replace(write, signal).catch(orInterrupted),
    (written) => counted(written.rows, "row"),
  );
  if (formulas > 0) {
    session.warn(
      `${counted(formulas, "value")} got a leading ' because a spreadsheet would see a formula. JSON Lines and Parquet keep every value as it is.`,
    );
  }
  const names = columns.map(({ name }) => name);
  return { table, file: destination.file, format, rows, columns: names, warnings: session.warnings };
}
