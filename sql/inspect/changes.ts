import type { ProfileColumn } from "../derive/profile-views.js";
import { pivoted, valueAt } from "../derive/profile-views.js";
import type { Statement } from "../fragment.js";
import { integer, sql, words } from "../fragment.js";
import { epochMicros } from "../functions.js";
import { tableOf } from "../store/literals.js";
import { LOG } from "../store/tables.js";

const KIND = sql`CASE resolution_reason WHEN 'repointed' THEN 'merged' WHEN 'withdrawn' THEN 'removed' ELSE resolution_reason END`;
const CHANGE = sql`run_id, epoch, entity_type, COALESCE(entity_id, previous_entity_id) AS changed_id, previous_entity_id, ${KIND} AS kind`;
const GROUP = sql`run_id, epoch, entity_type, entity_id, previous_entity_id, resolution_reason`;
const ORDER = sql`run_id, changed_id, resolution_reason, previous_entity_id NULLS FIRST, entity_type`;

/** The log by entity. With `members`, each change has a row for each of its identifiers, one after another. */
export function listChanges(since: number, upTo: number, members: boolean): Statement {
  const logged = sql`${tableOf(LOG)} WHERE run_id > ${integer(since)} AND run_id <= ${integer(upTo)}`;
  return {
    name: "list changes",
    sql: members
      ? sql`
        SELECT ${CHANGE}, COUNT(*) OVER (PARTITION BY ${GROUP}) AS identifiers, identifier_type, identifier_value
        FROM ${logged}
        ORDER BY ${ORDER}, identifier_type, identifier_value NULLS LAST`
      : sql`
        SELECT ${CHANGE}, COUNT(*) AS identifiers
        FROM ${logged}
        GROUP BY ${GROUP}
        ORDER BY ${ORDER}`,
  };
}

/** Each entity that has changed after a run. Those that live come first, so that a merge names one that the reader has. */
export const listProfiles = (columns: readonly ProfileColumn[], since: number): Statement => ({
  name: "list profiles",
  sql: sql`
    SELECT
      entity_id, run_id, entity_type, merged_into, ${epochMicros(sql`first_seen`)} AS first_seen_at, ${epochMicros(sql`last_seen`)} AS last_seen_at,
      ${words(columns.map((_, place) => valueAt(place)))}
    FROM ${pivoted(columns, since > 0 ? sql`run_id > ${integer(since)}` : sql`part <> 'gone'`)} AS p
    ORDER BY CASE WHEN entity_type IS NULL THEN 1 ELSE 0 END, entity_id`,
});
