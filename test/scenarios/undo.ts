import { describe, expect, test } from "vitest";
import { crm, entitiesOf, expectFindings } from "../support/crm.js";
import { limited } from "../support/limited.js";
import { day, incremental, Project } from "../support/project.js";
import { expectSound, loaded, traitValues, yes } from "../support/surgery.js";
import type { TestWarehouse } from "../support/warehouse.js";

const ORDERS = { orders: { table: "orders", key: "id", match: ["email"] } };

async function shop(warehouse: TestWarehouse, config = {}) {
  return loaded(
    warehouse,
    {
      sources: { web: { table: "web", identifiers: ["email", "device"], traits: ["name"] } },
      facts: ORDERS,
      ...config,
    },
    {
      web: [
        "event_id email device name",
        ["e1", "ann@x.test", "d1", "Ann"],
        ["e2", "bob@x.test", "d2", "Bob"],
        ["e3", "cy@x.test", "d3", "Cy"],
      ],
      orders: ["id email amount", ["o1", "bob@x.test", 10]],
    },
  );
}

const ordersOf = (project: Project) => project.read("nexus_fact_orders", ["id", "amount", "entity_id"]);

export const undoScenarios = (warehouse: TestWarehouse) =>
  describe("undo", () => {
    test("gives back ids, traits and facts, keeps later runs, and passes over a redelivery until a repair @tour", async () => {
      const { project, load } = await shop(warehouse);
      const [mapping, orders] = [await project.mapping(), await ordersOf(project)];
      const bad = [
        ["e1", "ann@x.test", "d2", "Shifted"],
        ["e5", "cy@x.test", "d1", null],
        ["e6", "junk@x.test", "d1", null],
      ];
      await load("web", 2, ...bad);
      await load("orders", 2, ["o1", "ann@x.test", 999], ["o2", "cy@x.test", 5]);
      await incremental(project);
      await load("web", 3, ["e7", "bob@x.test", "later", null]);
      await incremental(project);

      expect(await project.nexus().undo(2)).toMatchObject({ outcome: "dry_run", entities: 3, split: 2, removed: 1 });
      expect(await project.groups()).toHaveLength(1);
      expect(await project.nexus().undo(2, yes)).toMatchObject({
        kind: "undo",
        run_id: 4,
        undone_run_id: 2,
        rows_withdrawn: 6,
        facts: [{ undone: 2 }],
      });
      const restored = new Map([...mapping, ["person device:later", mapping.get("person email:bob@x.test")]]);
      const expectRestored = async () => {
        expect(await project.mapping()).toEqual(restored);
        expect(await ordersOf(project)).toEqual(orders);
        expect(await traitValues(project)).toEqual(["Ann", "Bob", "Cy"]);
      };
      await expectRestored();
      const { changes } = await project.nexus().changes(3);
      expect(changes.map(({ kind }) => kind).sort()).toEqual(["removed", "split", "split"]);
      expect((await project.nexus().status({ runs: 1 })).runs).toMatchObject([
        { run_id: 4, undone_run_id: 2, sources: [] },
      ]);

      await load("web", 4, ...bad);
      await load("orders", 4, ["o1", "ann@x.test", 999]);
      expect((await incremental(project)).warnings).toEqual([
        expect.stringMatching(/web: rows of run 2, which was undone, .* nexus repair web/),
        expect.stringMatching(/orders: rows of run 2/),
      ]);
      await expectRestored();
      await expectSound(project);
      await expectFindings(project, [
        ["undone_in_source", 12, "run 2"],
        ["undone_in_source", 3, "run 2"],
      ]);

      await project.nexus().repair("web");
      expect(await project.groups()).toHaveLength(1);
      await expectSound(project);
    });

    test("takes back one source of a run, and then the rest", { tags: "slow" }, async () => {
      const { project, load } = await shop(warehouse);
      await load("web", 2, ["e4", "ann@x.test", "d2", null]);
      await load("orders", 2, ["o2", "cy@x.test", 5]);
      await incremental(project);
      await project.nexus().undo(2, { ...yes, select: ["orders"] });
      expect([await project.count("nexus_fact_orders"), (await project.groups()).length]).toEqual([1, 2]);
      await project.nexus().undo(2, yes);
      expect(await project.groups()).toHaveLength(3);
    });

    test("leaves a merge that a later run also made, under the id that it has", { tags: "slow" }, async () => {
      const { project, load } = await shop(warehouse);
      for (const [on, row] of [
        [2, ["e4", "ann@x.test", "d2", null]],
        [3, ["e5", "bob@x.test", "d1", null]],
      ] as const) {
        await load("web", on, [...row]);
        await incremental(project);
      }
      const merged = await project.mapping();
      expect(await project.nexus().undo(2, yes)).toMatchObject({ split: 0, merged: 0, removed: 0, rows_withdrawn: 2 });
      expect(await project.mapping()).toEqual(merged);
    });

    test("brings back what a run corrected or deleted, under its former id", { tags: "slow" }, async () => {
      const { project, change } = await crm(warehouse);
      await change(2, ["lead", "ann@x.test"]);
      const before = await project.mapping();
      await change(3, ["bob", "bob@x.test", "Bob", "true"], ["lead", "lead@x.test"], ["ann", "ann@x.test", "Oops"]);
      await project.nexus().undo(3, yes);
      expect(await project.mapping()).toEqual(before);
      expect(await traitValues(project)).toEqual(["Ann", "Bob"]);
      await expectSound(project);
    });

    test("dates a kept version by its next arrival, and withdraws it with its last @tour", async () => {
      const { project, append } = await crm(warehouse, { former_links: "keep" });
      for (const [at, email] of ["cy@x.test", "typo@x.test", "cy@x.test"].entries())
        await append(at + 2, ["cy", email]);
      await project.nexus().undo(2, yes);
      expect(await project.read("nexus_entities", ["first_seen_at", "last_seen_at"])).toContainEqual([day(3), day(4)]);
      await project.nexus().undo(4, yes);
      expect(await entitiesOf(project)).toBe("ann@ ann, bob@ bob, typo@ cy");
      await expectSound(project);
    });

    test("of a version that came again later keeps it from coming back", { tags: "slow" }, async () => {
      const { project, append } = await crm(warehouse);
      for (const [at, email] of ["cy@x.test", "typo@x.test", "cy@x.test"].entries())
        await append(at + 2, ["cy", email]);
      const before = await project.mapping();
      await project.nexus().undo(2, yes);
      expect(await project.mapping()).toEqual(before);
      await expect(project.nexus().undo(2, yes)).rejects.toThrow(/undone/);
      for (const run of [3, 4]) await project.nexus().undo(run, yes);
      expect(await entitiesOf(project)).toBe("ann@ ann, bob@ bob");
      await expectSound(project);
    });

    test("returns a device that a late row had moved", { tags: "slow" }, async () => {
      const { world, absorb } = await limited(warehouse);
      await absorb("u1 d1, u2 d2");
      const before = await world.mapping();
      const { run_id } = await absorb("-5 u2 d1");
      await world.nexus().undo(run_id, yes);
      expect(await world.mapping()).toEqual(before);
      expect(await world.count("nexus_refused_links")).toBe(0);
      await expectSound(world);
    });

    test("lifts the quarantines that the run made @tour", async () => {
      const { project, load } = await shop(warehouse, { identifiers: { device: { max_links: 2 } } });
      await load("web", 2, ["e4", "x@x.test", "d1", null], ["e5", "y@x.test", "d1", null]);
      expect(await incremental(project)).toMatchObject({ quarantined: 1 });
      await load("web", 3, ["e6", "work@x.test", "d1", null]);
      await incremental(project);
      await project.nexus().undo(2, yes);
      expect(await entitiesOf(project)).toBe("d1 ann@ work@, d2 bob@, d3 cy@");
      expect((await project.nexus().decisions()).decisions).toEqual([]);
      await expectSound(project);
    });

    test("refuses a run that is unknown, undone, no load, a refresh or of an earlier epoch, and loses nothing @tour", async () => {
      const { project, load } = await shop(warehouse);
      const refuses = async (run: number, code: string, message: RegExp, select?: string[]) => {
        const { last_run_id } = await project.nexus().status();
        await expect(project.nexus().undo(run, { ...yes, select })).rejects.toMatchObject({
          code,
          exitCode: 2,
          message: expect.stringMatching(message),
        });
        expect(await project.nexus().status()).toMatchObject({ last_run_id });
      };
      await load("web", 2, ["e4", "ann@x.test", "d2", null]);
      await incremental(project);
      await refuses(9, "unknown_run", /no run 9/);
      await refuses(2, "unknown_source", /read nothing from webb\. Did you mean web/, ["webb"]);
      await project.nexus().undo(2, yes);
      await refuses(2, "already_undone", /by run 3/);
      await refuses(3, "cannot_undo", /was an undo/);
      await load("web", 3, ["e1", "ann@x.test", "d1", "Ann"]);
      await incremental(project);
      await refuses(4, "nothing_to_undo", /repeats/);
      await project.nexus().fullRefresh({ epoch: true });
      await refuses(1, "earlier_epoch", /Run 5/);
      await refuses(5, "cannot_undo", /full refresh/);
    });
  });
