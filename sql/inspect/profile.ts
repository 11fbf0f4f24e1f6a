import { events, participants, relationships, traits } from "../derive/profiles.js";
import type { Attribution, EntityFilter } from "../derive/sign-ins.js";
import { integer, nothing, type Sql, type Statement, sql, subquery, text, unionAll } from "../fragment.js";
import { epochMicros } from "../functions.js";

export const only =
  (entityId: string): EntityFilter =>
  (column) =>
    sql`${column} = ${text(entityId)}`;

const atMost = (limit: number | undefined): Sql => (limit === undefined ? nothing : sql`LIMIT ${integer(limit)}`);

export const readTraits = (entityId: string, attribution: Attribution): Statement => ({
  name: "read traits",
  sql: sql`
    SELECT trait_name, trait_value, ${epochMicros(sql`occurred_at`)} AS happened
    FROM ${subquery(traits(attribution, only(entityId)))} AS own
    ORDER BY trait_name`,
});

export const readRelationships = (
  entityId: string,
  attribution: Attribution,
  limit: number | undefined,
): Statement => ({
  name: "read relationships",
  sql: sql`
    SELECT relationship_type, entity_a_id, entity_b_id, is_active, ${epochMicros(sql`established_at`)} AS established, COUNT(*) OVER () AS total
    FROM (
      ${unionAll([relationships(attribution, only(entityId)), relationships(attribution, undefined, only(entityId))])}
    ) AS own
    ORDER BY last_updated_at DESC, relationship_type, entity_a_id, entity_b_id
    ${atMost(limit)}`,
});

export const readRecentEvents = (entityId: string, attribution: Attribution, limit: number | undefined): Statement => ({
  name: "read recent events",
  sql: sql`
    WITH recent AS (
      SELECT source, event_id, role, occurred_at
      FROM ${subquery(participants(attribution, only(entityId)))} AS own
      ORDER BY occurred_at DESC, source, event_id, role NULLS FIRST
      ${atMost(limit)}
    )
    SELECT r.source, r.event_id, r.role, ${epochMicros(sql`r.occurred_at`)} AS happened,
      COALESCE(MIN(CASE WHEN e.occurred_at = r.occurred_at THEN e.event_name END), MIN(e.event_name)) AS event_name
    FROM recent AS r
    LEFT JOIN ${subquery(events(attribution, sql`event_id IN (SELECT event_id FROM recent)`))} AS e ON e.source = r.source AND e.event_id = r.event_id
    GROUP BY r.source, r.event_id, r.role, r.occurred_at
    ORDER BY happened DESC, r.source, r.event_id, r.role NULLS FIRST`,
});
