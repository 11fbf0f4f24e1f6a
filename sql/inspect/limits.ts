import { integer, type Sql, type Statement, sameColumns, sql, words } from "../fragment.js";
import { distinctOf, firstPer, isIn, where } from "../relations.js";
import { tableOf } from "../store/literals.js";
import { isType } from "../store/rows.js";
import { IDENTIFIER, MAPPING, REFUSED, SPELLINGS } from "../store/tables.js";

const mapping = tableOf(MAPPING);
const named = (ids: Sql): Sql =>
  distinctOf(where(tableOf(SPELLINGS), isIn("identifier_id", ids)), ["identifier_id", ...IDENTIFIER]);

/** The identifiers that most pairs were refused for, with a row for each of their first few claimants. */
export function listShared(shown: number, examples: number): Statement {
  const counted = sql`(SELECT weak_id AS identifier_id, COUNT(*) AS refused_pairs FROM ${tableOf(REFUSED)} GROUP BY weak_id)`;
  const claims = sql`
    (
      SELECT w.*, s.identifier_type || ':' || s.identifier_value AS claimant, p.first_at
      FROM worst AS w
      JOIN ${tableOf(REFUSED)} AS p ON p.weak_id = w.identifier_id
      JOIN ${named(sql`(SELECT strong_id AS identifier_id FROM ${tableOf(REFUSED)})`)} AS s ON s.identifier_id = p.strong_id
    )`;
  return {
    name: "list shared identifiers",
    sql: sql`
      WITH shared AS ${counted},
      worst AS (
        SELECT c.identifier_id, c.refused_pairs, s.identifier_type, s.identifier_value, m.entity_id
        FROM shared AS c
        JOIN ${named(sql`shared`)} AS s ON s.identifier_id = c.identifier_id
        JOIN ${mapping} AS m ON ${sameColumns("m", "s", IDENTIFIER)}
        ORDER BY c.refused_pairs DESC, s.identifier_type, s.identifier_value, s.entity_type
        LIMIT ${integer(shown)}
      )
      SELECT *
      FROM ${firstPer(claims, { per: sql`identifier_id`, order: sql`first_at, claimant`, most: examples })} AS examples
      ORDER BY refused_pairs DESC, identifier_type, identifier_value, entity_id, first_at, claimant`,
  };
}

/** The entities with most values of a type, where they have several, with a row for each of their first few. */
export const listToReview = (type: string, shown: number, examples: number): Statement => ({
  name: "list entities to review",
  sql: sql`
    WITH accounts AS (SELECT entity_id, ${words(IDENTIFIER)} FROM ${mapping} WHERE ${isType(type)}),
    worst AS (
      SELECT entity_id, COUNT(*) AS held, COUNT(*) OVER () AS total
      FROM accounts
      GROUP BY entity_id
      HAVING COUNT(*) > 1
      ORDER BY held DESC, entity_id
      LIMIT ${integer(shown)}
    )
    SELECT *
    FROM ${firstPer(
      sql`(SELECT a.*, w.held, w.total FROM accounts AS a JOIN worst AS w ON w.entity_id = a.entity_id)`,
      {
        per: sql`entity_id`,
        order: sql`identifier_value, identifier_type`,
        most: examples,
      },
    )} AS examples
    ORDER BY held DESC, entity_id, identifier_value, identifier_type`,
});
