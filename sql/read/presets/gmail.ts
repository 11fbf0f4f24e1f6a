import { timeFromText } from "../../clean/times.js";
import { lines, list, type Sql, sql, text } from "../../fragment.js";
import { lower, present, remove } from "../../functions.js";
import { eachElement, member, scalar } from "../../json.js";
import { STAMP } from "../window.js";
import { mailboxes } from "./addresses.js";
import { DOC, documents, OVER_RECORD, participants, type RawColumns, RECORD, WHEN_UNREADABLE } from "./participants.js";

const ROLES = { from: "sender", to: "recipient", cc: "cced", bcc: "bcced" };

/** Inside a JSON string the quotes would be escaped, so only the label itself matches. */
const DRAFT_LABEL = '"labelIds"[^"]*("[^"]*"[ ,\t\r\n]*)*"DRAFT"';

const MESSAGE = sql`${STAMP}, record_id, occurred_at, reason`;

/** Loaders keep the headers at the top, or under `payload` as the API does. A draft was never sent. */
const messages = (rows: Sql, raw: RawColumns): Sql => sql`
  SELECT
    ${STAMP}, record_id, raw_record, headers, occurred_at,
    CASE
      ${WHEN_UNREADABLE}
      WHEN headers IS NULL THEN 'missing_headers'
      WHEN occurred_at IS NULL THEN 'unreadable_time'
    END AS reason
  FROM (
    SELECT fields.*, ${timeFromText(sql`internal_date`)} AS occurred_at
    FROM (
      SELECT
        documents.*,
        ${scalar(DOC, "internalDate")} AS internal_date,
        CASE
          WHEN ${scalar(DOC, "headers[0].name")} IS NOT NULL THEN ${member(DOC, "headers")}
          WHEN ${scalar(DOC, "payload.headers[0].name")} IS NOT NULL THEN ${member(DOC, "payload.headers")}
        END AS headers
      FROM (
        ${documents(rows, raw)}
      ) AS documents
    ) AS fields
  ) AS timed
  WHERE record_id IS NULL OR ${remove(sql`raw_record`, DRAFT_LABEL)} = raw_record`;

function headers(rows: Sql, raw: RawColumns): Sql {
  const judged = sql`
    SELECT ${MESSAGE}, headers, CASE WHEN reason IS NOT NULL THEN raw_record END AS payload
    FROM (
      ${messages(rows, raw)}
    ) AS messages`;
  const roles = Object.entries(ROLES).map(([name, role]) => sql`WHEN ${text(name)} THEN ${text(role)}`);
  return sql`
    SELECT
      ${MESSAGE}, payload, header_name,
      CASE header_name
        ${lines(roles)}
      END AS role,
      CASE WHEN header_name IN (${list(["message-id", ...Object.keys(ROLES)].map(text))})
        THEN ${scalar(sql`item`, "value")}
      END AS header_value
    FROM (
      SELECT elements.*, ${lower(scalar(sql`item`, "name"))} AS header_name
      FROM (
        ${eachElement(judged, sql`${MESSAGE}, payload`, sql`headers`)}
      ) AS elements
    ) AS named_headers`;
}

/** Gmail API messages. Copies in several mailboxes share their Message-ID; a message with none stands for itself. */
export function gmailRows(rows: Sql, raw: RawColumns, publicDomains: readonly string[]): Sql {
  const messageId = sql`MIN(CASE WHEN header_name = 'message-id' THEN ${present(sql`header_value`)} END) ${OVER_RECORD}`;
  // DISTINCT leaves one row for all the headers that name nobody.
  const lists = sql`
    SELECT DISTINCT
      ${MESSAGE}, payload, role,
      COALESCE(${messageId}, record_id) AS event_id,
      CASE WHEN role IS NOT NULL THEN header_value END AS address_list
    FROM (
      ${headers(rows, raw)}
    ) AS all_headers`;
  return participants(mailboxes(lists, sql`${RECORD}, role`), text("message sent"), publicDomains);
}
