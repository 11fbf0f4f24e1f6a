import { describe, expect, test } from "vitest";
import { day, incremental } from "../support/project.js";
import { loaded, throughReplays, traitValues } from "../support/surgery.js";
import type { TestWarehouse } from "../support/warehouse.js";

const ADA = "ada@x.test";
const crm = {
  sources: { s: { table: "s", identifiers: ["email"], traits: ["plan"] } },
  facts: { f: { table: "s", key: "event_id", match: ["email"] } },
};
const plans = async (project) => [
  await traitValues(project),
  await project.read("nexus_fact_f", ["plan"], "event_id = 'c1'"),
];

export const returnScenarios = (warehouse: TestWarehouse) =>
  describe("values that come again", () => {
    test("a trait that returns is the latest, and a history that is loaded again revives nothing", {
      tags: "slow",
    }, async () => {
      const { project, load } = await loaded(warehouse, crm, { s: ["event_id email plan", ["c1", ADA, "free"]] });
      for (const [at, [id, plan]] of [
        ["c1", "pro"],
        ["c2", "trial"],
        ["c1", "free"],
      ].entries()) {
        await load("s", at + 2, [id, ADA, plan]);
        await incremental(project);
      }
      await throughReplays(project, ["s"], async () => expect(await plans(project)).toEqual([["free"], [["free"]]]));
      await load("s", 9, ["c1", ADA, "free"], ["c1", ADA, "pro"], ["c2", ADA, "trial"], ["c1", ADA, "free"]);
      await incremental(project);
      expect(await plans(project)).toEqual([["free"], [["free"]]]);
    });

    test("a trait that was cleared stays so when its history comes again under one stamp", {
      tags: "slow",
    }, async () => {
      const { project, load } = await loaded(warehouse, crm, { s: ["event_id email plan", ["c1", ADA, "pro"]] });
      await load("s", 2, ["c1", ADA, null]);
      await incremental(project);
      await load("s", 3, ["c1", ADA, "pro"], ["c1", ADA, null]);
      await incremental(project);
      expect(await plans(project)).toEqual([[], [[null]]]);
    });

    test("a row stamped in the future counts as of its arrival", { tags: "slow" }, async () => {
      const { project, load } = await loaded(warehouse, crm, { s: ["event_id email plan", ["c1", ADA, "trial"]] });
      await load("s", "2099-01-01", ["c1", ADA, "free"]);
      await incremental(project);
      expect(await plans(project)).toEqual([["free"], [["free"]]]);
      await load("s", 2, ["c2", ADA, "team"]);
      await incremental(project);
      expect(await plans(project)).toEqual([["team"], [["free"]]]);
      await load("s", 3, ["c1", ADA, "pro"]);
      await incremental(project);
      await throughReplays(project, ["s", "f"], async () => expect(await plans(project)).toEqual([["pro"], [["pro"]]]));
    });

    test("a card goes back to its first holder, but not when the history is loaded again", {
      tags: "slow",
    }, async () => {
      const config = {
        identifiers: { card: { temporal: true } },
        sources: { s: { table: "s", identifiers: ["email", "card"] } },
      };
      const [ada, bo] = [
        [ADA, "7"],
        ["bo@x.test", "7"],
      ];
      const { project, load } = await loaded(warehouse, config, { s: ["email card", ada] });
      for (const [on, ...rows] of [
        [10, bo],
        [20, ada],
        [21, ada],
        [30, bo, ada],
      ] as any) {
        await load("s", on, ...rows);
        await incremental(project);
      }
      const [adaId, boId] = [await project.idOf(`email:${ADA}`), await project.idOf("email:bo@x.test")];
      await throughReplays(project, ["s"], async () =>
        expect(await project.read("nexus_identifier_validity", ["valid_from", "entity_id"])).toEqual([
          [day(1), adaId],
          [day(10), boId],
          [day(20), adaId],
        ]),
      );
    });

    test("a value that is unblocked matches its facts after a repair", { tags: "slow" }, async () => {
      const config = { ...crm, identifiers: { email: { blocked: ["ada@*"] } } };
      const { project } = await loaded(warehouse, config, { s: ["event_id email plan", ["c1", ADA]] });
      project.configure({ identifiers: {} });
      for (const feed of ["s", "f"]) await project.nexus().repair(feed);
      expect(await project.read("nexus_fact_f", ["entity_id"])).toEqual([[await project.idOf(`email:${ADA}`)]]);
    });
  });
