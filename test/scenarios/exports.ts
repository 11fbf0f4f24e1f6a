import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { addPublicView, readParquet } from "../support/exports.js";
import { scratchFolder } from "../support/folder.js";
import { mint } from "../support/model.js";
import { day, patched } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { fault, World } from "../support/world.js";

const linesOf = (path: string) => readFileSync(path, "utf8").split("\n").slice(0, -1);

export const exportScenarios = (warehouse: TestWarehouse) =>
  describe("export", () => {
    test("gives public tables only, without their hash columns, and whole or not at all @tour", async () => {
      const world = await World.create(warehouse);
      const folder = scratchFolder();
      const to = join(folder, "out.csv");
      await expect(world.nexus().export("runs", { to })).rejects.toMatchObject(fault("nothing_resolved"));
      await world.deliver([["id:a", "id:b"]], { stamp: day(2, "10:00:00.000007") });
      await world.nexus().run({ incremental: true });

      expect(await world.nexus().export("Resolved_Identifiers", { to })).toMatchObject({
        table: "nexus_resolved_identifiers",
        rows: 2,
      });
      const mapping = linesOf(to);
      expect([mapping[0], ...mapping.slice(1).sort()]).toEqual([
        "entity_type,identifier_type,identifier_value,entity_id",
        `person,id,a,${mint("id:a")}`,
        `person,id,b,${mint("id:a")}`,
      ]);

      const log = join(folder, "log.txt");
      await world.nexus().export("nexus_resolution_log", { to: log, format: "jsonl" });
      expect(linesOf(log).map((line) => JSON.parse(line))).toContainEqual({
        resolution_id: expect.any(String),
        run_id: 1,
        epoch: 1,
        entity_type: "person",
        identifier_type: "id",
        identifier_value: "b",
        entity_id: mint("id:a"),
        previous_entity_id: null,
        resolution_reason: "full_resolution",
        resolved_at_watermark: "2024-01-02T10:00:00.000007Z",
      });

      expect(await world.nexus().export("refused_links", { to: log, format: "csv" })).toMatchObject({ rows: 0 });

      for (const name of ["state", "nexus_stored_rows", "src"]) {
        await expect(world.nexus().export(name, { to })).rejects.toMatchObject(
          fault("unknown_table", undefined, /resolved_person_identifiers, runs/),
        );
      }

      writeFileSync(to, "yesterday");
      const stop = new AbortController();
      const cutShort = (end: () => void) => (connection) =>
        patched(connection, {
          copyToFile: undefined,
          async *stream(statement) {
            yield* connection.stream(statement);
            end();
          },
        });
      const lost = cutShort(() => {
        throw new Error("connection reset");
      });
      for (const format of ["csv", "parquet"] as const) {
        await expect(world.nexus(lost).export("runs", { to, format })).rejects.toThrow(/connection reset/);
      }
      const interrupted = world.nexus(
        cutShort(() => stop.abort()),
        { signal: stop.signal },
      );
      await expect(interrupted.export("runs", { to })).rejects.toMatchObject(fault("interrupted"));
      expect(readFileSync(to, "utf8")).toBe("yesterday");
      expect(readdirSync(folder).sort()).toEqual(["log.txt", "out.csv"]);
    });

    test("keeps types, digits, NULL and empty text in every format, and formulas as text @tour", async () => {
      const world = await World.create(warehouse);
      await world.deliver([["id:a"]]);
      await world.nexus().run({ incremental: true });
      await world.createTable("typed", {
        n: "integer",
        note: "text",
        paid: "boolean",
        order_key: "integer",
        seen: "timestamp",
      });
      await world.insert("typed", [
        { n: 1, note: " =1+1", paid: true, order_key: 9007199254740993n, seen: "1969-12-31 23:59:59.000001" },
        { n: 2, note: "", paid: false, order_key: -5, seen: "2024-06-01 12:00:00+02:00" },
        { n: 3 },
        { n: 4, note: 'é,"x"\\😀\u001f\u001es' },
      ]);
      await addPublicView(
        world,
        "nexus_fact_typed",
        "SELECT typed.*, CAST(seen AS DATE) AS seen_on FROM {typed} AS typed",
      );
      const folder = scratchFolder();
      const exported = async (name: string) =>
        (await world.nexus().export("fact_typed", { to: join(folder, name) })).file;

      expect(linesOf(await exported("a.csv")).sort()).toEqual([
        `1,"' =1+1",true,9007199254740993,1969-12-31T23:59:59.000001Z,1969-12-31`,
        '2,"",false,-5,2024-06-01T10:00:00.000000Z,2024-06-01',
        "3,,,,,",
        '4,"é,""x""\\😀\u001f\u001es",,,,',
        "n,note,paid,order_key,seen,seen_on",
      ]);
      expect(linesOf(await exported("a.jsonl")).sort()).toEqual([
        '{"n":1,"note":" =1+1","paid":true,"order_key":9007199254740993,"seen":"1969-12-31T23:59:59.000001Z","seen_on":"1969-12-31"}',
        '{"n":2,"note":"","paid":false,"order_key":-5,"seen":"2024-06-01T10:00:00.000000Z","seen_on":"2024-06-01"}',
        '{"n":3,"note":null,"paid":null,"order_key":null,"seen":null,"seen_on":null}',
        '{"n":4,"note":"é,\\"x\\"\\\\😀\\u001F\\u001Es","paid":null,"order_key":null,"seen":null,"seen_on":null}',
      ]);
      expect(await readParquet(await exported("a.parquet"))).toEqual({
        columns: [
          "n BIGINT",
          "note VARCHAR",
          "paid BOOLEAN",
          "order_key BIGINT",
          "seen TIMESTAMP WITH TIME ZONE",
          "seen_on DATE",
        ],
        rows: [
          ["1", " =1+1", "true", "9007199254740993", "1969-12-31 23:59:59.000001+00", "1969-12-31"],
          ["2", "", "false", "-5", "2024-06-01 10:00:00+00", "2024-06-01"],
          ["3", null, null, null, null, null],
          ["4", 'é,"x"\\😀\u001f\u001es', null, null, null, null],
        ],
      });
    });
  });
