import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { duckdbDialect as sound } from "../adapters/duckdb/dialect.js";
import { Workspace } from "./support/cli.js";
import { incremental, patched, type Wrap } from "./support/project.js";
import { duckdb } from "./support/warehouse.js";
import { World } from "./support/world.js";

/** A warehouse on which some SQL means something else. */
const speaking =
  (changes): Wrap =>
  (connection) => {
    const bent = (statement) => ({
      ...statement,
      sql: { render: () => statement.sql.render({ ...sound, ...changes }) },
    });
    return patched(connection, {
      query: (statement) => connection.query(bent(statement)),
      execute: (statement) => connection.execute(bent(statement)),
    });
  };

/** One that does something else with the statements of one name. */
const at =
  (name: string, instead: (connection, statement) => Promise<number>): Wrap =>
  (connection) =>
    patched(connection, {
      execute: (statement) =>
        statement.name === name ? instead(connection, statement) : connection.execute(statement),
    });
const deny = () => Promise.reject(new Error("denied"));

const committing =
  (commit: (connection, transaction) => Promise<any>): Wrap =>
  (connection) =>
    patched(connection, { commit: (transaction) => commit(connection, transaction) });

const FAULTS: Record<string, Wrap> = {
  "Use nexus's own tables": at("try writing to the state", deny),
  "Read source src": (connection) => patched(connection, { describe: deny }),
  "Create a scratch table": at("trial row", deny),
  "SQL: recursion": speaking({ maxRecursion: 10 }),
  "SQL: text in quotes": speaking({ text: (text) => sound.text(text.replaceAll("\\n", "\n")) }),
  "SQL: order and equality of text": speaking({ text: (text) => `(${sound.text(text)} COLLATE NOCASE)` }),
  "SQL: lower case": speaking({ lower: (value) => `translate(${value}, 'A', 'a')` }),
  "SQL: trimming": speaking({ trim: (value) => `trim(${value})` }),
  "SQL: Unicode normal form": speaking({ compose: (value) => value }),
  "SQL: patterns": speaking({ matches: (value, pattern) => `regexp_matches(${value}, ${sound.text(pattern)})` }),
  "SQL: hashes": speaking({ md5: (value) => `upper(md5(${value}))` }),
  "SQL: times": speaking({ tryTimestamp: (value) => sound.tryTimestamp(value, "utc") }),
  "SQL: numbers": speaking({ fromText: (value) => `TRY_CAST(${value} AS DOUBLE)` }),
  "SQL: JSON": speaking({ json: { ...sound.json, scalar: (value, path) => sound.json.member(value, path) } }),
  "SQL: lists": speaking({ json: { ...sound.json, eachMatch: (value) => ({ item: value, join: "" }) } }),
  "SQL: first row of a group": speaking({ qualify: (table) => `FROM ${table}` }),
  "SQL: edit distance": speaking({ editDistance: () => "2" }),
  "Create a table": at("add a column to the trial table", deny),
  "Create a view": at("create the trial view", deny),
  "Replace a row with MERGE": at("replace a trial row", async () => 0),
  "Take a lease only once": at("update a trial row", async () => 1),
  Commit: committing((connection, transaction) =>
    connection.commit({ ...transaction, statements: transaction.statements.slice(1) }),
  ),
  "Roll back a commit that fails": committing(async (connection, { fence, statements }) => {
    if ((await connection.execute(fence)) === 0) return "fenced_out";
    for (const statement of statements) await connection.execute(statement);
    return "committed";
  }),
  "Fence out a run that was overtaken": committing(async (connection, transaction) =>
    (await connection.commit(transaction)).replace("fenced_out", "committed"),
  ),
  "Drop a table and a view": at("drop the trial view", deny),
};

test("each check fails for its own fault, with a remedy", { tags: "slow" }, async () => {
  const world = await World.create(duckdb);
  await world.deliver([["id:a"]]);
  await incremental(world);
  await world.createTable("people", { email: "text", name: "text", born: "text", _ingested_at: "timestamp" });
  world.configure({
    sources: { src: { table: "people", identifiers: ["email"], traits: ["name", "born"] } },
    matches: [{ name: "alike", same: ["born"], similar: ["name"] }],
  });
  const { ok, checks } = await world.nexus().check();
  expect([ok, checks.map(({ name }) => name)]).toEqual([true, ["Sign in", ...Object.keys(FAULTS)]]);

  for (const [name, fault] of Object.entries(FAULTS)) {
    const result = await world.nexus(fault).check();
    expect(result.ok, name).toBe(false);
    expect(result.checks.filter(({ outcome }) => outcome === "failed")).toContainEqual({
      name,
      outcome: "failed",
      message: expect.stringMatching(/./),
      suggestions: expect.arrayContaining([expect.stringMatching(/./)]),
    });
    const left = (await world.connection.listTables()).filter((table) => table.startsWith("nexus_tmp_"));
    expect(left, name).toHaveLength(name.startsWith("Drop") ? 1 : 0);
  }
});

test("the command exits 3 where it cannot sign in, and leaves no file or schema", async () => {
  const workspace = new Workspace({
    "nexus.yml": "warehouse: {schema: identity}\ntargets: {broken: {path: junk.duckdb}}",
    "junk.duckdb": "no database ".repeat(2000),
  });
  const { code, stdout } = await workspace.cli(["check", "--target", "broken"]);
  expect([code, stdout]).toEqual([3, expect.stringMatching(/^FAILED +Sign in\n.*junk.duckdb.*→.*1 check failed/s)]);

  expect((await workspace.nexus().check()).ok).toBe(true);
  expect(readdirSync(workspace.folder).sort()).toEqual(["junk.duckdb", "nexus.yml"]);
  await workspace.sql("CREATE TABLE mine (n INT)");
  expect((await workspace.nexus().check()).ok).toBe(true);
  expect(await workspace.sql("FROM duckdb_schemas() WHERE schema_name = 'identity'")).toEqual([]);
});
