import { describe, expect, test } from "vitest";
import { snowflakeFaults } from "./checks.js";
import { Sqlfluff, shapeOf } from "./sqlfluff.js";
import { connectTo, emulated, snowflake } from "./warehouse.js";

const faultsIn = (...texts: string[]) => snowflakeFaults(texts.map((text) => ({ session: "one", text, ran: true })));
const walk = (columns: string, union: string) =>
  `WITH RECURSIVE w ${columns} AS (SELECT 1 AS n ${union} SELECT n + 1 FROM w WHERE n < 5) SELECT * FROM w`;

describe.runIf(emulated)("planted faults", () => {
  test.each([
    ["no column list", [walk("", "UNION ALL")]],
    ["must use UNION ALL", [walk("(n)", "UNION")]],
    ["DDL in a transaction", ["BEGIN TRANSACTION", "CREATE TEMPORARY TABLE t AS SELECT 1 AS a", "COMMIT"]],
    ['under the name "nexus_runs"', ['CREATE TABLE "nexus_runs" (a INT)']],
    ['under the name "email"', ["CREATE TABLE users (email VARCHAR)", 'SELECT "email" FROM users']],
    ['under the name "USERS"', ['CREATE TABLE "users" (a INT)', 'SELECT a FROM "NEXUS_TEST"."PUBLIC"."USERS"']],
  ])("%s", (fault, statements) => {
    expect(faultsIn(...statements)).toEqual([expect.stringContaining(fault)]);
  });

  test("the same statements pass once mended", () => {
    const users = ['CREATE TABLE "users" ("email" VARCHAR)', 'SELECT "email" FROM "D"."S"."users"'];
    expect(faultsIn(walk("(n)", "UNION ALL"), 'CREATE TABLE "NEXUS_RUNS" (a INT)', ...users)).toEqual([]);
  });

  test("a fault that fakesnow accepts is caught on the wire", async () => {
    const schema = await snowflake.create();
    const db = await connectTo(schema.settings);
    await db.query({ name: "planted", sql: { render: () => walk("(n)", "UNION") } });
    await db.close();
    await expect(schema.remove()).rejects.toThrow("must use UNION ALL");
  });

  test("sqlfluff rejects other dialects' syntax, however long the statement", async () => {
    const sqlfluff = new Sqlfluff();
    const padding = Array.from({ length: 250 }, (_, i) => `a_${i}_${"x".repeat(90)}`).join(", ");
    sqlfluff.submit("SELECT 'it''s \\'' AS a -- fine\nFROM t");
    sqlfluff.submit("SELECT a FROM t WHERE a IN (1, 2) GROUP a");
    sqlfluff.submit(`SELECT ${padding} FROM t ASOF ANTI JOIN ON`);
    sqlfluff.submit("CREATE TABLE t (a INT) PARTITION BY RANGE_BUCKET(a, GENERATE_ARRAY(0, 9))");
    expect(await sqlfluff.faults()).toEqual(Array(3).fill(expect.stringContaining("unparsable")));
  });

  test("statements that differ only in values, names or the number of rows have one shape", () => {
    const insert = (table: string, rows: number) =>
      `INSERT INTO "${table}" VALUES ${Array.from({ length: rows }, (_, i) => `(${i}, 'it''s ${i}')`).join(", ")}`;
    expect(shapeOf(insert("A_1", 4))).toBe(shapeOf(insert("B_2", 40)));
    expect(shapeOf("SELECT 1 FROM t")).not.toBe(shapeOf("SELECT 1 FORM t"));
  });

  test("a shape keeps repeated text that closes one subquery and opens the next", () => {
    const join = "(SELECT a UNION ALL SELECT b) AS s JOIN (SELECT c UNION ALL SELECT d) AS d";
    const statement = `SELECT * FROM (SELECT * FROM ${join} ON x) AS p, (SELECT * FROM ${join} ON y) AS q`;
    expect(shapeOf(statement)).toBe(statement);
  });
});
