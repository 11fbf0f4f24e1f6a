import type { Sql } from "../fragment.js";
import { anyOf, boolean, list, nothing, nullOf, sameByKey, sql, subquery, unionAll, word } from "../fragment.js";
import { anyRow, key } from "../functions.js";
import { where, withSteps } from "../relations.js";
import { mayRefuse } from "../settings.js";
import { cellsOf, columnsOf, noRows } from "../store/literals.js";
import { Tables } from "../store/overlay.js";
import { PROFILES } from "../store/profile-table.js";
import { edgeKey, having, isStanding, storedRows } from "../store/rows.js";
import { MAPPING, RECORDS, REFUSED, ROWS, SPELLINGS } from "../store/tables.js";
import { SOURCE_VERSIONS } from "../store/version-tables.js";
import { entityKey } from "./profiles.js";
import type { Attribution } from "./sign-ins.js";

// Which entities a run bears on. One that has only gained rows, or merged, builds on what it holds. One that may have
// lost something `is_redone`, from all its rows.

const selectEach = (tables: readonly Sql[], columns: Sql, filter = sql`TRUE`): Sql[] =>
  tables.map((table) => sql`SELECT ${columns} FROM ${table} AS part_rows WHERE ${filter}`);

const among = (column: string, selects: readonly Sql[]): Sql => sql`${word(column)} IN (${unionAll(selects)})`;

const isTrait = sql`kind = 'trait'`;

/** The rows that the run adds. Where an edge may be stored already, all the rows of those that gain a row or a trait. */
export function gainedRows(tables: Tables, hasStored: boolean): Sql | undefined {
  const added = tables.added(ROWS);
  const edges = [
    ...selectEach(added, sql`edge_key`),
    ...selectEach(hasStored ? tables.added(RECORDS) : [], edgeKey, isTrait),
  ];
  if (edges.length === 0) return undefined;
  return hasStored
    ? tables.read(ROWS, sql`${isStanding} AND ${among("edge_key", edges)}`)
    : subquery(unionAll(selectEach(added, sql`*`, isStanding)));
}

/** The records that may have stopped counting. A late delivery of a reused event id can replace another with no change to it. */
function lostRecords({ tables, reusesIds }: Attribution): Sql[] {
  const late = selectEach(reusesIds.length > 0 ? tables.added(RECORDS) : [], sql`probe_key`, sql`NOT is_latest`);
  return [...tables.removed(RECORDS), ...(late.length > 0 ? [tables.read(RECORDS, among("probe_key", late))] : [])];
}

/** SELECTs of the `identifier_id`s whose entities cannot build on what they hold. */
function disturbed(attribution: Attribution, gained: Sql | undefined, { hasErased, hasTraitTables }: Hazards): Sql[] {
  const { tables, policy } = attribution;
  const all = tables.beforeRemovals();
  const records = lostRecords(attribution);
  const edges = selectEach(records, edgeKey, isTrait);
  const versions = selectEach(tables.removed(SOURCE_VERSIONS), key(sql`payload_hash`));
  const rows = [
    ...tables.removed(ROWS),
    ...(edges.length > 0 ? [all.read(ROWS, among("edge_key", edges))] : []),
    ...(versions.length > 0 ? [all.read(ROWS, among("version_key", versions))] : []),
  ];
  // A trait in a table of traits may have waited for its identifier.
  const named = hasTraitTables
    ? selectEach(
        [...records, ...tables.added(RECORDS), ...tables.added(MAPPING)],
        sql`identifier_type, identifier_value`,
      )
    : [];
  const shared = [
    ...selectEach(mayRefuse(policy) ? [all.read(REFUSED)] : [], sql`weak_id`),
    ...selectEach(
      mayRefuse(policy) && hasErased ? [storedRows(tables, { rows: sql`lost_rank IS NOT NULL` })] : [],
      sql`identifier_id`,
    ),
  ];
  return [
    ...selectEach(
      [
        ...(rows.length > 0 ? [all.read(SPELLINGS, among("spelling_id", selectEach(rows, sql`spelling_id`)))] : []),
        ...(named.length > 0 ? [having(all, SPELLINGS, subquery(unionAll(named)))] : []),
        ...(gained && shared.length > 0 ? [where(gained, among("identifier_id", shared))] : []),
      ],
      sql`identifier_id`,
    ),
    ...["strong_id", "weak_id"].flatMap((end) => tables.changed(REFUSED, end)),
  ];
}

interface Hazards {
  readonly hasErased: boolean;
  readonly hasTraitTables: boolean;
}

/** The entities, former and new, that may have lost something. A change to a shared identifier reaches all who use it. */
export function disturbedEntities(
  attribution: Attribution,
  gained: Sql | undefined,
  hazards: Hazards,
): Sql | undefined {
  const ids = disturbed(attribution, gained, hazards);
  if (ids.length === 0) return undefined;
  const all = attribution.tables.beforeRemovals();
  const own = sql`SELECT identifier_id FROM disturbed`;
  const users = selectEach(
    mayRefuse(attribution.policy) ? [all.read(REFUSED)] : [],
    sql`strong_id`,
    among("weak_id", [own]),
  );
  const first = sql`SELECT identifier_id FROM ${subquery(noRows(SPELLINGS, ["identifier_id"]))} AS named_first`;
  return withSteps(
    [["disturbed", unionAll([first, ...ids])]],
    sql`SELECT DISTINCT entity_id FROM ${having(all, MAPPING, all.read(SPELLINGS, among("identifier_id", [own, ...users])))} AS m`,
  );
}

interface Touches {
  /** Each has an `entity_id`. */
  readonly gained: Sql | undefined;
  readonly disturbed: Sql | undefined;
  readonly facts: readonly Sql[];
  readonly moves: Sql | undefined;
  /** Whether no entity whose rows have changed may build on what it holds. */
  readonly redoesAll: boolean;
}

/** Each entity once, with `is_redone`, `is_measured` where its facts have changed, and the `heir_id` that it has merged into. */
export function touchedEntities({ gained, disturbed: shaken, facts, moves, redoesAll }: Touches): Sql | undefined {
  const mark = (entity: Sql, from: Sql, isRedone: Sql, isMeasured = false, heir = nullOf("text")): Sql => sql`
    SELECT ${entity} AS entity_id, ${isRedone} AS redoes, ${boolean(isMeasured)} AS measures, ${heir} AS heir
    FROM ${from} AS marked
    WHERE ${entity} IS NOT NULL`;
  const [own, always] = [sql`entity_id`, boolean(redoesAll)];
  const isTorn = sql`MIN(entity_id) OVER (PARTITION BY previous_entity_id) <> MAX(entity_id) OVER (PARTITION BY previous_entity_id)`;
  const isRedone = anyOf([
    always,
    sql`NOT (reason = 'repointed' AND retires)`,
    sql`COALESCE(${isTorn}, TRUE)`,
    ...(shaken ? [sql`is_shaken`] : []),
  ]);
  const leaving =
    moves &&
    sql`
      (
        SELECT entity_id, previous_entity_id, ${isRedone} AS is_unsound
        FROM ${moves} AS m
        ${shaken ? sql`LEFT JOIN (SELECT entity_id AS shaken_id, TRUE AS is_shaken FROM ${shaken} AS s) AS s ON shaken_id = previous_entity_id` : nothing}
        WHERE previous_entity_id IS NOT NULL
      )`;
  const marks = [
    ...(gained ? [mark(own, gained, always)] : []),
    ...(shaken ? [mark(own, shaken, sql`TRUE`)] : []),
    ...facts.map((versions) => mark(own, versions, sql`FALSE`, true)),
    ...(leaving
      ? [
          mark(own, leaving, sql`is_unsound`),
          mark(sql`previous_entity_id`, leaving, sql`is_unsound`, false, sql`marked.entity_id`),
        ]
      : []),
  ];
  if (marks.length === 0) return undefined;
  return sql`
    SELECT entity_id, ${entityKey} AS entity_key, ${anyRow(sql`redoes`)} AS is_redone, ${anyRow(sql`measures`)} AS is_measured, MIN(heir) AS heir_id
    FROM ${subquery(unionAll(marks))} AS marks
    GROUP BY entity_id`;
}

/** The stored rows of the entities in `touched`, and of those that have merged into them. */
export function formerProfiles(tables: Tables, touched: Sql): Sql {
  const columns = list(columnsOf(PROFILES).map((name) => sql`p.${word(name)}`));
  return sql`
    SELECT ${columns} FROM ${tables.read(PROFILES)} AS p JOIN ${touched} AS t ON ${sameByKey("t", "p", "entity_key", ["entity_id"])}
    UNION ALL
    SELECT ${columns}
    FROM ${tables.read(PROFILES, sql`heir_key IS NOT NULL`)} AS p
    JOIN ${touched} AS t ON t.entity_key = p.heir_key AND t.entity_id = p.content
    WHERE p.entity_id NOT IN (SELECT entity_id FROM ${touched} AS own)`;
}

/** The `former` rows that still hold, under the id of their entity now. */
export function keptProfiles(former: Sql, touched: Sql): Sql {
  const own = Object.fromEntries(columnsOf(PROFILES).map((name) => [name, sql`f.${word(name)}`]));
  return sql`
    (
      SELECT ${cellsOf(PROFILES, { ...own, entity_id: sql`CASE WHEN f.part = 'metric' THEN f.entity_id ELSE COALESCE(t.heir_id, f.entity_id) END` })}
      FROM ${former} AS f
      JOIN ${touched} AS t ON t.entity_id = f.entity_id
      WHERE NOT CASE WHEN f.part = 'metric' THEN t.is_measured ELSE t.is_redone END
    )`;
}
