// Events, who took part in them, and each entity's name.
import { lasting, linkedBy } from "./links.js";
import { distinct, firstOfEach } from "./state.js";

export const events = (model) =>
  distinct([...model.events, ...model.sightings].filter(({ isErased }) => !isErased).map(({ event }) => event));

/** `[event, entity]`. An identifier that links nothing counts only where its link has, and had, no other. */
export const participants = (model) =>
  firstOfEach(
    lasting(model.sightings)
      .filter(({ refused, link, lostHolder }) => !refused || (linkedBy(model, link).length === 0 && !lostHolder))
      .map(({ event, key }) => [event, model.mapping.get(key)]),
  );

/** The entity of a wide row, unless nothing in it links. */
export const entityOfRow = (model, event: string) => model.mapping.get(linkedBy(model, `${event} person`)[0]?.key);

/** `[entity, name]`: the latest by business time, then by stamp. */
export const names = (model) =>
  firstOfEach(
    model.traits
      .filter(({ isErased }) => !isErased)
      .toSorted((a, b) => b.on - a.on || b.stamp - a.stamp)
      .map(({ event, name }) => [entityOfRow(model, event), name])
      .filter(([entity]) => entity),
    ([entity]) => entity,
  );
