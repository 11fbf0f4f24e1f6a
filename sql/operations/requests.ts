import { isAddress } from "../clean/addresses.js";
import { SPELT } from "../clean/erasure.js";
import { normalize, problemOf } from "../clean/normalize.js";
import type { Sql, Statement } from "../fragment.js";
import { boolean, cast, integer, sql, subquery, text, unionAll, words } from "../fragment.js";
import { lower, md5 } from "../functions.js";
import { firstPer, isIn } from "../relations.js";
import type { SettingsByType } from "../settings.js";
import { STORED } from "../store/overlay.js";
import { isType } from "../store/rows.js";
import { MAPPING } from "../store/tables.js";
import { selectValues } from "../values.js";

// What a forget names, and whose that is. These scratch tables hold plain values.

/** The requests in order, cleaned, as `request_no`, the identifier, `raw_value` and `problem`. */
export function namedIdentifiers(
  requests: readonly (readonly [type: string, value: string])[],
  types: SettingsByType,
): Sql {
  const slot = { type: sql`identifier_type`, raw: sql`raw_value`, as: "identifier_value" };
  return sql`
    SELECT list_position AS request_no, ${words(SPELT)}, ${problemOf(slot)} AS problem
    FROM (
      ${normalize(selectValues(["identifier_type", "raw_value"], requests), types, [slot])}
    ) AS cleaned`;
}

/** Every later row with such a placeholder would be taken for the person's. */
export const findEmptyRequest = (named: Sql): Statement => ({
  name: "check requests",
  sql: sql`SELECT MIN(request_no) AS request_no FROM ${named} WHERE problem = 'placeholder'`,
});

/**
 * The mapping rows of the entity that each request names, with its `request_no`. An address that is unknown under its own
 * type may be known under another. One that a person shares with their company names the person.
 */
export function namedEntities(named: Sql): Sql {
  const holding = (rank: number, filter: Sql, on: Sql): Sql => sql`
    SELECT n.request_no, m.entity_id, m.entity_key, ${integer(rank)} + CASE m.entity_type WHEN 'person' THEN 0 ELSE 1 END AS preference
    FROM ${named} AS n
    JOIN ${STORED.read(MAPPING, filter)} AS m ON ${on}`;
  const holdings = unionAll([
    holding(
      0,
      sql`TRUE`,
      sql`m.identifier_value = n.identifier_value AND ${lower(sql`m.identifier_type`)} = ${lower(sql`n.identifier_type`)}`,
    ),
    holding(
      2,
      isAddress(sql`identifier_value`),
      sql`${lower(sql`m.identifier_value`)} = ${lower(sql`n.identifier_value`)}`,
    ),
  ]);
  const best = firstPer(subquery(holdings), { per: sql`request_no`, order: sql`preference`, ties: true });
  return sql`SELECT DISTINCT request_no, entity_id, entity_key FROM ${best} AS best`;
}

/** An address is one target under every type. */
export const targetId = md5(
  sql`request_id || CASE WHEN ${isAddress(sql`identifier_value`)} THEN ${lower(sql`identifier_value`)} ELSE ${lower(sql`identifier_type`)} || ':' || identifier_value END`,
);

export interface Breadth {
  readonly wholeEntity: boolean;
  /** Leave out the entities that may be two people. */
  readonly skipShared: boolean;
  /** An entity with several values of this type may be. */
  readonly accountType: string;
}

/** Adds `request_id`, `target_id`, `reach`, `is_shared` and `is_skipped`. Requests about one entity share an id. */
export function judgeRequests(
  named: Sql,
  entities: Sql,
  { wholeEntity, skipShared, accountType }: Breadth,
  runId: number,
): Sql {
  const accounts = sql`
    SELECT entity_id, COUNT(*) AS accounts
    FROM ${STORED.read(MAPPING, sql`${isType(accountType)} AND ${isIn("entity_key", entities)}`)} AS m
    GROUP BY entity_id`;
  return sql`
    SELECT
      judged.*, ${targetId} AS target_id, is_shared AND ${boolean(wholeEntity && skipShared)} AS is_skipped,
      ${wholeEntity ? text("whole") : sql`CASE WHEN ${isPersonal(accountType)} AND NOT is_shared THEN 'traits' ELSE 'value' END`} AS reach
    FROM (
      SELECT
        n.*, e.entity_id, COALESCE(e.accounts > 1, FALSE) AS is_shared,
        ${md5(sql`${text(`${runId} `)} || COALESCE(e.entity_id, ${cast(sql`n.request_no`, "text")})`)} AS request_id
      FROM ${named} AS n
      LEFT JOIN (
        SELECT request_no, MIN(h.entity_id) AS entity_id, MAX(accounts) AS accounts
        FROM ${entities} AS h
        LEFT JOIN ${subquery(accounts)} AS a ON a.entity_id = h.entity_id
        GROUP BY request_no
      ) AS e ON e.request_no = n.request_no
    ) AS judged`;
}

/** The entities of the requests that go ahead, each with its `request_id`. */
export const requestedEntities = (requests: Sql, entities: Sql): Sql => sql`
  (
    SELECT DISTINCT r.request_id, e.entity_id, e.entity_key
    FROM ${requests} AS r
    JOIN ${entities} AS e ON e.request_no = r.request_no
    WHERE NOT r.is_skipped
  )`;

export const isPersonal = (accountType: string): Sql =>
  sql`(${isAddress(sql`identifier_value`)} OR ${isType(accountType)})`;
