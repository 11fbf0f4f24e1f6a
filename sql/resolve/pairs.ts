import { IDS_PER_BUCKET } from "../clean/spellings.js";
import { type Sql, sameColumns, sql, words } from "../fragment.js";
import { LINK } from "../store/tables.js";

const link = words(LINK);

const centreBucket = sql`centre - MOD(centre, ${IDS_PER_BUCKET})`;
const linkNumber = (order: Sql): Sql =>
  sql`${centreBucket} + ROW_NUMBER() OVER (PARTITION BY ${centreBucket} ORDER BY ${order})`;

/**
 * Each link's members, as integers, with the smallest as its `centre`. From here until ids are assigned no text is
 * carried. Most links have two rows, which the first pass settles: the same pair is then one link, seen `times` over.
 * Only wider links are joined to their rows again.
 */
export function linkMembers(rows: Sql): Sql {
  const linking = sql`(SELECT ${link}, identifier_id FROM ${rows} AS admitted WHERE unlinked IS NULL)`;
  const ofWideLinks = sql`(SELECT l.*, w.centre, w.link_no FROM ${linking} AS l JOIN wide AS w ON ${sameColumns("w", "l", LINK)})`;
  return sql`
    WITH links AS (
      SELECT ${link}, MIN(identifier_id) AS centre, MAX(identifier_id) AS last_id, COUNT(*) AS row_count
      FROM ${linking} AS linking
      GROUP BY ${link}
      HAVING MIN(identifier_id) < MAX(identifier_id)
    ),
    wide AS (
      SELECT ${link}, centre, -(${linkNumber(link)}) AS link_no
      FROM links
      WHERE row_count > 2
    ),
    pairs AS (
      SELECT centre, last_id, times, ${linkNumber(sql`centre, last_id`)} AS link_no
      FROM (SELECT centre, last_id, COUNT(*) AS times FROM links WHERE row_count = 2 GROUP BY centre, last_id) AS seen
    )
    SELECT centre, link_no, CASE WHEN is_centre THEN centre ELSE last_id END AS identifier_id, 2 AS link_size, times
    FROM pairs
    CROSS JOIN (SELECT TRUE AS is_centre UNION ALL SELECT FALSE) AS ends
    UNION ALL
    SELECT centre, link_no, identifier_id, COUNT(*) OVER (PARTITION BY link_no), 1
    FROM (SELECT DISTINCT centre, link_no, identifier_id FROM ${ofWideLinks} AS linking) AS members`;
}

/** A link becomes a star around its smallest member, never all pairs. */
export const starPairs = (members: Sql): Sql =>
  sql`SELECT centre AS low, identifier_id AS high FROM ${members} WHERE centre < identifier_id`;
