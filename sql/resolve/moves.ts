import {
  integer,
  list,
  nullOf,
  type Sql,
  type Statement,
  sameColumns,
  sql,
  subquery,
  text,
  word,
} from "../fragment.js";
import { countWhere } from "../functions.js";
import { countOf, distinctOf, firstPer, where } from "../relations.js";
import type { Policy } from "../settings.js";
import type { TableChange } from "../store/change.js";
import { rankOf } from "../store/rows.js";
import { IDENTIFIER, MAPPING } from "../store/tables.js";

// What a table of moves does to the mapping, and what it amounts to.

const wasMapped = sql`reason IN ('repointed', 'split', 'removed')`;

export const moveMapping = (moves: Sql, counts: { added: number; removed: number }): TableChange => ({
  table: MAPPING,
  remove: { rows: where(moves, wasMapped), on: ["identifier_key", ...IDENTIFIER], count: counts.removed },
  add: { rows: where(moves, sql`entity_id IS NOT NULL`), count: counts.added },
});

/** The mapping rows of the `nodes` once they have moved. */
export const mappingOf = (nodes: Sql, moves: Sql): Sql => sql`
  (
    SELECT
      n.entity_type, n.identifier_type, n.identifier_value, n.identifier_key,
      COALESCE(m.entity_id, n.entity_id) AS entity_id, COALESCE(m.entity_key, n.entity_key) AS entity_key
    FROM ${nodes} AS n
    LEFT JOIN ${moves} AS m ON ${sameColumns("m", "n", IDENTIFIER)}
  )`;

/** The losers of the largest merge, and its survivor. */
const mostFused = (moves: Sql): Sql => sql`
  (
    SELECT MAX(losers) + 1
    FROM (SELECT COUNT(DISTINCT previous_entity_id) AS losers FROM ${moves} WHERE reason = 'repointed' GROUP BY entity_id) AS merges
  )`;

/** It counts `hubs` and finds the largest merge too, which saves most runs the statements that look into them. */
export function tallyMoves(moves: Sql, nodes: Sql, hubs: Sql | undefined): Statement {
  const entities = (column: Sql, test: Sql): Sql => sql`COUNT(DISTINCT CASE WHEN ${test} THEN ${column} END)`;
  return {
    name: "tally moves",
    sql: sql`
      SELECT
        COUNT(*) AS moved,
        COUNT(entity_id) AS mapped,
        ${countWhere(wasMapped)} AS unmapped,
        ${entities(sql`entity_id`, sql`reason = 'born'`)} AS born,
        ${entities(sql`entity_id`, sql`reason = 'split'`)} AS split_off,
        ${entities(sql`entity_id`, sql`is_new`)} AS started,
        ${entities(sql`previous_entity_id`, sql`reason = 'repointed'`)} AS merged,
        ${entities(sql`previous_entity_id`, sql`retires`)} AS retired,
        ${list(["accreted", "repointed", "removed"].map((reason) => sql`${countWhere(sql`reason = ${text(reason)}`)} AS ${word(reason)}`))},
        ${countOf(where(nodes, sql`reobserved`))} AS reobserved,
        ${mostFused(moves)} AS fused,
        ${hubs ? countOf(hubs) : sql`0`} AS hubs_found
      FROM ${moves}`,
  };
}

/** What replacing a mapping does to the ids that consumers hold. `former` is that mapping, `asSpelt`, under today's cleaning. */
export const compareWithFormer = (moves: Sql, former: Sql, asSpelt: Sql): Statement => ({
  name: "compare with the former mapping",
  sql: sql`
    SELECT
      COUNT(DISTINCT f.entity_id) AS former_ids,
      COUNT(DISTINCT CASE WHEN live.entity_id IS NULL THEN f.entity_id END) AS ids_retired,
      ${countOf(where(moves, sql`previous_entity_id IS NOT NULL`))} AS identifiers_renumbered,
      ${former === asSpelt ? countWhere(sql`m.entity_id IS NULL`) : countOf(subquery(droppedFrom(former, moves)))} AS identifiers_dropped,
      ${countWhere(sql`m.entity_id IS NULL`)} AS unspelt
    FROM ${asSpelt} AS f
    LEFT JOIN ${moves} AS m ON ${sameColumns("m", "f", IDENTIFIER)}
    LEFT JOIN ${distinctOf(moves, ["entity_id"])} AS live ON live.entity_id = f.entity_id`,
});

/** The identifiers of the `former` mapping that a rebuild leaves out, as `logRows` takes them. */
export const droppedFrom = (former: Sql, moves: Sql): Sql => sql`
  SELECT
    f.entity_type, f.identifier_type, f.identifier_value, ${nullOf("text")} AS entity_id, ${nullOf("integer")} AS entity_key,
    f.entity_id AS previous_entity_id, 'removed' AS reason
  FROM ${former} AS f
  LEFT JOIN ${moves} AS m ON ${sameColumns("m", "f", IDENTIFIER)}
  WHERE m.entity_id IS NULL`;

/** The entities that the reopened ones are left as, each with its strongest identifier, or its smallest. */
export function listParts(reopened: Sql, moves: Sql, policy: Policy, limit: number): Statement {
  const placed = sql`
    SELECT placed.*, ${rankOf(policy)} AS type_rank, COUNT(*) OVER (PARTITION BY former_id, entity_id) AS identifiers
    FROM (
      SELECT r.identifier_type, r.identifier_value, r.entity_id AS former_id, COALESCE(m.entity_id, r.entity_id) AS entity_id
      FROM ${reopened} AS r
      LEFT JOIN ${moves} AS m ON ${sameColumns("m", "r", IDENTIFIER)}
      WHERE COALESCE(m.reason, '') <> 'removed'
    ) AS placed`;
  return {
    name: "list parts",
    sql: sql`
      SELECT *
      FROM ${firstPer(subquery(placed), { per: sql`former_id, entity_id`, order: sql`type_rank, identifier_type, identifier_value` })} AS parts
      ORDER BY former_id, identifiers DESC, identifier_type, identifier_value
      LIMIT ${integer(limit)}`,
  };
}
