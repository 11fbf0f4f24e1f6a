import { believedMicros } from "../clean/revision.js";
import { nullOf, type Sql, sameColumns, sql, subquery, text, type View } from "../fragment.js";
import { countWhere, epochMicros } from "../functions.js";
import { rowHashOf } from "../read/wide.js";
import { distinctOf, firstPer, isIn, where } from "../relations.js";
import { distinctEvents } from "../store/current.js";
import { bareRows, storedRows } from "../store/rows.js";
import { LINK, RECORDS } from "../store/tables.js";
import { attributedRows, believedTime, happened, settledRecords, withEntity } from "./attribution.js";
import { type Attribution, everyone } from "./sign-ins.js";

// Events, their participants and relationships are views over the records and the mapping, so they follow every merge.

const latest = (kind: string, attribution: Attribution): Sql =>
  where(settledRecords(attribution), sql`kind = ${text(kind)} AND is_latest`);

/** Copies of one event, as in several mailboxes, are one row. A long-form source's events may be known only by its rows. */
export const events = (attribution: Attribution, filter = sql`TRUE`): Sql => sql`
  SELECT source, event_id, name AS event_name, ${happened} AS occurred_at, stamp AS _ingested_at
  FROM ${distinctEvents(where(latest("event", attribution), filter), attribution, attribution.tables)} AS e
  UNION ALL
  SELECT r.source, r.event_id, ${nullOf("text")}, MIN(COALESCE(r.occurred_at, r._ingested_at)), MIN(r._ingested_at)
  FROM ${where(bareRows(attribution.tables), filter)} AS r
  LEFT JOIN (SELECT DISTINCT source, event_id FROM ${attribution.tables.read(RECORDS)} AS x WHERE kind = 'event') AS e ON e.source = r.source AND e.event_id = r.event_id
  WHERE e.event_id IS NULL
  GROUP BY r.source, r.event_id`;

/** The links in which some rows link and others were refused. */
const partlyRefused = ({ tables }: Attribution): Sql =>
  distinctOf(
    storedRows(tables, {
      rows: sql`unlinked IS NULL AND ${isIn("edge_key", bareRows(tables, sql`unlinked <> 'temporal'`))}`,
    }),
    LINK,
  );

/**
 * Leaves out the rows of replaced versions, and a shared identifier where the row says, or said, who it really was.
 * Copies of one event can differ in time, as a message does between mailboxes, and still count once.
 */
export const participants = (attribution: Attribution, scope = everyone): Sql => sql`
  SELECT
    p.source, p.event_id, p.entity_type, p.entity_id, p.role, MIN(COALESCE(p.occurred_at, p._ingested_at)) AS occurred_at,
    COALESCE(MIN(CASE WHEN p.attributed_by = 'own' THEN 'own' END), MIN(p.attributed_by)) AS attributed_by
  FROM ${attributedRows(attribution, scope)} AS p
  LEFT JOIN (
    SELECT source, ${rowHashOf(sql`edge_id`)} AS row_hash
    FROM ${settledRecords(attribution)} AS x
    WHERE kind = 'event' AND edge_id IS NOT NULL
    GROUP BY source, edge_id
    HAVING ${countWhere(sql`is_latest`)} = 0
  ) AS replaced ON replaced.source = p.source AND replaced.row_hash = ${rowHashOf(sql`p.edge_id`)}
  LEFT JOIN ${partlyRefused(attribution)} AS known ON ${sameColumns("known", "p", LINK)}
  WHERE replaced.source IS NULL AND p.attributed_by IS NOT NULL
    AND (p.unlinked IS NULL OR (known.source IS NULL AND p.lost_rank IS NULL))
  GROUP BY p.source, p.event_id, p.entity_type, p.entity_id, p.role`;

/** The latest declaration says whether it is active, and at one moment an end beats a start. */
export function relationships(attribution: Attribution, from = everyone, to = everyone): Sql {
  const per = sql`entity_a_id, entity_b_id, name`;
  const moment = sql`COALESCE(${epochMicros(believedTime(attribution, believedMicros))}, ${believedMicros})`;
  const withFirstEnd = withEntity(latest("relationship", attribution), "", "entity_a_id", attribution, from);
  const declared = sql`
    SELECT d.*, MIN(${happened}) OVER (PARTITION BY ${per}) AS established_at
    FROM ${withEntity(withFirstEnd, "other_", "entity_b_id", attribution, to)} AS d
    WHERE entity_a_id <> entity_b_id`;
  return sql`
    SELECT
      entity_a_id, entity_b_id, name AS relationship_type, content = 'true' AS is_active, established_at,
      ${happened} AS last_updated_at
    FROM ${firstPer(subquery(declared), { per, order: sql`${moment} DESC, ${believedMicros} DESC, content` })} AS d`;
}

export const activityViews = (attribution: Attribution): View[] => [
  { name: "nexus_events", select: events(attribution) },
  { name: "nexus_entity_participants", select: participants(attribution) },
  { name: "nexus_relationships", select: relationships(attribution) },
];
