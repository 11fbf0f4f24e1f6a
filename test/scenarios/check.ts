import { describe, expect, test } from "vitest";
import type { TestWarehouse } from "../support/warehouse.js";
import { World } from "../support/world.js";

export const checkScenarios = (warehouse: TestWarehouse) =>
  describe("check", () => {
    test("passes but for a source that is missing, and leaves all as it was @tour", async () => {
      const world = await World.create(warehouse);
      await world.deliver([["id:a", "id:b"]]);
      await world.nexus().run({ incremental: true });
      const before = (await world.connection.listTables()).sort();
      const people = { table: "missing", identifiers: ["email"], traits: ["name", "born"] };
      world.configure({
        sources: { ...world.config.sources, people },
        matches: [{ name: "alike", same: ["born"], similar: ["name"] }],
      });

      const { ok, checks } = await world.nexus().check();
      expect(checks.filter(({ outcome }) => outcome !== "passed")).toMatchObject([
        { name: "Read source people", outcome: "failed", suggestions: expect.arrayContaining([expect.any(String)]) },
      ]);
      expect([ok, checks.map(({ name }) => name)]).toEqual([
        false,
        expect.arrayContaining(["SQL: edit distance", "Commit"]),
      ]);
      expect((await world.connection.listTables()).sort()).toEqual(before);
      expect(await world.count("nexus_state")).toBe(1);
    });
  });
