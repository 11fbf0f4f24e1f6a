import { expect, test } from "vitest";
import { fixtureFile, openFixture } from "./fixture.js";
import { delivery } from "./format-1/project.js";
import { answers, publicRows } from "./format-2/project.js";

const recorded = JSON.parse(fixtureFile("answers.json", 2).toString());

const oldId = (value: string): string | undefined =>
  recorded.tables.nexus_resolved_identifiers.map((line) => line.split(" | ")).find((row) => row[2] === value)?.[3];

test("format 2 gives the answers that it gave when it was written", async () => {
  const space = openFixture(2);
  expect(await answers(space.nexus())).toMatchObject(recorded.commands);
  expect(await publicRows((text) => space.sql(text))).toEqual(recorded.tables);
});

test("rows that format 2 holds, has undone or has forgotten change nothing when they are read again", async () => {
  const space = openFixture(2);
  await space.sql(
    ["web", "contacts", "account_merges", "orders"]
      .map((table) => `UPDATE ${table} SET _ingested_at = _ingested_at + INTERVAL 1 MONTH;`)
      .join(""),
  );
  expect(await space.nexus().run()).toMatchObject({ run_id: 9, born: 0, accreted: 0, merged: 0, split: 0, removed: 0 });
  const tables = await publicRows((text) => space.sql(text));
  for (const name of [
    "nexus_resolved_identifiers",
    "nexus_resolution_log",
    "nexus_entity_identifiers",
    "nexus_fact_orders",
  ])
    expect(tables[name], name).toEqual(recorded.tables[name]);
});

test("runs and an undo go on from format 2, under its limits, keys, match rules and decisions", async () => {
  const space = openFixture(2);
  const nexus = space.nexus();
  await space.sql(
    delivery("2025-02-01", {
      web: [
        { event_id: "takes the tablet", anonymous_id: "tablet", user_id: "u-bob", occurred_at: "2024-12-31 08:00" },
        { event_id: "kept apart", user_id: "u-fay", email: "fay@example.com" },
        { event_id: "forgotten", user_id: "u-hal", email: "HAL@example.com" },
      ],
      contacts: [
        { id: "c4", name: "Someone Else", born: "1980-01-02" },
        { id: "c6", name: "Anne Lee", born: "1990-05-06" },
      ],
      orders: [{ order_id: "corrected", revision: 4, email: "ann@example.com", amount: 50 }],
    }),
  );
  const { run_id } = await nexus.run();
  const idsOf = (...keys: string[]) => nexus.resolve(keys);
  expect(
    await idsOf("anonymous_id:tablet", "contact_id:c6", "email:fay@example.com", "user_id:u-hal", "user_id:u-ed"),
  ).toEqual([oldId("u-bob"), oldId("u-ann"), oldId("fay@example.com"), null, oldId("u-di")]);
  expect(new Set(await idsOf("contact_id:c3", "contact_id:c4")).size).toBe(2);
  expect((await nexus.lookup("user_id:u-ann")).metrics).toEqual([{ name: "lifetime_value", value: "59" }]);

  await nexus.undo(run_id, { yes: true });
  const tables = await publicRows((text) => space.sql(text));
  expect(tables.nexus_resolved_identifiers).toEqual(recorded.tables.nexus_resolved_identifiers);
  expect(tables.nexus_fact_orders).toEqual(recorded.tables.nexus_fact_orders);

  // This run is one that the fixture holds.
  await nexus.undo(3, { yes: true });
  expect(await idsOf("contact_id:c2")).toEqual([oldId("u-bob")]);
  expect(await nexus.verify()).toMatchObject({ ok: true });
});
