import type { Erasure } from "../clean/erasure.js";
import { isWeakType, standIn } from "../clean/erasure.js";
import type { Cell, Findings } from "../clean/mentions.js";
import {
  cellsIn,
  DISTINCTIVE_LENGTH,
  findMentions,
  isMentioned,
  joinMentions,
  numberedVersions,
  replacementAt,
} from "../clean/mentions.js";
import type { Sql } from "../fragment.js";
import { anyOf, integer, listLines, nullOf, sql, subquery, word } from "../fragment.js";
import { anyRow } from "../functions.js";
import { columnsWith, where } from "../relations.js";
import { settingsOf } from "../settings.js";
import type { FactLayout, StoredColumn } from "../store/facts.js";
import { matchColumn } from "../store/facts.js";
import type { Carrier } from "./fact-owners.js";
import { carriersOf, cellText, isNamed, mayMention, numberedFacts } from "./fact-owners.js";

// A fact's row always stays, since totals must not change. Only cells go.

/** The columns in which a value is looked for. A small number is there by chance, unless the column is for identifiers. */
export function searchedCells(layout: FactLayout, carriers: readonly Carrier[]): (Cell & { column: StoredColumn })[] {
  const carries = (column: StoredColumn) => carriers.some((carrier) => carrier.column === column);
  return layout.columns
    .filter((column) => carries(column) || mayMention(column))
    .map((column) => {
      const cell = cellText(column);
      const isText = column.kind === "text" || column.kind === "json" || carries(column);
      return {
        column,
        text: isText ? cell : sql`CASE WHEN LENGTH(${cell}) >= ${integer(DISTINCTIVE_LENGTH)} THEN ${cell} END`,
      };
    });
}

export function factMentions(erasure: Erasure, layout: FactLayout, versions: Sql, claims: Sql): Sql {
  const cells = searchedCells(layout, carriersOf(layout, erasure));
  const searched = cellsIn(numberedFacts(layout, versions), cells.length > 0 ? cells : [{ text: nullOf("text") }]);
  return findMentions(erasure, searched, where(claims, sql`is_own`));
}

/** An enum, a UUID or a number cannot take other text. */
const ifPlainText = ({ type }: StoredColumn, value: Sql): Sql => ({
  render: (dialect) => (type === dialect.types.text ? value : sql`NULL`).render(dialect),
});

/** What a row's claims come to, at each place of an identifier. */
function verdicts(claims: Sql, places: number): Sql {
  const atPlace = Array.from({ length: places }, (_, index) => {
    const [place, here] = [integer(index), sql`place = ${integer(index)}`];
    return sql`
      ${anyRow(sql`${here} AND is_forgotten`)} AS forgotten_${place},
      ${anyRow(sql`${here} AND request_id IS NOT NULL`)} AS claimed_${place},
      ${anyRow(sql`${here} AND request_id IS NULL`)} AS stranger_${place}`;
  });
  return sql`
    SELECT
      ${listLines([
        sql`row_id AS claimed_row`,
        sql`${anyRow(sql`is_own`)} AS is_own`,
        sql`${anyRow(sql`is_own AND is_pinned`)} AS is_pinned`,
        sql`${anyRow(sql`is_own AND reach IN ('whole', 'member', 'shared')`)} AS is_whole`,
        sql`MIN(CASE WHEN is_own AND is_forgotten THEN place END) AS first_forgotten`,
        ...atPlace,
      ])}
    FROM ${claims} AS claims
    GROUP BY row_id`;
}

export interface FactRows {
  readonly layout: FactLayout;
  /** The columns that the config calls personal. */
  readonly personal: readonly string[];
  readonly versions: Sql;
  readonly columns: readonly string[];
}

/** The versions' `columns` as they may be kept, and `is_scrubbed`. */
export function scrubbedFacts(
  erasure: Erasure,
  { layout, personal, versions, columns }: FactRows,
  found: Findings,
): Sql {
  const { salt, types } = erasure;
  const carriers = carriersOf(layout, erasure);
  const searched = searchedCells(layout, carriers).map(({ column }) => column);
  const at = (what: string, place: number): Sql => word(`${what}_${place}`);
  const among = (names: readonly string[], column: StoredColumn) => names.some((name) => isNamed(name)(column));
  const isBlanked = (column: StoredColumn): Sql[] => [
    ...carriers.flatMap((carrier, place) =>
      carrier.column === column ? sql`(is_own AND ${at("forgotten", place)})` : [],
    ),
    ...(among(personal, column) ? [sql`(is_own AND (is_whole OR first_forgotten IS NOT NULL OR is_blanked))`] : []),
  ];
  const changes = (column: StoredColumn): Sql[] => [
    ...isBlanked(column),
    ...(searched.includes(column) ? [isMentioned(searched.indexOf(column))] : []),
  ];
  const replacement = (column: StoredColumn): Sql => {
    if (among(layout.key, column)) return standIn(salt, word(column.physical));
    if (!searched.includes(column)) return sql`NULL`;
    return sql`CASE WHEN NOT ${anyOf(isBlanked(column).map((test) => sql`COALESCE(${test}, FALSE)`))} THEN ${replacementAt(searched.indexOf(column))} END`;
  };
  // Once the identifier that found her is gone, a later one must not hand the row to someone else, now or in time.
  const losesMatch = layout.match.map(({ type }, place) => {
    const mayBecomeAnothers = settingsOf(types, type).temporal
      ? sql`FALSE`
      : isWeakType(type, types)
        ? sql`TRUE`
        : sql`is_pinned`;
    const isNext = sql`first_forgotten < ${integer(place)} AND NOT ${at("claimed", place)}`;
    return sql`(${at("forgotten", place)} OR (${isNext} AND (${at("stranger", place)} OR ${mayBecomeAnothers})))`;
  });
  const unless = (name: string, test: Sql, by = sql`NULL`) =>
    [name, sql`CASE WHEN ${test} THEN ${by} ELSE ${word(name)} END`] as const;
  const keyChanges = layout.columns.filter((column) => among(layout.key, column)).flatMap(changes);
  const cells = Object.fromEntries([
    ...layout.columns
      .filter((column) => changes(column).length > 0)
      .map((column) => unless(column.physical, anyOf(changes(column)), ifPlainText(column, replacement(column)))),
    ...losesMatch.map((test, place) => unless(matchColumn(place), test)),
    unless("key_text", anyOf(keyChanges), standIn(salt, sql`key_text`)),
  ]);
  return sql`
    SELECT
      ${columnsWith(columns, cells)},
      mentioning_row IS NOT NULL OR COALESCE(${anyOf([...losesMatch, ...layout.columns.flatMap(isBlanked)])}, FALSE) AS is_scrubbed
    FROM ${numberedVersions(versions)} AS v
    LEFT JOIN ${subquery(verdicts(found.claims, carriers.length))} AS verdicts ON claimed_row = row_id
    ${joinMentions(found.mentions, searched.length)}`;
}
