import { describe, expect, test } from "vitest";
import { mint } from "../support/model.js";
import { day, incremental, Project } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { World } from "../support/world.js";

const PROFILE_TABLES = {
  nexus_events: ["source", "event_id", "event_name", "occurred_at"],
  nexus_entity_participants: ["event_id", "entity_id", "role", "occurred_at"],
  nexus_resolved_entity_traits: ["entity_id", "trait_name", "trait_value", "occurred_at"],
  nexus_relationships: [
    "entity_a_id",
    "entity_b_id",
    "relationship_type",
    "is_active",
    "established_at",
    "last_updated_at",
  ],
};

const read = (project: Project, table: keyof typeof PROFILE_TABLES, where?: string) =>
  project.read(table, PROFILE_TABLES[table], where);
const texts = (...names: string[]) => Object.fromEntries(names.map((name) => [name, "text" as const]));
const TIMES = { occurred_at: "timestamp", _ingested_at: "timestamp" } as const;

async function site(warehouse: TestWarehouse) {
  const web = {
    table: "web",
    identifiers: ["cookie", "email", { column: "company", type: "domain", entity: "group" }],
    traits: ["plan", { column: "company_name", name: "name", entity: "group" }],
    relationships: [{ type: "membership", from: { entity: "person" }, to: { entity: "group" }, is_active: "employed" }],
  };
  const project = await Project.create(warehouse, { sources: { web } });
  await project.createTable("web", {
    ...texts("event_id", "event_name", "cookie", "email", "company", "company_name", "plan", "employed"),
    ...TIMES,
  });
  const load = async (stamp: number, ...rows: Record<string, unknown>[]) => {
    await project.insert(
      "web",
      rows.map((row) => ({ ...row, _ingested_at: day(stamp) })),
    );
    return incremental(project);
  };
  return { project, load };
}

export const profileScenarios = (warehouse: TestWarehouse) =>
  describe("profiles", () => {
    const [ada, acme] = [mint("cookie:c1"), mint("domain:x.test", "group")];

    test("profiles follow merges, traits follow business time, and lookup shows them @tour", async () => {
      const { project, load } = await site(warehouse);
      await load(
        20,
        {
          event_id: "e1",
          event_name: "signup",
          cookie: "c1",
          email: "ada@x.test",
          company: "x.test",
          company_name: "X",
          plan: "pro",
          occurred_at: day(5),
        },
        { event_id: "e2", cookie: "c2", company: "x.test", employed: "false", plan: " ", occurred_at: day(6) },
        { event_id: "nobody", event_name: "ping", plan: "lost", occurred_at: day(7) },
      );
      await load(21, {
        event_id: "e3",
        cookie: "c2",
        email: "ada@x.test",
        plan: "free",
        occurred_at: day(1),
      });

      expect(
        await project.read("nexus_entities", ["entity_id", "plan", "name", "first_seen_at", "last_seen_at"]),
      ).toEqual([
        [acme, null, "X", day(5), day(6)],
        [ada, "pro", null, day(1), day(6)],
      ]);
      expect(await read(project, "nexus_relationships")).toEqual([[ada, acme, "membership", "false", day(5), day(6)]]);
      expect((await read(project, "nexus_entity_participants")).map(([event, id]) => [event, id])).toEqual([
        ["e1", acme],
        ["e1", ada],
        ["e2", acme],
        ["e2", ada],
        ["e3", ada],
      ]);
      expect(await project.count("nexus_events")).toBe(4);
      expect(await project.nexus().lookup("cookie:c2")).toMatchObject({
        traits: [{ name: "plan", value: "pro", occurred_at: day(5) }],
        relationships: [{ type: "membership", entity_b_id: acme, is_active: false }],
        recent_events: [{ event_id: "e2" }, { event_id: "e1", event_name: "signup" }, { event_id: "e3" }],
      });
    });

    test("a re-synced record replaces its earlier version, as a full refresh has it", { tags: "slow" }, async () => {
      const { project, load } = await site(warehouse);
      const first = {
        event_id: "e",
        event_name: "draft",
        cookie: "c1",
        company: "x.test",
        plan: "pro",
        occurred_at: day(1),
      };
      await load(10, first, first);
      await load(11, { event_id: "e", event_name: "final", cookie: "c1", occurred_at: day(2) });
      const expected = [[["web", "e", "final", day(2)]], [["e", ada, null, day(2)]], [], []];
      const all = async () => {
        const tables = [];
        for (const table of Object.keys(PROFILE_TABLES))
          tables.push(await read(project, table as keyof typeof PROFILE_TABLES));
        return tables;
      };
      expect(await all()).toEqual(expected);
      await project.nexus().fullRefresh({ epoch: true });
      expect(await all()).toEqual(expected);
      await load(12, first);
      expect(await read(project, "nexus_resolved_entity_traits")).toEqual([[ada, "plan", "pro", day(1)]]);
      await load(13, { event_id: "null", cookie: "c2", plan: "two" });
      await load(14, { event_id: "null", cookie: "c3", plan: "three" });
      await load(15, { cookie: "c3" });
      expect(await project.count("nexus_resolved_entity_traits")).toBe(3);
    });

    test("a long-form source names its tables of events, traits and declarations", { tags: "slow" }, async () => {
      const world = await World.create(warehouse);
      const ends = ["a", "b"].flatMap((end) => [
        `entity_${end}_type`,
        `entity_${end}_identifier_type`,
        `entity_${end}_identifier`,
      ]);
      await world.createTable("evs", { ...texts("event_id", "event_name"), ...TIMES });
      await world.createTable("trs", {
        ...texts("entity_type", "identifier_type", "identifier_value", "trait_name", "trait_value"),
        ...TIMES,
      });
      await world.createTable("rels", { ...texts("relationship_type", ...ends), is_active: "boolean", ...TIMES });
      world.configure({
        sources: {
          src: { table: "src", events_table: "evs", traits_table: "trs", relationships_table: { table: "rels" } },
        },
      });
      const at = { occurred_at: day(1), _ingested_at: day(1) };
      const trait = (trait_name, trait_value) => ({
        entity_type: "person",
        identifier_type: "email",
        identifier_value: " A@x.test",
        trait_name,
        trait_value,
        ...at,
      });
      const names = ["plan", "Plan", "entity_id", "select", 'a"b; --', "Größe", "名前"];
      await world.insert("trs", [
        ...names.map((name) => trait(name, `${name}!`)),
        trait("tie", "b"),
        trait("tie", "a"),
        trait(null, "nameless"),
      ]);
      await world.insert("evs", [{ event_id: "e1", event_name: "call", ...at }]);
      const declared = ["person", "email", "a@x.test", "person", "id", "b"];
      await world.insert("rels", [
        {
          relationship_type: "knows",
          ...Object.fromEntries(ends.map((name, i) => [name, declared[i]])),
          is_active: true,
          ...at,
        },
      ]);
      // The traits come first, and attach in the run that learns their identifier.
      expect((await incremental(world)).warnings).toEqual([
        expect.stringMatching(/src: 1 record went to nexus_rejected_rows/),
      ]);
      await world.deliver([["email:a@x.test"], ["id:b"]]);
      await incremental(world);

      const a = mint("email:a@x.test");
      expect(await read(world, "nexus_events")).toEqual([
        ["src", "e1", "call", day(1)],
        ["src", "e2", null, day(0)],
      ]);
      expect(await read(world, "nexus_relationships")).toEqual([[a, mint("id:b"), "knows", "true", day(1), day(1)]]);
      expect(
        await world.read(
          "nexus_entities",
          ["plan", "plan_2", "entity_id_2", "a_b", "gro_e", "x", "tie"],
          `entity_id = '${a}'`,
        ),
      ).toEqual([["plan!", "Plan!", "entity_id!", 'a"b; --!', "Größe!", "名前!", "a"]]);
      const [[reason, payload]] = await world.read("nexus_rejected_rows", ["reason", "payload"]);
      expect([reason, JSON.parse(payload).trait_value]).toEqual(["malformed", "nameless"]);

      await world.insert("trs", [{ ...trait("late", "yes"), _ingested_at: day(-5) }]);
      expect((await world.nexus().doctor()).findings).toMatchObject([
        { code: "behind_watermark", source: "src.traits" },
      ]);
      await world.nexus().repair("src");
      expect(await world.count("nexus_resolved_entity_traits", "trait_name = 'late'")).toBe(1);
    });
  });
