import { expect } from "vitest";
import { ownTable } from "../../sql/fragment.js";
import { type Project, sortRows } from "./project.js";

/** A number is the same however many zeros it is printed with. */
const plain = (cell) => (cell === null ? null : /^-?[\d.]+(E-\d+)?$/i.test(`${cell}`) ? Number(cell) : `${cell}`);

/** Another tool, which knows the entities only through `changes --profiles`. */
export class Consumer {
  readonly held = new Map<string, Record<string, any>>();
  private cursor = 0;

  constructor(private readonly project: Project) {}

  /** Applies what has changed, checks that it then holds nexus_entities, and gives the changes. */
  async follow() {
    const { changes, last_run_id } = await this.project.nexus().changes(this.cursor, { profiles: true });
    expect(new Set(changes.map(({ entity_id }) => entity_id)).size, "each entity once").toBe(changes.length);
    for (const { op, entity_id, merged_into, profile } of changes) {
      if (op === "upsert") this.held.set(entity_id, profile);
      else this.held.delete(entity_id);
      if (op === "merged") expect([...this.held.keys()], "a merge's heir").toContain(merged_into);
    }
    this.cursor = last_run_id;
    if (last_run_id > 0) await this.expectInStep();
    return changes;
  }

  async ops() {
    return (await this.follow()).map(({ op }) => op);
  }

  private async expectInStep() {
    const described = await this.project.connection.describe(ownTable("nexus_entities"));
    const columns = described.map(({ name }) => name.toLowerCase());
    const stored = await this.project.read("nexus_entities", columns);
    const held = [...this.held.values()].map((profile) => columns.map((name) => plain(profile[name] ?? null)));
    expect(sortRows(held), "the consumer's copy").toEqual(sortRows(stored.map((row) => row.map(plain))));
  }
}
