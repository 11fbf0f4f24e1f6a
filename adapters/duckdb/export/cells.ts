import type { Column } from "../../../sql/dialect.js";
import { hasTimeOfDay } from "../../../sql/inspect/export.js";
import { quoteText } from "../quote.js";

// SQL that spells a value, given as text. COPY's own CSV leaves formulas and semicolons bare, and its JSON rounds
// decimals and holds NaN.

const SPACE = String.raw`[\t-\r\pZ\x{feff}]`;
/** Spreadsheets set to Japanese or Chinese also run the full-width signs. */
const FORMULA = String.raw`^${SPACE}*[-=+@\t\r＝＋－＠]`;
/** Empty text is quoted, to tell it from NULL. Some spreadsheets split at semicolons or tabs. */
const NEEDS_QUOTES = String.raw`^$|[",;\t\r\n]|^${SPACE}|${SPACE}$`;
/** A number to JSON and to a spreadsheet, as NaN and Infinity are not. */
const FINITE_NUMBER = String.raw`^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$`;
/** What DuckDB takes for JSON and others do not: NaN, Infinity or a trailing comma, outside any string. */
const LAX_JSON = String.raw`(?i)^("(\\.|[^"\\])*"|[^"])*(nan|inf|,\s*[\]}])`;

const has = (value: string, pattern: string): string => `regexp_matches(${value}, ${quoteText(pattern)})`;

const isNumeric = ({ kind }: Column): boolean => kind === "integer" || kind === "decimal" || kind === "float";

/** From a warehouse's text for a value to the one spelling that every export has. */
export function spelled(value: string, column: Column): string {
  if (hasTimeOfDay(column))
    return `COALESCE(strftime(make_timestamp(TRY_CAST(${value} AS BIGINT)), '%Y-%m-%dT%H:%M:%S.%fZ'), ${value})`;
  if (column.kind !== "decimal" && column.kind !== "float") return value;
  const withZero = String.raw`regexp_replace(${value}, '^(-?)\.', '\10.')`;
  return `IF(${value} ILIKE '%nan%', 'NaN', regexp_replace(${withZero}, '(?i)inf(inity)?', 'Infinity'))`;
}

/** A header has no `column`. */
export const isFormula = (value: string, column?: Column): string =>
  has(value, FORMULA) + (column && isNumeric(column) ? ` AND NOT ${has(value, FINITE_NUMBER)}` : "");

export function csvCell(value: string, column?: Column): string {
  const closed = `replace(${value}, '"', '""') || '"'`;
  return `CASE WHEN ${isFormula(value, column)} THEN '"''' || ${closed}
    WHEN ${has(value, NEEDS_QUOTES)} THEN '"' || ${closed} ELSE COALESCE(${value}, '') END`;
}

export function jsonMember(value: string, column: Column): string {
  let json = `CAST(to_json(${value}) AS VARCHAR)`;
  if (column.kind === "boolean") json = value;
  if (isNumeric(column)) json = `IF(${has(value, FINITE_NUMBER)}, ${value}, ${json})`;
  if (column.kind === "json")
    json = String.raw`IF(json_valid(${value}) AND NOT ${has(value, LAX_JSON)}, regexp_replace(${value}, '[\r\n]+', ' ', 'g'), ${json})`;
  return `${quoteText(`${JSON.stringify(column.name)}:`)} || COALESCE(${json}, 'null')`;
}
