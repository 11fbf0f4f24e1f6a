import { describe, expect, test } from "vitest";
import { mint } from "../support/model.js";
import { day, patched } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { chain, World } from "../support/world.js";

export const resolutionScenarios = (warehouse: TestWarehouse) =>
  describe("resolution", () => {
    test("birth, accretion, a merge and reobservation", { tags: "slow" }, async () => {
      const world = await World.create(warehouse);
      expect(await world.step([["email:alice@bs.test"], ["id:b", "id:c"]])).toMatchObject({
        epoch: 1,
        run_id: 1,
        born: 2,
      });
      expect(await world.idOf("email:alice@bs.test")).toBe("per_840d16ccb0ca0348891ce697d95c7b45");
      expect(await world.step([["id:c", "id:a"], ["id:z"]])).toMatchObject({ born: 1, accreted: 1, reobserved: 1 });
      expect(await world.idOf("id:a")).toBe(mint("id:b"));
      expect(await world.step([["id:z", "id:a", "id:new"]])).toMatchObject({ merged: 1, repointed: 1, accreted: 1 });
      expect(await world.step([["id:z", "id:b"]])).toMatchObject({ outcome: "committed", reobserved: 2, merged: 0 });
      expect((await world.nexus().verify()).problems).toEqual([]);
    });

    test("merge chains within a batch and across batches go to the largest, then the smaller id", {
      tags: "slow",
    }, async () => {
      const world = await World.create(warehouse);
      await world.step([
        ["id:a"],
        ["id:b"],
        ["id:c", "id:c2"],
        ["id:d"],
        ["id:e"],
        ["id:f1", "id:f2", "id:f3", "id:f4", "id:f5", "id:f6", "id:f7"],
      ]);
      expect(
        await world.step([
          ["id:a", "id:b"],
          ["id:b", "id:x"],
          ["id:x", "id:c"],
          ["id:d", "id:e"],
        ]),
      ).toMatchObject({ merged: 3 });
      expect(await world.idOf("id:a")).toBe(mint("id:c"));
      expect(await world.idOf("id:d")).toBe([mint("id:d"), mint("id:e")].sort()[0]);
      // The batch names two of the smaller entity's identifiers and one of the larger's.
      await world.step([["id:a", "id:b", "id:f1"]]);
      expect(await world.idOf("id:a")).toBe(mint("id:f1"));
    });

    test("groups merge beside people, and links never cross entity types", async () => {
      const world = await World.create(warehouse);
      await world.deliver([["id:a", "id:b"]], { edge: "shared" });
      await world.deliver([["id:a", "domain:x.test"]], { edge: "shared", entity: "group" });
      await world.deliver([["domain:y.test"]], { entity: "group" });
      await world.run();
      await world.tick().deliver([["id:b", "serial:1"]], { edge: "both", entity: "device" });
      await world.step([["domain:x.test", "domain:y.test"]], { edge: "both", entity: "group" });
      expect(await world.groups()).toEqual([["id:a", "id:b"]]);
      const group = mint("domain:x.test", "group");
      expect(await world.read("nexus_resolved_group_identifiers", ["group_id"])).toEqual([[group], [group], [group]]);
      expect(
        await world.read(
          "nexus_resolved_device_identifiers",
          ["device_id", "identifier_value"],
          "identifier_type = 'id'",
        ),
      ).toEqual([[mint("id:b", "device"), "b"]]);
    });

    test("business time plays no part, and an edge id links only within its source", async () => {
      const world = await World.create(warehouse, {}, ["src", "other"]);
      await world.step([["id:m", "id:n"]], { edge: "e", occurred: day(1) });
      await world.deliver([["id:stranger"]], { edge: "e", source: "other" });
      await world.step([["id:a", "id:m"]], { occurred: "1999-01-01" });
      expect(await world.groups()).toEqual([["id:a", "id:m", "id:n"], ["id:stranger"]]);
      expect(await world.idOf("id:a")).toBe(mint("id:m"));
    });

    test.each([1, 50, 100_000])("a chain is one entity with max_recursion %i", async (depth) => {
      const world = await World.create(warehouse, { max_recursion: depth });
      expect(await world.step(chain(30))).toMatchObject({ born: 1 });
      expect(await world.step(chain(300, "other"))).toMatchObject({ born: 1, identifiers: 330 });
    });

    test("a hub is named in a warning from 51 distinct neighbours on, and its edges are linear", async () => {
      const world = await World.create(warehouse);
      const spokes = (hub: string, count: number) =>
        Array.from({ length: count }, (_, i) => [`device:${hub}`, `id:${hub}${i}`]);
      const calm = await world.step([
        ...spokes("calm", 50),
        ...spokes("calm", 50),
        Array.from({ length: 51 }, (_, i) => `crowd:c${i}`),
      ]);
      expect(calm.warnings).toEqual([]);
      expect(await world.count("nexus_entity_identifiers_edges")).toBe(150);
      const { warnings } = await world.step(spokes("kiosk", 51));
      expect(warnings).toEqual([expect.stringMatching(/^device:kiosk has at least 51 neighbours/)]);
    });

    test("ids that the formula would issue twice stay distinct, even after one is retired", async () => {
      const world = await World.create(warehouse);
      const run = async (links: string[][]) => {
        await world.tick().deliver(links);
        await world.nexus().run({ incremental: true });
      };
      await run([["a-b:c"], ["a:b-c"], ["p:q-r"], ["big:1", "big:2"]]);
      expect(await world.idOf("a:b-c")).toBe(mint("a:b-c"));
      await run([["p:q-r", "big:1"]]);
      await run([["p-q:r"]]);
      const ids = [await world.idOf("a-b:c"), await world.idOf("p-q:r"), mint("a:b-c"), mint("p:q-r")];
      expect(new Set(ids).size).toBe(4);
      for (const id of ids) expect(id).toMatch(/^per_[0-9a-f]{32}$/);
    });

    test("hashes only narrow a probe: with every key colliding, the answer is the same", async () => {
      const world = await World.create(warehouse);
      const colliding = (connection) => {
        const { key, checksum } = connection.dialect;
        const dialect = {
          ...connection.dialect,
          key: (value) => `MOD(${key(value)}, 2)`,
          checksum: (values) => `MOD(${checksum(values)}, 2)`,
        };
        const under = (statement) => ({ ...statement, sql: { render: () => statement.sql.render(dialect) } });
        return patched(connection, {
          query: (statement) => connection.query(under(statement)),
          execute: (statement) => connection.execute(under(statement)),
          commit: (transaction) => connection.commit({ ...transaction, statements: transaction.statements.map(under) }),
        });
      };
      for (const links of [
        [["id:a", "id:b"], ["id:c"], ["id:d", "id:e"], ["id:f"], ["id:p", "id:q", "id:r"], ["id:s", "id:t", "id:u"]],
        [["id:c", "id:d"], ["id:g"], ["id:h", "id:f"], ["id:v", "id:w", "id:p"], ["id:x", "id:y", "id:z"]],
      ]) {
        await world.tick().deliver(links);
        await world.checkRun(await world.nexus(colliding).run({ incremental: true }));
      }
    });
  });
