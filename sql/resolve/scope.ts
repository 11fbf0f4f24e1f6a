import { nothing, type Sql, sameByKey, sql, unionAll, words } from "../fragment.js";
import { BATCH_COLUMNS, storedAsBatch } from "../read/batch.js";
import { distinctOf, isIn, where } from "../relations.js";
import { Tables } from "../store/overlay.js";
import { having, rowsCarrying, rowsOnEdges } from "../store/rows.js";
import { MAPPING } from "../store/tables.js";

/** The mapping rows of the entities in `entities`, which has an id and its key. */
export const membersOf = (tables: Tables, entities: Sql, extra = nothing): Sql => sql`
  SELECT m.*${extra}
  FROM ${tables.read(MAPPING)} AS m
  JOIN ${entities} AS e ON ${sameByKey("e", "m", "entity_key", ["entity_id"])}`;

/** The mapping rows of every entity that holds one of `identifiers`, which has a type and a value. */
export const entitiesHolding = (tables: Tables, identifiers: Sql): Sql => sql`
  WITH entities AS ${distinctOf(having(tables, MAPPING, identifiers), ["entity_id", "entity_key"])}
  ${membersOf(tables, sql`entities`)}`;

/** A batch, and the stored rows of every other edge that one of `members` is on. */
export function withRowsOf(members: Sql, batch: Sql, tables: Tables): Sql {
  const others = where(rowsCarrying(tables, members), sql`NOT ${isIn("edge_key", batch)}`);
  return unionAll([
    sql`SELECT ${words(BATCH_COLUMNS)} FROM ${batch} AS batch_rows`,
    storedAsBatch(rowsOnEdges(tables, others)),
  ]);
}
