import type { Findings } from "../clean/mentions.js";
import type { Sql, Statement } from "../fragment.js";
import { nullOf, sql, subquery, unionAll } from "../fragment.js";
import { isIn, where } from "../relations.js";
import { tableOf } from "../store/literals.js";
import { VALIDITY } from "../store/tables.js";
import { isTarget } from "./forget.js";
import { targetsIn } from "./subjects.js";

/** What the entities share with others, and so keep: quarantined and shared members, and temporal identifiers that they have held. */
export const listSpared = (subjects: Sql, entities: Sql): Statement => ({
  name: "list spared identifiers",
  sql: sql`
    SELECT DISTINCT identifier_type, identifier_value
    FROM (
      SELECT identifier_type, identifier_value FROM ${subjects} WHERE reach = 'shared'
      UNION ALL
      SELECT identifier_type, identifier_value FROM ${tableOf(VALIDITY)} WHERE ${isIn("entity_id", entities)}
    ) AS spared
    WHERE NOT ${isTarget(targetsIn(subjects))}
    ORDER BY identifier_type, identifier_value`,
});

/** Where a forget found something. Each table has a `source` and a claim. */
export const sourcesOf = ({ claims, mentions }: Findings): Sql[] => [
  where(claims, sql`is_forgotten OR reach IN ('whole', 'member')`),
  mentions,
];

/** A row for each request, and one for each identifier that it erases and each source that had something of it. */
export function listReceipts(requests: Sql, claimed: Sql | undefined, sources: readonly Sql[]): Statement {
  const none = nullOf("text");
  const found = [
    sql`SELECT request_id, target_id, ${none} AS identifier_type, ${none} AS identifier_value, ${none} AS source FROM ${requests}`,
    ...(claimed
      ? [
          sql`SELECT request_id, target_id, identifier_type, identifier_value, ${none} FROM ${claimed} WHERE is_forgotten`,
        ]
      : []),
    ...sources.map((table) => sql`SELECT request_id, target_id, ${none}, ${none}, source FROM ${table} AS traces`),
  ];
  return {
    name: "list receipts",
    sql: sql`
      SELECT DISTINCT r.request_no, r.entity_id, r.is_shared, r.is_skipped, f.identifier_type, f.identifier_value, f.source
      FROM ${requests} AS r
      JOIN (SELECT DISTINCT * FROM ${subquery(unionAll(found))} AS traces) AS f ON f.request_id = r.request_id
      WHERE r.reach = 'whole' OR f.target_id = r.target_id
      ORDER BY r.request_no, f.identifier_type, f.identifier_value, f.source`,
  };
}
