import type { DuckDBConnection } from "@duckdb/node-api";
import type { Column, ColumnKind } from "../../../sql/dialect.js";
import { messageOf } from "../../errors.js";
import type { FileJob, Written } from "../../local.js";
import { quoteName, quoteText } from "../quote.js";
import { csvCell, isFormula, jsonMember, spelled } from "./cells.js";

const MOST_DIGITS = 38;
/** For a decimal type that states none, as BigQuery's NUMERIC. */
const USUAL_SCALE = 9;
const AS_LINES = "FORMAT csv, QUOTE '', ESCAPE '', NEW_LINE '\\n'";

const PARQUET_TYPES: Partial<Record<ColumnKind, string>> = {
  datetime: "TIMESTAMPTZ",
  instant: "TIMESTAMPTZ",
  date: "DATE",
  float: "DOUBLE",
  boolean: "BOOLEAN",
};

/** Writes the rows of `select`, which has one column of text for each of the job's. */
export async function copyToFile(driver: DuckDBConnection, select: string, job: FileJob): Promise<Written> {
  const each = (expression: (value: string, column: Column) => string): string[] =>
    job.columns.map((column, index) => expression(`c${index}`, column));
  const values = each((value) => value).join(", ");
  const table = `(SELECT ${each(spelled).join(", ")} FROM (${select}) AS texts(${values})) AS spelled(${values})`;

  async function ask(query: string): Promise<string[]> {
    job.signal?.throwIfAborted();
    return (await driver.runAndReadAll(`SELECT ${query}`)).getRows().flat().map(String);
  }
  async function copy(columns: string, options: string): Promise<number> {
    // DuckDB 2.0 can deadlock when a COPY is interrupted while a background thread writes for it.
    await driver.run("SET async_threads = 0");
    job.signal?.throwIfAborted();
    try {
      return (await driver.run(`COPY (SELECT ${columns} FROM ${table}) TO ${quoteText(job.path)} (${options})`))
        .rowsChanged;
    } catch (error) {
      throw messageOf(error).includes(job.path) ? job.explain(error) : error;
    }
  }

  if (job.format === "jsonl") {
    const line = `'{' || concat_ws(',', ${each(jsonMember).join(", ")}) || '}'`;
    return { rows: await copy(line, `${AS_LINES}, HEADER false`), formulas: 0 };
  }
  if (job.format === "csv") {
    const names = job.columns.map(({ name }) => quoteText(name));
    const counts = [
      ...names.map((name) => `CAST(${isFormula(name)} AS INTEGER)`),
      ...each((value, column) => `count(*) FILTER (${isFormula(value, column)})`),
    ];
    const [header = "", formulas] = await ask(
      `concat_ws(',', ${names.map((name) => csvCell(name)).join(", ")}), list_sum([${counts.join(", ")}]) FROM ${table}`,
    );
    const line = `concat_ws(',', ${each(csvCell).join(", ")}) AS ${quoteName(header)}`;
    return { rows: await copy(line, `${AS_LINES}, HEADER true`), formulas: Number(formulas) };
  }
  const typed: string[] = [];
  for (const [index, column] of job.columns.entries()) {
    const isExact = column.kind === "integer" || column.kind === "decimal";
    const type = isExact
      ? exactType(column, await ask(`${widths(`c${index}`)} FROM ${table}`), job)
      : (PARQUET_TYPES[column.kind] ?? "VARCHAR");
    typed.push(`CAST(c${index} AS ${type}) AS ${quoteName(column.name)}`);
  }
  return { rows: await copy(typed.join(", "), "FORMAT parquet"), formulas: 0 };
}

const widths = (value: string): string => `
  count(${value}) - count(TRY_CAST(${value} AS BIGINT)),
  COALESCE(max(length(ltrim(split_part(${value}, '.', 1), '-0'))), 0),
  COALESCE(max(length(split_part(${value}, '.', 2))), 0)`;

/** Warehouses have numbers wider than Parquet's usual ones, so the values' `widths` decide whether a wider type is needed. */
function exactType(column: Column, measured: readonly string[], job: FileJob): string {
  const [overflows = 0, whole = 0, fraction = 0] = measured.map(Number);
  if (column.kind === "integer" && overflows === 0) return "BIGINT";
  if (whole + fraction > MOST_DIGITS) {
    job.warn(`Column ${column.name} needs more than ${MOST_DIGITS} digits, so it is written as text.`);
    return "VARCHAR";
  }
  const declared = column.kind === "integer" ? 0 : Number(/, *(\d+)\)/.exec(column.type)?.[1] ?? USUAL_SCALE);
  return `DECIMAL(${MOST_DIGITS}, ${Math.max(fraction, Math.min(declared, MOST_DIGITS - whole))})`;
}
