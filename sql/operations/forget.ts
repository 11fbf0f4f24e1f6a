import {
  cellText,
  disguised,
  type Erasure,
  identifierHash,
  isErased,
  judgeRecords,
  RECORD_TEXTS,
  standIn,
  textColumns,
  textHash,
} from "../clean/erasure.js";
import {
  anyOf,
  type Sql,
  type Statement,
  sameColumns,
  sql,
  subquery,
  text,
  unionAll,
  word,
  words,
} from "../fragment.js";
import { matches } from "../functions.js";
import { isIn, where } from "../relations.js";
import type { TableChange } from "../store/change.js";
import { decided, decision } from "../store/decisions.js";
import { type FactLayout, storeOf } from "../store/facts.js";
import { tableOf } from "../store/literals.js";
import { STORED } from "../store/overlay.js";
import { bareRows, edgeKey, oneIdentifier, ROW_COLUMNS, rowsCarrying, rowsOnEdges, storedRows } from "../store/rows.js";
import { DECISIONS, IDENTIFIER, LOG, RECORDS, RUNS, SPELLINGS, VALIDITY } from "../store/tables.js";
import { VERSION } from "../store/versions.js";

const rows = storedRows(STORED);

/** A value such as 123 means other things elsewhere, so it is erased only where it is known to be the identifier. */
const isDistinctive = sql`(${matches(sql`identifier_value`, ".+@.+")} OR LENGTH(identifier_value) >= 10)`;

/** The identifier, and a distinctive value under every type that has it. */
export const sameValue = (type: string, value: string): Sql => sql`
  SELECT DISTINCT identifier_type, identifier_value
  FROM (
    ${unionAll([
      sql`SELECT * FROM ${oneIdentifier(type, value)} AS given`,
      ...[tableOf(SPELLINGS), tableOf(LOG)].map(
        (table) =>
          sql`SELECT identifier_type, identifier_value FROM ${table} WHERE identifier_value = ${text(value)} AND ${isDistinctive}`,
      ),
    ])}
  ) AS found`;

/** Adds `is_quarantined`. Such a member is shared: forgetting it would erase what strangers' rows said of them. */
const judgeMembers = (members: Sql): Sql => sql`
  (
    SELECT m.*, q.kind IS NOT NULL AS is_quarantined
    FROM ${members} AS m
    LEFT JOIN ${decided(STORED, "quarantine")} AS q ON ${sameColumns("q", "m", IDENTIFIER)}
  )`;

/** What the entity shares with others, and so keeps: quarantined members, and temporal identifiers that it has held. */
export const listSpared = (members: Sql, targets: Sql): Statement => ({
  name: "list spared identifiers",
  sql: sql`
    SELECT DISTINCT identifier_type, identifier_value
    FROM (
      SELECT identifier_type, identifier_value FROM ${judgeMembers(members)} AS judged WHERE is_quarantined
      UNION ALL
      SELECT identifier_type, identifier_value FROM ${tableOf(VALIDITY)} WHERE entity_id IN (SELECT entity_id FROM ${members})
    ) AS spared
    WHERE NOT ${isTarget(targets)}
    ORDER BY identifier_type, identifier_value`,
});

export const withMembers = (identifiers: Sql, members: Sql): Sql => sql`
  SELECT DISTINCT identifier_type, identifier_value
  FROM (${unionAll([identifiers, where(judgeMembers(members), sql`NOT is_quarantined`)].map((table) => sql`SELECT identifier_type, identifier_value FROM ${table} AS listed`))}) AS found`;

const SEPARATORS = "\"'<>,;:()[]{}=/?&|\\\n\r\t";
/** Words between spaces, so that eve@x.test is not found in steve@x.test. */
const spaced = (value: Sql): Sql =>
  sql`REPLACE(' ' || TRANSLATE(LOWER(${value}), ${text(SEPARATORS)}, ${text(" ".repeat(SEPARATORS.length))}) || ' ', '. ', ' ')`;

const holdsWord = (cell: Sql, needle: Sql): Sql =>
  sql`REPLACE(${spaced(cell)}, ${spaced(needle)}, '') <> ${spaced(cell)}`;
const holdsText = (cell: Sql, needle: Sql): Sql => sql`REPLACE(LOWER(${cell}), ${needle}, '') <> LOWER(${cell})`;

export const isNamedIn = (reason: string): Sql => holdsWord(text(reason), sql`identifier_value`);

/** A hash of each target, and of each stored text that holds one, so that neither comes back in a replay. */
export function forgetDecisions(
  targets: Sql,
  facts: readonly FactLayout[],
  salt: string,
  cleaning: Sql,
  runId: number,
): Sql {
  const cells = [
    sql`SELECT identifier_value AS cell, TRUE AS is_own FROM ${targets}`,
    // On the value's own rows, an id such as signup-eve@x.test is no look-alike.
    ...["event_id", "edge_id"].map((name) => sql`SELECT ${word(name)}, ${isTarget(targets)} FROM ${rows} AS r`),
    ...RECORD_TEXTS.map((name) => sql`SELECT ${word(name)}, FALSE FROM ${tableOf(RECORDS)}`),
    sql`SELECT reason, FALSE FROM ${tableOf(RUNS)}`,
    ...facts.flatMap((fact) =>
      textColumns(fact).map((column) => sql`SELECT ${cellText(column)}, FALSE FROM ${tableOf(storeOf(fact).table)}`),
    ),
  ];
  return sql`
    SELECT found.*
    FROM (
      SELECT ${decision("forget", runId, { identifier_type: sql`identifier_type`, cleaning, salted_hash: identifierHash(salt, sql`identifier_type`, sql`identifier_value`) })}
      FROM ${targets}
      UNION ALL
      SELECT DISTINCT ${decision("erased_text", runId, { salted_hash: textHash(salt, sql`cell`) })}
      FROM (
        ${unionAll(cells)}
      ) AS cells
      CROSS JOIN (SELECT LOWER(identifier_value) AS needle FROM ${targets} WHERE ${isDistinctive}) AS needles
      WHERE CASE WHEN ${holdsText(sql`cell`, sql`needle`)} THEN is_own OR ${holdsWord(sql`cell`, sql`needle`)} ELSE FALSE END
    ) AS found
    LEFT JOIN ${tableOf(DECISIONS)} AS earlier ON earlier.salted_hash = found.salted_hash
    WHERE earlier.kind IS NULL`;
}

export const isTarget = (targets: Sql): Sql =>
  sql`COALESCE(identifier_type || ':' || identifier_value IN (SELECT identifier_type || ':' || identifier_value FROM ${targets}), FALSE)`;

/** The stored rows of every edge that loses something, as a batch. An event's other parties must be seen to remain. */
export function forgettingBatch(targets: Sql, erasure: Erasure): Sql {
  const touched = anyOf([
    isIn("event_id", rowsCarrying(STORED, targets)),
    isErased(erasure, sql`event_id`),
    isErased(erasure, sql`edge_id`),
  ]);
  return sql`
    SELECT r.*, CASE WHEN ${isTarget(targets)} THEN 'forgotten' END AS problem
    FROM ${rowsOnEdges(STORED, where(bareRows(STORED), touched))} AS r`;
}

/** What is left of that batch. */
export function remainingRows(batch: Sql, erasure: Erasure): Sql {
  const others = words(ROW_COLUMNS.filter((name) => !["event_id", "edge_id", "edge_key"].includes(name)));
  return sql`
    SELECT kept.*, ${edgeKey} AS edge_key
    FROM (
      SELECT ${others}, ${disguised(erasure, sql`event_id`)} AS event_id, ${disguised(erasure, sql`edge_id`)} AS edge_id
      FROM ${batch}
      WHERE problem IS NULL
    ) AS kept`;
}

export const forgottenRecords = (batch: Sql, erasure: Erasure): Sql =>
  sql`SELECT DISTINCT ${words(VERSION)} FROM ${subquery(judgeRecords(tableOf(RECORDS), batch, erasure))} AS judged WHERE is_forgotten`;

/** The one change that is ever made to the log and the ledger. */
export const blankValues = (targets: Sql, erasure: Erasure): TableChange[] => [
  { table: LOG, edit: { column: "identifier_value", to: sql`NULL`, where: isTarget(targets) } },
  { table: RUNS, edit: { column: "reason", to: sql`NULL`, where: isErased(erasure, sql`reason`) } },
  {
    table: DECISIONS,
    edit: { column: "event_id", to: standIn(erasure, sql`event_id`), where: isErased(erasure, sql`event_id`) },
  },
];

export const forgetsIdentifier = (salt: string, type: string, value: string): Sql =>
  sql`salted_hash IN (${identifierHash(salt, text(type), text(value))}, ${textHash(salt, text(value))})`;
