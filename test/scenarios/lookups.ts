import { describe, expect, test } from "vitest";
import { describeEntity } from "../../src/ui/lookup.js";
import { describeStatus } from "../../src/ui/status.js";
import { day, incremental, patched, watching } from "../support/project.js";
import { Shop } from "../support/shop.js";
import { loaded } from "../support/surgery.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { fault } from "../support/world.js";

async function withCustomers(warehouse: TestWarehouse) {
  const people = {
    table: "people",
    identifiers: ["user_id", "email", "card"],
    traits: [{ column: "email", name: "address" }],
  };
  const shop = await Shop.create(warehouse, { sources: { people } });
  await shop.load("people", 1, [
    { user_id: "ada", email: "Ada@X.test", card: "7" },
    ...Array.from({ length: 11 }, (_, n) => ({ user_id: "ada", occurred_at: day(2, `${10 + n}:00:00`) })),
    { user_id: "ada", email: "new@x.test", occurred_at: day(3) },
    { user_id: "bo", email: "bo@x.test", card: "7", occurred_at: day(5) },
    { user_id: "cy", card: "8" },
    { user_id: "di", card: "8" },
  ]);
  await shop.load("orders", 1, [
    { id: "card", card: "7" },
    { id: "card", card: "7", seq: 2, amount: 12 },
    { id: "later", card: "7", ts: day(6) },
    { id: "later", card: "7", ts: day(6), seq: 2 },
    { id: "passed", user_id: "ada" },
    { id: "passed", user_id: "bo", seq: 2 },
    { id: "undone", user_id: "ada", gone: true },
  ]);
  await shop.run();
  return shop;
}

export const lookupScenarios = (warehouse: TestWarehouse) =>
  describe("look-ups", () => {
    test("resolve answers a long list as lookup would, in one statement where that fits @tour", async () => {
      const shop = await withCustomers(warehouse);
      const [ada, bo] = [await shop.idOf("user_id:ada"), await shop.idOf("user_id:bo")];
      const asked = ["email: ADA@x.test", "email:no;body,@x.test", "card:7", "card:8", "user_id:", " user_id :ada"];
      const answers = [ada, null, bo, null, null, ada];
      const strangers = Array.from({ length: 10_000 }, (_, n) => `email:${n}@x.test`);
      const sent: string[] = [];
      const nexus = shop.nexus(watching(({ name }) => sent.push(name)));

      expect(await nexus.resolve([...strangers, ...asked])).toEqual([...strangers.map(() => null), ...answers]);
      expect(sent).toEqual(["read state", "resolve identifiers"]);
      expect(await nexus.resolve(["card:7"], { at: "2024-01-02" })).toEqual([ada]);
      expect(await nexus.resolve([])).toEqual([]);
      await expect(nexus.resolve(["ada"])).rejects.toMatchObject(fault("usage", /"ada" is not an identifier/));
      const cramped = shop.nexus((own) => patched(own, { dialect: { ...own.dialect, maxStatementBytes: 1 } }));
      expect(await cramped.resolve(asked)).toEqual(answers);
    });

    test("lookup gives just the identifiers, or all that is stored and nothing of anyone else's @tour", async () => {
      const shop = await withCustomers(warehouse);
      const nexus = shop.nexus();
      const bare = await nexus.lookup("user_id:ada", { profile: false });
      expect([bare.identifiers.length, "traits" in bare]).toEqual([3, false]);

      const all = await nexus.lookup("user_id:ada", { all: true });
      expect(all).toMatchObject({
        ...(await nexus.lookup("user_id:ada")),
        spellings: [{ type: "email", value: "ada@x.test", written: "Ada@X.test" }],
        temporal_identifiers: [{ type: "card", value: "7", valid_from: day(1), valid_to: day(5) }],
        trait_history: [
          { name: "address", value: "Ada@X.test", source: "people", occurred_at: day(1) },
          { name: "address", value: "new@x.test", occurred_at: day(3) },
        ],
      });
      expect(all.events).toHaveLength(13);
      const [{ name, rows }] = all.facts;
      expect(rows.map(({ status, columns }) => `${name} ${columns.id} ${columns.seq} ${status}`)).toEqual([
        "orders card 1 replaced",
        "orders card 2 current",
        "orders passed 1 replaced",
        "orders undone 1 deleted",
      ]);
      const columns = { id: "card", seq: "2", amount: "12", user_id: null, card: "7", gone: null };
      expect(rows[1].columns).toEqual({ ...columns, ts: day(1), _ingested_at: day(1) });
      expect(describeEntity(all).join("\n")).toMatch(/Trait history[^]*Fact orders +id +seq[^]*current +card +2 +12/);
      await expect(nexus.lookup("user_id:ada", { all: true, run: 1 })).rejects.toMatchObject(fault("usage", /--run/));

      await shop.execute("UPDATE {nexus_profile_records} SET content = '' WHERE content = 'Ada@X.test'");
      await shop.execute("UPDATE {nexus_profile_records} SET kind = 'erased' WHERE content = 'new@x.test'");
      expect((await nexus.lookup("user_id:ada", { all: true })).trait_history).toEqual([]);
    });

    test("lookup --all has a keyed record's former traits, and not those of a stranger's typo", {
      tags: "slow",
    }, async () => {
      const crm = { table: "crm", key: "id", identifiers: [{ column: "email", type: "workEmail" }], traits: ["name"] };
      const { project, load } = await loaded(
        warehouse,
        { sources: { crm } },
        {
          crm: ["id email name", ["1", "ann@x.test", "Ann"], ["2", "ann@x.test", "Bo"]],
        },
      );
      await load("crm", 2, ["1", "ann@x.test", "Anne"], ["2", "bo@x.test", "Bob"]);
      await incremental(project);
      const { trait_history } = await project.nexus().lookup("workEmail:ann@x.test", { all: true });
      expect(trait_history.map(({ value }) => value)).toEqual(["Ann", "Anne"]);
      await expect(project.nexus().lookup("workemail:ann@x.test")).rejects.toMatchObject({
        suggestions: [expect.stringContaining("Did you mean workEmail?")],
      });
    });

    test("after a run that found no rows, the advice is to load some", async () => {
      const shop = await Shop.create(warehouse);
      const nexus = shop.nexus();
      await expect(nexus.verify()).rejects.toMatchObject({ suggestions: ["Run: nexus run --incremental"] });
      await shop.run();
      const advised = { suggestions: [expect.stringMatching(/^No run so far has absorbed a row/)] };
      await expect(nexus.export("entities", { to: "never-written.csv" })).rejects.toMatchObject(advised);
      await expect(nexus.lookup("user_id:ada")).rejects.toMatchObject(advised);
      expect((await nexus.explain("user_id:ada", "user_id:bo")).reasons[0]).toMatchObject(advised);
      expect(await nexus.resolve(["user_id:ada"])).toEqual([null]);
      expect(describeStatus(await nexus.status())[1]).toMatch(/The sources hold no rows/);
      await shop.load("people", 1, [{ user_id: "ada" }]);
      expect(describeStatus(await nexus.status())[1]).toMatch(/Start with: nexus run/);
    });
  });
