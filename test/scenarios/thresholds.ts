import { describe, expect, test } from "vitest";
import { day, incremental } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { fault, World } from "../support/world.js";

const times = <T>(count: number, make: (n: number) => T): T[] => Array.from({ length: count }, (_, n) => make(n));
const customers = (count: number) => times(count, (n) => [`user_id:u${n}`, `card:c${n}`]);
/** Each customer beside the next one's card. */
const shifted = (count: number) => times(count - 1, (n) => [`user_id:u${n}`, `card:c${n + 1}`]);
const exceeded = (message: RegExp, remedy?: RegExp) => ({
  ...fault("threshold_exceeded", message, remedy),
  exitCode: 2,
});

export const thresholdScenarios = (warehouse: TestWarehouse) =>
  describe("thresholds", () => {
    async function shop(count: number, config = {}) {
      const world = await World.create(warehouse, config, ["src", "crm"]);
      await world.deliver(customers(count));
      await incremental(world);
      return world.tick();
    }

    test("a load with shifted columns is refused and blamed, though another source is busier @tour", async () => {
      const world = await shop(5, { fail_if: { fused: 4, entity_size: 100 } });
      const before = await world.mapping();
      await world.deliver(shifted(5), { source: "crm" });
      await world.deliver(times(9, (n) => ["user_id:u0", `cookie:k${n}`]));

      const error = await incremental(world).catch((refused) => refused);
      expect(error).toMatchObject(exceeded(/would fuse 5/, /nexus run --incremental --select src$/));
      expect(error.message.split("\n")).toEqual([
        "This run would fuse 5 earlier entities into one, and fail_if.fused is 4.",
        "Most to blame: source crm (4 links, stamped 2024-01-02T00:00:00Z).",
        "No one identifier stands out. For example, crm:e6 links card:c1 and user_id:u0.",
        "Nothing was committed.",
      ]);
      expect(await world.mapping()).toEqual(before);
      expect((await world.nexus().status()).sources.find(({ name }) => name === "crm").pending_rows).toBe(8);

      const accepted = await incremental(world, { acceptThresholds: true });
      expect(accepted).toMatchObject({
        merged: 4,
        warnings: [expect.stringMatching(/^Run 2 fused 5 .*nexus undo 2$/)],
      });
    });

    test("a hub is named where an entity grows past its size, but not where a large one stands still", {
      tags: "slow",
    }, async () => {
      const world = await shop(2, { fail_if: { entity_size: 6 } });
      await world.deliver(times(6, (n) => ["device:kiosk", `user_id:k${n}`]));
      await expect(incremental(world)).rejects.toMatchObject(
        exceeded(
          /to 7 identifiers, and fail_if.entity_size is 6.*device:kiosk \(6 neighbours\)/s,
          /identifiers.device.blocked/,
        ),
      );
      await incremental(world, { acceptThresholds: true });
      await world.tick().deliver([["device:kiosk", "user_id:k1"], ...times(4, (n) => ["user_id:u0", `cookie:k${n}`])]);
      expect(await incremental(world)).toMatchObject({ accreted: 4, warnings: [] });
      expect(await world.nexus().fullRefresh()).toMatchObject({ warnings: [] });

      await world.tick().deliver([["device:kiosk", "user_id:k6"]]);
      expect((await incremental(world, { dryRun: true })).warnings).toEqual([
        expect.stringMatching(/to 8 identifiers.*refused without --accept-thresholds/),
      ]);
    });

    test("with no fail_if, a run that fuses more than 20 commits and warns", async () => {
      const world = await shop(21);
      await world.deliver(times(21, (n) => ["device:kiosk", `user_id:u${n}`]));
      expect(await incremental(world)).toMatchObject({
        merged: 20,
        warnings: [
          expect.stringMatching(/^Run 2 fused 21 .*device:kiosk \(21 neighbours\).*fail_if.fused.*nexus undo 2$/),
        ],
      });
    });

    test("a rebuild is held against the former mapping, and a device that changes hands merges nobody", {
      tags: "slow",
    }, async () => {
      const limit = { priority: ["user_id"], identifiers: { user_id: { max_per_entity: 1 } } };
      const world = await World.create(warehouse, { ...limit, fail_if: { fused: 1, merged: 1 } });
      await world.deliver([...customers(4), ["user_id:u0", "device:d"]]);
      await incremental(world);
      await world.tick().deliver([["user_id:u1", "device:d"]], { occurred: day(-9) });
      expect(await world.nexus().fullRefresh()).toMatchObject({ warnings: [] });
      world.configure({ fail_if: { fused: 1, merged: 1, entity_size: 3 } });
      expect(await incremental(world)).toMatchObject({ split: 1, warnings: [] });

      await world.tick().deliver([["user_id:u2", "user_id:u3"]]);
      world.configure({ identifiers: {}, fail_if: { merged: 1 } });
      await expect(world.nexus().fullRefresh({ epoch: true })).rejects.toMatchObject(
        exceeded(/retire 2 entities by merging, and fail_if.merged is 1.\n.*source src \(2 links/, /--diff/),
      );
      expect(await world.nexus().fullRefresh({ epoch: true, acceptThresholds: true })).toMatchObject({ entities: 2 });
    });

    test("a plain run, a repair, a merge and a lift are held to them, and a split is not", {
      tags: "slow",
    }, async () => {
      const world = await World.create(warehouse, { fail_if: { fused: 1 } });
      const nexus = () => world.nexus();
      await world.tick().deliver(customers(3));
      await nexus().run();
      await world.deliver([["user_id:u0", "card:c1"]], { stamp: day(1) });
      await expect(nexus().run()).rejects.toMatchObject(exceeded(/fuse 2/));
      await nexus().fullRefresh({ epoch: true, acceptThresholds: true });

      await world.deliver([["user_id:u1", "card:c2"]], { stamp: day(1) });
      await expect(nexus().repair("src")).rejects.toMatchObject(exceeded(/fuse 2.*card:c2 and user_id:u1/s));
      await expect(nexus().merge("user_id:u0", "user_id:u2", { yes: true })).rejects.toMatchObject(exceeded(/fuse 2/));

      world.configure({ fail_if: { entity_size: 1 } });
      const card = { identifier: "card:c1" };
      expect(await nexus().split(card, { yes: true })).toMatchObject({ split: 2, warnings: [] });
      await expect(nexus().lift(card, { yes: true })).rejects.toMatchObject(exceeded(/to 4 identifiers/));
      expect(await nexus().lift(card, { yes: true, acceptThresholds: true })).toMatchObject({ merged: 2 });
    });

    test("a run that passes costs a statement only for entity_size", { tags: "slow" }, async () => {
      const world = await shop(2);
      await world.deliver(shifted(2));
      const cost = async (fail_if = {}) =>
        (await incremental(world.configure({ fail_if }), { dryRun: true })).statements;
      const usual = await cost();
      expect([await cost({ fused: 2, merged: 1 }), await cost({ fused: 2, entity_size: 4 })]).toEqual([
        usual,
        usual + 1,
      ]);
    });
  });
