import { isBlocked } from "../clean/blocked.js";
import { anyOf, integer, lines, type Sql, type Statement, sameColumns, sql, words } from "../fragment.js";
import { countWhere } from "../functions.js";
import { groupBy } from "../group.js";
import { firstPer } from "../relations.js";
import type { TypeSettings } from "../settings.js";
import { isKind } from "../store/decisions.js";
import { RUNS } from "../store/ledger-tables.js";
import { tableOf } from "../store/literals.js";
import { STORED } from "../store/overlay.js";
import { isType, storedRows } from "../store/rows.js";
import { DECISIONS, IDENTIFIER, MAPPING, STATE, TYPE_AND_VALUE } from "../store/tables.js";

interface BlockedPattern {
  readonly type: string;
  readonly pattern: string;
  readonly settings: TypeSettings;
}

/** Mapped identifiers that the config now blocks, under the index of the first pattern that matches. */
export function findAbsorbed(patterns: readonly BlockedPattern[], sizes: Sql, shown: number): Statement {
  const blocks = (type: string, settings: TypeSettings): Sql =>
    sql`${isType(type)} AND ${isBlocked(sql`identifier_value`, settings)}`;
  const tests = patterns.map(({ type, pattern, settings }) => blocks(type, { ...settings, blocked: [pattern] }));
  // Whole lists are quick to test, so only the values that they block are held against each pattern.
  const wholeLists = groupBy(patterns, ({ type }) => type).map(([{ type, settings }]) => blocks(type, settings));
  const order = sql`held DESC, identifier_value, entity_id`;
  return {
    name: "find blocked values in the mapping",
    sql: sql`
      WITH blocked AS (
        SELECT m.*, s.held, COUNT(*) OVER (PARTITION BY m.pattern_no) AS absorbed
        FROM (
          SELECT
            identifier_type, identifier_value, entity_id,
            CASE
              ${lines(tests.map((test, index) => sql`WHEN ${test} THEN ${integer(index)}`))}
            END AS pattern_no
          FROM ${tableOf(MAPPING)}
          WHERE ${anyOf(wholeLists)}
        ) AS m
        JOIN ${sizes} AS s ON s.entity_id = m.entity_id
      )
      SELECT * FROM ${firstPer(sql`blocked`, { per: sql`pattern_no`, order, most: shown })} AS examples ORDER BY ${order}`,
  };
}

export const countRefusals: Statement = {
  name: "count refusals",
  sql: sql`
    SELECT
      ${countWhere(sql`kind = 'quarantine'`)} AS quarantined,
      ${countWhere(sql`kind IN ('split', 'split_event')`)} AS splits,
      ${countWhere(sql`kind = 'forget'`)} AS forgotten,
      (
        SELECT SUM(r.dropped_values)
        FROM ${tableOf(RUNS)} AS r
        JOIN ${tableOf(STATE)} AS s ON r.run_id >= s.rebuilt_run_id
      ) AS dropped_values
    FROM ${tableOf(DECISIONS)}`,
};

/** The quarantines, and the splits, that refused the most links: a row for each of their first few. */
export const listRefusals = (degree: Sql, shown: number, examples: number): Statement => ({
  name: "list refused links",
  sql: sql`
    WITH decided AS (
      SELECT *, ROW_NUMBER() OVER (ORDER BY kind, identifier_type, identifier_value, entity_type, source, event_id, run_id) AS decision_no
      FROM ${tableOf(DECISIONS)}
      WHERE kind IN ('quarantine', 'split', 'split_event')
    ),
    refused AS ${storedRows(STORED, { rows: sql`unlinked IN ('quarantined', 'split')` })},
    refused_links AS (
      SELECT decision_no, source, MIN(event_id) AS event_id, edge_id, COUNT(*) OVER (PARTITION BY decision_no) AS links
      FROM (
        SELECT d.decision_no, r.source, r.edge_id, r.event_id
        FROM decided AS d
        JOIN refused AS r ON ${sameColumns("r", "d", TYPE_AND_VALUE)}
        WHERE COALESCE(d.entity_type, r.entity_type) = r.entity_type
        UNION ALL
        SELECT d.decision_no, r.source, r.edge_id, r.event_id
        FROM decided AS d
        JOIN refused AS r ON ${sameColumns("r", "d", ["source", "event_id"])}
        WHERE d.kind = 'split_event'
      ) AS matched
      GROUP BY decision_no, source, edge_id
    ),
    examples AS ${firstPer(sql`refused_links`, { per: sql`decision_no`, order: sql`source, event_id, edge_id`, most: examples })},
    listed AS (
      SELECT
        d.decision_no, d.kind, d.identifier_type, d.identifier_value, d.source, d.event_id, d.neighbours, d.run_id,
        COALESCE(x.links, 0) AS links_refused, x.source AS example_source, x.event_id AS example_event, g.links AS kept_links
      FROM decided AS d
      LEFT JOIN examples AS x ON x.decision_no = d.decision_no
      LEFT JOIN ${degree} AS g ON ${sameColumns("g", "d", IDENTIFIER)}
    )
    SELECT *
    FROM ${firstPer(sql`listed`, { per: isKind("quarantine"), order: sql`links_refused DESC, decision_no`, most: shown, ties: true })} AS worst
    ORDER BY links_refused DESC, decision_no, example_source, example_event`,
});

export const listDecisions: Statement = {
  name: "list decisions",
  sql: sql`
    SELECT kind, ${words(IDENTIFIER)}, other_identifier_type, other_identifier_value, source, event_id, neighbours, run_id, COUNT(*) AS total
    FROM ${tableOf(DECISIONS)}
    WHERE kind IN ('quarantine', 'split', 'split_event', 'merge', 'apart', 'forget')
    GROUP BY kind, ${words(IDENTIFIER)}, other_identifier_type, other_identifier_value, source, event_id, neighbours, run_id
    ORDER BY run_id, kind, identifier_type, identifier_value, other_identifier_value, event_id`,
};
