import { type Sql, sameColumns, sql, subquery, text, unionAll, words } from "../fragment.js";
import { FOREVER } from "../functions.js";
import { distinctOf, firstPer, isIn, where } from "../relations.js";
import { withHeads } from "../resolve/strength.js";
import { mayRefuse, type Policy } from "../settings.js";
import { Tables } from "../store/overlay.js";
import type { Spelled } from "../store/rows.js";
import { bareRows, isLasting, rowMoment, rowsOnEdges, storedRows } from "../store/rows.js";
import { IDENTIFIER, LINK, VALIDITY } from "../store/tables.js";

const identifier = words(IDENTIFIER);

/** The assignments that end as they start, and whose holder has moved. They have no window, but can cancel another of his. */
function voidsOfMoved(tables: Tables, moves: Sql): Sql {
  const isVoid = sql`valid_to <= ${rowMoment}`;
  const moved = sql`(SELECT r.edge_key FROM ${rowsOnEdges(tables, bareRows(tables, isVoid))} AS r JOIN ${moves} AS m ON ${sameColumns("m", "r", IDENTIFIER)})`;
  return storedRows(tables, { rows: sql`${isVoid} AND ${isIn("edge_key", moved)}` });
}

/** The temporal identifiers whose windows may change: those in scope, and those of a holder that loses an identifier. */
export function touchedTemporals(
  { rows, spellings }: Spelled,
  tables: Tables,
  moves: Sql,
  loosened: Sql | undefined,
): Sql {
  const held = (filter: Sql): Sql => tables.read(VALIDITY, filter);
  const touched = [
    where(spellings, isIn("spelling_id", where(rows, sql`unlinked = 'temporal'`))),
    held(sql`entity_id IN (SELECT previous_entity_id FROM ${moves})`),
    ...(tables.isEmpty(VALIDITY) ? [] : [voidsOfMoved(tables, moves)]),
    ...(loosened ? [held(isIn("identifier_value", loosened))] : []),
  ];
  const selects = touched.map((table) => sql`SELECT ${identifier} FROM ${table} AS named`);
  return sql`SELECT DISTINCT ${identifier} FROM ${subquery(unionAll(selects))} AS touched`;
}

/** Where the rows and the mapping are read from. */
interface Evidence {
  readonly rows: (filters: Partial<Spelled>) => Sql;
  readonly mapping: (filter: Sql) => Sql;
  readonly splitEvents: Sql;
  readonly policy: Policy;
}

/**
 * The holder of an assignment to someone who has been forgotten or split off. It ends the one before. It is stored, as NULL, only
 * beside another of the same moment, which must not become the sole one.
 */
const NOBODY = text("");

/** A link whose members are in several entities assigns to that of its head. */
const holding = (policy: Policy): Sql =>
  mayRefuse(policy)
    ? where(withHeads(sql`beside`, policy), sql`identifier_id = head_id`)
    : where(sql`beside`, sql`unlinked IS NULL`);

/** Splitting the event itself undoes its assignment. */
const declarations = ({ mapping, splitEvents, policy }: Evidence): Sql => sql`
  SELECT
    c.entity_type, c.identifier_type, c.identifier_value, COALESCE(m.entity_id, ${NOBODY}) AS entity_id, c.valid_from,
    c._ingested_at, COALESCE(c.valid_to, ${FOREVER}) AS valid_to
  FROM carried AS c
  LEFT JOIN (
    SELECT h.source, h.edge_id, h.entity_type, m.entity_id
    FROM ${holding(policy)} AS h
    JOIN ${mapping(isIn("identifier_value", sql`beside`))} AS m ON ${sameColumns("m", "h", IDENTIFIER)}
  ) AS m ON ${sameColumns("m", "c", LINK)}
  LEFT JOIN ${distinctOf(where(sql`beside`, sql`unlinked = 'split'`), LINK)} AS s ON ${sameColumns("s", "c", LINK)}
  LEFT JOIN ${distinctOf(splitEvents, ["source", "event_id"])} AS e ON ${sameColumns("e", "c", ["source", "event_id"])}
  WHERE m.entity_id IS NOT NULL OR (e.source IS NULL AND (c.lost_rank IS NOT NULL OR s.source IS NOT NULL))`;

/**
 * The windows of the identifiers in `temporals`, from all their rows. An assignment lasts until the next one to another
 * entity, or its own `valid_to`; one entity's overlapping windows are joined. Nothing here pairs rows with each other.
 */
export const validityWindows = (temporals: Sql, evidence: Evidence): Sql => sql`
  WITH carried AS (
    SELECT r.*, COALESCE(r.occurred_at, r._ingested_at) AS valid_from
    FROM ${evidence.rows({ rows: sql`unlinked = 'temporal'`, spellings: isIn("identifier_value", temporals) })} AS r
    JOIN ${temporals} AS c ON ${sameColumns("c", "r", IDENTIFIER)}
  ),
  beside AS ${evidence.rows({ rows: sql`${isLasting} AND ${isIn("edge_key", sql`carried`)}` })},
  declared AS ${firstPer(subquery(declarations(evidence)), {
    per: sql`${identifier}, entity_id, valid_from`,
    order: sql`_ingested_at DESC, valid_to`,
  })},
  assignments AS (
    SELECT * FROM declared WHERE valid_to > valid_from
  ),
  moments AS (
    SELECT ${identifier}, valid_from, CASE WHEN COUNT(*) = 1 THEN MIN(entity_id) END AS sole_holder
    FROM assignments
    GROUP BY ${identifier}, valid_from
  ),
  handovers AS (
    SELECT
      moments.*,
      CASE WHEN sole_holder = LAG(sole_holder) OVER (PARTITION BY ${identifier} ORDER BY valid_from) THEN ${FOREVER} ELSE valid_from END AS handover
    FROM moments
  ),
  ahead AS (
    SELECT
      ${identifier}, valid_from, sole_holder,
      LEAD(valid_from) OVER (PARTITION BY ${identifier} ORDER BY valid_from) AS next_from,
      LEAD(sole_holder) OVER (PARTITION BY ${identifier} ORDER BY valid_from) AS next_holder,
      MIN(handover) OVER (PARTITION BY ${identifier} ORDER BY valid_from DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING) AS handover_after_next
    FROM handovers
  ),
  spans AS (
    SELECT
      a.entity_type, a.identifier_type, a.identifier_value, a.entity_id, a.valid_from,
      LEAST(a.valid_to, COALESCE(CASE WHEN n.next_holder = a.entity_id THEN n.handover_after_next ELSE n.next_from END, ${FOREVER})) AS valid_to
    FROM assignments AS a
    JOIN ahead AS n ON ${sameColumns("n", "a", [...IDENTIFIER, "valid_from"])}
    WHERE COALESCE(n.sole_holder <> ${NOBODY}, TRUE)
  ),
  openings AS (
    SELECT
      spans.*,
      CASE
        WHEN valid_from <= MAX(valid_to) OVER (
          PARTITION BY ${identifier}, entity_id ORDER BY valid_from ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ) THEN 0
        ELSE 1
      END AS opens
    FROM spans
  )
  SELECT ${identifier}, NULLIF(tenures.entity_id, ${NOBODY}) AS entity_id, MIN(valid_from) AS valid_from, NULLIF(MAX(valid_to), ${FOREVER}) AS valid_to
  FROM (
    SELECT openings.*, SUM(opens) OVER (PARTITION BY ${identifier}, entity_id ORDER BY valid_from ROWS UNBOUNDED PRECEDING) AS tenure
    FROM openings
  ) AS tenures
  GROUP BY ${identifier}, tenures.entity_id, tenure`;
