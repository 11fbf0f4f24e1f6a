import { describe, expect, test } from "vitest";
import { CONTACTS, crm, entitiesOf, expectFindings } from "../support/crm.js";
import { incremental } from "../support/project.js";
import { expectSound, loaded, tablesHolding, traitValues, yes } from "../support/surgery.js";
import type { TestWarehouse } from "../support/warehouse.js";

export const keyedScenarios = (warehouse: TestWarehouse) =>
  describe("keyed sources", () => {
    test("a correction unlinks, a deletion leaves and is in the feed, and a record can come back @tour", async () => {
      const { project, change } = await crm(warehouse);
      const bob = await project.idOf("row:bob");
      await change(2, ["lead", "bob@x.test", "Ann L"]);
      expect(await traitValues(project)).toEqual(["Ann L", "Ann"]);

      expect(await change(3, ["lead", "ann@x.test", "Ann L"])).toMatchObject({
        split: 1,
        rows_withdrawn: 2,
        warnings: [],
      });
      expect(await entitiesOf(project)).toBe("ann@ ann lead, bob@ bob");
      expect(await project.idOf("row:bob")).toBe(bob);
      expect(await traitValues(project)).toEqual(["Ann L", "Bob"]);

      expect(await change(4, ["bob", "bob@x.test", "Bob", "true"])).toMatchObject({
        run_id: 4,
        removed: 2,
        entities: 1,
      });
      expect(await traitValues(project)).toEqual(["Ann L"]);
      expect(
        await project.read(
          "nexus_resolution_log",
          ["identifier_value", "resolution_reason", "previous_entity_id"],
          "run_id = 4",
        ),
      ).toEqual([
        ["bob", "withdrawn", bob],
        ["bob@x.test", "withdrawn", bob],
      ]);
      const members = [
        { type: "email", value: "bob@x.test" },
        { type: "row", value: "bob" },
      ];
      expect((await project.nexus().changes(3, { identifiers: true })).changes).toMatchObject([
        { kind: "removed", entity_id: bob, members },
      ]);
      await expect(project.nexus().lookup("row:bob", { run: 4 })).rejects.toMatchObject({ code: "not_found" });

      await change(5, ["bob", "bob@x.test", "Bob"]);
      expect(await entitiesOf(project)).toBe("ann@ ann lead, bob@ bob");
      expect(await project.count("nexus_entity_identifiers")).toBe(6);
      await expectSound(project);
      await expectFindings(project, []);
    });

    test("a link stays while another row supports it, and a change of a trait alone moves nothing", {
      tags: "slow",
    }, async () => {
      const { project, change } = await crm(warehouse);
      const before = await project.mapping();
      await change(2, ["twin", "ann@x.test"]);
      await change(3, ["twin", "ann@x.test", null, "yes"], ["bob", "bob@x.test", null]);
      expect(await project.mapping()).toEqual(before);
      expect(await traitValues(project)).toEqual(["Ann"]);
    });

    test("the greatest revision is current in any order, and with keep every version links", {
      tags: "slow",
    }, async () => {
      for (const [former_links, expected] of [
        ["drop", "c@ ann"],
        ["keep", "a@ ann@ b@ bob@ c@ ann bob"],
      ]) {
        const { project, append } = await crm(warehouse, { revision: "seq", former_links });
        await append(2, ["ann", "c@x.test", "Third", null, "10"], ["ann", "a@x.test", "First", null, "2"]);
        await append(3, ["ann", "b@x.test", "Second", null, "9"], ["bob", "b@x.test", "Gone", "true", "2"]);
        expect(await entitiesOf(project)).toBe(expected);
        expect(await traitValues(project)).toEqual(["Third"]);
        await expectSound(project);
      }
    });

    test("a row with no key and a rival of the same revision are set aside by name, and lose nothing", {
      tags: "slow",
    }, async () => {
      const { project, append } = await crm(warehouse, { revision: "seq" });
      const { warnings } = await append(
        2,
        [null, "who@x.test", "Who", null, "1"],
        ["bob", "rob@x.test", "Bob", null, "1"],
      );
      expect(warnings).toEqual([
        expect.stringMatching(/1 row had no key in id, and went to nexus_rejected_rows/i),
        expect.stringMatching(/such as key bob\. They differ in email\./i),
      ]);
      expect(await entitiesOf(project)).toBe("ann@ ann, bob@ bob");
      expect(await project.read("nexus_rejected_rows", ["reason", "payload"])).toEqual([
        ["null_key", expect.stringContaining("who@x.test")],
        ["revision_conflict", expect.stringContaining("rob@x.test")],
      ]);
      await expectFindings(project, [
        ["null_key", 1, "NULL"],
        ["revision_conflict", 1, "bob"],
      ]);
      await append(3, ["bob", "rob@x.test", "Bob", null, "2"]);
      expect(await entitiesOf(project)).toBe("ann@ ann, rob@ bob");
    });

    test("what a limit refused links once the rival is deleted, and a merge waits while one of its two is gone", {
      tags: "slow",
    }, async () => {
      const identifiers = { row: { max_per_entity: 1 } };
      const { project, change } = await crm(warehouse, {}, { priority: ["row", "email"], identifiers });
      await change(2, ["cy", "bob@x.test"]);
      await project.nexus().merge("row:ann", "row:bob", yes);
      await change(3, ["bob", "bob@x.test", "Bob", "true"]);
      expect(await entitiesOf(project)).toBe("ann@ ann, bob@ cy");
      await expectSound(project);
      await change(4, ["bob", "rob@x.test"]);
      expect(await entitiesOf(project)).toBe("ann@ rob@ ann bob, bob@ cy");
      await expectSound(project);
    });

    test("a long-form source can be keyed", async () => {
      const row = (id: string, edge: string, value: string) => [id, edge, "person", "id", value];
      const { project, load } = await loaded(
        warehouse,
        { sources: { src: { table: "src", key: "id" } } },
        {
          src: [
            "id edge_id entity_type identifier_type identifier_value",
            row("1", "e", "a"),
            row("2", "e", "b"),
            row("3", "e", "c"),
          ],
        },
      );
      await load("src", 2, row("2", "f", "b"));
      await incremental(project);
      expect(await entitiesOf(project)).toBe("a c, b");
      await expectSound(project);
    });

    test("a trait that is added to the config is read with no conflict", { tags: "slow" }, async () => {
      const { project } = await crm(warehouse);
      const before = await project.mapping();
      project.configure({ sources: { contacts: { ...CONTACTS, traits: ["name", "seq"] } } });
      expect((await incremental(project)).warnings).toEqual([expect.stringContaining("read from its start")]);
      expect(await project.mapping()).toEqual(before);
      expect(await traitValues(project)).toEqual(["1", "1", "Ann", "Bob"]);
      await expectSound(project);
    });

    test("doctor finds a late version and a hard delete, and verify a row that outlived its version", {
      tags: "slow",
    }, async () => {
      const { project, change, overwrite } = await crm(warehouse);
      await change(9, ["cy", "cy@x.test"]);
      await overwrite(2, ["ann", "new@x.test"]);
      await project.execute("DELETE FROM {contacts} WHERE id = 'bob'");
      await expectFindings(project, [
        ["behind_watermark", 1, "ann"],
        ["missing_from_source", 1, "email:bob@x.test"],
      ]);
      await project.nexus().repair("contacts", { deleteMissing: true });
      expect(await entitiesOf(project)).toBe("cy@ cy, new@ ann");
      await expectFindings(project, []);

      await project.execute("UPDATE {nexus_stored_rows} SET withdrawn_run_id = NULL WHERE TRUE");
      expect((await project.nexus().verify()).problems.map(({ code }) => code)).toContain("stale_version");
    });

    test("a forget reaches former versions and deleted records, but not through a typo @tour", async () => {
      const { project, change } = await crm(warehouse, { identifiers: ["email"] });
      await change(2, ["ann", "bob@x.test", "Annabel"], ["cy", "cy@x.test", "Cyril"]);
      await change(
        3,
        ["ann", "anna@x.test", "Anna"],
        ["cy", "cy@x.test", "Cyril", "true"],
        ["bob", "rob@x.test", "Robert"],
      );
      await project.nexus().forget(["email:rob@x.test", "email:cy@x.test"], { ...yes, wholeEntity: true });
      expect(await tablesHolding(project, /[br]ob|cy@|cyril/)).toEqual([]);
      expect(await tablesHolding(project, "ann@")).toContain("nexus_spellings");
      expect(await traitValues(project)).toEqual(["Anna"]);

      await project.nexus().undo(3, yes);
      expect(await tablesHolding(project, /[br]ob|cy@|cyril/)).toEqual([]);
      await expectSound(project);
    });
  });
