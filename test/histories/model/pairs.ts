// The rule in its plain form: sort the distinct pairs, and take them one by one.
import { byTypeThenValue, groupsOf, keyOf } from "../../support/model.js";
import { lasting } from "./links.js";
import { distinct, ENTITY_TYPES, firstOfEach } from "./state.js";
import { earliest, linksOf, rankOf } from "./strength.js";
import { identifierIn, typeOf } from "./values.js";

export const nameOf = ({ strong, weak }) => `${strong} ${weak}`;

function pairsInOrder(model) {
  const pairs = linksOf(model).flatMap(({ rows, head, others, isTrusted }) => {
    const since = (member: string) => earliest(rows.filter(({ key }) => key === member));
    return others.map((weak) => ({ strong: head, weak, isTrusted, on: Math.max(since(head), since(weak)) }));
  });
  pairs.sort(
    (a, b) =>
      b.isTrusted - a.isTrusted ||
      rankOf(model, a.strong) - rankOf(model, b.strong) ||
      rankOf(model, a.weak) - rankOf(model, b.weak) ||
      a.on - b.on ||
      byTypeThenValue(a.strong, b.strong) ||
      byTypeThenValue(a.weak, b.weak),
  );
  return firstOfEach(pairs, nameOf);
}

/** The two keys of each decision, in every entity type that has both. */
const inForce = (decisions: Set<string>, keys: string[]) =>
  [...decisions]
    .flatMap((pair) => ENTITY_TYPES.map((type) => pair.split(" ").map((identifier) => keyOf(type, identifier))))
    .filter((ends) => ends.every((key) => keys.includes(key)));

/** The `groups`, the `refused` pairs, and those to be kept apart that are together all the same (`overruled`). */
export function grouping(model) {
  const keys = distinct<string>(lasting(model.sightings).map(({ key }) => key));
  const apart = inForce(model.apart, keys);
  const limits = [
    ...Object.entries<number>(model.perEntity).map(([type, most]) => ({
      counts: (key: string) => typeOf(identifierIn(key)) === type,
      most,
    })),
    ...apart.map((ends) => ({ counts: (key: string) => ends.includes(key), most: 1 })),
  ];

  const entityOf = new Map(keys.map((key) => [key, key]));
  const membersWith = (key: string) => keys.filter((other) => entityOf.get(other) === entityOf.get(key));
  const areTogether = ([a, b]: string[]) => entityOf.get(a) === entityOf.get(b);
  function join([a, b]: string[]) {
    for (const key of membersWith(b)) entityOf.set(key, entityOf.get(a));
  }
  const areTooMany = (ends: string[]) =>
    limits.some(({ counts, most }) => {
      const [here, there] = ends.map((end) => membersWith(end).filter(counts).length);
      return here > 0 && there > 0 && here + there > most;
    });

  for (const ends of inForce(model.merges, keys)) join(ends);
  const refused = [];
  for (const pair of pairsInOrder(model)) {
    const ends = [pair.strong, pair.weak];
    if (pair.isTrusted || areTogether(ends) || !areTooMany(ends)) join(ends);
    else refused.push(pair);
  }
  return { groups: groupsOf(entityOf), refused, overruled: apart.filter(areTogether).map(String) };
}
