import {
  integer,
  nothing,
  nullOf,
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
import { countWhere, key, md5, packed } from "../functions.js";
import { tableOf } from "../store/literals.js";
import { IDENTIFIER, LOG, MAPPING } from "../store/tables.js";

// A change table has one row per identifier that gets a mapping row:
// the identifier, identifier_key, entity_id, entity_key, previous_entity_id, reason.

const identifier = words(IDENTIFIER);
const prefix = sql`CASE entity_type WHEN 'person' THEN 'per' WHEN 'group' THEN 'grp' ELSE entity_type END || '_'`;

/** Each component's smallest identifier, with the id that the formula gives it. */
export const founders = (members: Sql): Sql => sql`
  SELECT component, ${identifier}, ${prefix} || ${md5(sql`identifier_type || '-' || identifier_value`)} AS wanted_id
  FROM ${members} AS members
  WHERE TRUE
  QUALIFY ROW_NUMBER() OVER (PARTITION BY component ORDER BY identifier_type, identifier_value) = 1`;

/**
 * Gives each row of `founders` its id, or another where that one is in `taken` or wanted twice. The other is a hash of
 * text with no dash in it, so it can never be what the formula gives a later entity.
 */
export const mintIds = (taken: Sql, salt: number): Sql => sql`
  SELECT component, entity_id, ${key(sql`entity_id`)} AS entity_key
  FROM (
    SELECT
      f.component,
      CASE
        WHEN t.entity_id IS NULL AND ROW_NUMBER() OVER (PARTITION BY f.wanted_id ORDER BY ${identifier}) = 1 THEN f.wanted_id
        ELSE ${prefix} || ${md5(sql`${md5(packed(IDENTIFIER.map(word)))} || ${text(`#${salt}`)}`)}
      END AS entity_id
    FROM founders AS f
    LEFT JOIN (
      ${taken}
    ) AS t ON t.entity_id = f.wanted_id
  ) AS minted`;

/** The log remembers retired ids too. */
export const issuedInEpoch = (epoch: number): Sql => sql`
  SELECT DISTINCT entity_id
  FROM ${tableOf(LOG)}
  WHERE epoch = ${integer(epoch)} AND entity_key IN (SELECT ${key(sql`wanted_id`)} FROM founders)`;

/** Born, accreted and merged. Sizes and members are read only of the entities that merge. */
export const classifyBatch = (labelled: Sql, epoch: number, runId: number): Sql => sql`
  WITH priors AS (
    SELECT component, entity_id, entity_key, COUNT(*) OVER (PARTITION BY component) AS rivals
    FROM (SELECT DISTINCT component, entity_id, entity_key FROM ${labelled} WHERE entity_id IS NOT NULL) AS known
  ),
  merging AS (
    SELECT p.component, m.*
    FROM (
      SELECT * FROM ${tableOf(MAPPING)} WHERE entity_key IN (SELECT entity_key FROM priors WHERE rivals > 1)
    ) AS m
    JOIN priors AS p ON p.entity_id = m.entity_id AND p.rivals > 1
  ),
  survivors AS (
    SELECT component, entity_id, entity_key FROM priors WHERE rivals = 1
    UNION ALL
    SELECT component, entity_id, entity_key
    FROM merging
    GROUP BY component, entity_id, entity_key
    QUALIFY ROW_NUMBER() OVER (PARTITION BY component ORDER BY COUNT(*) DESC, entity_id) = 1
  ),
  founders AS (
    ${founders(sql`(SELECT l.* FROM ${labelled} AS l LEFT JOIN priors AS p ON p.component = l.component WHERE p.component IS NULL)`)}
  ),
  outcomes AS (
    SELECT component, entity_id, entity_key, 'accreted' AS reason FROM survivors
    UNION ALL
    SELECT component, entity_id, entity_key, 'born'
    FROM (
      ${mintIds(issuedInEpoch(epoch), runId)}
    ) AS newborn
  )
  SELECT ${identifier}, l.identifier_key, o.entity_id, o.entity_key, ${nullOf("text")} AS previous_entity_id, o.reason
  FROM ${labelled} AS l
  JOIN outcomes AS o ON o.component = l.component
  WHERE l.entity_id IS NULL
  UNION ALL
  SELECT ${identifier}, m.identifier_key, s.entity_id, s.entity_key, m.entity_id, 'repointed'
  FROM merging AS m
  JOIN survivors AS s ON s.component = m.component
  WHERE m.entity_id <> s.entity_id`;

const noIds = sql`SELECT ${nullOf("text")} AS entity_id`;

/** The ids to carry over: all the old ones, and those of them that a component has won. */
export interface Kept {
  readonly old: Sql;
  readonly won: Sql;
  /** Keeps a derived id apart from those that earlier runs derived. */
  readonly salt: number;
}

/** Every entity is born. `former` is the mapping being replaced, if there is one. An old id never goes to a stranger. */
export function classifyRebuild(labelled: Sql, former: Sql | undefined, kept: Kept | undefined): Sql {
  const unnamed =
    kept &&
    sql`(SELECT l.* FROM ${labelled} AS l LEFT JOIN ${kept.won} AS k ON k.component = l.component WHERE k.component IS NULL)`;
  const outcomes = kept
    ? unionAll([
        mintIds(sql`SELECT DISTINCT entity_id FROM ${kept.old} AS old_ids`, kept.salt),
        sql`SELECT component, entity_id, entity_key FROM ${kept.won}`,
      ])
    : mintIds(noIds, 0);
  return sql`
    WITH founders AS (
      ${founders(unnamed ?? labelled)}
    ),
    outcomes AS (
      ${outcomes}
    )
    SELECT
      l.entity_type, l.identifier_type, l.identifier_value, l.identifier_key, o.entity_id, o.entity_key,
      ${former ? sql`NULLIF(f.entity_id, o.entity_id)` : nullOf("text")} AS previous_entity_id, 'born' AS reason
    FROM ${labelled} AS l
    JOIN outcomes AS o ON o.component = l.component
    ${former ? sql`LEFT JOIN ${former} AS f ON ${sameColumns("f", "l", IDENTIFIER)}` : nothing}`;
}

/** It counts `hubs` too, which saves most runs the statement that names them. */
export const tallyChanges = (changes: Sql, nodes: Sql, hubs: Sql): Statement => ({
  name: "tally changes",
  sql: sql`
    SELECT
      COUNT(DISTINCT CASE WHEN reason = 'born' THEN entity_id END) AS born,
      ${countWhere(sql`reason = 'accreted'`)} AS accreted,
      COUNT(DISTINCT CASE WHEN reason = 'repointed' THEN previous_entity_id END) AS merged,
      ${countWhere(sql`reason = 'repointed'`)} AS repointed,
      COUNT(*) AS changed,
      (SELECT COUNT(*) FROM ${nodes} WHERE reobserved) AS reobserved,
      (SELECT COUNT(*) FROM ${subquery(hubs)} AS hubs) AS hubs_found
    FROM ${changes}`,
});

/** What replacing the `former` mapping does to the ids that consumers hold. */
export const compareWithFormer = (changes: Sql, former: Sql): Statement => ({
  name: "compare with the former mapping",
  sql: sql`
    SELECT
      COUNT(DISTINCT f.entity_id) AS former_ids,
      COUNT(DISTINCT CASE WHEN live.entity_id IS NULL THEN f.entity_id END) AS ids_retired,
      COUNT(c.previous_entity_id) AS identifiers_renumbered,
      ${countWhere(sql`c.entity_id IS NULL`)} AS identifiers_dropped
    FROM ${former} AS f
    LEFT JOIN ${changes} AS c ON ${sameColumns("c", "f", IDENTIFIER)}
    LEFT JOIN (SELECT DISTINCT entity_id FROM ${changes}) AS live ON live.entity_id = f.entity_id`,
});

/** The rows of a change table that leave an identifier with an entity. */
export const keptIdentifiers = (changes: Sql): Sql => sql`(SELECT * FROM ${changes} WHERE entity_id IS NOT NULL)`;
