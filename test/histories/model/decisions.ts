// What a person can decide. A subject is an identifier, an event, QUARANTINED, or two identifiers as `A B`.
import { keyOf } from "../../support/model.js";
import { erased } from "./erasure.js";
import { isSplit, judge, lasting } from "./links.js";
import { grouping } from "./pairs.js";
import { identifierIn, typeOf } from "./values.js";

export const QUARANTINED = "--quarantined";

export const isMerged = (model, identifier: string) =>
  [...model.merges].some((pair) => pair.split(" ").includes(identifier));

/** Whether adding the pair to `merges` or `apart` goes against an earlier decision or a trusted link. */
export function contradicts(model, kind: "merges" | "apart", pair: string) {
  if (model[kind].has(pair)) return false;
  if (model.merges.has(pair) || model.apart.has(pair)) return true;
  if (kind === "merges" && pair.split(" ").some((identifier) => model.split.has(identifier))) return true;
  const after = grouping({ ...model, [kind]: new Set([...model[kind], pair]) });
  return after.overruled.length > grouping(model).overruled.length;
}

export function liftPair(model, pair: string) {
  model.merges.delete(pair);
  model.apart.delete(pair);
  model.hasErasedPairs = false;
}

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

/** The edges that the decision touched are judged again, under the limit. A quarantine takes back no earlier link. */
export function lift(model, subject: string) {
  const isTouched = (sighting) =>
    subject === QUARANTINED
      ? sighting.refused && !isSplit(model, sighting)
      : [sighting.identifier, sighting.event].includes(subject);
  const edges = model.sightings.filter(isTouched).map(({ edge }) => edge);
  dropDecisionsOn(model, subject);
  model.requests = model.requests
    .filter(({ named }) => named !== subject)
    .map((request) => ({ ...request, goes: request.goes.filter((identifier) => identifier !== subject) }));
  const arriving = lasting(model.sightings).filter(({ edge, refused }) => refused && edges.includes(edge));
  judge(model, arriving);
}

/** The mapping keys of the identifier's entity: its person, if it has one. */
function entityOf(model, identifier: string): string[] {
  const id = model.mapping.get(keyOf("person", identifier)) ?? model.mapping.get(keyOf("group", identifier));
  return [...model.mapping].filter(([, other]) => other === id).map(([key]) => key);
}

export function forget(model, named: string, wholeEntity = false) {
  const members = entityOf(model, named);
  const others = members.filter((key) => identifierIn(key) !== named);
  const accountType = model.priority[0] ?? "user_id";
  const isAccount = (key: string) => typeOf(identifierIn(key)) === accountType;
  const isPersonal = (key: string) => isHers(key) && (isAccount(key) || key.includes("@"));
  const isHers = (key: string) => members.map(identifierIn).includes(identifierIn(key));
  const contested = model.refused
    .filter(({ strong, weak }) => (isHers(strong) || isHers(weak)) && !isPersonal(weak))
    .map(({ weak }) => weak);
  const shared = [...others.filter((key) => model.quarantined.has(key)), ...contested]
    .map(identifierIn)
    .filter((identifier) => identifier !== named);
  const own = others.map(identifierIn).filter((identifier) => !shared.includes(identifier));
  const isOnePerson = members.filter(isAccount).length < 2;
  const request = {
    named,
    goes: wholeEntity ? [named, ...own] : [named],
    shared,
    stays: wholeEntity ? shared : [...own, ...shared],
    takesTraits: wholeEntity || (isOnePerson && (named.includes("@") || typeOf(named) === accountType)),
  };
  model.requests.push(request);
  Object.assign(
    model,
    erased(model, { ...model, requests: [request] }, (sighting) => !sighting.refused || isSplit(model, sighting)),
  );
  for (const target of request.goes) dropDecisionsOn(model, target);
  for (const pair of [...model.merges, ...model.apart]) {
    if (!pair.split(" ").some((identifier) => request.goes.includes(identifier))) continue;
    liftPair(model, pair);
    // Her rows on what she shared must not pass to others now that the last decision has gone with her.
    model.hasErasedPairs = true;
  }
}

/** Whether the last forget brings two entities of the earlier mapping together, other than by what she shared. */
export function joinsStrangers(model, earlier: Map<string, string>) {
  const { goes, shared } = model.requests.at(-1);
  const hers = [...earlier].filter(([key]) => goes.includes(identifierIn(key))).map(([, id]) => id);
  const isFree = (key: string) => shared.includes(identifierIn(key)) && hers.includes(earlier.get(key));
  const origins = (group: string[]) => new Set(group.filter((key) => !isFree(key)).map((key) => earlier.get(key)));
  return grouping(model).groups.some((group) => origins(group).size > 1);
}
