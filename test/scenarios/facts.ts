import { describe, expect, test } from "vitest";
import { columnName, ownTable, sql } from "../../sql/fragment.js";
import { createView } from "../../sql/functions.js";
import { mint } from "../support/model.js";
import { day, patched } from "../support/project.js";
import { ORDERS_FACT, Shop } from "../support/shop.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { fault } from "../support/world.js";

const [ada, bo] = [mint("user_id:ada"), mint("user_id:bo")];

/** Each pair is a lower and a higher revision, as a text file would hold them. */
const REVISIONS = [
  ["9", "10"],
  ["-10", "-9"],
  ["-1", "0"],
  ["-1.5", "-1.25"],
  ["-1.25", "-1.2"],
  ["1.25", "1.5"],
  [".25", "0.5"],
  ["0.25", ".5"],
  ["007", " +8 "],
  ["999", "1e3"],
  ["1.5E+3", "1501"],
  ["5e-05", "0.001"],
  ["9223372036854775806", "9223372036854775807"],
  ["2024-01-01T12:00:00+05:00", "2024-01-01 08:00:00"],
  ["2024-01-01 08:00:00.000001", "2024-01-01 08:00:00.000002"],
  ["1969-12-31", "1970-01-02"],
  ["rev-a", "rev-b"],
  [null, "-5"],
  ["n/a", "1"],
];

export const factScenarios = (warehouse: TestWarehouse) =>
  describe("facts", () => {
    test("the greatest revision wins, whatever its type and whichever comes first", { tags: "slow" }, async () => {
      const shop = await Shop.create(warehouse, { sources: {} });
      await shop.createTable("notes", { id: "text", rev: "text", amount: "integer", _ingested_at: "timestamp" });
      shop.configure({
        facts: {
          notes: { table: "notes", key: "id", revision: "rev" },
          numbered: { table: "orders", key: "id", revision: "seq" },
          timed: { table: "orders", key: "id", revision: "ts" },
        },
      });
      const deliver = async (nth: number, first: number) => {
        const rows = (pair, i) => [
          { id: `up ${i}`, rev: pair[first], amount: first },
          { id: `down ${i}`, rev: pair[1 - first], amount: 1 - first },
        ];
        await shop.load("notes", nth, REVISIONS.flatMap(rows));
        const pairs = [
          [9, 10],
          [-10, -9],
          [-1, 0],
          [9223372036854775806n, 9223372036854775807n],
        ];
        const orders = pairs.flatMap(rows).map((row) => ({ ...row, seq: row.rev, ts: day(row.amount) }));
        await shop.load("orders", nth, orders);
        return shop.run();
      };
      await deliver(1, 0);
      const { warnings } = await deliver(2, 1);
      expect(warnings).toEqual([expect.stringMatching(/notes: rev is neither a number nor a time in 4 rows/i)]);
      for (const [fact, keys] of Object.entries({ notes: REVISIONS.length * 2, numbered: 8, timed: 8 })) {
        expect(await shop.read(`nexus_fact_${fact}`, ["id"], "amount = 0"), fact).toEqual([]);
        expect(await shop.count(`nexus_fact_${fact}`)).toBe(keys);
      }

      await shop.load("notes", 3, [{ id: "dated", rev: "03/04/2024" }]);
      await expect(shop.run()).rejects.toMatchObject(fault("ambiguous_date", /03\/04\/2024/, /date_order/));
    });

    test("composite keys, deletions, conflicts, NULL keys and redelivery", { tags: "slow" }, async () => {
      const shop = await Shop.create(warehouse, { sources: {} });
      await shop.createTable("items", {
        id: "text",
        part: "text",
        amount: "integer",
        removed: "text",
        _ingested_at: "timestamp",
      });
      shop.configure({
        facts: {
          orders: { ...ORDERS_FACT, match: [] },
          items: { table: "items", key: ["id", "part"], deleted: "removed" },
        },
      });
      const orders = [{ id: "kept" }, { id: "clash", amount: 5 }, { id: "gone" }, { id: null }, { id: " " }];
      await shop.load("orders", 1, orders);
      await shop.load("items", 1, [
        { id: "a, b", part: "c" },
        { id: "a", part: "b, c" },
        { id: "half", part: null },
        ...["back", "flag", "time"].map((id) => ({ id, part: "1", removed: "no" })),
      ]);
      expect((await shop.run()).warnings).toEqual([
        expect.stringContaining("2 rows had no key"),
        expect.stringContaining("1 row had no key"),
      ]);

      const later = [
        { id: "clash", amount: 6 },
        { id: "gone", seq: 3, gone: true },
      ];
      await shop.load("orders", 2, later);
      await shop.load("items", 2, [
        { id: "back", part: "1", removed: "no", amount: 11 },
        { id: "flag", part: "1", removed: "Y" },
        { id: "time", part: "1", removed: "2024-01-02 10:00:00" },
      ]);
      expect(await shop.run()).toMatchObject({
        warnings: [expect.stringMatching(/same key and revision, such as key clash/)],
        facts: [
          { name: "orders", written: 0, deleted: 1, rejected: 1 },
          { name: "items", written: 1, deleted: 2, rejected: 0 },
        ],
      });

      // Everything comes again with its old stamp and a new one, and a stale revision follows the deletion.
      await shop.load("orders", 2, later);
      await shop.load("orders", 3, [...later, ...orders, { id: "gone", seq: 2 }]);
      await shop.load("items", 3, [{ id: "back", part: "1", removed: "no" }]);
      const third = await shop.run();
      expect(third).toMatchObject({ warnings: [], facts: [{ written: 0, deleted: 0, rejected: 0 }, { written: 1 }] });
      // Each notes when it last came, which settles whether a deletion that arrives late beats it.
      expect(await shop.writtenBy(third)).toEqual(["clash", "gone", "gone", "gone", "kept"]);
      expect(await shop.read("nexus_fact_orders", ["id", "amount", "_ingested_at"])).toEqual([
        ["clash", "5", day(1)],
        ["kept", "10", day(1)],
      ]);
      expect(await shop.served("amount", "items")).toEqual({ "a, b": "10", a: "10", back: "10" });
      const rejected = await shop.read("nexus_rejected_rows", ["source", "reason", "run_id", "payload"]);
      expect(rejected.map((row) => row.slice(0, 3).join(" "))).toEqual([
        "items null_key 1",
        "orders null_key 1",
        "orders null_key 1",
        "orders revision_conflict 2",
      ]);
      expect(JSON.parse(rejected[3][3])).toSatisfy((payload) => (payload.amount ?? payload.AMOUNT) === "6");

      // With the stamp as the revision, a history that is loaded again whole ties, and its last state must stand.
      await shop.load("items", 4, [
        { id: "flag", part: "1", removed: "no" },
        { id: "flag", part: "1", removed: "Y" },
      ]);
      await shop.run();
      expect(await shop.served("amount", "items")).not.toHaveProperty("flag");

      await shop.load("items", 5, [{ id: "odd", part: "1", removed: "perhaps" }]);
      await expect(shop.run()).rejects.toMatchObject(fault("unreadable_flag", /"perhaps"/));
    });

    test("a merge or a late identifier rewrites only the facts that name it", { tags: "slow" }, async () => {
      const shop = await Shop.create(warehouse, { identifiers: {} });
      // The source and the fact share a name, but no watermark.
      const match = ["user_id", { column: "card", type: "email" }];
      const people = { table: "people", identifiers: ["user_id", "email"] };
      shop.configure({ sources: { orders: people, people }, facts: { orders: { ...ORDERS_FACT, match } } });
      await shop.load("people", 9, [{ user_id: "ada" }, { user_id: "bo" }, { email: "di@x.test" }]);
      await shop.load("orders", 1, [
        { id: "both", user_id: "ada", card: "di@x.test" },
        { id: "second", user_id: "cy", card: " DI@x.test" },
        { id: "of bo", user_id: "bo" },
        { id: "nobody", user_id: "null" },
      ]);
      await shop.run();
      const di = mint("email:di@x.test");
      expect(await shop.served("entity_id")).toEqual({ both: ada, second: di, "of bo": bo, nobody: null });
      expect(await shop.served("matched_by")).toMatchObject({ both: "user_id", second: "email", nobody: null });

      await shop.load("people", 10, [{ user_id: "cy" }]);
      await shop.load("orders", 2, [{ id: "waits", user_id: "bo" }]);
      const learnt = await shop.run({ select: ["people"] });
      expect(await shop.writtenBy(learnt)).toEqual(["second"]);
      expect(await shop.served("entity_id")).toEqual({
        both: ada,
        second: mint("user_id:cy"),
        "of bo": bo,
        nobody: null,
      });

      const sent: string[] = [];
      const note = (connection, method) => (statement) => {
        sent.push(shop.queryText(statement.sql));
        return connection[method](statement);
      };
      const watched = (own) => patched(own, { query: note(own, "query"), execute: note(own, "execute") });
      await shop.nexus(watched).run({ select: ["orders"] });
      expect(await shop.served("entity_id")).toMatchObject({ waits: bo });
      for (const [table, since] of [
        ["orders", "2023-12-31"],
        ["people", "2024-01-08"],
      ]) {
        const name = shop.queryText({ render: (dialect) => dialect.userTable([{ name: table, quoted: false }]) });
        const reads = sent.flatMap((text) => text.split(name).slice(1));
        expect(reads, table).toHaveLength(2);
        for (const read of reads)
          expect(read).toMatch(
            new RegExp(`^ AS source_rows\\s+WHERE \\(\\W_ingested_at\\W >= [^\\n]*${since}.23:00`, "i"),
          );
      }

      // A fact that has left the config must still never show a retired id.
      shop.configure({ facts: {} });
      await shop.load("people", 11, [
        { user_id: "ada", email: "di@x.test" },
        { user_id: "bo", email: "di@x.test" },
      ]);
      const merged = await shop.run();
      const survivor = await shop.idOf("user_id:ada");
      const before = { both: ada, "of bo": bo, waits: bo };
      expect(await shop.served("entity_id")).toMatchObject({ both: survivor, "of bo": survivor, waits: survivor });
      expect(await shop.writtenBy(merged)).toEqual(Object.keys(before).filter((id) => before[id] !== survivor));
    });

    test("a new column is added, and a dropped or retyped one is refused until a full refresh", {
      tags: "slow",
    }, async () => {
      const shop = await Shop.create(warehouse);
      await shop.load("people", 1, [{ user_id: "ada" }]);
      await shop.load("orders", 1, [{ id: "old", user_id: "ada" }, { id: "clash" }]);
      await shop.load("orders", 3, [{ id: "clash", amount: 6 }]);
      await shop.run();
      await shop.addColumn("orders", "currency", "text");
      await shop.execute("UPDATE {orders} SET currency = 'EUR' WHERE TRUE");
      // The served side of the conflict comes again with the new column, and keeps its place.
      await shop.load("orders", 5, [
        { id: "new", currency: "USD" },
        { id: "clash", currency: "EUR" },
      ]);
      expect((await shop.run()).warnings).toEqual([expect.stringMatching(/new column currency.*nexus repair orders/i)]);
      expect(await shop.served("currency")).toEqual({ old: null, clash: "EUR", new: "USD" });
      expect(await shop.served("amount")).toMatchObject({ clash: "10" });

      const spaced = columnName({ name: "Net amount", kind: "text", type: "" });
      const reshaped = sql`
        SELECT id, seq, user_id, card, gone, ts, _ingested_at, 'ten' AS amount,
          amount AS ${spaced}, 'theirs' AS entity_id, 'also' AS source_entity_id, 'x' AS revision
        FROM ${ownTable("orders")}`;
      await shop.execute(createView("reshaped", reshaped));
      shop.configure({ facts: { orders: { ...ORDERS_FACT, table: "reshaped" } } });
      await expect(shop.run()).rejects.toMatchObject(
        fault("schema_drift", /amount was .* and is now .*currency has been dropped/i, /full-refresh/),
      );
      await shop.nexus().fullRefresh({ epoch: true });
      expect(
        await shop.rows(sql`
          SELECT amount, ${spaced} AS net, entity_id, source_entity_id, source_source_entity_id, revision
          FROM ${ownTable("nexus_fact_orders")} WHERE id = 'old'`),
      ).toEqual([["ten", "10", ada, "also", "theirs", "x"]]);
      expect(await shop.count("nexus_fact_orders")).toBe(3);
    });

    test("a fact that has left the config stays until a full refresh drops it @tour", async () => {
      const shop = await Shop.create(warehouse);
      await shop.load("people", 1, [{ user_id: "ada" }]);
      await shop.load("orders", 1, [{ id: "a", user_id: "ada" }]);
      await shop.run();
      await shop.configure({ facts: {} }).run();
      expect(await shop.served("entity_id")).toEqual({ a: ada });
      await shop.nexus().fullRefresh({ epoch: true });
      expect(await shop.connection.listTables()).not.toContainEqual(expect.stringMatching(/^nexus_.*orders/));
    });
  });
