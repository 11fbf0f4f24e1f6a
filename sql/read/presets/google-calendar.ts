import { timeFromText } from "../../clean/times.js";
import { cast, lines, type Sql, sql, text } from "../../fragment.js";
import { epochMicros, matches } from "../../functions.js";
import { eachElement, member, scalar } from "../../json.js";
import { STAMP } from "../window.js";
import { DOC, documents, OVER_RECORD, participants, type RawColumns, RECORD, WHEN_UNREADABLE } from "./participants.js";

/** A whole day starts at midnight UTC. */
const written = (time: string): Sql =>
  sql`COALESCE(${scalar(DOC, `${time}.dateTime`)}, ${scalar(DOC, `${time}.date`)})`;

/** The API always gives an offset. Without one, a time in a named zone would be taken for UTC. */
const LACKS_OFFSET = sql`${matches(sql`start_text`, ".*T[0-9:.]+")} AND ${scalar(DOC, "start.timeZone")} NOT IN ('UTC', 'Etc/UTC')`;

/**
 * The instances of a series share an iCalUID and differ in the start that the series gave them, which a move leaves alone.
 * A cancelled record may hold nothing but its id. It has no event, and so takes its earlier version's away.
 */
const events = (rows: Sql, raw: RawColumns): Sql => sql`
  SELECT
    ${STAMP}, record_id, raw_record, occurred_at,
    CASE WHEN NOT is_cancelled THEN ${DOC} END AS meeting,
    CASE WHEN NOT is_cancelled THEN ical_uid || COALESCE('|' || ${cast(epochMicros(sql`series_time`), "text")}, '') END AS event_id,
    CASE
      ${WHEN_UNREADABLE}
      WHEN is_cancelled THEN NULL
      WHEN ical_uid IS NULL THEN 'missing_id'
      WHEN occurred_at IS NULL OR (series_text IS NOT NULL AND series_time IS NULL) OR (${LACKS_OFFSET}) THEN 'unreadable_time'
    END AS reason
  FROM (
    SELECT fields.*, ${timeFromText(sql`start_text`)} AS occurred_at, ${timeFromText(sql`series_text`)} AS series_time
    FROM (
      SELECT
        documents.*,
        ${scalar(DOC, "iCalUID")} AS ical_uid,
        COALESCE(${scalar(DOC, "status")}, '') = 'cancelled' AS is_cancelled,
        ${written("start")} AS start_text,
        CASE WHEN COALESCE(${scalar(DOC, "recurringEventId")}, ${scalar(DOC, "recurrence[0]")}, ${written("originalStartTime")}) IS NOT NULL
          THEN COALESCE(${written("originalStartTime")}, ${written("start")})
        END AS series_text
      FROM (
        ${documents(rows, raw)}
      ) AS documents
    ) AS fields
  ) AS timed`;

function meetingName(internalDomains: readonly string[]): Sql {
  if (internalDomains.length === 0) return text("meeting");
  const inside = `.*[@.](${internalDomains.map((domain) => domain.replaceAll(".", "[.]")).join("|")})`;
  const outsiders = sql`COUNT(CASE WHEN role <> 'creator' AND NOT ${matches(sql`email`, inside)} THEN 1 END)`;
  return sql`CASE WHEN ${outsiders} ${OVER_RECORD} > 0 THEN 'external_meeting' ELSE 'internal_meeting' END`;
}

/** Google Calendar API events. */
export function calendarRows(
  rows: Sql,
  raw: RawColumns,
  publicDomains: readonly string[],
  internalDomains: readonly string[],
): Sql {
  const meeting = sql`meeting`;
  const person = sql`person`;
  const hosts = ["organizer", "creator"].map((role) => sql`WHEN ${text(role)} THEN ${member(meeting, role)}`);
  const byRole = sql`
    SELECT
      ${STAMP}, record_id, event_id, occurred_at, reason, role,
      CASE WHEN reason IS NOT NULL THEN raw_record END AS payload,
      CASE role
        ${lines(hosts)}
      END AS host,
      CASE role WHEN 'attendee' THEN ${member(meeting, "attendees")} END AS attendees
    FROM (
      ${events(rows, raw)}
    ) AS meetings
    CROSS JOIN (SELECT 'organizer' AS role UNION ALL SELECT 'creator' UNION ALL SELECT 'attendee') AS roles`;
  const people = sql`
    SELECT
      ${RECORD}, role,
      CASE WHEN COALESCE(${scalar(person, "resource")}, '') <> 'true' THEN ${scalar(person, "email")} END AS address,
      ${scalar(person, "displayName")} AS display_name
    FROM (
      SELECT ${RECORD}, role, COALESCE(host, item) AS person
      FROM (
        ${eachElement(byRole, sql`${RECORD}, role, host`, sql`attendees`)}
      ) AS elements
    ) AS invited`;
  return participants(people, meetingName(internalDomains), publicDomains);
}
