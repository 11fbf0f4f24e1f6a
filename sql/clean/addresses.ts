import type { Sql } from "../fragment.js";
import { sql, subquery, text, words } from "../fragment.js";
import { joined, lower, matches, remove, replace, replaceAll, swapped } from "../functions.js";
import { eachMatch } from "../json.js";

// Finding addresses in text. Chinese and Japanese put no space before one, so their letters are no part of it.
export const LETTERS = "a-zA-Z0-9À-ÖØ-öø-ɏ\u0300-ӿ";
const WORD = `[${LETTERS}]+`;
/** Warehouses disagree on backslashes in a pattern, so this private character stands for one while text is searched. */
const SLASH = "\ue002";
const searchable = (cell: Sql): Sql => swapped(cell, "\\", SLASH);

const AT = `(@|%40|${SLASH}u0040)`;
const DOMAIN = `(${WORD}(-+${WORD})*[.])*${WORD}`;
export const ADDRESS = `${WORD}(([.'’]|[_+-]+|%2[bB])${WORD})*[_+-]*${AT}${DOMAIN}`;

/** An escape is a token of its own, or the address after it would start with its digits. */
const TOKEN = `${SLASH}(u[0-9a-fA-F]{4}|[nrt])|%[0-9a-fA-F]{2}|${ADDRESS}`;

/** Within text these marks end an address. In a cell that holds nothing else they are part of it. */
const ONE_ADDRESS = `${WORD}[${LETTERS}.'&!#$*~_+-]*@${DOMAIN}`;

/** An identifier is one address, in whatever script, unless it has a prefix such as `auth0|`. */
export const BARE_VALUE = "[^ <>\"“'‘(),;:|/=?]+('[^ <>\"(),;:|/=?@]+)*@?[^ <>\"”'’(),;:|/=?]*";

const DECODED = { "%40": "@", "\\u0040": "@", [`${SLASH}u0040`]: "@", "%2b": "+" };

/** In lower case, and without the escapes of URLs and JSON. */
export const plainAddress = (written: Sql): Sql =>
  Object.entries(DECODED).reduce((value, [escaped, mark]) => swapped(value, escaped, mark), lower(written));

export const isAddress = (value: Sql): Sql => sql`${value} LIKE '%@%'`;
export const mayHoldAddress = (cell: Sql): Sql =>
  sql`CASE WHEN ${isAddress(cell)} THEN TRUE WHEN ${cell} LIKE '%40%' THEN ${isAddress(plainAddress(cell))} ELSE FALSE END`;

/** Repeats `keep` of each row beside each address in its `cell`, as `written`. A cell with an `@` may be one as a whole. */
export function addressesIn(rows: Sql, keep: readonly string[], cell: Sql, whole = ONE_ADDRESS): Sql {
  const texts = sql`SELECT * FROM ${rows} AS texts WHERE ${mayHoldAddress(cell)} AND NOT ${matches(cell, whole)}`;
  return sql`
    SELECT ${words(keep)}, item AS written FROM ${subquery(eachMatch(texts, words(keep), searchable(cell), TOKEN))} AS tokens WHERE ${mayHoldAddress(sql`item`)}
    UNION ALL
    SELECT ${words(keep)}, ${cell} FROM ${rows} AS texts WHERE ${mayHoldAddress(cell)}`;
}

/** What stands where an address stood, in someone else's text. */
export const ERASED = "[erased]";

/** Aggregates `written` addresses into a pattern for `redact`. */
export const anyWritten = joined(swapped(swapped(sql`written`, ".", "[.]"), "+", "[+]"), "|");

/** Each token is fenced with two private characters first, so that `ada@` is not replaced inside `canada@`. */
export function redact(cell: Sql, addresses: Sql): Sql {
  const [open, close] = ["\ue000", "\ue001"];
  const fenced = replace(searchable(cell), `(${TOKEN})`, `${open}\\1${close}`);
  const pattern = sql`${text(`${open}(`)} || ${addresses} || ${text(`)${close}`)}`;
  return swapped(remove(replaceAll(fenced, pattern, ERASED), `[${open}${close}]`), SLASH, "\\");
}
