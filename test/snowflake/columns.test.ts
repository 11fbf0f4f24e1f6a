import { describe } from "vitest";
import { ownTable, render, sql, text } from "../../sql/fragment.js";
import { compose, storable } from "../../sql/functions.js";
import { test } from "./fixtures.js";
import { refused, result } from "./server.js";

describe.concurrent("columns", () => {
  test("structured ones are cast to the plain types, and those that cannot be are named", async ({
    server,
    expect,
  }) => {
    server.on(
      "SELECT *",
      result({ TAGS: "array", PAIRS: "map", HOME: "object", PLACE: "object", NEAR: "vector", N: "text" }, []),
    );
    server.on(
      "SELECT SYSTEM$TYPEOF",
      result({ TYPE_0: "text", TYPE_1: "text" }, [["OBJECT(a NUMBER(38,0))[LOB]", "GEOGRAPHY[LOB]"]]),
    );
    const db = await server.connect();
    const columns = await db.describe(ownTable("t"));
    expect(columns.slice(0, 2).map((column) => render(storable(column), db.dialect))).toEqual([
      'CAST("TAGS" AS ARRAY) AS "TAGS"',
      'CAST("PAIRS" AS VARIANT) AS "PAIRS"',
    ]);
    expect(await db.unstorable(ownTable("t"), columns)).toMatchObject([
      { name: "PLACE", type: "GEOGRAPHY" },
      { name: "NEAR", type: "VECTOR" },
    ]);
    expect(await db.unstorable(ownTable("t"), columns.slice(0, 2))).toEqual([]);
    expect(server.sent("SELECT SYSTEM$TYPEOF")).toHaveLength(1);
  });

  test("the folds that compose text are sent only once some text needs them", async ({ server, expect }) => {
    const answer = result({ V: "text" }, [["é"]]);
    server.on(
      "SELECT",
      answer,
      refused("100038", "Numeric value 'nexus_needs_composing' is not recognized"),
      answer,
      answer,
    );
    const db = await server.connect();
    for (let times = 0; times < 3; times++)
      expect(await db.query({ name: "test", sql: sql`SELECT ${compose(text("é"))} AS v` })).toEqual([{ v: "é" }]);
    expect(server.sent("SELECT").map((request) => request.text.includes("REDUCE"))).toEqual([false, false, true, true]);
  });
});
