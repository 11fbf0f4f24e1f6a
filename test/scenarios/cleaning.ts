import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { crm, entitiesOf } from "../support/crm.js";
import { incremental } from "../support/project.js";
import { cleanAll } from "../support/spellings.js";
import { expectSound, loaded, tablesHolding, throughReplays, yes } from "../support/surgery.js";
import type { TestWarehouse } from "../support/warehouse.js";

const UUID = "3f2504e0-4f89-41d3-9a0c-0305e82c3301";
const sha256 = (value: string) => createHash("sha256").update(value).digest("hex");
const HASHED = { email_sha256: { hash_of: "email" } };

/** What a type's spellings must become. Those under `""` are dropped. */
type Expected = Record<string, Record<string, string[]>>;

export const cleaningScenarios = (warehouse: TestWarehouse) =>
  describe("cleaning", () => {
    async function expectCleaned(expected: Expected, identifiers = {}, keys = {}) {
      const byType = <T>(of: (becomes: string, spelling: string) => T) =>
        Object.fromEntries(
          Object.entries(expected).map(([type, cases]) => [
            type,
            Object.entries(cases).flatMap(([becomes, spellings]) => spellings.map((one) => of(becomes, one))),
          ]),
        );
      const spellings = byType((_, spelling) => spelling);
      const cleaned = await cleanAll(warehouse, spellings, identifiers, keys);
      const found = Object.entries(spellings).map(([type, all]) => [
        type,
        all.map((spelling, at) => [spelling, cleaned.became[type][at]]),
      ]);
      expect(Object.fromEntries(found)).toEqual(byType((becomes, spelling) => [spelling, becomes || null]));
      return cleaned;
    }

    test("what cannot be seen and quotes go, and what tools write for no value links nobody @tour", async () => {
      const { result } = await expectCleaned(
        {
          cookie: {
            c1: ['"c1"', "c\u200b1", "\ufeffc1\u200e", ' "c1" ', "“c1”", "%22c1%22", "c1\u0001"],
            'a"b': ['a"b'],
            axxxb: ["axxxb"],
            "": ["NA", "*********", "[REDACTED]", "#REF!", "{{ id }}", "Cookie", "NaT", sha256("")],
          },
          exact: { '"c1"': ['"c1"'], NA: ["NA"] },
          state: { NA: ['"NA"'] },
        },
        { exact: { normalize: "none" }, state: { placeholders: false } },
      );
      expect(result.dropped).toMatchObject({ invalid: 8, placeholder: 0 });
      expect(result.warnings).toEqual([
        expect.stringMatching(/Source s: dropped 8 invalid values of cookie: .*identifiers.cookie.placeholders/i),
      ]);
    });

    test("an id is one in any wrapping, but never loses or gains a digit", async () => {
      const { result } = await expectCleaned(
        {
          id: {
            [UUID]: [UUID.toUpperCase(), `{${UUID}}`],
            1001: ["1001.0", "1001.00", "1,001", "'1001", '="1001"', "1.001E+3"],
            "007": ["007", '="007"'],
            7: ["7"],
            "1.5": ["1.5"],
            "1.000": ["1.000"],
            "12e3": ["12e3"],
            AbC: ["AbC"],
            "": ["1.23457E+15", "1,23457E+15", "1e+21"],
          },
          code: { "1001.0": ["1001.0"], "1.23457E+15": ["1.23457E+15"] },
          sf: {
            "001A0000006Vm9rIAC": ["001A0000006Vm9r", "001A0000006Vm9rIAC", "001a0000006vm9riac"],
            "001A0000006VM9rIAG": ["001A0000006VM9r"],
          },
        },
        { code: { normalize: "trim" }, sf: { normalize: "salesforce_id" } },
      );
      expect(result.warnings).toEqual([expect.stringMatching(/3 invalid values of id: .* Export the column as text/i)]);
    });

    test("an email is one address, and Gmail's aliases join only where the config says so", async () => {
      const { result } = await expectCleaned(
        {
          email: {
            "ann@x.test": [
              "Ann <ANN@x.test>",
              '"Lee, Ann" <ann@x.test>',
              "mailto:ann@x.test?subject=Hi",
              "ann@x.test.",
            ],
            "a.nn+x@gmail.com": ["A.nn+x@gmail.com"],
            "o'neil@bücher.test": ["O'Neil@Bücher.test"],
            "": ["ann", "ann@", "ann@x", "a b@x.test", "a@x.test; b@x.test", "XXXXX@gmail.com", "a***@x.test"],
          },
          work: {
            "ann@gmail.com": ["A.n.n+shop@gmail.com", "ann@googlemail.com"],
            "a.nn+x@x.test": ["a.nn+x@x.test"],
          },
        },
        { work: { normalize: "email", aliases: true } },
      );
      expect(result.warnings).toContainEqual(expect.stringMatching(/1 invalid value of email: .* separator:/i));
    });

    test("a domain is a company's host name", async () => {
      await expectCleaned(
        {
          domain: {
            "x.test": ["https://WWW.x.test:443/a?b#c", "x.test.", "www.x.test", "@x.test"],
            "shop.x.test": ["shop.x.test"],
            "": ["gmail.com", "https://www.Yahoo.com", "mail.test", "localhost", "10.0.0.1", "Acme Inc."],
          },
          site: { "gmail.com": ["gmail.com"] },
        },
        { domain: { more_public_domains: ["mail.test"] }, site: { normalize: "domain", public_domains: [] } },
      );
    });

    test("a blocked value is blocked in every spelling", async () => {
      const { result } = await expectCleaned(
        {
          email: { "": ["Shop <no.reply+1@gmail.com>"], "ann@x.test": ["ann@x.test"] },
          id: { "": ["99.0", UUID] },
          phone: { "": ["+44 (0)20 7946 0958 ext 2", "+44 909 879 0000"] },
          contact: { "": ["001A0000006Vm9r"], "001a0000006Vm9rAAC": ["001a0000006Vm9r"] },
        },
        {
          email: { aliases: true, blocked: ["no.reply@gmail.com"] },
          id: { blocked: ["99", `{${UUID.toUpperCase()}}`] },
          phone: { country: "GB", blocked: ["020 7946 0958", "0909*"] },
          contact: { normalize: "salesforce_id", blocked: ["001a0000006vm9riac"] },
        },
      );
      expect(result.dropped).toMatchObject({ blocked: 6, invalid: 0 });
    });

    test("the values of one cell link, and a correction of the cell unlinks", { tags: "slow" }, async () => {
      const identifiers = [
        { column: "id", type: "row" },
        { column: "email", separator: ";" },
      ];
      const { project, change } = await crm(warehouse, { identifiers });
      const result = await change(2, ["ann", "Ann <ann@x.test>; BOB@x.test;; a2@x.test;ann@x.test; junk"]);
      expect(result.dropped.invalid).toBe(1);
      expect(await entitiesOf(project)).toBe("a2@ ann@ bob@ ann bob");
      await change(3, ["ann", "ann@x.test;a2@x.test"]);
      await throughReplays(project, ["contacts"], async () =>
        expect(await entitiesOf(project)).toBe("a2@ ann@ ann, bob@ bob"),
      );
    });

    test("a hash joins its email in either order, under each alias, and goes with it @tour", async () => {
      const config = {
        identifiers: { ...HASHED, email: { aliases: true } },
        sources: { s: { table: "s", identifiers: ["id", "email", "email_sha256"] } },
      };
      const { project, load } = await loaded(warehouse, config, {
        s: ["id email email_sha256", ["a1", null, sha256("ann@gmail.com").toUpperCase()], ["b1", "Bob@x.test"]],
      });
      await load("s", 2, ["a2", " A.nn@gmail.com"], ["a3", null, sha256("a.nn@gmail.com")]);
      await load("s", 2, ["b2", null, sha256("bob@x.test")]);
      await incremental(project);
      const people = async () =>
        (await project.groups()).map((group) => group.filter((key) => key.startsWith("id:")).join(" ")).sort();
      expect(await people()).toEqual(["id:a1 id:a2 id:a3", "id:b1 id:b2"]);

      await project.nexus().forget("email:ann@gmail.com", yes);
      await project.nexus().split({ identifier: "email:bob@x.test" }, yes);
      const traces = new RegExp(["nn@", sha256("ann@gmail.com"), sha256("a.nn@gmail.com")].join("|"));
      await throughReplays(project, ["s"], async () => {
        expect(await tablesHolding(project, traces)).toEqual([]);
        expect((await people()).filter(Boolean)).toEqual(["id:a1", "id:a2", "id:a3", "id:b1", "id:b2"]);
      });
    });

    test("a corrected email takes its hash along, and an undo brings it back", { tags: "slow" }, async () => {
      const { project, change } = await crm(warehouse, {}, { identifiers: HASHED });
      const idOf = (email: string) => project.idOf(`email_sha256:${sha256(email)}`);
      const ann = await project.idOf("row:ann");
      await change(2, ["ann", "new@x.test"]);
      expect([await idOf("ann@x.test"), await idOf("new@x.test")]).toEqual([undefined, ann]);
      await project.nexus().undo(2, yes);
      expect([await idOf("ann@x.test"), await idOf("new@x.test")]).toEqual([ann, undefined]);
      await expectSound(project);
    });
  });
