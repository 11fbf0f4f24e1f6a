// Who held a card when, and which version of each order is served to whom.
import { keyOf } from "../../support/model.js";
import { linkedBy } from "./links.js";
import { byStamp, distinct, LAST_DAY } from "./state.js";
import { byStrength } from "./strength.js";
import { clean, isTemporal, ORDER_MATCHES } from "./values.js";

/** Stands for a holder who has been forgotten or split off. */
const NOBODY = "nobody";

function holderOf(model, { event, link, lost }) {
  const hadOne =
    lost.length > 0 || model.sightings.some((other) => other.link === link && model.split.has(other.identifier));
  const [head] = linkedBy(model, link).sort((a, b) => byStrength(model, a.key, b.key));
  return model.mapping.get(head?.key) ?? (hadOne && !model.split.has(event) ? NOBODY : undefined);
}

/** Asks about one day at a time, where the product works with windows. */
function holdersOn(model, day: number, card: string) {
  const assignments = model.sightings
    .filter(({ identifier }) => identifier === card)
    .map((sighting) => ({ ...sighting, holder: holderOf(model, sighting) }))
    .filter(({ holder }) => holder)
    .sort(byStamp);
  const standing = assignments
    .filter((row) => assignments.findLast(({ holder, on }) => holder === row.holder && on === row.on) === row)
    .filter(({ on, until }) => until === null || until > on);
  const inForce = standing.filter(
    ({ holder, on, until }) =>
      on <= day &&
      day < (until ?? Number.POSITIVE_INFINITY) &&
      !standing.some((next) => next.holder !== holder && on < next.on && next.on <= day),
  );
  return distinct(inForce.map(({ holder }) => holder));
}

export function validity(model) {
  const windows = [];
  for (const card of distinct<string>(model.sightings.map(({ identifier }) => identifier)).filter(isTemporal)) {
    for (let day = 0; day <= LAST_DAY; day++) {
      for (const holder of holdersOn(model, day, card)) {
        const to = day === LAST_DAY ? null : day + 1;
        const open = windows.find((window) => window.card === card && window.holder === holder && window.to === day);
        if (open) open.to = to;
        else windows.push({ card, holder, from: day, to });
      }
    }
  }
  return windows.filter(({ holder }) => holder !== NOBODY);
}

function match(model, order) {
  for (const type of ORDER_MATCHES) {
    const identifier = clean(type, order[type]);
    if (!identifier) continue;
    const found = isTemporal(identifier)
      ? holdersOn(model, order.on, identifier)
      : [model.mapping.get(keyOf("person", identifier))];
    if (found.length === 1 && found[0] && found[0] !== NOBODY) return { entity: found[0], by: type };
  }
  return { entity: null, by: null };
}

export function orders(model) {
  const versions = model.orders.toSorted(byStamp);
  const rivals = (row) => versions.filter(({ id, seq }) => id === row.id && seq === row.seq);
  // A deletion beats the live rows of its revision, unless they came later. Neither is a conflict.
  const isBeaten = (row) => !row.gone && rivals(row).some(({ gone, lastStamp }) => gone && lastStamp >= row.lastStamp);
  const accepted = versions.filter(
    (row) =>
      row.id !== null &&
      (row.gone || isBeaten(row) || rivals(row).find((other) => !other.gone && !isBeaten(other)) === row),
  );
  const served = accepted
    .filter((row) => !row.gone && !isBeaten(row) && !accepted.some(({ id, seq }) => id === row.id && seq > row.seq))
    .map((row) => ({ ...row, ...match(model, row) }));
  const rejected = versions
    .filter((row) => !accepted.includes(row))
    .map((row) => ({ ...row, reason: row.id === null ? "null_key" : "revision_conflict" }));
  return { served, rejected };
}
