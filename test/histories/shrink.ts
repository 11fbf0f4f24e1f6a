import fc from "fast-check";

type Path = string[];

const isNested = (value) => typeof value === "object" && value !== null;

/** The paths to every list item and every field but `kind`: outer before inner, and last before first. */
function removable(value): Path[] {
  const queue = [{ value, path: [] }];
  for (const { value: parent, path } of queue)
    for (const key of isNested(parent) ? Object.keys(parent).reverse() : [])
      if (key !== "kind") queue.push({ value: parent[key], path: [...path, key] });
  return queue.slice(1).map(({ path }) => path);
}

function without(value, [key, ...rest]: Path) {
  const entries = Object.entries(value).flatMap(([name, inner]) => {
    if (name !== key) return [[name, inner]];
    return rest.length > 0 ? [[name, without(inner, rest)]] : [];
  });
  return Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
}

/**
 * Shrinks JSON by leaving parts out, until no single part can go. Each try plays a whole history, and fast-check's own
 * shrinkers would spend thousands on the numbers in one step before they drop the next.
 */
export class ShrunkByRemoval extends fc.Arbitrary<any> {
  constructor(private readonly drawn: fc.Arbitrary<unknown>) {
    super();
  }

  generate(random: fc.Random) {
    return new fc.Value(this.drawn.generate(random, undefined).value, 0);
  }

  canShrinkWithoutContext(_value: unknown): _value is any {
    return true;
  }

  /** Goes on from the place of the last removal, since the parts before it have just been found to be needed. */
  shrink(value, resumeAt = 0) {
    const paths = removable(value);
    const places = paths.map((_, offset) => (resumeAt + offset) % paths.length);
    return fc.Stream.of(...places).map((place) => new fc.Value(without(value, paths[place]), place));
  }
}
