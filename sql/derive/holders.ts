import { list, nullOf, type Sql, sql, subquery, words } from "../fragment.js";
import { VERSION } from "../store/versions.js";

const version = words(VERSION);
const noVersion = list(VERSION.map(() => nullOf("text")));
/** A window includes its start and not its end, so both come before a fact of the same moment. */
const soFar = sql`PARTITION BY identifier_value ORDER BY moment, ABS(opened) DESC ROWS UNBOUNDED PRECEDING`;

/**
 * The `entity_id` of each of the `facts` whose `identifier_value` is in exactly one of the `windows` at its `moment`.
 *
 * A join on the range would pair every fact of a card with every holder. Instead each card's timeline is swept once:
 * a window adds its number at its start and takes it away at its end, so where one is open, the sum names it.
 */
export const soleHolders = (facts: Sql, windows: Sql): Sql => sql`
  WITH numbered AS (
    SELECT
      identifier_type, identifier_value, entity_id, valid_from, valid_to,
      ROW_NUMBER() OVER (PARTITION BY identifier_value ORDER BY valid_from, valid_to, entity_id) AS window_no
    FROM ${windows} AS all_windows
  ),
  timeline AS (
    SELECT ${version}, identifier_value, moment, 0 AS opened, 0 AS window_no
    FROM ${subquery(facts)} AS all_facts
    WHERE identifier_value IS NOT NULL AND moment IS NOT NULL
    UNION ALL
    SELECT ${noVersion}, identifier_value, valid_from, 1, window_no FROM numbered
    UNION ALL
    SELECT ${noVersion}, identifier_value, valid_to, -1, -window_no FROM numbered WHERE valid_to IS NOT NULL
  ),
  swept AS (
    SELECT
      ${version}, identifier_value, opened,
      SUM(opened) OVER (${soFar}) AS open_windows,
      SUM(window_no) OVER (${soFar}) AS open_no
    FROM timeline
  )
  SELECT ${version}, w.entity_id, w.identifier_type
  FROM swept AS s
  JOIN numbered AS w ON w.identifier_value = s.identifier_value AND w.window_no = s.open_no
  WHERE s.opened = 0 AND s.open_windows = 1`;
