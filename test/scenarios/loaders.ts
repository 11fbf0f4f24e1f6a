import { describe, expect, test } from "vitest";
import { onDay } from "../support/crm.js";
import { day, incremental, Project } from "../support/project.js";
import { loaded, traitValues } from "../support/surgery.js";
import type { TestWarehouse } from "../support/warehouse.js";

const UNAVAILABLE = "__debezium_unavailable_value";

/** The same rows as a keyed source and as a fact. */
async function both(warehouse: TestWarehouse, keys: object, header: string, ...rows: unknown[][]) {
  const feed = { table: "feed", key: "id", ...keys };
  const { project, load } = await loaded(
    warehouse,
    {
      sources: { users: { ...feed, identifiers: [{ column: "id", type: "row" }], traits: ["plan"] } },
      facts: { orders: feed },
    },
    { feed: [header, ...rows] },
  );
  return {
    project,
    load: (on: number, ...later: unknown[][]) => load("feed", on, ...later),
    absorb: (on: number, ...later: unknown[][]) => load("feed", on, ...later).then(() => incremental(project)),
    expectPlans: async (expected: Record<string, string>) => {
      const traits = new Map(
        (await project.read("nexus_resolved_entity_traits", ["entity_id", "trait_value"])) as [string, string][],
      );
      const records = [...(await project.mapping())].map(([key, id]) => [
        key.replace("person row:", ""),
        traits.get(id) ?? null,
      ]);
      expect(Object.fromEntries(records), "the source").toEqual(expected);
      expect(Object.fromEntries(await project.read("nexus_fact_orders", ["id", "plan"])), "the fact").toEqual(expected);
    },
  };
}

export const loaderScenarios = (warehouse: TestWarehouse) =>
  describe("changes as loaders send them", () => {
    test("a deletion beats a live row of its revision, unless that came later", { tags: "slow" }, async () => {
      const live = (id: string) => [id, "free", "7", null];
      const gone = (id: string) => [id, "free", "7", "true"];
      const keys = { revision: "seq", deleted: "gone" };
      const { project, load, absorb, expectPlans } = await both(
        warehouse,
        keys,
        "id plan seq gone",
        gone("tie"),
        live("tie"),
        live("soft"),
        gone("back"),
        live("bare"),
        live("late"),
      );
      expect((await absorb(3, gone("soft"), live("back"), ["bare", null, null, "D"], live("late"))).warnings).toEqual(
        [],
      );
      await load(2, gone("late"));
      for (const name of ["users", "orders"]) await project.nexus().repair(name, onDay(2));
      await expectPlans({ back: "free", late: "free" });
    });

    test("each way to say deleted, and to say no date, is read @tour", async () => {
      const deleted = ["D", "d", "delete", "Deleted", "TRUE", "1.0", "2024-01-05 10:00:00", "1704448800000"];
      const live = [
        "c",
        "u",
        "r",
        "INSERT",
        "",
        "\\N",
        "0",
        "NaT",
        "0000-00-00 00:00:00",
        "0001-01-01T00:00:00Z",
        "1900-01-01",
        "1970-01-01 01:00:00",
        "9999-12-31 23:59:59",
        "infinity",
      ];
      const rows = [...deleted, ...live].map((flag, at) => [`k${at}`, "free", flag]);
      const { absorb, expectPlans } = await both(warehouse, { deleted: "op" }, "id plan op", ...rows);
      await expectPlans(Object.fromEntries(rows.slice(deleted.length).map(([id]) => [id, "free"])));
      await expect(absorb(2, ["k", "free", "maybe"])).rejects.toMatchObject({
        code: "unreadable_flag",
        message: expect.stringContaining('"maybe"'),
      });
    });

    test("bookkeeping and ignored columns make no conflict, and a conflict names the others", {
      tags: "slow",
    }, async () => {
      const row = (plan: string, load: string) => ["a", plan, "1", load, load];
      const { absorb, expectPlans } = await both(
        warehouse,
        { revision: "seq", ignore: ["batch"] },
        "id plan seq _dlt_id batch",
        row("free", "1"),
      );
      expect((await absorb(2, row("free", "2"))).warnings).toEqual([]);
      expect((await absorb(3, row("pro", "3"))).warnings).toEqual(
        Array(2).fill(expect.stringMatching(/They differ in plan\./i)),
      );
      await expectPlans({ a: "free" });
    });

    test("Debezium's marker leaves the previous value, within a batch and across runs @tour", async () => {
      const { absorb, expectPlans } = await both(
        warehouse,
        { revision: "seq" },
        "id plan seq",
        ["a", "free", "1"],
        ["b", "pro", "1"],
        ["b", UNAVAILABLE, "2"],
        ["c", UNAVAILABLE, "1"],
      );
      await absorb(2, ["a", UNAVAILABLE, "2"], ["b", UNAVAILABLE, "3"]);
      await expectPlans({ a: "free", b: "pro", c: null });
    });

    test("a value that comes back is the latest, but not where the whole history is loaded again", {
      tags: "slow",
    }, async () => {
      const { absorb, expectPlans } = await both(warehouse, {}, "id plan", ["a", "free"], ["b", "free"]);
      await absorb(2, ["a", "pro"], ["b", "pro"]);
      await absorb(3, ["a", "free"], ["b", "free"], ["b", "pro"]);
      await expectPlans({ a: "free", b: "pro" });
    });

    test("so is a trait of a source with no key, and a card that returns to an earlier holder", {
      tags: "slow",
    }, async () => {
      const { project, load } = await loaded(
        warehouse,
        {
          identifiers: { card: { temporal: true } },
          sources: { web: { table: "web", identifiers: ["email", "card"], traits: ["plan"] } },
        },
        { web: ["email card plan", ["ann@x.test", "7", "free"]] },
      );
      await load("web", 2, ["ann@x.test", "7", "pro"]);
      await load("web", 10, ["bob@x.test", "7", null]);
      await incremental(project);
      await load("web", 20, ["ann@x.test", "7", "free"]);
      await incremental(project);
      expect(await traitValues(project)).toEqual(["free"]);
      const [ann, bob] = [await project.idOf("email:ann@x.test"), await project.idOf("email:bob@x.test")];
      for (const [on, holder] of [
        [5, ann],
        [15, bob],
        [25, ann],
      ] as const)
        expect(await project.nexus().resolve(["card:7"], { at: day(on) })).toEqual([holder]);
    });

    test("a relationship that is inactive has ended, and one that cannot be read draws a warning", {
      tags: "slow",
    }, async () => {
      const relationships = [
        { type: "membership", from: { entity: "person" }, to: { entity: "group" }, is_active: "state" },
      ];
      const { project, load } = await loaded(
        warehouse,
        {
          sources: {
            crm: { table: "crm", identifiers: ["email", { column: "team", entity: "group" }], relationships },
          },
        },
        { crm: ["email team state", ["ann@x.test", "t", "Inactive"]] },
      );
      await load("crm", 2, ["bob@x.test", "t", "active"], ["cy@x.test", "t", "paused"]);
      expect((await incremental(project)).warnings).toEqual([
        expect.stringMatching(/state says neither .* in 1 row, such as "paused"/i),
      ]);
      expect((await project.read("nexus_relationships", ["is_active"])).flat()).toEqual(["false", "true", "true"]);
    });

    test("Snowplow rows with one id are one event only where they share an identifier, and a clock years ahead freezes nothing", {
      tags: "slow",
    }, async () => {
      const project = await Project.create(warehouse, {
        sources: { app: { preset: "snowplow", table: "events", traits: ["name"] } },
      });
      const texts = ["event_id", "event_name", "user_id", "domain_userid", "name"].map((name) => [name, "text"]);
      await project.createTable("events", {
        ...Object.fromEntries(texts),
        derived_tstamp: "timestamp",
        load_tstamp: "timestamp",
      });
      const absorb = async (on: number, ...rows: string[]) => {
        const records = rows
          .map((row) => row.split(" "))
          .map(([event_id, user_id, name, time]) => ({
            event_id,
            user_id,
            name,
            event_name: name,
            derived_tstamp: time ?? day(on),
            load_tstamp: day(on),
          }));
        await project.insert("events", records);
        await incremental(project);
      };
      await absorb(1, "m1 u1 Ida", "m2 u3 Old", "m3 u4 Ahead 2087-01-01");
      await absorb(9, "m1 u2 Raj", "m2 u3 New", "m4 u4 Now");
      expect(await traitValues(project)).toEqual(["Ida", "New", "Now", "Raj"]);
      expect((await project.read("nexus_events", ["event_id", "event_name"])).map((row) => row.join(" "))).toEqual([
        "m1 Ida",
        "m1 Raj",
        "m2 New",
        "m3 Ahead",
        "m4 Now",
      ]);
      expect((await project.nexus().lookup("user_id:u1")).recent_events).toMatchObject([
        { event_id: "m1", event_name: "Ida" },
      ]);
      expect(await project.read("nexus_entities", ["last_seen_at"], "name = 'Now'")).toEqual([[day(9)]]);
    });
  });
