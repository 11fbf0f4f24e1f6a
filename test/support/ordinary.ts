import { createHash } from "node:crypto";
import { day, incremental, Project } from "./project.js";
import type { TestWarehouse } from "./warehouse.js";

const hash = (text: string) => createHash("md5").update(text).digest("hex");

/** A wide source after one run, with a batch waiting that has a merge, a birth and an accretion. */
export async function beforeOrdinaryRun(warehouse: TestWarehouse) {
  const web = { table: "web", identifiers: ["cookie", "email"], traits: ["plan"] };
  const project = await Project.create(warehouse, { sources: { web } });
  await project.createTable("web", {
    event_id: "text",
    cookie: "text",
    email: "text",
    plan: "text",
    _ingested_at: "timestamp",
  });
  const load = (n: number, ...pairs: string[]) =>
    project.insert(
      "web",
      pairs.map((pair) => ({
        event_id: hash(pair),
        cookie: hash(pair[0]),
        email: `shopper.${pair[1]}@example.com`,
        plan: pair,
        _ingested_at: day(n),
      })),
    );
  await load(1, "ab", "cd", "ef");
  await incremental(project);
  await load(2, "ad", "gh", "if");
  return { project, load };
}
