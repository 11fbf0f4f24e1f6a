import type { Sql } from "../fragment.js";
import { sql, text } from "../fragment.js";
import { countWhere } from "../functions.js";

// Where the stamp is the revision, a version that comes again may be news or only a repeat.

/** Marks the revision of a row that was stamped in the future. */
export const AHEAD = "~";
export const isAhead = sql`revision LIKE ${text(`4%${AHEAD}%`)}`;

const ofKey = sql`PARTITION BY record_key`;
const ofVersion = sql`PARTITION BY record_key, payload_hash`;
const ofDelivery = sql`PARTITION BY record_key, revision`;

/**
 * The revision and the stamp at which each version stands, for the `contested` keys of a pool that have several revisions.
 *
 *     day 1   day 2   day 3       stands
 *     free    pro     free        free, as of day 3: it has returned
 *     free    pro     free, pro   pro, as of day 2: the history was loaded again, and free is an echo
 *
 * A row stamped in the future is read by every run, so it too is only an echo once it is stored.
 */
export const standings = (pool: Sql): Sql => sql`
  WITH arrivals AS (
    SELECT
      record_key, payload_hash, revision, MIN(stamp) AS stamp, COUNT(*) - COUNT(held_hash) AS offers,
      COUNT(held_hash) AS holds, ${countWhere(sql`held_latest`)} AS latest_holds, ${countWhere(sql`is_head`)} AS heads
    FROM ${pool}
    WHERE probe_key IN (SELECT probe_key FROM contested WHERE is_revised)
    GROUP BY record_key, payload_hash, revision
  ),
  known AS (
    SELECT
      arrivals.*, SUM(holds) OVER (${ofVersion}) = 0 AS is_new, SUM(latest_holds) OVER (${ofVersion}) > 0 AS was_latest,
      SUM(latest_holds) OVER (${ofKey}) AS latest_versions
    FROM arrivals
  ),
  judged AS (
    SELECT
      record_key, payload_hash, revision, stamp, holds,
      was_latest AND ${countWhere(sql`is_new`)} OVER (${ofKey}) = 0 AS is_unchanged,
      holds = 0 AND NOT is_new AND (
        (${isAhead} AND ${countWhere(sql`is_new`)} OVER (${ofDelivery}) = 0)
        OR (
          NOT was_latest AND offers < SUM(heads) OVER (${ofDelivery})
          AND ${countWhere(sql`was_latest AND offers > 0`)} OVER (${ofDelivery}) = latest_versions
        )
      ) AS is_echo
    FROM known
  ),
  spells AS (
    SELECT
      judged.*, DENSE_RANK() OVER (${ofKey} ORDER BY revision) - ROW_NUMBER() OVER (${ofVersion} ORDER BY revision) AS spell
    FROM judged
    WHERE NOT is_echo
  )
  SELECT
    record_key AS revised_key, payload_hash AS revised_hash, MAX(revision) AS standing_revision,
    MIN(CASE WHEN spell = standing_spell THEN stamp END) AS standing_stamp
  FROM (
    SELECT spells.*, MAX(CASE WHEN holds > 0 OR NOT is_unchanged THEN spell END) OVER (${ofVersion}) AS standing_spell
    FROM spells
  ) AS placed
  GROUP BY record_key, payload_hash`;
