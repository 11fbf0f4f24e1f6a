import { closest, distance } from "fastest-levenshtein";
import type { NamePart } from "../../sql/dialect.js";

export const sameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** The known name that is most like a mistyped one. */
export function nearest(written: string, known: readonly string[]): string | undefined {
  const folded = known.map((name) => name.toLowerCase());
  return known.length > 0 ? known[folded.indexOf(closest(written.toLowerCase(), folded))] : undefined;
}

/** ` Did you mean x?` where a known name is close enough to be a slip, and otherwise nothing. */
export function didYouMean(written: string, known: readonly string[]): string {
  const guess = nearest(written, known);
  const close = guess && distance(guess.toLowerCase(), written.toLowerCase()) <= Math.max(2, written.length / 3);
  return close ? ` Did you mean ${guess}?` : "";
}

const PART = /"((?:[^"]|"")+)"|([^."]+)/gy;

/** Splits `a.b.c`. A part may be in double quotes; backticks may surround parts or the whole. */
export function parseTableName(written: string): NamePart[] | undefined {
  const name = written.includes('"') ? written : written.replaceAll("`", "");
  const parts: NamePart[] = [];
  for (let at = 0; at <= name.length; at = PART.lastIndex + 1) {
    PART.lastIndex = at;
    const [, quoted, bare] = PART.exec(name) ?? [];
    if (!(quoted ?? bare?.trim()) || (name[PART.lastIndex] ?? ".") !== ".") return undefined;
    parts.push({ name: quoted?.replaceAll('""', '"') ?? bare?.trim() ?? "", quoted: quoted !== undefined });
  }
  return parts.length <= 3 ? parts : undefined;
}
