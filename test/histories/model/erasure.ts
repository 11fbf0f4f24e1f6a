import { rankOf } from "./strength.js";
import { clean, isTemporal, isWeak, ORDER_MATCHES } from "./values.js";

// What some forgets leave of rows: the stored ones when a forget runs, and later each batch.

/** Whether the row with these identifiers was the forgotten person's, so that what it said of them goes. */
function isTheirs(identifiers: string[], requests) {
  const gone = identifiers.filter((identifier) => requests.some(({ goes }) => goes.includes(identifier)));
  const left = identifiers.filter((identifier) => !gone.includes(identifier) && !isTemporal(identifier));
  const has = (wanted: string[]) => identifiers.some((identifier) => wanted.includes(identifier));
  return (
    (gone.length > 0 && left.length === 0) ||
    (!gone.every(isWeak) && left.every(isWeak)) ||
    requests.some(({ goes, stays, takesTraits }) => takesTraits && has(goes) && has(stays))
  );
}

/** An order that carries a forgotten value `isScrubbed`. The invariants ask only that it stays, and harms nobody. */
export function erased({ sightings, events, traits, orders }, model, wasHolder = (_sighting) => true) {
  const { requests } = model;
  const isForgotten = (identifier) => requests.some(({ goes }) => goes.includes(identifier));
  const carriedBy = ({ event }) =>
    sightings.filter((sighting) => sighting.event === event).map(({ identifier }) => identifier);
  const holders = sightings.filter(
    (sighting) => isForgotten(sighting.identifier) && !isTemporal(sighting.identifier) && wasHolder(sighting),
  );
  // A shared identifier does not inherit the link of a forgotten one that was at least as strong.
  const isDisowned = ({ identifier, key, link }) =>
    requests.some(
      ({ goes, shared }) =>
        shared.includes(identifier) &&
        sightings.some(
          (row) => row.link === link && goes.includes(row.identifier) && rankOf(model, row.key) <= rankOf(model, key),
        ),
    );
  const withLosses = (row) => ({
    ...row,
    isDisowned: row.isDisowned || isDisowned(row),
    lost: [...row.lost, ...holders.filter(({ link }) => link === row.link).map(({ key }) => key)],
  });
  const marked = (rows, flag: string, test) => rows.map((row) => ({ ...row, [flag]: row[flag] || test(row) }));
  return {
    sightings: sightings.filter(({ identifier }) => !isForgotten(identifier)).map(withLosses),
    events: marked(events, "isErased", (event) => carriedBy(event).length > 0 && carriedBy(event).every(isForgotten)),
    traits: marked(traits, "isErased", (trait) => isTheirs(carriedBy(trait), requests)),
    orders: marked(orders, "isScrubbed", (order) =>
      ORDER_MATCHES.some((type) => isForgotten(clean(type, order[type]))),
    ),
  };
}
