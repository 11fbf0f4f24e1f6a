// Long-form projects under limits. An identifier is written by its value alone, whose first letter gives its type.
import { expect } from "vitest";
import { day, incremental, sortRows } from "./project.js";
import type { TestWarehouse } from "./warehouse.js";
import { World } from "./world.js";

const TYPES = { u: "user_id", c: "contact", e: "email", d: "device" };

export const PRIORITY = Object.values(TYPES);
export const ONE_USER = { priority: PRIORITY, identifiers: { user_id: { max_per_entity: 1 } } };

export const named = (value: string) => `${TYPES[value[0]]}:${value}${value[0] === "e" ? "@x.test" : ""}`;
export const pair = (one: string, other: string) => ({ identifier: named(one), other: named(other) });

export async function limited(warehouse: TestWarehouse, config: object = ONE_USER, sources = ["src"]) {
  const world = await World.create(warehouse, config, sources);
  let latest = 0;
  /** Loads links such as `u1 d1, u2 d1`. Each occurs after all before it, unless it starts with its day: `-5 u2 d1`. */
  async function load(links: string, delivery = {}) {
    world.tick();
    for (const link of links.split(", ")) {
      const [, when, values] = /^(-?\d+ )?(.*)$/.exec(link);
      await world.deliver([values.split(" ").map(named)], {
        occurred: day(when ? Number(when) : ++latest),
        ...delivery,
      });
    }
  }
  return {
    world,
    load,
    absorb: async (links: string, delivery = {}) => {
      await load(links, delivery);
      return incremental(world);
    },
    expectGroups: async (groups: string) => {
      const sorted = (lists: string[][]) => sortRows(lists.map((list) => sortRows(list).join(" ")));
      expect(sorted(await world.groups())).toEqual(
        sorted(groups.split(", ").map((group) => group.split(" ").map(named))),
      );
    },
    idOf: (value: string) => world.idOf(named(value)),
  };
}
