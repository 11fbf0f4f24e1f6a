import { claimsOnSpellings, type Erasure } from "../clean/erasure.js";
import {
  anyOf,
  cast,
  integer,
  type Sql,
  type Statement,
  sameColumns,
  sql,
  subquery,
  text,
  unionAll,
  words,
} from "../fragment.js";
import { FOREVER, key } from "../functions.js";
import { distinctOf, isIn, where } from "../relations.js";
import { withDecisions } from "../resolve/admit.js";
import { MEMBER } from "../resolve/hubs.js";
import { matchesBeyond } from "../resolve/matches.js";
import { pairsBeyond } from "../resolve/refusals.js";
import { decided } from "../store/decisions.js";
import { RUNS } from "../store/ledger-tables.js";
import { columnsOf, tableOf } from "../store/literals.js";
import { resolutionId } from "../store/log.js";
import { MATCHED } from "../store/match-tables.js";
import { STORED, Tables } from "../store/overlay.js";
import { allStored, everyBareRow, identifierKey, isStanding, isType, rowsCarrying } from "../store/rows.js";
import type { Keyed } from "../store/source-versions.js";
import { heldVersionsOf, links, ofSources } from "../store/source-versions.js";
import { IDENTIFIER, LOG, MAPPING, REFUSED, SPELLINGS } from "../store/tables.js";

const mapping = tableOf(MAPPING);
const log = tableOf(LOG);
const identifier = words(IDENTIFIER);
const named = (alias: Sql): Sql => sql`${alias}.identifier_type || ':' || ${alias}.identifier_value`;

/** A check passes when `offenders`, which has one text column named `example`, is empty. */
export interface Check {
  readonly code: string;
  /** What the offenders are. */
  readonly fault: string;
  readonly offenders: Sql;
}

export const runChecks = (checks: readonly Check[]): Statement => ({
  name: "run checks",
  sql: unionAll(
    checks.map(
      ({ code, offenders }) => sql`
        SELECT ${text(code)} AS code, COUNT(*) AS offenders, MIN(example) AS first_example
        FROM (
          ${offenders}
        ) AS found`,
    ),
  ),
});

const notIn = (left: Sql, right: Sql, columns: readonly string[]): Sql => sql`
  SELECT ${named(sql`a`)} AS example
  FROM ${left} AS a
  LEFT JOIN ${right} AS b ON ${sameColumns("b", "a", columns)}
  WHERE b.entity_type IS NULL`;

/** What resolving needs of a row. */
export const JUDGED = [...MEMBER, "spelling_id", "occurred_at", "_ingested_at", "unlinked"];

/**
 * The stored rows, with `unlinked` worked out again from the decisions, and the stored one as `flag`. A quarantine
 * unlinks its identifier's rows from its own run on. It can also unlink another row of the same edge, depending on
 * the order of arrival, which only the flag records; forgetting the quarantined identifier leaves that flag standing.
 */
export function judgedRows(tables: Tables, temporalTypes: readonly string[]): Sql {
  const judged = withDecisions(allStored(tables), tables);
  const isBesideHub = anyOf([
    isIn("edge_key", rowsCarrying(tables, decided(tables, "quarantine"))),
    sql`run_id < (SELECT MAX(run_id) FROM ${tableOf(RUNS)} WHERE kind = 'forget')`,
  ]);
  return sql`
    (
      SELECT
        ${words([...MEMBER, "event_id", "spelling_id", "occurred_at", "_ingested_at"])}, NULLIF(unlinked, 'filtered') AS flag,
        CASE
          WHEN ${anyOf(temporalTypes.map(isType))} THEN 'temporal'
          WHEN is_split THEN 'split'
          WHEN quarantined_in <= run_id OR (unlinked = 'quarantined' AND ${isBesideHub}) THEN 'quarantined'
        END AS unlinked
      FROM ${judged} AS judged
    )`;
}

const keptOut = (erasure: Erasure): Sql =>
  distinctOf(
    where(subquery(claimsOnSpellings(erasure, tableOf(SPELLINGS))), sql`is_forgotten AND kept_until = ${FOREVER}`),
    ["spelling_id", "identifier_type"],
  );

export const decisionChecks = (judged: Sql, erasure: Erasure | undefined): Check[] => [
  {
    code: "lapsed_decision",
    fault: "Stored rows that link against a decision, or are kept from linking by none",
    offenders: sql`SELECT source || ':' || event_id AS example FROM ${judged} AS r WHERE COALESCE(flag, '') <> COALESCE(unlinked, '')`,
  },
  {
    code: "forgotten_identifier",
    fault: "Stored identifiers that were forgotten",
    offenders: sql`
      SELECT 'one of type ' || identifier_type AS example
      FROM ${erasure ? keptOut(erasure) : where(tableOf(SPELLINGS), sql`FALSE`)} AS stored_spellings`,
  },
];

/** A keyed source's rows count exactly where their version links. */
export const versionCheck = (sources: readonly Keyed[]): Check => ({
  code: "stale_version",
  fault: "Stored rows that count although their version does not, or the reverse",
  offenders: unionAll(
    sources.map(
      (keyed) => sql`
        SELECT r.source || ':' || r.event_id AS example
        FROM ${everyBareRow(STORED, sql`${ofSources([keyed.source])} AND record_version IS NOT NULL`)} AS r
        LEFT JOIN (SELECT payload_hash FROM ${heldVersionsOf(keyed, STORED, links(keyed))} AS v) AS v ON v.payload_hash = r.record_version
        WHERE (${isStanding}) <> (v.payload_hash IS NOT NULL)`,
    ),
  ),
});

/** `labelled` is a from-scratch resolution of the stored rows. */
export function mappingChecks(labelled: Sql): Check[] {
  const both = sql`${labelled} AS l JOIN ${mapping} AS m ON ${sameColumns("m", "l", IDENTIFIER)}`;
  return [
    {
      code: "unmapped_identifier",
      fault: "Stored identifiers with no mapping row",
      offenders: notIn(labelled, mapping, IDENTIFIER),
    },
    {
      code: "unsupported_identifier",
      fault: "Mapped identifiers that are in no stored row",
      offenders: notIn(mapping, labelled, IDENTIFIER),
    },
    {
      code: "duplicate_mapping",
      fault: "Identifiers with several mapping rows",
      offenders: sql`SELECT MIN(${named(sql`m`)}) AS example FROM ${mapping} AS m GROUP BY ${identifier} HAVING COUNT(*) > 1`,
    },
    {
      code: "wrongly_apart",
      fault: "Connected sets of identifiers that are spread over several entities",
      offenders: sql`SELECT MIN(${named(sql`m`)}) AS example FROM ${both} GROUP BY l.component HAVING MIN(m.entity_id) <> MAX(m.entity_id)`,
    },
    {
      code: "wrongly_merged",
      fault: "Entities that hold identifiers that no accepted link connects",
      offenders: sql`SELECT m.entity_id AS example FROM ${both} GROUP BY m.entity_id HAVING MIN(l.component) <> MAX(l.component)`,
    },
    {
      code: "edited_mapping",
      fault: "Mapping rows that were edited outside nexus",
      offenders: sql`
        SELECT ${named(sql`m`)} AS example
        FROM ${mapping} AS m
        WHERE NOT COALESCE(identifier_key = ${identifierKey} AND entity_key = ${key(sql`entity_id`)}, FALSE)`,
    },
  ];
}

/** `fresh` has the refused pairs of a from-scratch resolution. */
export function refusalCheck(stored: Tables, fresh: Tables): Check {
  const [ours, theirs] = [stored.read(REFUSED), fresh.read(REFUSED)];
  const differing = [pairsBeyond(ours, theirs, columnsOf(REFUSED)), pairsBeyond(theirs, ours)];
  return {
    code: "refusal_mismatch",
    fault: "Pairs that are stored as refused and should not be, or the reverse",
    offenders: sql`
      SELECT COALESCE(MIN(${named(sql`s`)}), 'an unknown identifier') AS example
      FROM ${subquery(unionAll(differing.map((pairs) => sql`SELECT strong_id, weak_id FROM ${pairs} AS p`)))} AS p
      LEFT JOIN ${tableOf(SPELLINGS)} AS s ON s.identifier_id = p.weak_id
      GROUP BY p.strong_id, p.weak_id`,
  };
}

/** `fresh` has the pairs that the match rules make from scratch. */
export function matchCheck(stored: Tables, fresh: Tables): Check {
  const [ours, theirs] = [stored.read(MATCHED), fresh.read(MATCHED)];
  const differing = [matchesBeyond(ours, theirs), matchesBeyond(theirs, ours)];
  return {
    code: "match_mismatch",
    fault: "Pairs that are stored as matched and should not be, or the reverse",
    offenders: sql`
      SELECT COALESCE(${named(sql`s`)}, 'an unknown identifier') AS example
      FROM ${subquery(unionAll(differing.map((pairs) => sql`SELECT low_spelling FROM ${pairs} AS p`)))} AS p
      LEFT JOIN ${tableOf(SPELLINGS)} AS s ON s.spelling_id = p.low_spelling`,
  };
}

/** `replayed` is the log replayed to the last run. Runs before `sinceRunId` lost their log, as the user acknowledged. */
export function logChecks(replayed: Sql, sinceRunId: number): Check[] {
  const since = sql`run_id >= ${integer(sinceRunId)}`;
  const placed = [...IDENTIFIER, "entity_id"];
  return [
    {
      code: "log_incomplete",
      fault: "Runs whose log rows do not match the ledger's count",
      offenders: sql`
        SELECT 'run ' || ${cast(sql`run_id`, "text")} AS example
        FROM (
          SELECT run_id, log_rows AS written, 0 AS found, 0 AS different FROM ${tableOf(RUNS)} WHERE ${since}
          UNION ALL
          SELECT run_id, 0, COUNT(*), COUNT(DISTINCT resolution_id) FROM ${log} WHERE ${since} GROUP BY run_id
        ) AS counts
        GROUP BY run_id
        HAVING SUM(written) <> SUM(found) OR SUM(found) <> SUM(different)`,
    },
    {
      code: "log_edited",
      fault: "Log rows that were edited",
      offenders: sql`
        SELECT resolution_id AS example
        FROM ${log}
        WHERE COALESCE(${since}, TRUE) AND identifier_value IS NOT NULL AND NOT COALESCE(resolution_id = ${resolutionId}, FALSE)`,
    },
    {
      code: "mapping_not_in_log",
      fault: "Mapping rows that are not what the log replays to",
      offenders: notIn(mapping, replayed, placed),
    },
    {
      code: "log_not_in_mapping",
      fault: "Rows of the log that are missing from the mapping",
      offenders: notIn(replayed, mapping, placed),
    },
  ];
}

/** `changed` has the stored profiles that differ from those worked out afresh. */
export const profileCheck = (changed: Sql): Check => ({
  code: "profile_mismatch",
  fault: "Profiles that the stored rows and facts do not give",
  offenders: sql`SELECT DISTINCT entity_id AS example FROM ${changed} AS c`,
});
