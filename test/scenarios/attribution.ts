import { describe, expect, test } from "vitest";
import { day, incremental, Project } from "../support/project.js";
import { expectSound, loaded, throughReplays, yes } from "../support/surgery.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { World } from "../support/world.js";

const at = (time: string) => day(0, `${time}:00`);
const POLICY = {
  priority: ["user_id", "email", "device"],
  identifiers: { user_id: { max_per_entity: 1 }, card: { temporal: true } },
};

/** Ann signs in on the tablet in the morning, and Bob at noon. */
const home = (warehouse: TestWarehouse, ...more: unknown[][]) =>
  loaded(
    warehouse,
    {
      ...POLICY,
      sources: { web: { table: "web", identifiers: ["user_id", "email", "device", "card"], traits: ["page"] } },
      facts: { orders: { table: "orders", key: "id", occurred_at: "ordered_at", match: ["email", "card"] } },
    },
    {
      web: [
        "event_id occurred_at device page user_id email card",
        ["a", at("01:00"), "tablet", "a"],
        ["b", at("09:00"), "tablet", "b", "ann", "ann@x.test"],
        ["c", at("11:29"), "tablet", "c"],
        ["d", at("11:30"), "tablet", "d"],
        ["e", at("12:00"), "tablet", "e", "bob", null, "7"],
        ["f", at("20:00"), "tablet", "f"],
        ...more,
      ],
      orders: ["id ordered_at email card", ["o1", at("13:00"), null, "7"], ["o2", at("13:00"), "ann@x.test"]],
    },
  );

/** Each row of a view as `event user how`, or the like. An entity with no user shows as `-`. */
async function byUser(project: Project, view: string, first: string, ...rest: string[]) {
  const users = new Map(
    [...(await project.mapping())].flatMap(([key, id]) => (key.includes(" user_id:") ? [[id, key.split(":")[1]]] : [])),
  );
  const rows = await project.read(view, [first, "entity_id", ...rest]);
  return rows.map(([name, id, ...cells]) => [name, users.get(id) ?? "-", ...cells].join(" ")).sort();
}
const events = (project: Project) => byUser(project, "nexus_entity_participants", "event_id", "attributed_by");
const traits = (project: Project) => byUser(project, "nexus_resolved_entity_traits", "trait_value");

export const attributionScenarios = (warehouse: TestWarehouse) =>
  describe("shared devices", () => {
    test("events, traits and cards go by the sign-ins around them @tour", async () => {
      const { project } = await home(warehouse);
      expect(await events(project)).toEqual([
        "a ann next",
        "b ann own",
        "c ann previous",
        "d bob next",
        "e bob own",
        "f bob previous",
      ]);
      expect(await traits(project)).toEqual(["c ann", "f bob"]);
      expect(await byUser(project, "nexus_entities", "page", "first_seen_at", "last_seen_at")).toEqual([
        `c ann ${at("01:00")} ${at("11:29")}`,
        `f bob ${at("11:30")} ${at("20:00")}`,
      ]);
      expect(await byUser(project, "nexus_fact_orders", "id")).toEqual(["o1 bob", "o2 ann"]);
      const bob = await project.nexus().lookup("user_id:bob", { all: true });
      expect(bob.recent_events.map(({ event_id }) => event_id)).toEqual(["f", "e", "d"]);
      expect(bob.trait_history.map(({ value }) => value)).toEqual(["d", "e", "f"]);
      expect((await project.nexus().lookup("user_id:ann")).traits).toMatchObject([{ value: "c" }]);
    });

    test("a later sign-in and a new window apply to the rows that are stored", { tags: "slow" }, async () => {
      const { project, load } = await home(warehouse);
      await load("web", 2, ["g", at("20:00"), "tablet", null, "ann"]);
      await incremental(project);
      expect(await events(project)).toContain("f ann next");
      expect(await incremental(project.configure({ attribution_window: "31m" }))).toMatchObject({
        rows_read: 0,
      });
      expect(await events(project)).toContain("c bob next");
      expect((await project.nexus().doctor()).findings).toEqual([]);
    });

    test("a trait that names the shared device goes by its time", async () => {
      const world = await World.create(warehouse, POLICY);
      const columns = ["entity_type", "identifier_type", "identifier_value", "trait_name", "trait_value"];
      await world.createTable("said", {
        ...Object.fromEntries(columns.map((name) => [name, "text" as const])),
        occurred_at: "timestamp",
        _ingested_at: "timestamp",
      });
      const said = {
        entity_type: "person",
        identifier_type: "device",
        identifier_value: "tablet",
        trait_name: "page",
        _ingested_at: day(1),
      };
      await world.insert(
        "said",
        ["10:00", "13:00"].map((time) => ({ ...said, trait_value: time, occurred_at: at(time) })),
      );
      await world.deliver([["user_id:ann", "device:tablet"]], { occurred: at("09:00") });
      await world.deliver([["user_id:bob", "device:tablet"]], { occurred: at("12:00") });
      await incremental(world.configure({ sources: { src: { table: "src", traits_table: "said" } } }));
      expect(await traits(world)).toEqual(["10:00 ann", "13:00 bob"]);
    });

    test("a row with two user ids takes no other row from the second, and never passes to him", {
      tags: "slow",
    }, async () => {
      const { project, load } = await home(warehouse, ["g", at("21:00"), "phone", "g", "bob"]);
      await project.createTable("pairs", { event_id: "text", one: "text", other: "text", _ingested_at: "timestamp" });
      await project.insert("pairs", [{ event_id: "p", one: "ann", other: "bob", _ingested_at: day(1) }]);
      const identifiers = ["one", "other"].map((column) => ({ column, type: "user_id" }));
      await load("web", 2, ["h", at("12:00"), "tablet", null, "ann"]);
      await incremental(
        project.configure({ sources: { ...project.config.sources, pairs: { table: "pairs", identifiers } } }),
      );
      const bobs = ["d bob next", "e bob own", "f bob previous", "g bob own"];
      const ofBob = async () => (await events(project)).filter((row) => row.includes("bob"));
      expect(await ofBob()).toEqual(bobs);
      await project.nexus().forget("user_id:ann", yes);
      expect(await ofBob()).toEqual(bobs);
    });

    for (const [gone, stays, theirs] of [
      ["ann", "bob", ["d bob next", "e bob own", "f bob previous"]],
      ["bob", "ann", ["a ann next", "b ann own", "c ann previous"]],
    ] as const) {
      test(`when ${gone} is erased whole, ${stays} neither loses nor gains a row`, { tags: "slow" }, async () => {
        const { project } = await home(warehouse);
        const id = await project.idOf(`user_id:${stays}`);
        const result = await project.nexus().forget(`user_id:${gone}`, { ...yes, wholeEntity: true });
        expect(result.warnings.join()).toMatch(/These stay.*device:tablet/);
        await throughReplays(project, ["web"], async () => {
          expect(await events(project)).toEqual(theirs);
          expect(await traits(project)).toEqual([`${theirs[2][0]} ${stays}`]);
          expect(await project.idOf(`user_id:${stays}`)).toBe(id);
          const stored = await project.read("nexus_profile_records", ["content"], "kind = 'trait'");
          expect(stored.flat()).toEqual(theirs.map(([page]) => page));
        });
      });
    }

    test("a lift and a repair bring back what was hers by a sign-in", { tags: "slow" }, async () => {
      const { project } = await home(warehouse);
      const before = [await events(project), await traits(project)];
      await project.nexus().forget("user_id:bob", { ...yes, wholeEntity: true });
      await project.nexus().lift({ identifier: "user_id:bob" }, yes);
      await project.nexus().repair("web");
      expect([await events(project), await traits(project)]).toEqual(before);
    });

    test("what is left of a forgotten user stays apart from the one who shared her device", {
      tags: "slow",
    }, async () => {
      const { project } = await home(warehouse);
      const bob = await project.idOf("user_id:bob");
      const result = await project.nexus().forget("user_id:ann", yes);
      expect(result.warnings.join()).toMatch(/email:ann@x.test and user_id:bob/);
      await throughReplays(project, ["web"], async () => {
        expect(await project.groups()).toEqual([["device:tablet", "user_id:bob"], ["email:ann@x.test"]]);
        expect((await events(project)).filter((row) => row.includes("bob"))).toEqual([
          "d bob next",
          "e bob own",
          "f bob previous",
        ]);
        expect(await byUser(project, "nexus_fact_orders", "id")).toEqual(["o1 bob", "o2 -"]);
        expect(await project.idOf("user_id:bob")).toBe(bob);
      });
      await expectSound(project);
    });
  });
