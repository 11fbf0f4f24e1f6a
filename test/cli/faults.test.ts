// @module-tag slow
import { chmodSync, readdirSync, readFileSync, renameSync, statSync, truncateSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import type { Connection } from "../../adapters/connection.js";
import { Nexus, type NexusOptions } from "../../src/index.js";
import { raw } from "../files/folder.js";
import { Workspace } from "../support/cli.js";
import { patched } from "../support/project.js";

const config = (origin = "table: web") => `incremental: true\nsources: {web: {${origin}, identifiers: [a, b]}}`;

/** The disk is full once a file has this many blocks of 512 bytes. */
const withRoom = (blocks: number, redirect = "") => ["sh", "-c", `ulimit -f ${blocks}; exec "$@" ${redirect}`, "sh"];

/** Without these two capabilities, root obeys the permissions of its own files. */
const UNPRIVILEGED =
  process.getuid?.() === 0 ? ["setpriv", "--inh-caps=-all", "--bounding-set=-dac_override,-dac_read_search"] : [];

const failed = (code: string, message: RegExp) => ({ exitCode: 1, code, message: expect.stringMatching(message) });

async function waiting(pairs = 1) {
  const space = new Workspace({ "nexus.yml": config() });
  await space.sql(
    `CREATE TABLE web AS SELECT 'a' || i AS a, 'b' || i AS b, DATE '2024-01-01' AS _ingested_at FROM range(${pairs}) r(i)`,
  );
  return space;
}

/** The library, with some of its connection's methods replaced. */
function altered(space: Workspace, changes: (connection: Connection) => Partial<Connection>, options?: NexusOptions) {
  return new (class extends Nexus {
    protected override async connect(readOnly: boolean) {
      const connection = await super.connect(readOnly);
      return patched(connection, changes(connection));
    }
  })({ config: space.path("nexus.yml"), ...options });
}

/** With these DuckDB settings from the commit on. */
const committingWith = (space: Workspace, settings: string) =>
  altered(space, (connection) => ({
    async commit(transaction) {
      await connection.execute({ name: "settings", sql: raw(settings) });
      return connection.commit(transaction);
    },
  }));

/** A commit of more than `loggedBytes` skips the write-ahead log, and is safe only once its checkpoint is. */
const failingCheckpoint = (loggedBytes: number) =>
  `SET checkpoint_threshold = '1b'; SET auto_checkpoint_skip_wal_threshold = ${loggedBytes}; SET debug_checkpoint_abort = 'before_header'`;

test("a checkpoint that fails in the commit is reported as what the files then hold", async () => {
  const space = await waiting();
  await expect(committingWith(space, failingCheckpoint(0)).run()).rejects.toMatchObject({
    message: expect.stringMatching(/nothing was committed.*Checkpoint aborted/),
  });
  expect(await committingWith(space, failingCheckpoint(2 ** 30)).run()).toMatchObject({
    outcome: "committed",
    run_id: 1,
  });
  expect(await space.sql("SELECT count(*) FROM nexus_resolved_identifiers")).toEqual([["2"]]);
});

test("a damaged write-ahead log is named, and its remedy works", async () => {
  const space = await waiting(100);
  expect(await committingWith(space, "PRAGMA disable_checkpoint_on_shutdown").run()).toMatchObject({
    warnings: [expect.stringMatching(/could not fold \S+nexus\.duckdb\.wal/)],
  });
  const log = readFileSync(space.path("nexus.duckdb.wal"));
  space.write("nexus.duckdb.wal", log.fill(7, log.indexOf("per_"), log.indexOf("per_") + 8));
  await expect(space.nexus().run()).rejects.toMatchObject(
    failed("database_corrupt", /nexus\.duckdb\.wal, which holds/),
  );
  expect(readFileSync(space.path("nexus.duckdb.wal")).equals(log)).toBe(true);
  renameSync(space.path("nexus.duckdb.wal"), space.path("aside"));
  expect(await space.nexus().run()).toMatchObject({ run_id: 1, born: 100 });
});

test("a database with a damaged block, cut short or empty is named and left alone", async () => {
  const space = await waiting();
  const path = space.path("nexus.duckdb");
  const bytes = readFileSync(path);
  space.write("nexus.duckdb", bytes.fill(7, bytes.lastIndexOf("a0"), bytes.lastIndexOf("a0") + 2));
  await expect(space.nexus().run()).rejects.toMatchObject(failed("database_corrupt", /nexus\.duckdb is damaged/));
  // An empty file is a lost database only where its log is left.
  space.write("nexus.duckdb.wal", "commits");
  for (const [size, message] of [
    [20_000, /nexus\.duckdb is damaged/],
    [0, /nexus\.duckdb is an empty file/],
  ] as const) {
    truncateSync(path, size);
    await expect(space.nexus().run()).rejects.toMatchObject(failed("database_corrupt", message));
    expect(statSync(path).size).toBe(size);
  }
});

test("a full disk under the database commits nothing, and the next run needs no help", async () => {
  const space = new Workspace({ "nexus.yml": config("file: web.csv, vintage: 2024-01-01") });
  space.write("web.csv", `a,b\n${Array.from({ length: 500 }, (_, n) => `a${n},b${n}\n`).join("")}`);
  // First too little for the header of a new database, then for the commit.
  for (const blocks of [10, 200]) {
    expect(await space.cli(["run", "--quiet"], {}, withRoom(blocks))).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^Error: There is no room on the disk for \S+\.duckdb\. Nothing was committed/m),
    });
  }
  expect(await space.nexus().run()).toMatchObject({ run_id: 1, born: 500 });
});

test("a full temporary folder is not blamed on the database", async () => {
  const space = new Workspace({ "nexus.yml": config("file: web.csv.gz, vintage: 2024-01-01") });
  space.write("web.csv.gz", gzipSync(`a,b\n${"x,y\n".repeat(9000)}`));
  expect(await space.cli(["status"], { TMPDIR: space.folder }, withRoom(10))).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/working copy of web\.csv\.gz[^]*TMPDIR/),
  });
  expect(readdirSync(space.folder)).toEqual(["nexus.yml", "web.csv.gz"]);
});

test("init on a full disk leaves nothing to stop the next attempt", async () => {
  const space = new Workspace();
  expect(await space.cli(["init"], {}, withRoom(10))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no room on the disk"),
  });
  expect(readdirSync(space.folder)).toEqual([]);
});

test("output that a full disk cuts short is an error", async () => {
  const space = new Workspace();
  expect(await space.cli(["run", "--help"], {}, withRoom(1, "> out"))).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^Error: The output on stdout is incomplete: EFBIG.*\n( {2}→ .*\n)+$/),
  });
});

test("a run goes on to its commit when nobody reads stdout or stderr", async () => {
  const space = await waiting();
  const { child, ended } = space.start(["run", "--show-sql"]);
  for (const stream of [child.stdout, child.stderr]) stream.destroy();
  expect((await ended).code).toBe(0);
  expect(await space.sql("SELECT run_id FROM nexus_runs")).toEqual([["1"]]);
});

test("a database that may not be written or reached says so, and does not pass for an empty one", async () => {
  const space = new Workspace({ "nexus.yml": `warehouse: {path: db/n.duckdb}\n${config()}`, "db/note": "" });
  await space.sql("CREATE TABLE web AS SELECT 'x' AS a, 'y' AS b, DATE '2024-01-01' AS _ingested_at", "db/n.duckdb");
  for (const [mode, command, action] of [
    [0o555, "run", "write to"],
    [0o000, "verify", "read"],
  ] as const) {
    chmodSync(space.path("db"), mode);
    const ended = await space.cli([command, "--quiet"], {}, UNPRIVILEGED);
    chmodSync(space.path("db"), 0o755);
    const message = `Error: nexus may not ${action} ${space.path("db/n.duckdb")} or its folder.`;
    expect(ended).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  }
});

test.each(["openFiles", "commit"] as const)("an interrupt during %s commits nothing", async (method) => {
  const space = new Workspace({ "nexus.yml": config("file: web.csv.gz, vintage: 2024-01-01") });
  space.write("web.csv.gz", gzipSync("a,b\nx,y\n"));
  const stop = new AbortController();
  const interrupting = (connection) => ({
    [method](argument) {
      const work = connection[method](argument);
      stop.abort();
      return work.then(() => expect.unreachable(`${method} went on`));
    },
  });
  const run = altered(space, interrupting, { signal: stop.signal }).run();
  await expect(run).rejects.toMatchObject(failed("interrupted", /Nothing was committed/));
  expect(await space.nexus().status()).toMatchObject({ last_run_id: 0 });
});

test("an interrupt stops a stream of changes between its pages", async () => {
  const space = await waiting(2100);
  await space.nexus().run();
  const stop = new AbortController();
  const stream = space.nexus({ signal: stop.signal }).streamChanges(0, () => stop.abort());
  await expect(stream).rejects.toMatchObject({ code: "interrupted" });
});
