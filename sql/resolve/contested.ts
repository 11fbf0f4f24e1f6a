import {
  anyOf,
  nothing,
  nullOf,
  type Sql,
  type Statement,
  sameByKey,
  sql,
  subquery,
  unionAll,
  words,
} from "../fragment.js";
import { anyRow, countWhere } from "../functions.js";
import { distinctOf, firstPer, isIn, where } from "../relations.js";
import type { Policy } from "../settings.js";
import { Tables } from "../store/overlay.js";
import { bareRows, rankOf, rowsOnEdges } from "../store/rows.js";
import { IDENTIFIER, LINK, MAPPING, SPELLINGS } from "../store/tables.js";
import { holdingsOf, isLimited } from "./limits.js";
import { membersOf } from "./scope.js";
import { strongestFirst, withHeads } from "./strength.js";

// Which identifiers the limits have to look at. A component that breaks no limit is accepted whole, even where its
// entities have refused pairs: entities that only grow go on refusing them.

const identifier = words(IDENTIFIER);
const NODE = [...IDENTIFIER, "identifier_key", "identifier_id", "entity_id", "entity_key"];

/** The members that stored links had, where a new head takes their pairs away. Only a link that grows can have one. */
export const outranked = (rows: Sql, policy: Policy): Sql => sql`
  (
    SELECT identifier_id
    FROM (
      SELECT
        identifier_id, arrives, ${anyRow(sql`NOT arrives AND identifier_id = head_id`, words(LINK))} AS keeps_head,
        ${countWhere(sql`NOT arrives`)} OVER (PARTITION BY ${words(LINK)}) AS earlier_rows
      FROM ${withHeads(where(rows, isIn("edge_key", where(rows, sql`arrives`))), policy)} AS h
    ) AS judged
    WHERE NOT arrives AND NOT keeps_head AND earlier_rows > 1
  )`;

export interface Contest {
  readonly tables: Tables;
  readonly policy: Policy;
  /** The ends of the decisions about pairs, if there are any. */
  readonly decided: Sql | undefined;
}

/** The components that would break a limit, and those with a `weakened_id`: an entity that holds one of `losers`. */
export function contestedComponents(labelled: Sql, { tables, policy, decided }: Contest, losers: Sql | undefined): Sql {
  const counts = anyOf([isLimited(policy), ...(decided ? [isIn("identifier_key", decided)] : [])]);
  const own = sql`SELECT component, node, ${identifier} FROM labelled WHERE NOT is_contracted AND ${counts}`;
  const joining = where(
    sql`labelled`,
    sql`is_contracted AND ${isIn("component", where(sql`labelled`, sql`component <> node`))}`,
  );
  const stored = sql`
    SELECT component, node, ${identifier}
    FROM ${subquery(membersOf(tables, distinctOf(joining, ["component", "node", "entity_id", "entity_key"]), sql`, e.component, e.node`))} AS whole
    WHERE ${counts}`;
  return sql`
    WITH labelled AS ${labelled},
    counting AS ${subquery(unionAll(tables.isEmpty(MAPPING) ? [own] : [own, stored]))}
    SELECT component, ${nullOf("text")} AS weakened_id
    FROM ${holdingsOf(sql`counting`, policy, decided)} AS holdings
    GROUP BY component, limit_key
    HAVING COUNT(*) > MAX(most) AND MIN(node) < MAX(node)
    ${losers ? sql`UNION ALL SELECT component, entity_id FROM labelled WHERE ${isIn("identifier_id", losers)}` : nothing}`;
}

/** The identifiers of some components, and of some further entities, with all the members of each known entity among them. */
export function openedIdentifiers(labelled: Sql, tables: Tables, components: Sql, entities?: Sql): Sql {
  const chosen = where(labelled, isIn("component", components));
  if (tables.isEmpty(MAPPING)) return sql`SELECT ${words(NODE)} FROM ${chosen} AS chosen`;
  const whole = [where(sql`chosen`, sql`is_contracted`), ...(entities ? [entities] : [])].map(
    (rows) => sql`SELECT entity_id, entity_key FROM ${rows} AS known`,
  );
  return sql`
    WITH chosen AS ${chosen},
    entities AS ${distinctOf(subquery(unionAll(whole)), ["entity_id", "entity_key"])},
    members AS ${subquery(membersOf(tables, sql`entities`))}
    SELECT ${words(NODE)} FROM chosen WHERE NOT is_contracted
    UNION ALL
    SELECT DISTINCT m.entity_type, m.identifier_type, m.identifier_value, m.identifier_key, s.identifier_id, m.entity_id, m.entity_key
    FROM members AS m
    JOIN ${tables.read(SPELLINGS, isIn("identifier_key", sql`members`))} AS s ON ${sameByKey("s", "m", "identifier_key", IDENTIFIER)}`;
}

export const openedWith = (opened: Sql, more: Sql): Sql =>
  unionAll([opened, subquery(more)].map((rows) => sql`SELECT ${words(NODE)} FROM ${rows} AS opened`));

/** The bare rows that carry one of `identifiers`, which has an `identifier_id`. */
export const rowsWith = (identifiers: Sql, tables: Tables): Sql =>
  bareRows(tables, isIn("spelling_id", tables.read(SPELLINGS, isIn("identifier_id", identifiers))));

/** All the stored rows of their links. */
export const linksOf = (identifiers: Sql, tables: Tables): Sql => rowsOnEdges(tables, rowsWith(identifiers, tables));

/** `labelled`, with the components of the opened identifiers as the limits have settled them. */
export function relabelled(labelled: Sql, placed: Sql): Sql {
  const columns = words([...NODE, "component"]);
  return sql`
    (
      SELECT ${columns}, is_contracted
      FROM ${labelled} AS l
      LEFT JOIN (SELECT identifier_id AS opened_id FROM ${placed} AS p) AS o ON o.opened_id = l.identifier_id
      WHERE o.opened_id IS NULL
      UNION ALL
      SELECT ${columns}, FALSE FROM ${placed} AS p
    )`;
}

/** The strongest of some identifiers, with its entity if it has one. */
export const nameStrongest = (identifiers: Sql, policy: Policy): Statement => ({
  name: "name the strongest identifier",
  sql: sql`
    SELECT identifier_type, identifier_value, entity_id
    FROM ${firstPer(sql`(SELECT i.*, ${rankOf(policy)} AS type_rank FROM ${identifiers} AS i)`, { order: strongestFirst })} AS strongest`,
});
