// Snowflake has no function for Unicode normal forms, so this is the standard's algorithm: decompose, order the marks,
// recompose. Every step swaps text for its canonical equivalent, so none can join what normal form C keeps apart.
import { MAX_VALUE_LENGTH } from "../../sql/clean/normalize.js";
import { messageOf } from "../errors.js";
import { quoteText } from "./quote.js";
import { matches, rewrite } from "./regex.js";
import { type Pairs, type UnicodeTables, unicodeTables } from "./unicode.js";

/** The work grows with the square of the length, and longer values are dropped anyway. Lower-casing can double one. */
const LONGEST = 2 * MAX_VALUE_LENGTH;

/** Parts the combining classes. It is the Greek question mark, which no text still holds once it is decomposed. */
const CLASS_END = "\u037e";

const HANGUL = { leads: 0x1100, vowels: 0x1161, tails: 0x11a8, syllables: 0xac00 };
const COUNT = { leads: 19, vowels: 21, tails: 27, syllables: 11_172 };

// Lambda arguments are `done`, the text so far, and `item`, an element of the array.
const ITEM = "CAST(item AS VARCHAR)";
const fold = (items: string, start: string, step: string): string =>
  `REDUCE(${items}, CAST(${start} AS VARCHAR), (done, item) -> CAST(${step} AS VARCHAR))`;

/** Folds over the characters, each followed by its `notes`. A step can then use them often, with one copy of a table. */
const foldCharacters = (text: string, notes: string, step: string): string =>
  fold(`TRANSFORM(REGEXP_SUBSTR_ALL(${text}, '.|\\n'), item -> ${ITEM} || ${notes})`, "''", step);
const CHARACTER = `LEFT(${ITEM}, 1)`;
const NOTES = `SUBSTR(${ITEM}, 2)`;

// The cast changes nothing on Snowflake. Without it, fakesnow ignores the second argument.
const withoutLast = (marks: string): string => `RTRIM(CAST(done AS VARCHAR), ${marks})`;

const field = (record: string, place: number): string => `SPLIT_PART(${record}, ',', ${place})`;
const pairTable = (table: readonly Pairs[]): string =>
  quoteText(table.map(({ mark, bases, composites }) => `|${mark},${bases},${composites}`).join(""));

/** The marks of the classes that are listed after the item's own. There are none for a character that is no mark. */
function laterClasses(classes: readonly string[]): string {
  const rest = `SPLIT_PART(${quoteText(classes.join(CLASS_END))}, ${ITEM}, 2)`;
  return `${rewrite(rest, [`^[^${CLASS_END}]+`, ""])} || '${CLASS_END}'`;
}

function decompose(text: string, { decompositions }: UnicodeTables): string {
  const [mark, bases, composites] = [field(ITEM, 1), field(ITEM, 2), field(ITEM, 3)];
  const marked = `REGEXP_REPLACE(done, '([' || ${composites} || '])', '\\\\1' || ${mark})`;
  // The test spares most steps the compiling of a pattern.
  const step = `IFF(TRANSLATE(done, ${composites}, ${bases}) = done, done, TRANSLATE(${marked}, ${composites}, ${bases}))`;
  return fold(`REGEXP_SUBSTR_ALL(${pairTable(decompositions)}, '[^|]+')`, text, step);
}

/** An insertion sort: each mark goes in before those of higher classes. */
function orderMarks(text: string, { classes }: UnicodeTables): string {
  const head = withoutLast(NOTES);
  return foldCharacters(text, laterClasses(classes), `${head} || ${CHARACTER} || SUBSTR(done, LENGTH(${head}) + 1)`);
}

/** The syllable that the last character and this one make, or NULL. Hangul composes by arithmetic. */
function syllable(): string {
  const [last, next] = ["UNICODE(RIGHT(done, 1))", `UNICODE(${ITEM})`];
  const among = (code: string, kind: keyof typeof HANGUL): string =>
    `${code} BETWEEN ${HANGUL[kind]} AND ${HANGUL[kind] + COUNT[kind] - 1}`;
  const endings = COUNT.tails + 1;
  const open = `${HANGUL.syllables} + ((${last} - ${HANGUL.leads}) * ${COUNT.vowels} + ${next} - ${HANGUL.vowels}) * ${endings}`;
  const isOpen = `${among(last, "syllables")} AND MOD(${last} - ${HANGUL.syllables}, ${endings}) = 0`;
  const withVowel = `WHEN ${among(next, "vowels")} AND ${among(last, "leads")} THEN ${open}`;
  const withTail = `WHEN ${among(next, "tails")} AND ${isOpen} THEN ${last} + ${next} - ${HANGUL.tails - 1}`;
  return `CHR(CASE ${withVowel} ${withTail} END)`;
}

/** A mark joins the last base, if only marks of lower classes stand between them. */
function recompose(text: string, { classes, compositions }: UnicodeTables): string {
  const pairs = `SPLIT_PART(SPLIT_PART(${pairTable(compositions)}, '|' || ${ITEM}, 2), '|', 1)`;
  const [lower, bases, composites] = [field(NOTES, 1), field(NOTES, 2), field(NOTES, 3)];
  const head = withoutLast(lower);
  const base = `RIGHT(${head}, 1)`;
  const composite = `NULLIF(TRANSLATE(${base}, ${bases}, ${composites}), ${base})`;
  const outcomes = [
    `LEFT(done, LENGTH(${head}) - 1) || ${composite} || SUBSTR(done, LENGTH(${head}) + 1)`,
    `LEFT(done, LENGTH(done) - 1) || ${syllable()}`,
    `done || ${CHARACTER}`,
  ];
  return foldCharacters(text, `${laterClasses(classes.toReversed())} || ${pairs}`, `COALESCE(${outcomes.join(", ")})`);
}

/** Matches a text that is certainly in normal form. */
function stablePattern({ unstable }: UnicodeTables): string {
  const jamo = (kind: "vowels" | "tails") => Array.from({ length: COUNT[kind] }, (_, place) => HANGUL[kind] + place);
  const codes = new Set([...unstable.map((character) => character.charCodeAt(0)), ...jamo("vowels"), ...jamo("tails")]);
  const ranges = [...codes]
    .sort((a, b) => a - b)
    .map((code) => {
      if (!codes.has(code - 1)) return String.fromCharCode(code);
      return codes.has(code + 1) ? "" : `-${String.fromCharCode(code)}`;
    });
  return `[^${ranges.join("")}]*`;
}

let derived: UnicodeTables | undefined;

const NEEDS_FOLDS = "nexus_needs_composing";

/** Stands in for `compose` while all text is in normal form already. Any other makes the statement fail. */
export function composeNothing(value: string): string {
  const isStable = matches(value, stablePattern((derived ??= unicodeTables())));
  return `(${value} || COALESCE(CAST(CAST(IFF(NOT ${isStable}, '${NEEDS_FOLDS}', NULL) AS BIGINT) AS VARCHAR), ''))`;
}

export const needsFolds = (error: unknown): boolean => messageOf(error).includes(NEEDS_FOLDS);

/** Unicode normal form C, for the characters that `unicodeTables` knows. Others stay as they are. */
export function compose(value: string): string {
  const tables = (derived ??= unicodeTables());
  const composed = recompose(orderMarks(decompose(value, tables), tables), tables);
  return `CASE WHEN ${matches(value, stablePattern(tables))} OR LENGTH(${value}) > ${LONGEST} THEN ${value} ELSE ${composed} END`;
}
