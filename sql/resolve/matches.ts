import type { Sql, Statement } from "../fragment.js";
import { allOf, integer, join, list, sameColumns, sql, subquery, unionAll, word, words } from "../fragment.js";
import { anyRow, editDistance, matches } from "../functions.js";
import { distinctOf, firstPer, isIn, where } from "../relations.js";
import type { MatchRule } from "../settings.js";
import { CANDIDATES, MATCHED, SIMILAR } from "../store/match-tables.js";
import { Tables } from "../store/overlay.js";
import { SPELLINGS } from "../store/tables.js";

// The pairs that match rules make. A run compares only the members of a group that it has touched, with the others.

const GROUP = ["group_key", "rule_no", "same_values"];
const HEAD = ["group_key", "identifier_id"];
const LONGEST = integer(255);

const similarColumns = (rules: readonly MatchRule[]): string[] =>
  SIMILAR.slice(0, Math.max(...rules.map(({ similar }) => similar.length)));

/** The length of a value that may have typing errors, and else 0. */
const looseLength = (value: Sql): Sql =>
  sql`CASE WHEN LENGTH(${value}) BETWEEN 4 AND ${LONGEST} AND ${matches(value, "[a-z0-9]*")} THEN LENGTH(${value}) ELSE 0 END`;

const looseLengths = (rules: readonly MatchRule[]): Sql[] =>
  similarColumns(rules).map((name) => sql`${looseLength(word(name))} AS ${word(`${name}_length`)}`);

export const withLengths = (rows: Sql, rules: readonly MatchRule[]): Sql =>
  sql`(SELECT ${list([sql`c.*`, ...looseLengths(rules)])} FROM ${rows} AS c)`;

/** Of two rows `a` and `b` of one group, each `withLengths`. The cheap tests come first. */
export function areClose(rules: readonly MatchRule[]): Sql {
  const tests = similarColumns(rules).map((name) => {
    const [one, other] = [sql`a.${word(name)}`, sql`b.${word(name)}`];
    const [length, otherLength] = [sql`${one}_length`, sql`${other}_length`];
    const allowed = sql`CASE WHEN LEAST(${length}, ${otherLength}) < 8 THEN 1 ELSE 2 END`;
    return sql`
      CASE
        WHEN ${one} = ${other} THEN TRUE
        WHEN LEAST(${length}, ${otherLength}) = 0 OR ABS(${length} - ${otherLength}) > ${allowed} THEN FALSE
        ELSE ${editDistance(one, other)} <= ${allowed}
      END`;
  });
  return allOf(tests);
}

/** The candidates that a run adds and removes. Without them, it starts from nothing. */
interface Turnover {
  readonly added: Sql;
  readonly removed: Sql;
}

const turnedHeads = ({ added, removed }: Turnover): Sql =>
  distinctOf(subquery(unionAll([added, removed].map((rows) => sql`SELECT ${words(HEAD)} FROM ${rows} AS c`))), HEAD);

/**
 * The different rows of each group at stake, with its `group_size` and whether that `is_too_large`. A row `is_touched` where
 * its pairs must be worked out again: all those of a group that is too large, or that may have been.
 */
export function groupMembers(rules: readonly MatchRule[], tables: Tables, turnover: Turnover | undefined): Sql {
  const row = words([...GROUP, "identifier_id", ...similarColumns(rules)]);
  const most = sql`CASE rule_no ${join(
    rules.map(({ max_group }, place) => sql`WHEN ${integer(place + 1)} THEN ${integer(max_group)}`),
    sql` `,
  )} END`;
  const sized = sql`
    SELECT
      ${row}, MIN(spelling_id) AS spelling_id, MIN(moment) AS moment, ${most} AS most,
      COUNT(*) OVER (PARTITION BY ${words(GROUP)}) AS group_size
    FROM ${tables.read(CANDIDATES, turnover && isIn("group_key", turnedHeads(turnover)))} AS c
    GROUP BY ${row}`;
  const measured = sql`m.*, group_size > most AS is_too_large`;
  if (!turnover)
    return sql`SELECT ${measured}, TRUE AS is_touched FROM ${withLengths(where(subquery(sized), sql`group_size > 1`), rules)} AS m`;
  return sql`
    SELECT ${measured}, t.group_key IS NOT NULL OR ${anyRow(sql`group_size + COALESCE(leavers, 0) > most`, sql`m.group_key`)} AS is_touched
    FROM ${withLengths(subquery(sized), rules)} AS m
    LEFT JOIN ${turnedHeads(turnover)} AS t ON ${sameColumns("t", "m", HEAD)}
    LEFT JOIN (SELECT group_key, COUNT(*) AS leavers FROM ${turnover.removed} GROUP BY group_key) AS l ON l.group_key = m.group_key`;
}

/** The pairs that have a touched member at either end, as MATCHED holds them. */
export function pairsOfMembers(rules: readonly MatchRule[], members: Sql): Sql {
  const isLow = sql`a.identifier_id < b.identifier_id`;
  const end = (low: string, high: string, name: string): Sql =>
    sql`CASE WHEN ${isLow} THEN ${word(low)}.${word(name)} ELSE ${word(high)}.${word(name)} END`;
  return sql`
    SELECT rule_no, group_key, low_id, high_id, MIN(one_spelling) AS low_spelling, MIN(other_spelling) AS high_spelling, MIN(moment) AS first_at
    FROM (
      SELECT
        a.rule_no, a.group_key, ${end("a", "b", "identifier_id")} AS low_id, ${end("b", "a", "identifier_id")} AS high_id,
        ${end("a", "b", "spelling_id")} AS one_spelling, ${end("b", "a", "spelling_id")} AS other_spelling,
        GREATEST(a.moment, b.moment) AS moment
      FROM ${where(members, sql`is_touched AND NOT is_too_large`)} AS a
      JOIN ${where(members, sql`NOT is_too_large`)} AS b ON ${sameColumns("b", "a", GROUP)}
      WHERE CASE WHEN ${isLow} OR NOT b.is_touched THEN ${areClose(rules)} ELSE FALSE END
    ) AS compared
    GROUP BY rule_no, group_key, low_id, high_id`;
}

/** The stored pairs that `pairsOfMembers` takes the place of. */
export const formerPairs = (tables: Tables, members: Sql, turnover: Turnover): Sql => sql`
  WITH heads AS ${turnedHeads({ ...turnover, added: where(members, sql`is_touched`) })}
  SELECT p.*
  FROM ${tables.read(MATCHED, isIn("group_key", sql`heads`))} AS p
  LEFT JOIN heads AS a ON a.group_key = p.group_key AND a.identifier_id = p.low_id
  LEFT JOIN heads AS b ON b.group_key = p.group_key AND b.identifier_id = p.high_id
  WHERE a.group_key IS NOT NULL OR b.group_key IS NOT NULL`;

export const MATCH = ["group_key", "rule_no", "low_id", "high_id"] as const;

/** The pairs of `left` that `right` lacks, or has as of another time. */
export const matchesBeyond = (left: Sql, right: Sql): Sql =>
  sql`(SELECT a.* FROM ${left} AS a LEFT JOIN ${right} AS b ON ${sameColumns("b", "a", [...MATCH, "first_at"])} WHERE b.low_id IS NULL)`;

/** The type and value of each end of some pairs, also of one that has just been forgotten. */
export const endsOfPairs = (pairs: Sql, tables: Tables): Sql => sql`
  SELECT identifier_type, identifier_value
  FROM ${tables.beforeRemovals().read(SPELLINGS, sql`spelling_id IN (SELECT low_spelling FROM ${pairs} AS p UNION ALL SELECT high_spelling FROM ${pairs} AS p)`)} AS s`;

/** For each rule that has any: how many groups are too large, and the largest. */
export const listTooLarge = (members: Sql): Statement => ({
  name: "list groups that are too large",
  sql: sql`
    SELECT rule_no, same_values, group_size, group_count
    FROM ${firstPer(
      sql`(SELECT g.*, COUNT(*) OVER (PARTITION BY rule_no) AS group_count FROM ${distinctOf(where(members, sql`is_too_large`), [...GROUP, "group_size"])} AS g)`,
      { per: sql`rule_no`, order: sql`group_size DESC, same_values` },
    )} AS largest
    ORDER BY rule_no`,
});
