import { describe, expect, test } from "vitest";
import { limited, named, ONE_USER, PRIORITY } from "../support/limited.js";
import { day, incremental, watching } from "../support/project.js";
import { expectSound } from "../support/surgery.js";
import type { TestWarehouse } from "../support/warehouse.js";

const limitsOf = (limits: Record<string, number>) => ({
  priority: PRIORITY,
  identifiers: Object.fromEntries(Object.entries(limits).map(([type, most]) => [type, { max_per_entity: most }])),
});

export const limitScenarios = (warehouse: TestWarehouse) =>
  describe("limits", () => {
    test("a late row moves a device, the ids stay with their users, and the refusal is shown @tour", async () => {
      const { world, absorb, expectGroups, idOf } = await limited(warehouse);
      expect(await absorb("u1 d1, u1 d2, u2 c2, u3 d1")).toMatchObject({ born: 3, refused: 1 });
      const [ann, bob] = [await idOf("u1"), await idOf("u2")];
      const late = await absorb("-5 u2 d1 d2");
      expect(late).toMatchObject({ born: 0, merged: 0, split: 1, refused: 2, entities: 3 });
      await expectGroups("u1, u2 c2 d1 d2, u3");
      const logged = ["identifier_value", "resolution_reason", "entity_id", "previous_entity_id"];
      expect(await world.read("nexus_resolution_log", logged, "run_id = 2")).toEqual([
        ["d1", "split", bob, ann],
        ["d2", "split", bob, ann],
      ]);
      expect(await world.read("nexus_refused_links", ["event_id", "identifier_value"], "refused_as = 'limit'")).toEqual(
        [
          ["e1", "d1"],
          ["e2", "d2"],
          ["e4", "d1"],
        ],
      );
      expect(await world.count("nexus_refused_links", "refused_as IS NULL")).toBe(3);

      const nexus = world.nexus();
      expect((await nexus.explain(named("u1"), named("u2"))).reasons).toEqual([
        {
          code: "limit",
          subject: "device:d2",
          message: expect.stringMatching(/src:e2.*2 values of user_id.*max_per_entity is 1/),
          suggestions: ["If they are one after all: nexus merge user_id:u1 user_id:u2"],
        },
      ]);
      expect(await nexus.audit()).toMatchObject({
        totals: { refused_pairs: 3, to_review: 0 },
        shared: [
          { value: "d1", entity_id: bob, refused_pairs: 2, refused: ["user_id:u1", "user_id:u3"] },
          { value: "d2", refused_pairs: 1 },
        ],
      });
      await expectSound(world);
    });

    test("what an entity refused is let in once it comes apart, however far that spreads @tour", async () => {
      const { world, load, absorb, expectGroups } = await limited(warehouse, limitsOf({ user_id: 1, device: 1 }));
      await absorb("u1 d1, u1 d2, u2 d2, u2 d3, u3 d3, u3 d4, u4 d4, u4 d5, u5 d5");
      await expectGroups("u1 d1, u2 d2, u3 d3, u4 d4, u5 d5");
      await load("-5 u0 d1, u4 e4");
      const sent = [];
      await world.nexus(watching(({ name }) => sent.push(name))).run({ incremental: true });
      await expectGroups("u0 d1, u1 d2, u2 d3, u3 d4, u4 d5 e4, u5");
      expect(sent.filter((name) => name === "opened")).toHaveLength(3);
      await expectSound(world);
    });

    test("a link that gains a stronger member loses its former pairs", { tags: "slow" }, async () => {
      const { world, absorb, expectGroups } = await limited(warehouse);
      await absorb("u1 c1, u2 d2");
      await absorb("c1 d1", { edge: "grows" });
      await expectGroups("u1 c1 d1, u2 d2");
      await absorb("u2", { edge: "grows" });
      await expectGroups("u1 c1, u2 d1 d2");
      await expectSound(world);
    });

    test("a kiosk's users stay apart, and a run opens only the entities that it must", { tags: "slow" }, async () => {
      const { world, load, absorb } = await limited(warehouse);
      const users = Array.from({ length: 300 }, (_, user) => [`user_id:u${user}`, "device:dk"]);
      await world.deliver(users, { occurred: day(0) });
      expect(await incremental(world)).toMatchObject({ entities: 300, refused: 299 });

      const openedBy = async (links: string) => {
        await load(links);
        const sent = [];
        const result = await world.nexus(watching(({ name }) => sent.push(name))).run({ incremental: true });
        return { ...result, passes: sent.filter((name) => name === "opened").length };
      };
      expect(await openedBy("u7 dk, u7 d7")).toMatchObject({ passes: 0, refused: 0, accreted: 1 });
      expect(await openedBy("unew dk")).toMatchObject({ passes: 1, refused: 1, born: 1 });
      expect(await absorb("-5 u9 dk")).toMatchObject({ refused: 1, split: 1, entities: 301 });
      expect(await world.count("nexus_refused_links", "refused_as = 'limit'")).toBe(301);
      await expectSound(world);
    });

    test("a trusted source passes a limit, also after it has left the config", { tags: "slow" }, async () => {
      const { world, load, absorb, expectGroups } = await limited(warehouse, ONE_USER, ["src", "merges"]);
      const { src, merges } = world.config.sources;
      world.configure({ sources: { src, merges: { ...merges, trusted: true } } });
      await load("u1 u2, u2 d1, u3 d1");
      await absorb("u1 u2", { source: "merges" });
      world.configure({ sources: { src } });
      await absorb("-5 u3 d1, u1 d2");
      await expectGroups("u1 u2 d2, u3 d1");
      expect((await world.nexus().audit()).to_review).toMatchObject([
        { type: "user_id", count: 2, values: ["u1", "u2"] },
      ]);
      await expectSound(world);
    });

    test("a change of policy waits for a full refresh, in which an id stays with its strongest identifier", {
      tags: "slow",
    }, async () => {
      const { world, absorb, expectGroups, idOf } = await limited(warehouse, {});
      await absorb("u2 d1");
      await absorb("u1 d1, u1 d2, u1 d3");
      const fused = await idOf("u2");
      const { src } = world.config.sources;
      world.configure({ ...ONE_USER, sources: { src: { ...src, trusted: true } } });
      await expect(incremental(world)).rejects.toMatchObject({
        code: "rules_changed",
        message: expect.stringMatching(
          /priority was \(none\).*max_per_entity was \(none\) and is now \(1\).*src.trusted was \(false\)/s,
        ),
      });
      await world.configure({ sources: { src } }).nexus().fullRefresh({ epoch: true, keepIds: true });
      await expectGroups("u1 d2 d3, u2 d1");
      expect(await idOf("u2")).toBe(fused);

      await world.configure({ priority: undefined, identifiers: {} }).nexus().fullRefresh({ epoch: true });
      await expectGroups("u1 u2 d1 d2 d3");
      expect(await world.count("nexus_refused_pairs")).toBe(0);
    });

    test("the id of a user who has gone does not pass to the one who gets her devices", { tags: "slow" }, async () => {
      const { world, absorb, expectGroups, idOf } = await limited(warehouse);
      await absorb("u1 d1 d2 d3, u2 d1");
      const bob = await idOf("u2");
      await world.execute("DELETE FROM {src} WHERE identifier_value = 'u1'");
      await world.nexus().fullRefresh({ epoch: true, keepIds: true });
      await expectGroups("u2 d1 d2 d3");
      expect(await idOf("u2")).toBe(bob);
    });

    test("an account whose many limited devices are all shared settles at once", async () => {
      const { world } = await limited(warehouse, limitsOf({ user_id: 1, device: 200 }));
      const links = Array.from({ length: 150 }, (_, n) => [`u0 d${n}`, `u${n + 1} d${n}`]).flat();
      await world.insert(
        "src",
        links.flatMap((link, n) =>
          link.split(" ").map((value) => ({
            edge_id: link,
            entity_type: "person",
            identifier_type: named(value).split(":")[0],
            identifier_value: value,
            occurred_at: day(n - 400),
            _ingested_at: day(1),
          })),
        ),
      );
      const sent = [];
      const result = await world.nexus(watching(({ name }) => sent.push(name))).run({ incremental: true });
      expect(result).toMatchObject({ entities: 151, refused: 150 });
      expect(sent.filter((name) => name.startsWith("limit round"))).toHaveLength(2);
    });

    test("a priority that leaves out a limited type draws a warning, once", async () => {
      const { absorb } = await limited(warehouse, { ...ONE_USER, priority: ["device"] });
      expect((await absorb("u1 d1")).warnings).toEqual([expect.stringMatching(/priority leaves out user_id/)]);
      expect((await absorb("u2 d2")).warnings).toEqual([]);
    });

    test("a mistyped priority is refused once the rows show it", async () => {
      const { absorb } = await limited(warehouse, { priority: ["userid", "device"] });
      await expect(absorb("u1 d1")).rejects.toMatchObject({
        code: "config_invalid",
        message: expect.stringMatching(/priority lists userid.*Did you mean user_id/),
      });
    });

    test("lost refusals stop a run, and verify finds edited ones", { tags: "slow" }, async () => {
      const { world, absorb } = await limited(warehouse);
      await absorb("u1 d1, u2 d1");
      await world.execute("UPDATE {nexus_refused_pairs} SET strong_id = weak_id WHERE TRUE");
      expect((await world.nexus().verify()).problems).toMatchObject([{ code: "refusal_mismatch", count: 2 }]);
      await world.execute("DELETE FROM {nexus_refused_pairs} WHERE TRUE");
      await expect(absorb("u3 d3")).rejects.toMatchObject({ code: "state_damaged" });
      expect((await world.nexus().doctor()).findings).toMatchObject([{ code: "target_mismatch" }]);
    });

    test("a chain that takes too many rounds is refused by name, and commits nothing", { tags: "slow" }, async () => {
      const { world } = await limited(warehouse, limitsOf({ user_id: 2 }));
      const user = (n: number) => `u${String(n).padStart(3, "0")}`;
      await world.deliver(Array.from({ length: 400 }, (_, n) => [named(user(n)), named(user(n + 1))]));
      await expect(incremental(world)).rejects.toMatchObject({
        code: "too_many_rounds",
        exitCode: 2,
        message: expect.stringMatching(/the entity of user_id:u\d+ after 100 rounds/),
      });
      expect(await world.nexus().status()).toMatchObject({ last_run_id: 0 });
    });
  });
