import { expect, test } from "vitest";
import { failEverywhere, pausedAt } from "./support/faults.js";
import { duckdb } from "./support/warehouse.js";
import { World } from "./support/world.js";

// Only on DuckDB, since the scenarios fail the same commit on every warehouse. Before it, a forget writes only scratch tables.
test("a failure on the way, or at any statement of a forget's commit, leaves the old state", {
  tags: "slow",
}, async () => {
  const world = await World.create(duckdb);
  await world.step([
    ["id:a", "id:b"],
    ["id:b", "id:c"],
  ]);
  const result = await failEverywhere(
    (wrap) => world.nexus(wrap).forget("id:b", { yes: true }),
    () => world.expectUnchanged(),
    15,
    6,
  );
  expect(result).toMatchObject({ run_id: 2, removed: 1, split: 1 });
});

test("a fact whose store was dropped is read from its start, even after a run that left it out", async () => {
  const world = await World.create(duckdb, { facts: { orders: { table: "orders", key: "id" } } });
  await world.createTable("orders", { id: "text", _ingested_at: "timestamp" });
  await world.insert("orders", [
    { id: "1", _ingested_at: "2024-01-01" },
    { id: "2", _ingested_at: "2024-01-09" },
  ]);
  await world.nexus().run({ incremental: true });
  await world.execute("DROP TABLE {nexus_versions_orders}");
  await world.deliver([["id:a"]]);
  await world.nexus().run({ incremental: true, select: ["src"] });
  await world.nexus().run({ incremental: true });
  expect(await world.count("nexus_fact_orders")).toBe(2);
});

test("a view that a failed full refresh had changed is put back by the next run, even an idle one", async () => {
  const world = await World.create(duckdb, { facts: { orders: { table: "orders", key: "id" } } });
  await world.createTable("orders", { id: "text", amount: "integer", _ingested_at: "timestamp" });
  await world.insert("orders", [{ id: "1", amount: 5, _ingested_at: "2024-01-01" }]);
  await world.nexus().run({ incremental: true });
  await world.execute("ALTER TABLE {orders} ALTER amount TYPE DOUBLE");
  const failing = pausedAt("commit", () => Promise.reject(new Error("injected")));
  await expect(world.nexus(failing).fullRefresh({ epoch: true })).rejects.toMatchObject({ exitCode: 1 });
  await world.execute("ALTER TABLE {orders} ALTER amount TYPE BIGINT");
  expect(await world.nexus().run({ incremental: true })).toMatchObject({ outcome: "noop" });
  expect(await world.read("nexus_fact_orders", ["amount"])).toEqual([["5"]]);
});
