// What the split and forget scenarios share.
import { expect } from "vitest";
import { day, incremental, Project } from "./project.js";
import type { TestWarehouse } from "./warehouse.js";
import type { World } from "./world.js";

export const yes = { yes: true };
export const expectSound = async (project: Project) => expect((await project.nexus().verify()).problems).toEqual([]);

export async function absorb(world: World, links: string[][], delivery = {}) {
  await world.tick().deliver(links, delivery);
  return incremental(world);
}

export async function shop(warehouse: TestWarehouse, identifiers = {}) {
  const project = await Project.create(warehouse, {
    identifiers: { card: { temporal: true }, ...identifiers },
    sources: { web: { table: "web", identifiers: ["device", "email", "card"], traits: ["name", "note"] } },
    facts: { orders: { table: "orders", key: "id", match: ["email", "card"] } },
  });
  const texts = (...names: string[]) => ({
    ...Object.fromEntries(names.map((name) => [name, "text" as const])),
    _ingested_at: "timestamp" as const,
  });
  await project.createTable("web", texts("event_id", "device", "email", "card", "name", "note"));
  await project.createTable("orders", { ...texts("id", "email", "card", "memo"), amount: "integer" });
  const load = (table: string, stamp: number, ...rows: object[]) =>
    project.insert(
      table,
      rows.map((row) => ({ ...row, _ingested_at: day(stamp) })),
    );
  return { project, load };
}
