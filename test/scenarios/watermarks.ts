import { describe, expect, test } from "vitest";
import { render, sql } from "../../sql/fragment.js";
import { now } from "../../sql/functions.js";
import { day, patched, written } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { World } from "../support/world.js";

const pending = async (world: World) => (await world.nexus().status()).sources.map((source) => source.pending_rows);

export const watermarkScenarios = (warehouse: TestWarehouse) =>
  describe("watermarks", () => {
    test("rows at the watermark and within the lookback are absorbed, to the microsecond", {
      tags: "slow",
    }, async () => {
      const world = await World.create(warehouse);
      await world.step([["id:a"]], { stamp: day(1, "10:00:00.000002") });
      await world.deliver([["id:a", "id:tie"]], { stamp: day(1, "10:00:00.000002") });
      expect(await pending(world)).toEqual([2]);
      await world.run();
      await world.deliver([["id:edge"]], { stamp: day(1, "09:00:00.000002") });
      await world.step([["id:beyond"]], { stamp: day(1, "09:00:00.000001") });
      expect(await world.groups()).toEqual([["id:a", "id:tie"], ["id:edge"]]);
    });

    test("a straggler is noticed when another row leaves the window at the same time", async () => {
      const world = await World.create(warehouse);
      await world.step([["id:a"], ["id:b"]]);
      await world.execute("DELETE FROM {src} WHERE identifier_value = 'a'");
      await world.deliver([["id:c"]]);
      expect(await world.run()).toMatchObject({ born: 1 });
    });

    test("a row that lands while a run is under way is left for the next", async () => {
      const world = await World.create(warehouse);
      await world.step([["id:a"]]);
      await world.tick().deliver([["id:b"]]);
      const landing = (connection) =>
        patched(connection, {
          async query(statement) {
            if (statement.name === "survey windows") await world.deliver([["id:c"]]);
            return connection.query(statement);
          },
        });
      expect(await world.nexus(landing).run({ incremental: true })).toMatchObject({ born: 1 });
      expect(await world.nexus().run({ incremental: true })).toMatchObject({ born: 1 });
    });

    test("a future stamp is absorbed with a warning, and holds nothing back", { tags: "slow" }, async () => {
      const world = await World.create(warehouse);
      const { warnings } = await world.step([["id:future"]], { stamp: "2099-01-01" });
      expect(warnings).toEqual([expect.stringMatching(/src: 1 row is stamped in the future/)]);
      await world.step([["id:a"]]);
      await world.step([["id:b", "id:future"]]);
      expect(await pending(world)).toEqual([0]);
    });

    test("one edge over two runs links", async () => {
      const world = await World.create(warehouse);
      await world.step([["id:a"]], { edge: "e" });
      await world.step([["id:b"]], { edge: "e" });
      expect(await world.groups()).toEqual([["id:a", "id:b"]]);
    });

    test("stored rows are read only where a batch meets their edges, and then all of them", {
      tags: "slow",
    }, async () => {
      const world = await World.create(warehouse);
      const readOfStored = async (links: string[][], edge: string) => {
        let staging = "";
        const spying = (connection) =>
          patched(connection, {
            execute(statement) {
              if (statement.name === "batch") staging = render(statement.sql, connection.dialect);
              return connection.execute(statement);
            },
          });
        await world.tick().deliver(links, { edge });
        await world.checkRun(await world.nexus(spying).run({ incremental: true }));
        expect(staging).toMatch(/raw_value/);
        return /nexus_stored_rows(.*)/i.exec(staging)?.[1].match(/\d{4}-\d\d-\d\d/g);
      };
      await world.step([["id:a"]], { edge: "e" });
      const first = world.clock.slice(0, 10);
      expect(await readOfStored([["id:x"]], "other")).toBeUndefined();
      expect(await readOfStored([["id:b"]], "e")).toEqual([first, first]);
      const last = world.clock.slice(0, 10);
      expect(await readOfStored([["id:a", "id:b", "id:c"]], "e")).toEqual([first, last]);
      expect(await world.read("nexus_entity_identifiers", ["identifier_value"])).toEqual([["a"], ["b"], ["c"], ["x"]]);
    });

    test("rows delivered again, with the old stamp or a new one, are stored once", async () => {
      const world = await World.create(warehouse);
      const first = { edge: "e", stamp: day(2), occurred: null };
      await world.step(
        [
          ["id:a", "id:b"],
          ["id:a", "id:b"],
        ],
        first,
      );
      await world.step([["id:a", "id:b"]], first);
      await world.step([["id:a", "id:b"]], { ...first, stamp: day(9) });
      expect(await world.read("nexus_entity_identifiers", ["identifier_value", "occurred_at", "_ingested_at"])).toEqual(
        [
          ["a", day(2), day(2)],
          ["b", day(2), day(2)],
        ],
      );
    });

    test("each source has its own watermark: slow, selected, added or removed", { tags: "slow" }, async () => {
      const world = await World.create(warehouse, {}, ["src", "slow"]);
      await world.deliver([["id:s"]], { source: "slow", stamp: day(1) });
      await world.step([["id:a"]], { stamp: day(20) });
      await world.deliver([["id:s", "id:t"]], { source: "slow", stamp: day(2) });
      await world.deliver([["id:b"]], { stamp: day(21) });
      await world.run({ select: ["src"] });
      expect(await pending(world)).toEqual([0, 2]);
      await world.addSource("added");
      await world.step([["id:t", "id:a"]], { source: "added", stamp: "2019-01-01" });
      world.configure({ sources: { src: { table: "src" } } });
      await world.step([["id:c"]], { stamp: day(22) });
      expect(await world.groups()).toEqual([["id:a", "id:s", "id:t"], ["id:b"], ["id:c"]]);
      await world.fullRefresh();
      expect(await world.groups()).toEqual([["id:a"], ["id:b"], ["id:c"]]);
    });

    test("a source that is pointed at another table is read from its start", async () => {
      const world = await World.create(warehouse, {}, ["src", "older"]);
      await world.deliver([["id:old"]], { source: "older", stamp: day(1) });
      world.configure({ sources: { src: { table: "src" } } });
      await world.step([["id:a"]], { stamp: day(20) });
      const result = await world
        .configure({ sources: { src: { table: "older" } } })
        .nexus()
        .run({ incremental: true });
      expect(result).toMatchObject({ born: 1, warnings: [expect.stringMatching(/read from its start/)] });
    });

    test("--until is inclusive and never moves a watermark back; --dry-run writes nothing", {
      tags: "slow",
    }, async () => {
      const world = await World.create(warehouse);
      await world.deliver([["id:a"]], { stamp: day(1) });
      await world.deliver([["id:b"]], { stamp: day(1, "00:00:00.000001") });
      expect(await world.nexus().run({ incremental: true, dryRun: true })).toMatchObject({
        outcome: "dry_run",
        born: 2,
      });
      expect(await world.connection.listTables()).toEqual([]);
      await world.run({ until: "2024-01-01" });
      expect(await world.nexus().run({ incremental: true, dryRun: true })).toMatchObject({ run_id: null, born: 1 });
      await world.expectUnchanged();
      await world.run();
      expect(await world.run({ until: "2024-01-01" })).toMatchObject({ outcome: "noop" });
    });

    test("every read of a source carries its watermark as a literal", async () => {
      const world = await World.create(warehouse);
      await world.step([["id:a"]]);
      await world.tick().deliver([["id:b"]]);
      const statements = [];
      await world.nexus(undefined, { onSql: (_, text) => statements.push(text) }).run({ incremental: true });
      const { dialect } = world.connection;
      const reads = statements.filter((text) =>
        text.includes(`FROM ${dialect.userTable([{ name: "src", quoted: false }])}`),
      );
      const stamp = (await world.connection.describe(written("{src}"))).find(({ name }) => /_ingested_at/i.test(name));
      expect(reads).toHaveLength(2);
      for (const text of reads)
        expect(text).toContain(
          `${dialect.exactName(stamp.name)} >= ${dialect.timestamp(day(1, "23:00:00"), stamp.kind)}`,
        );
    });

    test("bad stamps refuse the run, naming every offender", async () => {
      const world = await World.create(warehouse, {}, ["src", "holes"]);
      await world.step([["id:a"]]);
      await world.tick().deliver([["id:b"]]);
      await world.deliver([["id:c", "id:d"]], { source: "holes", stamp: null });
      const columns = written("edge_id, entity_type, identifier_type, identifier_value");
      const over = (stamp) => ({ query: world.queryText(sql`SELECT ${columns}, ${stamp} FROM ${written("{src}")}`) });
      const sources = {
        ...world.config.sources,
        none: over(sql`1 AS n`),
        junk: over(sql`'soon' AS _ingested_at`),
        clock: over(sql`${now} AS _ingested_at`),
      };
      const error = await world
        .configure({ sources })
        .nexus()
        .run({ incremental: true })
        .catch((thrown) => thrown);
      expect(error.exitCode).toBe(2);
      for (const line of [
        /none: .*no stamp column/,
        /holes: .*NULL or empty in 2 rows/,
        /junk: .*2 rows, such as "soon"/,
        /clock: .*changes from one read/,
      ]) {
        expect(error.message).toMatch(line);
      }
      await world.expectUnchanged();
    });

    test("stamps may be dates, or text with an offset", { tags: "slow" }, async () => {
      const world = await World.create(warehouse, {}, []);
      await world.createTable("raw", { cookie: "text", stamp: "text", loaded: "timestamp" });
      const dated = {
        query: world.queryText("SELECT cookie, CAST(loaded AS DATE) AS _ingested_at FROM {raw}"),
        identifiers: [{ column: "cookie", type: "dated" }],
      };
      world.configure({ sources: { dated, texts: { table: "raw", ingested_at: "stamp", identifiers: ["cookie"] } } });
      for (const [cookie, n] of [
        ["a", 1],
        ["b", 2],
        ["c", 2],
      ] as const) {
        await world.insert("raw", [{ cookie, stamp: `2024-01-0${n}T12:00:00+02:00`, loaded: day(n) }]);
        expect(await world.nexus().run({ incremental: true })).toMatchObject({ born: 2 });
      }
      expect(await world.nexus().run({ incremental: true })).toMatchObject({ outcome: "noop" });
      expect(await world.read("nexus_watermarks", ["source", "watermark"])).toEqual([
        ["dated", day(2)],
        ["texts", day(2, "10:00:00")],
      ]);
    });

    test("a changed vintage offers every row again, even an earlier one", async () => {
      const world = await World.create(warehouse, {}, []);
      await world.createTable("crm", { email: "text", phone: "text" });
      const run = (vintage: string) =>
        world
          .configure({ sources: { crm: { table: "crm", vintage, identifiers: ["email", "phone"] } } })
          .nexus()
          .run({ incremental: true });
      await world.insert("crm", [{ email: "a@x.test" }, { email: "b@x.test", phone: "5550143" }]);
      expect(await run("2024-02-01")).toMatchObject({ born: 2 });
      await world.execute("UPDATE {crm} SET phone = '5550143' WHERE phone IS NULL");
      expect(await run("2024-02-01")).toMatchObject({ outcome: "noop" });
      expect(await run("2024-01-01")).toMatchObject({ merged: 1 });
      expect(await world.count("nexus_entity_identifiers", "identifier_value = 'b@x.test'")).toBe(1);
    });
  });
