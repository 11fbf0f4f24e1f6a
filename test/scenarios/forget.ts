import { describe, expect, test } from "vitest";
import { mint } from "../support/model.js";
import { day, incremental, Project } from "../support/project.js";
import { absorb, expectSound, shop, tablesHolding, throughReplays, yes } from "../support/surgery.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { fault, World } from "../support/world.js";

export const forgetScenarios = (warehouse: TestWarehouse) =>
  describe("forget", () => {
    test("forget reaches every table, spares look-alikes, and holds through replays", { tags: "slow" }, async () => {
      const { project, load } = await shop(warehouse);
      await load(
        "web",
        1,
        { event_id: "Eve@x.test", device: "one", email: "eve@x.test", name: "Eve Example" },
        { event_id: "2", device: "two", email: " EVE@x.test", card: "7" },
        { event_id: "3", email: "eve@x.test" },
        { event_id: "4", email: "al@x.test", name: "Al", note: "referred by <eve@x.test>." },
        { event_id: "5", email: "bo@x.test", note: "knows eve@x.testing" },
      );
      await load(
        "orders",
        2,
        { id: "1", email: "Eve@x.test", amount: 5 },
        { id: "2", email: "al@x.test", memo: "gift for eve@x.test", amount: 6 },
        { email: "eve@x.test" },
        { id: "3", card: "7" },
      );
      await incremental(project);
      await project.nexus().fullRefresh({ epoch: true, reason: "asked by eve@x.test" });
      await expect(
        project.nexus().forget("email:eve@x.test", { yes: true, reason: "eve@x.test asked" }),
      ).rejects.toMatchObject(fault("usage"));
      expect(await project.nexus().forget("email:Eve@X.test", yes)).toMatchObject({ removed: 1, split: 1 });

      const expectGone = async () => {
        expect(await project.read("nexus_resolved_entity_traits", ["trait_value"])).toEqual([
          ["Al"],
          ["knows eve@x.testing"],
          ["referred by <[erased]>."],
        ]);
        expect(await project.read("nexus_fact_orders", ["id", "email", "memo", "amount", "entity_id"])).toEqual([
          ["1", null, null, "5", null],
          ["2", "al@x.test", "gift for [erased]", "6", mint("email:al@x.test")],
          ["3", null, null, null, await project.idOf("device:two")],
        ]);
        expect(await tablesHolding(project, /eve@x.test\b/)).toEqual([]);
        expect(await tablesHolding(project, "eve example")).toEqual([]);
        expect(await project.count("nexus_rejected_rows")).toBe(1);
        expect(await project.count("nexus_events", "event_id = '3'")).toBe(0);
        expect(await project.count("nexus_entity_identifiers", "identifier_value = 'one'")).toBe(1);
      };
      await expectSound(project);
      await throughReplays(project, ["web", "orders"], expectGone);
    });

    test("forget spares an event's other party, and a stranger with the same number", { tags: "slow" }, async () => {
      const project = await Project.create(warehouse, {
        sources: {
          web: {
            table: "web",
            identifiers: [
              "email",
              "user_id",
              "account",
              { column: "gift", type: "email", role: "recipient" },
              { column: "firm", type: "email", entity: "group" },
            ],
            traits: [{ column: "name", role: "recipient" }],
          },
        },
      });
      const columns = ["event_id", "email", "user_id", "account", "gift", "firm", "name"].map((name) => [name, "text"]);
      await project.createTable("web", { ...Object.fromEntries(columns), _ingested_at: "timestamp" });
      const rows = [
        { event_id: "1", email: "eve@x.test", user_id: "1000000042", gift: "al@x.test", name: "Al" },
        { event_id: "2", email: "bo@x.test", account: "1000000042", firm: "eve@x.test" },
        { event_id: "signup-eve@x.test", email: "eve@x.test", gift: "al@x.test" },
      ];
      await project.insert(
        "web",
        rows.map((row) => ({ ...row, _ingested_at: day(1) })),
      );
      await incremental(project);
      const forget = (key: string, reason?: string) =>
        project.nexus().forget(key, { yes: true, wholeEntity: true, reason });
      await expect(forget("email:null")).rejects.toMatchObject(fault("usage", /placeholder/));
      await expect(forget("user_id:1000000042", "eve@x.test asked")).rejects.toMatchObject(fault("usage", /reason/));
      expect((await forget("user_id:1000000042")).warnings).toEqual([expect.stringMatching(/stays.*of type account/)]);
      expect(await project.read("nexus_resolved_identifiers", ["identifier_value"])).toEqual([
        ["1000000042"],
        ["al@x.test"],
        ["bo@x.test"],
      ]);
      expect(await project.read("nexus_resolved_entity_traits", ["trait_value"])).toEqual([["Al"]]);
      expect(await tablesHolding(project, "eve@x.test")).toEqual([]);
      await expectSound(project);
    });

    test("a whole entity goes without what it shares, which is named", { tags: "slow" }, async () => {
      const { project, load } = await shop(warehouse, { device: { max_links: { email: 1 } } });
      await load("web", 1, { event_id: "1", device: "tablet", email: "eve@x.test", card: "7", name: "Eve" });
      await incremental(project);
      await load("web", 2, { event_id: "2", device: "tablet", email: "bo@x.test", name: "Bo" });
      await load("orders", 2, { id: "eve@x.test" });
      await incremental(project);
      expect(await project.nexus().forget("email:eve@x.test", { yes: true, wholeEntity: true })).toMatchObject({
        removed: 1,
        warnings: [expect.stringMatching(/card:7, device:tablet/)],
      });
      expect(await project.read("nexus_resolved_entity_traits", ["trait_value"])).toEqual([["Bo"]]);
      expect((await project.nexus().doctor()).findings).toEqual([]);
      await expectSound(project);
    });

    test("a whole entity is forgotten, and a short value only where it is that identifier", {
      tags: "slow",
    }, async () => {
      const world = await World.create(warehouse);
      await absorb(world, [["user_id:123", "device:d"], ["order:123"]]);
      expect(await world.nexus().forget("user_id:123", { yes: true, wholeEntity: true })).toMatchObject({
        removed: 2,
        entities: 1,
      });
      expect(
        await world.read(
          "nexus_resolution_log",
          ["identifier_value", "previous_entity_id"],
          "resolution_reason = 'removed'",
        ),
      ).toEqual([
        [null, mint("device:d")],
        [null, mint("device:d")],
      ]);
      expect((await world.nexus().changes(1)).changes).toMatchObject([
        { kind: "removed", entity_id: mint("device:d"), identifiers: 2 },
      ]);
      expect(await absorb(world, [["user_id:123", "device:d", "device:new"]])).toMatchObject({
        born: 1,
        dropped: { forgotten: 2 },
      });

      await world.nexus().lift({ identifier: "device:d" }, yes);
      await absorb(world, [["device:d"]]);
      expect(await world.groups()).toEqual([["device:d"], ["device:new"], ["order:123"]]);
      expect(await world.idOf("device:d")).not.toBe(mint("device:d"));
      await world.execute("DELETE FROM {nexus_decisions} WHERE TRUE");
      await expect(world.nexus().fullRefresh({ epoch: true })).rejects.toMatchObject(fault("decisions_missing"));
    });
  });
