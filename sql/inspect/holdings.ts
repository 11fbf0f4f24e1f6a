import { happened, withEntity } from "../derive/attribution.js";
import { joinHolder } from "../derive/facts.js";
import { ofType } from "../derive/match-types.js";
import type { Attribution } from "../derive/sign-ins.js";
import type { Column } from "../dialect.js";
import {
  anyOf,
  columnName,
  integer,
  lines,
  list,
  nullOf,
  type Sql,
  type Statement,
  sameColumns,
  sql,
  subquery,
  text,
  unionAll,
  word,
  words,
} from "../fragment.js";
import { epochMicros, jsonObject } from "../functions.js";
import { columnsWith, where } from "../relations.js";
import { type SettingsByType, settingsOf } from "../settings.js";
import { selectFrom } from "../store/change.js";
import { type FactLayout, matchColumn, storeOf } from "../store/facts.js";
import { columnsOf, tableOf } from "../store/literals.js";
import { STORED } from "../store/overlay.js";
import { everyBareRow, isStanding } from "../store/rows.js";
import { IDENTIFIER, MAPPING, RECORDS, SPELLINGS, VALIDITY } from "../store/tables.js";
import { SOURCE_VERSIONS } from "../store/version-tables.js";
import { isVisible } from "../store/versions.js";
import { exportedValue } from "./export.js";
import { only } from "./profile.js";

// What is stored on one entity, beyond its profile.

const isEntity = (entityId: string): Sql => sql`entity_id = ${text(entityId)}`;

/** The entity's identifiers, with the temporal ones that it has ever held. */
const identifiersOf = (entityId: string): Sql =>
  subquery(
    unionAll(
      [MAPPING, VALIDITY].map(
        (table) => sql`SELECT DISTINCT ${words(IDENTIFIER)} FROM ${tableOf(table)} WHERE ${isEntity(entityId)}`,
      ),
    ),
  );

export const readSpellings = (entityId: string): Statement => ({
  name: "read spellings",
  sql: sql`
    SELECT s.identifier_type, s.identifier_value, s.raw_value
    FROM ${tableOf(SPELLINGS)} AS s
    JOIN ${where(tableOf(MAPPING), isEntity(entityId))} AS m ON ${sameColumns("m", "s", IDENTIFIER)}
    WHERE s.raw_value IS NOT NULL
    ORDER BY s.identifier_type, s.identifier_value, s.raw_value`,
});

export const readWindows = (entityId: string): Statement => ({
  name: "read windows",
  sql: sql`
    SELECT identifier_type, identifier_value, ${epochMicros(sql`valid_from`)} AS held_from, ${epochMicros(sql`valid_to`)} AS held_to
    FROM ${tableOf(VALIDITY)}
    WHERE ${isEntity(entityId)}
    ORDER BY identifier_type, identifier_value, held_from`,
});

/** The traits of a keyed record's withdrawn versions, as if its current one said them. So a typo shows a stranger nothing. */
function ofFormerVersions(traits: Sql): Sql {
  const withdrawn = everyBareRow(STORED, sql`NOT ${isStanding}`);
  const heirs = sql`
    SELECT v.payload_hash AS former_hash, served.payload_hash AS served_hash
    FROM ${where(tableOf(SOURCE_VERSIONS), sql`payload_hash IN (SELECT record_version FROM ${withdrawn} AS r)`)} AS v
    JOIN ${where(tableOf(SOURCE_VERSIONS), isVisible)} AS served ON served.record_key = v.record_key`;
  return sql`
    SELECT ${columnsWith(columnsOf(RECORDS), { edge_id: sql`REPLACE(edge_id, former_hash, served_hash)` })}
    FROM ${traits} AS x
    JOIN ${subquery(heirs)} AS heirs ON former_hash = x.record_key`;
}

/** Every version of each trait. */
export function readTraitHistory(entityId: string, attribution: Attribution): Statement {
  const traits = where(tableOf(RECORDS), sql`kind = 'trait' AND content <> ''`);
  const said = subquery(unionAll([selectFrom(RECORDS, traits), ofFormerVersions(traits)]));
  return {
    name: "read trait history",
    sql: sql`
      SELECT DISTINCT name, content, source, event_id, ${epochMicros(happened)} AS happened, ${epochMicros(sql`stamp`)} AS loaded
      FROM ${withEntity(said, "", "entity_id", attribution, only(entityId))} AS history
      ORDER BY name, happened, loaded, content, source, event_id NULLS FIRST`,
  };
}

/**
 * Only the served version of a key is stored with its entity. The others are matched here, each by its own
 * identifiers, so that an order which has changed hands shows neither owner the other's row.
 */
function ownVersions(layout: FactLayout, entityId: string, types: SettingsByType): Sql {
  const store = tableOf(storeOf(layout).table);
  const namesEntity = layout.match.map(
    (match, index) =>
      sql`${word(matchColumn(index))} IN (SELECT identifier_value FROM ${identifiersOf(entityId)} AS own WHERE ${ofType(match)})`,
  );
  const unserved = sql`(SELECT * FROM ${store} WHERE NOT (${isVisible}) AND ${anyOf(namesEntity)})`;
  const holders = layout.match.map((_, index) => sql`found_${integer(index)}.entity_id`);
  return sql`
    SELECT * FROM ${store} WHERE ${isVisible} AND ${isEntity(entityId)}
    UNION ALL
    SELECT v.*
    FROM ${unserved} AS v
    ${lines(layout.match.map((match, index) => joinHolder(unserved, match, index, STORED, settingsOf(types, match.type).temporal)))}
    WHERE COALESCE(${list([...holders, nullOf("text")])}) = ${text(entityId)}`;
}

/** `fact` is a place in `layouts`. `cells` is a JSON object of the columns as an export reads them: c0, c1 and so on. */
export function readFactRows(layouts: readonly FactLayout[], entityId: string, types: SettingsByType): Statement {
  const selects = layouts.map((layout, place) => {
    const renamed = (column: Column, index: number): Column => ({ ...column, name: `C${index}` });
    const columns = layout.columns.map(
      (column, index) => sql`${word(column.physical)} AS ${columnName(renamed(column, index))}`,
    );
    return sql`
      SELECT
        ${integer(place)} AS fact, key_text, revision, payload_hash,
        CASE
          WHEN rejection IS NOT NULL THEN 'rejected' WHEN NOT is_latest THEN 'replaced' WHEN is_deleted THEN 'deleted' ELSE 'current'
        END AS standing,
        ${jsonObject(layout.columns.map((column, index) => [`c${index}`, exportedValue(renamed(column, index))]))} AS cells
      FROM (
        SELECT key_text, revision, payload_hash, rejection, is_latest, is_deleted, ${list(columns)}
        FROM ${subquery(ownVersions(layout, entityId, types))} AS own
      ) AS renamed`;
  });
  return {
    name: "read facts",
    sql: sql`SELECT * FROM ${subquery(unionAll(selects))} AS facts ORDER BY fact, key_text, revision, payload_hash`,
  };
}
