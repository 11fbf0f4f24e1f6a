import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import picomatch from "picomatch";

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** A set such as `[a-z]`, or else a character that only picomatch would give a meaning. */
const SET_OR_SPECIAL = /(\[[^\]]+\])|[\\(){}|+$^"![\]]/g;
const OPTIONS = { posix: true, literalBrackets: false, windows: false, fastpaths: false, flags: "su" };

/** Only `*`, `?` and `[…]` are wildcards. They skip hidden files: checksums, locks and unfinished uploads. */
function matcher(segment: string): (name: string) => boolean {
  const escaped = segment.replace(
    SET_OR_SPECIAL,
    (mark, set?: string) => set?.replaceAll("\\", "\\x5c") ?? `\\x${mark.charCodeAt(0).toString(16)}`,
  );
  const matches = picomatch(escaped, OPTIONS);
  return (name) => matches(name) && name.startsWith(".") === segment.startsWith(".");
}

const children = (folder: string, matches: (name: string) => boolean): string[] =>
  readdirSync(folder)
    .filter(matches)
    .map((name) => join(folder, name));

/** The folder and all below it. `seen` ends cycles of links. */
function descend(folder: string, seen = new Set<string>()): string[] {
  const real = realpathSync(folder);
  if (seen.has(real)) return [];
  seen.add(real);
  const inner = children(folder, matcher("*")).filter(isFolder);
  return [folder, ...inner.flatMap((child) => descend(child, seen))];
}

/** The paths that an absolute pattern matches. Glob libraries skip a broken link, and list a file twice in a cycle. */
export function expand(pattern: string): string[] {
  // The part that exists as written is no pattern, whatever characters its names hold.
  let root = pattern;
  while (!existsSync(root) && root !== dirname(root)) root = dirname(root);
  if (root === pattern) return [pattern];
  const segments = pattern.slice(root.length).split(sep).filter(Boolean);
  if (segments.at(-1) === "**") segments.push("*");
  let paths = [root];
  for (const segment of segments) {
    const folders = paths.filter(isFolder);
    const names = matcher(segment);
    paths = folders.flatMap((folder) => (segment === "**" ? descend(folder) : children(folder, names)));
  }
  return [...new Set(paths)].filter((path) => !isFolder(path)).sort();
}

/** Whether an absolute pattern would match a path, which need not exist. */
export function wouldMatch(pattern: string, path: string): boolean {
  const fits = ([segment, ...rest]: string[], names: string[]): boolean => {
    const [name, ...below] = names;
    if (segment === undefined || name === undefined) return segment === name;
    if (segment !== "**") return (segment === name || matcher(segment)(name)) && fits(rest, below);
    return fits(rest.length > 0 ? rest : ["*"], names) || (!name.startsWith(".") && fits([segment, ...rest], below));
  };
  return fits(pattern.split(sep), path.split(sep));
}
