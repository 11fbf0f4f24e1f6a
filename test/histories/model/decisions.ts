// What a person can decide. A subject is an identifier, an event or QUARANTINED.
import { erase } from "./intake.js";
import { isSplit, lasting } from "./links.js";

export const QUARANTINED = "--quarantined";
export const identifierIn = (key: string) => key.slice(key.indexOf(" ") + 1);

function dropDecisionsOn(model, subject: string) {
  model.split.delete(subject);
  for (const key of model.quarantined)
    if ([QUARANTINED, identifierIn(key)].includes(subject)) model.quarantined.delete(key);
}

export function split(model, subject: string) {
  for (const one of subject === QUARANTINED ? [...model.quarantined].map(identifierIn) : [subject])
    model.split.add(one);
  for (const sighting of lasting(model.sightings)) sighting.refused ||= isSplit(model, sighting);
}

/** The edges that the decision touched are judged again. A quarantine that stays takes back no earlier link. */
export function lift(model, subject: string) {
  const isTouched = (sighting) =>
    subject === QUARANTINED
      ? sighting.refused && !isSplit(model, sighting)
      : [sighting.identifier, sighting.event].includes(subject);
  const edges = model.sightings.filter(isTouched).map(({ edge }) => edge);
  dropDecisionsOn(model, subject);
  model.forgotten.delete(subject);
  for (const sighting of lasting(model.sightings).filter(({ edge }) => edges.includes(edge)))
    sighting.refused &&= isSplit(model, sighting) || model.quarantined.has(sighting.key);
}

export function forget(model, identifier: string, wholeEntity = false) {
  const mapping = [...model.mapping];
  const ids = mapping.filter(([key]) => wholeEntity && identifierIn(key) === identifier).map(([, id]) => id);
  const others = mapping.filter(([key, id]) => ids.includes(id) && !model.quarantined.has(key));
  for (const target of [identifier, ...others.map(([key]) => identifierIn(key))]) {
    model.forgotten.add(target);
    dropDecisionsOn(model, target);
  }
  erase(model);
}
