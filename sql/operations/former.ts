import type { Sql } from "../fragment.js";
import { sameColumns, sql, subquery } from "../fragment.js";
import { firstPer, isIn, where } from "../relations.js";
import { Tables } from "../store/overlay.js";
import { everyBareRow, having, isLasting, withSpellings } from "../store/rows.js";
import { rowsOfVersions } from "../store/source-versions.js";
import { MAPPING, SPELLINGS, TYPE_AND_VALUE } from "../store/tables.js";
import { SOURCE_VERSIONS } from "../store/version-tables.js";
import { isSound } from "../store/versions.js";

/**
 * The identifiers that a keyed record had, and that no entity has any longer, each with a `request_id` of the `seeds`.
 * A record is a seed's where the last version that said anything has it, so a typo does not make a stranger's record hers:
 *
 *     record  earlier versions  last version    forgetting ada@
 *     1       old@              ada@            takes old@ too
 *     2       ada@, 555-0100    bo@             leaves 555-0100
 */
export function formerIdentifiers(seeds: Sql, tables: Tables): Sql {
  const ofVersions = (versions: Sql): Sql => withSpellings(tables, rowsOfVersions(tables, versions));
  const versions = (filter: Sql): Sql => tables.read(SOURCE_VERSIONS, filter);
  const last = firstPer(where(sql`kin`, isSound), {
    per: sql`record_key`,
    order: sql`revision DESC`,
  });
  return sql`
    WITH seeds AS ${subquery(seeds)},
    carrying AS (
      SELECT DISTINCT s.request_id, r.entity_type, r.record_version, r.role
      FROM ${withSpellings(tables, everyBareRow(tables, sql`record_version IS NOT NULL AND ${isIn("spelling_id", having(tables, SPELLINGS, sql`seeds`))}`))} AS r
      JOIN seeds AS s ON ${sameColumns("s", "r", TYPE_AND_VALUE)}
    ),
    kin AS ${versions(isIn("record_key", versions(sql`payload_hash IN (SELECT record_version FROM carrying)`)))},
    hers AS (
      SELECT DISTINCT c.request_id, c.entity_type, c.role, k.payload_hash
      FROM ${last} AS l
      JOIN carrying AS c ON c.record_version = l.payload_hash
      JOIN kin AS k ON k.record_key = l.record_key
    )
    SELECT DISTINCT h.request_id, r.identifier_type, r.identifier_value
    FROM ${ofVersions(sql`hers`)} AS r
    JOIN hers AS h ON h.payload_hash = r.record_version AND h.entity_type = r.entity_type AND COALESCE(h.role, '') = COALESCE(r.role, '')
    LEFT JOIN ${tables.read(MAPPING)} AS m ON ${sameColumns("m", "r", TYPE_AND_VALUE)}
    WHERE m.entity_id IS NULL AND ${isLasting}`;
}
