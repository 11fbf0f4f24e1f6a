import { expect } from "vitest";
import { Project } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { COMMANDS } from "./commands.js";
import { INVARIANTS } from "./invariants.js";
import { LOADS } from "./loads.js";
import { resolve } from "./model/ids.js";
import { emptyModel } from "./model/state.js";
import { observe } from "./observe.js";
import { configOf, createSources, insert } from "./sources.js";

async function labelled(label: string, work: () => unknown) {
  try {
    await work();
  } catch (error) {
    error.message = `${label}: ${error.message}`;
    throw error;
  }
}

/** Does to the model what the call did, and gives the counts that its result must have. */
function follow(model, { apply, newEpoch, keepIds }, result, actual = new Map()) {
  const earlier = model.quarantines;
  apply(model);
  const counts = resolve(model, { runId: result.run_id, newEpoch, keepIds, actual });
  return { ...counts, quarantined: model.quarantines - earlier };
}

/** One project and its model, taken through the same steps. */
class Player {
  private seen;

  constructor(
    private readonly project: Project,
    private readonly model,
  ) {}

  async take(step) {
    if (step.kind in LOADS) return this.load(LOADS[step.kind].load(this.model, step));
    // With no rows there is no epoch to start.
    if (this.model.loads.length === 0) return;
    const calls = COMMANDS[step.kind].plan(this.model, step);
    if (!step.dryRun) for (const call of calls) await this.commit(call);
    else if (calls[0] && this.seen) await this.rehearse(calls[0]);
  }

  private async load(load) {
    if (!load?.rows.length) return;
    this.model.loads.push(load);
    await insert(this.project, load);
  }

  private async commit(call) {
    const { project, model, seen: before } = this;
    const nexus = project.nexus();
    const result = await call.send(nexus, false);
    if (call.repeatable) expect((await call.send(nexus, false)).outcome, "a second run").toBe("noop");
    const seen = await observe(project);
    const modelBefore = structuredClone(model);
    const counts = follow(model, call, result, seen.mapping);
    for (const [name, check] of Object.entries(INVARIANTS))
      await labelled(name, () => check({ model, modelBefore, seen, before, result, counts, project }));
    this.seen = seen;
  }

  private async rehearse(call) {
    const result = await call.send(this.project.nexus(), true);
    expect(result, "a dry run's counts").toMatchObject({
      ...follow(structuredClone(this.model), call, result),
      run_id: null,
    });
    expect(await observe(this.project), "the tables after a dry run").toEqual(this.seen);
  }
}

/** Plays a history on an empty schema, and holds every call against the model. */
export async function play(warehouse: TestWarehouse, { steps = [], ...settings }) {
  const project = await Project.create(warehouse, configOf(settings));
  try {
    await createSources(project);
    const player = new Player(project, emptyModel(settings.limit));
    for (const [at, step] of steps.entries()) await labelled(`Step ${at + 1} (${step.kind})`, () => player.take(step));
  } finally {
    await project.remove();
  }
}
