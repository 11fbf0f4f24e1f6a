import { isOrdinal, plainRevision } from "../clean/revision.js";
import {
  integer,
  lines,
  list,
  nullOf,
  type Sql,
  type Statement,
  sameColumns,
  sql,
  text,
  unionAll,
  word,
  words,
} from "../fragment.js";
import { countWhere, epochMicros, matches, textOfValue } from "../functions.js";
import { AMBIGUOUS_DATE } from "../read/window.js";
import { type SettingsByType, settingsOf } from "../settings.js";
import { type FactLayout, isVisible, type Match, matchColumn, type StoredColumn, storeOf } from "../store/facts.js";
import { tableOf } from "../store/literals.js";
import { Tables } from "../store/overlay.js";
import { MAPPING, VALIDITY, VERSION_COLUMNS } from "../store/tables.js";
import { isServed, replacedVersions, VERSION } from "../store/versions.js";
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
  const kept = [
    ...Object.keys(VERSION_COLUMNS),
    ...storeOf(layout).carried,
    "replaces",
    "times_offered",
    "last_stamp",
    "was_latest",
  ];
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
export function tallyFacts(versions: Sql, runId: number, flag: StoredColumn | undefined): Statement {
  const deletedFlag = flag ? textOfValue(word(flag.physical), flag.kind) : nullOf("text");
  const written = sql`change_made IS NOT NULL`;
  const newlyRejected = (reason: string) =>
    countWhere(sql`${written} AND rejection = ${text(reason)} AND run_id = ${integer(runId)}`);
  return {
    name: "tally facts",
    sql: sql`
      SELECT
        ${countWhere(written)} AS changed,
        ${replacedVersions} AS replaced,
        ${countWhere(sql`(change_made IN ('widened', 'edited', 'doubled') OR NOT was_latest OR change_made = 'reranked') AND ${isVisible}`)} AS written,
        ${countWhere(sql`change_made = 'new' AND ${isServed} AND is_deleted`)} AS deleted,
        ${countWhere(sql`change_made = 'rematched'`)} AS rematched,
        ${countWhere(sql`change_made IN ('new', 'rematched') AND ${isVisible} AND entity_id IS NULL`)} AS unmatched,
        ${newlyRejected("null_key")} AS null_keys,
        ${newlyRejected("revision_conflict")} AS conflicts,
        MIN(CASE WHEN ${written} AND rejection = 'revision_conflict' THEN key_text END) AS conflict_example,
        ${epochMicros(sql`MIN(CASE WHEN change_made = 'new' THEN stamp END)`)} AS oldest_new,
        ${countWhere(isOrdinal)} AS ordinal_revisions,
        ${countWhere(sql`change_made = 'new' AND record_key <> '' AND NOT (${isOrdinal})`)} AS other_revisions,
        MIN(CASE WHEN change_made = 'new' AND ${matches(plainRevision, AMBIGUOUS_DATE)} THEN ${plainRevision} END) AS ambiguous_revision,
        ${countWhere(sql`is_deleted IS NULL`)} AS unreadable_flags,
        SUBSTR(MIN(CASE WHEN is_deleted IS NULL THEN ${deletedFlag} END), 1, 60) AS flag_example
      FROM ${versions}`,
  };
}
