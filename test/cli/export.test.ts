// @module-tag slow
import { spawnSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { printJsonLines } from "../../src/ui/output.js";
import { ROOT, Workspace } from "../support/cli.js";
import { addPublicView, readParquet } from "../support/exports.js";
import { scratchFolder } from "../support/folder.js";
import { patched } from "../support/project.js";
import { duckdb } from "../support/warehouse.js";
import { fault, World } from "../support/world.js";

const CONFIG = `
sources:
  crm: {file: "data/**/*.csv", vintage: auto, identifiers: [email]}
  web: {query: "SELECT * FROM read_csv('web.csv')", vintage: 2026-01-01, identifiers: [email]}
`;

async function project() {
  const emails = Array.from({ length: 300 }, (_, n) => `u${n}@x.test\n`).join("");
  const space = new Workspace({
    "nexus.yml": CONFIG,
    "data/a.csv": `email\n${emails}`,
    "web.csv": "email\n+w@x.test\n",
  });
  await space.nexus().run({ incremental: true });
  return space;
}

test("export replaces a file, keeps its permissions, and leaves it alone when the disk is full", async () => {
  const space = await project();
  space.write("out.csv", "old");
  chmodSync(space.path("out.csv"), 0o600);
  const args = ["export", "resolved_identifiers", "--to", "out.csv"];
  expect(await space.cli(args)).toMatchObject({
    code: 0,
    stdout: "Wrote 301 rows of nexus_resolved_identifiers to out.csv.\n",
    stderr: expect.stringContaining("1 value got a leading '"),
  });
  const [whole, files] = [readFileSync(space.path("out.csv"), "utf8"), readdirSync(space.folder)];
  expect(statSync(space.path("out.csv")).mode & 0o777).toBe(0o600);

  for (const format of ["csv", "parquet"]) {
    const command = [process.execPath, join(ROOT, "bin", "run.js"), ...args, "--format", format];
    const full = spawnSync("sh", ["-c", 'ulimit -f 4; exec "$@"', "sh", ...command], {
      cwd: space.folder,
      encoding: "utf8",
    });
    expect(full).toMatchObject({ status: 1, stderr: expect.stringContaining("no room on the disk for out.csv") });
    expect([readFileSync(space.path("out.csv"), "utf8"), readdirSync(space.folder)]).toEqual([whole, files]);
  }
});

const drafts = (space: Workspace) => readdirSync(space.folder).filter((name) => name.startsWith("."));

/** Starts an export that would take hours, and waits until its draft holds rows. */
async function endlessExport(space: Workspace) {
  await space.sql(
    "CREATE OR REPLACE VIEW nexus_resolved_person_identifiers AS SELECT md5(i::VARCHAR) AS v FROM range(100_000_000_000) AS t(i) WHERE hash(i) % 100 = 0",
  );
  const running = space.start(["export", "resolved_person_identifiers", "--to", "out.jsonl"]);
  const sizes = () => drafts(space).map((name) => statSync(join(space.path(name), "partial")).size > 0);
  await expect.poll(sizes, { timeout: 60_000 }).toEqual([true]);
  return running;
}

test.each(["SIGINT", "SIGTERM"] as const)("%s stops an export, and leaves no draft", async (signal) => {
  const space = await project();
  const { child, ended } = await endlessExport(space);
  child.kill(signal);
  expect(await ended).toMatchObject({ code: 1, stderr: expect.stringContaining("out.jsonl was not written") });
  expect(drafts(space)).toEqual([]);
});

test("an export removes the drafts of killed ones, and spares those that may be running", async () => {
  const space = await project();
  const { child, ended } = await endlessExport(space);
  const next = () => space.nexus().export("runs", { to: space.path("other.csv") });
  await next();
  expect(drafts(space)).toHaveLength(1);
  child.kill("SIGKILL");
  await ended;

  const [recent, old] = ["recent", "old"].map((name) => `.nexus-export-elsewhere@${child.pid}-${name}`);
  for (const name of [recent, old]) space.write(`${name}/partial`, "ada@x.test");
  utimesSync(space.path(old), new Date(0), new Date(0));
  expect(drafts(space)).toHaveLength(3);
  await next();
  expect(drafts(space)).toEqual([recent]);
});

test("--json and --jsonl escape the control characters that JSON allows", async () => {
  const space = new Workspace({
    "nexus.yml": "cleaning: 1\nsources: {s: {file: s.csv, vintage: auto, identifiers: [email]}}",
    "s.csv": "email\na\u009b2j@x.test\n",
  });
  await space.nexus().run({ incremental: true });
  const { stdout } = await space.cli(["lookup", "email:a\u009b2j@x.test", "--json"]);
  expect(stdout).toContain("a\\u009b2j@x.test");
  expect(stdout).not.toContain("\u009b");
  expect(JSON.stringify(JSON.parse(stdout))).toContain("a\u009b2j@x.test");

  const write = vi.spyOn(process.stdout, "write").mockReturnValueOnce(true);
  await printJsonLines([{ entity_id: "a\u009b" }]);
  expect(write).toHaveBeenCalledWith('{"entity_id":"a\\u009b"}\n');
  write.mockRestore();
});

test("export never writes over what the project reads, under any name", async () => {
  const space = await project();
  symlinkSync(space.path("data/a.csv"), space.path("link.csv"));
  symlinkSync(space.path("data"), space.path("linked"));
  await space.sql("CREATE TABLE t (a INT)", "other.duckdb");
  const to = (name: string) => space.nexus().export("runs", { to: space.path(name), format: "csv" });
  for (const name of [
    "nexus.duckdb",
    "nexus.duckdb.wal",
    "other.duckdb",
    "nexus.yml",
    "data/a.csv",
    "data/new.csv",
    "linked/new.csv",
    "link.csv",
    "web.csv",
  ]) {
    await expect(to(name), name).rejects.toMatchObject(fault("protected_file"));
  }
  await expect(to("data")).rejects.toMatchObject(fault("cannot_write", /is a folder/));
  await expect(to("missing/a.csv")).rejects.toMatchObject(fault("cannot_write", /does not exist/));
  await expect(space.nexus().export("runs", { to: space.path("a.xlsx") })).rejects.toMatchObject(fault("usage"));
  expect(await to("data/runs.txt")).toMatchObject({ rows: 1 });
});

test("export keeps DuckDB's wide and special values, and awkward headers", async () => {
  const world = await World.create(duckdb);
  await world.deliver([["id:a"]]);
  await world.nexus().run({ incremental: true });
  await addPublicView(
    world,
    "nexus_fact_odd",
    `SELECT -0.5::DECIMAL(2, 2) AS "=Price", 100000000000000000000000::HUGEINT AS "big ""n""", '-inf'::DOUBLE AS f,
       'infinity'::TIMESTAMP AS until, [9007199254740993] AS list, chr(9) || 'x' AS "ID"`,
  );
  const folder = scratchFolder();
  const exported = async (name: string) => (await world.nexus().export("fact_odd", { to: join(folder, name) })).file;
  expect(readFileSync(await exported("a.csv"), "utf8")).toBe(
    `"'=Price","big ""n""",f,until,list,ID\n-0.50,100000000000000000000000,"'-Infinity",infinity,[9007199254740993],"'\tx"\n`,
  );
  expect(readFileSync(await exported("a.ndjson"), "utf8")).toBe(
    '{"=Price":-0.50,"big \\"n\\"":100000000000000000000000,"f":"-Infinity","until":"infinity","list":[9007199254740993],"ID":"\\tx"}\n',
  );
  expect(await readParquet(await exported("a.parquet"))).toEqual({
    columns: [
      "=Price DECIMAL(38,2)",
      'big "n" DECIMAL(38,0)',
      "f DOUBLE",
      "until TIMESTAMP WITH TIME ZONE",
      "list VARCHAR",
      "ID VARCHAR",
    ],
    rows: [["-0.50", "100000000000000000000000", "-inf", "infinity", "[9007199254740993]", "\tx"]],
  });
});

test("a metric is exported without padding zeros, and keeps its type in Parquet", async () => {
  const space = new Workspace({
    "people.csv": "email\na@x.test\nb@x.test\nc@x.test\n",
    "orders.csv": "id,email,amount\n1,a@x.test,10\n2,a@x.test,2.5\n3,b@x.test,100\n",
    "nexus.yml": `
sources:
  people: {file: people.csv, vintage: auto, identifiers: [email]}
facts:
  orders: {file: orders.csv, vintage: auto, key: id, match: [email]}
metrics:
  spent: {fact: orders, sum: amount}
`,
  });
  const nexus = space.nexus();
  await nexus.run();
  const exported = async (name: string) => (await nexus.export("entities", { to: space.path(name) })).file;
  const found = async (name: string, pattern: RegExp) => readFileSync(await exported(name), "utf8").match(pattern);
  expect((await found("e.csv", /[\d.]+(?=,true)/g))?.sort()).toEqual(["0", "100", "12.5"]);
  expect((await found("e.jsonl", /(?<="spent":)[\d.]+/g))?.sort()).toEqual(["0", "100", "12.5"]);
  expect((await readParquet(await exported("e.parquet"))).columns).toContain("spent DECIMAL(38,9)");
});

test("rows that are staged, as from a cloud warehouse, give the same files", async () => {
  const world = await World.create(duckdb);
  await world.deliver([["id:a"]]);
  await world.nexus().run({ incremental: true });
  await addPublicView(
    world,
    "nexus_fact_odd",
    `SELECT '#a' AS plain, 'a;=1' AS split, chr(160) || '＝1' AS wide, ['nan'::DOUBLE] AS lax, ['nan,]'] AS list, NULL::INT AS n`,
  );
  const folder = scratchFolder();
  const expected = {
    "a.csv": `plain,split,wide,lax,list,n\n#a,"a;=1","'\u00a0＝1",[NaN],"[""nan,]""]",\n`,
    "a.jsonl": '{"plain":"#a","split":"a;=1","wide":"\u00a0＝1","lax":"[NaN]","list":["nan,]"],"n":null}\n',
  };
  for (const nexus of [world.nexus(), world.nexus((connection) => patched(connection, { copyToFile: undefined }))]) {
    for (const [name, content] of Object.entries(expected)) {
      const { file } = await nexus.export("fact_odd", { to: join(folder, name) });
      expect(readFileSync(file, "utf8")).toBe(content);
    }
  }
});
