import { describe, expect, test } from "vitest";
import { day, incremental } from "../support/project.js";
import { expectSound, loaded, tablesHolding, throughReplays, traitValues, yes } from "../support/surgery.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { fault } from "../support/world.js";

const ADA = "ada@x.test";
const whole = { yes: true, wholeEntity: true };
const wide = (identifiers, more = {}) => ({ s: { table: "s", identifiers, ...more } });
const fact = (match: string[], more = {}) => ({ f: { table: "f", key: "id", match, ...more } });

export const erasureScenarios = (warehouse: TestWarehouse) =>
  describe("erasure", () => {
    test("an address leaves everyone's text, whatever stands beside it, and a longer one stays", {
      tags: "slow",
    }, async () => {
      const beside = [
        ["Write to ADA@x.test!", "Write to [erased]!"],
        [`“${ADA}’s order”`, "“[erased]’s order”"],
        [`联系${ADA}`, "联系[erased]"],
        [`{"to":"\\u003c${ADA}\\u003e"}`, '{"to":"\\u003c[erased]\\u003e"}'],
        ["?u=ada%40x.test&v=1", "?u=[erased]&v=1"],
        [`'${ADA}', can${ADA} and Ada@x.test.`, `'[erased]', can${ADA} and [erased].`],
        [ADA, "[erased]"],
        ...[`o'${ADA}`, `r&${ADA}`, `${ADA}.au`, `mary.${ADA}`].map((longer) => [longer, longer]),
      ];
      const id = (at: number) => `n${at + 10}`;
      const { project, load } = await loaded(
        warehouse,
        { sources: wide(["email", "user_id"]), facts: fact(["email"]) },
        {
          s: ["email user_id", [ADA], ["bo@x.test"], [`o'${ADA}`], [`王${ADA}`], [null, "auth0|Ada@x.test"]],
          f: ["id email note", ...beside.map(([note], at) => [id(at), "bo@x.test", note])],
        },
      );
      await project.nexus().forget(`email:${ADA}`, yes);
      await load("s", 2, [null, "ADA@x.test"]);
      await incremental(project);
      await throughReplays(project, ["f"], async () => {
        expect(await project.read("nexus_fact_f", ["id", "note"], "entity_id IS NOT NULL")).toEqual(
          beside.map(([, note], at) => [id(at), note]),
        );
        expect((await project.groups()).flat().sort()).toEqual(["email:bo@x.test", `email:o'${ADA}`, `email:王${ADA}`]);
      });
    });

    test("a value goes from the person's own rows in every spelling, and a stranger keeps the same text", {
      tags: "slow",
    }, async () => {
      const { project, load } = await loaded(
        warehouse,
        {
          sources: wide(["user_id", "phone"], { traits: ["name", "note"] }),
          facts: fact(["user_id"], { personal: ["street"] }),
        },
        {
          s: [
            "user_id phone name note",
            ["1000000001", "(202) 555-0143", "Ada"],
            ["1000000001", null, null, "ring 202.555.0143 first"],
            ["1000000002", null, "Bo", "1000000001"],
          ],
          f: [
            "id user_id contact street amount",
            ["7", "1000000001", "202-555-0143", "1 Elm St", 5],
            ["8", "1000000001", null, "2 Elm St", 6],
            ["1000000001", "1000000002", "202-555-0143", "3 Oak St", 7],
          ],
        },
      );
      const orders = () => project.read("nexus_fact_f", ["id", "user_id", "contact", "street", "amount"]);
      const strangers = ["1000000001", "1000000002", "202-555-0143", "3 Oak St", "7"];
      const { warnings } = await project.nexus().forget("phone:2025550143", yes);
      expect(warnings).toEqual([expect.stringMatching(/same text stays .* in: f\.contact\./i)]);
      await load("f", 2, ["9", "1000000001", "tel 202 555 0143", "4 Elm St", 1]);
      await incremental(project);
      expect(await orders()).toEqual([
        strangers,
        ["7", "1000000001", null, null, "5"],
        ["8", "1000000001", null, "2 Elm St", "6"],
        ["9", "1000000001", null, null, "1"],
      ]);
      expect(await traitValues(project)).toEqual(["1000000001", "Ada", "Bo"]);

      const again = await project.nexus().forget("user_id:1000000001", whole);
      expect(again.warnings).toEqual([expect.stringMatching(/in: f\.id, s\.note\./i)]);
      await throughReplays(project, ["s", "f"], async () => {
        expect(await orders()).toEqual([
          strangers,
          ["7", null, null, null, "5"],
          ["8", null, null, null, "6"],
          ["9", null, null, null, "1"],
        ]);
        expect(await traitValues(project)).toEqual(["1000000001", "Bo"]);
      });
      expect((await project.nexus().doctor()).findings).toEqual([]);
    });

    test("nobody gains a forgotten person's rows, or loses their own, through a device or a card", {
      tags: "slow",
    }, async () => {
      const { project, load } = await loaded(
        warehouse,
        {
          identifiers: { card: { temporal: true } },
          sources: wide(["email", "device", "card"], { traits: ["name"] }),
          facts: fact(["email", "device", "card"], { personal: ["street"] }),
        },
        {
          s: [
            "email device card name occurred_at",
            ["bo@x.test", "phone", "c1", "Bo", day(1)],
            [ADA, "tablet", "c1", "Ada", day(10)],
          ],
          f: [
            "id email device card street occurred_at",
            ["bo's", null, null, "c1", "Oak St", day(5)],
            ["by card", null, null, "c1", "Elm St", day(15)],
            ["on bo's phone", ADA, "phone", null, "Elm St", day(15)],
          ],
        },
      );
      const bo = await project.idOf("email:bo@x.test");
      await project.nexus().forget(`email:${ADA}`, whole);
      await load("s", 2, ["cy@x.test", "tablet", null, "Cy", day(20)]);
      await load("f", 2, ["cy's", "cy@x.test", "tablet", null, "Ash St", day(20)]);
      await incremental(project);
      const cy = await project.idOf("email:cy@x.test");
      await throughReplays(project, [], async () => {
        expect(await project.read("nexus_fact_f", ["id", "street", "entity_id"])).toEqual([
          ["bo's", "Oak St", bo],
          ["by card", null, null],
          ["cy's", "Ash St", cy],
          ["on bo's phone", null, null],
        ]);
        expect(await traitValues(project)).toEqual(["Bo", "Cy"]);
      });
    });

    test("a forgotten person's rows stay nobody's, though the split that kept her apart goes with her", {
      tags: "slow",
    }, async () => {
      const { project } = await loaded(
        warehouse,
        { sources: wide(["email", "device"]), priority: ["email"] },
        { s: ["event_id email device occurred_at", ["hers", ADA, "pad", day(1)], ["his", "bo@x.test", "pad", day(2)]] },
      );
      await project.nexus().split({ identifier: `email:${ADA}`, other: "email:bo@x.test" }, yes);
      await project.nexus().forget(`email:${ADA}`, whole);
      await throughReplays(project, ["s"], async () =>
        expect(await project.read("nexus_entity_participants", ["event_id"])).toEqual([["his"]]),
      );
    });

    test("a split holder's facts do not pass to the holder before", async () => {
      const { project } = await loaded(
        warehouse,
        { identifiers: { card: { temporal: true } }, sources: wide(["email", "card"]), facts: fact(["card"]) },
        {
          s: ["email card occurred_at", ["bo@x.test", "c1", day(1)], [ADA, "c1", day(10)]],
          f: ["id card occurred_at", ["bo's", "c1", day(5)], ["ada's", "c1", day(15)]],
        },
      );
      await project.nexus().split({ identifier: `email:${ADA}` }, yes);
      expect(await project.read("nexus_fact_f", ["id"], "entity_id IS NOT NULL")).toEqual([["bo's"]]);
    });

    test("lift and repair bring back ids, keys, cells and splits as they were @tour", async () => {
      const signup = `signup-${ADA}`;
      const { project } = await loaded(
        warehouse,
        {
          sources: wide(["email", "device", { column: "friend", type: "email", role: "friend" }], { traits: ["name"] }),
          facts: fact(["email"], { personal: ["street"] }),
        },
        {
          s: ["event_id email device friend name", ["1", ADA, "d1", null, "Ada"], [signup, ADA, "d2", "bo@x.test"]],
          f: ["id email note street", [signup, ADA, null, "Elm St"], ["2", "bo@x.test", `from ${ADA}`, "Oak St"]],
        },
      );
      await project.nexus().split({ event: `s:${signup}` }, yes);
      const state = async () => [
        await project.groups(),
        await traitValues(project),
        await project.read("nexus_entity_identifiers", ["event_id", "edge_id", "identifier_value"]),
        await project.read("nexus_events", ["event_id"]),
        await project.read("nexus_fact_f", ["id", "email", "note", "street", "matched_by"]),
        (await project.nexus().decisions()).decisions,
      ];
      const before = await state();
      await project.nexus().forget(`email:${ADA}`, whole);
      expect(await tablesHolding(project, ADA)).toEqual([]);
      expect(await project.count("nexus_fact_f")).toBe(2);
      await project.nexus().lift({ identifier: `email:${ADA}` }, yes);
      for (const feed of ["s", "f"]) await project.nexus().repair(feed);
      expect(await state()).toEqual(before);
      expect([await project.count("nexus_decisions"), await project.count("nexus_rejected_rows")]).toEqual([1, 0]);
      await expectSound(project);
    });

    test("a customer who is allowed to return starts afresh", { tags: "slow" }, async () => {
      const { project, load } = await loaded(
        warehouse,
        { sources: wide(["email", "device"], { traits: ["name", "plan"] }), facts: fact(["email"]) },
        {
          s: ["email device name plan occurred_at", [ADA, "old", "Ada", null, day(1)]],
          f: ["id email occurred_at", ["1", ADA, day(1)]],
        },
      );
      await project.nexus().forget(`email:${ADA}`, { ...whole, allowReturn: true });
      const later = new Date(Date.now() + 60_000).toISOString();
      await load("s", 2, [ADA, "new", null, "pro", later], [ADA, "late", "Ada", null, day(2)]);
      await load("f", 2, ["2", ADA, later]);
      await incremental(project);
      await throughReplays(project, ["s", "f"], async () => {
        expect(await project.groups()).toEqual([["device:late"], ["device:new", `email:${ADA}`]]);
        expect(await traitValues(project)).toEqual(["pro"]);
        expect(await project.read("nexus_fact_f", ["id", "email"])).toEqual([
          ["1", null],
          ["2", ADA],
        ]);
      });
    });

    test("a forget warns of each split or merge that goes with it", { tags: "slow" }, async () => {
      const { project } = await loaded(
        warehouse,
        { sources: wide(["email", "device"]) },
        { s: ["email device", [ADA, "kiosk"], ["bo@x.test", "kiosk"], ["cy@x.test", "pad"], ["di@x.test", "pad"]] },
      );
      const nexus = project.nexus();
      await nexus.split({ identifier: "device:kiosk" }, yes);
      await nexus.split({ identifier: "email:cy@x.test", other: "email:di@x.test" }, yes);
      await nexus.merge(`email:${ADA}`, "email:bo@x.test", yes);
      for (const [identifier, allowReturn] of [
        ["device:kiosk", true],
        ["email:di@x.test", true],
        [`email:${ADA}`, false],
      ] as const) {
        const { warnings } = await nexus.forget(identifier, { ...yes, allowReturn });
        expect(warnings.join()).toMatch(/erases 1 split or merge that names/);
      }
      expect((await nexus.forget("email:cy@x.test", yes)).warnings.join()).not.toMatch(/split or merge/);
    });

    test("the split of one who has returned holds, and is lifted without the forget", { tags: "slow" }, async () => {
      const { project, load } = await loaded(
        warehouse,
        { sources: wide(["email", "device"]) },
        { s: ["email device occurred_at", [ADA, "old", day(1)]] },
      );
      const ada = { identifier: `email:${ADA}` };
      await project.nexus().forget(ada.identifier, { ...whole, allowReturn: true });
      await load("s", 2, [ADA, "new", new Date(Date.now() + 60_000).toISOString()]);
      await incremental(project);
      await project.nexus().split(ada, yes);
      await throughReplays(project, ["s"], async () =>
        expect(await project.groups()).toEqual([["device:new"], [ada.identifier]]),
      );
      await project.nexus().lift(ada, yes);
      await project.nexus().repair("s");
      expect(await project.groups()).toEqual([["device:new", ada.identifier]]);
      await project.nexus().lift(ada, yes);
      expect((await project.nexus().decisions()).decisions).toEqual([]);
    });

    test("a list is one run with a receipt, and skips an entity that may be two people", { tags: "slow" }, async () => {
      const { project } = await loaded(
        warehouse,
        { sources: wide(["user_id", "email", "device"]), facts: fact(["user_id"]) },
        {
          s: ["user_id email device", ["u1", ADA, "tablet"], ["u2", "bo@x.test", "tablet"], ["u3", "cy@x.test"]],
          f: ["id user_id", ["1", "u3"]],
        },
      );
      const list = [`email:${ADA}`, "email:CY@x.test", "email:nobody@x.test"];
      const nothing = { identifiers: [], sources: [], shared: false, skipped: false };
      const cy = [
        { type: "email", value: "cy@x.test" },
        { type: "user_id", value: "u3" },
      ];
      const requests = [
        { ...nothing, request: list[0], found: true, shared: true, skipped: true },
        { ...nothing, request: list[1], found: true, identifiers: cy, sources: ["f", "s"] },
        { ...nothing, request: list[2], found: false },
      ];
      expect(await project.nexus().forget(list, { wholeEntity: true })).toMatchObject({ outcome: "dry_run", requests });
      expect(await project.nexus().forget(list, whole)).toMatchObject({ run_id: 2, removed: 2, requests });
      const decisions = await project.count("nexus_decisions");
      await project.nexus().forget(list, whole);
      expect(await project.count("nexus_decisions"), "a list that is sent again").toBe(decisions);
      await expect(project.nexus().forget([list[0], "email:n/a"], whole)).rejects.toMatchObject(fault("usage", /n\/a/));
      expect(await project.nexus().forget(list, { ...whole, acceptShared: true })).toMatchObject({
        identifiers: 0,
        warnings: expect.arrayContaining([expect.stringMatching(/may be two people/)]),
      });
    });

    test("a cell that the source has erased too is no second version", { tags: "slow" }, async () => {
      const { project } = await loaded(
        warehouse,
        { sources: wide(["email"]), facts: fact(["email"]) },
        { s: ["email", [ADA]], f: ["id email amount", ["1", ADA, 5]] },
      );
      await project.nexus().forget(`email:${ADA}`, yes);
      await project.execute("UPDATE {f} SET email = NULL WHERE TRUE");
      await project.nexus().repair("f");
      expect([await project.count("nexus_versions_f"), await project.count("nexus_fact_f")]).toEqual([1, 1]);
    });

    test("an address in another script leaves text, and traits and declarations that name it go", {
      tags: "slow",
    }, async () => {
      const li = "李@例子.test";
      const { project } = await loaded(
        warehouse,
        { sources: { s: { table: "s", traits_table: "t" } } },
        {
          s: [
            "edge_id entity_type identifier_type identifier_value",
            ["1", "person", "email", li],
            ["2", "person", "email", `王${li}`],
          ],
          t: [
            "entity_type identifier_type identifier_value trait_name trait_value",
            ["person", "email", li, "name", "Li"],
            ["person", "email", `王${li}`, "name", "Wang"],
            ["person", "email", `王${li}`, "note", `ask ${li} first`],
          ],
        },
      );
      await project.nexus().forget(`email:${li}`, yes);
      await throughReplays(project, [], async () => {
        expect(await traitValues(project)).toEqual(["Wang", "[erased]"]);
        expect(await tablesHolding(project, /(?<!王)李@|^li$/)).toEqual([]);
      });
    });
  });
