import { messageOf, refusal } from "../../errors.js";
import { scanCsv } from "./csv.js";
import type { Scan, SourceFile } from "./file.js";
import type { Reading } from "./reading.js";
import { csvLine } from "./rows.js";

/** The library holds a whole sheet in memory, at some fifty times the size of the file. */
const MAX_WORKBOOK_BYTES = 40 * 2 ** 20;
/** A spreadsheet keeps no more digits than this. */
const EXACT_DIGITS = 15;

/** A longer whole number has been rounded, so it is written as a spreadsheet shows it, and cleaning drops it. */
function numberText(stored: string): string {
  const number = Number(Number(stored).toPrecision(EXACT_DIGITS));
  const isWholeAndExact = /^-?\d+$/.test(stored) && /[1-9]/.test(stored.replace("-", "").slice(EXACT_DIGITS));
  if (isWholeAndExact) return stored;
  return Math.abs(number) < 10 ** EXACT_DIGITS ? String(number) : number.toExponential().toUpperCase();
}

function cellText(cell: unknown): string {
  if (!(cell instanceof Date)) return typeof cell === "string" || typeof cell === "boolean" ? String(cell) : "";
  return cell
    .toISOString()
    .replace(/T00:00:00.000Z$|(\.000)?Z$/, "")
    .replace("T", " ");
}

async function readRows({ source }: Reading, file: SourceFile): Promise<unknown[][]> {
  const save = "Save the sheet as .xlsx with no password, or as CSV.";
  if (file.bytes > MAX_WORKBOOK_BYTES)
    throw refusal(
      "file_too_large",
      `${file.name} is over the limit of ${MAX_WORKBOOK_BYTES / 2 ** 20} MiB for a workbook.`,
      "Save the sheet as CSV.",
    );
  const { readSheet, SheetNotFoundError } = await import("read-excel-file/node");
  try {
    return await readSheet(file.path, source.sheet ?? 1, { trim: false, parseNumber: numberText });
  } catch (error) {
    if (!(error instanceof SheetNotFoundError))
      throw refusal("broken_file", `${file.name} is not a whole .xlsx workbook: ${messageOf(error)}`, save);
    const message = `${file.name} has no sheet named ${source.sheet}. It has ${(error as unknown as { sheets: string[] }).sheets.join(", ")}.`;
    throw refusal("missing_sheet", message, "Name one of those as `sheet`, beside `file:`.");
  }
}

/** A sheet is copied as CSV, so that its header, titles, totals and footer are found as in any other table. */
export async function scanWorkbooks(reading: Reading, files: readonly SourceFile[]): Promise<Scan[]> {
  const copies: SourceFile[] = [];
  for (const file of files) {
    const rows = await readRows(reading, file);
    const lines = async function* () {
      for (const row of rows) yield csvLine(row.map(cellText));
    };
    copies.push(await reading.copies.write(file, lines(), reading.signal));
  }
  const source = { ...reading.source, delimiter: ",", encoding: "utf-8", quoted: true };
  return scanCsv({ ...reading, source }, copies);
}
