import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { createView } from "../../sql/functions.js";
import { day, Project, written } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { World } from "../support/world.js";

/** Drafts a source and adds it to the config. Names come back in lower case, whatever the warehouse's is. */
async function adopt(project: Project, table: string) {
  const { name, yaml, doubts } = await project.nexus().draftSource(table);
  project.configure({ sources: parse(yaml) });
  return { name, source: parse(yaml.toLowerCase())[name], doubts: doubts.join("\n").toLowerCase() };
}

export const draftScenarios = (warehouse: TestWarehouse) =>
  describe("drafting a source", () => {
    test("from a wide table, it runs as it stands and merges no strangers", async () => {
      const project = await Project.create(warehouse);
      await project.createTable("orders", {
        order_id: "integer",
        first_name: "text",
        email: "text",
        gift_email: "text",
        anonymous_id: "text",
        session_id: "text",
        ip_address: "text",
        email_opt_in: "boolean",
        ordered_at: "text",
        _fivetran_synced: "timestamp",
      });
      const shared = {
        first_name: "Sam",
        gift_email: "mum@x.test",
        session_id: "s",
        ip_address: "10.0.0.1",
        email_opt_in: true,
        ordered_at: "2024-01-01",
        _fivetran_synced: day(2),
      };
      await project.insert("orders", [
        { ...shared, order_id: 1, email: "a@x.test", anonymous_id: "k1" },
        { ...shared, order_id: 2, email: "b@x.test", anonymous_id: "k2" },
      ]);
      const { bytesBilled } = project.connection.usage();
      const statements: string[] = [];
      await project.nexus(undefined, { onSql: (name) => statements.push(name) }).draftSource("orders");
      expect(statements).toEqual(bytesBilled === null ? ["sample rows", "check times", "count neighbours"] : []);

      expect((await adopt(project, "orders")).source).toEqual({
        table: "orders",
        ingested_at: "_fivetran_synced",
        occurred_at: "ordered_at",
        event_id: "order_id",
        identifiers: [
          expect.toBeOneOf(["email", { column: "email", type: "email" }]),
          { column: "gift_email", type: "email", role: "gift" },
          expect.toBeOneOf(["anonymous_id", { column: "anonymous_id", type: "anonymous_id" }]),
        ],
        traits: [expect.toBeOneOf(["first_name", { column: "first_name", name: "first_name" }])],
      });
      await project.nexus().run({ incremental: true });
      expect(await project.groups()).toEqual([
        ["anonymous_id:k1", "email:a@x.test"],
        ["anonymous_id:k2", "email:b@x.test"],
        ["email:mum@x.test"],
      ]);
    });

    test("a business time or a load time with gaps is never the stamp", async () => {
      const project = await Project.create(warehouse);
      await project.createTable("customers", {
        id: "integer",
        email: "text",
        updated_at: "timestamp",
        loaded_at: "timestamp",
      });
      await project.insert("customers", [
        { id: 1, email: "a@x.test", updated_at: day(1), loaded_at: day(2) },
        { id: 2, email: "b@x.test", updated_at: day(1) },
      ]);
      const { source, doubts } = await adopt(project, "customers");
      expect(source).toMatchObject({ vintage: expect.stringMatching(/^\d{4}-/), occurred_at: "updated_at" });
      expect(doubts).toContain("loaded_at is empty in 1 of 2 rows");
      await project.nexus().run({ incremental: true });
      expect(await project.groups()).toEqual([
        ["customer_id:1", "email:a@x.test"],
        ["customer_id:2", "email:b@x.test"],
      ]);
    });

    test("its rules keep two accounts on one tablet apart, and change no config that has its own @tour", async () => {
      const project = await Project.create(warehouse);
      await project.createTable("visits", { cookie: "text", email: "text", user_id: "text", loaded_at: "timestamp" });
      const rows = [
        ["tablet", "a@x.test", "u1"],
        ["tablet", "A@x.test", "u1"],
        ["tablet", "b@x.test", "u2"],
        ["laptop", null, "u2"],
        ["laptop", null, "null"],
      ];
      await project.insert(
        "visits",
        rows.map(([cookie, email, user_id]) => ({ cookie, email, user_id, loaded_at: day(1) })),
      );
      const { yaml, policy } = await project.nexus().draftSource("visits");
      expect(policy.yaml).toContain("5 rows, 1 of 2 cookie values stands beside more than one user_id");
      expect([parse(policy.yaml), policy.needs_refresh]).toEqual([
        {
          priority: ["user_id", "email", "cookie"],
          identifiers: { user_id: { max_per_entity: 1 } },
          fail_if: { fused: 20, merged: 5000 },
        },
        false,
      ]);
      project.configure({ ...parse(policy.yaml), sources: parse(yaml) });
      expect(await project.nexus().run({ incremental: true })).toMatchObject({ entities: 2, identifiers: 6 });
      expect((await project.nexus().draftSource("visits")).policy.yaml).toBe("");
    });

    test("long form is recognised, in a view too, and gets a name that is free @tour", async () => {
      const world = await World.create(warehouse);
      await world.deliver([["id:a", "id:b"]]);
      await world.deliver([["session_id:s", "phone:5550143", "user_id:u"]]);
      const { policy } = await world.nexus().draftSource("src");
      expect([parse(policy.yaml).priority, policy.needs_refresh]).toEqual([
        ["user_id", "phone", "id", "session_id"],
        true,
      ]);
      const { name, source } = await adopt(world, "src");
      expect([name, source]).toEqual([
        "src_2",
        { table: "src", ingested_at: "_ingested_at", occurred_at: "occurred_at" },
      ]);
      await world.execute(createView("links", written("SELECT * FROM {src}")));
      expect((await adopt(world, "links")).source).toEqual({ ...source, table: "links" });
      await world.nexus().run({ incremental: true });
      expect(await world.groups()).toEqual([
        ["id:a", "id:b"],
        ["phone:5550143", "session_id:s", "user_id:u"],
      ]);
      await expect(world.nexus().draftSource("no_such_table")).rejects.toMatchObject({
        exitCode: 2,
        message: expect.stringMatching(/no_such_table/i),
      });
    });
  });
