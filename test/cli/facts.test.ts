// @module-tag slow
import { expect, test } from "vitest";
import { Workspace } from "../support/cli.js";

test("doctor's remedy, typed as printed, brings backfilled rows in", async () => {
  const space = new Workspace({
    "nexus.yml": "facts:\n  orders: {table: orders, key: id, revision: seq, match: [email]}\n",
  });
  await space.sql(`
    CREATE TABLE orders (id TEXT, seq TEXT, amount TEXT, email TEXT, _ingested_at TIMESTAMP);
    INSERT INTO orders VALUES ('a', 9, 5, NULL, '2024-01-20')`);
  await space.nexus().run({ incremental: true });
  await space.sql(
    "INSERT INTO orders VALUES ('a', 10, 6, NULL, '2024-01-05 10:00:00.25'), ('b', 1, 7, NULL, '2024-01-06')",
  );

  const { code, stdout } = await space.cli(["doctor", "--config", "./nexus.yml"]);
  expect(code).toBe(3);
  expect(stdout).toMatch(/Error behind_watermark in orders.*\n +2 rows, such as a; b/);
  const remedy = /nexus (repair .*)/.exec(stdout)[1].split(" ");
  expect(remedy.slice(-2)).toEqual(["--config", "./nexus.yml"]);
  expect(await space.json(remedy)).toMatchObject({ code: 0, document: { kind: "repair", facts: [{ written: 2 }] } });
  expect(await space.json(["doctor", "orders"])).toMatchObject({ code: 0, document: { ok: true, findings: [] } });
  expect(await space.sql("SELECT id, amount FROM nexus_fact_orders ORDER BY id")).toEqual([
    ["a", "6"],
    ["b", "7"],
  ]);

  await expect(space.nexus().repair("order")).rejects.toMatchObject({ exitCode: 2, code: "unknown_source" });
  await expect(space.nexus().doctor([], { from: "2024-02-01", to: "2024-01-01" })).rejects.toMatchObject({
    code: "usage",
  });
});

test("decimal and floating-point revisions compare as numbers, and any column type is kept", async () => {
  const fact = (name) => `  ${name}: {table: orders, key: id, revision: ${name}}\n`;
  const space = new Workspace({ "nexus.yml": `facts:\n${fact("exact")}${fact("rough")}` });
  await space.sql(`
    CREATE TABLE orders AS
    SELECT id, exact::DECIMAL(38, 20) AS exact, rough::DOUBLE AS rough, [wins] AS wins, {'a b': 1} AS "select", DATE '2024-01-01' AS _ingested_at
    FROM (VALUES
      (1, '9.5', 0.00001, false), (1, '10', 0.5, true),
      (2, '1.00000000000000000001', -2.5, false), (2, '1.00000000000000000002', -0.00001, true)
    ) AS written(id, exact, rough, wins)`);
  expect((await space.nexus().run({ incremental: true })).warnings).toEqual([]);
  for (const name of ["exact", "rough"])
    expect(await space.sql(`SELECT wins, "select" FROM nexus_fact_${name}`)).toEqual(
      Array(2).fill([[true], { "a b": 1 }]),
    );
});
