// @module-tag slow
import { DuckDBInstance } from "@duckdb/node-api";
import { expect, onTestFinished, test } from "vitest";
import { Workspace } from "../support/cli.js";

const RUN = ["run", "--incremental"];
const CONFIG = "sources: {web: {table: web, identifiers: [a, b]}}";

/** One run is in. Each row of `loads` stands for that many pairs of identifiers. */
async function running() {
  const space = new Workspace({ "nexus.yml": CONFIG });
  await space.sql(`
    CREATE TABLE loads AS SELECT 1::BIGINT AS pairs, TIMESTAMP '2024-01-01' AS _ingested_at;
    CREATE VIEW web AS SELECT 'a' || i AS a, 'b' || i AS b, _ingested_at FROM loads, range(pairs) AS r(i)`);
  await space.nexus().run({ incremental: true });
  return space;
}

test("through a pipe, a run prints plain lines, and with --quiet only warnings", async () => {
  const space = await running();
  await space.sql("INSERT INTO loads VALUES (2, '2024-01-02')");
  const { code, stdout, stderr } = await space.cli(RUN);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^Run 2 committed, epoch 1: 1 born/);
  expect(stderr).toMatch(
    /^Look for new rows: web 2\nStage: [\w ,]+\nResolve: [\w ]+\nUpdate profiles: 1 changed\nCommit: run 2\n$/,
  );

  await space.sql("INSERT INTO loads VALUES (3, '2099-01-01')");
  expect(await space.cli([...RUN, "--quiet"])).toMatchObject({
    code: 0,
    stdout: "",
    stderr: expect.stringMatching(/^Warning: Source web: 3 rows are stamped in the future.*\n$/),
  });
});

test("a run that is stopped or killed leaves the old state, and the next needs no help", async () => {
  const space = await running();
  await space.sql("INSERT INTO loads VALUES (300000, '2024-01-02')");
  const stop = async (signal: NodeJS.Signals) => {
    const { child, ended, printed } = space.start([...RUN, "--json"]);
    await printed("Look for new rows");
    child.kill(signal);
    return ended;
  };

  const stopped = await stop("SIGTERM");
  expect([stopped.code, JSON.parse(stopped.stdout).error.code]).toEqual([1, "interrupted"]);
  expect(await stop("SIGKILL")).toMatchObject({ signal: "SIGKILL", stdout: "" });
  expect(await space.nexus().verify()).toMatchObject({ ok: true, run_id: 1, identifiers: 2 });
  await space.sql("UPDATE loads SET pairs = least(pairs, 10)");
  expect(await space.nexus().run({ incremental: true })).toMatchObject({ run_id: 2, born: 9 });
});

test("a database that another process has open exits 75", async () => {
  const space = new Workspace({ "nexus.yml": CONFIG });
  const holder = await DuckDBInstance.create(space.path("nexus.duckdb"));
  onTestFinished(() => holder.closeSync());
  expect(await space.json(RUN)).toMatchObject({
    code: 75,
    document: { error: { code: "busy", message: expect.stringContaining(`PID ${process.pid}`) } },
  });
});
