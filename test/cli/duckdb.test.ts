// @module-tag slow
import { readFileSync, renameSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { Workspace } from "../support/cli.js";

const project = (warehouse = "{}", source = "table: web") =>
  new Workspace({
    "nexus.yml": `warehouse: ${warehouse}\nincremental: true\nsources: {web: {${source}, identifiers: [a, b]}}`,
  });
const web = (kind: string, stamp: string) =>
  `CREATE ${kind} web AS SELECT 'x' AS a, 'y' AS b, ${stamp} AS _ingested_at`;
const NEW_YEAR = "TIMESTAMP '2024-01-01'";

test.each(["identity", "nexus"])("views in schema %s work from another tool, in a renamed file", async (schema) => {
  const space = project(`{schema: ${schema}}`);
  await space.sql(web("TABLE", NEW_YEAR));
  await space.nexus().run();
  const count = (prefix: string) => `SELECT count(*) FROM ${prefix}.nexus_resolved_person_identifiers`;
  expect(await space.sql(count(`nexus.${schema}`))).toEqual([["2"]]);
  renameSync(space.path("nexus.duckdb"), space.path("copy.duckdb"));
  expect(await space.sql(count(schema), "copy.duckdb")).toEqual([["2"]]);
});

test.each(["information_schema", "PG_Catalog"])("schema %s is refused as DuckDB's own", async (schema) => {
  expect(await project(`{schema: ${schema}}`).cli(["run"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("warehouse.schema is one of DuckDB's own schemas"),
  });
});

test("a column's collation merges nobody", async () => {
  const space = project();
  await space.sql(`
    CREATE TABLE web (a TEXT COLLATE NOCASE, b TEXT COLLATE NOACCENT, _ingested_at TIMESTAMP);
    INSERT INTO web VALUES ('Ab', 'é', '2024-01-01'), ('aB', 'e', '2024-01-01')`);
  expect(await space.nexus().run()).toMatchObject({ entities: 2, identifiers: 4 });
});

test.each([
  "TIMESTAMP_NS '2024-01-01 00:00:00.123000400'",
  "TIMESTAMPTZ '2024-01-01 14:00:00.123+14'",
  "1704067200123",
])("a row that ties with the stamp %s is absorbed", async (stamp) => {
  const space = project("{}", "table: web, lookback: 0");
  await space.sql(web("TABLE", stamp));
  await space.nexus().run();
  await space.sql(`INSERT INTO web VALUES ('p', 'q', ${stamp})`);
  expect(await space.nexus().run()).toMatchObject({ born: 1, sources: [{ watermark: "2024-01-01T00:00:00.123000Z" }] });
});

test.each(["now() - INTERVAL 5 MINUTE", "date_trunc('second', now())"])(
  "a view stamped %s is refused",
  async (stamp) => {
    const space = project();
    await space.sql(web("VIEW", stamp));
    await expect(space.nexus().run()).rejects.toMatchObject({ exitCode: 2, code: "moving_stamp" });
  },
);

test("vintage: auto follows a file, even one that is replaced by an older one", async () => {
  const space = project("{}", "file: web.csv, vintage: auto");
  const deliver = (rows: string, date: string) => {
    space.write("web.csv", `a,b\n${rows}\n`);
    utimesSync(space.path("web.csv"), new Date(date), new Date(date));
    return space.nexus().run();
  };
  expect(await deliver("x,y", "2024-02-01")).toMatchObject({ sources: [{ watermark: "2024-02-01T00:00:00.000000Z" }] });
  expect(await space.nexus().run()).toMatchObject({ outcome: "noop" });
  expect(await deliver("x,z", "2024-01-01")).toMatchObject({ accreted: 1 });
});

test("table: never reads a file, but may name a table that looks like one", async () => {
  const space = project("{}", "table: web.csv");
  space.write("web.csv", "a,b,_ingested_at\n12e3,p,2024-01-01\n12000,q,2024-01-01\n");
  await expect(space.nexus().run()).rejects.toMatchObject({
    exitCode: 2,
    suggestions: [expect.stringContaining("file:")],
  });
  await space.sql(`${web("TABLE", NEW_YEAR)}; CREATE SCHEMA web; CREATE VIEW web.csv AS FROM main.web`);
  expect(await space.nexus().run()).toMatchObject({ entities: 1, identifiers: 2 });
});

test.each([
  ["notes.duckdb", "database_corrupt"],
  ["web.csv", "not_a_database"],
])("%s is refused as a database, and left alone", async (path, code) => {
  const space = project(`{path: ${path}}`);
  space.write(path, "a,b\nx,y\n");
  await expect(space.nexus().run()).rejects.toMatchObject({ code, message: expect.stringContaining(path) });
  expect(readFileSync(space.path(path), "utf8")).toBe("a,b\nx,y\n");
});

test.each([
  ["table", web("TABLE", NEW_YEAR), false],
  ["view", web("VIEW", NEW_YEAR), true],
  [
    "table with a generated column",
    `CREATE TABLE "Web" (a TEXT, b TEXT AS (uuid()::TEXT), _ingested_at TIMESTAMP); INSERT INTO web VALUES ('x', ${NEW_YEAR})`,
    true,
  ],
])("a first read of a %s is copied only if it could change", async (_, create, isCopied) => {
  const space = project();
  await space.sql(create);
  const statements: string[] = [];
  expect(await space.nexus({ onSql: (name) => statements.push(name) }).run()).toMatchObject({ born: 1 });
  expect(statements.includes("window")).toBe(isCopied);
});

test.each(["57971-01-01", "0044-03-15 (BC)"])("a row stamped %s is stored once", async (stamp) => {
  const space = project();
  await space.sql(web("TABLE", `TIMESTAMP '${stamp}'`));
  await space.nexus().run();
  await space.nexus().repair("web");
  expect(await space.sql("SELECT count(*) FROM nexus_entity_identifiers")).toEqual([["2"]]);
});

test("an empty file has no rows, whatever its columns were, and a header may be composed another way", async () => {
  const feed = "file: o.jsonl, vintage: auto";
  const space = new Workspace({
    "nexus.yml": `sources: {s: {${feed}, identifiers: [a], traits: [pr\u00e9nom]}}\nfacts: {f: {${feed}, key: a, deleted: gone}}`,
    "o.jsonl": "",
  });
  const run = () => space.nexus().run({ incremental: true });
  expect(await run()).toMatchObject({ outcome: "noop" });
  space.write("o.jsonl", '{"a": "x", "pre\u0301nom": "Zo", "gone": false, "Total": 5}');
  expect(await run()).toMatchObject({ born: 1, facts: [{ written: 1 }] });
  space.write("o.jsonl", "");
  expect(await run()).toMatchObject({ born: 0 });
  expect(await space.sql("SELECT total FROM nexus_fact_f")).toEqual([["5"]]);
});
