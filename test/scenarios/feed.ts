import { describe, expect, test } from "vitest";
import { Consumer } from "../support/consumer.js";
import { day, incremental } from "../support/project.js";
import { expectSound, loaded, tablesHolding, yes } from "../support/surgery.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { fault } from "../support/world.js";

const CONFIG = {
  sources: { web: { table: "web", identifiers: ["user_id", "device"], traits: ["plan"] } },
  facts: { orders: { table: "orders", key: "id", match: ["user_id"] } },
  metrics: { spent: { fact: "orders", sum: "amount" } },
};

export const feedScenarios = (warehouse: TestWarehouse) =>
  describe("the feed of profiles", () => {
    /** A visit is a user, a device, a plan and a time. */
    async function shop(visits: unknown[][], config = {}) {
      const tables = { web: ["user_id device plan occurred_at", ...visits], orders: ["id user_id amount"] } as any;
      const { project, load } = await loaded(warehouse, { ...CONFIG, ...config }, tables);
      const consumer = new Consumer(project);
      await consumer.follow();
      let today = 1;
      const absorb = (table: string, ...rows: unknown[][]) =>
        load(table, ++today, ...rows).then(() => incremental(project));
      return { project, consumer, absorb };
    }

    test("has each entity whose row changed, whatever changed it, and no other", { tags: "slow" }, async () => {
      const { project, consumer, absorb } = await shop([
        ["ann", "a", "free"],
        ["bob", "b", "legacy"],
        [null, "c"],
      ]);
      await absorb("web", ["ann", "a", "pro"]);
      expect(await consumer.follow()).toMatchObject([{ op: "upsert", profile: { plan: "pro", updated_run_id: 2 } }]);
      await absorb("orders", ["o1", "bob", 30]);
      expect(await consumer.ops()).toEqual(["upsert"]);
      await absorb("orders", ["o1", "ann", 25]);
      expect(await consumer.ops()).toEqual(["upsert", "upsert"]);
      const { run_id } = await absorb("web", ["ann", "c"]);
      expect(await consumer.ops()).toEqual(["upsert", "merged"]);
      await project.nexus().undo(run_id, yes);
      expect(await consumer.ops()).toEqual(["upsert", "upsert"]);
      await project.nexus().forget("user_id:bob", { ...yes, wholeEntity: true });
      expect(await consumer.ops()).toEqual(["removed"]);
      expect(await tablesHolding(project, "legacy")).toEqual([]);
      await project.nexus().repair("orders");
      expect(await consumer.ops()).toEqual([]);
      await incremental(project.configure({ metrics: { orders: { fact: "orders", count: true } } }));
      expect(await consumer.ops()).toEqual(["upsert", "upsert"]);
      await expectSound(project);
    });

    test("a forgotten person is removed, and not merged into the next user of her tablet", {
      tags: "slow",
    }, async () => {
      const { project, consumer } = await shop(
        [
          ["ann", "tablet", null, day(1)],
          ["bob", "tablet", null, day(2)],
        ],
        { identifiers: { user_id: { max_per_entity: 1 } } },
      );
      const [ann, bob] = [await project.idOf("user_id:ann"), await project.idOf("user_id:bob")];
      const nexus = project.nexus();
      expect(await nexus.forget("user_id:ann", { ...yes, wholeEntity: true })).toMatchObject({
        merged: 0,
        entities: 1,
      });
      expect(await project.idOf("device:tablet")).toBe(bob);
      expect((await consumer.follow()).filter(({ entity_id }) => entity_id === ann)).toMatchObject([{ op: "removed" }]);
      expect((await nexus.changes(1)).changes.map(({ kind }) => kind).sort()).toEqual(["removed", "split"]);
      await expect(nexus.lookup(ann)).rejects.toMatchObject(fault("not_found", /No entity has the id/));
      await expectSound(project);
    });

    test("names the last heir of a chain of merges, to a consumer that skips runs and a refresh", {
      tags: "slow",
    }, async () => {
      const { project, consumer, absorb } = await shop([
        [null, "a"],
        ["u", "b"],
        ["v", "c"],
        ["v", "d"],
        ["v", "e"],
        ["w", null],
      ]);
      const [first, second, last] = await Promise.all(
        ["device:a", "device:b", "device:c"].map((key) => project.idOf(key)),
      );
      await absorb("web", ["u", "a"]);
      await absorb("web", ["v", "b"]);
      const merges = (await consumer.follow()).filter(({ op }) => op === "merged");
      expect(Object.fromEntries(merges.map((one) => [one.entity_id, one.merged_into]))).toEqual({
        [first]: last,
        [second]: last,
      });

      await project.nexus().fullRefresh({ epoch: true, keepIds: true });
      expect(await consumer.ops(), "a refresh that changes nothing").toEqual([]);
      await project.execute("DELETE FROM {web} WHERE user_id = 'w'");
      await project.nexus().fullRefresh({ epoch: true });
      expect((await consumer.ops()).sort()).toEqual(["merged", "removed", "upsert"]);
    });

    test("has the user who loses a visit to another's late sign-in @tour", async () => {
      const { project, consumer, absorb } = await shop(
        [
          ["ann", "tablet", "own", day(1, "01:00:00")],
          ["bob", "tablet", null, day(1, "02:00:00")],
          [null, "tablet", "seen", day(1, "09:00:00")],
          ["cy", "tablet", null, day(1, "20:00:00")],
        ],
        { priority: ["user_id"], identifiers: { user_id: { max_per_entity: 1 } } },
      );
      await absorb("web", ["cy", "tablet", null, day(1, "08:00:00")]);
      const plans = (await consumer.follow()).map(({ entity_id, profile }) => [entity_id, profile.plan]);
      expect(Object.fromEntries(plans)).toEqual({
        [await project.idOf("user_id:bob")]: null,
        [await project.idOf("user_id:cy")]: "seen",
      });
    });

    test("refuses a cursor from before its table was lost", { tags: "slow" }, async () => {
      const { project, consumer } = await shop([["ann", "a", "free"]]);
      await project.execute("DELETE FROM {nexus_profiles} WHERE part = 'trait'");
      await expect(consumer.follow()).rejects.toMatchObject({ code: "state_damaged" });
      await project.nexus().fullRefresh({ epoch: true, keepIds: true });
      await expect(consumer.follow()).rejects.toMatchObject(fault("cursor_lost", /start with run 2/, /--since 0/));
      expect(await new Consumer(project).ops()).toEqual(["upsert"]);
    });
  });
