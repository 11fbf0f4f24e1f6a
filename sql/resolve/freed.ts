import { allOf, type Sql, sameByKey, sql } from "../fragment.js";
import { isIn, where } from "../relations.js";
import { Tables } from "../store/overlay.js";
import { IDENTIFIER, MAPPING, REFUSED, SPELLINGS } from "../store/tables.js";

// How far a change spreads along refused pairs.

/** The entity of each `identifier_id`. */
const withEntities = (identifiers: Sql, tables: Tables): Sql => sql`
  SELECT DISTINCT s.identifier_id, m.entity_id, m.entity_key
  FROM ${tables.read(MAPPING)} AS m
  JOIN ${tables.read(SPELLINGS, isIn("identifier_id", identifiers))} AS s ON ${sameByKey("s", "m", "identifier_key", IDENTIFIER)}`;

const bothWays = (tables: Tables): Sql => sql`
  (
    SELECT strong_id AS near_id, weak_id AS identifier_id FROM ${tables.read(REFUSED)} AS p
    UNION ALL
    SELECT weak_id, strong_id FROM ${tables.read(REFUSED)} AS p
  )`;

/**
 * The entities outside `placed` that had a pair refused by an entity which now comes apart or is weakened. That entity may
 * no longer hold, at the pair's turn, what made it refuse.
 */
export const freedEntities = (placed: Sql, contested: Sql, tables: Tables): Sql => sql`
  WITH placed AS ${placed},
  shaken AS (
    SELECT entity_id FROM placed WHERE entity_id IS NOT NULL GROUP BY entity_id HAVING MIN(component) < MAX(component)
    UNION ALL
    SELECT weakened_id FROM ${contested} WHERE weakened_id IS NOT NULL
  ),
  freed AS (
    SELECT r.identifier_id
    FROM ${bothWays(tables)} AS r
    JOIN ${where(sql`placed`, isIn("entity_id", sql`shaken`))} AS shaken_end ON shaken_end.identifier_id = r.near_id
    LEFT JOIN placed AS other_end ON other_end.identifier_id = r.identifier_id
    WHERE other_end.identifier_id IS NULL
  )
  ${withEntities(sql`freed`, tables)}`;

/** The ends of all refused pairs, with each one's entity as its `node`. Two that share a key are only opened together. */
export const refusedEnds = (tables: Tables): Sql =>
  sql`SELECT e.*, entity_key AS node FROM (${withEntities(bothWays(tables), tables)}) AS e`;

export const refusedPairs = (tables: Tables): Sql =>
  sql`SELECT strong_id AS low, weak_id AS high FROM ${tables.read(REFUSED)} AS p`;

/** The entities of `connected` that share a component with a `freed` one, but for those that are `open` already. */
export const allInReach = (connected: Sql, freed: Sql, open: readonly Sql[]): Sql => sql`
  WITH connected AS ${connected}
  SELECT DISTINCT entity_id, entity_key
  FROM connected
  WHERE ${allOf([
    isIn("component", where(sql`connected`, isIn("entity_id", freed))),
    ...open.map((rows) => sql`NOT ${isIn("entity_id", where(rows, sql`entity_id IS NOT NULL`))}`),
  ])}`;
