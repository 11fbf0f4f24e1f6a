import { brokenRow, columnKey, MAX_ROW_BYTES, rowTooWide, type SourceFile } from "./file.js";
import { Footer } from "./footer.js";
import { type Header, namedWidth } from "./header.js";
import { linesOf } from "./lines.js";
import type { Reading } from "./reading.js";
import { type CsvRecord, RecordParser } from "./records.js";

/** Rows may end in empty fields only if all do: in a single row they can be the trace of an unquoted delimiter. */
function checkShape(file: SourceFile, header: Header, record: CsvRecord, first: CsvRecord): void {
  const width = namedWidth(header);
  const fits = record.fields.length >= width && record.fields.slice(width).every(isBlank);
  if (fits && record.fields.length === first.fields.length) return;
  const { line, fields } = fits && record.fields.length === header.names.length ? first : record;
  const expected = fields.length === header.names.length ? width : header.names.length;
  throw brokenRow(
    file,
    line,
    `the row has ${fields.length} ${fields.length === 1 ? "field" : "fields"}, but the header on line ${header.firstLine} has ${expected}`,
    "Mend or remove the row. A value that holds the delimiter or a line break must be in double quotes.",
    "If the header was misread, set `header_row` or `delimiter` beside `file:`.",
  );
}

const isBlank = (field: string): boolean => field.trim() === "";

const sortedKeys = (names: readonly string[]): string => names.map(columnKey).sort().join("\0");

/** Files that were joined end to end repeat their header. Below one that differs, the columns may have moved. */
function repeatsHeader(file: SourceFile, { line, fields }: CsvRecord, { names }: Header, keys: Set<string>): boolean {
  if (fields.length !== names.length || !fields.every((field) => keys.has(columnKey(field)))) return false;
  if (fields.every((field, index) => field.trim() === names[index])) return true;
  // Under a header such as `a,b`, the row `B,A` is likelier to be data.
  if (sortedKeys(fields) !== sortedKeys(names) || names.every((name) => name.length < 2)) return false;
  throw brokenRow(
    file,
    line,
    "the row names the columns again, in another order or letter case",
    "If files were joined end to end, keep them apart and name them with a glob. If it is data, rename a column.",
  );
}

/** Two stray quotes make valid CSV, in which one value has a row's worth of delimiters for each line break. */
function holdsRows(field: string, { names, delimiter }: Header): boolean {
  const breaks = field.split(/[\r\n]+/).length - 1;
  return breaks > 0 && field.split(delimiter).length - 1 === (names.length - 1) * breaks;
}

/** The rows below the header, as comma-separated UTF-8. */
export async function* tidyRows(reading: Reading, file: SourceFile, header: Header): AsyncIterable<string> {
  const parser = new RecordParser(file, header.delimiter, reading.source.quoted ?? true);
  const keys = new Set(header.names.map(columnKey));
  let first: CsvRecord | undefined;
  let swallowed: string | undefined;
  const footer = new Footer(namedWidth(header));
  const asLine = (record: CsvRecord): string => {
    first ??= record;
    checkShape(file, header, record, first);
    const row = csvLine(header.names.map((_, index) => record.fields[index] ?? ""));
    if (Buffer.byteLength(row) > MAX_ROW_BYTES) throw rowTooWide(file, record.line);
    return row;
  };
  for await (const batch of linesOf(reading, file)) {
    let rows = "";
    for (const line of batch) {
      const record = line.number > header.lastLine ? parser.push(line) : undefined;
      if (!record || (!record.fields.every(isBlank) && repeatsHeader(file, record, header, keys))) continue;
      if (record.line < line.number && record.fields.some((field) => holdsRows(field, header))) {
        swallowed ??= `lines ${record.line} to ${line.number}`;
      }
      rows += footer.push(record).map(asLine).join("");
    }
    yield rows;
  }
  parser.end();
  const { rows, warnings } = footer.end(file.name);
  yield rows.map(asLine).join("");
  for (const warning of warnings) reading.warnings.add(warning);
  if (!swallowed) return;
  reading.warnings.add(
    `${file.name}, ${swallowed} are read as one row, though a quoted value there looks like more rows. ` +
      "If its quotes are strays, those rows are missed: mend them, or add `quoted: false` beside `file:`.",
  );
}

const written = (field: string): string => (/[",\r\n\ufeff]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field);

export const csvLine = (fields: readonly string[]): string => `${fields.map(written).join(",")}\n`;
