import {
  boolean,
  integer,
  type Sql,
  type Statement,
  sameColumns,
  sql,
  subquery,
  text,
  unionAll,
  words,
} from "../fragment.js";
import { epochMicros } from "../functions.js";
import { isIn, where } from "../relations.js";
import { Tables } from "../store/overlay.js";
import { storedRows } from "../store/rows.js";
import { IDENTIFIER } from "../store/tables.js";

// Which of a run's links made some entities grow. A node is an earlier entity, or an identifier that had none.

/** For `blamedRows`: the rows of the links that arrive in `batch`, and those that are newly `matched`. */
export function arrivingRows(batch: Sql, matched: Sql | undefined, tables: Tables): Sql {
  const stored = storedRows(tables, {
    rows: sql`unlinked IS NULL AND ${isIn("edge_key", where(batch, sql`arrives`))}`,
    spellings: isIn("identifier_key", sql`suspects`),
  });
  const columns = words([...IDENTIFIER, "source", "edge_id", "event_id", "_ingested_at"]);
  return subquery(
    unionAll([stored, ...(matched ? [matched] : [])].map((rows) => sql`SELECT ${columns} FROM ${rows} AS r`)),
  );
}

/**
 * The rows of the `arriving` links that join two nodes of one of `entities`, each with one `other` node of
 * its link, since pairing all the members of a wide link would be quadratic.
 *
 * With `bridgesFirst`, links that only add a new identifier are left out, if there are others. So here the first is
 * innocent, however many there are like it:
 *
 *     user_id:ann (of A)   cookie:new
 *     user_id:ann (of A)   phone:1 (of B)
 *     user_id:ann (of A)   device:new        bridges, with the next
 *     user_id:cy (of C)    device:new
 */
export function blamedRows(members: Sql, entities: Sql, arriving: Sql, bridgesFirst: boolean): Sql {
  const [inLink, ofNode] = [sql`OVER (PARTITION BY source, edge_id, entity_id)`, sql`OVER (PARTITION BY node)`];
  return sql`
    WITH suspects AS (
      SELECT *, COALESCE(earlier_id, entity_type || ' ' || identifier_type || ':' || identifier_value) AS node
      FROM ${members} AS members
      WHERE ${isIn("entity_id", entities)}
    ),
    linked AS (
      SELECT
        r.source, r.edge_id, r.event_id, r._ingested_at, r.identifier_type, r.identifier_value, s.entity_id, s.earlier_id, s.node,
        MIN(node) ${inLink} AS first_node, MAX(node) ${inLink} AS last_node,
        MIN(earlier_id) ${inLink} AS first_earlier, MAX(earlier_id) ${inLink} AS last_earlier
      FROM ${arriving} AS r
      JOIN suspects AS s ON ${sameColumns("s", "r", IDENTIFIER)}
    ),
    joining AS (
      SELECT
        l.*,
        CASE
          WHEN ${boolean(bridgesFirst)} AND (first_earlier < last_earlier OR (earlier_id IS NULL AND MIN(first_earlier) ${ofNode} < MAX(last_earlier) ${ofNode}))
          THEN 1 ELSE 0
        END AS bridges
      FROM linked AS l
      WHERE first_node < last_node
    )
    SELECT
      source, edge_id, event_id, _ingested_at, identifier_type, identifier_value,
      CASE WHEN node = first_node THEN last_node ELSE first_node END AS other
    FROM (SELECT j.*, MAX(bridges) ${inLink} AS link_bridges FROM joining AS j) AS judged
    WHERE link_bridges = (SELECT MAX(bridges) FROM joining)`;
}

export const blameSources = (blamed: Sql, shown: number): Statement => ({
  name: "blame sources",
  sql: sql`
    SELECT
      source, COUNT(DISTINCT edge_id) AS links, MIN(edge_id) AS example,
      ${epochMicros(sql`MIN(_ingested_at)`)} AS first_stamp, ${epochMicros(sql`MAX(_ingested_at)`)} AS last_stamp
    FROM ${blamed}
    GROUP BY source
    ORDER BY links DESC, source
    LIMIT ${integer(shown)}`,
});

export const blameIdentifiers = (blamed: Sql, shown: number): Statement => ({
  name: "blame identifiers",
  sql: sql`
    SELECT identifier_type, identifier_value, COUNT(DISTINCT other) AS neighbours
    FROM ${blamed}
    GROUP BY identifier_type, identifier_value
    ORDER BY neighbours DESC, identifier_type, identifier_value
    LIMIT ${integer(shown)}`,
});

export const showLink = (blamed: Sql, source: string, edgeId: string, shown: number): Statement => ({
  name: "show a blamed link",
  sql: sql`
    SELECT identifier_type, identifier_value, MIN(event_id) AS first_event, COUNT(*) OVER () AS members
    FROM ${blamed}
    WHERE source = ${text(source)} AND edge_id = ${text(edgeId)}
    GROUP BY identifier_type, identifier_value
    ORDER BY identifier_type, identifier_value
    LIMIT ${integer(shown)}`,
});
