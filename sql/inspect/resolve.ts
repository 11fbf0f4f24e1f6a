import { normalize } from "../clean/normalize.js";
import { type Sql, type Statement, sameColumns, sql, subquery, unionAll } from "../fragment.js";
import { firstPer } from "../relations.js";
import { type SettingsByType, temporalTypes } from "../settings.js";
import { tableOf } from "../store/literals.js";
import { MAPPING, TYPE_AND_VALUE, VALIDITY } from "../store/tables.js";
import { selectValues, type Tuple } from "../values.js";
import { isHeldAt, personFirst } from "./lookup.js";

const holdersIn = (table: Sql, filter: Sql): Sql => sql`
  SELECT a.list_position, h.entity_type, h.entity_id
  FROM asked AS a
  JOIN ${table} AS h ON ${sameColumns("h", "a", TYPE_AND_VALUE)}
  WHERE ${filter}`;

/** The entity of each type and value as written, by `list_position`. One with no holder, or with several, has no row. */
export function resolveIdentifiers(written: readonly Tuple[], types: SettingsByType, moment: Sql): Statement {
  const slot = { type: sql`identifier_type`, raw: sql`raw_value`, as: "identifier_value" };
  const holders = [holdersIn(tableOf(MAPPING), sql`TRUE`)];
  if (temporalTypes(types).length > 0)
    holders.push(holdersIn(tableOf(VALIDITY), sql`a.identifier_value_problem IS NULL AND ${isHeldAt(moment)}`));
  return {
    name: "resolve identifiers",
    sql: sql`
      WITH asked AS (
        ${normalize(selectValues(["identifier_type", "raw_value"], written), types, [slot])}
      )
      SELECT list_position, MIN(entity_id) AS entity_id
      FROM ${firstPer(subquery(unionAll(holders)), { per: sql`list_position`, order: personFirst, ties: true })} AS holders
      GROUP BY list_position
      HAVING COUNT(*) = 1`,
  };
}
