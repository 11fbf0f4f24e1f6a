import { NexusError, refusal } from "../../errors.js";
import type { FileSource } from "../../files.js";
import { checkNames, type SourceFile } from "./file.js";
import { type Line, linesOf } from "./lines.js";
import { looseKey } from "./names.js";
import type { Reading } from "./reading.js";
import { RecordParser } from "./records.js";

const DELIMITERS = [",", "\t", ";", "|"];
const SEARCHED_LINES = 50;
const NAME_THE_LINE = "Give the line that names the columns as `header_row`, beside `file:`.";

export interface Header {
  readonly delimiter: string;
  /** Trimmed. A name may be empty or repeated. */
  readonly names: readonly string[];
  readonly firstLine: number;
  readonly lastLine: number;
}

/** Delimiters that end the header name no columns. */
export const namedWidth = ({ names }: Header): number => names.findLastIndex(Boolean) + 1;

/** The record that starts at the first of these lines. */
function headerAt(file: SourceFile, lines: readonly Line[], delimiter: string, source: FileSource): Header | undefined {
  const parser = new RecordParser(file, delimiter, source.quoted ?? true);
  for (const line of lines) {
    const record = parser.push(line);
    if (!record) continue;
    const names = record.fields.map((name) => name.trim());
    return names.some(Boolean) ? { delimiter, names, firstLine: record.line, lastLine: line.number } : undefined;
  }
  parser.end();
  return undefined;
}

/** The header is the first line that names the most required columns, so no row of data sways the choice. */
function chooseHeader({ source, warnings }: Reading, file: SourceFile, lines: readonly Line[]): Header | undefined {
  const declared = /^"?sep=([^\w"\r\n])/i.exec(lines[0]?.text ?? "")?.[1];
  const stated = source.delimiter ?? declared;
  const usual = source.format === "tsv" ? ["\t", ...DELIMITERS] : DELIMITERS;
  const required = new Set(source.requiredColumns.map(looseKey));
  const [first, last] = source.header_row ? [source.header_row, source.header_row] : [declared ? 2 : 1, SEARCHED_LINES];
  const candidates: { header: Header; found: number; width: number }[] = [];
  let fault: NexusError | undefined;
  for (let number = first; number <= Math.min(last, lines.length); number++) {
    for (const delimiter of stated ? [stated] : usual) {
      try {
        const header = headerAt(file, lines.slice(number - 1), delimiter, source);
        if (!header) continue;
        const found = new Set(header.names.map(looseKey).filter((key) => required.has(key))).size;
        candidates.push({ header, found, width: header.names.filter(Boolean).length });
      } catch (error) {
        if (!(error instanceof NexusError)) throw error;
        fault ??= error;
      }
    }
    if (required.size > 0 && candidates.some(({ found }) => found === required.size)) break;
  }
  // Where no name is known, a line of one cell is taken for a title, so that the refusal lists the real columns.
  const isTitle = ({ found, width }: (typeof candidates)[number]) => Number(found === 0 && width === 1);
  const [best] = candidates.sort(
    (a, b) =>
      b.found - a.found || isTitle(a) - isTitle(b) || a.header.firstLine - b.header.firstLine || b.width - a.width,
  );
  if (fault && !best) throw fault;
  if (!best) return undefined;
  const { delimiter, names, firstLine } = best.header;
  const rival = candidates.find(
    ({ header, width }) =>
      header.firstLine < firstLine &&
      header.delimiter === delimiter &&
      header.names.length === names.length &&
      width * 2 > Math.max(2, best.width),
  );
  if (rival) {
    const doubt = `${file.name}: line ${firstLine} seems to be the header, but line ${rival.header.firstLine} above it looks like part of the table.`;
    // One name alone may be a value, such as `email` in a column of types.
    if (best.found < 2) throw refusal("no_header", doubt, "Check the column names in the config.", NAME_THE_LINE);
    warnings.add(`${doubt} The lines above the header are skipped. ${NAME_THE_LINE}`);
  }
  return best.header;
}

/** Nothing where the file is blank. `direct` is false where the first lines show that DuckDB could misread it. */
export async function readHeader(
  reading: Reading,
  file: SourceFile,
): Promise<{ header: Header; direct: boolean } | undefined> {
  const { source } = reading;
  let head: Line[] = [];
  for await (const batch of linesOf(reading, file)) {
    head = head.concat(batch);
    if (head.length > (source.header_row ?? 0) + SEARCHED_LINES) break;
  }
  const header = chooseHeader(reading, file, head);
  if (!header) {
    // A file that was not read to its end may have rows further down.
    if (head.length <= SEARCHED_LINES && head.every((line) => line.text.trim() === "")) return undefined;
    const place = source.header_row ? `on line ${source.header_row}` : `in its first ${SEARCHED_LINES} lines`;
    throw refusal("no_header", `${file.name} has no header ${place}.`, NAME_THE_LINE);
  }
  checkNames(file, header.names, source);
  // DuckDB skips records rather than lines, and a lone CR would upset the count of lines that checks it.
  const top = head.slice(0, header.lastLine);
  const direct =
    top.every(({ text, utf8 }) => utf8 && text.endsWith("\n")) &&
    !top.slice(0, -1).some(({ text }) => text.includes('"'));
  return { header, direct };
}
