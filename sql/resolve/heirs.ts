import { integer, type Sql, sameColumns, sql, words } from "../fragment.js";
import { key } from "../functions.js";
import { firstPer } from "../relations.js";
import { Tables } from "../store/overlay.js";
import { rankOf } from "../store/rows.js";
import { IDENTIFIER, LOG } from "../store/tables.js";

const identifier = words(IDENTIFIER);
const smallest = sql`identifier_type, identifier_value, entity_type`;

/** The one of the `candidates` that each component keeps. */
type Choice = (candidates: Sql, order: Sql) => Sql;

const first: Choice = (candidates, order) => firstPer(candidates, { per: sql`component`, order });

const favoured: Choice = (candidates, order) =>
  first(
    sql`(SELECT c.*, favour, is_retired FROM ${candidates} AS c JOIN favours ON favoured_id = c.entity_id)`,
    sql`favour, ${order}`,
  );

/** An id goes with most of its identifiers, and of several ids the one that brings most survives. */
const bySize = (claimed: Sql, choose: Choice): Sql => sql`
  shares AS (
    SELECT component, entity_id, ${identifier}, COUNT(*) OVER (PARTITION BY component, entity_id) AS held
    FROM ${claimed} AS claimed
  ),
  heirs AS ${firstPer(sql`shares`, { per: sql`entity_id`, order: sql`held DESC, ${smallest}` })},
  survivors AS ${choose(sql`heirs`, sql`held DESC, entity_id`)}`;

/**
 * An id stays with its strongest identifier, so that it never passes to another customer:
 *
 * - Of two that are as strong, as after a merge, it is the one that has had the id longer.
 * - An id whose strongest identifier has gone survives no other. What is left of it may be joining a stranger.
 */
function byStrength(claimed: Sql, choose: Choice, tables: Tables, { priority, former }: Succession): Sql {
  const [rank, unlisted] = [rankOf({ priority }), integer(priority.length)];
  const parting = sql`SELECT ${key(sql`entity_id`)} FROM ranked GROUP BY entity_id HAVING MIN(component) < MAX(component)`;
  const order = sql`
    type_rank, CASE WHEN type_rank = ${unlisted} THEN -held ELSE since END,
    CASE WHEN type_rank = ${unlisted} THEN '' ELSE identifier_value END, ${smallest}`;
  const sizes = (identifiers: Sql): Sql =>
    sql`(SELECT entity_id, MIN(${rank}) AS best_rank, COUNT(*) AS all_held FROM ${identifiers} AS former GROUP BY entity_id)`;
  const candidates = former
    ? sql`
      (
        SELECT h.*, COALESCE(f.best_rank < h.type_rank, FALSE) AS is_bereft, COALESCE(f.all_held, h.had) AS size_before
        FROM heirs AS h
        LEFT JOIN ${sizes(former)} AS f ON f.entity_id = h.entity_id
      )`
    : sql`(SELECT h.*, FALSE AS is_bereft, had AS size_before FROM heirs AS h)`;
  return sql`
    ranked AS (
      SELECT
        component, entity_id, ${identifier}, ${rank} AS type_rank, COUNT(*) OVER (PARTITION BY component, entity_id) AS held,
        COUNT(*) OVER (PARTITION BY entity_id) AS had
      FROM ${claimed} AS claimed
    ),
    shares AS (
      SELECT r.*, COALESCE(l.since, 0) AS since
      FROM ranked AS r
      LEFT JOIN (
        SELECT entity_id, ${identifier}, MIN(run_id) AS since
        FROM ${tables.read(LOG, sql`entity_key IN (${parting})`)} AS logged
        GROUP BY entity_id, ${identifier}
      ) AS l ON ${sameColumns("l", "r", ["entity_id", ...IDENTIFIER])}
    ),
    heirs AS ${firstPer(sql`shares`, { per: sql`entity_id`, order })},
    survivors AS ${choose(candidates, sql`is_bereft, size_before DESC, entity_id`)}`;
}

interface Succession {
  readonly priority: readonly string[];
  /** All that the ids held, where some may have gone. */
  readonly former: Sql | undefined;
  /** Whether there is a table `favours`, which ranks the ids before all else. */
  readonly hasFavours: boolean;
}

/** The tables `heirs` and `survivors`, from the `claimed` identifiers: each has its component and its old id. */
export function heirsAndSurvivors(claimed: Sql, tables: Tables, succession: Succession): Sql {
  const choose = succession.hasFavours ? favoured : first;
  return succession.priority.length > 0 ? byStrength(claimed, choose, tables, succession) : bySize(claimed, choose);
}
