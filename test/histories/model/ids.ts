// Which id each group gets, and the log rows and counts that follow.
import { byCodePoint, byTypeThenValue, membersOf, mintFor } from "../../support/model.js";
import { grouping, nameOf } from "./pairs.js";
import { distinct, forgottenIn } from "./state.js";
import { byStrength, rankOf } from "./strength.js";
import { identifierIn } from "./values.js";

/** The group that an earlier id picks: that of its strongest identifier, or with none listed, that of most of them. */
function claimOf(model, id: string, members: string[], after: string[][]) {
  const since = (key: string) => model.log.find((row) => row.key === key && row.id === id).runId;
  const [strongest] = after
    .flat()
    .filter((key) => members.includes(key))
    .sort((a, b) => rankOf(model, a) - rankOf(model, b) || since(a) - since(b) || byStrength(model, a, b));
  if (!strongest) return [];
  const parts = after
    .map((group) => ({ group, share: group.filter((key) => members.includes(key)) }))
    .filter(({ share }) => share.length > 0)
    .sort((a, b) => b.share.length - a.share.length || byTypeThenValue(a.share[0], b.share[0]));
  const rank = rankOf(model, strongest);
  const heir = rank < model.priority.length ? parts.find(({ share }) => share.includes(strongest)) : parts[0];
  const size = model.priority.length > 0 ? members.length : heir.share.length;
  return [{ id, group: heir.group, size, lostItsBest: members.some((key) => rankOf(model, key) < rank) }];
}

/** In the order in which a group that several ids pick prefers them. */
const claimsOf = (model, before: Map<string, string>, after: string[][]) =>
  [...membersOf(before)]
    .flatMap(([id, members]) => claimOf(model, id, members, after))
    .sort((a, b) => Number(a.lostItsBest) - Number(b.lostItsBest) || b.size - a.size || byCodePoint(a.id, b.id));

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

function reasonFor(key: string, previous: string | null, claims, isErasing: boolean) {
  const pickers = claims.filter(({ group }) => group.includes(key)).map(({ id }) => id);
  if (previous) return pickers.includes(previous) && !isErasing ? "repointed" : "split";
  return pickers.length > 0 ? "accreted" : "born";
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
export function resolve(model, { runId, newEpoch = false, keepIds = false, isErasing = false, actual }) {
  const before: Map<string, string> = model.mapping;
  const earlierIds = new Set(before.values());
  const { groups: after, refused } = grouping(model);
  const claims = claimsOf(model, newEpoch && !keepIds ? new Map() : before, after);
  const taken = new Set<string>(newEpoch ? (keepIds ? earlierIds : []) : model.issued);
  model.mapping = new Map();
  for (const group of after) {
    const id = claims.find((claim) => claim.group === group)?.id ?? newId(group, taken, actual);
    taken.add(id);
    for (const key of group) model.mapping.set(key, id);
  }
  model.issued = newEpoch ? new Set(model.mapping.values()) : taken;
  model.epoch += Number(newEpoch);

  const rows = distinct([...model.mapping.keys(), ...before.keys()]).flatMap((key) => {
    const [previous = null, id = null] = [before.get(key), model.mapping.get(key)];
    if (newEpoch && !id) return { key, id, previous, reason: "withdrawn" };
    if (newEpoch) return { key, id, previous: previous === id ? null : previous, reason: "full_resolution" };
    return previous === id
      ? []
      : { key, id, previous, reason: id ? reasonFor(key, previous, claims, isErasing) : "removed" };
  });
  model.log.push(...rows.map((row) => ({ ...row, runId, epoch: model.epoch })));
  for (const row of model.log)
    if (forgottenIn(model).includes(identifierIn(row.key))) row.key = row.key.replace(/:.*/, ":null");
  const known = newEpoch ? [] : model.refused.map(nameOf);
  model.refused = refused;
  return { ...countsOf(rows, model.mapping), refused: refused.filter((pair) => !known.includes(nameOf(pair))).length };
}
