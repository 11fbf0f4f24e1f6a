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
import { countWhere, lower } from "../functions.js";
import { isIn, where } from "../relations.js";
import type { Policy } from "../settings.js";
import { isKind } from "../store/decisions.js";
import { isType } from "../store/rows.js";
import { IDENTIFIER } from "../store/tables.js";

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
  const ofTypes = sql`SELECT i.*, ${lower(sql`identifier_type`)} AS limit_key, ${most} AS most FROM ${identifiers} AS i WHERE ${isLimited(policy)}`;
  const ofDecisions = (ends: Sql): Sql => sql`
    SELECT i.*, ${text(APART)} || d.decision_id, 1
    FROM ${identifiers} AS i
    JOIN ${where(ends, isKind("apart"))} AS d ON ${sameColumns("d", "i", IDENTIFIER)}`;
  return subquery(unionAll([ofTypes, ...(decided ? [ofDecisions(decided)] : [])]));
}

/** A test of the two ends of a pair `p`. One that did not name the pair would let a planner join the ends to each other first. */
export const ofEnds = (test: Sql): Sql => sql`CASE WHEN p.place > 0 AND ${test} THEN TRUE ELSE FALSE END`;

/** Those of some pairs (low, high, place) whose two nodes together break no limit. */
const fitting = (pairs: Sql): Sql => sql`
  (
    SELECT c.*
    FROM ${pairs} AS c
    LEFT JOIN (
      SELECT p.low, p.place
      FROM ${pairs} AS p
      JOIN held AS a ON a.node = p.low
      JOIN held AS b ON b.node = p.high
      WHERE ${ofEnds(sql`a.limit_key = b.limit_key AND a.total + b.total > a.most`)}
    ) AS refused ON refused.place = c.place AND refused.low = c.low
    WHERE refused.place IS NULL
  )`;

/** The first pair between each two nodes. */
const crossing = (pairs: Sql): Sql => sql`
  (
    SELECT low, high, MIN(place) AS place
    FROM (
      SELECT LEAST(a.node, b.node) AS low, GREATEST(a.node, b.node) AS high, p.place
      FROM ${pairs} AS p
      JOIN placed AS a ON a.identifier_id = p.strong_id
      JOIN placed AS b ON b.identifier_id = p.weak_id
      WHERE ${ofEnds(sql`a.node <> b.node`)}
    ) AS rewritten
    GROUP BY low, high
  )`;

/**
 * The place before which each node must stop taking its pairs. That is a pair whose other end has an earlier one, the next
 * pair that it takes over from a node that it has accepted, or a pair that no longer fits.
 */
const stops = sql`
  taken_over AS (
    SELECT f.other AS low, t.other AS high, t.place
    FROM turns AS t
    JOIN turns AS f ON f.node = t.node AND f.turn = 1
    WHERE t.turn > 1
  ),
  stops AS (
    SELECT node, MIN(place) AS stop_place
    FROM (
      SELECT other AS node, place FROM turns WHERE turn > 1
      UNION ALL
      SELECT low, place FROM ${fitting(sql`taken_over`)} AS onward
      UNION ALL
      SELECT node, place
      FROM (
        SELECT g.*, SUM(total) OVER (PARTITION BY node, limit_key ORDER BY place ROWS UNBOUNDED PRECEDING) AS so_far
        FROM (
          SELECT node, 0 AS place, limit_key, most, total FROM held
          UNION ALL
          SELECT t.other, t.place, h.limit_key, h.most, h.total FROM turns AS t JOIN held AS h ON h.node = t.node WHERE t.turn = 1
        ) AS g
      ) AS running
      WHERE so_far > most AND so_far > total
    ) AS reasons
    GROUP BY node
  )`;

/**
 * One round over `pairs` (strong_id, weak_id, place), where `placed` gives each identifier's `component` so far. A pair that
 * breaks a limit already is refused. Of the others:
 *
 * - A node that holds no limited value accepts its first: nothing could make it refuse.
 * - Every node accepts its pairs in order, up to its stop.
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
  crossing AS ${crossing(pairs)},
  pending AS ${fitting(sql`crossing`)},
  turns AS (
    SELECT e.*, ROW_NUMBER() OVER (PARTITION BY node ORDER BY place) AS turn
    FROM (SELECT place, low AS node, high AS other FROM pending UNION ALL SELECT place, high, low FROM pending) AS e
  ),
  ${stops}
  SELECT
    TRUE AS is_pair, LEAST(t.node, t.other) AS low, GREATEST(t.node, t.other) AS high,
    ${countWhere(sql`COALESCE(t.place < x.stop_place, TRUE) OR (t.turn = 1 AND h.node IS NULL)`)} > 0 AS is_accepted
  FROM turns AS t
  LEFT JOIN stops AS x ON x.node = t.node
  LEFT JOIN (SELECT DISTINCT node FROM held) AS h ON h.node = t.node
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

/** Those of `identifiers` in the nodes that have just accepted a pair, which the others are waiting for. */
export const unsettledIn = (round: Sql, identifiers: Sql): Sql => {
  const ends = sql`SELECT low FROM ${round} WHERE is_accepted UNION ALL SELECT high FROM ${round} WHERE is_accepted`;
  return where(identifiers, isIn("identifier_id", where(nodesIn(round), sql`node IN (${ends})`)));
};
