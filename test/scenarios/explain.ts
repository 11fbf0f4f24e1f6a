import { describe, expect, test } from "vitest";
import { mint } from "../support/model.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { World } from "../support/world.js";

const range = (count: number) => Array.from({ length: count }, (_, i) => i);
const chain = (name: string, count: number) => range(count).map((i) => [`id:${name}${i}`, `id:${name}${i + 1}`]);

/** The independent answer: a breadth-first search. */
function distance(links: string[][], from: string, to: string) {
  const seen = new Set([from]);
  for (let steps = 0; steps <= links.length; steps++) {
    if (seen.has(to)) return steps;
    for (const id of links.filter((link) => link.some((member) => seen.has(member))).flat()) seen.add(id);
  }
  return undefined;
}

/** Long stretches, with shortcuts, repeated rows, wide links and dead ends. */
function tangle(name: string, seed: number) {
  let state = seed;
  const below = (bound: number) => (state = (state * 48_271) % 2_147_483_647) % bound;
  const links = chain(name, 240);
  for (const i of range(60)) {
    const at = below(225);
    const near = () => `id:${name}${at + below(15)}`;
    links.push([links[at], [near(), `id:${name}leaf${i}`], [near(), near()], [near(), near(), near()]][i % 4]);
  }
  return links.map((link) => [...new Set(link)]);
}

async function load(warehouse: TestWarehouse, links: string[][], config = {}, incremental = true) {
  const world = await World.create(warehouse, config);
  await world.deliver(links);
  await world.nexus().run({ incremental });
  return world;
}

async function expectShortest(world: World, links: string[][], from: string, to: string) {
  const { connected, path } = await world.nexus().explain(from, to);
  expect([connected, path.length]).toEqual([true, distance(links, from, to)]);
  expect([from, ...path.map((step) => step.to)]).toEqual([...path.map((step) => step.from), to]);
  for (const step of path)
    expect(links[Number(step.event_id.slice(1)) - 1]).toEqual(expect.arrayContaining([step.from, step.to]));
}

export const explainScenarios = (warehouse: TestWarehouse) =>
  describe("explain", () => {
    test("gives the rows of a shortest chain, or says why there is none", async () => {
      const links = [...chain("n", 4), ["id:n1", "id:x", "id:n3"], ["email:A@x.test", "id:n0", "card:1"], ["id:z"]];
      const world = await load(warehouse, links, { identifiers: { card: { temporal: true } } });
      const nexus = world.nexus();
      expect(await nexus.explain("email: a@X.test", "id:n4")).toMatchObject({
        connected: true,
        from_entity_id: mint("email:a@x.test"),
        path: [
          { source: "src", event_id: "e6", from: "email:a@x.test", to: "id:n0" },
          { event_id: "e1", to: "id:n1" },
          { event_id: "e5", to: "id:n3" },
          { event_id: "e4", to: "id:n4" },
        ],
      });
      expect(await nexus.explain("id:z", "id:z")).toMatchObject({ connected: true, path: [] });
      expect(await nexus.explain("card:1", "id:it's")).toMatchObject({
        connected: false,
        reasons: [{ code: "temporal" }, { code: "unknown", subject: "id:it's" }],
      });
    });

    test("agrees with a breadth-first search on long and tangled entities", { tags: "slow" }, async () => {
      const seeds = range(warehouse.samples ?? 1);
      const links = [...seeds.flatMap((seed) => tangle(`t${seed}_`, seed + 7)), ...chain("c", 300)];
      const world = await load(warehouse, links);
      for (const seed of seeds) await expectShortest(world, links, `id:t${seed}_${seed * 9}`, `id:t${seed}_238`);

      let statements = 0;
      const { path } = await world.nexus(undefined, { onSql: () => statements++ }).explain("id:c300", "id:c0");
      expect(path.map((step) => step.to)).toEqual(range(300).map((i) => `id:c${299 - i}`));
      expect(statements).toBeLessThan(30);
    });

    test("follows a ladder, which no shortening helps @tour", async () => {
      const links = [...chain("l", 190), ...chain("r", 190), ...range(191).map((i) => [`id:l${i}`, `id:r${i}`])];
      await expectShortest(await load(warehouse, links), links, "id:l0", "id:r190");
    });

    test("names each decision that keeps two apart", { tags: "slow" }, async () => {
      const links = [["id:a", "hub:h"], ["id:b", "id:c"], ["id:c", "id:s"], ["id:d"]];
      const world = await load(warehouse, links, { identifiers: { hub: { max_links: 1 } } });
      const nexus = world.nexus();
      await world.tick().deliver([["id:b", "hub:h"]]);
      await nexus.run({ incremental: true });
      await nexus.split({ event: "src:e2" }, { yes: true });
      await nexus.split({ identifier: "id:s" }, { yes: true });

      expect((await nexus.explain("id:a", "id:s")).reasons).toMatchObject([
        { code: "quarantine", subject: "hub:h", suggestions: [expect.stringContaining("nexus lift hub:h")] },
        { code: "split_event", subject: "src:e2", suggestions: [expect.stringContaining("nexus lift --event src:e2")] },
        { code: "split", subject: "id:s", message: expect.stringContaining("in run 4") },
      ]);
      expect((await nexus.explain("id:a", "id:d")).reasons).toMatchObject([{ code: "no_link" }]);
      expect(await nexus.audit()).toMatchObject({
        totals: { quarantined: 1, splits: 2 },
        quarantined: [{ subject: "hub:h", refused_links: 1, kept_links: 1, examples: [{ event_id: "e5" }] }],
        splits: [
          { subject: "id:s", refused_links: 1 },
          { subject: "src:e2", refused_links: 1 },
        ],
      });
    });

    test("takes no shortcut through what an autofilter dropped @tour", async () => {
      const spokes = ["n0", "n3", "p", "q"].map((value) => ["id:hub", `id:${value}`]);
      const world = await load(warehouse, [...chain("n", 3), ...spokes], { edge_quality: { autofilter: 3 } }, false);
      await expectShortest(world, chain("n", 3), "id:n0", "id:n3");
      expect((await world.nexus().explain("id:p", "id:n1")).reasons).toMatchObject([
        { code: "autofilter", subject: "id:hub" },
      ]);
    });
  });
