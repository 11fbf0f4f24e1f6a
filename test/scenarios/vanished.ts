import { describe, expect, test } from "vitest";
import { day, incremental, Project } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";

const contact = (id: string, changes = {}) => ({
  id,
  email: `${id}@x.test`,
  login: id,
  occurred_at: day(1),
  _ingested_at: day(1),
  ...changes,
});

/** Contacts that are absorbed, and then edited in place or deleted. */
async function edited(warehouse: TestWarehouse, keys: object) {
  const project = await Project.create(warehouse, {
    sources: { crm: { table: "crm", identifiers: ["email", "login", "badge"], ...keys } },
  });
  await project.createTable("crm", {
    id: "text",
    email: "text",
    login: "text",
    badge: "text",
    occurred_at: "timestamp",
    _ingested_at: "timestamp",
  });
  await project.insert(
    "crm",
    ["same", "gone", "moved", "grown", "retimed", "respelled", "emptied"].map((id) => contact(id)),
  );
  await incremental(project);
  await project.execute("DELETE FROM {crm} WHERE id <> 'same'");
  const edits = {
    moved: { email: "new@x.test" },
    grown: { badge: "b7" },
    retimed: { occurred_at: day(3) },
    respelled: { email: "Respelled@X.test" },
    emptied: { email: null, login: null },
  };
  await project.insert(
    "crm",
    Object.entries(edits).map(([id, edit]) => contact(id, { ...edit, _ingested_at: day(5) })),
  );
  return project;
}

const findings = async (project: Project, range = {}) =>
  (await project.nexus().doctor([], range)).findings.map(({ code, count, examples }) => [code, count, ...examples]);

export const vanishedScenarios = (warehouse: TestWarehouse) =>
  describe("rows that left a source", () => {
    test("count once each, apart from those that lost an identifier, before and after a run and in a range", {
      tags: "slow",
    }, async () => {
      const project = await edited(warehouse, { event_id: "id" });
      const expected = [
        ["changed_in_source", 2, "emptied", "moved"],
        ["missing_from_source", 1, "gone"],
      ];
      expect(await findings(project)).toEqual(expected);
      await incremental(project);
      expect(await findings(project)).toEqual(expected);
      expect(await findings(project, { to: "2024-01-02" })).toEqual(expected);
    });

    test("are followed by their identifiers where they have no id", { tags: "slow" }, async () => {
      const project = await edited(warehouse, {});
      await incremental(project);
      expect(await findings(project)).toEqual([
        ["changed_in_source", 1, "email:moved@x.test"],
        ["missing_from_source", 2, "email:emptied@x.test", "email:gone@x.test"],
      ]);
    });
  });
