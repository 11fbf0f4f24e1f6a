import type { Sql } from "../fragment.js";
import { integer, list, sameColumns, sql, subquery, word, words } from "../fragment.js";
import { key } from "../functions.js";
import { distinctOf, firstPer, where } from "../relations.js";
import { Tables } from "../store/overlay.js";
import { IDENTIFIER, LOG, MAPPING } from "../store/tables.js";

// An undo gives ids back. The log says who had which before the run that is taken back.

/** The run that is taken back. */
export interface Undoing {
  readonly epoch: number;
  readonly runId: number;
}

const identifier = words(IDENTIFIER);

/**
 * Each of the `labelled` identifiers that has moved since the run began, with the first id that it left. Say run 5 has
 * merged B into A and added c, and run 6 has merged A into Z:
 *
 *     identifier  former_id  is_elder  is_retired
 *     b           B          true      true
 *     c           A          false     true          it joined A only since
 */
export function idsBefore({ epoch, runId }: Undoing, labelled: Sql, tables: Tables): Sql {
  const inEpoch = sql`epoch = ${integer(epoch)}`;
  const since = sql`
    SELECT
      g.run_id, ${list(IDENTIFIER.map((name) => sql`g.${word(name)}`))}, l.is_contracted,
      CASE WHEN resolution_reason <> 'full_resolution' THEN previous_entity_id END AS former_id
    FROM ${tables.read(LOG, sql`${inEpoch} AND run_id >= ${integer(runId)}`)} AS g
    JOIN ${labelled} AS l ON ${sameColumns("l", "g", IDENTIFIER)}`;
  const firstIds = firstPer(
    sql`(SELECT s.*, run_id = MIN(run_id) OVER (PARTITION BY ${identifier}) AS is_first FROM since AS s)`,
    { per: identifier, order: sql`CASE WHEN former_id IS NULL THEN 1 ELSE 0 END, run_id` },
  );
  const live = tables.read(MAPPING, sql`entity_key IN (SELECT ${key(sql`former_id`)} FROM earliest)`);
  return sql`
    WITH since AS ${subquery(since)},
    earliest AS ${firstIds}
    SELECT
      ${identifier}, former_id, is_first AND former_id IS NOT NULL AS is_elder,
      former_id IS NOT NULL AND live.entity_id IS NULL AND NOT is_contracted AS is_retired
    FROM earliest
    LEFT JOIN ${distinctOf(live, ["entity_id"])} AS live ON live.entity_id = former_id`;
}

/**
 * The tables `claims` and `favours`, from the `members` of the components and their `idsBefore`. An id goes with those who
 * had it before the run. Where several meet, one in use beats a retired one, and both beat one that the run made.
 */
export function claimsAfterUndo({ epoch, runId }: Undoing, past: Sql, tables: Tables): Sql {
  const own = list(["component", ...IDENTIFIER].map((name) => sql`m.${word(name)}`));
  const births = tables.read(
    LOG,
    sql`epoch = ${integer(epoch)} AND entity_key IN (SELECT ${key(sql`entity_id`)} FROM claims)`,
  );
  return sql`
    all_claims AS (
      SELECT ${own}, m.entity_id, p.entity_type IS NULL OR (p.is_elder AND p.former_id = m.entity_id) AS is_elder, FALSE AS is_retired
      FROM members AS m
      LEFT JOIN ${past} AS p ON ${sameColumns("p", "m", IDENTIFIER)}
      WHERE m.entity_id IS NOT NULL
      UNION ALL
      SELECT ${own}, p.former_id, p.is_elder, TRUE
      FROM members AS m
      JOIN ${where(past, sql`is_retired`)} AS p ON ${sameColumns("p", "m", IDENTIFIER)}
    ),
    claims AS ${firstPer(sql`all_claims`, { per: sql`entity_id`, order: sql`CASE WHEN is_elder THEN 0 ELSE 1 END`, ties: true })},
    favours AS (
      SELECT
        c.entity_id AS favoured_id, c.is_retired,
        CASE WHEN b.first_run_id = ${integer(runId)} THEN 2 ELSE 0 END + CASE WHEN c.is_retired THEN 1 ELSE 0 END AS favour
      FROM ${distinctOf(sql`claims`, ["entity_id", "is_retired"])} AS c
      LEFT JOIN (SELECT entity_id, MIN(run_id) AS first_run_id FROM ${births} AS logged GROUP BY entity_id) AS b ON b.entity_id = c.entity_id
    ),`;
}
