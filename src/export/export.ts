import { readForExport } from "../../sql/inspect/export.js";
import type { Config } from "../config/model.js";
import { headerOf } from "../engine/inspect/header.js";
import type { Session } from "../engine/session.js";
import { Destination } from "./destination.js";
import { type ExportFormat, formatOf } from "./formats.js";
import { findPublicTable, publicColumns } from "./tables.js";
import { type Caller, type Output, writeRows } from "./write.js";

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

/** Checks all that needs no warehouse, and gives the rest of the work. */
export async function prepareExport(
  table: string,
  { to, format: named }: ExportOptions,
  config: Config,
  { config: given, signal }: Caller,
): Promise<(session: Session) => Promise<ExportResult>> {
  const destination = await Destination.check(to, config, given, "--to");
  const format = formatOf(to, named);
  return (session) => exportTable(session, table, { step: "Export", format, destination, signal });
}

/** The file shows one commit: DuckDB is locked meanwhile, and elsewhere one statement reads the table. */
async function exportTable(session: Session, written: string, output: Output): Promise<ExportResult> {
  const { step, format, destination } = output;
  const table = await findPublicTable(session, written);
  const stored = await publicColumns(session, table);
  const columns = headerOf(session, stored);
  session.plan([step]);
  const rows = await writeRows(session, readForExport(table, stored), columns, output);
  const names = columns.map(({ name }) => name);
  return { table, file: destination.file, format, rows, columns: names, warnings: session.warnings };
}
