import { addressesIn, mayHoldAddress, plainAddress } from "../clean/addresses.js";
import type { Erasure } from "../clean/erasure.js";
import { claimsOn, keyHash, standIn, underLenses } from "../clean/erasure.js";
import { piecesOf } from "../clean/mentions.js";
import { searchedCells } from "../derive/erase-facts.js";
import type { TableDefinition } from "../dialect.js";
import type { Sql } from "../fragment.js";
import { anyOf, integer, sameColumns, sql, subquery, text, unionAll, word, words } from "../fragment.js";
import { lower } from "../functions.js";
import { storedAsBatch } from "../read/batch.js";
import { RECORD_TEXTS } from "../read/erase-records.js";
import { isIn, where } from "../relations.js";
import { bySlot, crossSlots } from "../slots.js";
import type { TableChange } from "../store/change.js";
import { ENDS } from "../store/decisions.js";
import type { FactLayout } from "../store/facts.js";
import { storeOf } from "../store/facts.js";
import { RUNS } from "../store/ledger-tables.js";
import { tableOf } from "../store/literals.js";
import { STORED, Tables } from "../store/overlay.js";
import { everyBareRow, withSpellings } from "../store/rows.js";
import { LOG, RECORDS, SPELLINGS, TYPE_AND_VALUE } from "../store/tables.js";
import { VERSION } from "../store/versions.js";
import { targetsIn } from "./subjects.js";

// Where a forget looks among the stored rows, and what it does to the log and the ledger.

export function isTarget(targets: Sql, end = ""): Sql {
  const named = (prefix: string) =>
    sql`${word(`${prefix}identifier_type`)} || ':' || ${word(`${prefix}identifier_value`)}`;
  return sql`COALESCE(${named(end)} IN (SELECT ${named("")} FROM ${targets} AS t), FALSE)`;
}

/** Of a decision, which would keep the value. */
export const namesTarget = (targets: Sql): Sql => anyOf(ENDS.map((end) => isTarget(targets, end)));

/** The rows of every edge that may lose something, the withdrawn ones too, as a batch. An event's other parties must be seen to remain. */
export function rowsAtStake(claimed: Sql): Sql {
  const atStake = anyOf([
    isIn("event_id", everyBareRow(STORED, isIn("spelling_id", claimed))),
    ...["event_id", "edge_id"].map((id) => mayHoldAddress(word(id))),
  ]);
  return storedAsBatch(
    withSpellings(STORED, everyBareRow(STORED, isIn("edge_key", where(everyBareRow(STORED), atStake)))),
  );
}

/** All the scrubbed rows of the edges that change. */
export const changedEdges = (scrubbed: Sql): Sql =>
  where(scrubbed, isIn("old_edge_key", where(scrubbed, sql`is_scrubbed`)));

/** The events among `rows` that get a stand-in, as `renamedSplits` takes them. */
export const disguisedEvents = (salt: string, rows: Sql, ids: Sql): Sql => sql`
  (
    SELECT DISTINCT source, event_id AS old_id, source AS new_source, ${standIn(salt, sql`event_id`)} AS new_id
    FROM ${rows} AS r
    WHERE ${keyHash(salt, "event_id")} IN (SELECT salted_hash FROM ${ids} AS i)
  )`;

/** `pinning` is the erasure, where it may name single records. */
export function recordsAtStake(rows: Sql, subjects: Sql, pinning: Erasure | undefined): Sql {
  const ends = [sql`identifier_value`, sql`other_identifier_value`];
  const atStake = anyOf([
    isIn("event_id", rows),
    sql`kind = 'rejected'`,
    ...(pinning
      ? [
          sql`${keyHash(pinning.salt, "payload_hash")} IN (SELECT salted_hash FROM ${pinning.decided} AS d WHERE kind = 'own_record')`,
        ]
      : []),
    ...ends.map((value) => sql`${value} IN (SELECT identifier_value FROM ${subjects})`),
    ...[...ends, ...RECORD_TEXTS.map(word)].map(mayHoldAddress),
  ]);
  return sql`SELECT * FROM ${tableOf(RECORDS)} WHERE ${atStake}`;
}

/** Stores the versions that have lost something in place of what they were. */
export const replaceVersions = (table: TableDefinition, scrubbed: Sql): TableChange => ({
  table,
  remove: { rows: scrubbed, on: ["probe_key", ...VERSION] },
  add: { rows: scrubbed },
});

const matchingTarget = (seen: Sql, subjects: Sql): Sql => sql`
  ${seen} AS seen
  JOIN (SELECT ${lower(sql`identifier_type`)} AS target_type, identifier_value AS target_value FROM ${targetsIn(subjects)} AS s) AS t
    ON target_type = lens_type AND target_value = lens_value`;

/** The identifiers that go. The log also has them as earlier epochs cleaned them, and under types since renamed. */
export function erasedIdentifiers(erasure: Erasure, claimed: Sql, subjects: Sql): Sql {
  const former = sql`
    SELECT DISTINCT l.identifier_type, l.identifier_value, l.identifier_value AS raw_value
    FROM ${tableOf(LOG)} AS l
    LEFT JOIN ${tableOf(SPELLINGS)} AS s ON ${sameColumns("s", "l", TYPE_AND_VALUE)}
    WHERE s.spelling_id IS NULL AND l.identifier_value IS NOT NULL`;
  const columns = words(TYPE_AND_VALUE);
  return sql`
    WITH former AS ${subquery(former)}
    ${unionAll([
      sql`SELECT ${columns} FROM ${claimed} WHERE is_forgotten`,
      sql`SELECT ${columns} FROM ${subquery(claimsOn(erasure, sql`former`, TYPE_AND_VALUE))} AS c WHERE is_forgotten`,
      sql`
        SELECT ${columns}
        FROM ${matchingTarget(underLenses(erasure, sql`former`), subjects)}
        WHERE ${lower(sql`identifier_type`)} = lens_type OR identifier_type NOT IN (SELECT DISTINCT identifier_type FROM ${tableOf(SPELLINGS)})`,
    ])}`;
}

/** The `label`s of the `cell`s that hold a forgotten value, whoever's they are. */
export function labelsNaming(erasure: Erasure, cells: Sql, subjects: Sql): Sql {
  const addresses = sql`SELECT ${plainAddress(sql`identifier_value`)} FROM ${targetsIn(subjects)} AS s`;
  return sql`
    WITH labelled AS (SELECT DISTINCT label, cell FROM ${cells} AS all_cells WHERE cell <> '')
    SELECT DISTINCT label
    FROM (
      SELECT label FROM ${matchingTarget(piecesOf(erasure, sql`labelled`, ["label"]), subjects)}
      UNION ALL
      SELECT label FROM ${subquery(addressesIn(sql`labelled`, ["label"], sql`cell`))} AS a WHERE ${plainAddress(sql`written`)} IN (${addresses})
    ) AS found`;
}

/** The ledger's reasons, and that of the run at hand, each labelled with its run. */
export const reasonCells = (runId: number, reason: string | undefined): Sql => sql`
  (
    SELECT run_id AS label, reason AS cell FROM ${tableOf(RUNS)}
    UNION ALL
    SELECT ${integer(runId)}, ${text(reason ?? null)}
  )`;

/** Every stored text, labelled with its column as a user knows it. */
export function storedCells(tables: Tables, facts: readonly FactLayout[]): Sql {
  const records = tables.read(RECORDS);
  const ofFacts = facts.flatMap((layout) => {
    const cells = searchedCells(layout, []);
    const labels = cells.map(({ column }) => sql`${text(`${layout.name}.${column.name}`)} AS label`);
    return cells.length > 0
      ? sql`SELECT label, ${bySlot(cells.map((cell) => cell.text))} FROM ${tables.read(storeOf(layout).table)} AS f ${crossSlots(labels)}`
      : [];
  });
  return subquery(
    unionAll([
      sql`SELECT 'identifiers of type ' || identifier_type AS label, identifier_value AS cell FROM ${tables.read(SPELLINGS)} AS s`,
      sql`SELECT source || '.event_id', event_id FROM ${everyBareRow(tables)} AS r`,
      sql`SELECT source || '.' || name, content FROM ${records} AS x WHERE kind IN ('trait', 'rejected')`,
      sql`SELECT source || '.event_name', name FROM ${records} AS x WHERE kind = 'event'`,
      ...ofFacts,
    ]),
  );
}

/** The one change that is ever made to the log and the ledger. */
export const blankValues = (identifiers: Sql, runs: Sql): TableChange[] => [
  { table: LOG, edit: { column: "identifier_value", to: sql`NULL`, where: isTarget(identifiers) } },
  { table: RUNS, edit: { column: "reason", to: sql`NULL`, where: sql`run_id IN (SELECT label FROM ${runs})` } },
];
