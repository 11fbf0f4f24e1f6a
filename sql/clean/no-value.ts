import { anyOf, type Sql, sql } from "../fragment.js";
import { lower, matches, remove } from "../functions.js";
import { NULL_SPELLINGS } from "./fillers.js";

// What cleaning version 2 takes for no value, beyond the placeholders. The patterns are for text in lower case.

/** What a masking policy leaves. Random ids hold a few x's by chance, so those count only in the usual shapes. */
const MASKED = [
  ".*([*]{2}|[•●█]{2}).*",
  "[(]?xxx[-x .()]*([0-9]{4}|@.*)?",
  "[^@]?xxx+@x+[.].*",
  "[-<[(]*(redacted|masked|filtered|hidden|anonymi[sz]ed|deleted|erased)(]|[->)])*",
].join("|");

/** Errors of spreadsheets, objects that were printed, and templates that were never filled. */
const DEBRIS = [
  "#(value|ref|div/0|null|num|error|spill)!|#name[?]|###+",
  String.raw`\[object [a-z]+\]|system[.](object|string|byte)\[\]|(null|undefined|nan)(null|undefined|nan)+`,
  "[{][{].*[}][}]|[$][{].*[}]|%%.*%%|[*][|].*[|][*]",
  "[-?._/' ]+",
  "[-<[(']*(not[ _]?(set|provided|available|applicable)|no[ _]?(value|data))(]|[->)'])*",
  "[<[('](null|none|nil|undefined|unknown|blank|empty|missing)(]|[>)'])",
].join("|");

/** The MD5, SHA-1 and SHA-256 of empty text. */
const EMPTY_DIGESTS = [
  "d41d8cd98f00b204e9800998ecf8427e",
  "da39a3ee5e6b4b0d3255bfef95601890afd80709",
  "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
].join("|");

const WORDS = "n[.]?a[.]?|missing|empty|blank|tbd|-?infinity|identifier_value|f{8}(-f{4}){3}-f{12}";

const saysNothing = (value: Sql): Sql =>
  sql`(${value} = 'NaT' OR ${matches(lower(value), [MASKED, DEBRIS, EMPTY_DIGESTS, WORDS].join("|"))})`;

/** Whether a value is a column's or type's name, as in a header that was loaded as a row. One letter may be a value. */
export function isName(value: Sql, name: Sql): Sql {
  const squeezed = (text: Sql): Sql => remove(lower(text), "[-_ ]");
  const isNear = sql`LENGTH(${value}) > 1 AND ${lower(sql`RIGHT(${value}, 1)`)} = ${lower(sql`RIGHT(${name}, 1)`)}`;
  return sql`CASE WHEN ${isNear} THEN ${squeezed(value)} = ${squeezed(name)} ELSE FALSE END`;
}

export const isNoValue = (value: Sql, type: Sql): Sql => anyOf([saysNothing(value), isName(value, type)]);

/** Of a trait. `false`, `0`, `none`, `NA` and `unknown` can be answers. */
export const JUNK = [NULL_SPELLINGS.replace(/(?<=\|)(none|unknown)\|(?=nil|\\\[)/g, ""), MASKED, DEBRIS].join("|");
