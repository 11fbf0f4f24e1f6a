import { expect, test } from "vitest";
import { userTable } from "../sql/fragment.js";
import { day, Project, patched, type Wrap } from "./support/project.js";
import { duckdb } from "./support/warehouse.js";

/** As on a warehouse that tells how a table is split up. */
const splitBy =
  (name: string, facts = {}): Wrap =>
  (connection) =>
    patched(connection, {
      holdsStill: undefined,
      async describeTable(parts) {
        const columns = await connection.describe(userTable(parts));
        return {
          columns,
          partitioning: { column: columns.find((column) => column.name === name), isRequired: false, ...facts },
        };
      },
    });

async function events(source) {
  const project = await Project.create(duckdb, { sources: { web: { table: "events", ...source } } });
  const times = { collector_tstamp: "timestamp", load_tstamp: "timestamp" } as const;
  await project.createTable("events", { event_id: "text", user_id: "text", domain_userid: "text", ...times });
  const load = (id: string, collected: number, loaded: number) =>
    project.insert("events", [
      { event_id: id, user_id: id, collector_tstamp: day(collected), load_tstamp: day(loaded) },
    ]);
  await load("first", 20, 20);
  return { project, load };
}

const PLAIN = { identifiers: ["user_id"], ingested_at: "load_tstamp" };

test.each([
  ["an unknown column skips nothing", PLAIN, {}, /billed for all its history.*partition_slack/, 3],
  ["partition_slack skips what is older", { ...PLAIN, partition_slack: "3d" }, {}, undefined, 2],
  ["Snowplow's collector has a week", { preset: "snowplow" }, {}, /over 7 days before its stamp/, 2],
  ["a month of loading has its length besides", PLAIN, { loadSpan: 31n * 86_400_000_000n }, /over 7 days/, 3],
])("partitions: %s", { tags: "slow" }, async (_, source, facts, warning, entities) => {
  const { project, load } = await events(source);
  const nexus = project.nexus(splitBy("collector_tstamp", facts));
  expect((await nexus.run({ incremental: true })).warnings).toEqual(warning ? [expect.stringMatching(warning)] : []);
  await load("late", 18, 21);
  await load("ancient", 1, 21);
  expect(await nexus.run({ incremental: true })).toMatchObject({ entities, warnings: [] });
  expect((await nexus.doctor()).ok).toBe(entities === 3);
  expect((await nexus.repair("web")).entities).toBe(3);
});

test("each read has a test on the partition column alone, where the table demands one", async () => {
  const { project, load } = await events({ ...PLAIN, ingested_at_fallback: "collector_tstamp" });
  const tests: string[] = [];
  const onSql = (_, text: string) =>
    tests.push(...[...text.matchAll(/AS source_rows\s+WHERE (.*)/g)].map(([, where]) => where));
  const nexus = project.nexus(splitBy("load_tstamp", { isRequired: true }), { onSql });
  await nexus.run({ incremental: true });
  await load("next", 21, 21);
  await nexus.run({ incremental: true });
  const from = (time: string) => `("load_tstamp" >= TIMESTAMP '${time}.000000' OR "load_tstamp" IS NULL)`;
  expect(tests).toEqual([
    ...Array(2).fill(`TRUE AND ${from("0001-01-01 00:00:00")}`),
    ...Array(2).fill(expect.stringContaining(`${from("2024-01-19 23:00:00")} AND ("load_tstamp" IS NOT NULL OR`)),
  ]);
});

test("a source whose values the warehouse has masked is refused, unless the config allows it", async () => {
  const { project } = await events(PLAIN);
  const masking: Wrap = (connection) => {
    let maskedReads = 0;
    return patched(connection, {
      holdsStill: undefined,
      execute: (statement) => ((maskedReads += Number(statement.name === "window")), connection.execute(statement)),
      usage: () => ({ ...connection.usage(), maskedReads }),
    });
  };
  await expect(project.nexus(masking).run({ incremental: true })).rejects.toMatchObject({
    code: "masked_source",
    exitCode: 2,
  });
  project.configure({ sources: { web: { ...project.config.sources.web, masked: true } } });
  expect((await project.nexus(masking).run({ incremental: true })).born).toBe(1);
});
