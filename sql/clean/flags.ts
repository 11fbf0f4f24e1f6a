import type { Column, DateOrder } from "../dialect.js";
import type { Sql } from "../fragment.js";
import { integer, join, nothing, sql } from "../fragment.js";
import { epochMicros, lower, matches, present, textOf } from "../functions.js";
import { NULL_SPELLINGS } from "./fillers.js";
import { timeOf } from "./times.js";

// Yes and no, as loaders and people write them.

export const YES = "true|t|yes|y|-?1|1[.]0";
export const NO = "false|f|no|n|0|0[.]0";

const DELETES = "d|del|deleted?|removed?";
/** The other operations of a change feed: create, insert, update, and the read of a snapshot. */
const KEEPS = "[ciur]|created?|insert(ed)?|updated?|upsert|replace|read|snapshot|update_(pre|post)image";

/** What is written for no date, where it is not a time that nexus reads. */
const NO_DATE = "nat|-?infinity|000[01]-?0[01]-?0[01].*|0?[01]/0?[01]/000[01].*";
/** So is any time at or beyond these, such as 1900-01-01, the start of 1970 in any zone, and 9999-12-31. */
const DELETION_TIMES = [Date.UTC(1970, 0, 2), Date.UTC(2099, 0, 1)].map((millis) => integer(BigInt(millis) * 1000n));

const lowered = (column: Column): Sql => lower(present(textOf(column)));

/** A flag, a change feed's operation, or a deletion time. NULL where it is none of them. */
export function isDeleted(column: Column, dateOrder: DateOrder | undefined): Sql {
  const written = lowered(column);
  const isDeletionTime = sql`${epochMicros(timeOf(column, dateOrder))} BETWEEN ${join(DELETION_TIMES, sql` AND `)}`;
  return sql`
    CASE
      WHEN ${written} IS NULL OR ${matches(written, [NO, KEEPS, NO_DATE, NULL_SPELLINGS].join("|"))} THEN FALSE
      WHEN ${matches(written, `${YES}|${DELETES}`)} THEN TRUE
      ${column.kind === "boolean" ? nothing : sql`ELSE ${isDeletionTime}`}
    END`;
}

const INACTIVE = `${NO}|${DELETES}|inactive|off|ended|disabled|deactivated`;
const ACTIVE = `${YES}|${NULL_SPELLINGS}|active|on|enabled`;

/** `true` or `false`, as text. A relationship is active unless it says otherwise. */
export const activity = (flag: Sql): Sql =>
  sql`CASE WHEN ${matches(lower(flag), INACTIVE)} THEN 'false' ELSE 'true' END`;

/** The text of an `is_active` column, where it says neither. */
export const unreadableActivity = (column: Column): Sql =>
  sql`CASE WHEN NOT ${matches(lowered(column), `${INACTIVE}|${ACTIVE}`)} THEN ${present(textOf(column))} END`;
