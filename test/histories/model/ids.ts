// Which id each group gets, and the log rows and counts that follow.
import { byCodePoint, byTypeThenValue, membersOf, mintFor } from "../../support/model.js";
import { identifierIn } from "./decisions.js";
import { groups } from "./links.js";
import { distinct, forgottenIn } from "./state.js";

/** Each earlier id picks the group with most of its identifiers, and a group that several pick takes the largest share. */
function inheritedIds(before: Map<string, string>, after: string[][]) {
  const claims = [...membersOf(before)].flatMap(([id, members]) =>
    after
      .map((group) => ({ id, group, share: group.filter((key) => members.includes(key)) }))
      .filter(({ share }) => share.length > 0)
      .sort((a, b) => b.share.length - a.share.length || byTypeThenValue(a.share[0], b.share[0]))
      .slice(0, 1),
  );
  claims.sort((a, b) => b.share.length - a.share.length || byCodePoint(a.id, b.id));
  return new Map(after.map((group) => [group, claims.find((claim) => claim.group === group)?.id]));
}

/**
 * Where the formula's id is taken, any unused one of the right shape will do, so the model adopts the one in `actual`.
 * Otherwise it keeps a stand-in, which no real id equals.
 */
function newId([smallest]: string[], taken: Set<string>, actual: Map<string, string>) {
  const wanted = mintFor(smallest);
  if (!taken.has(wanted)) return wanted;
  const given = actual.get(smallest) ?? "";
  const suits = new RegExp(`^${wanted.split("_")[0]}_[0-9a-f]{32}$`).test(given) && !taken.has(given);
  return suits ? given : `an unused id for ${smallest} (${taken.size})`;
}

function reasonFor(previous: string | undefined, id: string, before: Set<string>) {
  if (previous) return before.has(id) ? "repointed" : "split";
  return before.has(id) ? "accreted" : "born";
}

function countsOf(rows, mapping: Map<string, string>) {
  const having = (...reasons: string[]) => rows.filter(({ reason }) => reasons.includes(reason));
  return {
    born: distinct(having("born", "full_resolution").map(({ id }) => id)).length,
    accreted: having("accreted").length,
    merged: distinct(having("repointed").map(({ previous }) => previous)).length,
    repointed: having("repointed").length,
    split: distinct(having("split").map(({ id }) => id)).length,
    removed: having("removed").length,
    identifiers: mapping.size,
    entities: new Set(mapping.values()).size,
  };
}

/** Brings the mapping and the log up to date with the links, and gives the counts of that run. */
export function resolve(model, { runId, newEpoch = false, keepIds = false, actual }) {
  const before: Map<string, string> = model.mapping;
  const earlierIds = new Set(before.values());
  const after = groups(model);
  const inherited = inheritedIds(newEpoch && !keepIds ? new Map() : before, after);
  const taken = new Set<string>(newEpoch ? (keepIds ? earlierIds : []) : model.issued);
  model.mapping = new Map();
  for (const group of after) {
    const id = inherited.get(group) ?? newId(group, taken, actual);
    taken.add(id);
    for (const key of group) model.mapping.set(key, id);
  }
  model.issued = newEpoch ? new Set(model.mapping.values()) : taken;
  model.epoch += Number(newEpoch);

  const rows = distinct([...model.mapping.keys(), ...(newEpoch ? [] : before.keys())]).flatMap((key) => {
    const [previous = null, id = null] = [before.get(key), model.mapping.get(key)];
    if (newEpoch) return { key, id, previous: previous === id ? null : previous, reason: "full_resolution" };
    return previous === id ? [] : { key, id, previous, reason: id ? reasonFor(previous, id, earlierIds) : "removed" };
  });
  model.log.push(...rows.map((row) => ({ ...row, runId, epoch: model.epoch })));
  for (const row of model.log)
    if (forgottenIn(model).includes(identifierIn(row.key))) row.key = row.key.replace(/:.*/, ":null");
  return countsOf(rows, model.mapping);
}
