import { integer, type Sql, type Statement, sameColumns, sql, subquery, text, unionAll, words } from "../fragment.js";
import { founders, issuedInEpoch, mintIds } from "../resolve/ids.js";
import { identifierKey } from "../resolve/nodes.js";
import { decision, isEvent, ofKind, withDecisions } from "../store/decisions.js";
import { tableOf } from "../store/literals.js";
import { DECISIONS, IDENTIFIER, MAPPING, ROWS } from "../store/tables.js";

const identifier = words(IDENTIFIER);
const ROW_COLUMNS = Object.keys(ROWS.columns);
const mapping = tableOf(MAPPING);
const rows = tableOf(ROWS);

/** The mapping rows of every entity that holds one of `identifiers`, which has a type and a value. */
export const affectedMembers = (identifiers: Sql): Sql => sql`
  WITH entities AS (
    SELECT DISTINCT m.entity_id, m.entity_key
    FROM (SELECT * FROM ${mapping} WHERE identifier_key IN (SELECT ${identifierKey} FROM ${identifiers} AS named)) AS m
    JOIN ${identifiers} AS i ON ${sameColumns("i", "m", ["identifier_type", "identifier_value"])}
  )
  SELECT m.*
  FROM (SELECT * FROM ${mapping} WHERE entity_key IN (SELECT entity_key FROM entities)) AS m
  JOIN entities AS e ON e.entity_id = m.entity_id`;

export const identifiersOfEvent = (source: string, eventId: string): Sql =>
  sql`(SELECT DISTINCT identifier_type, identifier_value FROM ${rows} WHERE ${isEvent(source, eventId)})`;

/**
 * The stored rows of the edges that `touching` finds, as a batch. Each row's `unlinked` follows `decided`, except that a
 * quarantine never takes back a link that it came too late for. Only `lifting` gives a refused link back, since only a
 * lift goes on to merge.
 */
export function storedAsBatch(touching: Sql, decided: Sql, { isForgotten = sql`FALSE`, lifting = false } = {}): Sql {
  const edges = sql`(SELECT * FROM ${rows} WHERE edge_key IN (SELECT edge_key FROM ${rows} WHERE ${touching}))`;
  const unlinked = sql`
    CASE
      WHEN unlinked = 'temporal' THEN unlinked
      WHEN is_split THEN 'split'
      ${lifting ? sql`WHEN is_quarantined AND unlinked IS NOT NULL THEN 'quarantined'` : sql`ELSE unlinked`}
    END`;
  return sql`
    SELECT
      ${words(ROW_COLUMNS.filter((name) => name !== "unlinked"))}, new_unlinked AS unlinked,
      COALESCE(new_unlinked, '') <> COALESCE(old_unlinked, '') AS is_relinked, problem, 0 AS times_offered
    FROM (
      SELECT judged.*, unlinked AS old_unlinked, ${unlinked} AS new_unlinked, CASE WHEN ${isForgotten} THEN 'forgotten' END AS problem
      FROM ${subquery(withDecisions(edges, decided))} AS judged
    ) AS relinked`;
}

export const valueIn = (...tables: Sql[]): Sql =>
  sql`identifier_value IN (${unionAll(tables.map((table) => sql`SELECT identifier_value FROM ${table} AS named`))})`;

/** Other entities' rows share these edges where one side does not link. They are not resolved again. */
export const rowsOfMembers = (batch: Sql, members: Sql): Sql =>
  sql`(SELECT b.* FROM ${batch} AS b JOIN ${members} AS m ON ${sameColumns("m", "b", IDENTIFIER)} WHERE b.problem IS NULL)`;

export const edgeKeys = (batch: Sql): Sql => sql`(SELECT DISTINCT edge_key FROM ${batch})`;

/** One row per part. The largest keeps the id, and the smallest identifier breaks a tie. */
export const splitParts = (labelled: Sql, members: Sql, epoch: number, runId: number): Sql => sql`
  WITH sized AS (
    SELECT l.component, m.entity_id AS former_id, m.entity_key AS former_key, COUNT(*) AS identifiers
    FROM ${labelled} AS l
    JOIN ${members} AS m ON ${sameColumns("m", "l", IDENTIFIER)}
    GROUP BY l.component, m.entity_id, m.entity_key
  ),
  parts AS (
    SELECT
      f.*, s.former_id, s.former_key, s.identifiers,
      ROW_NUMBER() OVER (PARTITION BY s.former_id ORDER BY s.identifiers DESC, f.identifier_type, f.identifier_value) = 1 AS keeps_id
    FROM ${subquery(founders(labelled))} AS f
    JOIN sized AS s ON s.component = f.component
  ),
  founders AS (
    SELECT * FROM parts WHERE NOT keeps_id
  )
  SELECT p.*, COALESCE(n.entity_id, p.former_id) AS entity_id, COALESCE(n.entity_key, p.former_key) AS entity_key
  FROM parts AS p
  LEFT JOIN ${subquery(mintIds(issuedInEpoch(epoch), runId))} AS n ON n.component = p.component`;

/** A member that is in no part has been forgotten. */
export const classifySplit = (labelled: Sql, members: Sql, parts: Sql): Sql => sql`
  SELECT
    m.entity_type, m.identifier_type, m.identifier_value, m.identifier_key, p.entity_id, p.entity_key, m.entity_id AS previous_entity_id,
    CASE WHEN p.entity_id IS NULL THEN 'removed' ELSE 'split' END AS reason
  FROM ${members} AS m
  LEFT JOIN ${labelled} AS l ON ${sameColumns("l", "m", IDENTIFIER)}
  LEFT JOIN ${parts} AS p ON p.component = l.component
  WHERE NOT COALESCE(p.keeps_id, FALSE)`;

export const listParts = (parts: Sql, limit: number): Statement => ({
  name: "list parts",
  sql: sql`
    SELECT ${identifier}, former_id, entity_id, identifiers
    FROM ${parts}
    ORDER BY former_id, identifiers DESC, identifier_type, identifier_value
    LIMIT ${integer(limit)}`,
});

export const splitIdentifiers = (identifiers: Sql, runId: number): Sql => sql`
  SELECT ${decision("split", runId, { identifier_type: sql`i.identifier_type`, identifier_value: sql`i.identifier_value` })}
  FROM ${identifiers} AS i
  LEFT JOIN ${ofKind(tableOf(DECISIONS), "split")} AS d ON ${sameColumns("d", "i", ["identifier_type", "identifier_value"])}
  WHERE d.kind IS NULL`;

export const splitEvent = (source: string, eventId: string, runId: number): Sql => sql`
  SELECT ${decision("split_event", runId, { source: text(source), event_id: text(eventId) })}
  FROM (SELECT COUNT(*) AS earlier FROM ${ofKind(tableOf(DECISIONS), "split_event")} AS d WHERE ${isEvent(source, eventId)}) AS known
  WHERE earlier = 0`;

export const oneIdentifier = (type: string, value: string): Sql =>
  sql`(SELECT ${text(type)} AS identifier_type, ${text(value)} AS identifier_value)`;
