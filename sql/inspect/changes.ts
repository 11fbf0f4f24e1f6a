import { integer, type Statement, sql } from "../fragment.js";
import { tableOf } from "../store/literals.js";
import { LOG } from "../store/tables.js";

/** The log by entity rather than by identifier. */
export const listChanges = (since: number, upTo: number): Statement => ({
  name: "list changes",
  sql: sql`
    SELECT
      run_id, epoch, entity_type, COALESCE(entity_id, previous_entity_id) AS changed_id, previous_entity_id,
      CASE resolution_reason WHEN 'repointed' THEN 'merged' ELSE resolution_reason END AS kind,
      COUNT(*) AS identifiers
    FROM ${tableOf(LOG)}
    WHERE run_id > ${integer(since)} AND run_id <= ${integer(upTo)}
    GROUP BY run_id, epoch, entity_type, entity_id, previous_entity_id, resolution_reason
    ORDER BY run_id, changed_id, resolution_reason, previous_entity_id NULLS FIRST`,
});
