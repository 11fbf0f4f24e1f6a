// Events, who took part in them, and each entity's name.
import { attribution } from "./attribution.js";
import { lasting, linkedBy } from "./links.js";
import { distinct, firstOfEach } from "./state.js";

export const events = (model) =>
  distinct([...model.events, ...model.sightings].filter(({ isErased }) => !isErased).map(({ event }) => event));

/** `[event, entity, by]`. An identifier that links nothing counts only where its link has, and had, no other. */
export function participants(model) {
  const owners = attribution(model);
  const rows = lasting(model.sightings).flatMap(({ event, key, link, refused, lost }) => {
    if (!refused) return { event, ...owners.get(link) };
    return linkedBy(model, link).length + lost.length > 0 ? [] : { event, entity: model.mapping.get(key), by: "own" };
  });
  return firstOfEach(rows.filter(({ entity }) => entity).map(({ event, entity, by }) => [event, entity, by]));
}

/** `[entity, name]`: the latest by business time, then by stamp. */
export function names(model) {
  const owners = attribution(model);
  return firstOfEach(
    model.traits
      .filter(({ isErased }) => !isErased)
      .toSorted((a, b) => b.on - a.on || b.stamp - a.stamp)
      .map(({ event, name }) => [owners.get(`${event} person`)?.entity, name])
      .filter(([entity]) => entity),
    ([entity]) => entity,
  );
}
