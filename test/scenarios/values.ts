import { describe, expect, test } from "vitest";
import { sql, text } from "../../sql/fragment.js";
import { mint } from "../support/model.js";
import { day, Project, sortRows } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { LONG_FORM, World } from "../support/world.js";

const AWKWARD = [
  "o'neil",
  'say "hi"',
  "back\\slash\\",
  "\\d\\n\\u0041",
  "two\nlines",
  "a\tb\rc",
  "'; DROP TABLE src; --",
  "$$ $1 ?",
  "a{{projectId}}",
  "`tick`",
  "100%_",
  "naïve 日本語 😀",
  "\uff5e",
];

/** A wide source of text columns. */
async function wide(warehouse: TestWarehouse, identifiers, records, config = {}) {
  const project = await Project.create(warehouse, { sources: { wide: { table: "wide", identifiers } }, ...config });
  const columns = new Set<string>(records.flatMap(Object.keys));
  await project.createTable("wide", {
    ...Object.fromEntries([...columns].map((name) => [name, "text"])),
    _ingested_at: "timestamp",
  });
  await project.insert(
    "wide",
    records.map((record) => ({ ...record, _ingested_at: day(1) })),
  );
  return { project, result: await project.nexus().run({ incremental: true }) };
}

export const valueScenarios = (warehouse: TestWarehouse) =>
  describe("values", () => {
    test("awkward text round-trips as a literal, an identifier and a look-up @tour", async () => {
      const world = await World.create(warehouse);
      for (const value of AWKWARD) expect(await world.rows(sql`SELECT ${text(value)} AS v`)).toEqual([[value]]);
      await world.step([...AWKWARD.map((value) => [`id:${value}`]), ["pair:😀", "pair:\uff5e"], ["case:a", "case:B"]]);
      expect((await world.nexus().lookup("id:'; DROP TABLE src; --")).entity_id).toBe(mint("id:'; DROP TABLE src; --"));
    });

    test("values are text, trimmed, and normalised by their type", async () => {
      const rules = { work: { normalize: "email" }, code: { normalize: "none" }, tag: { normalize: "lower" } };
      const { project } = await wide(
        warehouse,
        ["id", "email", "phone", "work", "code", "tag", { column: "site", type: "domain", entity: "group" }],
        [
          ...["007", "7", "12e3", "12000", "\t7\u00a0", "Ab", "ab"].map((id) => ({ id })),
          { email: " Ada.L+x@Example.com\n", phone: "+1 (202) 555-0143" },
          { email: "ada.l+x@example.com", work: "ÅDA@Work.test", site: "Work.TEST" },
          { phone: "1.202.555.0143", code: " As Is ", tag: "VIP" },
        ],
        { identifiers: rules },
      );
      expect(await project.groups()).toEqual([
        ["code: As Is ", "email:ada.l+x@example.com", "phone:12025550143", "tag:vip", "work:åda@work.test"],
        ...["007", "12000", "12e3", "7", "Ab", "ab"].map((id) => [`id:${id}`]),
      ]);
      expect(await project.groups("group")).toEqual([["domain:work.test"]]);
    });

    test("spellings that differ only in composition are one identifier", async () => {
      const ids = ["vi\u1ec7t", "vie\u0323\u0302t", "vi\u00ea\u0323t", "viet", "\ud55c", "\u1112\u1161\u11ab"];
      const { project, result } = await wide(
        warehouse,
        ["id", "email", "code"],
        [
          ...ids.map((id) => ({ id })),
          ...["ZOE\u0308@x.test", "zo\u00eb@x.test", "rene\u0301@x.test"].map((email) => ({ email })),
          ...["e\u0301", "\u00e9"].map((code) => ({ code })),
        ],
        { identifiers: { email: { blocked: ["ren\u00e9@*"] }, code: { normalize: "none" } } },
      );
      expect((await project.groups()).flat().sort()).toEqual([
        "code:e\u0301",
        "code:\u00e9",
        "email:zo\u00eb@x.test",
        "id:viet",
        "id:vi\u1ec7t",
        "id:\ud55c",
      ]);
      expect(result.dropped.blocked).toBe(1);
      expect((await project.nexus().lookup("id:vie\u0302\u0323t")).entity_id).toBe(mint("id:vi\u1ec7t"));
    });

    test("a country code completes national numbers only", async () => {
      const spellings = ["020 7946 0018", "+44 (0)20 7946 0018", "0044 20 7946 0018", "442079460018", "2079460018"];
      const { project, result } = await wide(
        warehouse,
        ["phone"],
        [
          ...spellings,
          "+1 202 555 0143",
          "000 000",
          "+44",
          "+44 (000) 000-0000",
          "2.07946E+09",
          "2079460018.0",
          "none",
          "0800 111 222",
          "+44 909 8790000",
        ].map((phone) => ({
          phone,
        })),
        { identifiers: { phone: { country_code: 44, blocked: ["0800 111222", "0909*"] } } },
      );
      expect(await project.groups()).toEqual([["phone:12025550143"], ["phone:442079460018"]]);
      expect(result.dropped).toMatchObject({ placeholder: 4, invalid: 1, blocked: 2 });
    });

    test("placeholders, blocked and overlong values link nobody, and are counted", async () => {
      const junk = [
        "",
        " ",
        "NULL",
        "None",
        "nil",
        "undefined",
        "NaN",
        "N/A",
        "unknown",
        "Anonymous",
        "guest",
        "true",
        "FALSE",
        "[object Object]",
        "\\N",
        "#N/A",
        "(null)",
        "(not set)",
        "<NA>",
        "[]",
        "{}",
        "-1",
        "0",
        "0000-00",
      ];
      const ofLength = (length: number) => "@x.test".padStart(length, "z");
      const emails = [...junk, "NoReply@x.test", "t_st@x.test", ofLength(1025), "test@x.test", ofLength(1024)];
      const { project, result } = await wide(
        warehouse,
        ["id", "email", "node"],
        [
          ...emails.flatMap((email, i) => [
            { id: `a${i}`, email },
            { id: `b${i}`, email },
          ]),
          { id: "c", node: "0" },
          { id: "d", node: "0" },
          { id: "e", node: "" },
        ],
        { identifiers: { email: { blocked: ["noreply@*", "T_st@*.test"] }, node: { placeholders: false } } },
      );
      expect(
        (await project.groups()).filter((group) => group.length > 1).map((group) => group[0].slice(0, 12)),
      ).toEqual(["email:test@x", "email:zzzzzz", "id:c"]);
      expect(result.dropped).toEqual({
        placeholder: junk.length * 2 + 1,
        invalid: 0,
        blocked: 4,
        too_long: 2,
        untyped: 0,
        forgotten: 0,
      });
    });

    test("a long blocked list matches whole values, whatever the shape of its patterns", async () => {
      const many = Array.from({ length: 600 }, (_, i) => `m${i}*z`);
      const ends = ["exact", "pre*", "😀é*", "*@spam.test", "**@s.test", "*😀"];
      const blocked = [...ends, "a*b", "a*bc", "a*d", "*mid*", "(x|y)*.+", "[q]*\\", ...many];
      const byEnds = ["exact", "pre", "pre\nfix", "😀éa", "@spam.test", "u@spam.test", "u@s.test", "u😀"];
      const caught = [...byEnds, "ab", "a\n-bc", "a-d", "amidst", "(x|y)-.+", "[q]\\", "m0z", "m599-z", "m99z"];
      const kept = ["exactly", "pr", "apre", "😀e", "u@spam.tests", "u@spamxtest", "a-c", "abcc", "x-.+", "q\\", "m1"];
      const { project, result } = await wide(
        warehouse,
        ["code"],
        [...caught, ...kept].map((code) => ({ code })),
        { identifiers: { code: { blocked } } },
      );
      expect((await project.groups()).flat().sort()).toEqual(kept.map((code) => `code:${code}`).sort());
      expect(result.dropped.blocked).toBe(caught.length);
    });

    test("each of many columns keeps its own identifier or trait, trimmed", async () => {
      const named = (prefix: string, count: number) => Array.from({ length: count }, (_, i) => `${prefix}${i}`);
      const [identifiers, traits] = [named("id", 9), named("trait", 20)];
      const cells = Object.fromEntries([...identifiers, ...traits].map((name) => [name, ` of ${name}\t`]));
      const { project } = await wide(warehouse, identifiers, [{ ...cells, event_id: "e", blank: " ", absent: null }], {
        sources: { wide: { table: "wide", identifiers, traits: ["blank", ...traits, "absent"] } },
      });
      expect(await project.groups()).toEqual([identifiers.map((name) => `${name}:of ${name}`)]);
      expect(await project.read("nexus_resolved_entity_traits", ["trait_name", "trait_value"])).toEqual(
        sortRows(traits.map((name) => [name, `of ${name}`])),
      );
    });

    test("wide rows link by role, and never through a repeated event id", async () => {
      const { project } = await wide(
        warehouse,
        ["COOKIE", "email", { column: "gift", type: "email", role: "recipient" }].map((entry) =>
          entry === "COOKIE" ? { column: entry, type: "cookie" } : entry,
        ),
        [
          { event_id: "e", cookie: "c1", email: "a@x.test", gift: "b@x.test" },
          { event_id: "e", cookie: "c2" },
        ],
      );
      expect(await project.groups()).toEqual([["cookie:c1", "email:a@x.test"], ["cookie:c2"], ["email:b@x.test"]]);
      await project.insert("wide", [{ event_id: "e", cookie: "c2", _ingested_at: day(5) }]);
      await project.nexus().run({ incremental: true });
      expect(await project.read("nexus_entity_identifiers", ["event_id", "identifier_value", "role"])).toEqual([
        ["e", "a@x.test", null],
        ["e", "b@x.test", "recipient"],
        ["e", "c1", null],
        ["e", "c2", null],
      ]);
    });

    test("long-form rows with no edge id stand alone, and those with no type are reported", async () => {
      const project = await Project.create(warehouse, { sources: { src: { table: "src" } } });
      await project.createTable("src", LONG_FORM);
      const row = (edge_id, identifier_value, identifier_type = "id") => ({
        edge_id,
        entity_type: "person",
        identifier_type,
        identifier_value,
        _ingested_at: day(1),
      });
      await project.insert("src", [
        ...[null, null, "", "", "NULL", "NULL", "unknown", "unknown"].map((edge, i) => row(edge, `v${i}`)),
        row("e", "x", null),
        row("e", null),
      ]);
      const result = await project.nexus().run({ incremental: true });
      expect(result).toMatchObject({ born: 8, dropped: { untyped: 1, placeholder: 1 } });
      expect(result.warnings).toEqual([
        expect.stringMatching(/1 row had no entity_type or identifier_type/),
        expect.stringMatching(/8 rows had no edge_id/),
      ]);
    });

    test("numbers read as their digits, whatever the column's type", async () => {
      const project = await Project.create(warehouse);
      await project.createTable("nums", { n: "integer" });
      await project.insert("nums", [{ n: 12025550143 }]);
      const query = project.queryText("SELECT n AS whole, n / 1 AS divided, CAST(n AS NUMERIC) AS exact FROM {nums}");
      const identifiers = ["whole", "divided", "exact"].map((column) => ({ column, type: "phone", role: column }));
      await project
        .configure({ sources: { nums: { query, vintage: "2024-01-01", identifiers } } })
        .nexus()
        .run({ incremental: true });
      expect(await project.groups()).toEqual([["phone:12025550143"]]);
    });

    test("any entity type gets a view with a safe name", async () => {
      const world = await World.create(warehouse);
      await world.deliver([["id:a"]], { entity: "Order-Line" });
      await world.step([["id:b"]], { entity: "order_line" });
      expect(await world.read("nexus_resolved_order_line_identifiers", ["order_line_id"])).toEqual([
        [mint("id:b", "order_line")],
      ]);
      expect(await world.read("nexus_resolved_order_line_2_identifiers", ["identifier_value"])).toEqual([["a"]]);
    });
  });
