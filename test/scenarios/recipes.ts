import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { entitiesOf } from "../support/crm.js";
import { day, incremental, Project } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";

/** The first YAML block under each heading of the manual's page. */
const RECIPES = Object.fromEntries(
  readFileSync(new URL("../../docs/loaders.md", import.meta.url), "utf8")
    .split(/^##+ /m)
    .flatMap((part) => {
      const yaml = /```yaml\n([^`]*)```/.exec(part)?.[1];
      return yaml ? [[part.slice(0, part.indexOf("\n")), yaml]] : [];
    }),
);

const millis = (on: number) => Date.parse(day(on));
const FOR_EVER = "9999-12-31T23:59:59.999Z";
const closedAt = (on: number, end: string) => ({ [end]: day(on) });

/**
 * What each loader writes for a record that changes on some day. One that `appends` leaves the former row alone, one that
 * `closes` edits it, and any other replaces it. A deletion has no row where `row` gives none.
 */
const LOADERS: Record<string, any> = {
  Fivetran: {
    columns: { _fivetran_synced: "timestamp", _fivetran_deleted: "boolean" },
    row: (on, gone) => ({ _fivetran_synced: day(on), _fivetran_deleted: gone }),
  },
  "Fivetran in history mode": {
    columns: {
      _fivetran_synced: "timestamp",
      _fivetran_start: "timestamp",
      _fivetran_end: "timestamp",
      _fivetran_active: "boolean",
    },
    row: (on, gone) =>
      !gone && { _fivetran_synced: day(on), _fivetran_start: day(on), _fivetran_end: FOR_EVER, _fivetran_active: true },
    closes: (on) => ({ ...closedAt(on, "_fivetran_end"), _fivetran_active: false }),
  },
  Airbyte: {
    columns: {
      _airbyte_raw_id: "text",
      _airbyte_extracted_at: "timestamp",
      _ab_cdc_updated_at: "text",
      _ab_cdc_deleted_at: "text",
    },
    row: (on, gone) => ({
      _airbyte_raw_id: `raw-${on}`,
      _airbyte_extracted_at: day(on),
      _ab_cdc_updated_at: day(on),
      ...(gone && { _ab_cdc_deleted_at: day(on), email: null }),
    }),
    appends: true,
  },
  Debezium: {
    columns: { __op: "text", __ts_ms: "integer", __lsn: "integer", __deleted: "text" },
    row: (on, gone) => ({
      __op: gone ? "d" : "u",
      __ts_ms: millis(on),
      __lsn: on * 3,
      __deleted: String(gone),
      ...(gone && { email: null }),
    }),
    appends: true,
  },
  dlt: {
    columns: { _dlt_id: "text", _dlt_load_id: "text", _dlt_deleted: "text" },
    row: (on, gone) => ({
      _dlt_id: `row-${on}`,
      _dlt_load_id: `${millis(on) / 1000}.2504318`,
      ...(gone && { _dlt_deleted: "D", email: null }),
    }),
  },
  Meltano: {
    columns: { _sdc_batched_at: "timestamp", _sdc_deleted_at: "timestamp", _sdc_sequence: "integer" },
    row: (on, gone) => ({
      _sdc_batched_at: day(on),
      _sdc_sequence: millis(on),
      _sdc_deleted_at: gone ? day(on) : null,
    }),
  },
  "dbt snapshots": {
    columns: {
      dbt_scd_id: "text",
      dbt_updated_at: "timestamp",
      dbt_valid_from: "timestamp",
      dbt_valid_to: "timestamp",
      dbt_is_deleted: "text",
    },
    row: (on, gone) => ({
      dbt_scd_id: `scd-${on}`,
      dbt_updated_at: day(on),
      dbt_valid_from: day(on),
      dbt_is_deleted: gone ? "True" : "False",
    }),
    closes: (on) => closedAt(on, "dbt_valid_to"),
  },
  "dbt snapshots that invalidate": {
    columns: {
      dbt_scd_id: "text",
      dbt_updated_at: "timestamp",
      dbt_valid_from: "timestamp",
      dbt_valid_to: "timestamp",
    },
    row: (on, gone) => !gone && { dbt_scd_id: `scd-${on}`, dbt_updated_at: day(on), dbt_valid_from: day(on) },
    closes: (on) => closedAt(on, "dbt_valid_to"),
  },
};

/** Plays a load with a typo, its correction and a deletion, through the sources that `configure` gives. */
async function play(warehouse: TestWarehouse, name: string, configure: (project: Project) => Promise<object>) {
  const { columns, row, closes, appends } = LOADERS[name];
  const project = await Project.create(warehouse);
  await project.createTable("contacts", { id: "text", email: "text", ...columns });
  let rows = [];
  const load = async (on: number, changes: Record<string, string>, gone = false) => {
    for (const [id, email] of Object.entries(changes)) {
      const former = rows.findLast((one) => one.id === id);
      if (former && closes) Object.assign(former, closes(on));
      else if (!appends) rows = rows.filter((one) => one !== former);
      if (row(on, gone)) rows.push({ id, email, ...row(on, gone) });
    }
    await project.execute("DELETE FROM {contacts} WHERE TRUE");
    await project.insert("contacts", rows);
  };
  const absorbed = async () => {
    expect((await incremental(project)).warnings).toEqual([]);
    return entitiesOf(project);
  };

  await load(2, { ann: "bob@x.test", bob: "bob@x.test" });
  await load(4, { cy: "cy@x.test" });
  project.configure(await configure(project));
  expect(await absorbed()).toBe("ann bob bob@, cy cy@");
  await load(8, { ann: "ann@x.test" });
  expect(await absorbed()).toBe("ann ann@, bob bob@, cy cy@");
  await load(12, { bob: "bob@x.test" }, true);
  expect(await absorbed()).toBe("ann ann@, cy cy@");
  return project;
}

export const recipeScenarios = (warehouse: TestWarehouse) =>
  describe("loaders' recipes", { tags: "slow" }, () => {
    test.for(Object.keys(RECIPES))("%s: the manual's, as a source and as a fact", async (name) => {
      const project = await play(warehouse, name, async (project) => {
        const { contacts } = parse(RECIPES[name].replace("raw.contacts", "contacts")).sources;
        if (contacts.query) contacts.query = project.queryText(contacts.query.replace("contacts", "{contacts}"));
        const { identifiers: _, ...people } = contacts;
        return { sources: { contacts }, facts: { people } };
      });
      expect(await project.read("nexus_fact_people", ["email"])).toEqual([["ann@x.test"], ["cy@x.test"]]);
    });

    test.for(Object.keys(LOADERS))("%s: as init drafts it", async (name) => {
      await play(warehouse, name, async (project) => ({
        sources: parse((await project.nexus().draftSource("contacts")).yaml),
      }));
    });
  });
