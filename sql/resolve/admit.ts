import { anyOf, cast, type Sql, sameColumns, sql, subquery, unionAll, word, words } from "../fragment.js";
import { countWhere } from "../functions.js";
import { BATCH_COLUMNS } from "../read/batch.js";
import { distinctOf, isIn, where } from "../relations.js";
import { type DecisionKind, decided, decision } from "../store/decisions.js";
import { Tables } from "../store/overlay.js";
import { identifierKey, isLasting, isType, rowsOnEdges, type Spelled, storedRows } from "../store/rows.js";
import { IDENTIFIER, LINK, TYPE_AND_VALUE } from "../store/tables.js";
import { type LinkLimit, MEMBER, overLimits, withNames } from "./hubs.js";

// Which rows link. The answer is kept in each row's `unlinked`, and follows from the rows and the decisions.

/** Adds `is_split` to identifier rows, and `quarantined_in`: the run that quarantined the identifier, if one did. */
export function withDecisions({ rows, spellings }: Spelled, tables: Tables): Sql {
  const about = (kind: DecisionKind, columns: readonly string[]): Sql => sql`
    (
      SELECT s.identifier_id, MIN(d.run_id) AS run_id
      FROM ${spellings} AS s
      JOIN ${decided(tables, kind)} AS d ON ${sameColumns("d", "s", columns)}
      WHERE s.identifier_key IN (SELECT ${identifierKey} FROM ${decided(tables, kind)} AS named)
      GROUP BY s.identifier_id
    )`;
  return sql`
    (
      SELECT r.*, s.run_id IS NOT NULL OR e.event_id IS NOT NULL AS is_split, q.run_id AS quarantined_in
      FROM ${rows} AS r
      LEFT JOIN ${about("split", TYPE_AND_VALUE)} AS s ON s.identifier_id = r.identifier_id
      LEFT JOIN ${about("quarantine", IDENTIFIER)} AS q ON q.identifier_id = r.identifier_id
      LEFT JOIN ${distinctOf(decided(tables, "split_event"), ["source", "event_id"])} AS e
        ON ${sameColumns("e", "r", ["source", "event_id"])}
    )`;
}

/** The identifiers of a batch's growing links that now have too many neighbours, in it and before it, as decisions. */
export function newQuarantines(
  batch: Spelled,
  tables: Tables,
  limits: readonly LinkLimit[],
  cleaning: Sql,
  runId: number,
): Sql {
  const isSuspect = isIn("identifier_id", sql`suspects`);
  const earlier = rowsOnEdges(tables, storedRows(tables, { spellings: isSuspect }));
  const members = [
    sql`SELECT ${words(MEMBER)} FROM candidates`,
    sql`SELECT ${words(MEMBER)} FROM ${earlier} AS earlier WHERE COALESCE(unlinked, 'quarantined') = 'quarantined'`,
  ];
  const subject = Object.fromEntries(IDENTIFIER.map((name) => [name, word(name)]));
  return sql`
    WITH candidates AS (
      SELECT * FROM ${withDecisions(batch, tables)} AS judged WHERE problem IS NULL AND ${isLasting} AND NOT is_split
    ),
    suspects AS (
      SELECT DISTINCT identifier_id
      FROM candidates
      WHERE ${anyOf([...new Set(limits.map(({ type }) => type))].map(isType))} AND quarantined_in IS NULL
        AND ${isIn("edge_key", where(sql`candidates`, sql`arrives`))}
    ),
    members AS ${distinctOf(subquery(unionAll(members)), MEMBER)}
    SELECT ${decision("quarantine", runId, { ...subject, cleaning, neighbours: cast(sql`neighbours`, "integer") })}
    FROM ${withNames(subquery(overLimits(sql`members`, limits, isSuspect)), batch.spellings)} AS hubs`;
}

/**
 * The batch with each row's `unlinked` as the decisions have it, and `is_relinked` where a stored row's changes.
 *
 * A quarantine takes back no link, so a stored row of a quarantined tablet still links. But a row that arrives on the
 * same edge must not reach the tablet through it. One of the two has to give way:
 *
 *     stored on the edge           arrives   is unlinked
 *     tablet                       bo        tablet, which linked nothing yet
 *     tablet, kiosk (both hubs)    bo        bo, since tablet and kiosk stay linked
 *     tablet                       a card    neither, since a temporal identifier reaches nothing
 */
export function applyDecisions(batch: Spelled, tables: Tables, hasStored: boolean): Sql {
  const inLink = (test: Sql): Sql => (hasStored ? sql`${countWhere(test)} OVER (PARTITION BY ${words(LINK)})` : sql`0`);
  const linking = sql`was_stored AND unlinked IS NULL`;
  const isHub = sql`quarantined_in IS NOT NULL`;
  const wouldLink = sql`arrives AND ${isLasting} AND NOT is_split AND quarantined_in IS NULL`;
  return sql`
    SELECT
      ${words(BATCH_COLUMNS.filter((name) => name !== "unlinked"))}, verdict AS unlinked,
      was_stored AND COALESCE(verdict, '') <> COALESCE(judged.unlinked, '') AS is_relinked
    FROM (
      SELECT
        r.*,
        CASE
          WHEN unlinked = 'temporal' THEN unlinked
          WHEN is_split THEN 'split'
          WHEN arrives THEN
            CASE WHEN ${isHub} OR (${inLink(linking)} > 1 AND ${inLink(sql`${linking} AND NOT ${isHub}`)} = 0) THEN 'quarantined' END
          WHEN ${linking} AND ${isHub} AND ${inLink(linking)} = 1 AND ${inLink(wouldLink)} > 0 THEN 'quarantined'
          ELSE unlinked
        END AS verdict
      FROM ${withDecisions(batch, tables)} AS r
    ) AS judged`;
}

/** An autofilter is a limit on every type, which each plain run works out afresh, so it stores no decision. */
export const autofilterHubs = (rows: Sql, most: number): Sql =>
  overLimits(distinctOf(where(rows, sql`unlinked IS NULL`), MEMBER), [{ type: null, neighbours: null, most }]);

export const withoutHubs = (rows: Sql, columns: readonly string[], hubs: Sql): Sql => sql`
  (
    SELECT
      ${words(columns.filter((name) => name !== "unlinked"))},
      COALESCE(unlinked, CASE WHEN ${isIn("identifier_id", hubs)} THEN 'filtered' END) AS unlinked
    FROM ${rows} AS unfiltered
  )`;

/** Stored rows as they were before an autofilter. */
export const unfiltered = (rows: Sql): Sql =>
  sql`(SELECT ${words(MEMBER)}, NULLIF(unlinked, 'filtered') AS unlinked FROM ${rows} AS stored_rows)`;
