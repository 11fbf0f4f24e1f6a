import { describe, expect, test } from "vitest";
import { ownTable, sql } from "../../sql/fragment.js";
import { parseJson } from "../../sql/json.js";
import { day, incremental, Project } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { meeting, message } from "./presets-records.js";

/** The public tables, with each entity named by its first identifier, since a refresh may change ids. */
async function profiles(project: Project) {
  const names = new Map([...(await project.mapping())].reverse().map(([key, id]) => [id, key.split(" ")[1]]));
  const read = async (table: string, ...columns: string[]) =>
    (await project.read(table, columns)).map((row) => row.map((value) => names.get(value) ?? value).join(" | ")).sort();
  return {
    people: await project.groups(),
    groups: await project.groups("group"),
    events: await read("nexus_events", "source", "event_id", "event_name", "occurred_at"),
    participants: await read("nexus_entity_participants", "event_id", "entity_id", "role"),
    traits: await read("nexus_resolved_entity_traits", "entity_id", "trait_name", "trait_value"),
    members: await read("nexus_relationships", "entity_a_id", "relationship_type", "entity_b_id"),
    rejected: await read("nexus_rejected_rows", "source", "reason", "payload"),
  };
}

/** The tables hold exactly these rows, and a full refresh changes none of them. */
async function expectProfiles(project: Project, expected) {
  const before = await profiles(project);
  expect(before).toEqual({ groups: [], traits: [], members: [], rejected: [], ...expected });
  await project.nexus().fullRefresh({ epoch: true });
  expect(await profiles(project)).toEqual(before);
}

/** A table of text columns, with `_at` and `_ts` columns as times. */
const createTable = (project: Project, name: string, columns: string[]) =>
  project.createTable(
    name,
    Object.fromEntries(columns.map((column) => [column, /_at$|_ts$|stamp$/.test(column) ? "timestamp" : "text"])),
  );

async function segmentProject(warehouse: TestWarehouse) {
  const project = await Project.create(warehouse);
  const schema = project.settings.dataset ?? project.settings.schema ?? "main";
  const configure = (keys = {}) => project.configure({ sources: { app: { preset: "segment", schema, ...keys } } });
  return { project: configure(), configure };
}

const CALL = ["id", "anonymous_id", "user_id", "received_at"];

export const presetScenarios = (warehouse: TestWarehouse) =>
  describe("presets", () => {
    test("gmail: one event for two mailboxes' copies, people apart, and one group per company @tour", async () => {
      const mail = { preset: "gmail", table: "mail", more_public_domains: ["ISP.test"] };
      const project = await Project.create(warehouse, { sources: { mail } });
      await createTable(project, "mail", ["_raw_record", "_account", "_ingested_at"]);
      const deliver = (n: number, _account: string, ...records: string[]) =>
        project.insert(
          "mail",
          records.map((_raw_record) => ({ _raw_record, _account, _ingested_at: day(n) })),
        );
      const headers = {
        "Message-ID": "<m1>",
        From: '"Doe, Jane" <Jane@Acme.test>',
        To: "o'neil@gmail.com, bo@www.acme.test",
      };
      const sent = message("a1", { ...headers, Bcc: "cy@isp.test" });
      await deliver(1, "jane", sent, sent, "{");
      expect((await incremental(project)).warnings).toEqual([expect.stringContaining("malformed_json")]);
      const older = message("a2", { From: "J <jane@acme.test>" }, { internalDate: "1600000000000" });
      await deliver(2, "bo", message("a1", headers, { internalDate: "1700000002000" }), older);
      await incremental(project);

      const [bo, cy, jane, pat] = ["bo@www.acme.test", "cy@isp.test", "jane@acme.test", "o'neil@gmail.com"].map(
        (email) => `email:${email}`,
      );
      const acme = "domain:acme.test";
      await expectProfiles(project, {
        people: [[bo], [cy], [jane], [pat]],
        groups: [[acme]],
        events: [
          "mail | <m1> | message sent | 2023-11-14T22:13:22.000000Z",
          "mail | bo a2 | message sent | 2020-09-13T12:26:40.000000Z",
        ],
        participants: [
          `<m1> | ${acme} | recipient`,
          `<m1> | ${acme} | sender`,
          `<m1> | ${bo} | recipient`,
          `<m1> | ${cy} | bcced`,
          `<m1> | ${jane} | sender`,
          `<m1> | ${pat} | recipient`,
          `bo a2 | ${acme} | sender`,
          `bo a2 | ${jane} | sender`,
        ],
        traits: [
          `${acme} | domain | acme.test`,
          `${jane} | name | Doe, Jane`,
          ...[bo, cy, jane, pat].map((id) => `${id} | email | ${id.slice(6)}`),
        ].sort(),
        members: [`${bo} | membership | ${acme}`, `${jane} | membership | ${acme}`],
        rejected: ["mail | malformed_json | {"],
      });
    });

    test("google_calendar: the latest version wins, and a cancelled stub withdraws its event", {
      tags: "slow",
    }, async () => {
      const cal = {
        preset: "google_calendar",
        table: "cal",
        public_domains: ["acme.test"],
        internal_domains: ["acme.test"],
      };
      const project = await Project.create(warehouse, { sources: { cal } });
      await createTable(project, "texts", ["doc", "_ingested_at"]);
      const attendees = [{ email: "bo@gmail.com" }, { email: "r@resource.calendar.google.com" }];
      await project.insert("texts", [
        { doc: meeting("a", { attendees: [{ email: "cy@acme.test" }] }), _ingested_at: day(1) },
        { doc: meeting("b"), _ingested_at: day(1) },
        { doc: meeting("a", { attendees, start: { date: "2024-03-09" } }), _ingested_at: day(2) },
        { doc: '{"id":"b","status":"cancelled"}', _ingested_at: day(2) },
      ]);
      await project.execute(
        sql`CREATE TABLE ${ownTable("cal")} AS SELECT ${parseJson(sql`doc`)} AS _raw_record, _ingested_at FROM ${ownTable("texts")}`,
      );
      await incremental(project, { until: day(1) });
      expect(await project.count("nexus_events", "event_name = 'internal_meeting'")).toBe(2);
      await incremental(project);

      const [ada, bo, firm] = ["email:ada@acme.test", "email:bo@gmail.com", "domain:gmail.com"];
      await expectProfiles(project, {
        people: [[ada], [bo], ["email:cy@acme.test"]],
        groups: [[firm]],
        events: [`cal | a@google.com | external_meeting | ${day(69)}`],
        participants: [`${firm} | attendee`, `${ada} | organizer`, `${bo} | attendee`].map(
          (row) => `a@google.com | ${row}`,
        ),
        traits: [`${firm} | domain | gmail.com`, `${ada} | email | ada@acme.test`, `${bo} | email | bo@gmail.com`],
        members: [`${bo} | membership | ${firm}`],
      });
    });

    test("segment: each table that exists has its own watermark", { tags: "slow" }, async () => {
      const { project } = await segmentProject(warehouse);
      await createTable(project, "identifies", [...CALL, "email", "name", "timestamp", "uuid_ts"]);
      await createTable(project, "tracks", [...CALL, "event_text", "event"]);
      await createTable(project, "_groups", [...CALL, "group_id", "email", "name", "uuid_ts", "loaded_at"]);
      await project.insert("identifies", [
        {
          id: "i1",
          anonymous_id: "a1",
          user_id: "u1",
          email: "Ada@x.test",
          name: "Ada",
          timestamp: day(3),
          received_at: day(1),
          uuid_ts: day(20),
        },
      ]);
      await project.insert("tracks", [
        { id: "t1", anonymous_id: "a2", event_text: "Order Done", event: "order_done", received_at: day(9) },
      ]);
      const firm = { group_id: "g1", email: "info@firm.test", name: "Firm", uuid_ts: day(5), loaded_at: day(4) };
      await project.insert("_groups", [
        { id: "g1", user_id: "u1", ...firm },
        { id: "g2", user_id: "u2", ...firm },
      ]);
      expect((await incremental(project)).warnings).toEqual([
        expect.stringContaining("no table pages, screens, aliases."),
      ]);

      await createTable(project, "aliases", [...CALL, "previous_id", "uuid_ts"]);
      await project.insert("aliases", [
        { id: "l1", anonymous_id: "a2", previous_id: "a2", user_id: "u1", uuid_ts: day(2) },
        { id: "l2", previous_id: "u2", user_id: "u3", uuid_ts: day(2) },
      ]);
      await project.insert("tracks", [
        { id: "late", event: "slug", anonymous_id: "a3", user_id: "u3", received_at: day(7) },
      ]);
      expect((await incremental(project, { select: ["app"] })).warnings).toEqual([]);

      expect((await project.nexus().status()).sources.map(({ name, watermark }) => [name, watermark])).toEqual([
        ["app.identifies", day(20)],
        ["app.tracks", day(9)],
        ["app.aliases", day(2)],
        ["app._groups", day(4)],
      ]);
      const [ada, other, group] = ["anonymous_id:a1", "anonymous_id:a3", "group_id:g1"];
      await expectProfiles(project, {
        people: [
          [ada, "anonymous_id:a2", "email:ada@x.test", "user_id:u1"],
          [other, "anonymous_id:u2", "user_id:u2", "user_id:u3"],
        ],
        groups: [[group]],
        events: [
          `app | g1 | group joined | ${day(4)}`,
          `app | g2 | group joined | ${day(4)}`,
          `app | i1 | user identified | ${day(3)}`,
          `app | l1 | user aliased | ${day(2)}`,
          `app | l2 | user aliased | ${day(2)}`,
          `app | late | slug | ${day(7)}`,
          `app | t1 | order done | ${day(9)}`,
        ],
        participants: [
          ...["g1", "i1", "l1", "t1"].map((id) => `${id} | ${ada} | `),
          ...["g2", "l2", "late"].map((id) => `${id} | ${other} | `),
          ...["g1", "g2"].map((id) => `${id} | ${group} | `),
        ].sort(),
        traits: [`${ada} | email | Ada@x.test`, `${ada} | name | Ada`, `${group} | name | Firm`],
        members: [`${ada} | membership | ${group}`, `${other} | membership | ${group}`],
      });

      await project.execute("DROP TABLE {tracks}");
      await expect(incremental(project)).rejects.toMatchObject({
        code: "source_unreadable",
        message: expect.stringContaining("app.tracks"),
      });
    });

    test("segment: an undo takes back all its tables", { tags: "slow" }, async () => {
      const { project, configure } = await segmentProject(warehouse);
      const tables = ["identifies", "tracks"];
      configure({ tables });
      for (const table of tables) await createTable(project, table, CALL);
      const call = (table: string, id: string, anonymous_id: string, on: number) =>
        project.insert(table, [{ id, anonymous_id, user_id: "u1", received_at: day(on) }]);
      await call("identifies", "i1", "a1", 1);
      await incremental(project);
      const before = await profiles(project);
      await call("identifies", "i2", "a2", 2);
      await call("tracks", "t1", "a3", 2);
      const { run_id } = await incremental(project);
      expect(await project.nexus().undo(run_id, { yes: true, select: ["app"] })).toMatchObject({ removed: 2 });
      expect(await profiles(project)).toEqual(before);
    });

    test("segment: the user's own identifiers, and what it refuses", async () => {
      const { project, configure } = await segmentProject(warehouse);
      await expect(incremental(project)).rejects.toThrow("shows no table identifies");
      await createTable(project, "identifies", [...CALL, "phone"]);
      await createTable(project, "pages", [...CALL, "phone", "context_device_id"]);
      await project.insert("identifies", [
        { id: "i1", anonymous_id: "a1", user_id: "u1", phone: "555-0100", received_at: day(1) },
      ]);
      await project.insert("pages", [
        { id: "p1", user_id: "u2", phone: "555-0100", context_device_id: "d1", received_at: day(1) },
      ]);
      await expect(incremental(configure({ identifiers: ["user_id", "fone"] }))).rejects.toThrow("no column fone");
      await expect(incremental(configure({ tables: ["pages", "screens"] }))).rejects.toThrow("app.screens");
      await expect(incremental(configure({ schema: "nowhere" }))).rejects.toMatchObject({ code: "source_unreadable" });
      await expect(async () => incremental(configure({ internal_domains: ["x.test"] }))).rejects.toThrow(
        "only with preset: google_calendar",
      );

      await incremental(
        configure({
          identifiers: ["user_id", "phone", "context_device_id"],
          traits: [{ column: "phone", name: "tel" }],
        }),
      );
      expect((await profiles(project)).traits).toEqual(["phone:5550100 | tel | 555-0100"]);
      expect(await project.groups()).toEqual([
        ["context_device_id:d1", "user_id:u2"],
        ["phone:5550100", "user_id:u1"],
      ]);
      await expect(incremental(configure())).rejects.toThrow("sources.app was");
    });

    test("snowplow: a NULL load time is refused until a column stands in, and network_userid does not link", {
      tags: "slow",
    }, async () => {
      const web = { preset: "snowplow", table: "events", traits: ["geo_city"] };
      const project = await Project.create(warehouse, { sources: { web } });
      await createTable(project, "events", [
        "event_id",
        "user_id",
        "domain_userid",
        "network_userid",
        "event",
        "geo_city",
        "collector_tstamp",
        "load_tstamp",
      ]);
      const event = (n: number, collector_tstamp, load_tstamp = null) => ({
        event_id: `e${n}`,
        event: "page_view",
        geo_city: n === 1 ? "Leeds" : null,
        user_id: `u${n}`,
        domain_userid: `d${n}`,
        network_userid: "n",
        collector_tstamp,
        load_tstamp,
      });
      await project.insert("events", [event(1, day(1), day(10))]);
      await incremental(project);
      await project.insert("events", [event(2, day(1))]);
      await expect(incremental(project)).rejects.toMatchObject({
        code: "null_stamp",
        suggestions: expect.arrayContaining([expect.stringContaining("ingested_at_fallback: collector_tstamp")]),
      });

      project.configure({ sources: { web: { ...web, ingested_at_fallback: "collector_tstamp" } } });
      await incremental(project);
      await project.insert("events", [event(3, day(8)), event(4, day(1), day(11))]);
      expect((await incremental(project)).rows_read).toBe(3);
      await expectProfiles(project, {
        people: [1, 2, 3, 4].map((n) => [`domain_userid:d${n}`, `user_id:u${n}`]),
        events: [1, 1, 8, 1].map((at, i) => `web | e${i + 1} | page_view | ${day(at)}`),
        participants: [1, 2, 3, 4].map((n) => `e${n} | domain_userid:d${n} | `),
        traits: ["domain_userid:d1 | geo_city | Leeds"],
      });
    });
  });
