import { integer, type Sql, type Statement, sameColumns, sql, subquery, words } from "../fragment.js";
import { countWhere, lower } from "../functions.js";
import { firstPer } from "../relations.js";
import { selectValues, type Tuple } from "../values.js";
import { personFirst } from "./lookup.js";

// Pairs are counted from the sizes of groups, and never listed. A person is a label within its `scope`.

/** Each labelled identifier once, with its entity. One that has none is a `cluster_id` of its own. */
export function placeLabels(labels: Sql, mapping: Sql): Sql {
  const placed = sql`
    SELECT
      l.scope, l.any_case_type, l.identifier_value, l.true_label, m.entity_type, m.entity_id,
      COALESCE(m.identifier_type, l.identifier_type) AS identifier_type,
      CASE WHEN m.identifier_type = l.identifier_type THEN 0 ELSE 1 END AS case_differs
    FROM ${labels} AS l
    LEFT JOIN ${mapping} AS m
      ON m.identifier_value = l.identifier_value AND ${lower(sql`m.identifier_type`)} = l.any_case_type
      AND l.scope IN ('', ${lower(sql`m.entity_type`)})
    WHERE l.skip_reason IS NULL`;
  const each = firstPer(subquery(placed), {
    per: sql`scope, any_case_type, identifier_value`,
    order: sql`${personFirst}, case_differs, identifier_type`,
  });
  return sql`
    SELECT
      scope, true_label, identifier_type, identifier_value, entity_id,
      COALESCE(entity_id, scope || ' ' || any_case_type || ':' || identifier_value) AS cluster_id
    FROM ${each} AS each_once`;
}

const PERSON = ["scope", "true_label"];
const CLUSTER = ["cluster_id"];

/** Each pair is counted from both its ends, which keeps the sums whole numbers on every warehouse. */
const twicePairs = (placed: Sql, group: readonly string[]): Sql =>
  sql`(SELECT SUM(n * (n - 1)) FROM (SELECT COUNT(*) AS n FROM ${placed} GROUP BY ${words(group)}) AS sizes)`;

export const countPairs = (placed: Sql): Statement => ({
  name: "count pairs",
  sql: sql`
    SELECT
      COUNT(*) AS identifiers,
      ${countWhere(sql`entity_id IS NULL`)} AS unplaced,
      COUNT(DISTINCT scope || ' ' || true_label) AS people,
      ${twicePairs(placed, PERSON)} AS twice_labelled,
      ${twicePairs(placed, CLUSTER)} AS twice_joined,
      ${twicePairs(placed, [...PERSON, ...CLUSTER])} AS twice_correct
    FROM ${placed}`,
});

/** The groups that the other grouping cuts, with the most wrong pairs first. Each gives one identifier of its two largest parts. */
function worstCases(name: string, placed: Sql, group: readonly string[], shown: number): Statement {
  const [whole, cell] = [words(group), words([...PERSON, ...CLUSTER])];
  const sized = sql`(SELECT p.*, COUNT(*) OVER (PARTITION BY ${cell}) AS held FROM ${placed} AS p)`;
  const cut = sql`
    SELECT ${whole}, COUNT(*) AS parts, SUM(held) * SUM(held) - SUM(held * held) AS twice_wrong, COUNT(*) OVER () AS all_cases
    FROM cells
    GROUP BY ${whole}
    HAVING COUNT(*) > 1`;
  return {
    name,
    sql: sql`
      WITH cells AS ${firstPer(sized, { per: cell, order: sql`identifier_type, identifier_value` })},
      worst AS ${firstPer(subquery(cut), { order: sql`twice_wrong DESC, ${whole}`, most: shown })},
      shown AS (
        SELECT c.*, w.parts, w.twice_wrong, w.all_cases
        FROM cells AS c
        JOIN worst AS w ON ${sameColumns("w", "c", group)}
      )
      SELECT *
      FROM ${firstPer(sql`shown`, { per: whole, order: sql`held DESC, identifier_type, identifier_value`, most: 2 })} AS largest
      ORDER BY twice_wrong DESC, ${whole}, held DESC, identifier_type, identifier_value`,
  };
}

export const listWronglyJoined = (placed: Sql, shown: number): Statement =>
  worstCases("list the wrongly joined", placed, CLUSTER, shown);

export const listWronglyApart = (placed: Sql, shown: number): Statement =>
  worstCases("list the wrongly apart", placed, PERSON, shown);

/** The types of which nexus has not one labelled identifier. */
export const listUnknownTypes = (placed: Sql, shown: number): Statement => ({
  name: "list unknown types",
  sql: sql`
    SELECT identifier_type
    FROM ${placed}
    GROUP BY identifier_type
    HAVING COUNT(entity_id) = 0
    ORDER BY COUNT(*) DESC, identifier_type
    LIMIT ${integer(shown)}`,
});

/** The labels of a list of an entity id, a type and a value, by `list_position`. */
export function labelsOf(placed: Sql, identifiers: readonly Tuple[]): Statement {
  const columns = ["entity_id", "identifier_type", "identifier_value"];
  return {
    name: "label a path",
    sql: sql`
      SELECT asked.list_position, p.true_label
      FROM ${subquery(selectValues(columns, identifiers))} AS asked
      JOIN ${placed} AS p ON ${sameColumns("p", "asked", columns)}`,
  };
}
