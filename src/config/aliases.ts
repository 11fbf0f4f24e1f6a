import { type Alias, type Document, isAlias, isCollection, isNode, isPair, type Node } from "yaml";

/** More than a config of 1 MiB could hold written out. */
const MAX_VALUES = 1_000_000;

interface RunawayAlias {
  readonly alias: Alias;
  readonly fault: string;
}

/**
 * The first alias that would make the document endless or huge, found without expanding any.
 * The parser's own limit allows cycles, and does not count empty lists.
 */
export function findRunawayAlias(document: Document): RunawayAlias | undefined {
  const anchors = new Map<string, Node>();
  /** A node has no size until its end is reached. */
  const sizes = new Map<Node, number>();
  let values = 0;
  let found: RunawayAlias | undefined;

  function count(node: unknown): void {
    if (isAlias(node)) {
      const target = anchors.get(node.source);
      const size = target ? sizes.get(target) : 1;
      values += size ?? 0;
      if (size === undefined) found ??= { alias: node, fault: "stands inside the value that it names" };
      if (values > MAX_VALUES) found ??= { alias: node, fault: "expands the config to over a million values" };
    } else if (isPair(node)) {
      count(node.key);
      count(node.value);
    } else if (isNode(node)) {
      const before = values++;
      if (node.anchor) anchors.set(node.anchor, node);
      if (isCollection(node)) node.items.forEach(count);
      if (node.anchor) sizes.set(node, values - before);
    }
  }

  count(document.contents);
  return found;
}
