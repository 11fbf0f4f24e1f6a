import { nothing, type Sql, sameByKey, sql, unionAll, words } from "../fragment.js";
import { BATCH_COLUMNS, storedAsBatch } from "../read/batch.js";
import { isIn } from "../relations.js";
import { Tables } from "../store/overlay.js";
import { bareRows, having, rowsOnEdges } from "../store/rows.js";
import { MAPPING, SPELLINGS } from "../store/tables.js";

/** The mapping rows of the entities in `entities`, which has an id and its key. */
export const membersOf = (tables: Tables, entities: Sql, extra = nothing): Sql => sql`
  SELECT m.*${extra}
  FROM ${tables.read(MAPPING)} AS m
  JOIN ${entities} AS e ON ${sameByKey("e", "m", "entity_key", ["entity_id"])}`;

/** The entities that hold one of `identifiers`, which has a type and a value. */
export const entitiesHolding = (tables: Tables, identifiers: Sql): Sql =>
  sql`SELECT DISTINCT entity_id, entity_key FROM ${having(tables, MAPPING, identifiers)} AS held`;

/** A chance match of hashes only leads to a link that holds already. */
export const spellingIdsOf = (members: Sql, tables: Tables): Sql =>
  sql`SELECT spelling_id, identifier_id FROM ${tables.read(SPELLINGS, isIn("identifier_key", members))} AS s`;

/** The keys of the edges outside a batch that one of `spellings` is on. */
export const otherEdgesOf = (spellings: Sql, batch: Sql, tables: Tables): Sql =>
  sql`SELECT DISTINCT edge_key FROM ${bareRows(tables.beforeRemovals(), isIn("spelling_id", spellings))} AS r WHERE NOT ${isIn("edge_key", batch)}`;

/** A batch, and the stored rows of some other `edges`. */
export const withRowsOn = (edges: Sql, batch: Sql, tables: Tables): Sql =>
  unionAll([
    sql`SELECT ${words(BATCH_COLUMNS)} FROM ${batch} AS batch_rows`,
    storedAsBatch(rowsOnEdges(tables, edges)),
  ]);
