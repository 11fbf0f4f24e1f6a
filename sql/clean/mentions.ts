import type { Sql } from "../fragment.js";
import {
  anyOf,
  cast,
  integer,
  list,
  listLines,
  nothing,
  nullOf,
  sameColumns,
  sql,
  subquery,
  text,
  unionAll,
  word,
  words,
} from "../fragment.js";
import { anyRow, epochMicros, lower, matches, replace } from "../functions.js";
import { eachMatch } from "../json.js";
import { where } from "../relations.js";
import { bySlot, crossSlots } from "../slots.js";
import { addressesIn, anyWritten, ERASED, LETTERS, redact } from "./addresses.js";
import type { Erasure } from "./erasure.js";
import { addressHash, CLAIM, claimsByHash, inForce, lensHash, textHash, underLenses } from "./erasure.js";

// Forgotten values inside cells. In the person's own rows a cell that mentions one is blanked. In everyone else's only an
// address goes, and the text around it stays.

/** A row that belongs to nobody, such as a rejected payload, is the own row of whoever it mentions. */
export const ANYONE = text("*");

const LETTER = `[${LETTERS}]`;
const WORDS = [`${LETTER}+`, `${LETTER}+([._:-]+${LETTER}+)+`];
const PHONE_NUMBER = "[+(]?[0-9][0-9 ().-]{4,}[0-9]";

/** A shorter word or number is too likely to be there by chance. */
export const DISTINCTIVE_LENGTH = 6;
const isDistinctive = (piece: Sql): Sql =>
  sql`(LENGTH(${piece}) >= ${integer(DISTINCTIVE_LENGTH)} OR ${matches(piece, ".*([a-zA-Z].*[0-9]|[0-9].*[a-zA-Z]).*")})`;

/** Each row's `cell`, and each part of it that may be an identifier, under every lens. */
export function piecesOf(erasure: Erasure, cells: Sql, keep: readonly string[]): Sql {
  const hasPhones = erasure.lenses.some(({ cleaning }) => cleaning.normalize === "phone");
  const parts = [...WORDS, ...(hasPhones ? [PHONE_NUMBER] : [])].map((pattern) => {
    const items = eachMatch(
      sql`SELECT *, cell AS whole FROM ${cells} AS cells`,
      words([...keep, "whole"]),
      sql`cell`,
      pattern,
    );
    return sql`SELECT ${words(keep)}, item FROM ${subquery(items)} AS items WHERE item <> whole AND ${isDistinctive(sql`item`)}`;
  });
  const whole = sql`SELECT ${words(keep)}, cell AS raw_value FROM ${cells} AS cells`;
  return underLenses(erasure, subquery(unionAll([whole, ...parts])));
}

const spaced = (value: Sql): Sql => replace(sql`' ' || ${lower(value)} || ' '`, `[^${LETTERS}]+`, " ");

/** Finds the value that a row carries wherever punctuation sets it off, as in `signup-ada@x.test`. */
const holdsNeedle = (cell: Sql, needle: Sql): Sql =>
  sql`(${isDistinctive(spacedOut(needle))} AND REPLACE(${spaced(cell)}, ${spaced(needle)}, '') <> ${spaced(cell)})`;
const spacedOut = (value: Sql): Sql => sql`TRIM(${spaced(value)})`;

const CELL = ["row_id", "source", "moment", "place", "cell", "key_hash"];

export interface Cell {
  readonly text: Sql;
  /** Only for an id, by which an earlier forget may know it. */
  readonly keyHash?: Sql;
}

/** Some cells of `rows`, which have a `row_id`, a `source` and a `moment`. Each keeps its `place` in the list. */
export const cellsIn = (rows: Sql, cells: readonly Cell[]): Sql => sql`
  SELECT *
  FROM (
    SELECT
      row_id, source, moment, slot AS place, ${bySlot(cells.map((cell) => cell.text))} AS cell,
      ${bySlot(cells.map((cell) => cell.keyHash ?? nullOf("text")))} AS key_hash
    FROM ${rows} AS whole_rows
    ${crossSlots(cells.map(() => sql`TRUE AS is_cell`))}
  ) AS unpivoted
  WHERE cell <> ''`;

/**
 * The `cells` that must change, each with a claim and a `replacement`, which is NULL to blank it. `owners` has the claims
 * that make a `row_id` someone's own, with the value and the spelling that the row carries.
 */
export function findMentions(erasure: Erasure, cells: Sql, owners: Sql): Sql {
  const hashed = (rows: Sql, hash: Sql, keep: readonly string[] = []): Sql => {
    const hashes = sql`SELECT ${words([...CELL, ...keep])}, ${hash} AS salted_hash FROM ${rows} AS candidates`;
    return sql`(SELECT * FROM ${subquery(claimsByHash(erasure, hashes, [...CELL, ...keep]))} AS claimed WHERE is_forgotten AND ${inForce})`;
  };
  const blanked = (rows: Sql, filter = sql`TRUE`): Sql =>
    sql`SELECT ${words([...CELL, ...CLAIM])}, ${nullOf("text")} AS replacement FROM ${rows} AS found WHERE ${filter}`;
  const isOwner = sql`owner_id IN (request_id, ${ANYONE})`;
  const carried = sql`
    (
      SELECT c.*, ${words(CLAIM)}, identifier_value, raw_value
      FROM cells AS c
      JOIN ${where(owners, sql`is_forgotten`)} AS o ON o.row_id = c.row_id
    )`;
  const ownPieces = piecesOf(erasure, sql`own_cells`, [...CELL, "owner_id"]);
  const sameCell = ["row_id", "place", "cell"];
  const redacted = sql`
    SELECT
      ${list([...CELL, ...CLAIM].map((name) => sql`q.${word(name)}`))},
      ${redact(sql`q.cell`, sql`p.pattern`)}
    FROM quoted AS q
    JOIN (
      SELECT ${words(sameCell)}, ${anyWritten} AS pattern FROM quoted WHERE NOT is_whole GROUP BY ${words(sameCell)}
    ) AS p ON ${sameColumns("p", "q", sameCell)}`;
  return sql`
    WITH cells AS ${subquery(cells)},
    own_cells AS (
      SELECT DISTINCT c.*, o.request_id AS owner_id FROM cells AS c JOIN ${owners} AS o ON o.row_id = c.row_id
    ),
    quoted AS (
      SELECT q.*, ${anyRow(sql`written = cell`, words(sameCell))} AS is_whole
      FROM ${hashed(subquery(addressesIn(sql`cells`, CELL, sql`cell`)), addressHash(erasure), ["written"])} AS q
    )
    ${unionAll([
      blanked(hashed(ownPieces, lensHash(erasure), ["owner_id"]), isOwner),
      blanked(carried, anyOf([sql`identifier_value`, sql`raw_value`].map((needle) => holdsNeedle(sql`cell`, needle)))),
      blanked(
        sql`(SELECT q.*, o.request_id AS owner_id FROM quoted AS q JOIN ${owners} AS o ON o.row_id = q.row_id)`,
        isOwner,
      ),
      blanked(hashed(where(sql`cells`, sql`key_hash IS NOT NULL`), sql`key_hash`)),
      ...(erasure.hasFormat1
        ? [blanked(hashed(sql`cells`, textHash(erasure.salt, sql`cell`)), sql`reach IS NULL`)]
        : []),
      sql`SELECT ${words([...CELL, ...CLAIM])}, ${text(ERASED)} FROM quoted WHERE is_whole`,
      redacted,
    ])}`;
}

export const isMentioned = (place: number): Sql => sql`COALESCE(hit_${integer(place)}, FALSE)`;
export const replacementAt = (place: number): Sql => sql`replacement_${integer(place)}`;

/** Joins mentions to their rows, for `isMentioned` and `replacementAt`. `is_blanked` says that any cell is. */
export function joinMentions(mentions: Sql, places: number): Sql {
  const cells = Array.from({ length: places }, (_, index) => {
    const here = sql`place = ${integer(index)}`;
    return sql`
      ${anyRow(here)} AS hit_${integer(index)},
      CASE WHEN NOT ${anyRow(sql`${here} AND replacement IS NULL`)} THEN MAX(CASE WHEN ${here} THEN replacement END) END AS ${replacementAt(index)}`;
  });
  return sql`
    LEFT JOIN (
      SELECT
        ${listLines([sql`row_id AS mentioning_row`, sql`${anyRow(sql`replacement IS NULL`)} AS is_blanked`, ...cells])}
      FROM ${mentions} AS mentions
      GROUP BY row_id
    ) AS mentioned ON mentioning_row = row_id`;
}

/** Adds `row_id` and `moment` to versions. Copies that happened at different times may be judged differently. */
export const numberedVersions = (versions: Sql, extra = nothing): Sql => sql`
  (
    SELECT
      v.*, COALESCE(occurred_at, stamp) AS moment${extra},
      record_key || payload_hash || ${cast(epochMicros(sql`COALESCE(occurred_at, stamp)`), "text")} AS row_id
    FROM ${versions} AS v
  )`;

/** What erasure has found in some rows. Both tables have a `source` and a CLAIM. */
export interface Findings {
  readonly claims: Sql;
  readonly mentions: Sql;
}
