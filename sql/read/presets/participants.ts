import type { Column } from "../../dialect.js";
import { list, nullOf, type Sql, sql, text } from "../../fragment.js";
import { lower, matches, present, remove, textOf } from "../../functions.js";
import { parseJson, scalar } from "../../json.js";
import type { WideForm } from "../form.js";
import { STAMP } from "../window.js";
import { type Defaults, type Description, EVENT, ofGroup, wideColumn } from "./preset.js";

// What mail and calendars share: a JSON record per row, and people who are known by their addresses.

export interface RawColumns {
  readonly record: Column;
  /** The mailbox or calendar that a copy came from. */
  readonly account: Column | undefined;
}

export const DOC = sql`doc`;

/** Gives the stamp, `raw_record`, DOC and `record_id`. An id is unique only within its account. */
export const documents = (rows: Sql, { record, account }: RawColumns): Sql => sql`
  SELECT ${STAMP}, raw_record, ${DOC}, COALESCE(mailbox || ' ', '') || ${scalar(DOC, "id")} AS record_id
  FROM (
    SELECT
      ${STAMP},
      ${textOf(record)} AS raw_record,
      ${parseJson(textOf(record))} AS ${DOC},
      ${account ? present(textOf(account)) : nullOf("text")} AS mailbox
    FROM ${rows} AS raw_rows
  ) AS parsed`;

/** The first branches of a CASE that gives a record's `reason`. */
export const WHEN_UNREADABLE = sql`WHEN ${DOC} IS NULL THEN 'malformed_json' WHEN record_id IS NULL THEN 'missing_id'`;

/** What each row repeats of its record. `payload` is filled only beside a `reason`. */
export const RECORD = sql`${STAMP}, record_id, event_id, occurred_at, reason, payload`;

export const OVER_RECORD = sql`OVER (PARTITION BY record_id, ${STAMP}, reason)`;

const LABEL = `[^ "(),:;<>@.']+`;
const ADDRESS = `("[^"]+"|[^ "(),:;<>@]+)@${LABEL}([.]${LABEL})+`;
/** Rooms, shared calendars and subscriptions. */
const CALENDAR_ADDRESS = ".*[@.]calendar[.]google[.]com";

/**
 * Takes RECORD, `role`, `address` and `display_name`, and gives the wide rows: one for each participant, or one with
 * no participant where a record has none. An address that cannot be read is rejected alone.
 * `eventName` may look at the record's `email`s and `role`s, OVER_RECORD.
 */
export function participants(rows: Sql, eventName: Sql, publicDomains: readonly string[]): Sql {
  const [email, lowered] = [sql`email`, sql`lowered`];
  const isAddress = matches(lowered, ADDRESS);
  const isBroken = sql`${matches(lowered, ".*@.*")} AND NOT ${isAddress}`;
  const domain = remove(email, "^.*@(www[.])?");
  // Clients that know no name repeat the address in its place.
  const name = present(remove(sql`display_name`, "[(][^()]*@[^()]*[)] *$|^[^ ]+@[^ ]+$|^.*=[?].*[?]=.*$"));
  return sql`
    SELECT DISTINCT
      ${RECORD}, event_name, email,
      CASE WHEN email IS NOT NULL THEN role END AS role,
      CASE WHEN email IS NOT NULL THEN ${name} END AS name,
      CASE WHEN ${domain} NOT IN (${list(["", ...publicDomains].map(text))}) THEN ${domain} END AS domain
    FROM (
      SELECT judged.*, ${eventName} AS event_name, COUNT(email) ${OVER_RECORD} AS people
      FROM (
        SELECT
          ${STAMP}, record_id, event_id, occurred_at, role, display_name,
          COALESCE(reason, CASE WHEN ${isBroken} THEN 'unreadable_address' END) AS reason,
          COALESCE(payload, CASE WHEN ${isBroken} THEN record_id || ' ' || role || ' ' || address END) AS payload,
          CASE WHEN reason IS NULL AND ${isAddress} AND NOT ${matches(lowered, CALENDAR_ADDRESS)} THEN lowered END AS email
        FROM (
          SELECT named.*, ${lower(sql`address`)} AS lowered
          FROM (
            ${rows}
          ) AS named
        ) AS lowered_rows
      ) AS judged
    ) AS counted
    WHERE email IS NOT NULL OR people = 0`;
}

export const PARTICIPANT_DEFAULTS: Defaults = {
  identifiers: ["email", ofGroup("domain")],
  traits: ["email", "name", ofGroup("domain")],
  membership: true,
};

/** Describes the rows that `participants` gives. */
export const participantForm = (described: Description<string>, select: (window: Sql) => Sql): WideForm => ({
  form: "wide",
  select,
  ...EVENT,
  identifiers: described.identifiers.map((entry) => ({ ...entry, column: wideColumn(entry.column) })),
  traits: described.traits.map((entry) => ({ ...entry, column: wideColumn(entry.column) })),
  relationships: described.relationships,
  record: {
    id: wideColumn("record_id"),
    role: wideColumn("role"),
    reason: wideColumn("reason"),
    payload: wideColumn("payload"),
  },
});
