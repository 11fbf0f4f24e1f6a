import { STAND_IN, standIn } from "../clean/erasure.js";
import type { Sql } from "../fragment.js";
import { anyOf, sql, subquery, text, unionAll, word } from "../fragment.js";
import { columnsWith, isIn } from "../relations.js";
import { columnsOf } from "../store/literals.js";
import { Tables } from "../store/overlay.js";
import { edgeKey } from "../store/rows.js";
import { DECISIONS, ROWS } from "../store/tables.js";

// After a lift, ids that had stand-ins come back, and what is stored under the stand-ins must follow them.

/** Whether a row or a decision has a stand-in for this id. */
const hasStandIn = (id: string): Sql => sql`${word(id)} LIKE ${text(`${STAND_IN}%`)}`;

export const storedStandIns = (tables: Tables): Sql =>
  subquery(
    unionAll([
      ...["event_id", "edge_id"].map(
        (id) => sql`SELECT source, ${word(id)} AS old_id FROM ${tables.read(ROWS, hasStandIn(id))} AS r`,
      ),
      sql`SELECT source, event_id FROM ${tables.read(DECISIONS, hasStandIn("event_id"))} AS d`,
    ]),
  );

/** Each `old_id` that is stored as the stand-in of a `new_id` which a `source` now offers as it is. */
export const returningIds = (salt: string, offered: Sql, tables: Tables): Sql => sql`
  SELECT DISTINCT s.source, s.old_id, s.source AS new_source, o.new_id
  FROM ${subquery(unionAll(["event_id", "edge_id"].map((id) => sql`SELECT source, ${word(id)} AS new_id FROM ${offered} AS r`)))} AS o
  JOIN ${storedStandIns(tables)} AS s ON s.source = o.source AND s.old_id = ${standIn(salt, sql`o.new_id`)}`;

/** The stored rows that have an `old_id`, under their new ids and with their `old_edge_key`. */
export function renamedRows(tables: Tables, renames: Sql): Sql {
  const isRenamed = (id: string): Sql => sql`${word(id)} IN (SELECT old_id FROM ${renames} AS n)`;
  const stored = tables.read(ROWS, isIn("edge_key", tables.read(ROWS, anyOf(["event_id", "edge_id"].map(isRenamed)))));
  const renamed = (id: string): Sql =>
    sql`LEFT JOIN (SELECT source AS ${word(`${id}_source`)}, old_id, new_id FROM ${renames} AS n) AS ${word(`${id}s`)} ON ${word(`${id}_source`)} = r.source AND ${word(`${id}s`)}.old_id = r.${word(id)}`;
  const cells = {
    event_id: sql`COALESCE(event_ids.new_id, event_id)`,
    edge_id: sql`COALESCE(edge_ids.new_id, edge_id)`,
  };
  return sql`
    SELECT ${columnsWith(columnsOf(ROWS), { edge_key: edgeKey })}, edge_key AS old_edge_key
    FROM (
      SELECT ${columnsWith(columnsOf(ROWS), cells)}
      FROM ${stored} AS r
      ${renamed("event_id")}
      ${renamed("edge_id")}
    ) AS renamed`;
}
