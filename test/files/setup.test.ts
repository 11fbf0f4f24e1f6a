import { expect, test } from "vitest";
import { Workspace } from "../support/cli.js";

async function project(...setup_sql: string[]) {
  const workspace = new Workspace();
  await workspace.sql(
    "CREATE TABLE people AS SELECT 'A@x.test' AS email, TIMESTAMP '2024-01-01' AS _ingested_at",
    "raw.duckdb",
  );
  const sources = {
    people: { query: "SELECT tidy(email) AS email, _ingested_at FROM raw.people", identifiers: ["email"] },
  };
  workspace.write("nexus.yml", JSON.stringify({ warehouse: { setup_sql }, sources }));
  return workspace;
}

test("setup_sql runs on every connection, and moves neither nexus's tables nor its times", async () => {
  const workspace = await project(
    "ATTACH 'raw.duckdb' AS raw (READ_ONLY)",
    "CREATE TEMP MACRO tidy(x) AS lower(x); SET TimeZone = 'Asia/Tokyo'",
    "USE raw",
  );
  const nexus = workspace.nexus();
  expect(await nexus.run({ incremental: true })).toMatchObject({
    born: 1,
    sources: [{ watermark: "2024-01-01T00:00:00.000000Z" }],
  });
  const together = await Promise.all([nexus.status(), nexus.status(), nexus.doctor()]);
  expect(together.map(({ ok }) => ok)).toEqual([true, true, true]);
  expect(await workspace.sql("SELECT identifier_value FROM nexus_resolved_identifiers")).toEqual([["a@x.test"]]);
});

test.each([
  ["LOAD no_such_thing", /setup_sql\[1\] failed: .*no_such_thing/],
  ["CREATE SECRET s (TYPE http, BEARER_TOKEN hunter2 hunter2)", /setup_sql\[1\] failed: Parser Error/],
  ["ATTACH 'nowhere://me:hunter2@127.0.0.1/db' AS db (READ_ONLY)", /setup_sql\[1\] failed: \w+ Error/],
])("a statement that fails is named by its place, and gives away no secret: %s", async (statement, message) => {
  const error = await (await project("SELECT 1", statement))
    .nexus()
    .status()
    .catch((thrown) => thrown);
  expect(error).toMatchObject({ code: "setup_failed", exitCode: 2, message: expect.stringMatching(message) });
  expect(JSON.stringify([error.message, error.suggestions])).not.toContain("hunter2");
});
