import { expect, test } from "vitest";
import { sql } from "../../../sql/fragment.js";
import { createView, rowCount } from "../../../sql/functions.js";
import { day, incremental, Project, written } from "../../support/project.js";
import { duckdb } from "../../support/warehouse.js";
import { chain, World } from "../../support/world.js";
import { postgres } from "./warehouse.js";

test("ids and the log are those of DuckDB, where a language would sort otherwise", async () => {
  const tables = [];
  for (const warehouse of [duckdb, postgres]) {
    const world = await World.create(warehouse);
    await world.step([["id:b", "id:B", "id:_a"], ["id:é", "id:z", "ID:z"], ["email:éa@x.test"], ...chain(30)]);
    await world.step([["id:z", "id:b"]]);
    await world.nexus().fullRefresh({ epoch: true });
    tables.push(
      await world.read("nexus_resolution_log", [
        "resolution_id",
        "identifier_value",
        "entity_id",
        "previous_entity_id",
      ]),
    );
  }
  expect(tables[1]).toEqual(tables[0]);
});

test("a table's count follows whoever changes it, and one that was restored is counted", async () => {
  const world = await World.create(postgres);
  await world.step(chain(9));
  const counted = async () => Number((await world.rows(sql`SELECT ${rowCount("nexus_resolution_log")}`))[0][0]);
  for (const change of [
    "INSERT INTO {nexus_resolution_log} SELECT * FROM {nexus_resolution_log}",
    "CREATE TABLE {kept} AS SELECT * FROM {nexus_resolution_log} LIMIT 3",
    "DELETE FROM {nexus_resolution_log} WHERE identifier_value = (SELECT MIN(identifier_value) FROM {kept})",
    "TRUNCATE {nexus_resolution_log}",
    "DROP TABLE {nexus_resolution_log}; ALTER TABLE {kept} RENAME TO nexus_resolution_log",
  ]) {
    await world.execute(change);
    expect(await counted(), change).toBe(await world.count("nexus_resolution_log"));
  }
});

test("a view that changes its columns keeps its grants, and names a view that is in the way", async () => {
  const project = await Project.create(postgres);
  await project.execute(createView("nexus_shown", sql`SELECT 1 AS a`));
  await project.execute("GRANT SELECT ON {nexus_shown} TO PUBLIC");
  await project.execute(createView("nexus_shown", sql`SELECT '$nexus$' AS b, 1 AS a`));
  expect(
    await project.rows("SELECT b, has_table_privilege('public', 'nexus_shown', 'SELECT') FROM {nexus_shown}"),
  ).toEqual([["$nexus$", "true"]]);
  await project.execute(createView("mine", written("SELECT a FROM {nexus_shown}")));
  await expect(project.execute(createView("nexus_shown", sql`SELECT 1 AS a`))).rejects.toMatchObject({
    code: "view_in_use",
    message: expect.stringContaining("view mine depends"),
  });
});

test("facts with long names, long values and Postgres's own types are kept", async () => {
  const [one, other] = ["1", "2"].map((end) => `${"orders_".repeat(8)}${end}`);
  const fact = { table: "orders", key: "id", match: ["email"] };
  const project = await Project.create(postgres, {
    sources: { people: { table: "orders", identifiers: ["email", "id", "note"] } },
    facts: { [one]: fact, [other]: fact },
  });
  const long = String.fromCodePoint(...Array.from({ length: 1000 }, (_, n) => 0x4e00 + ((n * 7919) % 20_000)));
  await project.execute(`
    CREATE TYPE mood AS ENUM ('glad');
    CREATE TABLE {orders} (id uuid, email varchar(20) COLLATE "POSIX", note text, doc json, tags int[], feeling mood, spot point,
      wait interval, paid money, small smallint, raw bytea, at time, _ingested_at timestamptz(3));
    INSERT INTO {orders} VALUES (gen_random_uuid(), 'A@x.test', '${long}', '{"a": 1}', '{1,2}', 'glad', '(1,2)', '1 day', 3, 4, 'ab', '12:00', '${day(1)}')`);
  expect((await incremental(project)).facts).toMatchObject([{ written: 1, unmatched: 0 }, { written: 1 }]);
  expect((await incremental(project)).outcome).toBe("noop");
  await project.execute("UPDATE {orders} SET small = 5, _ingested_at = _ingested_at + interval '1 day'");
  expect((await incremental(project)).facts).toMatchObject([{ written: 1 }, { written: 1 }]);
  expect(await project.read(`nexus_fact_${other}`, ["tags", "feeling", "small"])).toEqual([["[1, 2]", "glad", "5"]]);
  expect((await project.nexus().verify()).problems).toEqual([]);
});

test("nested loops are switched off where they would compare every pair of many rows, and only there", async () => {
  const project = await Project.create(postgres);
  const loopsAfter = async (rows: number) => {
    await project.execute(
      `DROP TABLE IF EXISTS {numbers}; CREATE TABLE {numbers} AS SELECT n FROM generate_series(1, ${rows}) AS n; ANALYZE {numbers}`,
    );
    const [[setting]] = await project.rows(
      "SELECT current_setting('enable_nestloop'), COUNT(*) FROM {numbers} AS a JOIN {numbers} AS b ON a.n < b.n",
    );
    return setting;
  };
  expect([await loopsAfter(1500), await loopsAfter(50)]).toEqual(["off", "on"]);
});
