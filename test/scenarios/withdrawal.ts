import { describe, expect, test } from "vitest";
import { CONTACTS, crm, entitiesOf, onDay } from "../support/crm.js";
import { day } from "../support/project.js";
import { expectSound, loaded, traitValues } from "../support/surgery.js";
import type { TestWarehouse } from "../support/warehouse.js";

const KEEP = { epoch: true, keepIds: true, keepHistory: true };
const UNKEYED = { key: undefined, deleted: undefined, event_id: "id" };

export const withdrawalScenarios = (warehouse: TestWarehouse) =>
  describe("rows that a source no longer has", () => {
    test("are withdrawn by a repair of their range, unless they have only come again later @tour", async () => {
      const { project, change, append } = await crm(warehouse, UNKEYED);
      await append(2, ["bob", "ann@x.test", "Wrong"], ["cy", "cy@x.test", "Cy"]);
      await change(3, ["cy", "cy@x.test", "Cy"]);
      await project.execute("DELETE FROM {contacts} WHERE name IN ('Wrong', 'Ann')");
      expect(await project.nexus().repair("contacts", onDay(2))).toMatchObject({ rows_withdrawn: 0 });
      expect(await project.nexus().repair("contacts", { ...onDay(2), deleteMissing: true })).toMatchObject({
        rows_withdrawn: 2,
      });
      expect(await entitiesOf(project)).toBe("ann@ ann, bob@ bob, cy@ cy");
      expect(await traitValues(project)).toEqual(["Ann", "Bob", "Cy"]);
      await project.nexus().repair("contacts", { deleteMissing: true });
      expect(await traitValues(project)).toEqual(["Bob", "Cy"]);
      await expectSound(project);
    });

    test("give way to a keyed record's earlier version, only where the source still has that", {
      tags: "slow",
    }, async () => {
      const { project, change, append, overwrite } = await crm(warehouse);
      await append(2, ["ann", "wrong@x.test", "Wrong"], ["cy", "cy@x.test", "Cy"]);
      await change(3, ["bob", "rob@x.test", "Wrong"]);
      await overwrite(5, ["cy", "cyril@x.test", "Cyril"]);
      await project.execute("DELETE FROM {contacts} WHERE name = 'Wrong'");
      await project.nexus().repair("contacts", { from: day(2), to: day(3), deleteMissing: true });
      expect(await entitiesOf(project)).toBe("ann@ ann, cy@ cy");
      expect(await traitValues(project)).toEqual(["Ann", "Cy"]);
      await expectSound(project);
    });

    test("go in a full refresh, which counts them first and tells the feed", { tags: "slow" }, async () => {
      const { project, change } = await crm(warehouse, UNKEYED);
      const bob = await project.idOf("row:bob");
      await change(2, ["ann", "new@x.test", "Ann"]);
      await project.execute("DELETE FROM {contacts} WHERE id = 'bob'");
      expect(await project.nexus().fullRefresh()).toMatchObject({ identifiers_only_in_history: 3 });
      await project.nexus().fullRefresh({ epoch: true, keepIds: true });
      const { changes } = await project.nexus().changes(2, { identifiers: true });
      expect(changes.filter(({ kind, entity_id }) => kind === "removed" && entity_id === bob)).toMatchObject([
        { identifiers: 2 },
      ]);
      await expectSound(project);
    });

    test("stay with --keep-history, as traits and facts do, and are cleaned by today's rules @tour", async () => {
      const web = { table: "web", identifiers: ["email", "phone"], traits: ["name"] };
      const { project } = await loaded(
        warehouse,
        { sources: { web }, facts: { orders: { table: "orders", key: "id", match: ["phone"] } } },
        {
          web: [
            "email phone login name",
            ["ann@x.test", "202 555 0143", "a", "Ann"],
            ["junk@x.test", "202 555 0199", "j", null],
            ["cy@x.test", null, "c", "Cy"],
          ],
          orders: ["id phone", ["o1", "(202) 555-0143"], ["o2", null]],
        },
      );
      await project.execute("DELETE FROM {web} WHERE login <> 'c'");
      await project.execute("DELETE FROM {orders} WHERE id = 'o1'");
      project.configure({
        identifiers: { phone: { country_code: 1 }, email: { blocked: ["junk@*"] } },
        sources: { web: { ...web, identifiers: ["email", "phone", "login"] } },
      });
      await project.nexus().fullRefresh(KEEP);
      expect(await entitiesOf(project)).toBe("ann@ 12025550143, cy@ c, 12025550199");
      expect(await traitValues(project)).toEqual(["Ann", "Cy"]);
      expect(await project.count("nexus_events")).toBe(3);
      expect(await project.read("nexus_fact_orders", ["id", "entity_id"])).toEqual([
        ["o1", await project.idOf("email:ann@x.test")],
        ["o2", null],
      ]);
      await expectSound(project);

      project.configure({ sources: { web: { ...web, identifiers: ["email"], traits: [] } } });
      await project.nexus().fullRefresh(KEEP);
      expect([await entitiesOf(project), await traitValues(project)]).toEqual(["ann@, cy@", []]);
    });

    test("stay withdrawn with --keep-history, and a record that is kept can still be corrected", {
      tags: "slow",
    }, async () => {
      const { project, change, overwrite } = await crm(warehouse);
      await change(2, ["ann", "new@x.test", "Ann"], ["cy", "cy@x.test", "Cy"]);
      await overwrite(3, ["cy", "cyril@x.test", "Cyril"]);
      await project.execute("DELETE FROM {contacts} WHERE id = 'bob'");
      expect(await project.nexus().fullRefresh()).toMatchObject({ identifiers_only_in_history: 2 });
      await project.nexus().fullRefresh(KEEP);
      expect(await entitiesOf(project)).toBe("bob@ bob, cyril@ cy, new@ ann");
      expect(await traitValues(project)).toEqual(["Ann", "Bob", "Cyril"]);
      await change(4, ["bob", "rob@x.test", "Rob"]);
      expect(await entitiesOf(project)).toBe("cyril@ cy, new@ ann, rob@ bob");
      await expectSound(project);
    });

    test("are kept when a source gains a key only where it keeps former links", { tags: "slow" }, async () => {
      for (const [former_links, expected] of [
        ["drop", "bob@ bob, new@ ann"],
        ["keep", "ann@ new@ ann, bob@ bob"],
      ]) {
        const { project, change } = await crm(warehouse, UNKEYED);
        await change(2, ["ann", "new@x.test", "Anna"]);
        project.configure({ sources: { contacts: { ...CONTACTS, former_links } } });
        const { warnings } = await project.nexus().fullRefresh(KEEP);
        expect(warnings).toEqual(former_links === "drop" ? [expect.stringContaining("history is not kept")] : []);
        expect([await entitiesOf(project), await traitValues(project)]).toEqual([expected, ["Anna", "Bob"]]);
        await expectSound(project);
      }
    });

    test("a cursor from before a lost log is refused", { tags: "slow" }, async () => {
      const { project, change } = await crm(warehouse);
      await change(2, ["cy", "cy@x.test"]);
      await project.execute("DELETE FROM {nexus_resolution_log} WHERE run_id = 2");
      await project.nexus().fullRefresh({ ...KEEP, acceptLostLog: true });
      await expect(project.nexus().changes(1)).rejects.toMatchObject({ code: "cursor_lost" });
      expect((await project.nexus().changes(0)).changes.map(({ run_id }) => run_id)).toEqual([3, 3, 3]);
    });
  });
