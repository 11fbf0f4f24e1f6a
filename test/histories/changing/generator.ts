// Histories of rows that change: updates, deletions, returns, and runs that are undone.
import fc from "fast-check";
import { anyPick, onceIn, several, usually } from "../draw.js";
import { anyPolicy } from "../generator.js";
import { ShrunkByRemoval } from "../shrink.js";

const among = (prefix: string, count: number) => fc.nat(count - 1).map((number) => `${prefix}${number}`);
const [user, device] = [among("u", 5), among("d", 4)];
/** Each is one edit from the next. */
export const NAMES = ["anna", "anne", "arne"];
const person = { name: usually(fc.constantFrom(...NAMES)), born: usually(among("y", 2)) };
const email = among("e", 5).map((local) => `${local}@x.test`);
const card = onceIn(4, among("c", 2));
const step = (kind: string, fields = {}) => fc.record({ kind: fc.constant(kind), ...fields });

const contact = among("k", 5);
const anyLoad = fc.oneof(
  {
    weight: 5,
    arbitrary: step("update", {
      id: contact,
      user_id: onceIn(2, user),
      email: usually(email),
      card,
      ...person,
    }),
  },
  { weight: 2, arbitrary: step("delete", { id: contact }) },
  { weight: 2, arbitrary: step("return", { id: contact, pick: anyPick }) },
  {
    weight: 3,
    arbitrary: step("visit", {
      device,
      user_id: onceIn(2, user),
      email: onceIn(3, email),
      card,
      ...person,
    }),
  },
  { weight: 2, arbitrary: step("order", { id: among("o", 3), email, card, gone: onceIn(5) }) },
);

const loads = several(anyLoad, 1, 4);
const anyStep = fc.oneof(
  { weight: 6, arbitrary: step("run", { loads }) },
  { weight: 3, arbitrary: step("runAndUndo", { loads }) },
  { weight: 2, arbitrary: step("undo", { pick: anyPick }) },
  { weight: 1, arbitrary: step("purge", { id: contact }) },
  { weight: 1, arbitrary: step("refresh") },
);

const drawn = fc.record({
  policy: onceIn(2, anyPolicy),
  keepsLinks: onceIn(4),
  hasRevision: onceIn(2),
  pick: onceIn(2, fc.constantFrom("earliest", "most_frequent")),
  /** The `max_group` of a match rule, if there is one. */
  matchesUpTo: usually(fc.constantFrom(3, 5, 1000)),
  /** Whether a contact's new row takes the place of its last one in the source. */
  overwrites: onceIn(2),
  steps: fc.tuple(step("run", { loads: several(anyLoad, 5, 8) }), several(anyStep, 5, 8)).map((steps) => steps.flat()),
});

export const anyChangingHistory = new ShrunkByRemoval(drawn.map((history) => JSON.parse(JSON.stringify(history))));
