import type { Erasure } from "../clean/erasure.js";
import { claimsOn, textHash } from "../clean/erasure.js";
import type { Sql } from "../fragment.js";
import { sql, subquery, text } from "../fragment.js";
import { anyRow } from "../functions.js";
import { isIn } from "../relations.js";

/**
 * The ids of the decisions that go when the forget of one identifier is lifted: its own, and once a request has no
 * named identifier left, all that it decided of the entity.
 */
export function liftedForgets(erasure: Erasure, type: string, value: string, written: string): Sql {
  const given = sql`(SELECT ${text(type)} AS identifier_type, ${text(value)} AS identifier_value, ${text(written)} AS raw_value)`;
  return sql`
    WITH targets AS (
      SELECT request_id, target_id FROM ${subquery(claimsOn(erasure, given, ["raw_value"]))} AS c WHERE is_forgotten
      UNION ALL
      SELECT request_id, target_id FROM ${erasure.decided} AS d WHERE salted_hash = ${textHash(erasure.salt, text(value))}
    )
    SELECT decision_id
    FROM (
      SELECT d.*, ${anyRow(sql`kind = 'forget' AND COALESCE(reach, '') <> 'member' AND NOT is_lifted`, sql`request_id`)} AS goes_on
      FROM (
        SELECT d.*, COALESCE(${isIn("target_id", sql`targets`)}, FALSE) AS is_lifted
        FROM ${erasure.decided} AS d
        WHERE ${isIn("request_id", sql`targets`)}
      ) AS d
    ) AS judged
    WHERE is_lifted OR NOT goes_on`;
}
