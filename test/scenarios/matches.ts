import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { entitiesOf } from "../support/crm.js";
import { scratchFolder } from "../support/folder.js";
import { incremental } from "../support/project.js";
import { expectSound, loaded, tablesHolding, throughReplays, traitValues, yes } from "../support/surgery.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { fault } from "../support/world.js";

const RULE = { name: "name_and_birth", same: ["born"], similar: ["name"] };
const PEOPLE = { table: "people", key: "id", identifiers: ["id", "user_id"], traits: ["name", "born"] };
const ONE_USER = { priority: ["user_id", "id"], identifiers: { user_id: { max_per_entity: 1 } } };

/** Rows are written `id name born user_id`, with commas between them. */
const rowsOf = (rows: string) => rows.split(", ").map((row) => row.split(" "));

export const matchScenarios = (warehouse: TestWarehouse) =>
  describe("match rules", () => {
    async function people(rows: string | unknown[][], config = {}) {
      const { project, load } = await loaded(
        warehouse,
        { matches: [RULE], sources: { people: PEOPLE }, ...config },
        { people: ["id name born user_id", ...(typeof rows === "string" ? rowsOf(rows) : rows)] },
      );
      let today = 1;
      const absorb = (more: string) => load("people", ++today, ...rowsOf(more)).then(() => incremental(project));
      const expectEntities = async (expected: string) => expect(await entitiesOf(project)).toBe(expected);
      return { project, absorb, expectEntities };
    }

    test("values are close by their length, whatever their case, accents and punctuation", async () => {
      const close = [
        ["José O'Neil", "jose oneil"],
        ["Øre Straße", "ORE STRASSE"],
        ["Zoe\u0308", "Zoë"],
        ["Anna", "Anne"],
        ["Johanna", "Johana"],
        ["Katharina", "Catherina"],
        ["Ἀλέξης", "αλεξησ"],
        ["王 小明", "王小明"],
      ];
      const apart = [
        ["Tim", "Tom"],
        ["Ann", "Anna"],
        ["Maria", "Mraia"],
        ["Johanna", "Johannes"],
        ["Katharina", "Catherine"],
        ["Наталья", "Наталия"],
        ["a".repeat(256), `${"a".repeat(255)}b`],
        ["unknown", "Unknown"],
        ["*****", "*****"],
        ["NULL", "NULL"],
        [null, null],
      ];
      const pairs = [...close, ...apart];
      const { project } = await people(
        pairs.flatMap((names, at) => names.map((name, side) => [`p${at}_${side}`, name, `day ${at}`])),
      );
      const joined = (await project.groups()).filter((group) => group.length > 1);
      expect(joined.map(([first]) => pairs[Number(/\d+/.exec(first))])).toEqual(close);
    });

    test("a match is explained, counted, corrected and undone like any link @tour", async () => {
      const { project, absorb, expectEntities } = await people("a Anna 1990, z Anna 1971");
      const id = await project.idOf("id:a");
      expect(await absorb("b Anne 1990, c Arne 1990")).toMatchObject({ matched: 2, born: 0 });
      await expectEntities("a b c, z");
      expect(await project.idOf("id:c")).toBe(id);
      expect((await project.nexus().explain("id:a", "id:c")).path).toMatchObject([
        { rule: RULE.name, source: "people", to_source: "people", from: "id:a", to: "id:b" },
        { rule: RULE.name, from: "id:b", to: "id:c" },
      ]);
      expect((await project.nexus().audit()).matches).toEqual([{ rule: RULE.name, pairs: 2 }]);
      const labels = join(scratchFolder(), "labels.csv");
      writeFileSync(labels, "type,value,label\nid,a,anna\nid,c,arne\n");
      expect((await project.nexus().evaluate({ labels })).wrongly_joined).toMatchObject([{ rules: [RULE.name] }]);

      await absorb("b Anna 1971");
      await expectEntities("a, b z, c");
      await project.nexus().undo(3, yes);
      await expectEntities("a b c, z");
      expect(await project.idOf("id:c")).toBe(id);
      await expectSound(project);
    });

    test("a match yields to a limit, and is let in once that no longer stands in its way", {
      tags: "slow",
    }, async () => {
      const { project, absorb, expectEntities } = await people("a Anna 1990 u1, b Anne 1990 u2", ONE_USER);
      await expectEntities("a u1, b u2");
      expect(await project.count("nexus_refused_pairs")).toBe(1);
      await absorb("b Anne 1990");
      await throughReplays(project, ["people"], () => expectEntities("a b u1"));
    });

    test("a group matches nothing while it is too large @tour", async () => {
      const { project, absorb, expectEntities } = await people("a Anna 1900, b Anne 1900", {
        matches: [{ ...RULE, max_group: 2 }],
      });
      expect((await absorb("c Erik 1900")).warnings).toEqual([expect.stringMatching(/name_and_birth: .* max_group/)]);
      await expectEntities("a, b, c");
      await absorb("c Erik 1975");
      await expectEntities("a b, c");
      await expectSound(project);
    });

    test("whoever is forgotten leaves no value behind, and matches nobody again", { tags: "slow" }, async () => {
      const { project, absorb, expectEntities } = await people(
        "a Zelma 1990, b Zelda 1990, c Hilda 1980, d Hilde 1980",
      );
      await project.nexus().forget("id:a", yes);
      await absorb("a Zelma 1990");
      await throughReplays(project, ["people"], async () => {
        await expectEntities("b, c d");
        expect(await tablesHolding(project, "zelma")).toEqual([]);
      });
    });

    test("a split outranks a rule", { tags: "slow" }, async () => {
      const { project, expectEntities } = await people("a Anna 1990, b Anne 1990, c Erik 1980, d Eric 1980");
      await project.nexus().split({ identifier: "id:a", other: "id:b" }, yes);
      await project.nexus().split({ identifier: "id:c" }, yes);
      await throughReplays(project, ["people"], () => expectEntities("a, b, c, d"));
      await project.nexus().lift({ identifier: "id:a", other: "id:b" }, yes);
      await expectEntities("a b, c, d");
    });

    test("rows match across sources and tables of traits, but no row is pieced together", {
      tags: "slow",
    }, async () => {
      const { project, load } = await loaded(
        warehouse,
        {
          matches: [RULE],
          sources: {
            web: { table: "web", identifiers: ["email"], traits: ["name", "born"] },
            app: { table: "app", traits_table: "said" },
          },
        },
        {
          web: ["email name born", ["a@x.test", "Anna", "1990"], ["p@x.test", "Anna"], ["p@x.test", null, "1990"]],
          app: ["edge_id entity_type identifier_type identifier_value", ["e", "person", "uid", "u1"]],
          said: ["event_id entity_type identifier_type identifier_value trait_name trait_value"],
        },
      );
      const said = (name: string, value: string) => ["e", "person", "uid", "u1", name, value];
      await load("said", 2, said("name", "Anne"), said("born", "1990"));
      await incremental(project);
      await throughReplays(project, ["app"], async () => expect(await entitiesOf(project)).toBe("a@ u1, p@"));
    });

    test("rows with no id and the same identifiers each match for themselves", { tags: "slow" }, async () => {
      const { project, load } = await loaded(
        warehouse,
        { matches: [RULE], sources: { web: { table: "web", identifiers: ["id"], traits: ["name", "born"] } } },
        { web: ["id name born", ...rowsOf("home Anna 1990, home Erik 1985, e Eric 1985, x Anna 1985, z Zora 2010")] },
      );
      await load("web", 2, ...rowsOf("home Zora 2010"));
      await load("web", 3, ...rowsOf("a Anne 1990, home Erik 1985"));
      await incremental(project);
      await throughReplays(project, ["web"], async () => expect(await entitiesOf(project)).toBe("a e home z, x"));
      expect(await traitValues(project)).toEqual(["1985", "1985", "Anna", "Anne"]);
    });

    test("fail_if stops a run that matches too much, and names the rule", { tags: "slow" }, async () => {
      const { absorb, expectEntities } = await people("a Anna 1990, c Arne 1990", { fail_if: { entity_size: 2 } });
      await expect(absorb("b Anne 1990")).rejects.toMatchObject({ message: expect.stringMatching(/name_and_birth/) });
      await expectEntities("a, c");
    });

    test("a new, changed or removed rule waits for a full refresh", { tags: "slow" }, async () => {
      const { project, expectEntities } = await people("a Anna 1990, b Anne 1990", { matches: [] });
      for (const [matches, entities] of [
        [[RULE], "a b"],
        [[{ ...RULE, same: ["born", "name"], similar: [] }], "a, b"],
        [[], "a, b"],
      ] as const) {
        project.configure({ matches });
        await expect(incremental(project)).rejects.toMatchObject(fault("rules_changed", /match/, /full-refresh/));
        await project.nexus().fullRefresh({ epoch: true, keepIds: true });
        await expectEntities(entities);
      }
      await expectSound(project);
    });

    test("verify finds a pair that the rows do not give", async () => {
      const { project } = await people("a Anna 1990, b Anne 1990");
      await project.execute("UPDATE {nexus_matched_pairs} SET high_id = low_id + 9 WHERE TRUE");
      expect((await project.nexus().verify()).problems).toContainEqual(
        expect.objectContaining({ code: "match_mismatch" }),
      );
    });
  });
