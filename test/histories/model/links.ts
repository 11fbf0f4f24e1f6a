// Which sightings link.
import { distinct } from "./state.js";
import { isTemporal, typeOf } from "./values.js";

export const isSplit = (model, { identifier, event }) => model.split.has(identifier) || model.split.has(event);
export const lasting = (sightings) => sightings.filter(({ identifier }) => !isTemporal(identifier));

/** The sightings that do link, of one link. */
export const linkedBy = (model, link: string) =>
  lasting(model.sightings).filter((sighting) => sighting.link === link && !sighting.refused);

function isOverLimit({ limit }, key: string, sightings) {
  const links = sightings.filter((sighting) => sighting.key === key).map(({ link }) => link);
  const neighbours = sightings.filter((other) => links.includes(other.link) && other.key !== key);
  const count = (found) => distinct(found.map(({ identifier }) => identifier)).length;
  if (typeof limit === "number") return count(neighbours) > limit;
  return Object.entries(limit ?? {}).some(
    ([type, most]) => count(neighbours.filter(({ identifier }) => typeOf(identifier) === type)) > Number(most),
  );
}

/** Only the devices of an edge that grows are looked at, so one that was let out stays out until then. */
function quarantine(model, fresh) {
  const counting = (sightings) => lasting(sightings).filter((sighting) => !isSplit(model, sighting));
  const all = counting([...model.sightings, ...fresh]);
  const growing = counting(fresh).map(({ edge }) => edge);
  const before = model.quarantined.size;
  for (const { identifier, key, edge } of all)
    if (typeOf(identifier) === "device" && growing.includes(edge) && isOverLimit(model, key, all))
      model.quarantined.add(key);
  model.quarantines += model.quarantined.size - before;
}

/** Settles which of some arriving sightings link. Earlier links stay, but no newcomer reaches a quarantined identifier through them. */
export function judge(model, arriving) {
  quarantine(model, arriving);
  const isQuarantined = ({ key }) => model.quarantined.has(key);
  const stored = new Map<string, any[]>(arriving.map(({ link }) => [link, linkedBy(model, link)]));
  for (const sighting of lasting(arriving)) {
    const earlier = stored.get(sighting.link);
    const areAllQuarantined = earlier.every(isQuarantined);
    const holdEachOther = distinct(earlier.map(({ key }) => key)).length > 1;
    sighting.refused = isSplit(model, sighting) || isQuarantined(sighting) || (areAllQuarantined && holdEachOther);
    if (areAllQuarantined && !sighting.refused) for (const alone of earlier) alone.refused = true;
  }
}

export function admit(model, fresh) {
  judge(model, fresh);
  model.sightings.push(...fresh);
}
