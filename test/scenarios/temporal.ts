import { describe, expect, test } from "vitest";
import { mint } from "../support/model.js";
import { day } from "../support/project.js";
import { Shop } from "../support/shop.js";
import { loaded, throughReplays, yes } from "../support/surgery.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { fault, LONG_FORM } from "../support/world.js";

const [ada, bo, cy] = ["ada", "bo", "cy"].map((name) => mint(`user_id:${name}`));

const windows = (shop: Shop, card: string) =>
  shop.read("nexus_identifier_validity", ["valid_from", "valid_to", "entity_id"], `identifier_value = '${card}'`);

const holds = (user_id: string, card: string, from: number, to?: number) => ({
  user_id,
  card,
  occurred_at: day(from),
  valid_to: to && day(to),
});

/** Orders named after their card and day. */
const purchases = (card: string, ...days: number[]) => days.map((n) => ({ id: `${card}@${n}`, card, ts: day(n) }));

export const temporalScenarios = (warehouse: TestWarehouse) =>
  describe("temporal identifiers", () => {
    test("a purchase belongs to the holder of its day, in whichever order the assignments come @tour", async () => {
      const shop = await Shop.create(warehouse);
      await shop.load("people", 1, [holds("ada", "late", 10), holds("bo", "early", 20), holds("cy", "ends", 10, 20)]);
      await shop.load("orders", 1, [
        ...purchases("late", 9, 10, 20),
        { id: "just before", card: "late", ts: day(19, "23:59:59.999999") },
        ...purchases("early", 15, 25),
        ...purchases("ends", 19, 20, 30),
      ]);
      await shop.run();
      const first = {
        "late@9": null,
        "late@10": ada,
        "just before": ada,
        "late@20": ada,
        "early@15": null,
        "early@25": bo,
        "ends@19": cy,
        "ends@20": null,
        "ends@30": null,
      };
      expect(await shop.served("entity_id")).toEqual(first);

      // A reissue, an earlier holder, and a corrected end.
      await shop.load("people", 365, [holds("bo", "late", 20), holds("ada", "early", 10), holds("cy", "ends", 10, 30)]);
      const second = await shop.run();
      const changed = { "early@15": ada, "ends@20": cy, "late@20": bo };
      expect(await shop.served("entity_id")).toEqual({ ...first, ...changed });
      expect(await shop.writtenBy(second)).toEqual(Object.keys(changed));
      for (const card of ["late", "early"]) {
        expect(await windows(shop, card)).toEqual([
          [day(10), day(20), ada],
          [day(20), null, bo],
        ]);
      }
      expect(await shop.groups()).toEqual([["user_id:ada"], ["user_id:bo"], ["user_id:cy"]]);

      const holder = async (options) => (await shop.nexus().lookup("card:late", options)).entity_id;
      expect(await holder({ at: "2024-01-19" })).toBe(ada);
      expect(await holder({})).toBe(bo);
      expect(await holder({ at: "2024-01-20", run: 1 })).toBe(ada);
      await expect(holder({ at: "2024-01-09" })).rejects.toMatchObject(fault("not_found", /Nobody holds card:late/));
    });

    test("a card that passes through many hands has one holder, none or two at each moment", async () => {
      const shop = await Shop.create(warehouse);
      await shop.load("people", 1, [
        holds("ada", "busy", 2),
        holds("bo", "busy", 4, 5),
        holds("ada", "busy", 6, 8),
        holds("cy", "busy", 6, 10),
        holds("bo", "busy", 10),
        holds("cy", "other", 1),
      ]);
      const holders = [null, ada, ada, bo, null, null, null, cy, cy, bo, bo];
      await shop.load("orders", 1, [...purchases("busy", ...holders.map((_, i) => i + 1)), ...purchases("other", 6)]);
      await shop.run();
      expect(await shop.served("entity_id")).toEqual({
        ...Object.fromEntries(holders.map((holder, i) => [`busy@${i + 1}`, holder])),
        "other@6": cy,
      });
    });

    test("two holders at once match nobody until they merge, and a long-form assignment may take two runs", {
      tags: "slow",
    }, async () => {
      const shop = await Shop.create(warehouse);
      await shop.createTable("long_rows", LONG_FORM);
      shop.configure({ sources: { ...shop.config.sources, long_rows: { table: "long_rows" } } });
      const half = (identifier_type: string, identifier_value: string) => [
        { edge_id: "e1", entity_type: "person", identifier_type, identifier_value },
      ];
      await shop.load("long_rows", 1, half("card", "split"));
      await shop.load("people", 1, [holds("ada", "shared", 10), holds("bo", "shared", 10), holds("bo", "shared", 20)]);
      await shop.load("orders", 1, [...purchases("shared", 15, 25), ...purchases("split", 5)]);
      await shop.run();
      expect(await shop.served("entity_id")).toEqual({ "shared@15": null, "shared@25": bo, "split@5": null });
      await expect(shop.nexus().lookup("card:shared", { at: "2024-01-15" })).rejects.toMatchObject(
        fault("not_found", /several holders/),
      );

      await shop.load("long_rows", 2, half("user_id", "cy"));
      await shop.load(
        "people",
        2,
        ["ada", "bo"].map((user_id) => ({ user_id, email: "one@x.test" })),
      );
      await shop.run();
      const one = await shop.idOf("user_id:ada");
      expect(await shop.served("entity_id")).toEqual({ "shared@15": one, "shared@25": one, "split@5": cy });
      expect(await windows(shop, "shared")).toEqual([[day(10), null, one]]);
    });

    test("a card's windows follow a merge with someone whose only assignment ended as it started", {
      tags: "slow",
    }, async () => {
      const { project } = await loaded(
        warehouse,
        {
          sources: { s: { table: "s", identifiers: ["user_id", "card"], valid_to: "ends_at" } },
          identifiers: { card: { temporal: true } },
        },
        { s: ["user_id card occurred_at ends_at", ["a", "c1", day(4), null], ["b", "c1", day(4), day(4)]] },
      );
      const windows = () => project.count("nexus_identifier_validity");
      expect(await windows()).toBe(1);
      await project.nexus().merge("user_id:a", "user_id:b", yes);
      await throughReplays(project, [], async () => expect(await windows()).toBe(0));
    });
  });
