import { nullOf, type Sql, type Statement, sameColumns, sql, text, unionAll, word, words } from "../fragment.js";
import { firstPer, isIn } from "../relations.js";
import { rankOf } from "../store/rows.js";
import { IDENTIFIER } from "../store/tables.js";

// How a rebuild's grouping differs from the former one. Which ids the entities have plays no part.

export const DIFF_COLUMNS = [...IDENTIFIER, "previous_entity_id", "entity_id"];

const identifier = words(IDENTIFIER);

/** Every identifier of the entities that merge or split, before and after. One that comes or goes lacks one of its ids. */
export const regrouped = (mapping: Sql, former: Sql): Sql => sql`
  WITH placed AS (
    SELECT m.entity_type, m.identifier_type, m.identifier_value, f.entity_id AS previous_entity_id, m.entity_id
    FROM ${mapping} AS m
    LEFT JOIN ${former} AS f ON ${sameColumns("f", "m", IDENTIFIER)}
  ),
  shares AS (
    SELECT
      previous_entity_id, entity_id,
      COUNT(*) OVER (PARTITION BY entity_id) + COUNT(*) OVER (PARTITION BY previous_entity_id) > 2 AS differs
    FROM (SELECT DISTINCT previous_entity_id, entity_id FROM placed WHERE previous_entity_id IS NOT NULL) AS both_ids
  ),
  differing AS (
    SELECT previous_entity_id, entity_id FROM shares WHERE differs
  ),
  kept AS (
    SELECT * FROM placed WHERE ${isIn("entity_id", sql`differing`)}
  )
  SELECT ${words(DIFF_COLUMNS)} FROM kept
  UNION ALL
  SELECT f.entity_type, f.identifier_type, f.identifier_value, f.entity_id, ${nullOf("text")}
  FROM ${former} AS f
  LEFT JOIN kept AS k ON ${sameColumns("k", "f", IDENTIFIER)}
  WHERE f.entity_id IN (SELECT previous_entity_id FROM differing) AND k.entity_id IS NULL`;

export const DIFF_ORDER = sql`entity_type, entity_id NULLS LAST, previous_entity_id NULLS LAST, identifier_type, identifier_value`;

/** The wholes that have several parts, with one identifier from each of two parts. */
function wholes(rows: Sql, kind: string, whole: string, part: string, shown: number): Sql {
  const [wholeId, partId] = [word(whole), word(part)];
  const several = sql`
    (
      SELECT
        ${wholeId} AS whole_id, COUNT(*) AS parts, MAX(identifiers) AS whole_size, MIN(example) AS one_example, MAX(example) AS other_example
      FROM shares
      JOIN (SELECT ${wholeId} AS sized_id, COUNT(*) AS identifiers FROM ${rows} GROUP BY ${wholeId}) AS sizes ON sized_id = ${wholeId}
      GROUP BY ${wholeId}
      HAVING COUNT(*) > 1
    )`;
  return sql`
    SELECT
      ${text(kind)} AS kind, largest.*,
      (SELECT COUNT(*) FROM ${several} AS counted) AS all_wholes,
      (SELECT COUNT(DISTINCT ${partId}) FROM shares WHERE ${wholeId} IN (SELECT whole_id FROM ${several} AS counted)) AS all_parts
    FROM ${firstPer(several, { order: sql`parts DESC, whole_size DESC, whole_id`, most: shown })} AS largest`;
}

/** The largest merges and splits among `regrouped` rows, each beside the totals of its kind. */
export function listRegroupings(rows: Sql, priority: readonly string[], shown: number): Statement {
  // A user id or an address says more to a reader than a cookie.
  const strength = rankOf({ priority: [...new Set([...priority, "user_id", "email"])] });
  const strongest = firstPer(rows, { per: sql`previous_entity_id, entity_id`, order: sql`${strength}, ${identifier}` });
  return {
    name: "list merges and splits",
    sql: sql`
      WITH shares AS (
        SELECT previous_entity_id, entity_id, identifier_type || ':' || identifier_value AS example
        FROM ${strongest} AS strongest
        WHERE previous_entity_id IS NOT NULL AND entity_id IS NOT NULL
      )
      ${unionAll([
        wholes(rows, "merge", "entity_id", "previous_entity_id", shown),
        wholes(rows, "split", "previous_entity_id", "entity_id", shown),
      ])}
      ORDER BY parts DESC, whole_size DESC, whole_id`,
  };
}
