import { mappedRows } from "../derive/profiles.js";
import { allOf, anyOf, cast, type Sql, type Statement, sql, subquery, text } from "../fragment.js";
import { epochMicros } from "../functions.js";
import { firstPer } from "../relations.js";
import { autofilterHubs, unfiltered } from "../resolve/admit.js";
import { withNames } from "../resolve/hubs.js";
import { tableOf } from "../store/literals.js";
import { STORED } from "../store/overlay.js";
import { isEvent, isIdentifier, storedRows } from "../store/rows.js";
import { DECISIONS, ROWS, SPELLINGS } from "../store/tables.js";

// A graph has one stored row for each link and node that touch. Links are numbered below zero and nodes above, so a
// link of any width is a star. The numbers follow the text, so every warehouse breaks a tie alike.

interface Named {
  readonly type: string;
  readonly value: string;
}

const isNamed = ({ type, value }: Named): Sql => isIdentifier(type, value);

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

/** The identifiers of one entity. Those that an autofilter dropped are entities of their own, so they are left out. */
export const graphWithin = (entityId: string, from: Named, to: Named): Sql =>
  graph(
    mappedRows(sql`m.entity_id = ${text(entityId)} AND r.unlinked IS NULL`),
    sql`identifier_type, identifier_value`,
    isNamed(from),
    isNamed(to),
  );

/** Entities, and the links that would join them had they not been refused. In format 1 an autofilter marked no rows. */
export function graphBetween(entityType: string, fromId: string, toId: string, autofiltered: boolean): Sql {
  const refused = sql`r.edge_key IN (SELECT edge_key FROM ${tableOf(ROWS)} WHERE unlinked <> 'temporal')`;
  return graph(
    mappedRows(allOf([sql`r.entity_type = ${text(entityType)}`, ...(autofiltered ? [] : [refused])])),
    sql`entity_id`,
    sql`entity_id = ${text(fromId)}`,
    sql`entity_id = ${text(toId)}`,
  );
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
  rows: readonly (Named & { readonly source: string; readonly eventId: string })[],
): Statement => ({
  name: "find decisions",
  sql: sql`
    SELECT kind, identifier_type, identifier_value, source, event_id, neighbours, run_id
    FROM ${tableOf(DECISIONS)}
    WHERE COALESCE(entity_type, ${text(entityType)}) = ${text(entityType)} AND ${anyOf(
      rows.flatMap((row) => [isNamed(row), isEvent(row.source, row.eventId)]),
    )}
    ORDER BY run_id, kind`,
});

/** Those of `names` that an autofilter drops. */
export const filteredAmong = (entityType: string, names: readonly Named[], most: number): Sql =>
  withNames(
    subquery(autofilterHubs(unfiltered(storedRows(STORED)), most)),
    STORED.read(SPELLINGS, sql`entity_type = ${text(entityType)} AND ${anyOf(names.map(isNamed))}`),
  );
