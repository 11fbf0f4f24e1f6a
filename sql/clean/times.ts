import { type Column, type ColumnKind, type DateOrder, type Dialect, isTime, type Rewrite } from "../dialect.js";
import { columnName, type Sql } from "../fragment.js";

// The texts that are times, on every warehouse. A warehouse's own cast sees only text of a known shape: one would
// read 24-01-01 as the year 24 and `epoch` as 1970, and another 20260304 as seconds since 1970.

const YEAR = "[1-9][0-9]{3}";
const NUMBER = "[0-9]{1,2}";
const ISO_DATE = `${YEAR}-[0-9]{2}-[0-9]{2}`;
const ISO_CLOCK = "[T ][0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]+)?";
const ISO_IN_UTC = `${ISO_DATE}(${ISO_CLOCK}(Z| UTC|[+]00(:00)?)?)?`;
const ISO_WITH_OFFSET = `${ISO_DATE}${ISO_CLOCK}[+-](0[0-9]|1[0-4])(:?[0-5][0-9])?`;

/** For a cast that would round. */
export const CUT_TO_MICROS: Rewrite = ["([.][0-9]{6})[0-9]+", "\\1"];

/** For a cast that takes no other spelling of ISO 8601 than `2026-03-04 15:06:07.123456+02:00`. */
export const TO_PLAIN_ISO: readonly Rewrite[] = [
  ["([0-9])(T|Z$| UTC$)", "\\1 "],
  CUT_TO_MICROS,
  ["(:[0-9.]+) ?([+-][0-9]{2}):?([0-9]{2})$", "\\1\\2:\\3"],
];

/** WHITESPACE, but for the space itself. */
const ODD_SPACES = "\t-\r\u0085\u00a0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000\ufeff";
const SPACE = `[ ${ODD_SPACES}]`;

/** 202603041000 is as likely 4 March 2026 as milliseconds in 1976. */
const MINUTE_STAMP = `${SPACE}*20[0-9]{2}[01][0-9][0-3][0-9][0-2][0-9][0-5][0-9]${SPACE}*`;
/** Seconds since 1970 have 9 or 10 digits. Milli-, micro- and nanoseconds each have three more. */
const epoch = (digits: number): string => `${SPACE}*[1-9][0-9]{${digits - 1}}([0-9]{3}){0,3}([.][0-9]*)?${SPACE}*`;

// Every other shape is matched as tidy text: in lower case, with single spaces, and with a capital T before the clock.
const TO_SINGLE_SPACES: Rewrite = [`${SPACE}{2,}|[${ODD_SPACES}]`, " "];
const TO_MARKED_CLOCK: readonly Rewrite[] = [
  ["^([0-9]{4})([0-9]{2})([0-9]{2})[t _]?([0-9]{2})([0-9]{2})([0-9]{2})", "\\1-\\2-\\3 \\4:\\5:\\6"],
  ["(t|:|,? (at )?)(([01]?[0-9]|2[0-3]):[0-9]{2}(:[0-9]{2})?([^:0-9].*)?)$", "T\\3"],
  // `date` prints the year last: mar 4 15:06:07 utc 2026
  [`(T[^(]*)( ${YEAR})($| [(])`, "\\2\\1\\3"],
];

const TO_DASHED: Rewrite = [`^(${YEAR})([0-9]{2})([0-9]{2})$`, "\\1-\\2-\\3 "];

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const SHORT_MONTH = `(${MONTHS.join("|")})`;
const MONTH = `(${SHORT_MONTH}|january|february|march|april|june|july|august|sept|september|october|november|december)`;
const WEEKDAY = "(mon|tue|wed|thu|fri|sat|sun)[a-z]*[.]?,? ";
const GAP = "[ ,./-]+";
const AFTER_NUMBER = `((st|nd|rd|th)[ ,]+|${GAP})`;
const MINUTES = ":[0-9]{2}(:[0-9]{2}([.,][0-9]+)?)?";
/** A name after the offset, as Go and Java print it, adds nothing. */
const ZONE = " ?(z|utc?|gmt)? ?([+-](0?[0-9]|1[0-4])(:?[0-5][0-9])?( [a-z]{3,5}|\\[[a-z0-9_/+-]+\\])?)?( utc)?";
const CLOCK = `T(${NUMBER}${MINUTES}|(0?[0-9]|1[0-2])${MINUTES} ?[ap][.]?m[.]?)${ZONE}`;

const yearFirstBy = (order: DateOrder | undefined): string => (order === "dmy" ? "\\3-\\2-\\1" : "\\3-\\1-\\2");

/** Only a year of four digits shows which end of a date it is. With `order` the user has said so. */
function writtenShapes(order: DateOrder | undefined): string {
  const month = `(${NUMBER}${AFTER_NUMBER}|${MONTH}${GAP})`;
  const dates = [
    "[12][0-9]{7}",
    `${YEAR}${AFTER_NUMBER}${month}${NUMBER}`,
    `${NUMBER}${SHORT_MONTH}${YEAR}`, // SAS and Stata: 04mar2026
    `(${NUMBER}${AFTER_NUMBER}${order ? month : MONTH + GAP}|${MONTH}${GAP}${NUMBER}${AFTER_NUMBER})${order ? `(${YEAR}|[0-9]{2})` : YEAR}`,
  ];
  return `(${WEEKDAY})?(${dates.join("|")})(${CLOCK}( [(].*[)])?)?`;
}

/** From `wed, 4th march 2026T3:06 pm` to `2026-3-4 `. The closing space keeps the later rewrites away. */
function writtenDate(d: Dialect, tidy: string, order: DateOrder | undefined): string {
  const bare: Rewrite = [`^${WEEKDAY}|st|nd|rd|th|T.*`, ""];
  const yearFirst: Rewrite = [`^(${YEAR})${GAP}(${NUMBER}|[a-z]{3})[^0-9]+(${NUMBER})$`, "\\1-\\2-\\3 "];
  const century: Rewrite[] = [
    ["[^0-9]([0-5][0-9]|6[0-8])$", " 20\\1"],
    ["[^0-9]([0-9]{2})$", " 19\\1"],
  ];
  const common = [bare, yearFirst, ...(order ? century : [])];
  const numeric = d.rewrite(tidy, ...common, TO_DASHED, [
    `^(${NUMBER})${GAP}(${NUMBER})${GAP}(${YEAR})$`,
    `${yearFirstBy(order)} `,
  ]);
  const named = MONTHS.reduce(
    (text, name, index) => `REPLACE(${text}, '${name}', '${index + 1}')`,
    d.rewrite(
      tidy,
      ...common,
      [`^(${NUMBER})[ ,./-]*([a-z]{3})[^0-9]*(${YEAR})$`, "\\3-\\2-\\1 "],
      [`^([a-z]{3})[^0-9]+(${NUMBER})${GAP}(${YEAR})$`, "\\3-\\1-\\2 "],
    ),
  );
  return `CASE WHEN ${d.matches(tidy, `[^T]*${SHORT_MONTH}.*`)} THEN ${named} ELSE ${numeric} END`;
}

/** From `4 mar 2026T12:06 pm utc+2` to `0:06:00+02`. An afternoon's twelve hours are added later. */
const TO_CLOCK: readonly Rewrite[] = [
  ["T12(:[0-9:.,]+ ?[ap])", "T0\\1"],
  ["^[^T]*T?|[(].*|\\[.*|[a-z][a-z.]*| ", ""],
  ["^$", "0:00:00"],
  [`^(${NUMBER}:[0-9]{2})($|[+-])`, "\\1:00\\2"],
  [",", "."],
  ["[+]([0-9](:?[0-9]{2})?)$", "+0\\1"],
  ["-([0-9](:?[0-9]{2})?)$", "-0\\1"],
];

function writtenTime(d: Dialect, tidy: string, order: DateOrder | undefined): string {
  const time = d.tryTimestamp(`${writtenDate(d, tidy, order)} || ${d.rewrite(tidy, ...TO_CLOCK)}`, "any");
  const afternoon = `CASE WHEN ${d.matches(tidy, ".*T[0-9:.,]+ ?p.*")} THEN ${12 * 3600e6} ELSE 0 END`;
  return d.fromMicros(`${d.epochMicros(time)} + ${afternoon}`);
}

/** Any other text that starts with a date, such as `2026/3/4 15:06 Europe/Paris`, for the cast to judge. */
function namedZoneShape(d: Dialect, text: string, order: DateOrder | undefined): Shape {
  const yearLast = `(${NUMBER})[-/.](${NUMBER})[-/.]([0-9]{4})`;
  const iso = d.rewrite(
    d.trim(text),
    [`^(${YEAR})/(${NUMBER})/`, "\\1-\\2-"],
    [`^${yearLast}`, yearFirstBy(order)],
    [`^([0-9-]+)[Tt ](${NUMBER}:[0-9]{2})($|[^:0-9])`, "\\1 \\2:00\\3"],
  );
  return [`${SPACE}*(${YEAR}[-/]${order ? `|${yearLast}` : ""}).*${SPACE}*`, d.tryTimestamp(iso, "any")];
}

type Shape = readonly [pattern: string, time: string];

function firstShape(d: Dialect, text: string, shapes: readonly Shape[], otherwise = "NULL"): string {
  const cases = shapes.map(([pattern, time]) => `WHEN ${d.matches(text, pattern)} THEN ${time}`);
  return `CASE ${cases.join(" ")} ELSE ${otherwise} END`;
}

/** SQL that reads a value of any kind as a timestamp. NULL where it cannot: never an error. */
export function readTime(d: Dialect, value: string, kind: ColumnKind, order?: DateOrder): string {
  if (isTime(kind)) return d.toTimestamp(value, kind);
  const text = d.toText(value, kind);
  const tidy = d.rewrite(`LOWER(TRIM(${d.rewrite(text, TO_SINGLE_SPACES)}))`, ...TO_MARKED_CLOCK);
  const micros = (length: number) =>
    d.fromMicros(`CAST(SUBSTR(${d.rewrite(text, ["[^0-9]", ""])} || '000000', 1, ${length}) AS ${d.types.integer})`);
  // The commonest shapes come first, and need no tidying.
  const shapes: Shape[] = [
    [ISO_IN_UTC, d.tryTimestamp(text, "utc")],
    [ISO_WITH_OFFSET, d.tryTimestamp(text, "any")],
    [`${ISO_DATE}[T ]([01][0-9]|2[0-3]):[0-9]{2}`, d.tryTimestamp(`${text} || ':00'`, "utc")],
    ["[12][0-9]{7}", d.tryTimestamp(`${d.rewrite(text, TO_DASHED)} || '0:00:00'`, "utc")],
    [MINUTE_STAMP, "NULL"],
    [epoch(10), micros(16)],
    [epoch(9), micros(15)],
  ];
  const rest = d.readsZoneNames ? firstShape(d, text, [namedZoneShape(d, text, order)]) : "NULL";
  // BigQuery's cast takes the offset +130 for 13 hours, and stored stamps depend on that.
  if (d.readsZoneNames) shapes.push([`.*:[0-9.]+ ?(UTC)?[+-][01][0-9]{2}${SPACE}*`, rest]);
  const written = d.once(tidy, (name) =>
    firstShape(d, name, [[writtenShapes(order), writtenTime(d, name, order)]], rest),
  );
  return firstShape(d, text, shapes, written);
}

export const timeOf = (column: Column, dateOrder?: DateOrder): Sql =>
  column.kind === "timestamp"
    ? columnName(column)
    : { render: (d) => readTime(d, columnName(column).render(d), column.kind, dateOrder) };

export const timeFromText = (value: Sql, order?: DateOrder): Sql => ({
  render: (d) => readTime(d, value.render(d), "text", order),
});
