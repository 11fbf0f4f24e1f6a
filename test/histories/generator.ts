import fc from "fast-check";
import { COMMANDS } from "./commands.js";
import { onceIn, several } from "./draw.js";
import { LOADS } from "./loads.js";
import { ShrunkByRemoval } from "./shrink.js";

const anyStep = (kinds, spread: number, shared = {}) =>
  fc.oneof(
    ...Object.entries<any>(kinds).map(([kind, { weight, fields }]) => ({
      weight,
      arbitrary: fc.record({ kind: fc.constant(kind), ...fields(spread), ...shared }),
    })),
  );

function anySteps(spread: number) {
  const load = anyStep(LOADS, spread);
  const round = fc.tuple(several(load, 0, 3), anyStep(COMMANDS, spread, { dryRun: onceIn(8) }));
  return fc
    .tuple(several(load, 3, 5), fc.constant({ kind: "run" }), several(round, 8, 12))
    .map((steps) => steps.flat(3));
}

const drawn = fc.record({
  limit: fc.constantFrom(undefined, 3, { user_id: 1 }),
  depth: fc.constantFrom(undefined, 1, 2),
  steps: fc.constantFrom(6, 12, 24).chain(anySteps),
});

/** A history is JSON, so that a failing one can be pasted into written.ts. */
export const anyHistory = new ShrunkByRemoval(drawn.map((history) => JSON.parse(JSON.stringify(history))));
