import { nothing, nullOf, type Sql, sameByKey, sql, subquery, words } from "../fragment.js";
import { isIn } from "../relations.js";
import { isLasting, type Spelled } from "../store/rows.js";
import { IDENTIFIER } from "../store/tables.js";

const identifier = words(IDENTIFIER);

/** The rows' identifiers, other than the temporal ones. `extra` aggregates over each one's rows. */
const identifiersOf = ({ rows, spellings }: Spelled, extra = nothing): Sql => sql`
  SELECT seen.*, ${identifier}, identifier_key
  FROM (
    SELECT identifier_id, MIN(spelling_id) AS one_spelling${extra}
    FROM ${rows} AS in_scope
    WHERE ${isLasting}
    GROUP BY identifier_id
  ) AS seen
  JOIN ${spellings} AS s ON s.spelling_id = seen.one_spelling`;

/** Each identifier is its own node, as when nothing is known yet. */
export const plainNodes = (scope: Spelled): Sql => sql`
  SELECT
    ${identifier}, identifier_key, identifier_id, identifier_id AS node,
    ${nullOf("text")} AS entity_id, ${nullOf("integer")} AS entity_key, FALSE AS is_contracted, FALSE AS reobserved
  FROM ${subquery(identifiersOf(scope))} AS named`;

/** The known identifiers of one entity share a node, so its old links are never read, unless it is `reopened`. */
export function contractedNodes(scope: Spelled, mapping: Sql, reopened: Sql | undefined): Sql {
  const isContracted = reopened ? sql`NOT ${isIn("entity_id", reopened)}` : sql`TRUE`;
  return sql`
    WITH named AS (
      ${identifiersOf(scope, sql`, MAX(times_offered) > 0 AS was_offered`)}
    ),
    known AS (
      SELECT
        n.identifier_id, entity_id, entity_key, ${isContracted} AS is_contracted,
        MIN(n.identifier_id) OVER (PARTITION BY entity_id) AS entity_node
      FROM ${mapping} AS m
      JOIN named AS n ON ${sameByKey("n", "m", "identifier_key", IDENTIFIER)}
    )
    SELECT
      ${identifier}, n.identifier_key, n.identifier_id,
      CASE WHEN k.is_contracted THEN k.entity_node ELSE n.identifier_id END AS node,
      k.entity_id, k.entity_key, COALESCE(k.is_contracted, FALSE) AS is_contracted,
      k.entity_id IS NOT NULL AND n.was_offered AS reobserved
    FROM named AS n
    LEFT JOIN known AS k ON k.identifier_id = n.identifier_id`;
}

/** Rewrites pairs of identifiers as pairs of their nodes. */
export const betweenNodes = (pairs: Sql, nodes: Sql): Sql => sql`
  SELECT DISTINCT LEAST(a.node, b.node) AS low, GREATEST(a.node, b.node) AS high
  FROM ${subquery(pairs)} AS p
  JOIN ${nodes} AS a ON a.identifier_id = p.low
  JOIN ${nodes} AS b ON b.identifier_id = p.high
  WHERE a.node <> b.node`;
