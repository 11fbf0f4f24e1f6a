import { expect, test } from "vitest";
import { GA4_COLUMNS, ga4Event } from "../../support/ga4.js";
import { incremental, Project } from "../../support/project.js";
import { bigquery } from "./warehouse.js";

test("a GA4 dataset is read across its hand-over from intraday to daily tables, and old ones are skipped", async () => {
  const project = await Project.create(bigquery);
  project.configure({ sources: { ga: { preset: "ga4", dataset: project.settings.dataset } } });
  await expect(incremental(project)).rejects.toMatchObject({ message: expect.stringContaining("shows no table") });
  const add = async (table: string, ...events) => {
    await project.createTable(table, GA4_COLUMNS);
    await project.insert(table, events);
  };
  const seen = ga4Event(20, "2.2");
  await add("events_20240101", ga4Event(1, "1.1", "u1"));
  await add("events_20240117", ga4Event(17, "1.1"));
  await add("events_intraday_20240120", seen);
  await project.execute("CREATE VIEW {events_flat} AS SELECT 1 AS one");
  expect(await incremental(project)).toMatchObject({ born: 2, warnings: [] });

  await add("events_20240120", seen, ga4Event(20, "2.2", "u1", { event_name: "login" }));
  await add("events_intraday_20240121", ga4Event(21, "3.3"));
  await project.insert("events_20240117", [ga4Event(17, "4.4", "u1")]);
  const windows: string[] = [];
  const nexus = project.nexus(undefined, { onSql: (name, text) => name === "window" && windows.push(text) });
  expect(await nexus.run({ incremental: true })).toMatchObject({ born: 1, merged: 1, accreted: 1 });
  expect(windows.join().match(/_TABLE_SUFFIX IN \(.*?\)/g)).toEqual([
    "_TABLE_SUFFIX IN ('0240117', '0240120')",
    "_TABLE_SUFFIX IN ('0240121')",
  ]);
  expect(await project.count("nexus_events")).toBe(6);

  await project.execute("DROP TABLE {events_intraday_20240120}");
  expect((await incremental(project)).outcome).toBe("noop");
  expect(await nexus.estimate({ incremental: true })).toMatchObject({
    parts: expect.arrayContaining([expect.objectContaining({ name: "Source ga" })]),
  });
  expect(windows.at(-2)).not.toContain("0240101");
});

test("Snowplow's table that demands a partition filter is read, in a first run and a later one", async () => {
  const project = await Project.create(bigquery, { sources: { web: { preset: "snowplow", table: "events" } } });
  await project.execute(`
    CREATE TABLE {events} (event_id STRING, user_id STRING, domain_userid STRING, collector_tstamp TIMESTAMP, load_tstamp TIMESTAMP)
    PARTITION BY DATE(collector_tstamp) OPTIONS (require_partition_filter = TRUE)`);
  await expect(project.count("events")).rejects.toMatchObject({ code: "partition_filter" });
  for (const day of ["01", "02"]) {
    await project.execute(
      `INSERT INTO {events} VALUES ('e${day}', 'u1', 'c${day}', TIMESTAMP '2024-01-${day}', TIMESTAMP '2024-01-${day}')`,
    );
    expect(await incremental(project)).toMatchObject({ outcome: "committed", entities: 1 });
  }
});
