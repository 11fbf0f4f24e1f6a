import { createHash } from "node:crypto";

// The independent answer: the contract's rules in memory, sharing no code with the product.

/** `person email:ada@example.com` */
export const keyOf = (entityType: string, identifier: string) => `${entityType} ${identifier}`;
const partsOf = (key: string) => (/^(.*?) (.*?):(.*)$/s.exec(key) ?? []).slice(1);

export const byCodePoint = (a: string, b: string) => Buffer.compare(Buffer.from(a), Buffer.from(b));
export const byTypeThenValue = (a: string, b: string) => byCodePoint(partsOf(a).join("\0"), partsOf(b).join("\0"));

/** The id of an entity whose smallest identifier this is. */
export function mint(identifier: string, entityType = "person") {
  const prefix = { person: "per", group: "grp" }[entityType] ?? entityType;
  return `${prefix}_${createHash("md5").update(identifier.replace(":", "-")).digest("hex")}`;
}

export const mintFor = (key: string) => mint(key.slice(key.indexOf(" ") + 1), partsOf(key)[0]);

/** Union-find. Groups and their members come sorted. */
export function connectedSets(links: Iterable<readonly string[]>) {
  const parent = new Map<string, string>();
  const find = (node: string) => {
    if (!parent.has(node)) parent.set(node, node);
    while (parent.get(node) !== node) {
      parent.set(node, parent.get(parent.get(node)));
      node = parent.get(node);
    }
    return node;
  };
  for (const link of links) for (const node of link) parent.set(find(node), find(link[0]));
  return groupsOf(new Map([...parent.keys()].map((node) => [node, find(node)])));
}

export function membersOf(mapping: ReadonlyMap<string, string>) {
  const members = new Map<string, string[]>();
  for (const [key, id] of mapping) (members.get(id) ?? members.set(id, []).get(id)).push(key);
  return members;
}

export const groupsOf = (mapping: ReadonlyMap<string, string>) =>
  [...membersOf(mapping).values()]
    .map((group) => group.sort(byTypeThenValue))
    .sort((a, b) => byTypeThenValue(a[0], b[0]));

/** [identifier, reason, entity id, previous id] */
export type Decision = [string, string, string, string | null];
export const sortDecisions = (log: Decision[]) => log.sort((a, b) => byCodePoint(a[0], b[0]));

/** The log rows that take `before` to the given grouping, in which no entity has lost an identifier. */
export function decisionsOfBatch(before: ReadonlyMap<string, string>, groups: string[][]) {
  const members = membersOf(before);
  const log: Decision[] = [];
  for (const group of groups) {
    const priors = [...new Set(group.flatMap((key) => before.get(key) ?? []))];
    const [survivor] = priors.sort((a, b) => members.get(b).length - members.get(a).length || byCodePoint(a, b));
    const id = survivor ?? mintFor(group[0]);
    for (const key of group) {
      if (!before.has(key)) log.push([key, survivor ? "accreted" : "born", id, null]);
      else if (before.get(key) !== id) log.push([key, "repointed", id, before.get(key)]);
    }
  }
  return sortDecisions(log);
}

export function decisionsOfEpoch(before: ReadonlyMap<string, string>, groups: string[][]) {
  const log = groups.flatMap((group) => {
    const id = mintFor(group[0]);
    return group.map(
      (key): Decision => [key, "full_resolution", id, before.get(key) === id ? null : (before.get(key) ?? null)],
    );
  });
  const kept = new Set(groups.flat());
  const dropped = [...before]
    .filter(([key]) => !kept.has(key))
    .map(([key, id]): Decision => [key, "withdrawn", null, id]);
  return sortDecisions([...log, ...dropped]);
}
