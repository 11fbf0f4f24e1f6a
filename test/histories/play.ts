import { expect } from "vitest";
import { Consumer } from "../support/consumer.js";
import { groupsOf } from "../support/model.js";
import { Project } from "../support/project.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { COMMANDS } from "./commands.js";
import { INVARIANTS, OF_IDENTITY } from "./invariants.js";
import { LOADS } from "./loads.js";
import { joinsStrangers } from "./model/decisions.js";
import { resolve } from "./model/ids.js";
import { emptyModel } from "./model/state.js";
import { observe } from "./observe.js";
import { configOf, createSources, insert } from "./sources.js";

export async function labelled(label: string, work: () => unknown) {
  try {
    await work();
  } catch (error) {
    error.message = `${label}: ${error.message}`;
    throw error;
  }
}

/**
 * Does to the model what the call did, and gives the counts that its result must have. Where a forget would join
 * strangers, nexus chooses whom to keep apart, and the model adopts those `separations`. A dry run does not tell them.
 */
function follow(model, { apply, newEpoch, keepIds }, result, actual = new Map(), separations?: string[]) {
  const earlier = model.quarantines;
  const isErasing = result.kind === "forget";
  apply(model);
  if (isErasing && joinsStrangers(model, model.mapping)) {
    if (!separations) return {};
    for (const pair of separations) model.apart.add(pair);
  }
  const counts = resolve(model, { runId: result.run_id, newEpoch, keepIds, isErasing, actual });
  return { ...counts, quarantined: model.quarantines - earlier };
}

/** One project and its model, taken through the same steps. */
class Player {
  seen;
  /** Loads wait for the next command, since a statement for each would be slow. */
  private readonly unsent = [];
  private consumer?: Consumer;

  constructor(
    private readonly project: Project,
    private readonly model,
    private readonly isQuick: boolean,
  ) {}

  async take(step) {
    if (step.kind in LOADS) return this.load(LOADS[step.kind].load(this.model, step));
    // With no rows there is no epoch to start.
    if (this.model.loads.length === 0) return;
    await insert(this.project, this.unsent.splice(0));
    const calls = COMMANDS[step.kind].plan(this.model, step);
    if (calls[0]?.isContradictory) await this.expectRefusal(calls[0], step.dryRun);
    else if (!step.dryRun) for (const call of calls) await this.commit(call);
    else if (calls[0] && this.seen) await this.rehearse(calls[0]);
  }

  private load(load) {
    if (!load?.rows.length) return;
    this.model.loads.push(load);
    this.unsent.push(load);
  }

  private async commit(call) {
    const { project, model, isQuick, seen: before } = this;
    const nexus = project.nexus();
    const result = await call.send(nexus, false);
    if (call.repeatable && !isQuick) expect((await call.send(nexus, false)).outcome, "a second run").toBe("noop");
    const seen = await observe(project, isQuick);
    const modelBefore = structuredClone(model);
    const counts = follow(model, call, result, seen.mapping, seen.decided?.apart);
    for (const [name, check] of Object.entries(isQuick ? OF_IDENTITY : INVARIANTS))
      await labelled(name, () => check({ model, modelBefore, seen, before, result, counts, project }));
    if (!isQuick) await (this.consumer ??= new Consumer(project)).follow();
    this.seen = seen;
  }

  private async expectRefusal(call, dryRun = false) {
    await expect(call.send(this.project.nexus(), dryRun)).rejects.toMatchObject({ code: "contradictory_decision" });
    expect(await observe(this.project, this.isQuick), "the tables after a refusal").toEqual(this.seen);
  }

  private async rehearse(call) {
    const result = await call.send(this.project.nexus(), true);
    expect(result, "a dry run's counts").toMatchObject({
      ...follow(structuredClone(this.model), call, result),
      run_id: null,
    });
    expect(await observe(this.project, this.isQuick), "the tables after a dry run").toEqual(this.seen);
  }
}

/**
 * Plays a history on an empty schema, holds every call against the model, and gives the last grouping.
 * `isQuick` checks only the mapping and the log, in half the time.
 */
export async function play(warehouse: TestWarehouse, { steps = [], ...settings }, { isQuick = false } = {}) {
  const project = await Project.create(warehouse, configOf(settings));
  try {
    await createSources(project);
    const player = new Player(project, emptyModel(settings.limit, settings.policy), isQuick);
    for (const [at, step] of steps.entries()) await labelled(`Step ${at + 1} (${step.kind})`, () => player.take(step));
    return groupsOf(player.seen?.mapping ?? new Map());
  } finally {
    await project.remove();
  }
}
