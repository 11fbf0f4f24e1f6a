import { type Sql, sameColumns, sql, words } from "../fragment.js";
import { LINK } from "../store/tables.js";
import { RANKS, withNumbers } from "./nodes.js";

const link = words(LINK);

const centreHash = sql`centre - MOD(centre, ${RANKS})`;
const linkNumber = (order: Sql): Sql =>
  sql`${centreHash} + ROW_NUMBER() OVER (PARTITION BY ${centreHash} ORDER BY ${order})`;

/**
 * Each link's members, as integers, with the smallest as its `centre`. From here to the classification no text is
 * carried. Most links have two rows, which the first pass settles: the same pair is then one link, seen `times` over.
 * Only wider links are joined to their rows again.
 */
export function linkMembers(rows: Sql, nodes: Sql): Sql {
  const linking = sql`(SELECT ${link}, identifier_type, identifier_value FROM ${rows} AS admitted WHERE unlinked IS NULL)`;
  const ofWideLinks = sql`(SELECT l.*, w.centre, w.link_no FROM ${linking} AS l JOIN wide AS w ON ${sameColumns("w", "l", LINK)})`;
  return sql`
    WITH links AS (
      SELECT ${link}, MIN(identifier_id) AS centre, MAX(identifier_id) AS last_no, COUNT(*) AS row_count
      FROM ${withNumbers(linking, nodes)} AS numbered
      GROUP BY ${link}
      HAVING MIN(identifier_id) < MAX(identifier_id)
    ),
    wide AS (
      SELECT ${link}, centre, -(${linkNumber(link)}) AS link_no
      FROM links
      WHERE row_count > 2
    ),
    pairs AS (
      SELECT centre, last_no, times, ${linkNumber(sql`centre, last_no`)} AS link_no
      FROM (SELECT centre, last_no, COUNT(*) AS times FROM links WHERE row_count = 2 GROUP BY centre, last_no) AS seen
    )
    SELECT centre, link_no, CASE WHEN is_centre THEN centre ELSE last_no END AS identifier_id, 2 AS link_size, times
    FROM pairs
    CROSS JOIN (SELECT TRUE AS is_centre UNION ALL SELECT FALSE) AS ends
    UNION ALL
    SELECT centre, link_no, identifier_id, COUNT(*) OVER (PARTITION BY link_no), 1
    FROM (SELECT DISTINCT centre, link_no, identifier_id FROM ${withNumbers(ofWideLinks, nodes)} AS numbered) AS members`;
}

/** A link becomes a star around its smallest member, never all pairs. */
export const starEdges = (members: Sql): Sql =>
  sql`SELECT centre AS low, identifier_id AS high FROM ${members} WHERE centre < identifier_id`;
