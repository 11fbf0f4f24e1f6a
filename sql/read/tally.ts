import { isOrdinal, plainRevision } from "../clean/revision.js";
import type { Sql, Statement } from "../fragment.js";
import { integer, list, listLines, sameColumns, sql, subquery, text } from "../fragment.js";
import { countWhere, matches } from "../functions.js";
import { distinctOf, where } from "../relations.js";
import { RESHAPED } from "../store/ties.js";
import { countChanges, isChanged } from "../store/versions.js";
import { cellAt } from "./stored-cells.js";
import { AMBIGUOUS_DATE } from "./window.js";

export const isNewlyRejected = (runId: number): Sql =>
  sql`${isChanged} AND rejection IN ('null_key', 'revision_conflict') AND run_id = ${integer(runId)}`;

/** What there is to say of ranked versions, of a fact or a keyed source. `flag` is the text that marks a deletion. */
export function versionCounts(runId: number, flag: Sql): Sql {
  const rejected = (reason: string) => countWhere(sql`${isNewlyRejected(runId)} AND rejection = ${text(reason)}`);
  return listLines([
    countChanges(),
    sql`${rejected("null_key")} AS null_keys`,
    sql`${rejected("revision_conflict")} AS conflicts`,
    sql`${countWhere(isOrdinal)} AS ordinal_revisions`,
    sql`${countWhere(sql`change_made = 'new' AND record_key <> '' AND NOT (${isOrdinal}) AND NOT (is_deleted AND revision = '0')`)} AS other_revisions`,
    sql`MIN(CASE WHEN change_made = 'new' AND ${matches(plainRevision, AMBIGUOUS_DATE)} THEN ${plainRevision} END) AS ambiguous_revision`,
    sql`${countWhere(sql`is_deleted IS NULL`)} AS unreadable_flags`,
    sql`SUBSTR(MIN(CASE WHEN is_deleted IS NULL THEN ${flag} END), 1, 60) AS flag_example`,
  ]);
}

/** The versions that are in a conflict which this run has found, the served ones too. */
export const rivalsIn = (versions: Sql, runId: number): Sql => sql`
  (
    SELECT v.*
    FROM ${versions} AS v
    JOIN ${distinctOf(where(versions, sql`${isNewlyRejected(runId)} AND rejection = 'revision_conflict'`), ["record_key", "revision"])} AS c
      ON ${sameColumns("c", "v", ["record_key", "revision"])}
    WHERE NOT v.is_deleted AND COALESCE(v.rejection, '') <> ${text(RESHAPED)}
  )`;

/**
 * How each column differs among `rivals`: 2 between two values, 1 between a value and none, and else 0. Each has a
 * `cellAt` for every column, which is empty for no value and NULL where that is not known.
 */
export function findDifferences(rivals: Sql, columns: number): Statement {
  const cells = Array.from({ length: columns }, (_, place) => cellAt(place));
  const differs = (cell: Sql): Sql =>
    sql`CASE WHEN MIN(NULLIF(${cell}, '')) < MAX(${cell}) THEN 2 WHEN MIN(${cell}) < MAX(${cell}) THEN 1 ELSE 0 END AS ${cell}`;
  return {
    name: "find the columns that differ",
    sql: sql`
      SELECT MIN(key_text) AS example, ${list(cells.map((cell) => sql`MAX(${cell}) AS ${cell}`))}
      FROM (
        SELECT MIN(key_text) AS key_text, ${list(cells.map(differs))} FROM ${subquery(rivals)} AS rivals GROUP BY record_key, revision
      ) AS conflicts`,
  };
}
