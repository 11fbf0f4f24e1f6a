import { expect } from "vitest";
import { Consumer } from "../../support/consumer.js";
import { groupsOf, membersOf } from "../../support/model.js";
import { incremental, Project, sortRows } from "../../support/project.js";
import { expectSound, yes } from "../../support/surgery.js";
import type { TestWarehouse } from "../../support/warehouse.js";
import { labelled } from "../play.js";
import { configOf } from "../sources.js";
import { Rows } from "./model.js";

const texts = (names: string) => Object.fromEntries(names.split(" ").map((name) => [name, "text" as const]));
const TABLES = {
  contacts: { ...texts("id user_id email card name born"), gone: "boolean", seq: "integer", _ingested_at: "timestamp" },
  web: { ...texts("event_id device user_id email card name born"), _ingested_at: "timestamp" },
  orders: { ...texts("id email card"), amount: "integer", gone: "boolean", _ingested_at: "timestamp" },
} as const;

async function create(warehouse: TestWarehouse, { policy, keepsLinks, hasRevision, matchesUpTo, pick }) {
  const contacts = {
    table: "contacts",
    key: "id",
    deleted: "gone",
    revision: hasRevision ? "seq" : undefined,
    former_links: keepsLinks ? "keep" : "drop",
    trusted: policy?.trusted === "app",
    identifiers: [{ column: "id", type: "contact" }, "user_id", "email", "card"],
    traits: ["name", "born"],
  };
  const { priority, identifiers, attribution_window } = configOf({ policy });
  const project = await Project.create(warehouse, {
    priority: priority?.map((type) => (type === "account" ? "contact" : type)),
    identifiers: Object.fromEntries(
      Object.entries(identifiers).map(([type, rule]) => [type === "account" ? "contact" : type, rule]),
    ),
    attribution_window,
    matches: matchesUpTo ? [{ name: "rule", same: ["born"], similar: ["name"], max_group: matchesUpTo }] : [],
    sources: {
      contacts,
      web: { table: "web", identifiers: ["device", "user_id", "email", "card"], traits: ["name", "born"] },
    },
    facts: { orders: { table: "orders", key: "id", deleted: "gone", match: ["card", "email"] } },
    traits: {
      name: { pick: pick ?? undefined },
      born: { prefer: ["contacts"] },
      main_email: { from_identifier: "email", pick: pick ?? undefined },
    },
    metrics: { spent: { fact: "orders", sum: "amount" }, large: { fact: "orders", count: true, where: "amount > 9" } },
  });
  for (const [name, columns] of Object.entries(TABLES)) await project.createTable(name, columns);
  return project;
}

async function insert(project: Project, rows) {
  for (const table of Object.keys(TABLES))
    await project.insert(
      table,
      rows.filter((row) => row.table === table),
    );
}

const DERIVED = {
  nexus_resolved_entity_traits: "entity_id trait_value source",
  nexus_entities: "entity_id first_seen_at last_seen_at is_known spent large",
  nexus_entity_participants: "entity_id source event_id",
  nexus_identifier_validity: "entity_id identifier_value valid_from valid_to",
  nexus_fact_orders: "entity_id id amount",
};

async function observe(project: Project) {
  const seen: any = { mapping: await project.mapping() };
  for (const [table, columns] of Object.entries(DERIVED)) seen[table] = await project.read(table, columns.split(" "));
  return seen;
}

/** With each entity named by its members, since ids depend on the order of arrival. */
function withoutIds({ mapping, ...tables }) {
  const members = membersOf(mapping);
  const named = ([id, ...cells]) => [members.get(id)?.sort().join() ?? id, ...cells];
  return {
    groups: groupsOf(mapping),
    ...Object.fromEntries(Object.entries<any>(tables).map(([name, rows]) => [name, sortRows(rows.map(named))])),
  };
}

async function expectTotals(project: Project) {
  const summed = await project.rows(
    "SELECT entity_id, SUM(amount) AS spent FROM {nexus_fact_orders} WHERE entity_id IS NOT NULL GROUP BY entity_id",
  );
  expect(await project.read("nexus_entities", ["entity_id", "spent"], "spent <> 0")).toEqual(sortRows(summed));
}

class Player {
  readonly rows: Rows;
  private lastRun = 0;

  constructor(
    private readonly project: Project,
    private readonly settings,
  ) {
    this.rows = new Rows(settings);
  }

  async run({ loads = [] }) {
    const rows = loads.flatMap((load) => this.rows.add(load, this.lastRun + 1) ?? []);
    if (rows.length === 0) return undefined;
    const ids = rows.flatMap(({ table, id }) => (table === "contacts" ? `'${id}'` : []));
    if (this.settings.overwrites && ids.length > 0)
      await this.project.execute(`DELETE FROM {contacts} WHERE id IN (${ids.join()})`);
    await insert(this.project, rows);
    this.lastRun = (await incremental(this.project)).last_run_id;
    return this.lastRun;
  }

  async runAndUndo(step) {
    if (this.lastRun === 0) return;
    const before = await observe(this.project);
    const run = await this.run(step);
    if (run === undefined) return;
    await this.takeBack(run);
    expect(await observe(this.project), "a load and its undo change nothing").toEqual(before);
    await incremental(this.project).then(({ outcome }) => expect(outcome, "the next run").toBe("noop"));
  }

  async undo({ pick = 0 }) {
    const runs = this.rows.runs();
    if (runs.length > 0) await this.takeBack(runs[pick % runs.length]);
  }

  private readonly undoneStamps: string[] = [];

  private async takeBack(run: number) {
    const gone = this.rows.undo(run);
    this.undoneStamps.push(...gone.map((row) => row._ingested_at));
    const undone = await this.project
      .nexus()
      .undo(run, yes)
      .catch((error) => {
        // A repair has removed all that it brought.
        if (error.code !== "nothing_to_undo") throw error;
      });
    if (undone) this.lastRun = undone.last_run_id;
  }

  /** A repair or a refresh would read them again. */
  private async deleteUndone() {
    const days = this.undoneStamps.splice(0).map((stamp) => `'${stamp.slice(0, 10)}'`);
    if (days.length === 0) return;
    for (const table of Object.keys(TABLES))
      await this.project.execute(
        `DELETE FROM {${table}} WHERE SUBSTR(CAST(_ingested_at AS ${this.project.connection.dialect.types.text}), 1, 10) IN (${days.join()})`,
      );
  }

  async purge({ id }) {
    // Where rows are overwritten the source lacks more than this record.
    if (this.lastRun === 0 || this.settings.overwrites || !id) return;
    await this.deleteUndone();
    await this.project.execute(`DELETE FROM {contacts} WHERE id = '${id}'`);
    this.rows.purge(id);
    this.lastRun = (await this.project.nexus().repair("contacts", { deleteMissing: true })).last_run_id;
  }

  async refresh() {
    if (this.lastRun === 0) return;
    await this.deleteUndone();
    const before = await observe(this.project);
    this.rows.refresh();
    this.lastRun = (
      await this.project.nexus().fullRefresh({ epoch: true, keepIds: true, keepHistory: true })
    ).last_run_id;
    expect(await observe(this.project), "a refresh that keeps ids and history changes nothing").toEqual(before);
  }
}

/** Plays a history, and holds its end against a fresh build from the rows that are then current. */
export async function playChanges(warehouse: TestWarehouse, { steps = [], ...settings }: any) {
  const [project, fresh] = [await create(warehouse, settings), await create(warehouse, settings)];
  try {
    const player = new Player(project, settings);
    const [eager, lazy] = [new Consumer(project), new Consumer(project)];
    for (const [at, step] of steps.entries()) {
      await labelled(`Step ${at + 1} (${step.kind})`, async () => {
        await player[step.kind](step);
        await eager.follow();
        if (at % 3 === 0) await lazy.follow();
        if (player.rows.current().length === 0) return;
        await expectTotals(project);
        if (!settings.policy?.perEntity) expect(groupsOf(await project.mapping())).toEqual(player.rows.groups());
      });
    }
    if (player.rows.current().length === 0) return;
    await lazy.follow();
    await expectSound(project);
    const { findings } = await project.nexus().doctor();
    expect(findings.filter(({ severity }) => severity === "error")).toEqual([]);
    await insert(fresh, player.rows.current());
    await incremental(fresh);
    expect(withoutIds(await observe(project)), "a fresh build from the current rows").toEqual(
      withoutIds(await observe(fresh)),
    );
  } finally {
    await project.remove();
    await fresh.remove();
  }
}
