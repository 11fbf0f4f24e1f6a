import { integer, type Sql, type Statement, sql } from "../fragment.js";

/**
 * The identifiers with more than `limit` distinct neighbours. A link that is too wide by itself settles the matter for
 * all its members, so pairs are formed only within narrow links and the work stays linear.
 */
export function hubs(members: Sql, limit: number): Sql {
  const most = integer(limit);
  return sql`
    SELECT identifier_id, MAX(link_size) - 1 AS neighbours
    FROM ${members}
    WHERE link_size - 1 > ${most}
    GROUP BY identifier_id
    UNION ALL
    SELECT own.identifier_id, COUNT(DISTINCT other.identifier_id)
    FROM ${members} AS own
    JOIN ${members} AS other ON other.link_no = own.link_no AND other.identifier_id <> own.identifier_id
    WHERE own.link_size - 1 <= ${most} AND other.link_size - 1 <= ${most}
      AND own.identifier_id IN (
        SELECT identifier_id FROM ${members} GROUP BY identifier_id HAVING SUM(link_size - 1) > ${most}
      )
    GROUP BY own.identifier_id
    HAVING COUNT(DISTINCT other.identifier_id) > ${most}`;
}

/** The other members of a hub's links still link to each other, around a new centre. */
export const withoutHubs = (members: Sql, limit: number): Sql => sql`
  SELECT MIN(m.identifier_id) OVER (PARTITION BY m.link_no) AS centre, m.identifier_id
  FROM ${members} AS m
  LEFT JOIN (
    ${hubs(members, limit)}
  ) AS hubs ON hubs.identifier_id = m.identifier_id
  WHERE hubs.identifier_id IS NULL`;

/** `neighbours` is a lower bound for the members of a wide link. */
export const nameHubs = (members: Sql, nodes: Sql, limit: number, shown: number): Statement => ({
  name: "find hubs",
  sql: sql`
    SELECT n.identifier_type, n.identifier_value, h.neighbours, COUNT(*) OVER () AS hub_count
    FROM (
      SELECT identifier_id, MAX(neighbours) AS neighbours
      FROM (
        ${hubs(members, limit)}
      ) AS found
      GROUP BY identifier_id
    ) AS h
    JOIN ${nodes} AS n ON n.identifier_id = h.identifier_id
    ORDER BY h.neighbours DESC, n.identifier_type, n.identifier_value
    LIMIT ${integer(shown)}`,
});
