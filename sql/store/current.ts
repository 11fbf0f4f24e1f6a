import type { Sql } from "../fragment.js";
import { lines, nothing, sameColumns, sql, subquery } from "../fragment.js";
import { columnsWith, firstPer, isIn, where } from "../relations.js";
import { columnsOf } from "./literals.js";
import { STORED, Tables } from "./overlay.js";
import { edgeKey, rowsOnEdges } from "./rows.js";
import { ofSources } from "./source-versions.js";
import { RECORDS } from "./tables.js";
import { SOURCE_VERSIONS } from "./version-tables.js";
import { isVisible } from "./versions.js";

// Which records speak now.

/** Of the sources whose event ids come from devices, and so repeat by accident. */
export interface ReusedIds {
  readonly reusesIds: readonly string[];
}

const eventsOf = ({ reusesIds }: ReusedIds): Sql => sql`kind = 'event' AND ${ofSources(reusesIds)}`;

const withIdentifiers = (events: Sql, tables: Tables): Sql => sql`
  (
    SELECT e.*, r.identifier_id
    FROM ${events} AS e
    JOIN ${rowsOnEdges(tables, sql`(SELECT ${edgeKey} AS edge_key FROM ${events} AS e)`)} AS r ON ${sameColumns("r", "e", ["source", "edge_id"])}
  )`;

/** The deliveries of a repeated event id that no later one with any of the same identifiers replaces. */
function unreplaced(sources: ReusedIds, tables: Tables, among: Sql | undefined): Sql {
  const stored = tables.read(RECORDS, among && isIn("probe_key", among));
  const repeated = isIn("record_key", where(stored, sql`${eventsOf(sources)} AND NOT is_latest`));
  const deliveries = where(stored, sql`${eventsOf(sources)} AND ${repeated}`);
  return sql`
    SELECT record_key AS own_key, edge_id AS own_edge, MAX(revision) AS own_revision
    FROM (
      SELECT d.*, MAX(revision) OVER (PARTITION BY record_key, identifier_id) AS top_revision FROM ${withIdentifiers(deliveries, tables)} AS d
    ) AS compared
    GROUP BY record_key, edge_id
    HAVING MAX(revision) = MAX(top_revision)`;
}

/** The records, with `is_latest` where each counts. A keyed source's do while their version is the current one, and as of then. */
export function currentRecords(sources: ReusedIds, tables = STORED, among?: Sql): Sql {
  const mayReuse = sources.reusesIds.length > 0;
  const cells = {
    is_latest: sql`(is_latest${mayReuse ? sql` OR own_key IS NOT NULL` : nothing}) AND COALESCE(is_current, TRUE)`,
    stamp: sql`COALESCE(since, stamp)`,
  };
  const joins = [
    sql`
      LEFT JOIN (
        SELECT payload_hash AS version_hash, ${isVisible} AS is_current, stamp AS since FROM ${tables.read(SOURCE_VERSIONS)} AS all_versions
      ) AS versions ON version_hash = record_key`,
    ...(mayReuse
      ? [
          sql`LEFT JOIN ${subquery(unreplaced(sources, tables, among))} AS own ON own_key = record_key AND own_edge = edge_id AND own_revision = revision`,
        ]
      : []),
  ];
  return sql`
    (
      SELECT ${columnsWith(columnsOf(RECORDS), cells)}
      FROM ${among ?? tables.read(RECORDS)} AS stored_records
      ${lines(joins)}
    )`;
}

/** One of the `events` for each id. Where ids repeat by accident, also each that shares no identifier with a later one. */
export function distinctEvents(events: Sql, sources: ReusedIds, tables: Tables): Sql {
  const [per, order] = [sql`source, event_id`, sql`revision DESC, stamp, payload_hash`];
  if (sources.reusesIds.length === 0) return firstPer(events, { per, order });
  const rivals = where(sql`placed`, sql`copies > 1 AND ${ofSources(sources.reusesIds)}`);
  return sql`
    (
      WITH placed AS (
        SELECT e.*, ROW_NUMBER() OVER (PARTITION BY ${per} ORDER BY ${order}) AS place, COUNT(*) OVER (PARTITION BY ${per}) AS copies
        FROM ${events} AS e
      ),
      apart AS (
        SELECT ${per}, place
        FROM (SELECT k.*, MIN(place) OVER (PARTITION BY ${per}, identifier_id) AS best FROM ${withIdentifiers(rivals, tables)} AS k) AS compared
        GROUP BY ${per}, place
        HAVING MIN(best) = place
      )
      SELECT p.*
      FROM placed AS p
      LEFT JOIN apart AS a ON ${sameColumns("a", "p", ["source", "event_id", "place"])}
      WHERE p.place = 1 OR a.place IS NOT NULL
    )`;
}
