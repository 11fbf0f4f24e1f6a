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

/** With no `priority`, the limited types rank in the order in which they stand here. */
export const anyPolicy = fc.record({
  priority: fc.constantFrom(
    undefined,
    ["user_id"],
    ["user_id", "email"],
    ["email", "user_id", "device"],
    ["user_id", "account", "email", "device"],
  ),
  perEntity: fc.constantFrom(
    undefined,
    { user_id: 1 },
    { user_id: 2 },
    { user_id: 1, email: 2 },
    { email: 1, account: 1, user_id: 1 },
    { user_id: 2, email: 3, device: 2 },
  ),
  trusted: onceIn(2, fc.constantFrom("app", "app", "app", "web")),
  window: fc.constantFrom(undefined, 1, 2),
});

const drawn = fc.record({
  policy: fc.option(anyPolicy, { nil: undefined, freq: 6 }),
  limit: onceIn(2, fc.constantFrom(3, { user_id: 1 })),
  depth: fc.constantFrom(undefined, 1, 2),
  steps: fc.constantFrom(6, 12, 24).chain(anySteps),
});

/** A history is JSON, so that a failing one can be pasted into written.ts. */
export const anyHistory = new ShrunkByRemoval(drawn.map((history) => JSON.parse(JSON.stringify(history))));
