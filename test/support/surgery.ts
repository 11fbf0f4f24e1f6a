// What the split and forget scenarios share.
import { expect } from "vitest";
import { STATE, TABLES } from "../../sql/store/tables.js";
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

/** The stored tables in which some cell holds the text, in any letter case. Views show only what these hold. */
export async function tablesHolding(
  project: Project,
  needle: string | RegExp | ((cell: string, table: string) => boolean),
) {
  const holds = typeof needle === "function" ? needle : (cell: string) => cell.search(needle) >= 0;
  const own = [STATE, ...TABLES].map(({ name }) => name);
  const holding = [];
  for (const table of await project.connection.listTables()) {
    if (!own.includes(table) && !/^nexus_(versions|tmp)_/.test(table)) continue;
    const cells = (await project.rows(`SELECT * FROM {${table}}`)).flat();
    if (cells.some((cell) => cell && holds(cell.toLowerCase(), table))) holding.push(table);
  }
  return holding.sort();
}

/**
 * A project that has absorbed some tables. Each is a header and rows, all text but for times and `amount`. Later rows
 * come through `load`.
 */
export async function loaded(warehouse: TestWarehouse, config, tables: Record<string, [string, ...unknown[][]]>) {
  const project = await Project.create(warehouse, config);
  const columnsOf = (table: string) => tables[table][0].split(" ");
  const typeOf = (name: string) => (name.endsWith("_at") ? "timestamp" : name === "amount" ? "integer" : "text");
  const load = (table: string, on: number | string, ...rows: unknown[][]) =>
    project.insert(
      table,
      rows.map((row) => ({
        ...Object.fromEntries(columnsOf(table).map((name, at) => [name, row[at]])),
        _ingested_at: typeof on === "number" ? day(on) : on,
      })),
    );
  for (const [table, [, ...rows]] of Object.entries(tables)) {
    await project.createTable(
      table,
      Object.fromEntries([...columnsOf(table), "_ingested_at"].map((name) => [name, typeOf(name)])),
    );
    await load(table, 1, ...rows);
  }
  await incremental(project);
  return { project, load };
}

export const traitValues = async (project: Project) =>
  (await project.read("nexus_resolved_entity_traits", ["trait_value"])).flat();

/** Checks now, after each of the `feeds` has been replayed, and after a full refresh. */
export async function throughReplays(project: Project, feeds: string[], check: () => Promise<unknown>) {
  await check();
  for (const feed of feeds) await project.nexus().repair(feed);
  await check();
  await project.nexus().fullRefresh({ epoch: true, keepIds: true });
  await check();
  await expectSound(project);
}
