import { describe, expect, test } from "vitest";
import { ownTable, sql } from "../../sql/fragment.js";
import { now } from "../../sql/functions.js";
import { failEverywhere } from "../support/faults.js";
import { mint } from "../support/model.js";
import { day, patched } from "../support/project.js";
import { ORDERS_FACT, Shop } from "../support/shop.js";
import type { TestWarehouse } from "../support/warehouse.js";

const ada = mint("user_id:ada");

/** Checks as it goes that nothing but scratch tables is written. */
async function doctor(shop: Shop, names: string[] = [], range = {}) {
  const sent: string[] = [];
  const note = (own, method) => (statement) => {
    sent.push(shop.queryText(statement.sql));
    return own[method](statement);
  };
  const commit = () => Promise.reject(new Error("doctor committed"));
  const report = await shop
    .nexus((own) => patched(own, { query: note(own, "query"), execute: note(own, "execute"), commit }))
    .doctor(names, range);
  const scratch = /^(CREATE (\w+ )*TABLE|DROP TABLE) (IF (NOT )?EXISTS )?\S*nexus_tmp/i;
  expect(sent.filter((text) => !/^\s*(SELECT|WITH)/.test(text) && !scratch.test(text))).toEqual([]);
  const found = report.findings.map(({ severity, code, source, count, examples }) =>
    `${severity} ${code} ${source} ${count} ${source === "people" ? "" : examples.join(",")}`.trim(),
  );
  return { ...report, found: found.sort(), sent };
}

/** Runs a printed `nexus repair` command. */
function obey(shop: Shop, remedy: string, options = {}) {
  const [, name, from, to, deleteMissing] =
    /^nexus repair (\w+)(?: --from (\S+))?(?: --to (\S+))?( --delete-missing)?$/.exec(remedy);
  return shop.nexus().repair(name, { from, to, deleteMissing: Boolean(deleteMissing), ...options });
}

const snapshot = async (shop: Shop) => [
  await shop.mapping(),
  await shop.read("nexus_fact_orders", ["id", "seq", "amount", "entity_id"]),
  await shop.read("nexus_rejected_rows", ["reason", "run_id"]),
  await shop.read("nexus_identifier_validity", ["entity_id", "valid_from", "valid_to"]),
  await shop.read("nexus_watermarks", ["source", "watermark"]),
  await shop.count("nexus_runs"),
];

export const doctorScenarios = (warehouse: TestWarehouse) =>
  describe("doctor and repair", () => {
    test("rows far behind a watermark are found, and the printed repair brings them in once", {
      tags: "slow",
    }, async () => {
      const shop = await Shop.create(warehouse);
      await shop.load("people", 20, [{ user_id: "ada" }]);
      await shop.load("orders", 20, [
        { id: "a", seq: 2, user_id: "ada" },
        { id: "a", seq: 2, user_id: "ada" },
        { id: "a" },
      ]);
      await shop.run();
      await shop.load("people", 5, [{ user_id: "ada", email: "late@x.test" }]);
      await shop.load("orders", 5, [{ id: "late", user_id: "ada" }, { id: "again" }, { id: "a", seq: 0 }]);
      await shop.load("orders", 21, [{ id: "waiting" }, { id: "again" }]);

      const report = await doctor(shop);
      expect(report.found).toEqual([
        "error behind_watermark orders 1 late",
        "error behind_watermark people 1",
        "notice duplicate_key orders 2 a,again",
      ]);
      expect(report.sources[1]).toMatchObject({
        source_rows: 8,
        candidate_rows: 5,
        target_rows: 1,
        waiting_rows: 2,
        repeated_deliveries: 2,
        stale_revisions: 2,
        conflicts: 0,
        diverges_at: "candidates",
        worst_lateness_seconds: 15 * 86_400,
      });

      const [people, orders] = report.findings.map(({ remedy }) => remedy);
      const before = await snapshot(shop);
      expect(await obey(shop, orders, { dryRun: true })).toMatchObject({ outcome: "dry_run", facts: [{ written: 2 }] });
      expect(await snapshot(shop)).toEqual(before);
      await obey(shop, people);
      await obey(shop, orders);
      expect(await shop.writtenBy(await obey(shop, orders))).toEqual([]);
      expect(await shop.idOf("email:late@x.test")).toBe(ada);
      expect(await shop.served("entity_id")).toEqual({ a: ada, late: ada, again: null });
      expect(await shop.read("nexus_watermarks", ["source", "watermark"])).toEqual(before[4]);
      expect(await shop.read("nexus_runs", ["run_id", "kind", "reason"], "run_id = 3")).toEqual([
        ["3", "repair", orders],
      ]);
      expect((await doctor(shop)).ok).toBe(true);
      await shop.run();
      expect(await shop.count("nexus_fact_orders")).toBe(4);
    });

    test("damage to the target, a new column and hard deletes are each named and mended @tour", async () => {
      const shop = await Shop.create(warehouse);
      await shop.load("people", 1, [{ user_id: "ada" }]);
      const ids = ["doubled", "edited", "misled", "purged", "updated", "lost"];
      for (const [i, id] of ids.entries()) await shop.load("orders", i + 1, [{ id, user_id: "ada" }]);
      await shop.run();
      const store = "{nexus_versions_orders}";
      const columns = await shop.connection.describe(ownTable("nexus_versions_orders"));
      const amount = columns.find(({ name }) => /^amount_/i.test(name)).name;
      await shop.execute(`INSERT INTO ${store} SELECT * FROM ${store} WHERE key_text = 'doubled'`);
      await shop.execute(`UPDATE ${store} SET ${amount} = 99 WHERE key_text = 'edited'`);
      await shop.execute(`UPDATE ${store} SET entity_id = 'per_x' WHERE key_text = 'misled'`);
      await shop.execute(`DELETE FROM ${store} WHERE key_text = 'lost'`);
      await shop.execute("DELETE FROM {orders} WHERE id IN ('purged', 'updated')");
      await shop.load("orders", 9, [{ id: "updated", seq: 2, user_id: "ada" }]);

      const report = await doctor(shop, ["orders"], { to: "2024-01-07" });
      expect(report.found).toEqual([
        "error duplicate_key orders 1 doubled",
        "error missing_from_source orders 1 purged",
        "error target_mismatch orders 1 edited",
        "error target_mismatch orders 1 lost",
        "error target_mismatch orders 1 misled",
      ]);
      expect(report.sources).toMatchObject([{ source_rows: 4, target_rows: 6, diverges_at: "target" }]);
      const unflagged = await shop.nexus().repair("orders", { from: "2024-01-04", to: "2024-01-05" });
      expect(unflagged.warnings).toEqual([expect.stringMatching(/1 row is no longer .* purged.*--delete-missing/)]);
      expect(await shop.count("nexus_fact_orders", "id = 'purged'")).toBe(1);
      for (const { remedy } of report.findings) await obey(shop, remedy);
      expect(await shop.read("nexus_fact_orders", ["id", "amount", "entity_id"])).toEqual(
        ["doubled", "edited", "lost", "misled", "updated"].map((id) => [id, "10", ada]),
      );

      await shop.addColumn("orders", "currency", "text");
      await shop.execute("UPDATE {orders} SET currency = 'EUR' WHERE TRUE");
      const widened = await doctor(shop, ["orders"]);
      expect(widened.found).toEqual(["error schema_drift orders 4 doubled,edited,lost"]);
      await obey(shop, widened.findings[0].remedy);
      expect(await shop.count("nexus_fact_orders", "currency = 'EUR'")).toBe(4);
      const healthy = await doctor(shop, ["orders"], { from: "2024-01-01", to: "2024-01-03" });
      expect(healthy.found).toEqual([]);
      // The range is probed and copied, and the next run's window is probed: nothing else reads the source.
      expect(healthy.sent.filter((text) => text.includes("AS source_rows"))).toHaveLength(3);
    });

    test("faults in a source, and a run with no record, are named", { tags: "slow" }, async () => {
      const shop = await Shop.create(warehouse);
      await shop.load("people", 1, [{ user_id: "ada" }]);
      await shop.load("orders", 1, [{ id: null }, { id: "clash" }, { id: "undone" }, { id: "undone", seq: 2 }]);
      await shop.load("orders", 2, [
        { id: "clash", amount: 6 },
        { id: "soon", _ingested_at: "2999-01-01" },
      ]);
      await shop.run();
      await shop.execute("DELETE FROM {orders} WHERE id = 'undone' AND seq = 2");
      await shop.load("people", 1, [{ user_id: "bo", _ingested_at: null }]);
      const sound = shop.config;
      const query = shop.queryText(sql`SELECT id, ${now} AS _ingested_at FROM ${ownTable("orders")} WHERE id = 'soon'`);
      shop.configure({ facts: { orders: ORDERS_FACT, moving: { query, key: "id" } } });
      const report = await doctor(shop);
      expect(report.found).toEqual([
        "error moving_stamp moving 1",
        "error null_key orders 1 NULL",
        "error null_stamp people 1",
        "error revision_conflict orders 1 clash",
        "error target_mismatch orders 1 undone",
        "notice future_stamp orders 1",
      ]);
      expect(report.sources.map(({ diverges_at }) => diverges_at)).toEqual(["source", "source", "source"]);

      // As the remedies say: stamps, keys, and higher revisions.
      shop.configure(sound);
      await shop.execute("DELETE FROM {people} WHERE _ingested_at IS NULL");
      await shop.execute("DELETE FROM {orders} WHERE id IS NULL");
      await shop.load("people", 3, [{ user_id: "bo" }]);
      await shop.load("orders", 3, [{ id: "keyed" }, { id: "clash", seq: 2, amount: 6 }, { id: "undone", seq: 3 }]);
      await shop.run();
      expect(await doctor(shop)).toMatchObject({ ok: true, found: ["notice future_stamp orders 1"] });

      await shop.execute("DELETE FROM {nexus_runs} WHERE run_id = 2");
      await shop.execute("ALTER TABLE {orders} DROP COLUMN amount");
      expect((await doctor(shop, ["orders"])).found).toEqual(
        expect.arrayContaining(["error schema_drift orders 1", "error unknown_outcome null 1"]),
      );
    });

    test("a failure at any statement leaves facts and windows as they were", { tags: "slow" }, async () => {
      const shop = await Shop.create(warehouse);
      await shop.load("people", 1, [{ user_id: "ada", card: "7" }]);
      await shop.load("orders", 1, [{ id: "a", card: "7", ts: day(9) }, { id: "b" }]);
      await shop.run();
      await shop.load("people", 2, [{ user_id: "bo", card: "7", occurred_at: day(5) }]);
      await shop.load("orders", 2, [{ id: "b", seq: 2, user_id: "ada" }, { id: null }]);
      const before = await snapshot(shop);
      await failEverywhere(
        (wrap) => shop.nexus(wrap).run(),
        async () => expect(await snapshot(shop)).toEqual(before),
      );
      expect(await shop.served("entity_id")).toEqual({ a: mint("user_id:bo"), b: ada });
      expect(await shop.count("nexus_rejected_rows")).toBe(1);
    });
  });
