import { renameSync, statSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { Workspace } from "../support/cli.js";

const SOURCE = { file: "in/*", ingested_at: "at", identifiers: ["id"] };
const list = (...rows: string[]) => `id,at\n${rows.map((row) => row.replace(" ", ",2024-01-")).join("\n")}\n`;

function project(files: Record<string, string>, config: object = { sources: { s: SOURCE } }) {
  const space = new Workspace({ "nexus.yml": JSON.stringify({ incremental: true, ...config }), ...files });
  const ids = async () =>
    (await space.sql("SELECT identifier_value FROM nexus_resolved_identifiers ORDER BY 1"))
      .flat()
      .map(String)
      .join(" ");
  return { space, ids, run: (options = {}) => space.nexus().run(options) };
}

test("a late or changed file is read whole, and no other is opened", async () => {
  const { space, ids, run } = project({ "in/b.csv": list("b 09") });
  await run();
  space.write("in/a.csv", list("a 02"));
  expect((await space.nexus().status()).sources).toMatchObject([{ pending_rows: 1 }]);
  expect(await space.nexus().doctor()).toMatchObject({ findings: [], sources: [{ waiting_rows: 1 }] });
  const sent: string[] = [];
  const result = await space.nexus({ onSql: (_, text) => sent.push(text) }).run();
  expect(result).toMatchObject({ rows_read: 1, sources: [{ watermark: "2024-01-09T00:00:00.000000Z" }] });
  expect(["a.csv", "b.csv"].filter((name) => sent.join().includes(name))).toEqual(["a.csv"]);

  // As `cp -p` leaves it: the same size, and the same time.
  const { atime, mtime } = statSync(space.path("in/a.csv"));
  space.write("in/a.csv", list("c 01"));
  utimesSync(space.path("in/a.csv"), atime, mtime);
  await run();
  expect(await ids()).toBe("a b c");

  renameSync(space.path("in/b.csv"), space.path("in/renamed.csv"));
  space.write("in/a.csv", list("c 01"));
  expect(await run()).toMatchObject({ outcome: "noop" });
});

test("--until leaves the rest of a file for a later run", { tags: "slow" }, async () => {
  const { space, ids, run } = project({ "in/a.csv": list("a 01", "b 05", "c 09") });
  expect(await run({ until: "2024-01-05" })).toMatchObject({ rows_read: 2 });
  expect(await run({ until: "2024-01-05" })).toMatchObject({ outcome: "noop" });
  space.write("in/b.csv", list("d 02", "e 03"));
  await run({ until: "2024-01-02" });
  expect(await ids()).toBe("a b d");
  await run();
  expect([await ids(), (await run()).outcome]).toEqual(["a b c d e", "noop"]);
});

test("a new file is held against the columns of those that are not opened", async () => {
  const { space, run } = project(
    { "in/a.csv": "id,at,note\n1,2024-01-01,first\n" },
    { facts: { orders: { file: "in/*", ingested_at: "at", key: "id" } } },
  );
  await run();
  space.write("in/b.csv", list("2 01"));
  expect(await run()).toMatchObject({ warnings: [] });
  expect(await space.sql("SELECT id, note FROM nexus_fact_orders ORDER BY 1")).toEqual([
    ["1", "first"],
    ["2", null],
  ]);
  space.write("in/c.csv", "number,at\n3,2024-01-01\n");
  await expect(run()).rejects.toMatchObject({ code: "missing_column", message: expect.stringContaining("in/c.csv") });
});

test("a new vintage reads every file again, and so does a lost note of them", { tags: "slow" }, async () => {
  const dated = (vintage: string) =>
    JSON.stringify({ incremental: true, sources: { s: { ...SOURCE, ingested_at: undefined, vintage } } });
  const { space, run } = project({ "in/a.csv": list("a 01") });
  space.write("nexus.yml", dated("2024-01-01"));
  await run();
  space.write("nexus.yml", dated("2024-02-01"));
  expect(await run()).toMatchObject({ rows_read: 1 });

  const late = project({ "in/b.csv": list("b 09") });
  await late.run();
  await late.space.sql("DROP TABLE nexus_source_files");
  late.space.write("in/a.csv", list("a 02"));
  await late.run();
  expect([await late.ids(), (await late.run()).outcome]).toEqual(["a b", "noop"]);
});
