import { integer, list, nullOf, type Sql, sameColumns, sql, subquery, unionAll, words } from "../fragment.js";
import { anyRow, countWhere, epochMicros } from "../functions.js";
import { firstPer, isIn, where } from "../relations.js";
import { linksOf } from "../resolve/contested.js";
import { withHeads } from "../resolve/strength.js";
import type { Policy } from "../settings.js";
import { tableOf } from "../store/literals.js";
import { STORED } from "../store/overlay.js";
import { bareRows } from "../store/rows.js";
import { IDENTIFIER, LINK, MAPPING, REFUSED, SPELLINGS } from "../store/tables.js";

// Whose rows they are on a shared identifier, such as a family's tablet.

export interface Attribution {
  readonly policy: Policy;
  /** Microseconds. */
  readonly window: bigint;
}

/** Narrows a profile to some entities, before it is worked out. */
export type EntityFilter = (entityId: Sql) => Sql;
export const everyone: EntityFilter = () => sql`TRUE`;

const link = words(LINK);

/** The identifiers that may be shared and may bring rows to an entity in scope: its own, and those that refused it. */
function candidates(scope: EntityFilter): Sql {
  const bereft = STORED.read(SPELLINGS, isIn("spelling_id", bareRows(STORED, sql`lost_rank IS NOT NULL`)));
  const inScope = sql`
    SELECT s.identifier_id
    FROM ${tableOf(SPELLINGS)} AS s
    JOIN ${where(tableOf(MAPPING), scope(sql`entity_id`))} AS m ON ${sameColumns("m", "s", IDENTIFIER)}`;
  return sql`
    SELECT identifier_id, ${anyRow(sql`is_refused`)} AS was_refused
    FROM (
      SELECT weak_id AS identifier_id, strong_id, TRUE AS is_refused FROM ${tableOf(REFUSED)}
      UNION ALL
      SELECT identifier_id, identifier_id, FALSE FROM ${bereft} AS s
    ) AS found
    WHERE ${scope === everyone ? sql`TRUE` : sql`identifier_id IN (${inScope}) OR strong_id IN (${inScope})`}
    GROUP BY identifier_id`;
}

/**
 * The tables `members`, of the links that carry a candidate, then `shared` and `sign_ins`. A link `is_orphan` where its
 * head has been forgotten. It is then a sign-in by nobody, so that her rows do not pass to whoever shared the device.
 */
function signIns(policy: Policy, scope: EntityFilter): Sql {
  const mapped = sql`
    (
      SELECT r.*, m.entity_id
      FROM ${linksOf(sql`candidates`, STORED)} AS r
      JOIN ${tableOf(MAPPING)} AS m ON ${sameColumns("m", "r", IDENTIFIER)}
    )`;
  const all = sql`
    (
      SELECT
        m.identifier_id, m.link_moment AS moment, m.head_type_rank, m.head_identifier_value, m.head_identifier_type,
        CASE WHEN NOT m.is_orphan OR h.identifier_id IS NULL THEN m.head_entity_id END AS entity_id
      FROM members AS m
      JOIN shared AS s ON s.identifier_id = m.identifier_id
      LEFT JOIN shared AS h ON h.identifier_id = m.head_id
      WHERE m.identifier_id <> m.head_id OR m.is_orphan
    )`;
  const order = sql`entity_id IS NULL, head_type_rank, head_identifier_value, head_identifier_type`;
  return sql`
    candidates AS ${subquery(candidates(scope))},
    members AS (
      SELECT
        h.*, MIN(moment) OVER (PARTITION BY ${link}) AS link_moment,
        COALESCE(MIN(lost_rank) OVER (PARTITION BY ${link}) < head_type_rank, FALSE) AS is_orphan
      FROM ${withHeads(mapped, policy, ["entity_id", "type_rank", "identifier_value", "identifier_type"])} AS h
    ),
    shared AS (
      SELECT m.identifier_id, m.entity_type, m.identifier_type, m.identifier_value
      FROM members AS m
      JOIN candidates AS c ON c.identifier_id = m.identifier_id
      GROUP BY m.identifier_id, m.entity_type, m.identifier_type, m.identifier_value, c.was_refused
      HAVING c.was_refused OR (${anyRow(sql`m.identifier_id = m.head_id AND m.is_orphan`)} AND ${anyRow(sql`m.identifier_id <> m.head_id`)})
    ),
    sign_ins AS (
      SELECT identifier_id, moment, entity_id, ROW_NUMBER() OVER (PARTITION BY identifier_id ORDER BY moment) AS turn
      FROM ${firstPer(all, { per: sql`identifier_id, moment`, order })} AS one_each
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
export function sharedVisits({ policy, window }: Attribution, scope: EntityFilter, named?: Sql): Sql {
  const blank = nullOf("text");
  const ofNamed = (rows: Sql): Sql => sql`
    SELECT DISTINCT ${list([blank, blank])}, s.entity_type, s.identifier_type, s.identifier_value, n.moment, s.identifier_id, 0
    FROM ${rows} AS n
    JOIN shared AS s ON ${sameColumns("s", "n", IDENTIFIER)}`;
  const timeline = unionAll([
    sql`SELECT ${link}, ${blank} AS identifier_type, ${blank} AS identifier_value, moment, head_id AS identifier_id, 0 AS signs_in FROM links WHERE is_shared AND NOT is_orphan`,
    ...(named ? [ofNamed(named)] : []),
    sql`SELECT ${list(Array.from({ length: SUBJECT.length - 1 }, () => blank))}, moment, identifier_id, 1 FROM sign_ins`,
  ]);
  const isNext = sql`earlier.turn IS NULL OR ${epochMicros(sql`later.moment`)} - ${epochMicros(sql`v.moment`)} <= ${integer(window)}`;
  return sql`
    WITH ${signIns(policy, scope)},
    links AS (
      SELECT DISTINCT m.source, m.edge_id, m.entity_type, m.link_moment AS moment, m.head_id, m.head_entity_id, m.is_orphan, s.identifier_id IS NOT NULL AS is_shared
      FROM members AS m
      LEFT JOIN shared AS s ON s.identifier_id = m.head_id
    ),
    swept AS (
      SELECT t.*, ${countWhere(sql`signs_in = 1`)} OVER (PARTITION BY identifier_id ORDER BY moment, signs_in ROWS UNBOUNDED PRECEDING) AS turn
      FROM ${subquery(timeline)} AS t
    )
    SELECT
      ${link}, ${blank} AS identifier_type, ${blank} AS identifier_value, moment,
      CASE WHEN NOT is_shared THEN head_entity_id END AS entity_id, 'own' AS attributed_by
    FROM links
    WHERE is_orphan OR NOT is_shared
    UNION ALL
    SELECT
      ${list(SUBJECT.map((name) => sql`v.${words([name])}`))},
      CASE WHEN ${isNext} THEN later.entity_id ELSE earlier.entity_id END, CASE WHEN ${isNext} THEN 'next' ELSE 'previous' END
    FROM swept AS v
    LEFT JOIN sign_ins AS earlier ON earlier.identifier_id = v.identifier_id AND earlier.turn = v.turn
    LEFT JOIN sign_ins AS later ON later.identifier_id = v.identifier_id AND later.turn = v.turn + 1
    WHERE v.signs_in = 0`;
}
