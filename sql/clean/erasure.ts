import {
  anyOf,
  integer,
  listLines,
  nothing,
  type Sql,
  sameColumns,
  sql,
  subquery,
  text,
  word,
  words,
} from "../fragment.js";
import { countWhere, md5, textOfValue, trim } from "../functions.js";
import { type FactLayout, matchColumn, type StoredColumn, storeOf } from "../store/facts.js";
import { tableOf } from "../store/literals.js";
import { LINK } from "../store/tables.js";

// How forgotten values are kept out. The same tests judge rows on their way in, and stored rows when `forget` runs.

export interface Erasure {
  readonly salt: string;
  /** The decisions, with their salted hashes. */
  readonly decided: Sql;
}

export const identifierHash = (salt: string, type: Sql, value: Sql): Sql =>
  md5(sql`${text(salt)} || ${type} || ':' || ${value}`);

export const textHash = (salt: string, cell: Sql): Sql => md5(sql`${text(`${salt} `)} || LOWER(${trim(cell)})`);

const isListed = ({ decided }: Erasure, hash: Sql): Sql =>
  sql`COALESCE(${hash} IN (SELECT salted_hash FROM ${decided} AS decided WHERE salted_hash IS NOT NULL), FALSE)`;

export const isForgotten = (erasure: Erasure, type = sql`identifier_type`, value = sql`identifier_value`): Sql =>
  isListed(erasure, identifierHash(erasure.salt, type, value));

export const isErased = (erasure: Erasure, cell: Sql): Sql => isListed(erasure, textHash(erasure.salt, cell));

/** What takes the place of an id that held a forgotten value. */
export const standIn = ({ salt }: Erasure, id: Sql): Sql => sql`'erased_' || ${md5(sql`${text(salt)} || ${id}`)}`;

/** An event or edge id still has to tell rows apart, so it is disguised instead of blanked. */
export const disguised = (erasure: Erasure, id: Sql): Sql =>
  sql`CASE WHEN ${isErased(erasure, id)} THEN ${standIn(erasure, id)} ELSE ${id} END`;

/**
 * Adds `is_forgotten` to records: all that a row said of a party with a forgotten identifier, an event with nobody left
 * in it, and any record that holds erased text. `batch` has the identifier rows, with their `problem`.
 */
export function judgeRecords(records: Sql, batch: Sql | undefined, erasure: Erasure): Sql {
  const links = (rows: Sql) => sql`(SELECT DISTINCT ${words(LINK)} FROM ${rows} AS b WHERE problem = 'forgotten')`;
  const joins = (rows: Sql) => sql`
    LEFT JOIN ${links(rows)} AS a ON ${sameColumns("a", "x", LINK)}
    LEFT JOIN ${links(rows)} AS b ON b.source = x.source AND b.edge_id = x.other_edge_id AND b.entity_type = x.other_entity_type
    LEFT JOIN (
      SELECT source, event_id
      FROM ${rows} AS r
      GROUP BY source, event_id
      HAVING ${countWhere(sql`problem = 'forgotten'`)} > 0 AND ${countWhere(sql`problem IS NULL`)} = 0
    ) AS e ON e.source = x.source AND e.event_id = x.event_id`;
  const tests = [
    ...(batch ? [sql`COALESCE(a.source, b.source, e.source) IS NOT NULL`] : []),
    isForgotten(erasure, sql`x.identifier_type`, sql`x.identifier_value`),
    isForgotten(erasure, sql`x.other_identifier_type`, sql`x.other_identifier_value`),
    ...RECORD_TEXTS.map((name) => isErased(erasure, sql`x.${word(name)}`)),
  ];
  return sql`
    SELECT x.*, ${anyOf(tests)} AS is_forgotten
    FROM ${records} AS x
    ${batch ? joins(batch) : nothing}`;
}

/** The columns of a record that can hold a forgotten value as text. */
export const RECORD_TEXTS = ["record_key", "event_id", "name", "content"];

export const withoutForgotten = (records: Sql, batch: Sql | undefined, erasure: Erasure): Sql =>
  sql`SELECT * FROM ${subquery(judgeRecords(subquery(records), batch, erasure))} AS judged WHERE NOT is_forgotten`;

/** The `key_text` of a fact row whose key was blanked, which no reload can mend. */
export const FORGOTTEN_KEY = text("(forgotten)");

export const textColumns = (layout: FactLayout): StoredColumn[] =>
  layout.columns.filter(({ kind }) => kind === "text" || kind === "json");

export const cellText = ({ physical, kind }: StoredColumn): Sql => textOfValue(word(physical), kind);

/**
 * Fact versions with each forgotten cell blanked, and `is_scrubbed` where there was one. The row itself stays, since
 * totals must not change. One whose key is blanked is set aside like any row with no key.
 */
export function scrubFacts(layout: FactLayout, versions: Sql, erasure: Erasure, extra: readonly string[] = []): Sql {
  const named = (column: StoredColumn, name: string) => column.name.toLowerCase() === name.trim().toLowerCase();
  const lostMatch = (index: number) => sql`lost_match_${integer(index)}`;
  const texts = textColumns(layout);
  const flags = [
    ...layout.match.map(
      ({ type }, index) => sql`${isForgotten(erasure, text(type), word(matchColumn(index)))} AS ${lostMatch(index)}`,
    ),
    ...texts.map((column, index) => sql`${isErased(erasure, cellText(column))} AS lost_text_${integer(index)}`),
  ];
  const lost = (column: StoredColumn): Sql[] => [
    ...layout.match.flatMap((match, index) => (named(column, match.column) ? lostMatch(index) : [])),
    ...(texts.includes(column) ? [sql`lost_text_${integer(texts.indexOf(column))}`] : []),
  ];
  const lostAny = (names: readonly string[]) =>
    anyOf(layout.columns.filter((column) => names.some((name) => named(column, name))).flatMap(lost));
  const unless = (test: Sql, name: string, otherwise = sql`NULL`) =>
    sql`CASE WHEN ${test} THEN ${otherwise} ELSE ${word(name)} END AS ${word(name)}`;
  return sql`
    SELECT
      ${listLines([
        ...layout.columns.map((column) =>
          lost(column).length > 0 ? unless(anyOf(lost(column)), column.physical) : word(column.physical),
        ),
        ...layout.match.map((match, index) => unless(lostAny([match.column]), matchColumn(index))),
        unless(lostAny(layout.key), "record_key", sql`''`),
        unless(lostAny(layout.key), "key_text", FORGOTTEN_KEY),
        words(["revision", "is_deleted", "occurred_at", "stamp", ...extra]),
        sql`${anyOf(layout.columns.flatMap(lost))} AS is_scrubbed`,
      ])}
    FROM (
      SELECT
        ${listLines([sql`v.*`, ...flags])}
      FROM ${versions} AS v
    ) AS flagged`;
}

/** The stored versions that lose a cell, as they will be, each with the key and hash that it had. */
export function scrubbedVersions(layout: FactLayout, erasure: Erasure): Sql {
  const stored = sql`(SELECT s.*, record_key AS old_key FROM ${tableOf(storeOf(layout).table)} AS s)`;
  return sql`SELECT * FROM ${subquery(scrubFacts(layout, stored, erasure, ["old_key", "payload_hash"]))} AS scrubbed WHERE is_scrubbed`;
}

export const originalsOf = (scrubbed: Sql): Sql => sql`(SELECT old_key AS record_key, payload_hash FROM ${scrubbed})`;

export const offerScrubbed = (layout: FactLayout, scrubbed: Sql): Sql =>
  sql`SELECT ${words([...storeOf(layout).carried, "record_key", "revision", "stamp"])} FROM ${scrubbed}`;
