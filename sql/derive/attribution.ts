import { CLOCK_LEEWAY } from "../clean/revision.js";
import { allOf, anyOf, integer, list, type Sql, sameColumns, sql, subquery, word, words } from "../fragment.js";
import { epochMicros } from "../functions.js";
import { isOfHash } from "../read/hashes.js";
import { columnsWith, where } from "../relations.js";
import { mayRefuse } from "../settings.js";
import { currentRecords } from "../store/current.js";
import { Tables } from "../store/overlay.js";
import { storedRows } from "../store/rows.js";
import { ofSources } from "../store/source-versions.js";
import { IDENTIFIER, LINK, MAPPING, RECORDS } from "../store/tables.js";
import { type Attribution, type EntityFilter, sharedVisits } from "./sign-ins.js";

// Which entity a stored row or a record belongs to.

/** When a record happened. */
export const happened = sql`COALESCE(occurred_at, stamp)`;

/** The stored rows `r` with their entity from the mapping `m`. */
export const mappedRows = (tables: Tables, filter: Sql): Sql => sql`
  SELECT r.*, m.entity_id
  FROM ${storedRows(tables)} AS r
  JOIN ${tables.read(MAPPING)} AS m ON ${sameColumns("m", "r", IDENTIFIER)}
  WHERE ${filter}`;

const ROW = [...LINK, "event_id", "role", "occurred_at", "_ingested_at", "unlinked", "lost_rank"];
const ofRow = list(ROW.map((name) => sql`r.${word(name)}`));

/** It reads the table `visits` where anything may be refused. */
function ownedRows({ policy, tables }: Attribution, scope: EntityFilter): Sql {
  const mapped = subquery(mappedRows(tables, sql`NOT ${isOfHash} AND ${scope(sql`m.entity_id`)}`));
  if (!mayRefuse(policy)) return sql`SELECT ${ofRow}, r.entity_id, 'own' AS attributed_by FROM ${mapped} AS r`;
  return sql`
    SELECT ${ofRow}, r.entity_id, CASE WHEN v.source IS NULL OR r.unlinked IS NOT NULL THEN 'own' END AS attributed_by
    FROM ${mapped} AS r
    LEFT JOIN visits AS v ON ${sameColumns("v", "r", LINK)}
    UNION ALL
    SELECT ${ofRow}, v.entity_id, v.attributed_by
    FROM ${storedRows(tables, { rows: sql`unlinked IS NULL AND NOT ${isOfHash}` })} AS r
    JOIN visits AS v ON ${sameColumns("v", "r", LINK)}
    WHERE v.entity_id IS NOT NULL AND ${scope(sql`v.entity_id`)}`;
}

const afterVisits = (attribution: Attribution, scope: EntityFilter, select: Sql, named?: Sql): Sql =>
  subquery(
    mayRefuse(attribution.policy)
      ? sql`
        WITH visits AS ${subquery(sharedVisits(attribution, scope, named))}
        ${select}`
      : select,
  );

/**
 * The stored rows, each with the entity that it belongs to and its `attributed_by`. One that goes by its link also shows
 * under its own identifier's entity, with none.
 */
export const attributedRows = (attribution: Attribution, scope: EntityFilter): Sql =>
  afterVisits(attribution, scope, ownedRows(attribution, scope));

/** One end of each record, as an entity: through the row's link, or through the identifier that the record names. */
export function withEntity(
  records: Sql,
  prefix: "" | "other_",
  as: string,
  attribution: Attribution,
  scope: EntityFilter,
): Sql {
  const { tables } = attribution;
  const own = (name: string) => sql`x.${word(prefix + name)}`;
  const names = (alias: string) => allOf(IDENTIFIER.map((name) => sql`${word(alias)}.${word(name)} = ${own(name)}`));
  const mayShare = mayRefuse(attribution.policy);
  const entityId = mayShare ? sql`CASE WHEN v.moment IS NULL THEN m.entity_id ELSE v.entity_id END` : sql`m.entity_id`;
  const bySignIn = sql`LEFT JOIN visits AS v ON ${names("v")} AND v.moment = COALESCE(x.occurred_at, x.stamp)`;
  const select = sql`
    SELECT x.*, k.entity_id AS ${word(as)}
    FROM ${records} AS x
    JOIN (
      SELECT DISTINCT ${words(LINK)}, entity_id
      FROM ${subquery(ownedRows(attribution, scope))} AS owned
      WHERE unlinked IS NULL AND attributed_by IS NOT NULL
    ) AS k ON k.source = x.source AND k.edge_id = ${own("edge_id")} AND k.entity_type = ${own("entity_type")}
    UNION ALL
    SELECT x.*, ${entityId}
    FROM ${records} AS x
    JOIN ${tables.read(MAPPING)} AS m ON ${names("m")}${mayShare ? sql` ${bySignIn}` : sql``}
    WHERE ${entityId} IS NOT NULL AND ${scope(entityId)}`;
  const cells = { ...Object.fromEntries(IDENTIFIER.map((name) => [name, own(name)])), moment: happened };
  const named = sql`(SELECT ${columnsWith([...IDENTIFIER, "moment"], cells)} FROM ${where(tables.read(RECORDS), sql`${word(`${prefix}identifier_value`)} IS NOT NULL`)} AS x)`;
  return afterVisits(attribution, scope, select, named);
}

export const settledRecords = (attribution: Attribution): Sql =>
  attribution.isSettled ? attribution.tables.read(RECORDS) : currentRecords(attribution, attribution.tables);

/** A device whose clock is years ahead would outrank all that follows, so a time well after its row's `stamp` counts as none. */
export const believedTime = ({ vintages }: Attribution, stamp: Sql): Sql =>
  sql`CASE WHEN ${anyOf([sql`${epochMicros(sql`occurred_at`)} <= ${stamp} + ${integer(CLOCK_LEEWAY)}`, ...(vintages.length > 0 ? [ofSources(vintages)] : [])])} THEN occurred_at END`;
