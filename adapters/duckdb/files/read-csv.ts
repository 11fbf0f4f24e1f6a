import { quoteText } from "../quote.js";
import { chunksOf, countLineFeeds, MAX_ROW_BYTES, type SourceFile } from "./file.js";
import { fileArguments } from "./find.js";
import { TOTAL } from "./footer.js";
import { type Header, namedWidth } from "./header.js";
import { probe, type Reading } from "./reading.js";

/** A byte order mark in front of a quote keeps DuckDB from seeing the quote as one. */
const NAME_PADDING = String.raw`[\s\pZ"\x{feff}]*`;

/** Every option is given, so DuckDB guesses nothing. */
function readCsv(files: readonly SourceFile[], { names }: Header, options: string): string {
  const columns = names.map((_, index) => `c${index}: 'VARCHAR'`).join(", ");
  return (
    `read_csv(${fileArguments(files)}, columns = {${columns}}, auto_detect = false, header = false, strict_mode = true, comment = '', ` +
    `compression = 'none', max_line_size = ${MAX_ROW_BYTES}, buffer_size = ${2 * MAX_ROW_BYTES}, ${options})`
  );
}

export function readOriginals({ source }: Reading, files: readonly SourceFile[], header: Header, more = ""): string {
  const quote = source.quoted === false ? "''" : `'"'`;
  const dialect = `delim = ${quoteText(header.delimiter)}, quote = ${quote}, escape = ${quote}`;
  return readCsv(files, header, `${dialect}, skip = ${header.lastLine}${more}`);
}

// A parallel scan has to guess where rows start, which line breaks inside values can defeat.
export const readCopies = (files: readonly SourceFile[], header: Header): string =>
  readCsv(files, header, `delim = ',', quote = '"', escape = '"', new_line = '\\n', parallel = false`);

/** True of each row that `tidyRows` takes for a header. Two columns rule out nearly all others. */
function mayRepeatHeader({ names }: Header): string {
  const escaped = names.filter(Boolean).map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const anyName = quoteText(`${NAME_PADDING}(?i:${escaped.join("|")})${NAME_PADDING}`);
  const [first, second = "TRUE"] = names
    .flatMap((name, index) => (name ? `c${index}` : []))
    .slice(0, 2)
    .map((column) => `regexp_full_match(${column}, ${anyName})`);
  return `IF(${first}, ${second}, FALSE)`;
}

/**
 * Whether DuckDB reads these files just as `tidyRows` would. It reads every column, which later scans may not.
 * Every line must be accounted for: DuckDB drops a last row that is too long, and all rows after some mixed line ends.
 */
export async function areClean(reading: Reading, files: readonly SourceFile[], header: Header): Promise<boolean> {
  const { names, delimiter } = header;
  const columns = names.map((_, index) => `c${index}`);
  const holdsRows = `len(string_split(v, ${quoteText(delimiter)})) - 1 = ${names.length - 1} * len(regexp_extract_all(v, '[\\r\\n]+'))`;
  const isBlank = `IF(c0 < '!' OR c0 ^@ chr(160), regexp_full_match(joined, '[\\s\\pZ\\x1f]*'), FALSE)`;
  const endsInCtrlZ = "ends_with(joined, chr(26))";
  const hasSpacedQuote = `IF(contains(joined, ' "'), regexp_matches(joined, '(^|\\x1f) +"'), FALSE)`;
  const swallowsRows = `IF(breaks > 0, len(list_filter([${columns.join(", ")}], lambda v: contains(v, chr(10)) AND ${holdsRows})) > 0, FALSE)`;
  const mayBeTotal = `regexp_matches(joined, ${quoteText(`^[\\x1f ]*(${TOTAL}|[(]?[0-9,.]+ r[oe])([\\x1f :(]|ws?|cords?|$)`)}, 'i')`;
  const fillsUnnamed = columns.slice(namedWidth(header)).map((column) => `${column} <> ''`);
  const untidy = [
    isBlank,
    mayRepeatHeader(header),
    endsInCtrlZ,
    hasSpacedQuote,
    swallowsRows,
    mayBeTotal,
    ...fillsUnnamed,
  ];
  // DuckDB overlooks extra fields that are NULL, so here none is.
  const from = readOriginals(reading, files, header, ", nullstr = '\n', allow_quoted_nulls = false");
  const breaks = "IF(contains(joined, chr(10)), len(string_split(joined, chr(10))) - 1, 0)";
  const rows = `SELECT *, concat_ws(chr(31), ${columns.join(", ")}) AS joined, ${breaks} AS breaks FROM ${from}`;
  const [answer, lines] = await Promise.all([
    probe(reading, `SELECT sum(1 + breaks), bool_or(${untidy.join(" OR ")}) FROM (${rows})`),
    countLines(files),
  ]);
  const [linesRead, anyUntidy] = answer?.[0] ?? [];
  return answer !== undefined && !anyUntidy && Number(linesRead) === lines - files.length * header.lastLine;
}

/** Counts lines by their line feeds, without decoding. Empty lines at the end of a file are left out. */
async function countLines(files: readonly SourceFile[]): Promise<number> {
  let lines = files.length;
  for (const file of files) {
    let trailing = 0;
    for await (const chunk of chunksOf(file, { highWaterMark: 2 ** 20 })) {
      const end = chunk.findLastIndex((byte) => byte !== 10 && byte !== 13) + 1;
      if (end > 0) lines += trailing + countLineFeeds(chunk.subarray(0, end));
      trailing = (end > 0 ? 0 : trailing) + countLineFeeds(chunk.subarray(end));
    }
  }
  return lines;
}
