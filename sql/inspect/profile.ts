import { events, participants, relationships } from "../derive/activity.js";
import {
  narrowed,
  recordsAbout,
  rowsAround,
  spellingsAtEnds,
  spellingsOfEntities,
  withIdentifiers,
} from "../derive/evidence.js";
import type { Attribution, EntityFilter } from "../derive/sign-ins.js";
import { integer, nothing, type Sql, type Statement, sql, subquery, text, unionAll } from "../fragment.js";
import { epochMicros, key } from "../functions.js";
import { countOf, isIn, where, withSteps } from "../relations.js";
import { currentRecords } from "../store/current.js";
import { ENDS } from "../store/decisions.js";
import { tableOf } from "../store/literals.js";
import { PROFILES } from "../store/profile-table.js";
import { rowKey } from "../store/rows.js";
import { RECORDS } from "../store/tables.js";

export const only =
  (entityId: string): EntityFilter =>
  (column) =>
    sql`${column} = ${text(entityId)}`;

const atMost = (limit: number | undefined): Sql => (limit === undefined ? nothing : sql`LIMIT ${integer(limit)}`);

const isEntity = (entityId: string): Sql => sql`entity_key = ${key(text(entityId))} AND entity_id = ${text(entityId)}`;

/** With whether any entity has a relationship, which a warehouse knows from its statistics. */
export const readProfileRows = (entityId: string): Statement => ({
  name: "read profile",
  sql: sql`
    SELECT
      part, name, content, source, ${epochMicros(sql`occurred_at`)} AS happened, run_id,
      ${countOf(sql`(SELECT 1 AS found FROM ${tableOf(RECORDS)} WHERE other_about_key IS NOT NULL LIMIT 1)`)} AS has_relationships
    FROM ${tableOf(PROFILES)}
    WHERE ${isEntity(entityId)} AND content <> ''
    ORDER BY name`,
});

const selectAll = (table: Sql): Sql => sql`SELECT * FROM ${table} AS all_rows`;

/** The steps to `own_rows`: all that bear on one entity, `withIdentifiers`. */
const toOwnRows = (entityId: string, attribution: Attribution) =>
  [
    [
      "own_ids",
      spellingsOfEntities(
        sql`(SELECT ${text(entityId)} AS entity_id, ${key(text(entityId))} AS entity_key)`,
        attribution,
      ),
    ],
    ["own_rows", withIdentifiers(rowsAround(sql`own_ids`, attribution), attribution.tables)],
  ] as const;

export function readRelationships(entityId: string, attribution: Attribution, limit: number | undefined): Statement {
  const { tables } = attribution;
  const near = narrowed(attribution, sql`end_rows`, sql`declarations`);
  const declared = ENDS.map((end) => selectAll(recordsAbout(sql`own_rows`, attribution, "relationship", end)));
  return {
    name: "read relationships",
    sql: withSteps(
      [
        ...toOwnRows(entityId, attribution),
        ["declared", unionAll(declared)],
        ["declarations", selectAll(currentRecords(attribution, tables, sql`declared`))],
        [
          "end_rows",
          withIdentifiers(rowsAround(subquery(spellingsAtEnds(sql`declarations`, attribution)), attribution), tables),
        ],
      ],
      sql`
        SELECT relationship_type, entity_a_id, entity_b_id, is_active, ${epochMicros(sql`established_at`)} AS established, COUNT(*) OVER () AS total
        FROM ${subquery(relationships(near))} AS own
        WHERE ${text(entityId)} IN (entity_a_id, entity_b_id)
        ORDER BY last_updated_at DESC, relationship_type, entity_a_id, entity_b_id
        ${atMost(limit)}`,
    ),
  };
}

/**
 * An event's record usually has the stamp of its rows. With `guesses`, only those stamps are read, which spares a scan of all
 * history, and the answer holds unless some row is `unfound`.
 */
export function readRecentEvents(
  entityId: string,
  attribution: Attribution,
  limit: number | undefined,
  guesses = false,
): Statement {
  const near = narrowed(attribution, sql`own_rows`, sql`own_events`);
  const recent = sql`
    SELECT source, event_id, role, occurred_at
    FROM ${subquery(participants(guesses ? narrowed(attribution, sql`own_rows`, undefined) : near, only(entityId)))} AS own
    ORDER BY occurred_at DESC, source, event_id, role NULLS FIRST
    ${atMost(limit)}`;
  const ownEvents = [
    "own_events",
    selectAll(currentRecords(attribution, attribution.tables, sql`near_events`)),
  ] as const;
  const guessed = attribution.tables.read(
    RECORDS,
    sql`stamp IN (SELECT _ingested_at FROM recent_rows) AND kind = 'event'`,
  );
  const steps = guesses
    ? ([
        ["recent", recent],
        [
          "recent_rows",
          sql`SELECT _ingested_at, ${rowKey(sql`source`, sql`edge_id`)} AS about_key FROM own_rows WHERE COALESCE(event_id, edge_id) IN (SELECT event_id FROM recent)`,
        ],
        ["near_events", selectAll(where(guessed, isIn("about_key", sql`recent_rows`)))],
        ownEvents,
      ] as const)
    : ([
        ["near_events", selectAll(recordsAbout(sql`own_rows`, attribution, "event"))],
        ownEvents,
        ["recent", recent],
      ] as const);
  const unfound = where(sql`recent_rows`, sql`NOT ${isIn("about_key", where(sql`own_events`, sql`is_latest`))}`);
  return {
    name: guesses ? "guess recent events" : "read recent events",
    sql: withSteps(
      [...toOwnRows(entityId, attribution), ...steps],
      sql`
        SELECT r.source, r.event_id, r.role, ${epochMicros(sql`r.occurred_at`)} AS happened,
          COALESCE(MIN(CASE WHEN e.occurred_at = r.occurred_at THEN e.event_name END), MIN(e.event_name)) AS event_name,
          ${guesses ? countOf(unfound) : sql`0`} AS unfound
        FROM recent AS r
        LEFT JOIN ${subquery(events(near, sql`event_id IN (SELECT event_id FROM recent)`))} AS e ON e.source = r.source AND e.event_id = r.event_id
        GROUP BY r.source, r.event_id, r.role, r.occurred_at
        ORDER BY happened DESC, r.source, r.event_id, r.role NULLS FIRST`,
    ),
  };
}
