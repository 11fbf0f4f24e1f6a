import { describe, expect, test } from "vitest";
import { GA4_COLUMNS, ga4Event } from "../support/ga4.js";
import { day, incremental, Project } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";

async function exported(warehouse: TestWarehouse) {
  const project = await Project.create(warehouse, { sources: { ga: { preset: "ga4", table: "events" } } });
  await project.createTable("events", GA4_COLUMNS);
  return project;
}

export const ga4Scenarios = (warehouse: TestWarehouse) =>
  describe("ga4", () => {
    test("links visitors to users, keeps ids as written, and finds late events once", async () => {
      const project = await exported(warehouse);
      const first = [ga4Event(10, "1234.000", "u1"), ga4Event(10, "1234"), ga4Event(10, "77.1700000000", "u1")];
      await project.insert("events", first);
      await incremental(project);

      await project.addColumn("events", "batch_event_index", "integer");
      const request = [0, 1].map((batch_event_index) => ga4Event(11, "1234", null, { batch_event_index }));
      await project.insert("events", [...first, ...request, ga4Event(6, "1234", "u2")]);
      expect((await incremental(project)).warnings).toEqual([]);
      expect(await project.groups()).toEqual([
        ["user_id:u1", "user_pseudo_id:1234.000", "user_pseudo_id:77.1700000000"],
        ["user_id:u2", "user_pseudo_id:1234"],
      ]);
      expect(await project.read("nexus_events", ["occurred_at", "event_name"])).toEqual(
        [6, 10, 10, 10, 11, 11].map((n) => [day(n, "12:00:00"), "page_view"]),
      );
    });

    test("rows without consent draw no warning, and a user id alone still counts", { tags: "slow" }, async () => {
      const project = await exported(warehouse);
      await project.insert(
        "events",
        Array.from({ length: 120 }, (_, n) => ga4Event(1, null, null, { event_name: `e${n}` })),
      );
      expect(await incremental(project)).toMatchObject({ warnings: [], born: 0, rows_read: 120 });
      await project.insert("events", [ga4Event(2, null, "u1")]);
      expect(await incremental(project)).toMatchObject({ warnings: [], born: 1 });
    });

    test("a visitor's id that was loaded as a number is refused", async () => {
      const project = await exported(warehouse);
      const query = project.queryText(
        "SELECT event_timestamp, event_name, 1001330.4092774706 AS user_pseudo_id, user_id FROM {events}",
      );
      project.configure({ sources: { ga: { preset: "ga4", query } } });
      await expect(incremental(project)).rejects.toMatchObject({ code: "rounded_identifier", exitCode: 2 });
    });
  });
