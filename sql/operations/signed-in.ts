import { keyHash } from "../clean/erasure.js";
import { happened } from "../derive/attribution.js";
import { type Attribution, sharedVisits } from "../derive/sign-ins.js";
import { type Sql, sameColumns, sql, subquery, text, unionAll, words } from "../fragment.js";
import { isPinnable } from "../read/erase-records.js";
import { where } from "../relations.js";
import { decision } from "../store/decisions.js";
import { tableOf } from "../store/literals.js";
import { IDENTIFIER, LINK, RECORDS } from "../store/tables.js";

/**
 * The decisions that erase what anonymous rows on a shared identifier said of the `entities`. Such a row carries nothing
 * that is forgotten, and once her sign-ins are gone nothing else would show it to be hers.
 */
export function signedInRecords(entities: Sql, attribution: Attribution, salt: string, runId: number): Sql {
  const said = sql`(SELECT x.*, ${happened} AS moment FROM ${where(tableOf(RECORDS), isPinnable)} AS x)`;
  const named = sql`(SELECT ${words(IDENTIFIER)}, moment FROM ${said} AS x WHERE identifier_value IS NOT NULL)`;
  const visits = sharedVisits(
    attribution,
    (entityId) => sql`${entityId} IN (SELECT entity_id FROM ${entities} AS e)`,
    named,
  );
  const found = [LINK, [...IDENTIFIER, "moment"]].map(
    (columns) =>
      sql`SELECT x.source, x.payload_hash, v.request_id FROM ${said} AS x JOIN hers AS v ON ${sameColumns("v", "x", columns)}`,
  );
  const pin = {
    source: sql`source`,
    request_id: sql`request_id`,
    reach: text("whole"),
    salted_hash: keyHash(salt, "payload_hash"),
  };
  return sql`
    WITH hers AS (
      SELECT v.*, e.request_id FROM ${subquery(visits)} AS v JOIN ${entities} AS e ON e.entity_id = v.entity_id WHERE attributed_by <> 'own'
    )
    SELECT DISTINCT ${decision("own_record", runId, pin)} FROM ${subquery(unionAll(found))} AS found`;
}
