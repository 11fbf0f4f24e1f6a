import { describe, expect, test } from "vitest";
import { columnName, integer, list, ownTable, sql, subquery } from "../../sql/fragment.js";
import { epochMicros } from "../../sql/functions.js";
import { gmailRows } from "../../sql/read/presets/gmail.js";
import { calendarRows } from "../../sql/read/presets/google-calendar.js";
import { wideColumn } from "../../sql/read/presets/preset.js";
import { stampFromMicros } from "../../sql/stamp.js";
import { ColumnFinder } from "../../src/engine/read/columns.js";
import { day, Project, sortRows } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { ADDRESS_LISTS, meeting, message } from "./presets-records.js";

const WINDOW = ownTable("raw");

/** A copied window that holds these records as text. */
async function windowOf(warehouse: TestWarehouse, records: Record<string, string | null>[]) {
  const project = await Project.create(warehouse);
  const names = records.flatMap(Object.keys).map((name) => [name, "text"]);
  await project.createTable("raw", { ...Object.fromEntries(names), _nexus_stamp: "timestamp" });
  await project.insert(
    "raw",
    records.map((record) => ({ ...record, _nexus_stamp: day(1) })),
  );
  const finder = new ColumnFinder(await project.connection.describe(WINDOW));
  const read = async (select, wanted) => {
    const columns = wanted.map((name) => wideColumn(name));
    const isTime = columns.map(({ name }) => name === "occurred_at");
    const cells = columns.map(
      (column, i) => sql`${isTime[i] ? epochMicros(columnName(column)) : columnName(column)} AS c${integer(i)}`,
    );
    const rows = await project.rows(sql`SELECT ${list(cells)} FROM ${subquery(select)} AS wide`);
    return sortRows(
      rows.map((row) => row.map((value, i) => (value && isTime[i] ? stampFromMicros(BigInt(value)) : value))),
    );
  };
  return { read, find: (name: string) => finder.peek(name) };
}

async function recordRows(
  warehouse: TestWarehouse,
  rowsOf,
  records: (string | null)[],
  columns: string[],
  internal = [],
) {
  const { read, find } = await windowOf(
    warehouse,
    records.map((doc) => ({ doc })),
  );
  return read(rowsOf(WINDOW, { record: find("doc") }, ["gmail.com"], internal), columns);
}

export const presetRowScenarios = (warehouse: TestWarehouse) =>
  describe("presets: wide rows", () => {
    test("gmail parses address lists", async () => {
      const records = ADDRESS_LISTS.map(([To], i) => message(`m${i}`, { To }));
      const expected = ADDRESS_LISTS.flatMap(([, people], i) => {
        const entries = Object.entries(people);
        return (entries.length > 0 ? entries : [[null, null]]).map((person) => [`m${i}`, ...person, null]);
      });
      expect(await recordRows(warehouse, gmailRows, records, ["record_id", "email", "name", "reason"])).toEqual(
        sortRows(expected),
      );
    });

    test("gmail gives roles, domains and times, and rejects what it cannot read", async () => {
      const odd = {
        id: 5,
        internalDate: 1700000000000,
        headers: [{ name: "To", value: ["a@b.test"] }, null, 3, { name: "CC", value: "q@q.test" }],
      };
      const bad = [
        ["{bad", "malformed_json"],
        [null, "malformed_json"],
        ["[1]", "missing_id"],
        ['{"id":"h","internalDate":"1700000000123","headers":{"name":"x"}}', "missing_headers"],
        [message("t", {}, { internalDate: { a: 1 } }), "unreadable_time"],
      ];
      const records = [
        message(
          "a",
          {
            "message-id": " <x@a.test> ",
            FROM: "a@www.a.test",
            to: "b@gmail.com",
            Cc: "a b@c.test, c@c.test",
            Bcc: "d@d.test",
            "Reply-To": "r@r.test",
          },
          { snippet: '"labelIds": ["DRAFT"]' },
        ),
        message("draft", { To: "half@typed.test" }, { labelIds: ["IMPORTANT", "DRAFT"] }),
        JSON.stringify(odd),
        ...bad.map(([record]) => record),
      ];
      const columns = ["reason", "payload", "event_id", "event_name", "occurred_at", "role", "email", "domain"];
      const rows = await recordRows(warehouse, gmailRows, records, columns);
      const sent = ["<x@a.test>", "message sent", "2023-11-14T22:13:20.123000Z"];
      expect(rows.filter(([reason]) => !reason).map((row) => row.slice(2))).toEqual([
        ["5", "message sent", "2023-11-14T22:13:20.000000Z", "cced", "q@q.test", "q.test"],
        [...sent, "bcced", "d@d.test", "d.test"],
        [...sent, "cced", "c@c.test", "c.test"],
        [...sent, "recipient", "b@gmail.com", null],
        [...sent, "sender", "a@www.a.test", "a.test"],
      ]);
      expect(rows.filter(([reason]) => reason).map((row) => [...row.slice(0, 2), row[6]])).toEqual(
        sortRows([
          ...bad.map(([record, reason]) => [reason, record, null]),
          ["unreadable_address", "a cced a b@c.test", null],
        ]),
      );
    });

    test("google_calendar keys, times and names its events", async () => {
      const series = { iCalUID: "s@google.com", recurringEventId: "s" };
      const records = [
        meeting("a", {
          creator: { email: "pa@agency.test" },
          attendees: [
            { email: "Bo@eu.acme.test", displayName: "Bo (bo@eu.acme.test)" },
            { email: "room@hotel.test", resource: true },
            null,
          ],
        }),
        meeting("b", { start: { date: "2024-03-05" }, attendees: [{ email: "cy@notacme.test" }] }),
        meeting("c", { organizer: { email: "x@group.calendar.google.com" }, attendees: { email: "no@list.test" } }),
        meeting("s", { recurrence: ["RRULE:FREQ=DAILY"] }),
        meeting("s_1", { ...series, originalStartTime: { dateTime: "2024-03-04T16:00:00+01:00" } }),
        meeting("s_2", {
          ...series,
          originalStartTime: { date: "2024-03-05" },
          start: { dateTime: "2024-03-06T01:00:00+05:30" },
        }),
        '{"id":"gone","status":"cancelled"}',
        meeting("off", { status: "cancelled" }),
        meeting("x1", { iCalUID: null }),
        meeting("x2", { start: { dateTime: "2024-03-04T10:00:00", timeZone: "Asia/Tokyo" } }),
        meeting("x3", { start: { date: "2024-02-30" } }),
      ];
      const columns = ["reason", "record_id", "event_id", "event_name", "occurred_at", "role", "email", "name"];
      const rows = await recordRows(warehouse, calendarRows, records, columns, ["acme.test"]);
      const [at, ada] = ["2024-03-04T15:00:00.000000Z", ["organizer", "ada@acme.test", null]];
      const a = ["a", "a@google.com", "internal_meeting", at];
      const b = ["b", "b@google.com", "external_meeting", "2024-03-05T00:00:00.000000Z"];
      expect(rows.filter(([reason, , event]) => !reason && event).map((row) => row.slice(1))).toEqual([
        [...a, "attendee", "bo@eu.acme.test", "Bo"],
        [...a, "creator", "pa@agency.test", null],
        [...a, ...ada],
        [...b, "attendee", "cy@notacme.test", null],
        [...b, ...ada],
        ["c", "c@google.com", "internal_meeting", at, null, null, null],
        ["s", "s@google.com|1709564400000000", "internal_meeting", at, ...ada],
        ["s_1", "s@google.com|1709564400000000", "internal_meeting", at, ...ada],
        ["s_2", "s@google.com|1709596800000000", "internal_meeting", "2024-03-05T19:30:00.000000Z", ...ada],
      ]);
      expect(rows.filter(([reason, , event]) => reason || !event).map((row) => [row[0], row[1], row[6]])).toEqual([
        ["missing_id", "x1", null],
        ["unreadable_time", "x2", null],
        ["unreadable_time", "x3", null],
        [null, "gone", null],
        [null, "off", null],
      ]);
    });
  });
