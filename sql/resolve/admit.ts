import {
  anyOf,
  integer,
  nothing,
  type Sql,
  type Statement,
  sameColumns,
  sql,
  subquery,
  text,
  unionAll,
  words,
} from "../fragment.js";
import { countWhere, packed } from "../functions.js";
import { admittedRows, BATCH_COLUMNS, isFresh } from "../read/batch.js";
import { type Filtered } from "../store/change.js";
import { decision, withDecisions } from "../store/decisions.js";
import { IDENTIFIER, LINK } from "../store/tables.js";

export interface Limit {
  /** Both types are lower-cased. */
  readonly type: string;
  /** The type of the neighbours that count. NULL for all. */
  readonly neighbours: string | null;
  readonly most: number;
}

const identifier = words(IDENTIFIER);
const link = words(LINK);
const isType = (type: string | null): Sql => (type === null ? sql`TRUE` : sql`LOWER(identifier_type) = ${text(type)}`);

/** As with hubs, a link that is too wide by itself settles the matter, so pairs are formed only within narrow ones. */
function overLimit({ type, neighbours, most }: Limit): Sql {
  const counted = sql`(SELECT m.*, COUNT(*) OVER (PARTITION BY ${link}) AS link_size FROM members AS m WHERE ${isType(neighbours)})`;
  const own = sql`(SELECT m.* FROM members AS m JOIN suspects AS s ON ${sameColumns("s", "m", IDENTIFIER)} WHERE LOWER(m.identifier_type) = ${text(type)})`;
  const itself = integer(neighbours === null || neighbours === type ? 1 : 0);
  const ownIdentifier = sql`own.entity_type, own.identifier_type, own.identifier_value`;
  const distinct = sql`COUNT(DISTINCT ${packed([sql`other.identifier_type`, sql`other.identifier_value`])})`;
  return sql`
    SELECT ${ownIdentifier}, wide.link_size - ${itself} AS neighbours
    FROM ${own} AS own
    JOIN (SELECT DISTINCT ${link}, link_size FROM ${counted} AS c WHERE link_size - ${itself} > ${integer(most)}) AS wide
      ON ${sameColumns("wide", "own", LINK)}
    UNION ALL
    SELECT ${ownIdentifier}, ${distinct}
    FROM ${own} AS own
    JOIN ${counted} AS other ON ${sameColumns("other", "own", LINK)}
    WHERE other.link_size - ${itself} <= ${integer(most)}
      AND NOT (other.identifier_type = own.identifier_type AND other.identifier_value = own.identifier_value)
    GROUP BY ${ownIdentifier}
    HAVING ${distinct} > ${integer(most)}`;
}

/** The identifiers of a batch's growing links that now have too many neighbours, as decisions. */
export function newQuarantines(
  batch: Sql,
  stored: Filtered | undefined,
  decided: Sql,
  limits: readonly Limit[],
  runId: number,
): Sql {
  const counts = sql`COALESCE(unlinked, 'quarantined') = 'quarantined'`;
  const history = (rows: Filtered) => sql`
    UNION ALL
    SELECT source, edge_id, ${identifier}
    FROM ${subquery(
      rows(
        sql`${counts} AND edge_key IN (SELECT edge_key FROM ${subquery(rows(sql`identifier_value IN (SELECT identifier_value FROM suspects)`))} AS seen)`,
      ),
    )} AS history`;
  return sql`
    WITH candidates AS (
      SELECT *
      FROM ${subquery(withDecisions(admittedRows(batch), decided))} AS judged
      WHERE ${counts} AND NOT is_split
    ),
    suspects AS (
      SELECT DISTINCT ${identifier}
      FROM candidates
      WHERE ${anyOf([...new Set(limits.map(({ type }) => type))].map(isType))} AND NOT is_quarantined
        AND edge_key IN (SELECT edge_key FROM candidates WHERE NOT was_stored)
    ),
    members AS (
      SELECT DISTINCT source, edge_id, ${identifier}
      FROM (
        SELECT source, edge_id, ${identifier} FROM candidates
        ${stored ? history(stored) : nothing}
      ) AS all_rows
    )
    SELECT ${decision("quarantine", runId, {
      entity_type: sql`entity_type`,
      identifier_type: sql`identifier_type`,
      identifier_value: sql`identifier_value`,
      neighbours: sql`MAX(neighbours)`,
    })}
    FROM (
      ${unionAll(limits.map(overLimit))}
    ) AS over_limit
    GROUP BY ${identifier}`;
}

/**
 * A batch in which what has been split or quarantined links nothing. Stored rows keep their links, so an edge that
 * grows must not let a newcomer reach a quarantined identifier through them: alone on its edge, that row is unlinked;
 * where several hold only each other, the newcomer is.
 */
export function restrictBatch(batch: Sql, decided: Sql, withStored: boolean): Sql {
  const inLink = (test: Sql): Sql => (withStored ? sql`${countWhere(test)} OVER (PARTITION BY ${link})` : sql`0`);
  const linking = sql`was_stored AND unlinked IS NULL`;
  const kept = BATCH_COLUMNS.filter((name) => name !== "unlinked");
  return sql`
    SELECT ${words(kept)}, COALESCE(unlinked, refusal) AS unlinked, was_stored AND unlinked IS NULL AND refusal IS NOT NULL AS is_relinked
    FROM (
      SELECT
        judged.*,
        CASE
          WHEN was_stored THEN CASE WHEN is_quarantined AND ${inLink(linking)} = 1 AND ${inLink(isFresh)} > 0 THEN 'quarantined' END
          WHEN is_split THEN 'split'
          WHEN is_quarantined OR (${inLink(linking)} > 1 AND ${inLink(sql`${linking} AND NOT is_quarantined`)} = 0) THEN 'quarantined'
        END AS refusal
      FROM ${subquery(withDecisions(batch, decided))} AS judged
    ) AS restricted`;
}

/** Always gives a row. */
export const tallyQuarantines = (quarantines: Sql, batch: Sql, shown: number): Statement => ({
  name: "tally quarantines",
  sql: sql`
    SELECT q.identifier_type, q.identifier_value, q.neighbours, totals.total, totals.relinked
    FROM (
      SELECT (SELECT COUNT(*) FROM ${quarantines} AS counted) AS total, ${countWhere(sql`is_relinked`)} AS relinked, 1 AS joiner FROM ${batch}
    ) AS totals
    LEFT JOIN (SELECT listed.*, 1 AS joiner FROM ${quarantines} AS listed) AS q ON q.joiner = totals.joiner
    ORDER BY q.neighbours DESC, q.identifier_type, q.identifier_value
    LIMIT ${integer(shown)}`,
});
