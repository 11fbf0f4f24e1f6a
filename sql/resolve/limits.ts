import {
  anyOf,
  integer,
  lines,
  nullOf,
  type Sql,
  type Statement,
  sameColumns,
  sql,
  subquery,
  text,
  unionAll,
} from "../fragment.js";
import { countWhere } from "../functions.js";
import { where } from "../relations.js";
import type { Policy } from "../settings.js";
import { isKind } from "../store/decisions.js";
import { IDENTIFIER } from "../store/tables.js";
import { isType } from "./hubs.js";

// The rule takes pairs one by one. A round settles every pair whose outcome no earlier pair can change any longer.

/** Starts the `limit_key` of a decision. No type in lower case does. */
export const APART = "APART ";

export const isLimited = ({ limits }: Policy): Sql => anyOf(limits.map(({ type }) => isType(type)));

/**
 * Some identifiers, once for each limit that they count towards, with its `limit_key` and `most`. Two that are kept apart
 * are the only values of a type of their own, which is limited to one.
 */
export function holdingsOf(identifiers: Sql, policy: Policy, decided: Sql | undefined): Sql {
  const cases = policy.limits.map(({ type, most }) => sql`WHEN ${isType(type)} THEN ${integer(most)}`);
  const most = cases.length > 0 ? sql`CASE ${lines(cases)} END` : nullOf("integer");
  const ofTypes = sql`SELECT i.*, LOWER(identifier_type) AS limit_key, ${most} AS most FROM ${identifiers} AS i WHERE ${isLimited(policy)}`;
  const ofDecisions = (ends: Sql): Sql => sql`
    SELECT i.*, ${text(APART)} || d.decision_id, 1
    FROM ${identifiers} AS i
    JOIN ${where(ends, isKind("apart"))} AS d ON ${sameColumns("d", "i", IDENTIFIER)}`;
  return subquery(unionAll([ofTypes, ...(decided ? [ofDecisions(decided)] : [])]));
}

/** The pairs between two nodes, the first of each only, that break no limit yet. */
const pendingPairs = (pairs: Sql): Sql => sql`
  crossing AS (
    SELECT low, high, MIN(place) AS place
    FROM (
      SELECT LEAST(a.node, b.node) AS low, GREATEST(a.node, b.node) AS high, p.place
      FROM ${pairs} AS p
      JOIN placed AS a ON a.identifier_id = p.strong_id
      JOIN placed AS b ON b.identifier_id = p.weak_id
      WHERE a.node <> b.node
    ) AS rewritten
    GROUP BY low, high
  ),
  pending AS (
    SELECT c.*
    FROM crossing AS c
    LEFT JOIN (
      SELECT p.place
      FROM crossing AS p
      JOIN held AS a ON a.node = p.low
      JOIN held AS b ON b.node = p.high AND b.limit_key = a.limit_key
      WHERE a.total + b.total > a.most
    ) AS refused ON refused.place = c.place
    WHERE refused.place IS NULL
  )`;

/** The `turn` at which each node must stop taking its pairs, since something else may come in between. */
const stops = sql`
  stops AS (
    SELECT node, MIN(turn) AS stop_turn
    FROM (
      SELECT node, CASE WHEN other_turn > 1 THEN turn ELSE turn + 1 END AS turn FROM steps WHERE other_pairs > 1
      UNION ALL
      SELECT node, turn
      FROM (
        SELECT g.*, SUM(total) OVER (PARTITION BY node, limit_key ORDER BY turn ROWS UNBOUNDED PRECEDING) AS so_far
        FROM (
          SELECT node, 0 AS turn, limit_key, most, total FROM held
          UNION ALL
          SELECT s.node, s.turn, h.limit_key, h.most, h.total FROM steps AS s JOIN held AS h ON h.node = s.other WHERE s.other_turn = 1
        ) AS g
      ) AS running
      WHERE so_far > most AND so_far > total
    ) AS reasons
    GROUP BY node
  )`;

/**
 * One round over `pairs` (strong_id, weak_id, place), where `placed` gives each identifier's `component` so far.
 *
 * - A node that holds no limited value accepts its first pair: nothing could make it refuse.
 * - Every node takes its pairs in turn, while each is the first of its other end and the totals fit. It stops after one
 *   whose other end has further pairs.
 *
 *     pairs in order          round 1                        round 2
 *     ann-tablet, bo-tablet   the tablet accepts ann-tablet  bo-tablet breaks the limit, and none is pending
 *
 * One table holds both results, to save a statement: the pending pairs, and each identifier (`high`) with its node (`low`).
 */
export const limitRound = (placed: Sql, pairs: Sql, holdings: Sql): Sql => sql`
  WITH placed AS (SELECT identifier_id, component AS node FROM ${placed} AS so_far),
  held AS (
    SELECT p.node, h.limit_key, MAX(h.most) AS most, COUNT(*) AS total
    FROM ${holdings} AS h
    JOIN placed AS p ON p.identifier_id = h.identifier_id
    GROUP BY p.node, h.limit_key
  ),
  ${pendingPairs(pairs)},
  turns AS (
    SELECT e.*, ROW_NUMBER() OVER (PARTITION BY node ORDER BY place) AS turn, COUNT(*) OVER (PARTITION BY node) AS own_pairs
    FROM (SELECT place, low AS node, high AS other FROM pending UNION ALL SELECT place, high, low FROM pending) AS e
  ),
  steps AS (
    SELECT t.node, t.other, t.turn, o.turn AS other_turn, o.own_pairs AS other_pairs
    FROM turns AS t
    JOIN turns AS o ON o.place = t.place AND o.node = t.other
  ),
  ${stops}
  SELECT
    TRUE AS is_pair, LEAST(s.node, s.other) AS low, GREATEST(s.node, s.other) AS high,
    ${countWhere(sql`COALESCE(s.turn < x.stop_turn, TRUE) OR (s.turn = 1 AND h.node IS NULL)`)} > 0 AS is_accepted
  FROM steps AS s
  LEFT JOIN stops AS x ON x.node = s.node
  LEFT JOIN (SELECT DISTINCT node FROM held) AS h ON h.node = s.node
  GROUP BY 2, 3
  UNION ALL
  SELECT FALSE, node, identifier_id, FALSE FROM placed`;

export const acceptedIn = (round: Sql): Sql => sql`SELECT low, high FROM ${round} WHERE is_accepted`;

export const nodesIn = (round: Sql): Sql =>
  sql`(SELECT high AS identifier_id, low AS node FROM ${round} WHERE NOT is_pair)`;

export const trustedAmong = (pairs: Sql): Sql =>
  sql`SELECT LEAST(strong_id, weak_id) AS low, GREATEST(strong_id, weak_id) AS high FROM ${pairs} WHERE is_trusted`;

export const countPending = (round: Sql): Statement => ({
  name: "count pending pairs",
  sql: sql`SELECT COUNT(*) AS pending, ${countWhere(sql`is_accepted`)} AS accepted FROM ${round} WHERE is_pair`,
});

/** Adds each identifier's `component`. */
export const withNodes = (identifiers: Sql, placed: Sql): Sql =>
  sql`(SELECT i.*, p.component FROM ${identifiers} AS i JOIN ${placed} AS p ON p.identifier_id = i.identifier_id)`;

/** Those of `identifiers` that name a node with a pending pair. */
export const unsettledIn = (round: Sql, identifiers: Sql): Sql =>
  where(identifiers, sql`identifier_id IN (SELECT low FROM ${round} WHERE is_pair)`);
