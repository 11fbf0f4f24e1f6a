import { integer, list, nullOf, type Sql, type Statement, sameColumns, sql, text, words } from "../fragment.js";
import { firstPer, where } from "../relations.js";
import { tableOf } from "../store/literals.js";
import { STORED } from "../store/overlay.js";
import { rowsOnEdges } from "../store/rows.js";
import { IDENTIFIER, LINK, MAPPING, ROWS } from "../store/tables.js";

// `nodes` and `members` are those of a resolution from scratch.

const mapping = tableOf(MAPPING);

/** Pairs are formed only within links up to this wide, so the work stays linear. */
const NARROW = 20;

export const entitySizes = sql`SELECT entity_type, entity_id, COUNT(*) AS held FROM ${mapping} GROUP BY entity_type, entity_id`;

export const countSizes = (sizes: Sql): Statement => ({
  name: "count entities by size",
  sql: sql`SELECT entity_type, held, COUNT(*) AS entities FROM ${sizes} GROUP BY entity_type, held ORDER BY entity_type, held`,
});

export const listLargest = (sizes: Sql, shown: number): Statement => ({
  name: "list largest entities",
  sql: sql`
    SELECT s.entity_id, s.entity_type, s.held, m.identifier_type, COUNT(*) AS of_type
    FROM (SELECT * FROM ${sizes} ORDER BY held DESC, entity_id LIMIT ${integer(shown)}) AS s
    JOIN ${mapping} AS m ON m.entity_id = s.entity_id
    GROUP BY s.entity_id, s.entity_type, s.held, m.identifier_type
    ORDER BY s.held DESC, s.entity_id, of_type DESC, m.identifier_type`,
});

/** Bounds on each linked identifier's distinct neighbours. They meet unless it is in a wide link and another. */
export const degrees = (nodes: Sql, members: Sql): Sql => sql`
  WITH narrow AS (
    SELECT own.identifier_id, COUNT(DISTINCT other.identifier_id) - 1 AS neighbours
    FROM ${members} AS own
    JOIN ${members} AS other ON other.link_no = own.link_no
    WHERE own.link_size <= ${integer(NARROW)} AND other.link_size <= ${integer(NARROW)}
    GROUP BY own.identifier_id
  ),
  linked AS (
    SELECT
      identifier_id, SUM(times) AS links, MAX(link_size) - 1 AS widest,
      SUM(CASE WHEN link_size > ${integer(NARROW)} THEN link_size - 1 ELSE 0 END) AS in_wide
    FROM ${members}
    WHERE link_size > 1
    GROUP BY identifier_id
  )
  SELECT
    n.identifier_id, n.entity_type, n.identifier_type, n.identifier_value, m.entity_id, l.links,
    GREATEST(COALESCE(w.neighbours, 0), l.widest) AS at_least, COALESCE(w.neighbours, 0) + l.in_wide AS at_most
  FROM linked AS l
  LEFT JOIN narrow AS w ON w.identifier_id = l.identifier_id
  JOIN ${nodes} AS n ON n.identifier_id = l.identifier_id
  JOIN ${mapping} AS m ON ${sameColumns("m", "n", IDENTIFIER)}`;

/** Exact neighbours, by type, of those that lead by either bound. One link alone makes no hub, however wide. */
export function listHubs(degree: Sql, members: Sql, candidates: number): Statement {
  const leading = (bound: Sql): Sql => sql`
    SELECT identifier_id
    FROM (
      SELECT identifier_id FROM ${degree} WHERE links > 1 AND at_most > 1
      ORDER BY ${bound} DESC, ${words(IDENTIFIER)} LIMIT ${integer(candidates)}
    ) AS leaders`;
  return {
    name: "list hubs",
    sql: sql`
      WITH candidates AS (
        ${leading(sql`at_least`)}
        UNION DISTINCT
        ${leading(sql`at_most`)}
      ),
      around AS (
        SELECT c.identifier_id, n.identifier_type AS neighbour_type, COUNT(DISTINCT other.identifier_id) AS of_type
        FROM candidates AS c
        JOIN ${members} AS own ON own.identifier_id = c.identifier_id
        JOIN ${members} AS other ON other.link_no = own.link_no AND other.identifier_id <> own.identifier_id
        JOIN ${degree} AS n ON n.identifier_id = other.identifier_id
        GROUP BY c.identifier_id, n.identifier_type
      )
      SELECT
        d.identifier_id, d.entity_type, d.identifier_type, d.identifier_value, d.entity_id, d.links,
        a.neighbour_type, a.of_type, SUM(a.of_type) OVER (PARTITION BY d.identifier_id) AS neighbours
      FROM around AS a
      JOIN ${degree} AS d ON d.identifier_id = a.identifier_id
      ORDER BY neighbours DESC, d.identifier_type, d.identifier_value, d.entity_type, a.of_type DESC, a.neighbour_type`,
  };
}

/** For each type, how many neighbours 9 in 10 of its linked identifiers stay within. */
export const usualDegrees = (degree: Sql): Statement => ({
  name: "find usual neighbours",
  sql: sql`
    SELECT identifier_type, MIN(at_least) AS usual
    FROM (
      SELECT
        identifier_type, at_least,
        SUM(alike) OVER (PARTITION BY identifier_type ORDER BY at_least) AS so_far,
        SUM(alike) OVER (PARTITION BY identifier_type) AS total
      FROM (SELECT identifier_type, at_least, COUNT(*) AS alike FROM ${degree} GROUP BY identifier_type, at_least) AS tallied
    ) AS running
    WHERE so_far * 10 >= total * 9
    GROUP BY identifier_type`,
});

export const listWideLinks = (shown: number): Statement => ({
  name: "list wide links",
  sql: sql`
    SELECT
      ${words(LINK)}, COUNT(DISTINCT identifier_id) AS held,
      COUNT(DISTINCT event_id) AS events, MIN(event_id) AS first_event
    FROM ${rowsOnEdges(STORED, sql`(SELECT edge_key FROM ${tableOf(ROWS)} GROUP BY edge_key HAVING COUNT(*) > ${integer(NARROW)})`)} AS r
    WHERE COALESCE(unlinked, 'filtered') = 'filtered'
    GROUP BY ${words(LINK)}
    HAVING COUNT(DISTINCT identifier_id) > ${integer(NARROW)}
    ORDER BY held DESC, ${words(LINK)}
    LIMIT ${integer(shown)}`,
});

// A sample is a tree for each entity: (entity_id, identifier_id, parent_id, depth).

const byDegree = sql`at_least DESC, links DESC, identifier_type, identifier_value`;

export const sampleCentres = (degree: Sql, entityIds: readonly string[]): Sql => sql`
  SELECT entity_id, identifier_id, ${nullOf("integer")} AS parent_id, 0 AS depth
  FROM ${firstPer(where(degree, sql`entity_id IN (${list(entityIds.map(text))})`), { per: sql`entity_id`, order: byDegree })} AS d`;

/** Adds up to `most` neighbours of the outermost ring, shared out among its members. Each link is entered once. */
export const growSample = (sample: Sql, degree: Sql, members: Sql, depth: number, most: number): Sql => sql`
  WITH entered AS (
    SELECT s.entity_id, m.link_no, MIN(s.identifier_id) AS parent_id
    FROM ${sample} AS s
    JOIN ${members} AS m ON m.identifier_id = s.identifier_id
    WHERE s.depth = ${integer(depth - 1)}
    GROUP BY s.entity_id, m.link_no
  ),
  reached AS (
    SELECT e.entity_id, m.identifier_id, MIN(e.parent_id) AS parent_id
    FROM entered AS e
    JOIN ${members} AS m ON m.link_no = e.link_no
    LEFT JOIN ${sample} AS s ON s.identifier_id = m.identifier_id
    WHERE s.identifier_id IS NULL
    GROUP BY e.entity_id, m.identifier_id
  ),
  ranked AS (
    SELECT d.*, r.parent_id, ROW_NUMBER() OVER (PARTITION BY r.parent_id ORDER BY ${byDegree}) AS turn
    FROM reached AS r
    JOIN ${degree} AS d ON d.identifier_id = r.identifier_id AND d.entity_id = r.entity_id
  )
  SELECT entity_id, identifier_id, parent_id, depth FROM ${sample}
  UNION ALL
  SELECT d.entity_id, d.identifier_id, d.parent_id, ${integer(depth)}
  FROM ${firstPer(sql`ranked`, { per: sql`entity_id`, order: sql`turn, ${byDegree}`, most })} AS d`;

export const readSample = (sample: Sql, degree: Sql): Statement => ({
  name: "read sample",
  sql: sql`
    SELECT s.entity_id, s.identifier_id, s.parent_id, d.identifier_type, d.identifier_value, d.at_least
    FROM ${sample} AS s
    JOIN ${degree} AS d ON d.identifier_id = s.identifier_id
    ORDER BY s.depth, d.identifier_type, d.identifier_value`,
});
