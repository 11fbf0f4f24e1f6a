import {
  integer,
  lines,
  list,
  nullOf,
  type Sql,
  type Statement,
  sameColumns,
  sql,
  unionAll,
  word,
  words,
} from "../fragment.js";
import { countWhere, epochMicros } from "../functions.js";
import { cellAt } from "../read/stored-cells.js";
import { versionCounts } from "../read/tally.js";
import { type SettingsByType, settingsOf } from "../settings.js";
import { type FactLayout, type Match, matchColumn, type StoredColumn, storeOf } from "../store/facts.js";
import { tableOf } from "../store/literals.js";
import { Tables } from "../store/overlay.js";
import { MAPPING, VALIDITY } from "../store/tables.js";
import { VERSION_COLUMNS } from "../store/version-tables.js";
import { isServed, isVisible, RANKED, VERSION } from "../store/versions.js";
import { cellText } from "./fact-owners.js";
import { soleHolders } from "./holders.js";
import { ofClosestType, ofType } from "./match-types.js";

/** The facts that name an identifier of the `touched` tables: the only ones whose entity can change. */
export function touchedFacts(layout: FactLayout, touched: readonly Sql[]): Sql[] {
  if (touched.length === 0) return [];
  return layout.match.map(
    (match, index) => sql`
      SELECT probe_key
      FROM ${tableOf(storeOf(layout).table)}
      WHERE ${word(matchColumn(index))} IN (
        ${unionAll(touched.map((table) => sql`SELECT identifier_value FROM ${table} WHERE ${ofType(match)}`))}
      )`,
  );
}

/** Joins the `entity_id` and `identifier_type` of one match to the versions `v`, as `found_<index>`. */
export function joinHolder(versions: Sql, match: Match, index: number, tables: Tables, temporal: boolean): Sql {
  const [value, found] = [word(matchColumn(index)), sql`found_${integer(index)}`];
  const wanted = sql`${ofType(match)} AND identifier_value IN (SELECT ${value} FROM ${versions} AS named)`;
  if (!temporal)
    return sql`LEFT JOIN ${ofClosestType(tables.read(MAPPING, wanted), match)} AS ${found} ON ${found}.identifier_value = v.${value}`;
  const facts = sql`
    SELECT record_key, payload_hash, ${value} AS identifier_value, COALESCE(occurred_at, stamp) AS moment
    FROM ${versions} AS dated`;
  return sql`
    LEFT JOIN (
      ${soleHolders(facts, ofClosestType(tables.read(VALIDITY, wanted), match))}
    ) AS ${found} ON ${sameColumns(`found_${index}`, "v", VERSION)}`;
}

/** Gives each visible version the entity of its first identifier that resolves, and notes where that is a change. */
export function matchVersions(layout: FactLayout, versions: Sql, tables: Tables, types: SettingsByType): Sql {
  const kept = [...Object.keys(VERSION_COLUMNS), ...storeOf(layout).carried, ...RANKED];
  const first = (column: Sql): Sql => {
    const branches = layout.match.map((_, index) => {
      const found = sql`found_${integer(index)}`;
      return sql`WHEN ${found}.entity_id IS NOT NULL THEN ${found}.${column}`;
    });
    return sql`
      CASE
        WHEN NOT (${isVisible}) THEN ${nullOf("text")}
        ${lines(branches)}
      END`;
  };
  const joins = layout.match.map((match, index) =>
    joinHolder(versions, match, index, tables, settingsOf(types, match.type).temporal),
  );
  const same = (column: Sql) => sql`COALESCE(${column}, '') = COALESCE(old_${column}, '')`;
  return sql`
    SELECT
      ${words(kept)}, entity_id, matched_by,
      COALESCE(change_made, CASE WHEN NOT (${same(sql`entity_id`)} AND ${same(sql`matched_by`)}) THEN 'rematched' END) AS change_made
    FROM (
      SELECT
        ${list(kept.map((name) => sql`v.${word(name)}`))},
        v.change_made, v.entity_id AS old_entity_id, v.matched_by AS old_matched_by,
        ${first(sql`entity_id`)} AS entity_id,
        ${first(sql`identifier_type`)} AS matched_by
      FROM ${versions} AS v
      ${lines(joins)}
    ) AS matched`;
}

/** `flag` is the column that marks deletions, for an example of what cannot be read. */
export const tallyFacts = (versions: Sql, runId: number, flag: StoredColumn | undefined): Statement => ({
  name: "tally facts",
  sql: sql`
    SELECT
      ${versionCounts(runId, flag ? cellText(flag) : nullOf("text"))},
      ${countWhere(sql`(change_made IN ('widened', 'edited', 'doubled') OR NOT was_latest OR change_made = 'reranked') AND ${isVisible}`)} AS written,
      ${countWhere(sql`${isServed} AND is_deleted AND (NOT was_latest OR was_rejected)`)} AS deleted,
      ${countWhere(sql`change_made = 'rematched'`)} AS rematched,
      ${countWhere(sql`change_made IN ('new', 'rematched') AND ${isVisible} AND entity_id IS NULL`)} AS unmatched,
      ${epochMicros(sql`MIN(CASE WHEN change_made = 'new' THEN stamp END)`)} AS oldest_new
    FROM ${versions}`,
});

/** The rivals' cells, as `findDifferences` takes them. */
export const rivalFacts = (columns: readonly StoredColumn[], rivals: Sql): Sql => sql`
  SELECT record_key, revision, key_text, ${list(columns.map((column, place) => sql`COALESCE(${cellText(column)}, '') AS ${cellAt(place)}`))}
  FROM ${rivals} AS rivals`;
