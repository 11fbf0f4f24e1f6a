import { expect, test } from "vitest";
import { bigqueryDialect } from "../../adapters/bigquery/dialect.js";
import { ownTable } from "../../sql/fragment.js";
import { connect, done, failed, notFound, ok, refused, statement } from "./server.js";

const tables = (...names: string[]) => names.map((tableId) => ({ tableReference: { tableId } }));

test.each([
  [false, ["nexus_runs", "nexus_tmp_1"]],
  [true, ["nexus_runs", "nexus_log", "nexus_tmp_1"]],
])("lists every page of tables for free, where ignoring case is %s", async (isCaseInsensitive, expected) => {
  const { connection } = await connect({
    dataset: [ok({ isCaseInsensitive })],
    tables: [
      ok({ tables: tables("nexus_runs", "orders", "Nexus_Log"), nextPageToken: "b" }),
      ok({ tables: tables("nexus_tmp_1") }),
    ],
  });
  expect(await connection.listTables()).toEqual(expected);
  expect(connection.usage().statements).toBe(0);
});

test("describes by a dry run", async () => {
  const fields = [
    { name: "Tags", type: "RECORD", mode: "REPEATED", fields: [{ name: "order", type: "FLOAT" }] },
    { name: "stay", type: "RANGE", rangeElementType: { type: "DATE" } },
    { name: "at", type: "DATETIME" },
  ];
  const { connection, sent } = await connect({ insert: [done({ schema: { fields } })] });
  expect(await connection.describe(ownTable("t"))).toEqual([
    { name: "Tags", kind: "json", type: "ARRAY<STRUCT<`order` FLOAT64>>" },
    { name: "stay", kind: "other", type: "RANGE<DATE>" },
    { name: "at", kind: "datetime", type: "DATETIME" },
  ]);
  expect(sent("insert")[0].body.configuration.dryRun).toBe(true);
  expect(connection.usage().statements).toBe(0);
});

test("a source out of reach is refused, but an outage is not the source's fault", async () => {
  const { connection } = await connect({ insert: [refused(403, "accessDenied"), "hang up"] });
  await expect(connection.describe(ownTable("t"))).rejects.toMatchObject({ code: "source_unreadable", exitCode: 2 });
  await expect(connection.describe(ownTable("t"))).rejects.toMatchObject({
    code: "warehouse_unreachable",
    exitCode: 1,
  });
});

test("drops scratch tables for free, past those that are gone", async () => {
  const { connection, sent } = await connect({
    drop: [notFound, refused(503, "backendError"), { status: 204, body: "" }],
  });
  const names = ["a", "b", "c", "d", "e", "f"].map((name) => `nexus_tmp_${name}`);
  await connection.dropScratch(names);
  expect(sent("drop")).toHaveLength(7);
  expect(new Set(sent("drop").map(({ url }) => url.pathname.split("/").at(-1)))).toEqual(new Set(names));
  expect(connection.usage().statements).toBe(0);
});

test.each([
  [["Events"], "`acme`.`ids`.`Events`"],
  [["raw", "events"], "`acme`.`raw`.`events`"],
  [["other-1.raw.events"], "`other-1`.`raw`.`events`"],
  [["example.com:x", "raw", "a`b"], "`example.com:x`.`raw`.`a\\`b`"],
])("completes the table name %j", (names, expected) => {
  expect(bigqueryDialect("acme", "ids").userTable(names.map((name) => ({ name, quoted: true })))).toBe(expected);
});

test.each([
  [
    { timePartitioning: { type: "DAY", field: "AT" }, requirePartitionFilter: true },
    { column: { name: "at", kind: "date" }, isRequired: true },
  ],
  [
    { timePartitioning: { type: "HOUR" } },
    { column: { name: "_PARTITIONTIME" }, isRequired: false, loadSpan: 3_600_000_000n },
  ],
  [{ rangePartitioning: { field: "n" } }, { column: { name: "n", kind: "integer" } }],
  [{}, undefined],
])("describes a table with no query, which a protected column would fail: %j", async (facts, partitioning) => {
  const fields = [
    { name: "at", type: "DATE" },
    { name: "n", type: "INTEGER", policyTags: { names: ["pii"] } },
  ];
  const { connection, sent } = await connect({
    table: [ok({ type: "TABLE", schema: { fields }, ...facts }), ok({ type: "VIEW" })],
  });
  const name = [{ name: "t", quoted: false }];
  expect(await connection.describeTable(name)).toMatchObject({
    columns: [{ name: "at" }, { name: "n" }],
    partitioning,
  });
  expect([await connection.describeTable(name), sent("insert")]).toEqual([undefined, []]);
});

test.each([
  [
    "accessDenied",
    'User has neither fine-grained reader nor masked get permission to get data protected by policy tag "pii"',
    "Fine-Grained Reader",
  ],
  [
    "accessDenied",
    "BigQuery: Permission denied while getting Drive credentials.",
    "--scopes=https://www.googleapis.com/auth/drive.readonly",
  ],
  [
    "resourcesExceeded",
    "Not enough resources for query planning - too many subqueries or query is too complex.",
    "--select",
  ],
  ["responseTooLarge", "Response too large to return.", "EXPORT DATA"],
])("%s has its own remedy: %s", async (reason, message, remedy) => {
  const { connection } = await connect({ insert: [failed(reason, message)] });
  await expect(connection.execute(statement)).rejects.toMatchObject({ suggestions: [expect.stringContaining(remedy)] });
});
