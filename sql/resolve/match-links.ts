import type { Sql, Statement } from "../fragment.js";
import { cast, integer, join, listLines, nullOf, sql, subquery, text, unionAll, word } from "../fragment.js";
import { md5 } from "../functions.js";
import { distinctOf, firstPer, isIn } from "../relations.js";
import type { MatchRule, Policy } from "../settings.js";
import { cellsOf, tableOf } from "../store/literals.js";
import { CANDIDATES, MATCHED } from "../store/match-tables.js";
import { Tables } from "../store/overlay.js";
import { withSpellings } from "../store/rows.js";
import { REFUSED, ROWS } from "../store/tables.js";
import { areClose, MATCH, withLengths } from "./matches.js";

// Matched pairs as links of two rows, so that all which reads links takes them in.

const SOURCE_PREFIX = "nexus match ";

/** The rule behind a link, by what stands in place of its source. */
export const ruleOfSource = (source: string): string | undefined =>
  source.startsWith(SOURCE_PREFIX) ? source.slice(SOURCE_PREFIX.length) : undefined;

const byRule = (rules: readonly MatchRule[], branch: (number: Sql, source: Sql) => Sql): Sql =>
  join(
    rules.map(({ name }, place) => branch(integer(place + 1), text(SOURCE_PREFIX + name))),
    sql` `,
  );

const sourceOfRule = (rules: readonly MatchRule[]): Sql =>
  sql`CASE rule_no ${byRule(rules, (number, source) => sql`WHEN ${number} THEN ${source}`)} END`;

/** Of a row: its rule's number, or 0 where it is a source's. */
export const tierOf = (rules: readonly MatchRule[]): Sql =>
  sql`CASE source ${byRule(rules, (number, source) => sql`WHEN ${source} THEN ${number}`)} ELSE 0 END`;

const bothEnds = sql`CROSS JOIN (SELECT TRUE AS is_low UNION ALL SELECT FALSE) AS ends`;
const ofEnd = (name: string): Sql => sql`CASE WHEN is_low THEN ${word(`low_${name}`)} ELSE ${word(`high_${name}`)} END`;

/** With ROW_COLUMNS and `identifier_value`. */
export function matchRows(pairs: Sql, { matches: rules }: Policy, tables: Tables): Sql {
  const cells = {
    source: sourceOfRule(rules),
    edge_id: sql`${cast(sql`low_id`, "text")} || ' ' || ${cast(sql`high_id`, "text")}`,
    event_id: sql`'pair'`,
    spelling_id: ofEnd("spelling"),
    _ingested_at: sql`first_at`,
  };
  return withSpellings(tables, sql`(SELECT ${cellsOf(ROWS, cells)} FROM ${pairs} AS p ${bothEnds})`);
}

/** The pairs with an end among `identifiers`, which has an `identifier_id`. */
export function matchesOf(identifiers: Sql, tables: Tables): Sql {
  const at = (end: Sql): Sql =>
    sql`SELECT * FROM ${tables.read(MATCHED, sql`${end} IN (SELECT identifier_id FROM ${identifiers} AS i)`)} AS p`;
  return subquery(unionAll([at(sql`low_id`), at(sql`high_id`)]));
}

/** The matched pairs that are refused, and that no source links too. */
export const refusedMatches = (tables: Tables): Sql => sql`
  (
    SELECT m.*
    FROM ${tables.read(MATCHED)} AS m
    JOIN ${tables.read(REFUSED)} AS r ON LEAST(r.strong_id, r.weak_id) = m.low_id AND GREATEST(r.strong_id, r.weak_id) = m.high_id AND r.tier = m.rule_no
  )`;

/** Stands between a row's source and its event id, where one column must carry both. */
export const THEN_EVENT = "\n";

/** For each of some pairs, the first two source rows that make it. Each has its `row_source`, and the other end's `other_id`. */
export function rowsBehind(pairs: Sql, { matches: rules }: Policy, tables: Tables): Sql {
  const candidates = withLengths(tables.read(CANDIDATES, isIn("group_key", sql`pairs`)), rules);
  const row = (side: Sql): Sql => sql`${side}.source || ' ' || ${side}.about || ' ' || COALESCE(${side}.event_id, '')`;
  const [one, other] = [row(sql`a`), row(sql`b`)];
  const carried = ["source", "event_id", "spelling_id", "moment", "run_id"];
  const compared = sql`
    (
      SELECT
        p.rule_no, p.low_id, p.high_id, LEAST(${one}, ${other}) || ' ' || GREATEST(${one}, ${other}) AS both_rows,
        ${listLines(carried.map((name) => sql`a.${word(name)} AS ${word(`low_${name}`)}, b.${word(name)} AS ${word(`high_${name}`)}`))}
      FROM pairs AS p
      JOIN candidates AS a ON a.group_key = p.group_key AND a.identifier_id = p.low_id
      JOIN candidates AS b ON b.group_key = p.group_key AND b.identifier_id = p.high_id
      WHERE ${areClose(rules)}
    )`;
  const first = firstPer(compared, {
    per: sql`low_id, high_id`,
    order: sql`rule_no, GREATEST(low_moment, high_moment), both_rows`,
  });
  return withSpellings(
    tables,
    sql`
      (
        WITH pairs AS ${pairs},
        candidates AS ${candidates}
        SELECT
          ${sourceOfRule(rules)} AS source, 'match_' || ${md5(sql`both_rows`)} AS edge_id, ${ofEnd("source")} AS row_source,
          ${ofEnd("event_id")} AS row_event_id, ${ofEnd("source")} || ${text(THEN_EVENT)} || COALESCE(${ofEnd("event_id")}, '') AS event_id,
          ${ofEnd("spelling_id")} AS spelling_id, ${ofEnd("run_id")} AS run_id, CASE WHEN is_low THEN high_id ELSE low_id END AS other_id,
          GREATEST(low_moment, high_moment) AS occurred_at, ${nullOf("text")} AS unlinked
        FROM ${first} AS p
        ${bothEnds}
      )`,
  );
}

export const countMatches: Statement = {
  name: "count matched pairs",
  sql: sql`SELECT rule_no, COUNT(*) AS pairs FROM ${distinctOf(tableOf(MATCHED), MATCH.slice(1))} AS p GROUP BY rule_no`,
};
