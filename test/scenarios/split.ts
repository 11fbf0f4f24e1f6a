import { describe, expect, test } from "vitest";
import { mint } from "../support/model.js";
import { incremental } from "../support/project.js";
import { absorb, expectSound, loaded, shop, yes } from "../support/surgery.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { World } from "../support/world.js";

export const splitScenarios = (warehouse: TestWarehouse) =>
  describe("split", () => {
    test("max_links quarantines on entry, keeps earlier links, and is undone by split and lift", {
      tags: "slow",
    }, async () => {
      const world = await World.create(warehouse, { identifiers: { device: { max_links: { user_id: 1 } } } });
      await absorb(world, [
        ["device:tablet", "user_id:ada", "email:a@x.test"],
        ["device:tablet", "user_id:ada"],
      ]);
      await absorb(world, [["device:tablet"]], { edge: "grows" });
      const result = await absorb(world, [["user_id:bo", "email:bo@x.test"]], { edge: "grows" });
      expect(result).toMatchObject({ quarantined: 1, merged: 0, warnings: [expect.stringMatching(/device:tablet/)] });
      await absorb(world, [["device:tablet", "user_id:cy"]]);
      const others = [["email:bo@x.test", "user_id:bo"], ["user_id:cy"]];
      expect(await world.groups()).toEqual([["device:tablet", "email:a@x.test", "user_id:ada"], ...others]);
      expect(await world.count("nexus_refused_links", "refused_as = 'quarantined'")).toBe(2);
      await expectSound(world);

      const apart = [["device:tablet"], ["email:a@x.test", "user_id:ada"], ...others];
      await world.nexus().split({ quarantined: true }, yes);
      expect(await world.groups()).toEqual(apart);
      expect(await world.nexus().split({ quarantined: true }, yes)).toMatchObject({ outcome: "noop" });
      expect((await world.nexus().decisions()).decisions).toMatchObject([
        { kind: "quarantine", subject: "device:tablet", neighbours: 2, run_id: 3 },
        { kind: "split", subject: "device:tablet", run_id: 5 },
      ]);
      const { identifiers } = world.config;
      world.configure({ identifiers: { device: { max_links: { user_id: 3 } } } });
      expect(await world.nexus().lift({ identifier: "device:tablet" }, yes)).toMatchObject({ merged: 3, entities: 1 });
      await world.configure({ identifiers }).nexus().fullRefresh({ epoch: true });
      expect(await world.groups()).toEqual(apart);
      await expectSound(world);
    });

    test("a split does not give back the links that a quarantine refused", { tags: "slow" }, async () => {
      const world = await World.create(warehouse, { identifiers: { device: { max_links: { user_id: 1 } } } });
      await world.deliver([["device:a", "device:b"]], { edge: "grows" });
      await absorb(world, [["device:a", "device:b", "user_id:ada", "id:x"]]);
      expect(await absorb(world, [["user_id:bo"]], { edge: "grows" })).toMatchObject({ quarantined: 2, born: 1 });
      await world.nexus().split({ identifier: "id:x" }, yes);
      await expectSound(world);
    });

    test("a quarantined tablet's earlier row stands, where what arrives beside it links nothing", {
      tags: "slow",
    }, async () => {
      const row = (edge: string, type: string, value: string) => [edge, "person", type, value];
      const { project, load } = await loaded(
        warehouse,
        { sources: { s: { table: "s" } }, identifiers: { device: { max_links: 1 }, card: { temporal: true } } },
        {
          s: [
            "edge_id entity_type identifier_type identifier_value",
            ...["early", "late", "barred"].map((edge) => row(edge, "device", "tablet")),
            row("early", "card", "c1"),
            row("other", "user_id", "test"),
          ],
        },
      );
      await project.nexus().split({ identifier: "user_id:test" }, yes);
      await load(
        "s",
        2,
        ...["ann", "bob"].flatMap((user) => [row(user, "device", "tablet"), row(user, "user_id", user)]),
      );
      await load("s", 2, row("late", "card", "c2"), row("barred", "user_id", "test"));
      const refused = async () =>
        (
          await project.rows("SELECT edge_id FROM {nexus_refused_links} WHERE refused_as = 'quarantined' ORDER BY 1")
        ).flat();
      await incremental(project);
      expect(await refused()).toEqual(["ann", "bob"]);
      expect(await project.nexus().lift({ identifier: "device:tablet" }, yes)).toMatchObject({ quarantined: 1 });
      expect(await refused()).toEqual(["ann", "bob"]);
      await expectSound(project);
    });

    test("a plain limit counts distinct neighbours of every type, in one wide link too", async () => {
      const world = await World.create(warehouse, { identifiers: { device: { max_links: 2 } } });
      const links = [
        ["device:ok", "a:1", "b:1"],
        ["device:ok", "a:1"],
        ["device:wide", "a:2", "b:2", "c:2"],
        ["device:x", "a:3"],
        ["device:x", "b:3"],
        ["device:x", "c:3"],
      ];
      expect(await absorb(world, links)).toMatchObject({ quarantined: 2 });
      expect(await world.groups()).toEqual([
        ["a:1", "b:1", "device:ok"],
        ["a:2", "b:2", "c:2"],
        ["a:3"],
        ["b:3"],
        ["c:3"],
        ["device:wide"],
        ["device:x"],
      ]);
    });

    test("a split is previewed, and takes traits, facts and cards to the right part", { tags: "slow" }, async () => {
      const { project, load } = await shop(warehouse);
      await load(
        "web",
        1,
        { event_id: "1", device: "kiosk", email: "a@x.test", name: "A" },
        { event_id: "2", device: "own", email: "a@x.test" },
        { event_id: "3", device: "kiosk", email: "b@x.test", card: "7", name: "B" },
      );
      await load("orders", 2, { id: "1", email: "a@x.test" }, { id: "2", card: "7" });
      await incremental(project);
      const old = mint("device:kiosk");
      const preview = await project.nexus().split({ identifier: "device:kiosk" });
      expect(preview).toMatchObject({
        outcome: "dry_run",
        split: 2,
        parts: [{ entity_id: old, identifiers: 2, example: "device:own" }, {}, {}],
      });
      await expect(project.nexus().split({ event: "web:9" }, yes)).rejects.toMatchObject({ exitCode: 3 });

      await project.nexus().split({ identifier: "device:kiosk" }, yes);
      const [b, kiosk] = [mint("email:b@x.test"), await project.idOf("device:kiosk")];
      expect(kiosk).toBe(preview.parts[1].entity_id);
      expect(kiosk).not.toBe(old);
      expect(await project.read("nexus_fact_orders", ["id", "entity_id"])).toEqual([
        ["1", old],
        ["2", b],
      ]);
      expect(await project.read("nexus_resolved_entity_traits", ["trait_value", "entity_id"])).toEqual([
        ["A", old],
        ["B", b],
      ]);
      expect(await project.read("nexus_entity_participants", ["event_id", "entity_id"])).toEqual([
        ["1", old],
        ["2", old],
        ["3", b],
      ]);
      const { changes } = await project.nexus().changes(1);
      expect(changes.map((change) => [change.kind, change.previous_entity_id])).toEqual([
        ["split", old],
        ["split", old],
      ]);
      await expectSound(project);
    });
  });
