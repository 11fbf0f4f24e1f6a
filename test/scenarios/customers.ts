import { describe, expect, test } from "vitest";
import { ownTable } from "../../sql/fragment.js";
import { Consumer } from "../support/consumer.js";
import { day, incremental, type Project } from "../support/project.js";
import { expectSound, loaded } from "../support/surgery.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { fault } from "../support/world.js";

const source = (table: string, traits: string[], keys = {}) => ({ table, identifiers: ["id"], traits, ...keys });
const profileOf = async (project: Project, key: string) => {
  const { changes } = await project.nexus().changes(0, { profiles: true });
  const id = await project.idOf(key);
  return changes.find(({ entity_id }) => entity_id === id).profile;
};
const kindsOf = async (project: Project, names: string[]) => {
  const columns = await project.connection.describe(ownTable("nexus_entities"));
  return names.map((wanted) => columns.find(({ name }) => name.toLowerCase() === wanted).kind);
};

export const customerScenarios = (warehouse: TestWarehouse) =>
  describe("the customer table", () => {
    test("a trait is picked by its rule, which takes effect in an idle run @tour", async () => {
      const traits = ["name", "campaign", "city"];
      const header = "event_id id name campaign city email";
      const { project, load } = await loaded(
        warehouse,
        { sources: { shop: source("shop", traits, { identifiers: ["id", "email"] }), leads: source("leads", traits) } },
        { shop: [header, ["e1", "u", "Annabel", "spring", "Rome", "old@x.test"]], leads: [header] },
      );
      await load("shop", 2, ["e2", "u", "N/A", "summer", "Rome", "new@x.test"]);
      await load("leads", 3, ["e3", "u", "Ann", "autumn", "Oslo"]);
      await incremental(project);
      expect(await profileOf(project, "id:u")).toMatchObject({ name: "Ann", campaign: "autumn", city: "Oslo" });

      project.configure({
        traits: {
          Name: { prefer: ["shop"] },
          campaign: { pick: "earliest" },
          city: { pick: "most_frequent" },
          main_email: { from_identifier: "email" },
        },
      });
      expect(await incremental(project)).toMatchObject({ outcome: "committed", profiles_changed: 1, rows_read: 0 });
      expect((await incremental(project)).outcome).toBe("noop");
      expect(await project.read("nexus_resolved_entity_traits", ["trait_name", "trait_value", "source"])).toEqual([
        ["campaign", "spring", "shop"],
        ["city", "Rome", "shop"],
        ["main_email", "new@x.test", "shop"],
        ["name", "Annabel", "shop"],
      ]);
      await load("leads", 4, ["e4", "u", "A.", "winter", "Oslo"]);
      await incremental(project);
      expect(await profileOf(project, "id:u")).toMatchObject({ name: "Annabel", campaign: "spring", city: "Oslo" });
    });

    test("junk never wins, but false, 0, none and NA do", async () => {
      const traits = ["name", "email", "consent", "seats", "plan", "region", "nick"];
      const { project, load } = await loaded(
        warehouse,
        { identifiers: { email: { blocked: ["noemail@*"] } }, sources: { s: source("s", traits) } },
        { s: [`id ${traits.join(" ")}`, ["u", "Ann", "Ann@x.test", "true", "3", "pro", "EU", "null"]] },
      );
      await load("s", 2, ["u", "undefined", "noemail@x.test", "false", "0", "none", "NA", "*****"]);
      await load("s", 3, ["u", "[object Object]", "soon"]);
      await incremental(project);
      expect(await project.read("nexus_entities", traits)).toEqual([
        ["Ann", "Ann@x.test", "false", "0", "none", "NA", null],
      ]);
      expect(await project.count("nexus_state", "rules LIKE '%noemail%'"), "a blocked value in the state").toBe(0);
    });

    test("the first value stays the earliest when it comes again", { tags: "slow" }, async () => {
      const { project, load } = await loaded(
        warehouse,
        {
          sources: { s: source("s", ["plan", { column: "plan", name: "first" }] as any) },
          traits: { first: { pick: "earliest" } },
        },
        { s: ["id plan", ["u", "free"]] },
      );
      for (const [on, plan] of [
        [2, "pro"],
        [3, "free"],
      ] as const) {
        await load("s", on, ["u", plan]);
        await incremental(project);
        expect(await profileOf(project, "id:u")).toMatchObject({ plan, first: "free" });
      }
      await project.nexus().fullRefresh({ epoch: true });
      expect(await profileOf(project, "id:u")).toMatchObject({ plan: "free", first: "free" });
    });

    test("a value that does not fit its type is passed over, and counted @tour", async () => {
      const types = { seats: "integer", score: "number", vip: "boolean", born: "date", paid_at: "timestamp" };
      const names = Object.keys(types);
      const columns = names.map((name) => ({ column: `${name}_text`, name }));
      const { project, load } = await loaded(
        warehouse,
        {
          sources: { s: source("s", columns as any, { date_order: "dmy" }) },
          traits: Object.fromEntries(Object.entries(types).map(([name, type]) => [name, { type }])),
        },
        {
          s: [
            `id ${columns.map(({ column }) => column).join(" ")}`,
            ["u", "+007.0", "1.5e2", "Yes", "1990-05-06T00:00:00+02:00", "2024-01-01T10:00:00.120+02:00"],
          ],
        },
      );
      await load(
        "s",
        2,
        ["u", "9".repeat(20), "1,5", "maybe", "1990-02-31", "soon"],
        ["v", "-1", ".5", "0", "06/05/1990"],
      );
      const result = await incremental(project);
      expect(result.passed_over).toBe(5);
      expect(result.warnings).toContainEqual(
        expect.stringMatching(/Trait born: passed over 1 value .*traits.born.type/),
      );
      expect(await profileOf(project, "id:u")).toMatchObject({
        seats: 7,
        score: 150,
        vip: true,
        born: "1990-05-06",
        paid_at: day(1, "08:00:00.12"),
      });
      expect(await profileOf(project, "id:v")).toMatchObject({ seats: -1, score: 0.5, vip: false, born: "1990-05-06" });
      expect((await kindsOf(project, names)).slice(0, 4)).toEqual(["integer", "float", "boolean", "date"]);
      expect(
        await project.count("nexus_entities", "seats = 7 AND score = 150 AND vip AND born = DATE '1990-05-06'"),
      ).toBe(1);
      expect(await project.read("nexus_entities", ["paid_at"], "vip")).toEqual([[day(1, "08:00:00.12")]]);
    });

    test("a wrong clock freezes neither a trait nor last seen, and a vintage has no clock to hold it to", async () => {
      const header = "id plan occurred_at";
      const { project, load } = await loaded(
        warehouse,
        { sources: { s: source("s", ["plan"]), old: source("old", ["plan"], { vintage: "2020-01-01" }) } },
        { s: [header, ["u", "frozen", day(300)]], old: [header, ["v", "b", day(9)], ["v", "a", day(8)]] },
      );
      await load("s", 3, ["u", "pro", day(2)]);
      await incremental(project);
      expect(await project.read("nexus_entities", ["plan", "last_seen_at"])).toEqual([
        ["b", day(9)],
        ["pro", day(2)],
      ]);
    });

    test("an entity is known by any identifier that is not anonymous, and a trait keeps its column", async () => {
      const { project } = await loaded(
        warehouse,
        { sources: { s: { table: "s", identifiers: ["anonymous_id", "device", "email"], traits: ["is_known"] } } },
        {
          s: ["anonymous_id device email is_known", ["c1", null, null, "own"], ["c2", "d2"], ["c3", null, "a@x.test"]],
        },
      );
      expect(await project.count("nexus_entities", "is_known_2")).toBe(2);
      await incremental(project.configure({ identifiers: { device: { anonymous: true } } }));
      expect(await project.count("nexus_entities", "is_known_2")).toBe(1);
      expect(await project.count("nexus_entities", "is_known = 'own' AND updated_run_id = 1")).toBe(1);
    });

    describe("metrics", () => {
      const ORDERS = { table: "orders", key: "id", match: ["email"] };
      const shop = (metrics) =>
        loaded(
          warehouse,
          { sources: { s: { table: "s", identifiers: ["email", "device"] } }, facts: { orders: ORDERS }, metrics },
          {
            s: ["email device", ["a@x.test"], ["b@x.test"]],
            orders: [
              "id email amount price status ordered_at",
              ["o1", "a@x.test", 3, "0.1", "paid", day(1)],
              ["o2", "a@x.test", 4, "0.2", "open", day(2)],
              ["o3", "a@x.test", null, "$5", "paid", null],
            ],
          },
        );

      test("are exact, in the type of their column @tour", async () => {
        const { project } = await shop({});
        const query = project.queryText("SELECT id, email, _ingested_at, amount / 10.0 AS tenth FROM {orders}");
        project.configure({
          facts: { orders: ORDERS, priced: { key: "id", match: ["email"], query } },
          metrics: {
            items: { fact: "orders", sum: "Amount" },
            spent: { fact: "orders", sum: "price" },
            paid: { fact: "orders", count: true, where: "status = 'paid' -- not refunds" },
            last_order_at: { fact: "orders", max: "ordered_at" },
            least: { fact: "orders", min: "amount" },
            tenths: { fact: "priced", sum: "tenth" },
          },
        });
        expect(await incremental(project)).toMatchObject({ passed_over: 1, profiles_changed: 2 });
        const figures = { items: 7, spent: "0.3", paid: 2, last_order_at: day(2), least: 3, tenths: "0.7" };
        expect(await profileOf(project, "email:a@x.test")).toMatchObject(figures);
        expect(await profileOf(project, "email:b@x.test")).toMatchObject({
          items: 0,
          spent: "0",
          paid: 0,
          least: null,
        });
        expect(await kindsOf(project, ["items", "spent", "paid"])).toEqual(["integer", "decimal", "integer"]);
        expect((await project.nexus().lookup("email:a@x.test")).metrics).toEqual(
          Object.entries(figures).map(([name, value]) => ({ name, value })),
        );
        await new Consumer(project).follow();
      });

      test("follow a fact that gains a column, and verify finds one that is wrong", { tags: "slow" }, async () => {
        const { project } = await shop({ items: { fact: "orders", sum: "amount" } });
        await project.addColumn("orders", "tip", "integer");
        await project.insert("orders", [{ id: "o1", email: "b@x.test", amount: 5, tip: 1, _ingested_at: day(5) }]);
        await incremental(project);
        expect(await project.read("nexus_entities", ["items"])).toEqual([["4"], ["5"]]);
        await expectSound(project);
        await project.execute("UPDATE {nexus_profiles} SET content = '6' WHERE content = '5'");
        expect((await project.nexus().verify()).problems).toMatchObject([{ code: "profile_mismatch", count: 1 }]);
      });

      test("that the fact cannot give are refused with their place, and nothing is committed @tour", async () => {
        const { project } = await shop({});
        for (const [rule, message] of [
          [{ sum: "amuont" }, /metrics.m.sum names amuont, .* Did you mean amount/i],
          [{ sum: "ordered_at" }, /metrics.m.sum names ordered_at, .* takes a number/i],
          [{ count: true, where: "state = 'paid'" }, /metrics.m.where is refused by the warehouse: .*state/i],
        ] as const) {
          project.configure({ metrics: { m: { fact: "orders", ...rule } } });
          await expect(incremental(project)).rejects.toMatchObject(fault("config_invalid", message, /config/));
        }
        expect(await project.count("nexus_runs")).toBe(1);
      });
    });
  });
