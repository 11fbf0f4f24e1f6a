import {
  anyOf,
  cast,
  type Sql,
  type Statement,
  sameColumns,
  sql,
  subquery,
  text,
  unionAll,
  words,
} from "../fragment.js";
import { epochMicros } from "../functions.js";
import { firstPer, isIn } from "../relations.js";
import { autofilterHubs, unfiltered } from "../resolve/admit.js";
import { rowsWith } from "../resolve/contested.js";
import { decidedEnds, mergeRows } from "../resolve/decided.js";
import { withNames } from "../resolve/hubs.js";
import { holdingsOf } from "../resolve/limits.js";
import { refusedMatches, rowsBehind } from "../resolve/match-links.js";
import { refusedMembers, sharedIdentifiers } from "../resolve/refusals.js";
import { membersOf, spellingIdsOf } from "../resolve/scope.js";
import { mayRefuse, type Policy } from "../settings.js";
import { isAboutPair } from "../store/decisions.js";
import { tableOf } from "../store/literals.js";
import { MATCHED } from "../store/match-tables.js";
import { STORED, Tables } from "../store/overlay.js";
import { bareRows, type Identifier, isEvent, isIdentifier, storedRows } from "../store/rows.js";
import { DECISIONS, IDENTIFIER, LINK, MAPPING, REFUSED, SPELLINGS } from "../store/tables.js";

// A graph has one stored row for each link and node that touch. Links are numbered below zero and nodes above, so a
// link of any width is a star. The numbers follow the text, so every warehouse breaks a tie alike.

const isNamed = ({ type, value }: Identifier): Sql => isIdentifier(type, value);

function graph(rows: Sql, node: Sql, isStart: Sql, isEnd: Sql): Sql {
  const touching = firstPer(subquery(rows), {
    per: sql`source, edge_id, ${node}`,
    order: sql`COALESCE(unlinked, ''), identifier_type, identifier_value, event_id, occurred_at NULLS LAST`,
  });
  return sql`
    SELECT
      -DENSE_RANK() OVER (ORDER BY source, edge_id) AS low, DENSE_RANK() OVER (ORDER BY ${node}) AS high,
      CASE WHEN ${isStart} THEN 0 WHEN ${isEnd} THEN 1 END AS side,
      source, edge_id, event_id, identifier_type, identifier_value, occurred_at, unlinked
    FROM (SELECT t.*, COUNT(*) OVER (PARTITION BY source, edge_id) AS nodes FROM ${touching} AS t) AS sized
    WHERE nodes > 1`;
}

export interface Resolved {
  readonly tables: Tables;
  readonly policy: Policy;
}

const TOUCHING = words([...IDENTIFIER, "source", "edge_id", "event_id", "occurred_at", "unlinked"]);

const unionOfRows = (parts: readonly Sql[]): Sql =>
  subquery(unionAll(parts.map((rows) => sql`SELECT ${TOUCHING} FROM ${rows} AS touching`)));

/** The rows that make pairs within their own entity: not the refused ones, and also those of merges and of the `members`' matches. */
function joiningRows({ tables, policy }: Resolved, members: Sql): Sql {
  const stored = storedRows(tables, { rows: sql`unlinked IS NULL` });
  const accepted = sql`
    (
      SELECT r.*
      FROM ${stored} AS r
      LEFT JOIN ${refusedMembers(tables, policy)} AS x ON ${sameColumns("x", "r", [...LINK, "identifier_id"])}
      WHERE x.identifier_id IS NULL
    )`;
  const pairs = tables.read(
    MATCHED,
    sql`low_id IN (SELECT identifier_id FROM ${subquery(spellingIdsOf(members, tables))} AS s)`,
  );
  return unionOfRows([
    mayRefuse(policy) ? accepted : stored,
    ...(policy.hasPairDecisions ? [mergeRows(subquery(decidedEnds(tables)))] : []),
    ...(tables.isEmpty(MATCHED) ? [] : [rowsBehind(pairs, policy, tables)]),
  ]);
}

/** The identifiers of one entity. Those that an autofilter dropped are entities of their own, so they are left out. */
export function graphWithin(entityId: string, from: Identifier, to: Identifier, resolved: Resolved): Sql {
  const members = resolved.tables.read(MAPPING, sql`entity_id = ${text(entityId)}`);
  return graph(
    sql`SELECT r.* FROM ${joiningRows(resolved, members)} AS r JOIN ${members} AS m ON ${sameColumns("m", "r", IDENTIFIER)}`,
    sql`identifier_type, identifier_value`,
    isNamed(from),
    isNamed(to),
  );
}

/** Entities, and the links that would join them had they not been refused. In format 1 an autofilter marked no rows. */
export function graphBetween(
  entityType: string,
  fromId: string,
  toId: string,
  { tables, policy }: Resolved,
  autofiltered: boolean,
): Sql {
  const refused = anyOf([
    isIn("edge_key", bareRows(tables, sql`unlinked <> 'temporal'`)),
    ...(tables.isEmpty(REFUSED) ? [] : [isIn("edge_key", rowsWith(sharedIdentifiers(tables), tables))]),
  ]);
  const rows = unionOfRows([
    storedRows(tables, autofiltered ? {} : { rows: refused }),
    ...(tables.isEmpty(REFUSED) || tables.isEmpty(MATCHED) ? [] : [rowsBehind(refusedMatches(tables), policy, tables)]),
  ]);
  return graph(
    sql`
      SELECT r.*, m.entity_id
      FROM ${rows} AS r
      JOIN ${tables.read(MAPPING, sql`entity_type = ${text(entityType)}`)} AS m ON ${sameColumns("m", "r", IDENTIFIER)}`,
    sql`entity_id`,
    sql`entity_id = ${text(fromId)}`,
    sql`entity_id = ${text(toId)}`,
  );
}

/** For the entity of each of `names`, how many values it holds under each limit. */
export function countHoldings(
  entityType: string,
  names: readonly Identifier[],
  { tables, policy }: Resolved,
): Statement {
  const decided = policy.hasPairDecisions ? subquery(decidedEnds(tables)) : undefined;
  const named = tables.read(MAPPING, sql`entity_type = ${text(entityType)} AND ${anyOf(names.map(isNamed))}`);
  const members = membersOf(tables, named, sql`, e.identifier_type || ':' || e.identifier_value AS asked`);
  return {
    name: "count limited values",
    sql: sql`
      WITH members AS ${subquery(members)}
      SELECT asked, limit_key, MAX(most) AS most, COUNT(*) AS held, MIN(identifier_type || ':' || identifier_value) AS example
      FROM ${holdingsOf(sql`members`, policy, decided)} AS holdings
      GROUP BY asked, limit_key
      ORDER BY limit_key`,
  };
}

export const edgesOf = (table: Sql): Sql => sql`SELECT low, high, ${cast(sql`1`, "integer")} AS span FROM ${table}`;
export const endsOf = (table: Sql): Sql => sql`SELECT DISTINCT side, high AS node FROM ${table} WHERE side IS NOT NULL`;

export const readPath = (table: Sql, path: Sql): Statement => ({
  name: "read path",
  sql: sql`
    SELECT
      g.low, g.high, g.side, g.source, g.edge_id, g.event_id, g.identifier_type, g.identifier_value, g.unlinked,
      ${epochMicros(sql`g.occurred_at`)} AS occurred_at
    FROM (
      ${path}
    ) AS p
    JOIN ${table} AS g ON g.low = p.low AND g.high = p.high`,
});

/** The decisions that bear on any of these rows. */
export const findDecisions = (
  entityType: string,
  rows: readonly (Identifier & { readonly source: string; readonly eventId: string })[],
): Statement => ({
  name: "find decisions",
  sql: sql`
    SELECT kind, identifier_type, identifier_value, source, event_id, neighbours, run_id
    FROM ${tableOf(DECISIONS)}
    WHERE NOT (${isAboutPair}) AND COALESCE(entity_type, ${text(entityType)}) = ${text(entityType)} AND ${anyOf(
      rows.flatMap((row) => [isNamed(row), isEvent(row.source, row.eventId)]),
    )}
    ORDER BY run_id, kind`,
});

/** Those of `names` that an autofilter drops. */
export const filteredAmong = (entityType: string, names: readonly Identifier[], most: number): Sql =>
  withNames(
    subquery(autofilterHubs(unfiltered(storedRows(STORED)), most)),
    STORED.read(SPELLINGS, sql`entity_type = ${text(entityType)} AND ${anyOf(names.map(isNamed))}`),
  );
