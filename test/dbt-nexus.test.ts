// @module-tag slow
import { expect, test } from "vitest";
import { failAt } from "./support/faults.js";
import { day, patched } from "./support/project.js";
import { duckdb } from "./support/warehouse.js";
import { chain, World } from "./support/world.js";

// Inputs on which dbt-nexus 0.13 exits 0 with a wrong answer, or scales badly.

const create = () => World.create(duckdb);

test("a chain of 30 identifiers is one entity", async () => {
  expect(await (await create()).step(chain(30))).toMatchObject({ entities: 1, identifiers: 30 });
});

test("a late row stamped exactly at the watermark is absorbed", async () => {
  const world = await create();
  await world.step([["id:a"]]);
  await world.deliver([["id:a", "id:late"]]);
  expect(await world.run()).toMatchObject({ accreted: 1 });
});

test("a row stamped 2099 hides no later row", async () => {
  const world = await create();
  await world.step([["id:future"]], { stamp: "2099-01-01" });
  expect(await world.step([["id:later"]])).toMatchObject({ born: 1, entities: 2, sources: [{ watermark: day(3) }] });
});

test("one edge_id over two batches is one entity", async () => {
  const world = await create();
  await world.step([["id:a"]], { edge: "e" });
  await world.step([["id:b"]], { edge: "e" });
  expect(await world.groups()).toEqual([["id:a", "id:b"]]);
});

test("a full refresh with no new rows logs the ids that change", async () => {
  const world = await create();
  await world.step([["id:z"]]);
  await world.step([["id:z", "id:a"]]);
  const before = await world.idOf("id:z");
  await world.fullRefresh();
  const after = await world.idOf("id:z");
  expect(after).not.toBe(before);
  expect(await world.read("nexus_resolution_log", ["previous_entity_id", "entity_id"], "epoch = 2")).toEqual([
    [before, after],
    [before, after],
  ]);
});

test("a run that stops between the mapping and the log still logs its merge", async () => {
  const world = await create();
  await world.step([["id:a"], ["id:b"]]);
  await world.tick().deliver([["id:a", "id:b"]]);
  const stopping = world.nexus((connection) =>
    patched(connection, {
      commit(transaction) {
        const names = transaction.statements.map(({ name }) => name);
        expect(names.indexOf("merge nexus_resolved_identifiers")).toBeLessThan(
          names.indexOf("fill nexus_resolution_log"),
        );
        return failAt(names.indexOf("fill nexus_resolution_log") + 1)(connection).commit(transaction);
      },
    }),
  );
  await expect(stopping.run({ incremental: true })).rejects.toThrow(/injected/);
  await world.expectUnchanged();
  await world.run();
  expect(await world.count("nexus_resolution_log", "resolution_reason = 'repointed'")).toBe(1);
});

test("an empty value merges nobody", async () => {
  const world = await create();
  await world.deliver([
    ["id:a", "email:"],
    ["id:b", "email:"],
  ]);
  await world.nexus().run({ incremental: true });
  expect(await world.groups()).toEqual([["id:a"], ["id:b"]]);
});

test("a-b:c and a:b-c get two ids", async () => {
  const world = await create();
  await world.deliver([["a-b:c"], ["a:b-c"]]);
  await world.nexus().run({ incremental: true });
  expect(await world.groups()).toEqual([["a:b-c"], ["a-b:c"]]);
});

test("one address in two letter cases is one entity", async () => {
  const world = await create();
  await world.deliver([["email:Alice@BS.test"], ["email:alice@bs.test"]]);
  await world.nexus().run({ incremental: true });
  expect([...(await world.mapping())]).toEqual([
    ["person email:alice@bs.test", "per_840d16ccb0ca0348891ce697d95c7b45"],
  ]);
});

test("a hub of 2,000 is one entity, named in a warning, and no table grows with its square", async () => {
  const world = await create();
  await world.deliver(Array.from({ length: 2000 }, (_, i) => ["id:hub", `id:n${i}`]));
  const written: number[] = [];
  const counting = world.nexus((connection) =>
    patched(connection, {
      async execute(statement) {
        const changed = await connection.execute(statement);
        const table = /^CREATE TEMP TABLE "(\w+)"/.exec(world.queryText(statement.sql))?.[1];
        if (table) written.push(await world.count(table));
        return changed;
      },
    }),
  );
  expect(await counting.run({ incremental: true })).toMatchObject({
    entities: 1,
    identifiers: 2001,
    warnings: [expect.stringContaining("id:hub has at least 2,000 neighbours")],
  });
  expect(Math.max(...written)).toBe(4000);
  expect(await world.count("nexus_entity_identifiers_edges")).toBe(2000);
});
