import { integer, list, nullOf, type Sql, sameColumns, sql, subquery, unionAll, words } from "../fragment.js";
import { anyRow, countWhere, epochMicros } from "../functions.js";
import { firstPer, isIn, where } from "../relations.js";
import { linksOf } from "../resolve/contested.js";
import { withHeads } from "../resolve/strength.js";
import type { Policy } from "../settings.js";
import type { ReusedIds } from "../store/current.js";
import { Tables } from "../store/overlay.js";
import { bareRows } from "../store/rows.js";
import { IDENTIFIER, LINK, MAPPING, REFUSED, SPELLINGS } from "../store/tables.js";

// Whose rows they are on a shared identifier, such as a family's tablet.

export interface Attribution extends ReusedIds {
  readonly policy: Policy;
  /** Microseconds. */
  readonly window: bigint;
  /** The sources whose stamps say nothing of when their rows happened. */
  readonly vintages: readonly string[];
  readonly tables: Tables;
  /** Whether the records in `tables` have been through `currentRecords`. */
  readonly isSettled?: boolean;
}

/** Narrows a profile to some entities, before it is worked out. */
export type EntityFilter = (entityId: Sql) => Sql;
export const everyone: EntityFilter = () => sql`TRUE`;

const link = words(LINK);

/** The identifiers that may be shared and may bring rows to an entity in scope: its own, and those that refused it. */
function candidates(tables: Tables, scope: EntityFilter): Sql {
  const bereft = tables.read(SPELLINGS, isIn("spelling_id", bareRows(tables, sql`lost_rank IS NOT NULL`)));
  const inScope = sql`
    SELECT s.identifier_id
    FROM ${tables.read(SPELLINGS)} AS s
    JOIN ${where(tables.read(MAPPING), scope(sql`entity_id`))} AS m ON ${sameColumns("m", "s", IDENTIFIER)}`;
  return sql`
    SELECT identifier_id, ${anyRow(sql`is_refused`)} AS was_refused
    FROM (
      SELECT weak_id AS identifier_id, strong_id, TRUE AS is_refused FROM ${tables.read(REFUSED)}
      UNION ALL
      SELECT identifier_id, identifier_id, FALSE FROM ${bereft} AS s
    ) AS found
    WHERE ${scope === everyone ? sql`TRUE` : sql`identifier_id IN (${inScope}) OR strong_id IN (${inScope})`}
    GROUP BY identifier_id`;
}

/**
 * The tables `members`, of the links that carry a candidate, then `shared` and `sign_ins`. A link whose head has been
 * forgotten is a sign-in by nobody, so that her rows do not pass to whoever shared the device.
 */
function signIns({ policy, tables }: Attribution, scope: EntityFilter): Sql {
  const mapped = sql`
    (
      SELECT r.*, m.entity_id
      FROM ${linksOf(sql`candidates`, tables)} AS r
      JOIN ${tables.read(MAPPING)} AS m ON ${sameColumns("m", "r", IDENTIFIER)}
    )`;
  const all = sql`
    (
      SELECT m.identifier_id, l.moment, l.best_rank, m.source, m.event_id, m.edge_id, CASE WHEN NOT l.is_nobodys THEN l.head_entity_id END AS entity_id
      FROM members AS m
      JOIN shared AS s ON s.identifier_id = m.identifier_id
      JOIN links AS l ON ${sameColumns("l", "m", LINK)}
      WHERE m.best_rank < m.type_rank
    )`;
  const isBereftHead = sql`m.identifier_id = m.head_id AND m.best_rank < m.type_rank`;
  return sql`
    candidates AS ${subquery(candidates(tables, scope))},
    members AS (
      SELECT h.*, LEAST(head_type_rank, COALESCE(MIN(lost_rank) OVER (PARTITION BY ${link}), head_type_rank)) AS best_rank
      FROM ${withHeads(mapped, policy, ["entity_id", "type_rank"])} AS h
    ),
    shared AS (
      SELECT m.identifier_id, m.entity_type, m.identifier_type, m.identifier_value
      FROM members AS m
      JOIN candidates AS c ON c.identifier_id = m.identifier_id
      GROUP BY m.identifier_id, m.entity_type, m.identifier_type, m.identifier_value, c.was_refused
      HAVING ${anyRow(sql`m.head_type_rank < m.type_rank`)} AND (c.was_refused OR ${anyRow(sql`${isBereftHead} OR m.is_disowned`)})
    ),
    links AS (
      SELECT
        m.source, m.edge_id, m.entity_type, m.head_id, m.head_entity_id, m.best_rank, MIN(m.moment) AS moment,
        ${anyRow(sql`s.identifier_id IS NOT NULL`)} AS is_shared,
        ${anyRow(sql`m.identifier_id = m.head_id AND (m.is_disowned OR (s.identifier_id IS NOT NULL AND m.best_rank < m.type_rank))`)} AS is_nobodys
      FROM members AS m
      LEFT JOIN shared AS s ON s.identifier_id = m.head_id
      GROUP BY m.source, m.edge_id, m.entity_type, m.head_id, m.head_entity_id, m.best_rank
    ),
    sign_ins AS (
      SELECT identifier_id, moment, entity_id, ROW_NUMBER() OVER (PARTITION BY identifier_id ORDER BY moment) AS turn
      FROM ${firstPer(all, { per: sql`identifier_id, moment`, order: sql`best_rank, source, event_id, edge_id` })} AS one_each
    )`;
}

const SUBJECT = [...LINK, "identifier_type", "identifier_value", "moment"];

/**
 * The `entity_id` and `attributed_by` of each link that carries a shared identifier. Every other link lies within one
 * entity. It also gives them for each of `named`, an identifier at a `moment`, where that is shared; those have no edge.
 *
 *     09:00 ann   10:00      11:50   12:00 bob   20:00
 *     own         previous   next    own         previous
 *
 * A join on the time would pair every row of a kiosk with every sign-in. So each timeline is swept once, counting them.
 */
export function sharedVisits(attribution: Attribution, scope: EntityFilter, named?: Sql): Sql {
  const blank = nullOf("text");
  const ofNamed = (rows: Sql): Sql => sql`
    SELECT DISTINCT ${list([blank, blank])}, s.entity_type, s.identifier_type, s.identifier_value, n.moment, s.identifier_id, 0
    FROM ${rows} AS n
    JOIN shared AS s ON ${sameColumns("s", "n", IDENTIFIER)}`;
  const timeline = unionAll([
    sql`SELECT ${link}, ${blank} AS identifier_type, ${blank} AS identifier_value, moment, head_id AS identifier_id, 0 AS signs_in FROM links WHERE is_shared AND NOT is_nobodys`,
    ...(named ? [ofNamed(named)] : []),
    sql`SELECT ${list(Array.from({ length: SUBJECT.length - 1 }, () => blank))}, moment, identifier_id, 1 FROM sign_ins`,
  ]);
  const isNext = sql`earlier.turn IS NULL OR ${epochMicros(sql`later.moment`)} - ${epochMicros(sql`v.moment`)} <= ${integer(attribution.window)}`;
  return sql`
    WITH ${signIns(attribution, scope)},
    swept AS (
      SELECT t.*, ${countWhere(sql`signs_in = 1`)} OVER (PARTITION BY identifier_id ORDER BY moment, signs_in ROWS UNBOUNDED PRECEDING) AS turn
      FROM ${subquery(timeline)} AS t
    )
    SELECT
      ${link}, ${blank} AS identifier_type, ${blank} AS identifier_value, moment,
      CASE WHEN NOT is_nobodys THEN head_entity_id END AS entity_id, 'own' AS attributed_by
    FROM links
    WHERE is_nobodys OR NOT is_shared
    UNION ALL
    SELECT
      ${list(SUBJECT.map((name) => sql`v.${words([name])}`))},
      CASE WHEN ${isNext} THEN later.entity_id ELSE earlier.entity_id END, CASE WHEN ${isNext} THEN 'next' ELSE 'previous' END
    FROM swept AS v
    LEFT JOIN sign_ins AS earlier ON earlier.identifier_id = v.identifier_id AND earlier.turn = v.turn
    LEFT JOIN sign_ins AS later ON later.identifier_id = v.identifier_id AND later.turn = v.turn + 1
    WHERE v.signs_in = 0`;
}
