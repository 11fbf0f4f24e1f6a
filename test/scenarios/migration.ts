import { describe, expect, test } from "vitest";
import { leased, pausedAt } from "../support/faults.js";
import { day, incremental, Project } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { fault } from "../support/world.js";

const CONFIG = {
  identifiers: { phone: { country_code: 1 }, card: { temporal: true } },
  sources: { s: { table: "s", identifiers: ["email", "phone", "card"], traits: ["plan"] } },
  facts: { f: { table: "s", key: "event_id", match: ["email"] } },
};

const SENTENCES = {
  identifiers: [
    ["email", "normalize: email"],
    ["phone", "normalize: phone, country_code: 1"],
    ["card", "normalize: trim, temporal: true"],
  ],
  sources: [["s", "identifiers: card as person card, email as person email, phone as person phone"]],
  pinned: [["sources.s.traits: the column of plan for person", "plan"]],
};
const FACT_SENTENCE = "key: event_id, stamp: _ingested_at, match: email as person email";

/** Rewrites the tables as format 1 had them. The file that a release wrote is in test/compat, for DuckDB alone. */
async function toFormat1(project: Project) {
  const rules = JSON.parse((await project.rows("SELECT rules FROM {nexus_state}"))[0][0]);
  const facts = rules.facts.map(([name, fact]) => [name, { ...fact, rule: FACT_SENTENCE }]);
  const json = project.connection.dialect.text(JSON.stringify({ ...rules, ...SENTENCES, facts }));
  const narrowed = (table: string, columns: string) => [
    `CREATE TABLE {narrowed} AS SELECT ${columns} FROM {${table}}`,
    `DROP TABLE {${table}}`,
    `CREATE TABLE {${table}} AS SELECT * FROM {narrowed}`,
    "DROP TABLE {narrowed}",
  ];
  const identifier = "entity_type, identifier_type, identifier_value";
  const objects = JSON.parse((await project.rows("SELECT objects FROM {nexus_state}"))[0][0]);
  const views = objects.map(([name]) => name).filter((name) => !name.startsWith("nexus_versions_"));
  for (const statement of [
    `CREATE TABLE {nexus_identifier_rows} AS
     SELECT source, COALESCE(event_id, edge_id) AS event_id, edge_id, ${identifier}, role, occurred_at, valid_to,
       _ingested_at, unlinked, edge_key, run_id
     FROM {nexus_stored_rows} AS r JOIN {nexus_spellings} AS s ON s.spelling_id = r.spelling_id`,
    // Postgres drops no table that a view reads.
    ...views.map((name) => `DROP VIEW {${name}}`),
    ...views.map((name) => `CREATE VIEW {${name}} AS SELECT * FROM {nexus_identifier_rows}`),
    "DROP TABLE {nexus_stored_rows}",
    "DROP TABLE {nexus_spellings}",
    ...narrowed("nexus_decisions", `kind, ${identifier}, source, event_id, salted_hash, neighbours, run_id`),
    ...narrowed(
      "nexus_state",
      `format_version - 1 AS format_version, epoch, last_run_id, rebuilt_run_id, log_since_run_id, entities, identifiers,
       stored_rows, log_rows, decisions, rules, REPLACE(objects, '","', '","old ') AS objects,
       lease_token, lease_owner, lease_expires_micros`,
    ),
  ])
    await project.execute(statement);
  await project.execute({
    render: (dialect) => `UPDATE ${dialect.ownTable("nexus_state")} SET rules = ${json} WHERE TRUE`,
  });
}

const row = (event_id: string, email: string, phone: string | null, more = {}) => ({
  event_id,
  email,
  phone,
  _ingested_at: day(1),
  ...more,
});

const answers = async (project: Project) => [
  await project.mapping(),
  await project.read("nexus_resolution_log", ["resolution_id", "run_id", "identifier_value", "entity_id"]),
  await project.read("nexus_entity_identifiers", ["event_id", "edge_id", "identifier_value", "_ingested_at"]),
  await project.read("nexus_refused_links", ["event_id", "identifier_value", "refused_as"]),
  await project.read("nexus_entities", ["entity_id", "plan"]),
  await project.read("nexus_watermarks", ["source", "watermark"]),
];

async function inFormat1(warehouse: TestWarehouse) {
  const project = await Project.create(warehouse, CONFIG);
  const columns = {
    event_id: "text",
    email: "text",
    phone: "text",
    card: "text",
    plan: "text",
    _ingested_at: "timestamp",
  } as const;
  await project.createTable("s", columns);
  await project.insert("s", [
    row("e1", "Ada@x.test", "(202) 555-0143", { plan: "pro", card: "7" }),
    row("e2", "bo@x.test", "202 555 0143"),
    row("e3", "gone@x.test", "202 555 0177"),
  ]);
  await incremental(project);
  await project.nexus().split({ identifier: "phone:2025550143" }, { yes: true });
  await project.nexus().forget("email:gone@x.test", { yes: true });
  const before = await answers(project);
  await toFormat1(project);
  return { project, before };
}

export const migrationScenarios = (warehouse: TestWarehouse) =>
  describe("migration", () => {
    test("the first command migrates, says so, and runs go on as before @tour", async () => {
      const { project, before } = await inFormat1(warehouse);
      const warnings = [expect.stringMatching(/^Migrated the stored tables from format 1 to 2/)];
      expect(await incremental(project)).toMatchObject({ outcome: "noop", last_run_id: 3, warnings });
      expect(await answers(project)).toEqual(before);
      expect(await project.nexus().migrate()).toEqual({ outcome: "noop", from_format: 2, format_version: 2 });

      const later = { _ingested_at: day(2) };
      await project.insert("s", [
        row("e4", "ADA@x.test", "202 555 0199", later),
        row("e5", "gone@x.test", "202-555-0143", later),
      ]);
      expect(await project.nexus().repair("s")).toMatchObject({ born: 0, accreted: 1, merged: 0, warnings: [] });
      expect(await project.count("nexus_entity_identifiers")).toBe(9);
      expect(await project.nexus().verify()).toMatchObject({ ok: true });
    });

    test("a migration that fails at any statement is finished by the next, with no source", {
      tags: "slow",
    }, async () => {
      const { project, before } = await inFormat1(warehouse);
      await project.execute("DROP TABLE {s}");
      // An attempt skips what the last one finished, so each fails at the first statement that has not failed yet.
      const failed = new Map<string, string>();
      const onSql = (name: string, text: string) => {
        const statement = text.replace(/'[0-9a-f]{12}'/, "token");
        if (name.endsWith("lease") || failed.has(statement)) return;
        failed.set(statement, name);
        throw new Error("killed");
      };
      for (let finished = false; !finished; ) {
        finished = await project
          .nexus(leased, { onSql })
          .migrate()
          .then(
            () => true,
            (error) => (expect(error.message).toBe("killed"), false),
          );
      }
      expect([...failed.values()]).toEqual(expect.arrayContaining(["copy rows", "create nexus_entities"]));
      expect([...failed.values()].slice(-2)).toEqual(["drop nexus_identifier_rows", "amend state"]);
      expect(await answers(project)).toEqual(before);
      expect(await project.connection.listTables()).not.toContain("nexus_identifier_rows");
      expect(await project.nexus().verify()).toMatchObject({ ok: true });
    });

    test("a migration holds the lease, and keeps rules that the config has since changed", {
      tags: "slow",
    }, async () => {
      const { project } = await inFormat1(warehouse);
      project.configure({
        identifiers: { card: { temporal: true } },
        sources: { s: { table: "s", identifiers: ["email"], traits: [{ column: "card", name: "plan" }] } },
        facts: { f: { table: "s", key: "email" } },
      });
      const rival = () => expect(project.nexus(leased).status()).rejects.toMatchObject({ exitCode: 75 });
      expect(await project.nexus(pausedAt("copy rows", rival)).migrate()).toMatchObject({ outcome: "migrated" });
      await expect(incremental(project)).rejects.toMatchObject(
        fault(
          "rules_changed",
          /phone was \(normalize: phone, country_code: 1\).*\nsources.s was.*\nfacts.f was.*\n.*column of plan/,
        ),
      );
      expect(await incremental(project.configure(CONFIG))).toMatchObject({ outcome: "noop" });
    });
  });
