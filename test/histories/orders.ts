// One set of rows and decisions, played in several orders and batchings. Each must end in the same grouping.
import fc from "fast-check";
import { expect } from "vitest";
import type { TestWarehouse } from "../support/warehouse.js";
import { onceIn, several } from "./draw.js";
import { anyPolicy } from "./generator.js";
import { LOADS } from "./loads.js";
import { contradicts } from "./model/decisions.js";
import { run } from "./model/intake.js";
import { grouping } from "./model/pairs.js";
import { emptyModel } from "./model/state.js";
import { play } from "./play.js";
import { ShrunkByRemoval } from "./shrink.js";

const ORDERS = 3;
const DECISIONS = { merge: "merges", "split pair": "apart" } as const;

/** The types share their values, and the days are few, so that every tie has to be broken. */
const anyIdentifier = fc
  .tuple(fc.constantFrom("user_id", "email", "device", "account"), fc.noBias(fc.nat(11)))
  .map(([type, n]) => `${type}:v${n}@x.test`);

/** `places` has its place in each order. */
const placed = (fields) =>
  fc.record({ ...fields, on: fc.nat(2), places: several(fc.noBias(fc.nat(999)), ORDERS, ORDERS) });

const anyRow = placed({
  link: several(anyIdentifier, 1, 3),
  source: onceIn(8, fc.constant("app")),
  entity: onceIn(8, fc.constant("group")),
  edge: onceIn(3, fc.constantFrom("a", "b", "c", "d", "e", "f")),
});

/** A decision comes with a row that carries its two identifiers, so that they are known when it is made. */
const anyDecision = placed({
  kind: fc.constantFrom(...Object.keys(DECISIONS)),
  link: fc.uniqueArray(anyIdentifier, { minLength: 2, maxLength: 2 }),
});

export const anyRowsInOrders = new ShrunkByRemoval(
  fc.record({
    policy: anyPolicy.filter(({ perEntity }) => perEntity !== undefined),
    rows: fc.tuple(several(anyRow, 40, 50), several(anyDecision, 1, 2)).map((rows) => rows.flat()),
    orders: several(
      fc.record({ batches: fc.integer({ min: 2, max: 4 }), refreshAt: onceIn(3, fc.nat(3)) }),
      ORDERS,
      ORDERS,
    ),
  }),
);

const loadOf = ({ link = [], on = 0, source, entity, edge }) => ({
  kind: "links",
  links: [link],
  days: [on],
  source,
  entity,
  edge,
});
const pairOf = ({ link }) => link.toSorted().join(" ");

/** The model's grouping of all rows at once, and the decisions that stand. No fewer rows can contradict those. */
function allAtOnce(policy, rows) {
  const model = emptyModel(undefined, policy);
  for (const row of rows) model.loads.push(LOADS.links.load(model, loadOf(row)));
  run(model, {});
  const decisions = [];
  for (const row of rows.filter(({ kind, link }) => kind && link?.length === 2)) {
    if (contradicts(model, DECISIONS[row.kind], pairOf(row))) continue;
    model[DECISIONS[row.kind]].add(pairOf(row));
    decisions.push(row);
  }
  return { groups: grouping(model).groups, decisions };
}

function stepsOf(rows, decisions, { batches = 1, refreshAt }, nth: number) {
  const ordered = rows.toSorted((a, b) => (a.places?.[nth] ?? 0) - (b.places?.[nth] ?? 0));
  return Array.from({ length: batches }, (_, batch) => {
    const arriving = ordered.filter((_, at) => Math.floor((at * batches) / rows.length) === batch);
    return [
      ...arriving.map(loadOf),
      batch > 0 && batch === refreshAt ? { kind: "refresh", keepIds: true } : { kind: "run" },
      ...arriving
        .filter((row) => decisions.includes(row))
        .map((row) => ({ kind: row.kind, pick: pairOf(row), among: "all" })),
    ];
  }).flat();
}

export async function playInOrders(warehouse: TestWarehouse, { policy, rows = [], orders = [] }) {
  const { groups, decisions } = allAtOnce(policy, rows);
  for (const [nth, order] of orders.entries()) {
    const ending = await play(warehouse, { policy, steps: stepsOf(rows, decisions, order, nth) }, { isQuick: true });
    expect(ending, `the grouping after order ${nth + 1}`).toEqual(groups);
  }
}
