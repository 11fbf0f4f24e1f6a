// What a rule makes of each spelling, seen through a run: every value comes on a row with an id of its own.
import { incremental, Project } from "./project.js";
import type { TestWarehouse } from "./warehouse.js";

/** Each list is a type's spellings. A spelling may come with its row's country. Gives what each became, or null. */
export async function cleanAll(
  warehouse: TestWarehouse,
  spellings: Record<string, any[]>,
  identifiers = {},
  keys = {},
) {
  const types = Object.keys(spellings);
  const columns = types.map((column) => ({ column, ...keys[column] }));
  const project = await Project.create(warehouse, {
    identifiers,
    sources: { s: { table: "s", vintage: "2024-01-01", identifiers: ["n", ...columns] } },
  });
  await project.createTable("s", Object.fromEntries(["n", "land", ...types].map((name) => [name, "text"])));
  const rows = types.flatMap((type) =>
    spellings[type].map((spelling, at) => {
      const [value, land] = [spelling].flat();
      return { n: `${type}_${at}`, land, [type]: value };
    }),
  );
  await project.insert("s", rows);
  const result = await incremental(project);
  const groups = await project.groups();
  const becameOf = (type: string, at: number) => {
    const values = groups
      .find((group) => group.includes(`n:${type}_${at}`))
      .filter((key) => key.startsWith(`${type}:`));
    return values.map((key) => key.slice(type.length + 1)).join(" ") || null;
  };
  const became = Object.fromEntries(types.map((type) => [type, spellings[type].map((_, at) => becameOf(type, at))]));
  return { project, result, became };
}
