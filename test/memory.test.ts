import { expect, test } from "vitest";
import { Workspace } from "./support/cli.js";

const LIMIT = "current_setting('memory_limit')";
const BUDGET = "2.2 GiB";

/** Its one row has the limit that it was read under as an identifier. */
function project(warehouse: object) {
  const query = `SELECT ${LIMIT} AS seen, 'x' AS b, TIMESTAMP '2024-01-01' AS _ingested_at`;
  const sources = { web: { query, identifiers: ["seen", "b"] } };
  return new Workspace({ "nexus.yml": JSON.stringify({ warehouse, incremental: true, sources }) });
}

const limitSeen = (space: Workspace) =>
  space.sql("SELECT identifier_value FROM nexus_resolved_identifiers WHERE identifier_type = 'seen'");

/** Filling gigabytes would be slow, so the hash of a text that holds `part` runs out of memory under that `limit`. */
const shortOfMemory = (part: string, limit: string) => `
  CREATE TEMP MACRO md5(x) AS
  CASE WHEN contains(x, '${part}') AND ${LIMIT} = '${limit}' THEN error('Out of Memory Error') ELSE system.main.md5(x) END`;

test.each([
  [{ threads: 1 }, BUDGET],
  [{ threads: 2, memory_limit: "3GiB" }, "3.0 GiB"],
  [{ threads: 2, setup_sql: ["SET memory_limit = '1GiB'"] }, "1.0 GiB"],
])("a run under %j has %s", async (warehouse, limit) => {
  const space = project(warehouse);
  await space.nexus().run();
  expect(await limitSeen(space)).toEqual([[limit]]);
});

test.each([
  ["a step", "b-x"],
  ["the commit", "full_resolution"],
])("%s that does not fit the budget is done again without it", async (_, part) => {
  const space = project({ threads: 2, setup_sql: [shortOfMemory(part, BUDGET)] });
  const { statements } = await space.nexus().run();
  const usual = await project({ threads: 2 }).nexus().run();
  expect(statements).toBeGreaterThan(usual.statements);
  expect(await space.sql("SELECT count(*) FROM nexus_resolution_log")).toEqual([["2"]]);
});

test.each([{ memory_limit: "1GiB" }, { setup_sql: ["SET memory_limit = '1GiB'"] }])(
  "a limit of the user's own, %j, is not lifted",
  async ({ setup_sql = [], ...warehouse }) => {
    const space = project({ ...warehouse, setup_sql: [...setup_sql, shortOfMemory("b-x", "1.0 GiB")] });
    await expect(space.nexus().run()).rejects.toMatchObject({ code: "out_of_memory" });
  },
);
