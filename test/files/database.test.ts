// @module-tag slow
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, symlinkSync, watch, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createDatabase } from "../../adapters/duckdb/create.js";
import { Workspace } from "../support/cli.js";

const CONFIG = `incremental: true
sources:
  web: {query: "SELECT 'ada@x.test' AS email, DATE '2024-01-01' AS _ingested_at", identifiers: [email]}
`;
const project = () => new Workspace({ "nexus.yml": CONFIG });

test.each([/^nexus\.duckdb$/, /^\.nexus-new-/])(
  "a first run that is killed as %s appears needs no mending",
  async (name) => {
    for (let attempt = 0; attempt < 3; attempt++) {
      const space = project();
      const child = spawn(process.execPath, ["bin/run.js", "run", "--config", space.path("nexus.yml")], {
        stdio: "ignore",
      });
      const watcher = watch(space.folder, (_, file) => name.test(file ?? "") && child.kill("SIGKILL"));
      await once(child, "exit");
      watcher.close();
      expect(child.signalCode).toBe("SIGKILL");
      await space.nexus().run();
      expect(await space.sql("SELECT count(*) FROM nexus_entities")).toEqual([["1"]]);
      expect(readdirSync(space.folder).sort()).toEqual(["nexus.duckdb", "nexus.yml"]);
    }
  },
);

test("an empty file counts as no database, and keeps its permissions", async () => {
  const space = project();
  const path = space.path("nexus.duckdb");
  writeFileSync(path, "", { mode: 0o600 });
  expect(await space.nexus().run({ dryRun: true })).toMatchObject({ born: 1 });
  expect(statSync(path).size).toBe(0);
  expect(await space.nexus().run()).toMatchObject({ run_id: 1, born: 1 });
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test("a link to a database that is not there yet is followed", async () => {
  const space = project();
  symlinkSync("real.duckdb", space.path("nexus.duckdb"));
  await space.nexus().run();
  expect(await space.sql("SELECT run_id FROM nexus_runs", "real.duckdb")).toEqual([["1"]]);
});

test("a run that comes second in creating the database leaves the first one's data", async () => {
  const space = project();
  await space.nexus().run();
  const before = readFileSync(space.path("nexus.duckdb"));
  await createDatabase(space.path("nexus.duckdb"), {});
  expect(readFileSync(space.path("nexus.duckdb")).equals(before)).toBe(true);
});
