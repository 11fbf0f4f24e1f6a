import { cast, integer, lines, type Sql, type Statement, sql, text, unionAll } from "../fragment.js";
import { md5, recursiveTable } from "../functions.js";
import { firstPer } from "../relations.js";

// A shortest path between two nodes of a graph of integers.
// `edges` selects (low, high, span), each pair once. `ends` selects (side, node) for the sides 0 and 1.

/** Within what every warehouse lets a recursive CTE do. */
const DEPTH = 90;

const bothWays = (edges: Sql): Sql => sql`
  SELECT low AS tail, high AS head, span FROM (${edges}) AS forwards
  UNION ALL
  SELECT high, low, span FROM (${edges}) AS backwards`;

/**
 * Drops dead ends, turns each unbranched stretch into one edge, and keeps the shortest of parallel edges. One node in
 * 16 ends a stretch, another lot each round, so a chain shrinks about 16-fold and no node is walked more than twice.
 * Each row is an old edge (part_low, part_high) within a new one.
 */
export const shorten = (edges: Sql, ends: Sql, round: number): Sql => sql`
  WITH RECURSIVE arcs AS (
    ${bothWays(edges)}
  ),
  live_nodes AS (
    SELECT a.tail AS node, MAX(e.side) AS side
    FROM arcs AS a
    LEFT JOIN (${ends}) AS e ON e.node = a.tail
    GROUP BY a.tail
    HAVING COUNT(*) > 1 OR MAX(e.side) IS NOT NULL
  ),
  live AS (
    SELECT
      a.tail, a.head, a.span,
      COUNT(*) OVER (PARTITION BY a.tail) = 2 AND t.side IS NULL
        AND ${md5(sql`${cast(sql`a.tail`, "text")} || ${text(`#${round}`)}`)} >= '1' AS passes
    FROM arcs AS a
    JOIN live_nodes AS t ON t.node = a.tail
    JOIN live_nodes AS h ON h.node = a.head
  ),
  onward AS (
    SELECT tail, head, span FROM live WHERE passes
  ),
  ${recursiveTable("walk", ["origin", "first_hop", "tail", "head", "span", "depth"])} AS (
    SELECT tail AS origin, head AS first_hop, tail, head, span, 1 AS depth FROM live WHERE NOT passes
    UNION ALL
    SELECT w.origin, w.first_hop, o.tail, o.head, o.span, w.depth + 1
    FROM walk AS w
    JOIN onward AS o ON o.tail = w.head
    WHERE o.head <> w.tail AND w.depth < ${integer(DEPTH)}
  ),
  stretches AS (
    SELECT
      w.origin, w.first_hop, w.tail, w.head, w.depth,
      MAX(CASE WHEN o.tail IS NULL THEN w.head END) OVER (PARTITION BY w.origin, w.first_hop) AS finish,
      SUM(w.span) OVER (PARTITION BY w.origin, w.first_hop) AS span
    FROM walk AS w
    LEFT JOIN (SELECT DISTINCT tail FROM onward) AS o ON o.tail = w.head
  ),
  parts AS (
    SELECT origin AS low, finish AS high, first_hop, span, depth, tail, head FROM stretches WHERE origin < finish
    UNION ALL
    SELECT l.tail, l.head, l.head, l.span, 1, l.tail, l.head
    FROM live AS l
    LEFT JOIN (SELECT tail, head FROM stretches WHERE finish IS NOT NULL) AS s ON s.tail = l.tail AND s.head = l.head
    WHERE l.tail < l.head AND s.tail IS NULL
  )
  SELECT
    low, high, ${cast(sql`span`, "integer")} AS span, depth = 1 AS is_first,
    LEAST(tail, head) AS part_low, GREATEST(tail, head) AS part_high
  FROM ${firstPer(sql`parts`, { per: sql`low, high`, order: sql`span, first_hop`, ties: true })} AS shortest`;

export const edgesAfter = (round: Sql): Sql => sql`SELECT low, high, span FROM ${round} WHERE is_first`;

export const countJoined = (round: Sql): Statement => ({
  name: "count edges joined",
  sql: sql`SELECT COUNT(*) AS joined FROM ${round} WHERE NOT is_first`,
});

/** A search is (side, node, distance, fresh). A fresh node's distance has not yet been passed on. */
export const startSearch = (ends: Sql): Sql =>
  sql`(SELECT side, node, ${cast(sql`0`, "integer")} AS distance, TRUE AS fresh FROM (${ends}) AS ends)`;

/**
 * Spreads from both fronts by `steps` edges. Each step reads the last just once, so the plan grows linearly, and what
 * lies behind the fronts is read only at the end.
 */
export function spread(search: Sql, edges: Sql, steps: number): Sql {
  const name = (step: number): Sql => sql`step_${integer(step)}`;
  const advance = (_: unknown, step: number): Sql => sql`
    , ${name(step + 1)} AS (
      SELECT
        side, node, MIN(reach) AS distance,
        COALESCE(MIN(reach) < MIN(CASE WHEN moves = 0 THEN reach END), TRUE) AS fresh
      FROM (
        SELECT s.side, COALESCE(a.head, s.node) AS node, s.distance + COALESCE(a.span, 0) AS reach, m.moves
        FROM ${name(step)} AS s
        CROSS JOIN (SELECT 0 AS moves UNION ALL SELECT 1) AS m
        LEFT JOIN arcs AS a ON a.tail = CASE WHEN m.moves = 1 THEN s.node END
        WHERE m.moves = 0 OR s.fresh
      ) AS offers
      GROUP BY side, node
    )`;
  return sql`
    WITH arcs AS (
      ${bothWays(edges)}
    )
    , ${name(0)} AS (SELECT side, node, distance, fresh FROM ${search} AS known WHERE fresh)
    ${lines(Array.from({ length: steps }, advance))}
    SELECT
      side, node, MIN(reach) AS distance,
      COALESCE(MIN(reach) < MIN(CASE WHEN passed_on THEN reach END), TRUE) AS fresh
    FROM (
      SELECT side, node, distance AS reach, NOT fresh AS passed_on FROM ${name(steps)}
      UNION ALL
      SELECT side, node, distance, TRUE FROM ${search} AS known
    ) AS merged
    GROUP BY side, node`;
}

const meetings = (search: Sql): Sql =>
  sql`SELECT node, SUM(distance) AS total FROM ${search} GROUP BY node HAVING COUNT(*) = 2`;

/** No path that is still unseen can be shorter than the two fronts together. */
export const measureSearch = (search: Sql): Statement => ({
  name: "measure search",
  sql: sql`
    SELECT
      (SELECT MIN(total) FROM (${meetings(search)}) AS met) AS best,
      MIN(CASE WHEN fresh AND side = 0 THEN distance END) + MIN(CASE WHEN fresh AND side = 1 THEN distance END) AS fronts
    FROM ${search}`,
});

export const bestMeeting = (search: Sql): Sql => sql`
  SELECT s.side, s.node
  FROM ${search} AS s
  JOIN (${meetings(search)} ORDER BY total, node LIMIT 1) AS met ON met.node = s.node`;

/** Walks from the (side, node) rows of `start` back towards each side's end. */
export const traceBack = (search: Sql, edges: Sql, start: Sql): Sql => sql`
  WITH RECURSIVE parents AS (
    SELECT s.side, s.node, MIN(p.node) AS parent
    FROM ${search} AS s
    JOIN (
      ${bothWays(edges)}
    ) AS a ON a.tail = s.node
    JOIN ${search} AS p ON p.side = s.side AND p.node = a.head AND p.distance + a.span = s.distance
    GROUP BY s.side, s.node
  ),
  ${recursiveTable("walk", ["side", "node", "parent", "depth"])} AS (
    SELECT p.side, p.node, p.parent, 1 AS depth
    FROM parents AS p
    JOIN (
      ${start}
    ) AS s ON s.side = p.side AND s.node = p.node
    UNION ALL
    SELECT p.side, p.node, p.parent, w.depth + 1
    FROM walk AS w
    JOIN parents AS p ON p.side = w.side AND p.node = w.parent
    WHERE w.depth < ${integer(DEPTH)}
  )
  SELECT side, node, parent, depth FROM walk`;

export const cutShort = (trace: Sql): Sql =>
  sql`SELECT side, parent AS node FROM ${trace} WHERE depth = ${integer(DEPTH)}`;

export const countCutShort = (trace: Sql): Statement => ({
  name: "count unfinished traces",
  sql: sql`SELECT COUNT(*) AS unfinished FROM (${cutShort(trace)}) AS cut`,
});

/** The traced path as (low, high) edges of the graph before it was shortened, in no order. */
export const pathEdges = (traces: readonly Sql[], rounds: readonly Sql[]): Sql =>
  rounds.reduceRight(
    (path, round) => sql`
      SELECT r.part_low AS low, r.part_high AS high
      FROM (
        ${path}
      ) AS p
      JOIN ${round} AS r ON r.low = p.low AND r.high = p.high`,
    unionAll(
      traces.map((trace) => sql`SELECT LEAST(node, parent) AS low, GREATEST(node, parent) AS high FROM ${trace}`),
    ),
  );
