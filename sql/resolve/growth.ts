import { integer, nothing, nullOf, type Sql, type Statement, sameColumns, sql, subquery } from "../fragment.js";
import { anyRow, countWhere } from "../functions.js";
import { distinctOf, where } from "../relations.js";
import { Tables } from "../store/overlay.js";
import { IDENTIFIER } from "../store/tables.js";
import { membersOf } from "./scope.js";

// How far a run grows entities. `members` are all the identifiers of the entities that gain any, each with its
// `entity_id`, the `earlier_id` that it had if any, and `is_split` where it left an entity that goes on without it.

const member = sql`m.entity_type, m.identifier_type, m.identifier_value, m.identifier_key, m.entity_id`;

/** Where a run starts from empty tables, the moves are the whole mapping. */
export const membersOfRebuild = (moves: Sql, former: Sql | undefined): Sql => sql`
  (
    SELECT ${member}, ${former ? sql`f.entity_id` : nullOf("text")} AS earlier_id, FALSE AS is_split
    FROM ${moves} AS m
    ${former ? sql`LEFT JOIN ${former} AS f ON ${sameColumns("f", "m", IDENTIFIER)}` : nothing}
  )`;

/** `tables` has the mapping moved. */
export const membersOfGainers = (moves: Sql, tables: Tables): Sql => sql`
  (
    SELECT
      ${member}, CASE WHEN v.reason IS NULL THEN m.entity_id ELSE v.previous_entity_id END AS earlier_id,
      COALESCE(v.reason = 'split', FALSE) AS is_split
    FROM ${subquery(membersOf(tables, distinctOf(where(moves, sql`entity_id IS NOT NULL`), ["entity_id", "entity_key"])))} AS m
    LEFT JOIN ${moves} AS v ON ${sameColumns("v", "m", IDENTIFIER)}
  )`;

/**
 * Each entity with `fused`, the earlier entities that it joins, and `grown_to`, its size unless it is just what one
 * earlier entity had. A device that changes hands joins nobody. A rebuild logs no such moves, so there an earlier
 * entity goes where most of its identifiers go.
 */
export function growthOf(members: Sql, isRebuild: boolean): Sql {
  const joins = isRebuild ? sql`2 * held > SUM(held) OVER (PARTITION BY earlier_id)` : sql`NOT was_split`;
  return sql`
    (
      SELECT
        entity_id, ${countWhere(sql`joins`)} AS fused,
        CASE WHEN COUNT(*) > 1 OR COUNT(earlier_id) = 0 THEN SUM(held) ELSE 0 END AS grown_to
      FROM (
        SELECT entity_id, earlier_id, held, earlier_id IS NOT NULL AND ${joins} AS joins
        FROM (
          SELECT entity_id, earlier_id, COUNT(*) AS held, ${anyRow(sql`is_split`)} AS was_split
          FROM ${members} AS members
          GROUP BY entity_id, earlier_id
        ) AS shares
      ) AS judged
      GROUP BY entity_id
    )`;
}

export const measureGrowth = (growth: Sql): Statement => ({
  name: "measure growth",
  sql: sql`
    SELECT MAX(fused) AS fused, MAX(grown_to) AS entity_size, SUM(GREATEST(fused - 1, 0)) AS merged
    FROM ${growth} AS growth`,
});

/** Tests of `growthOf`, for the entities that take a run past each threshold. */
export const IS_PAST = {
  fused: (most: number): Sql => sql`fused > ${integer(most)}`,
  entity_size: (most: number): Sql => sql`grown_to > ${integer(most)}`,
  merged: (): Sql => sql`fused > 1`,
};
