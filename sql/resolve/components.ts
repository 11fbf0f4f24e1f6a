import { integer, lines, list, nothing, type Sql, type Statement, sql, subquery } from "../fragment.js";
import { recursionDepth, recursiveTable } from "../functions.js";

export const parentsIn = (pairs: Sql): Sql =>
  sql`SELECT high AS node, MIN(low) AS parent FROM ${pairs} AS p GROUP BY high`;

/**
 * One round of contraction over pairs (low, high). Each node points at its smallest smaller neighbour, which makes a
 * forest; the walk visits each node of it once. A node deeper than `maxRecursion` waits for the next round.
 *
 * One table holds both results, to save a statement: the labels (low is high's root) and the pairs that are left.
 */
export function contractRound(pairs: Sql, storedParents: Sql | undefined, maxRecursion: number): Sql {
  const parents = storedParents ?? sql`parents`;
  return sql`
    WITH RECURSIVE pairs AS (
      ${pairs}
    ),
    ${storedParents ? nothing : sql`parents AS ${subquery(parentsIn(sql`pairs`))},`}
    ${recursiveTable("walk", ["node", "root", "depth"])} AS (
      SELECT p.node, p.parent AS root, 1 AS depth
      FROM ${parents} AS p
      LEFT JOIN ${parents} AS above ON above.node = p.parent
      WHERE above.node IS NULL
      UNION ALL
      SELECT p.node, w.root, w.depth + 1
      FROM walk AS w
      JOIN ${parents} AS p ON p.parent = w.node
      WHERE w.depth < ${recursionDepth(maxRecursion)}
    ),
    moved AS (
      SELECT COALESCE(a.root, e.low) AS one_end, COALESCE(b.root, e.high) AS other_end
      FROM pairs AS e
      LEFT JOIN walk AS a ON a.node = e.low
      LEFT JOIN walk AS b ON b.node = e.high
    )
    SELECT FALSE AS is_pair, root AS low, node AS high FROM walk
    UNION ALL
    SELECT DISTINCT TRUE, LEAST(one_end, other_end), GREATEST(one_end, other_end) FROM moved WHERE one_end <> other_end`;
}

export const pairsLeft = (round: Sql): Sql => sql`SELECT low, high FROM ${round} WHERE is_pair`;

export const countPairsLeft = (round: Sql): Statement => ({
  name: "count pairs left",
  sql: sql`SELECT COUNT(*) AS pairs FROM ${round} WHERE is_pair`,
});

/** Follows each node through the rounds' labels to its component. */
export function labelNodes(nodes: Sql, rounds: readonly Sql[]): Sql {
  const alias = (index: number): Sql => sql`round_${integer(index + 1)}`;
  const labelAfter = (count: number): Sql => {
    const roots = rounds.slice(0, count).map((_, index) => sql`${alias(index)}.low`);
    return count === 0 ? sql`n.node` : sql`COALESCE(${list(roots.toReversed())}, n.node)`;
  };
  const joins = rounds.map(
    (round, index) =>
      sql`LEFT JOIN (SELECT low, high FROM ${round} WHERE NOT is_pair) AS ${alias(index)} ON ${alias(index)}.high = ${labelAfter(index)}`,
  );
  return sql`
    SELECT n.*, ${labelAfter(rounds.length)} AS component
    FROM ${nodes} AS n
    ${lines(joins)}`;
}
