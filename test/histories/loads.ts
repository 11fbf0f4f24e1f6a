// The steps that put rows into a source. `fields` draws a step, and `load` gives its rows. Every field is optional.
import fc from "fast-check";
import { anyPick, onceIn, picked, several, usually } from "./draw.js";
import { LAST_DAY, LONG_SOURCES, MINUTE } from "./model/state.js";
import { identifierIn } from "./model/values.js";

const SPELLINGS = [(value) => value, (value) => value, (value) => ` ${value}\t`, (value) => value.toUpperCase()];

/** `spread` is how many values a type has: few make hubs and merges, and many make chains. */
const values = (spread: number) => {
  const numbered = (prefix: string, count: number) => fc.nat(count - 1).map((n) => `${prefix}${n}`);
  const orPlaceholder = (value) =>
    fc.oneof({ weight: 15, arbitrary: value }, { weight: 1, arbitrary: fc.constantFrom("", "NULL") });
  const email = fc
    .tuple(numbered("m", spread), fc.constantFrom(...SPELLINGS))
    .map(([name, spell]) => spell(`${name}@x.test`));
  return {
    device: orPlaceholder(numbered("d", Math.ceil(spread / 2))),
    user_id: orPlaceholder(numbered("u", spread)),
    email: orPlaceholder(email),
    // It sorts first by type and last by value, which tells the two orders apart.
    account: numbered("x", Math.ceil(spread / 2)),
    card: numbered("c", 3),
    order: numbered("o", spread),
  };
};

const anyDay = fc.nat(LAST_DAY);
const anyName = fc.constantFrom("Ada", "Bo", "Cy", "Di");

/** Minutes. The lookback is 60, so there are ties, stragglers, rows on its very edge and rows behind it. */
const timing = { after: fc.constantFrom(undefined, 10, 45, 600), late: onceIn(3, fc.constantFrom(20, 60, 61, 900)) };

/** Rows of `web` and `orders` get stamps of their own, since the docs leave open which of two equal ones wins. */
function stamped(model, { after = 0, late = 0 }, feed: string, rows) {
  model.clock += after * MINUTE;
  const stamp = () => model.clock - late * MINUTE + (LONG_SOURCES.includes(feed) ? 0 : ++model.serial);
  return { feed, rows: rows.map((row) => ({ ...row, stamp: stamp() })) };
}

/** `e3_0` is the first row of the third load. */
const numbered = (model, rows) => rows.map((row, at) => ({ event: `e${model.loads.length + 1}_${at}`, on: 0, ...row }));

const loadVisits = (model, { rows = [], ...step }) => stamped(model, step, "web", numbered(model, rows));

export const LOADS = {
  links: {
    weight: 4,
    fields(spread: number) {
      const { device, user_id, email, account } = values(spread);
      const typed = Object.entries({ device, user_id, email, account }).map(([type, value]) =>
        value.map((v: string) => `${type}:${v}`),
      );
      return {
        links: several(several(fc.oneof(...typed), 1, 3), 1, 4),
        days: usually(several(anyDay, 4, 4)),
        source: onceIn(3, fc.constant("app")),
        entity: onceIn(5, fc.constant("group")),
        // A named edge grows over several loads.
        edge: onceIn(3, fc.constantFrom("x", "y")),
        ...timing,
      };
    },
    load: (model, { links = [], days = [], source = "crm", entity, edge, ...step }) =>
      stamped(
        model,
        step,
        source,
        numbered(
          model,
          links.filter((link) => link.length > 0).map((link, at) => ({ link, entity, edge, on: days[at] ?? 0 })),
        ),
      ),
  },

  visits: {
    weight: 3,
    fields(spread: number) {
      const { device, user_id, email, card } = values(spread);
      const row = fc.record({
        device: onceIn(3, device),
        user_id: usually(user_id),
        email: onceIn(4, email),
        card: usually(card),
        name: onceIn(2, anyName),
        on: anyDay,
        until: onceIn(4, anyDay),
      });
      return { rows: several(row, 2, 8), ...timing };
    },
    load: loadVisits,
  },

  /** Two devices that change hands, with rows between the sign-ins that carry nothing stronger. */
  browsing: {
    weight: 3,
    fields(spread: number) {
      const { user_id, email, card } = values(spread);
      const row = fc.record({
        device: fc.constantFrom("d0", "d1"),
        user_id: onceIn(2, user_id),
        email: onceIn(5, email),
        card: onceIn(5, card),
        name: onceIn(2, anyName),
        on: anyDay,
      });
      return { rows: several(row, 2, 6), ...timing };
    },
    load: loadVisits,
  },

  orders: {
    weight: 3,
    fields(spread: number) {
      const { user_id, email, card, order } = values(spread);
      const row = fc.record({
        id: usually(order),
        seq: fc.constantFrom(-1, 2, 10),
        amount: fc.nat(2),
        user_id: onceIn(4, user_id),
        email: onceIn(4, email),
        card: usually(card),
        gone: onceIn(5),
        on: anyDay,
      });
      return { rows: several(row, 3, 12), ...timing };
    },
    load(model, { rows = [], ...step }) {
      const blank = { id: null, seq: 1, amount: 0, user_id: null, email: null, card: null, gone: false, on: 0 };
      return stamped(
        model,
        step,
        "orders",
        rows.map((row) => ({ ...blank, ...row })),
      );
    },
  },

  /** Somebody else had it first. An entity at its limit then loses an identifier, and may let a refused one in. */
  rival: {
    weight: 4,
    fields: (spread: number) => ({ pick: anyPick, user: values(spread).user_id, ...timing }),
    load(model, { pick, user = "rival", ...step }) {
      const full = model.refused.map(({ strong }) => model.mapping.get(strong));
      const held = [...model.mapping].filter(([key, id]) => full.includes(id) && /^person (?!user_id)/.test(key));
      const taken = picked(
        held.map(([key]) => identifierIn(key)),
        pick,
      );
      return taken && stamped(model, step, "crm", numbered(model, [{ link: [`user_id:${user}`, taken] }]));
    },
  },

  /** A link between two that are kept apart, from the source that may be trusted. */
  reunion: {
    weight: 2,
    fields: () => ({ pick: anyPick, on: anyDay, ...timing }),
    load(model, { pick, on = 0, ...step }) {
      const pair = picked([...model.apart], pick);
      return pair && stamped(model, step, "app", numbered(model, [{ link: pair.split(" "), on }]));
    },
  },

  again: {
    weight: 2,
    fields: () => ({ pick: anyPick, restamp: onceIn(2), ...timing }),
    load(model, { pick, restamp, ...step }) {
      const earlier = picked(model.loads, pick);
      return earlier && restamp ? stamped(model, step, earlier.feed, earlier.rows) : earlier;
    },
  },
};
