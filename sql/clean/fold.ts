import { type Sql, sql, text } from "../fragment.js";
import { lower, matches, remove, translated } from "../functions.js";
import { OTHER_DIGITS } from "./digits.js";

// Traits as match rules compare them. No two warehouses strip accents alike, so the table is nexus's own.

const between = (first: number, last: number): string[] =>
  Array.from({ length: last - first + 1 }, (_, place) => String.fromCodePoint(first + place));

/** Latin, Greek and Cyrillic letters with marks, and full-width ones. Unicode never changes how these decompose. */
const ACCENTED = [
  ...between(0xc0, 0x24f),
  ...between(0x370, 0x4ff),
  ...between(0x1e00, 0x1fff),
  ...between(0xff41, 0xff5a),
].flatMap((letter) => {
  const base = letter.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
  return letter === letter.toLowerCase() && base !== letter && /^\p{Ll}$/u.test(base) ? [[letter, base] as const] : [];
});

/** Letters whose mark is a stroke, or that have a second form. */
const STROKED = ["øo", "łl", "đd", "ðd", "ħh", "ıi", "ŧt", "ǿo", "ςσ"].map(
  ([from = "", to = ""]) => [from, to] as const,
);
const SWAPS = [...new Map([...ACCENTED, ...STROKED, ...OTHER_DIGITS])];
const LIGATURES = Object.entries({ ß: "ss", æ: "ae", œ: "oe", þ: "th", ĳ: "ij", ﬁ: "fi", ﬂ: "fl" });

/** Marks that were written apart, and each script's spaces, punctuation and symbols. */
const NO_LETTER =
  "[^a-z0-9ß-öø-ʯͰ-ͽΆΈ-ϿЀ-ՙՠ-ֈא-ײء-ؿف-يٮ-ۓە-\u0963\u0966-\u1fbc\u2c00-\u2dff々\u3041-\u30fa\u30fc-\ud7ff\uf900-\ufdff\uff66-\uffdc" +
  "\u{10000}-\u{1efff}\u{20000}-\u{3ffff}]";

/** In lower case, without accents, and with only letters and digits. */
export function folded(value: Sql): Sql {
  const spelled = LIGATURES.reduce(
    (so, [ligature, letters]) => sql`REPLACE(${so}, ${text(ligature)}, ${text(letters)})`,
    translated(lower(value), SWAPS),
  );
  return sql`
    CASE
      WHEN ${matches(value, "[ -~]*")} THEN ${remove(lower(value), "[^a-z0-9]+")}
      ELSE ${remove(spelled, NO_LETTER)}
    END`;
}
