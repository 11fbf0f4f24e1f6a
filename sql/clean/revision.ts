import { type Column, type DateOrder, isTime } from "../dialect.js";
import { cast, integer, type Sql, sql, text, timestamp } from "../fragment.js";
import { asPosition, epochMicros, matches, remove } from "../functions.js";
import type { Stamp } from "../stamp.js";
import { EARLIEST, microsOf } from "../stamp.js";
import { AHEAD, isAhead } from "../store/standings.js";
import { timeOf } from "./times.js";

// A revision is stored as text that sorts as the values do, so that one column serves every type and no digit is lost.
// Its first character ranks the sorts of value: none, plain text, negative numbers, other numbers, and times.
// Plain text ranks low, or one stray "n/a" would outrank every later correction.

const DIGITS = 40;
const DECIMAL = `([0-9]{1,${DIGITS}}([.][0-9]*)?|[.][0-9]+)`;
/** Bounded so that moving the point keeps a number within DIGITS. */
const SCIENTIFIC = "[0-9]{1,10}([.][0-9]*)?[eE][-+]?0*[12]?[0-9]";
/** Gives every time from the year 1 to 9999 the same number of digits. */
const TIME_OFFSET = 200_000_000_000_000_000n;

/** Whether a stored revision is a number or a time. */
export const isOrdinal = sql`revision >= '2'`;
/** A stored revision that is plain text, as it was written. */
export const plainRevision = sql`CASE WHEN SUBSTR(revision, 1, 1) = '1' THEN SUBSTR(revision, 2) END`;

const timeRevision = (time: Sql): Sql =>
  sql`'4' || ${cast(sql`${epochMicros(time)} + ${integer(TIME_OFFSET)}`, "text")}`;

/** A loader or a device in another time zone can be this far ahead, and its times are still in order. */
export const CLOCK_LEEWAY = 86_400_000_000n;

/** The time from which stamps are not believed, and the last one that the feed had before them. */
export interface Horizon {
  readonly from: Stamp;
  readonly watermark: Stamp | null;
}

/**
 * The stamp as a revision. One beyond the horizon would outrank every correction for years, so it ranks as of its
 * arrival: just after the watermark.
 */
export function stampRevision(stamp: Sql, horizon: Horizon | undefined): Sql {
  if (!horizon) return timeRevision(stamp);
  const arrival = `4${(horizon.watermark ? microsOf(horizon.watermark) : EARLIEST) + TIME_OFFSET}${AHEAD}`;
  return sql`CASE WHEN ${stamp} > ${timestamp(horizon.from)} THEN ${text(arrival)} ELSE '' END || ${timeRevision(stamp)}`;
}

const arrivalMicros = sql`${cast(sql`SUBSTR(revision, 2, ${integer(String(TIME_OFFSET).length)})`, "integer")} - ${integer(TIME_OFFSET)}`;

/** A stored version's stamp in microseconds, as far as it is believed. */
export const believedMicros = sql`CASE WHEN ${isAhead} THEN LEAST(${arrivalMicros} + 1, ${epochMicros(sql`stamp`)}) ELSE ${epochMicros(sql`stamp`)} END`;

/** A number's digits, with the point after the first DIGITS of them. */
function alignedDigits(written: Sql): Sql {
  const whole = sql`LPAD(${remove(written, "^[-+]|[.eE].*$")}, ${integer(2 * DIGITS)}, '0')`;
  const fraction = remove(written, "^[-+]?[0-9]*[.]?|[eE].*$");
  const exponent = sql`CASE WHEN ${matches(written, `[-+]?${SCIENTIFIC}`)} THEN ${remove(written, "^.*[eE][+]?")} ELSE '0' END`;
  return sql`RTRIM(SUBSTR(${whole} || ${fraction}, ${integer(DIGITS + 1)} + ${asPosition(exponent)}), '0')`;
}

/** `written` is the column as trimmed text. */
export function revisionOf(column: Column, written: Sql, dateOrder: DateOrder | undefined): Sql {
  const time = timeRevision(timeOf(column, dateOrder));
  if (isTime(column.kind)) return sql`COALESCE(${time}, '0')`;
  const unsigned = `(${DECIMAL}|${SCIENTIFIC})`;
  // The first branch is only a short cut for the commonest case.
  return sql`
    CASE
      WHEN ${matches(written, `[0-9]{1,${DIGITS}}`)} THEN '3' || RTRIM(LPAD(${written}, ${integer(DIGITS)}, '0'), '0')
      WHEN ${written} IS NULL THEN '0'
      WHEN ${matches(written, `[+]?${unsigned}`)} THEN '3' || ${alignedDigits(written)}
      WHEN ${matches(written, `-${unsigned}`)} THEN '2' || TRANSLATE(${alignedDigits(written)}, '0123456789', '9876543210') || '~'
      ELSE ${column.kind === "text" ? sql`COALESCE(${time}, '1' || ${written})` : sql`'1' || ${written}`}
    END`;
}
