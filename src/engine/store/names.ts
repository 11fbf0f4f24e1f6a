import { createHash } from "node:crypto";

// What these give is stored, so it must never change.

export const shortHash = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 16);

/** Gives each new name a slug, for good. A name that is already a slug has first pick. */
export function withSlugs(
  known: ReadonlyMap<string, string>,
  names: readonly string[],
  reserved: readonly string[],
): Map<string, string> {
  const slugs = new Map(known);
  const taken = new Set([...reserved, ...known.values()]);
  const isPlain = (name: string) => freeSlug(name) === name;
  const fresh = [...new Set(names)].filter((name) => !known.has(name)).sort();
  for (const name of [...fresh.filter(isPlain), ...fresh.filter((name) => !isPlain(name))]) {
    const slug = freeSlug(name, taken);
    taken.add(slug);
    slugs.set(name, slug);
  }
  return slugs;
}

/** A form of `name` that is safe in a table or column name on every warehouse, and is not `taken`. */
export function freeSlug(name: string, taken: ReadonlySet<string> = new Set()): string {
  const plain = name
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "_")
    .replace(/^_|_$/g, "")
    .slice(0, 60);
  const slug = /^[a-z]/.test(plain) ? plain : `x${plain}`;
  let candidate = slug;
  for (let number = 2; taken.has(candidate); number++) candidate = `${slug}_${number}`;
  return candidate;
}
