import { believedMicros, CLOCK_LEEWAY } from "../clean/revision.js";
import {
  integer,
  listLines,
  nothing,
  nullOf,
  ownName,
  type Sql,
  sameColumns,
  sql,
  subquery,
  text,
  type View,
  word,
} from "../fragment.js";
import { countWhere, epochMicros, now } from "../functions.js";
import { rowHashOf } from "../read/wide.js";
import { distinctOf, firstPer, isIn, where } from "../relations.js";
import type { ReusedIds } from "../store/current.js";
import { currentRecords, distinctEvents } from "../store/current.js";
import { tableOf } from "../store/literals.js";
import { STORED } from "../store/overlay.js";
import { bareRows, storedRows } from "../store/rows.js";
import { ENTITY_COLUMNS, LINK, RECORDS } from "../store/tables.js";
import { attributedRows, happened, withEntity } from "./attribution.js";
import { type Attribution, everyone } from "./sign-ins.js";

// Profiles are views over the records and the mapping, so they are right after every merge and nothing is rebuilt.

const latest = (kind: string, sources: ReusedIds): Sql =>
  where(currentRecords(sources), sql`kind = ${text(kind)} AND is_latest`);

/** A device whose clock is years ahead would outrank all that follows, so a time that has not come counts as none. */
const believedTime = sql`CASE WHEN ${epochMicros(sql`occurred_at`)} < ${epochMicros(now)} + ${integer(CLOCK_LEEWAY)} THEN occurred_at END`;

/** Copies of one event, as in several mailboxes, are one row. A long-form source's events may be known only by its rows. */
export const events = (sources: ReusedIds, filter = sql`TRUE`): Sql => sql`
  SELECT source, event_id, name AS event_name, ${happened} AS occurred_at, stamp AS _ingested_at
  FROM ${distinctEvents(where(latest("event", sources), filter), sources)} AS e
  UNION ALL
  SELECT r.source, r.event_id, ${nullOf("text")}, MIN(COALESCE(r.occurred_at, r._ingested_at)), MIN(r._ingested_at)
  FROM ${where(bareRows(STORED), filter)} AS r
  LEFT JOIN (SELECT DISTINCT source, event_id FROM ${tableOf(RECORDS)} WHERE kind = 'event') AS e ON e.source = r.source AND e.event_id = r.event_id
  WHERE e.event_id IS NULL
  GROUP BY r.source, r.event_id`;

/** The links in which some rows link and others were refused. */
const partlyRefused = distinctOf(
  storedRows(STORED, {
    rows: sql`unlinked IS NULL AND ${isIn("edge_key", bareRows(STORED, sql`unlinked <> 'temporal'`))}`,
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
    FROM ${currentRecords(attribution)} AS x
    WHERE kind = 'event' AND edge_id IS NOT NULL
    GROUP BY source, edge_id
    HAVING ${countWhere(sql`is_latest`)} = 0
  ) AS replaced ON replaced.source = p.source AND replaced.row_hash = ${rowHashOf(sql`p.edge_id`)}
  LEFT JOIN ${partlyRefused} AS known ON ${sameColumns("known", "p", LINK)}
  WHERE replaced.source IS NULL AND p.attributed_by IS NOT NULL
    AND (p.unlinked IS NULL OR (known.source IS NULL AND p.lost_rank IS NULL))
  GROUP BY p.source, p.event_id, p.entity_type, p.entity_id, p.role`;

/** Business time decides, so a backfill never overwrites a newer value. Ties go to the later stamp, then the smaller value. */
const latestFirst = sql`COALESCE(${epochMicros(believedTime)}, ${believedMicros}) DESC, ${believedMicros} DESC, content`;

/** An erased value still wins, or the one that it replaced would come back. */
export function traits(attribution: Attribution, scope = everyone): Sql {
  const said = where(
    withEntity(latest("trait", attribution), "", "entity_id", attribution, scope),
    sql`content IS NOT NULL`,
  );
  return sql`
    SELECT entity_id, name AS trait_name, content AS trait_value, COALESCE(${believedTime}, stamp) AS occurred_at
    FROM ${firstPer(said, { per: sql`entity_id, name`, order: latestFirst })} AS t
    WHERE content <> ''`;
}

/** The latest declaration says whether it is active, and at one moment an end beats a start. */
export function relationships(attribution: Attribution, from = everyone, to = everyone): Sql {
  const per = sql`entity_a_id, entity_b_id, name`;
  const withFirstEnd = withEntity(latest("relationship", attribution), "", "entity_a_id", attribution, from);
  const declared = sql`
    SELECT d.*, MIN(${happened}) OVER (PARTITION BY ${per}) AS established_at
    FROM ${withEntity(withFirstEnd, "other_", "entity_b_id", attribution, to)} AS d
    WHERE entity_a_id <> entity_b_id`;
  return sql`
    SELECT
      entity_a_id, entity_b_id, name AS relationship_type, content = 'true' AS is_active, established_at,
      ${happened} AS last_updated_at
    FROM ${firstPer(subquery(declared), { per, order: latestFirst })} AS d`;
}

/** By its own rows, or if it has none, by those that carry its identifiers. */
function seen(extreme: Sql): Sql {
  const moment = sql`COALESCE(${believedTime}, _ingested_at)`;
  return sql`COALESCE(${extreme}(CASE WHEN attributed_by IS NOT NULL THEN ${moment} END), ${extreme}(${moment}))`;
}

/** `columns` gives each trait's column name. */
function entities(columns: ReadonlyMap<string, string>, attribution: Attribution): Sql {
  const named = [...columns].map(([trait, column], index) => ({ trait, column, alias: sql`trait_${integer(index)}` }));
  const pivot = sql`
    LEFT JOIN (
      SELECT
        ${listLines([sql`entity_id`, ...named.map(({ trait, alias }) => sql`MAX(CASE WHEN trait_name = ${text(trait)} THEN trait_value END) AS ${alias}`)])}
      FROM ${subquery(traits(attribution))} AS winners
      GROUP BY entity_id
    ) AS t ON t.entity_id = e.entity_id`;
  return sql`
    SELECT
      ${listLines([...ENTITY_COLUMNS.map((name) => sql`e.${word(name)}`), ...named.map(({ column, alias }) => sql`t.${alias} AS ${ownName(column)}`)])}
    FROM (
      SELECT
        entity_id, entity_type,
        ${seen(sql`MIN`)} AS first_seen_at,
        ${seen(sql`MAX`)} AS last_seen_at
      FROM ${attributedRows(attribution, everyone)} AS mapped
      GROUP BY entity_id, entity_type
    ) AS e
    ${named.length > 0 ? pivot : nothing}`;
}

export const profileViews = (traitColumns: ReadonlyMap<string, string>, attribution: Attribution): View[] => [
  { name: "nexus_events", select: events(attribution) },
  { name: "nexus_entity_participants", select: participants(attribution) },
  { name: "nexus_resolved_entity_traits", select: traits(attribution) },
  { name: "nexus_entities", select: entities(traitColumns, attribution) },
  { name: "nexus_relationships", select: relationships(attribution) },
];
