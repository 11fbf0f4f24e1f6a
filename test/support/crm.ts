// What the scenarios about rows that change share.
import { expect } from "vitest";
import { day, incremental, type Project } from "./project.js";
import { loaded } from "./surgery.js";
import type { TestWarehouse } from "./warehouse.js";

export const CONTACTS = {
  table: "contacts",
  key: "id",
  deleted: "gone",
  identifiers: [{ column: "id", type: "row" }, "email"],
  traits: ["name"],
};

/** Ann and Bob, absorbed on day 1. A row is an id, an email, a name, a deletion flag and a revision. */
export async function crm(warehouse: TestWarehouse, keys = {}, config = {}) {
  const { project, load } = await loaded(
    warehouse,
    { sources: { contacts: { ...CONTACTS, ...keys } }, ...config },
    {
      contacts: [
        "id email name gone seq",
        ["ann", "ann@x.test", "Ann", null, "1"],
        ["bob", "bob@x.test", "Bob", null, "1"],
      ],
    },
  );
  /** Puts rows in the place of those with the same ids. */
  const overwrite = async (on: number, ...rows: unknown[][]) => {
    await project.execute(`DELETE FROM {contacts} WHERE id IN (${rows.map(([id]) => `'${String(id)}'`).join()})`);
    await load("contacts", on, ...rows);
  };
  const change = (on: number, ...rows: unknown[][]) => overwrite(on, ...rows).then(() => incremental(project));
  const append = (on: number, ...rows: unknown[][]) => load("contacts", on, ...rows).then(() => incremental(project));
  return { project, overwrite, change, append };
}

/** Each entity as its values, without `@x.test`: `ann ann, bob bob`. */
export const entitiesOf = async (project: Project) =>
  (await project.groups()).map((group) => group.map((key) => key.replace(/^\w+:|x\.test$/g, "")).join(" ")).join(", ");

export const expectFindings = async (project: Project, expected: unknown[][]) =>
  expect(
    (await project.nexus().doctor()).findings.map(({ code, count, examples }) => [code, count, ...examples]),
  ).toEqual(expected);

export const onDay = (nth: number) => ({ from: day(nth), to: day(nth) });
