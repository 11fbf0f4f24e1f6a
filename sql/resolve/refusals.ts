import {
  anyOf,
  integer,
  nothing,
  type Sql,
  type Statement,
  sameColumns,
  sql,
  subquery,
  text,
  unionAll,
  words,
} from "../fragment.js";
import { anyRow } from "../functions.js";
import { distinctOf, firstPer, isIn, where } from "../relations.js";
import type { Policy } from "../settings.js";
import { isKind } from "../store/decisions.js";
import { STORED, Tables } from "../store/overlay.js";
import { having, rankOf, rowsOnEdges, type Spelled, storedRows } from "../store/rows.js";
import { IDENTIFIER, LINK, REFUSED, SPELLINGS } from "../store/tables.js";
import { linksOf } from "./contested.js";
import { MERGE_SOURCE } from "./decided.js";
import { ofEnds } from "./limits.js";
import { tierOf } from "./match-links.js";
import { withHeads } from "./strength.js";

// The pairs that the rule takes, and those that it refuses.

export const PAIR = ["strong_id", "weak_id"] as const;

/** Batch rows with their `identifier_value`. */
export const withValues = ({ rows, spellings }: Spelled): Sql =>
  sql`(SELECT r.*, s.identifier_value FROM ${rows} AS r JOIN ${spellings} AS s ON s.spelling_id = r.spelling_id)`;

/** Each link's head with each other member, once, in its first `tier`. A pair occurs when both its ends are on the link. */
function pairsOf(rows: Sql, policy: Policy): Sql {
  const isTrusted = anyOf([MERGE_SOURCE, ...policy.trusted].map((source) => sql`source = ${text(source)}`));
  const hasTiers = policy.matches.length > 0;
  const pairs = sql`
    (
      SELECT head_id AS strong_id, identifier_id AS weak_id, tier, MIN(GREATEST(moment, head_moment)) AS first_at, ${anyRow(isTrusted)} AS is_trusted
      FROM (SELECT h.*, ${hasTiers ? tierOf(policy.matches) : sql`0`} AS tier FROM ${withHeads(rows, policy, ["moment"])} AS h) AS tiered
      WHERE identifier_id <> head_id
      GROUP BY head_id, identifier_id, tier
    )`;
  return hasTiers ? firstPer(pairs, { per: words(PAIR), order: sql`tier` }) : pairs;
}

/** A batch's pairs as (low, high), without those that are refused already and have gained nothing on their rivals. */
export const pairsWithNews = (batch: Spelled, policy: Policy, tables: Tables): Sql => sql`
  SELECT LEAST(p.strong_id, p.weak_id) AS low, GREATEST(p.strong_id, p.weak_id) AS high
  FROM ${pairsOf(withValues(batch), policy)} AS p
  LEFT JOIN ${tables.read(REFUSED)} AS r ON ${sameColumns("r", "p", PAIR)}
  WHERE r.strong_id IS NULL OR p.is_trusted OR p.tier < r.tier OR (p.tier = r.tier AND p.first_at < r.first_at)`;

/** The pairs among the `opened` identifiers, each with its `place` in the rule's order. Trusted ones need none. */
export function orderedPairs(rows: readonly Sql[], opened: Sql, policy: Policy): Sql {
  const columns = words([
    ...LINK,
    "identifier_id",
    "identifier_type",
    "identifier_value",
    "occurred_at",
    "_ingested_at",
    "unlinked",
  ]);
  const all = subquery(unionAll(rows.map((part) => sql`SELECT ${columns} FROM ${part} AS linking`)));
  return sql`
    WITH ends AS (SELECT o.*, ${rankOf(policy)} AS type_rank FROM ${opened} AS o)
    SELECT
      p.*,
      ROW_NUMBER() OVER (
        ORDER BY p.tier, a.type_rank, b.type_rank, p.first_at, a.identifier_type, a.identifier_value, b.identifier_type, b.identifier_value
      ) AS place
    FROM ${pairsOf(all, policy)} AS p
    JOIN ends AS a ON a.identifier_id = p.strong_id
    JOIN ends AS b ON b.identifier_id = p.weak_id`;
}

/** The ends of a refused pair never come together later, so the refused ones are those left between two components. */
export const refusedAmong = (pairs: Sql, placed: Sql): Sql => sql`
  (
    SELECT p.strong_id, p.weak_id, p.tier, p.first_at
    FROM ${pairs} AS p
    JOIN ${placed} AS a ON a.identifier_id = p.strong_id
    JOIN ${placed} AS b ON b.identifier_id = p.weak_id
    WHERE ${ofEnds(sql`a.component <> b.component`)}
  )`;

/** The stored pairs that a run has judged again: those among the `opened` identifiers, and all of a `reopened` entity's. */
export function reconsidered(tables: Tables, opened: Sql | undefined, reopened: Sql | undefined): Sql {
  const ends = (identifiers: Sql): Sql[] =>
    PAIR.map((end) => sql`${words([end])} IN (SELECT identifier_id FROM ${identifiers} AS i)`);
  // As they are stored, since a forgotten identifier has no spelling any longer.
  const members = (mapped: Sql): Sql =>
    sql`(SELECT s.identifier_id FROM ${having(STORED, SPELLINGS, mapped)} AS s JOIN ${mapped} AS m ON ${sameColumns("m", "s", IDENTIFIER)})`;
  const [strong = nothing, weak = nothing] = opened ? ends(opened) : [];
  return tables.read(
    REFUSED,
    anyOf([...(opened ? [sql`(${strong} AND ${weak})`] : []), ...(reopened ? ends(members(reopened)) : [])]),
  );
}

/** The pairs of `left` that `right` lacks. */
export const pairsBeyond = (left: Sql, right: Sql, columns: readonly string[] = PAIR): Sql => sql`
  (
    SELECT a.* FROM ${left} AS a LEFT JOIN ${right} AS b ON ${sameColumns("b", "a", columns)} WHERE b.strong_id IS NULL
  )`;

/** The pairs that are to be kept apart, and that merges or trusted links now join. One that they joined before is no news. */
export const findOverridden = (decided: Sql, placed: Sql, runId: number): Statement => ({
  name: "find overridden decisions",
  sql: sql`
    SELECT
      d.run_id, MIN(d.identifier_type || ':' || d.identifier_value) AS one_end, MAX(d.identifier_type || ':' || d.identifier_value) AS other_end
    FROM ${where(decided, isKind("apart"))} AS d
    JOIN ${placed} AS p ON p.identifier_id = d.identifier_id
    GROUP BY d.decision_id, d.run_id, p.component
    HAVING COUNT(*) = 2 AND (d.run_id = ${integer(runId)} OR COUNT(p.entity_id) < 2 OR MIN(p.entity_id) < MAX(p.entity_id))
    ORDER BY d.run_id DESC, one_end, other_end
    LIMIT 20`,
});

/** The weaker ends of the refused pairs. */
export const sharedIdentifiers = (tables: Tables): Sql =>
  sql`(SELECT weak_id AS identifier_id FROM ${tables.read(REFUSED)} AS p)`;

/** Each link and `identifier_id` whose pair with the link's `head_id` is refused. */
export const refusedMembers = (tables: Tables, policy: Policy): Sql =>
  distinctOf(
    sql`
      (
        SELECT h.*
        FROM ${withHeads(linksOf(sharedIdentifiers(tables), tables), policy)} AS h
        JOIN ${tables.read(REFUSED)} AS p ON p.strong_id = h.head_id AND p.weak_id = h.identifier_id
      )`,
    [...LINK, "identifier_id", "head_id"],
  );

/**
 * The stored rows that decide the pairs among the `opened` identifiers. A link's other members matter only if one of them
 * is its head, and then that head has been refused all the opened ones. So most runs need no second scan.
 */
export function storedRowsAmong(opened: Sql, tables: Tables): Sql {
  const own = storedRows(tables, { spellings: isIn("identifier_id", opened), rows: sql`unlinked IS NULL` });
  const doubtful = sql`
    (
      SELECT edge_key
      FROM own
      WHERE ${isIn("identifier_id", sharedIdentifiers(tables))}
      GROUP BY edge_key
      HAVING MIN(identifier_id) < MAX(identifier_id)
    )`;
  return sql`
    (
      WITH own AS ${own}
      SELECT * FROM own
      UNION ALL
      SELECT * FROM ${rowsOnEdges(tables, doubtful)} AS others
    )`;
}

export const rowsAmong = ({ rows, spellings }: Spelled, opened: Sql): Sql =>
  withValues({ rows: where(rows, isIn("identifier_id", opened)), spellings });
