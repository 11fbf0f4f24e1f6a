import { describe, expect, test } from "vitest";
import { mint } from "../support/model.js";
import { day, incremental } from "../support/project.js";
import { ORDERS_FACT, Shop } from "../support/shop.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { World } from "../support/world.js";

async function withOrders(warehouse: TestWarehouse, match: unknown[], buyers: string[]) {
  const world = await World.create(warehouse, { facts: { orders: { table: "orders", key: "buyer", match } } });
  await world.createTable("orders", { buyer: "text", _ingested_at: "timestamp" });
  await world.insert(
    "orders",
    buyers.map((buyer) => ({ buyer, _ingested_at: day(1) })),
  );
  return world;
}

export const matchTypeScenarios = (warehouse: TestWarehouse) =>
  describe("the types of a match", () => {
    test("are found in any letter case, temporal ones and those that come later too", { tags: "slow" }, async () => {
      const match = [{ column: "user_id", type: "User_ID", entity: "Person" }, "CARD"];
      const shop = await Shop.create(warehouse, { facts: { orders: { ...ORDERS_FACT, match } } });
      await shop.load("people", 1, [{ user_id: "ada", card: "7" }]);
      await shop.load("orders", 1, [
        { id: "a", user_id: "ada" },
        { id: "b", card: "7" },
        { id: "c", user_id: "bo" },
      ]);
      expect((await shop.run()).warnings).toEqual([]);
      await shop.load("people", 2, [{ user_id: "bo" }]);
      await shop.run();
      expect(await shop.read("nexus_fact_orders", ["id", "entity_id", "matched_by"])).toEqual([
        ["a", mint("user_id:ada"), "user_id"],
        ["b", mint("user_id:ada"), "card"],
        ["c", mint("user_id:bo"), "user_id"],
      ]);
    });

    test("prefer the exact spelling, also where it arrives last", async () => {
      const world = await withOrders(warehouse, [{ column: "buyer", type: "id" }], ["1", "2"]);
      await world.deliver([["ID:1"], ["ID:2"], ["Id:2"]]);
      await incremental(world);
      await world.tick().deliver([["id:1"]]);
      await incremental(world);
      expect(await world.read("nexus_fact_orders", ["buyer", "entity_id"])).toEqual([
        ["1", await world.idOf("id:1")],
        ["2", await world.idOf("ID:2")],
      ]);
    });

    test("are named, with the nearest, where no source gives them @tour", async () => {
      const match = [
        { column: "buyer", type: "emial" },
        { column: "buyer", type: "id", entity: "group" },
        { column: "buyer", type: "id" },
      ];
      const world = await withOrders(warehouse, match, ["1"]);
      await world.deliver([["email:a@x.test", "id:1"]]);
      const warnings = [
        expect.stringMatching(/^Fact orders: .* type emial\. The nearest type is email\./),
        expect.stringMatching(/group identifier of type id\..*\{column: buyer, type: id\}/),
      ];
      expect((await incremental(world)).warnings).toEqual(warnings);
      await world.insert("orders", [{ buyer: "a@x.test", _ingested_at: day(2) }]);
      expect((await incremental(world)).warnings).toEqual(warnings);
    });

    test("a trait names its entity in any letter case", async () => {
      const people = { table: "people", identifiers: ["user_id"], traits: [{ column: "email", entity: "Person" }] };
      const shop = await Shop.create(warehouse, { sources: { people }, facts: {} });
      await shop.load("people", 1, [{ user_id: "ada", email: "a@x.test" }]);
      await shop.run();
      expect((await shop.nexus().lookup("user_id:ada")).traits).toMatchObject([{ value: "a@x.test" }]);
    });
  });
