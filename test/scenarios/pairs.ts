import { describe, expect, test } from "vitest";
import { limited, named, ONE_USER, PRIORITY, pair } from "../support/limited.js";
import { expectSound, loaded, tablesHolding, throughReplays, yes } from "../support/surgery.js";
import type { TestWarehouse } from "../support/warehouse.js";

const contradiction = (message: RegExp) => ({
  code: "contradictory_decision",
  exitCode: 2,
  message: expect.stringMatching(message),
});

export const pairScenarios = (warehouse: TestWarehouse) =>
  describe("decisions about two identifiers", () => {
    test("a merge passes a limit, a split keeps two apart, and each can be lifted", { tags: "slow" }, async () => {
      const { world, absorb, expectGroups, idOf } = await limited(warehouse);
      const nexus = world.nexus();
      await absorb("u1 d1, u2 d2 d3, u1 d2, c1 d4, c2 d4");
      const bob = await idOf("u2");
      expect(await nexus.merge(named("u1"), named("u2"), yes)).toMatchObject({ kind: "merge", merged: 1 });
      expect(await nexus.split(pair("c1", "c2"), yes)).toMatchObject({ split: 1, refused: 1 });
      await expectGroups("u1 u2 d1 d2 d3, c1 d4, c2");
      expect((await nexus.explain(named("u1"), named("u2"))).path).toMatchObject([
        { source: "nexus merge", event_id: "run 2" },
      ]);
      expect((await nexus.explain(named("c1"), named("c2"))).reasons).toMatchObject([
        { code: "limit", suggestions: ["To undo that: nexus lift contact:c1 contact:c2"] },
      ]);
      expect((await nexus.decisions()).decisions).toMatchObject([
        { kind: "merge", subject: "user_id:u1", other: "user_id:u2" },
        { kind: "apart", subject: "contact:c1", other: "contact:c2" },
      ]);
      await expectSound(world);

      await nexus.lift(pair("u2", "u1"), yes);
      await expectGroups("u1 d1, u2 d2 d3, c1 d4, c2");
      expect(await idOf("u2")).toBe(bob);
    });

    test("without any limit, decisions hold through new links, replays and refreshes", { tags: "slow" }, async () => {
      const { world, absorb, expectGroups } = await limited(warehouse, { priority: PRIORITY });
      await absorb("c1 d1, c2 d1, e1, e2");
      await world.nexus().split(pair("c1", "c2"), yes);
      await world.nexus().merge(named("e1"), named("e2"), yes);
      expect(await world.nexus().merge(named("e2"), named("e1"), yes)).toMatchObject({ outcome: "noop" });
      await absorb("c2 d2, c1 d2");
      await throughReplays(world, ["src"], () => expectGroups("c1 d1, c2 d2, e1 e2"));
      await world.nexus().lift(pair("e1", "e2"), yes);
      await world.nexus().lift(pair("c1", "c2"), yes);
      await expectGroups("c1 d1 c2 d2, e1, e2");
      expect(await world.count("nexus_refused_pairs")).toBe(0);
      await expectSound(world);
    });

    test("a decision that contradicts another, or names nothing, is refused", { tags: "slow" }, async () => {
      const { world, absorb, expectGroups } = await limited(warehouse);
      const merge = (one: string, other: string) => world.nexus().merge(named(one), named(other), yes);
      const split = (subject) => world.nexus().split(subject, yes);
      await absorb("u1, u2, u3, u4, d1");
      await absorb("d9", { entity: "group" });
      await merge("u1", "u2");
      await merge("u2", "u3");
      await split(pair("u3", "u4"));
      await split({ identifier: named("d1") });
      await expect(split(pair("u2", "u1"))).rejects.toMatchObject(contradiction(/were merged in run 3/));
      await expect(split(pair("u1", "u3"))).rejects.toMatchObject(contradiction(/cannot be kept apart/));
      await expect(split({ identifier: named("u3") })).rejects.toMatchObject(contradiction(/were merged in run 4/));
      await expect(merge("u4", "u3")).rejects.toMatchObject(contradiction(/were kept apart in run 5/));
      await expect(merge("u1", "u4")).rejects.toMatchObject(contradiction(/would join user_id:u3 and user_id:u4/));
      await expect(merge("u1", "d1")).rejects.toMatchObject(contradiction(/was stopped from linking in run 6/));
      await expect(merge("u1", "u1")).rejects.toMatchObject({ code: "usage" });
      await expect(merge("u1", "d9")).rejects.toMatchObject({
        message: expect.stringMatching(/never cross entity types/),
      });
      await expect(merge("u1", "u9")).rejects.toMatchObject({ code: "not_found" });
      await expect(world.nexus().lift({ identifier: named("u1") }, yes)).rejects.toMatchObject({ code: "not_found" });
      await expectGroups("u1 u2 u3, u4, d1");
    });

    test("a split of all that is in quarantine cannot contradict a merge", { tags: "slow" }, async () => {
      const config = {
        identifiers: { device: { max_links: 1 } },
        sources: { s: { table: "s", identifiers: ["device", "user_id"] } },
      };
      const { project } = await loaded(warehouse, config, { s: ["device user_id", ["d", "u1"], ["d", "u2"]] });
      await project.nexus().merge("device:d", "user_id:u1", yes);
      await expect(project.nexus().split({ quarantined: true }, yes)).rejects.toMatchObject(
        contradiction(/were merged in run 2/),
      );
    });

    test("a merge of two customers' emails says that it only moves one @tour", async () => {
      const { world, absorb, expectGroups } = await limited(warehouse);
      await absorb("u1 e1, u2 e2");
      const { warnings } = await world.nexus().merge(named("e1"), named("e2"), yes);
      expect(warnings).toEqual([expect.stringMatching(/nexus merge user_id:u1 user_id:u2$/)]);
      await expectGroups("u1 e1 e2, u2");
    });

    test("a trusted link beats a split, and says so", { tags: "slow" }, async () => {
      const { world, absorb, expectGroups } = await limited(warehouse, ONE_USER, ["src", "merges"]);
      world.config.sources.merges.trusted = true;
      await absorb("c1 d1, c2 d1");
      await world.nexus().split(pair("c1", "c2"), yes);
      expect((await absorb("c1 c2", { source: "merges" })).warnings).toEqual([
        expect.stringMatching(/trusted links now join them/),
      ]);
      await expectGroups("c1 c2 d1");
    });

    test("both ends follow a change of cleaning, unless they become one", { tags: "slow" }, async () => {
      const { world, absorb, expectGroups } = await limited(warehouse, { priority: PRIORITY });
      const refresh = (identifiers) => world.configure({ identifiers }).nexus().fullRefresh({ epoch: true });
      await absorb("uA, cB, cC d1, cD d1, dX, dx");
      await world.nexus().merge(named("uA"), named("cB"), yes);
      await world.nexus().split(pair("cC", "cD"), yes);
      await world.nexus().split(pair("dX", "dx"), yes);
      const lower = { normalize: "lower" };
      await refresh({ user_id: lower, contact: lower });
      await expectGroups("ua cb, cc d1, cd, dX, dx");
      await expect(refresh({ user_id: lower, contact: lower, device: lower })).rejects.toMatchObject({
        code: "decision_would_lapse",
        message: expect.stringMatching(/split of run 4.*both be device:dx/),
      });
    });

    test("a forget takes the decisions that name the value with it", { tags: "slow" }, async () => {
      const { world, absorb, expectGroups } = await limited(warehouse);
      await absorb("u1 d1, usecret d2");
      await world.nexus().merge(named("u1"), named("usecret"), yes);
      await world.nexus().forget(named("usecret"), yes);
      await expectGroups("u1 d1, d2");
      expect(await tablesHolding(world, "usecret")).toEqual([]);
      await expectSound(world);
    });
  });
