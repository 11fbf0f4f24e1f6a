import { describe, expect, test } from "vitest";
import { mint } from "../support/model.js";
import { day } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { fault, World } from "../support/world.js";

export const inspectionScenarios = (warehouse: TestWarehouse) =>
  describe("inspection", () => {
    test("lookup and changes follow an entity through two merges @tour", async () => {
      const world = await World.create(warehouse);
      await world.step([["email:c@x.test"], ["id:a", "id:b"], ["id:p", "id:q", "id:r", "id:s"], ["id:quiet"]]);
      await world.step([["email:c@x.test", "id:a"], ["id:quiet"], ["id:new"]]);
      await world.step([["id:a", "id:p", "id:t"]]);
      const [c, a, p] = ["email:c@x.test", "id:a", "id:p"].map((identifier) => mint(identifier));
      const nexus = world.nexus();

      expect(await nexus.lookup(c)).toMatchObject({ entity_id: p, retired_id: c });
      expect(await nexus.lookup(c, { run: 2 })).toMatchObject({ entity_id: a });
      expect(await nexus.lookup("email: C@X.test", { run: 1 })).toMatchObject({
        entity_id: c,
        identifiers: [{ type: "email", value: "c@x.test" }],
      });
      await expect(nexus.lookup("id:t", { run: 2 })).rejects.toMatchObject({ exitCode: 3 });
      await expect(nexus.lookup("per_0")).rejects.toMatchObject({ exitCode: 3 });
      await expect(nexus.lookup("id:a", { run: 4 })).rejects.toMatchObject(fault("unknown_run", /latest is 3/));

      const { changes, last_run_id } = await nexus.changes(1);
      const listed = changes.map((change) => [
        change.run_id,
        change.kind,
        change.entity_id,
        change.previous_entity_id,
        change.identifiers,
      ]);
      expect(listed.toSorted((x, y) => `${x}`.localeCompare(`${y}`))).toEqual([
        [2, "born", mint("id:new"), null, 1],
        [2, "merged", a, c, 1],
        [3, "accreted", p, null, 1],
        [3, "merged", p, a, 3],
      ]);
      expect((await nexus.changes(last_run_id)).changes).toEqual([]);
    });

    test("status shows waiting rows, lag and broken sources", async () => {
      const world = await World.create(warehouse);
      expect(await world.nexus().status()).toMatchObject({
        epoch: null,
        sources: [{ name: "src", watermark: null, pending_rows: 0 }],
      });
      await world.step([["id:a"]]);
      await world.tick().deliver([["id:b", "id:c"]]);
      expect(await world.nexus().status()).toMatchObject({
        ok: true,
        epoch: 1,
        lease: null,
        sources: [{ watermark: day(2), pending_rows: 2 }],
        runs: [{ run_id: 1, born: 1 }],
      });
      expect((await world.nexus().status({ maxLag: "2h" })).problems).toMatchObject([
        { code: "lagging", source: "src" },
      ]);
      expect((await world.nexus().status({ maxLag: "9000w" })).ok).toBe(true);
      world.configure({ sources: { ...world.config.sources, wrong: { table: "src", identifiers: ["edgeid"] } } });
      expect(await world.nexus().status()).toMatchObject({
        sources: [{ pending_rows: 2 }, { pending_rows: null }],
        problems: [{ code: "missing_column", message: expect.stringMatching(/Did you mean edge_id/i) }],
      });
    });

    test.each([
      ["log_incomplete", "DELETE FROM {nexus_resolution_log} WHERE run_id = 1 AND identifier_value = 'c'"],
      [
        "log_edited",
        "UPDATE {nexus_resolution_log} SET identifier_value = 'x' WHERE run_id = 1 AND identifier_value = 'c'",
      ],
      ["wrongly_apart", "UPDATE {nexus_resolved_identifiers} SET entity_id = 'per_x' WHERE identifier_value = 'a'"],
      ["wrongly_merged", "UPDATE {nexus_resolved_identifiers} SET entity_id = 'per_x' WHERE TRUE"],
      ["unmapped_identifier", "DELETE FROM {nexus_resolved_identifiers} WHERE identifier_value = 'z'"],
    ])("verify finds %s", async (code, damage) => {
      const world = await World.create(warehouse);
      await world.step([["id:a", "id:b"], ["id:c"], ["id:z"]]);
      await world.step([["id:b", "id:c"]]);
      await world.execute(damage);
      const { ok, problems } = await world.nexus().verify();
      expect(ok).toBe(false);
      expect(problems.map((problem) => problem.code)).toContain(code);
    });

    test("verify finds a decision that has lapsed, although the stored flags agree with the mapping", {
      tags: "slow",
    }, async () => {
      const world = await World.create(warehouse);
      await world.step([
        ["id:a", "id:hub"],
        ["id:b", "id:hub"],
        ["id:y", "id:z"],
      ]);
      await world.nexus().split({ identifier: "id:z" }, { yes: true });
      await world.execute("UPDATE {nexus_decisions} SET identifier_value = 'hub' WHERE TRUE");
      const { problems } = await world.nexus().verify();
      expect(problems.map(({ code }) => code)).toEqual(["lapsed_decision", "wrongly_apart", "wrongly_merged"]);
    });
  });
