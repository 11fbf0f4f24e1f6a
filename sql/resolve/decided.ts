import { cast, type Sql, sameColumns, sql, subquery, text, unionAll, words } from "../fragment.js";
import { BATCH_COLUMNS, storedAsBatch } from "../read/batch.js";
import { columnsWith, isIn, where } from "../relations.js";
import { ENDS, isAboutPair, isKind, namingAt } from "../store/decisions.js";
import { columnsOf, nullColumn } from "../store/literals.js";
import { Tables } from "../store/overlay.js";
import { bareRows, having, ROW_COLUMNS } from "../store/rows.js";
import { IDENTIFIER, ROWS, SPELLINGS, TYPE_AND_VALUE } from "../store/tables.js";

// The decisions about two identifiers: merges, and pairs that are kept apart.

/** Stands where a source's name would, in the links that merges make. */
export const MERGE_SOURCE = "nexus merge";

/** The two identifiers of each decision, in each entity type that has both. Until it has both, a decision waits. */
export function decidedEnds(tables: Tables, isLasting = sql`TRUE`): Sql {
  const ends = ENDS.map(
    (end) => sql`
      SELECT decision_id, kind, run_id, end_type AS identifier_type, end_value AS identifier_value
      FROM ${namingAt(tables, end)} AS d
      WHERE ${isAboutPair}`,
  );
  return sql`
    WITH named AS ${subquery(unionAll(ends))},
    spelt AS ${where(having(tables, SPELLINGS, sql`named`), isLasting)},
    found AS (
      SELECT
        n.decision_id, n.kind, n.run_id, s.entity_type, s.identifier_type, s.identifier_value, s.identifier_key,
        s.identifier_id, MIN(s.spelling_id) AS spelling_id
      FROM named AS n
      JOIN ${where(sql`spelt`, isIn("spelling_id", bareRows(tables, isIn("spelling_id", sql`spelt`))))} AS s ON ${sameColumns("s", "n", TYPE_AND_VALUE)}
      GROUP BY n.decision_id, n.kind, n.run_id, s.entity_type, s.identifier_type, s.identifier_value, s.identifier_key, s.identifier_id
    )
    SELECT decision_id, kind, run_id, ${words(IDENTIFIER)}, identifier_key, identifier_id, spelling_id
    FROM (SELECT f.*, COUNT(*) OVER (PARTITION BY decision_id, entity_type) AS ends_found FROM found AS f) AS counted
    WHERE ends_found = 2`;
}

/** Each merge as a link of two stored rows, so that all which reads links takes it in. */
export function mergeRows(ends: Sql): Sql {
  const blanks = columnsOf(ROWS).filter((name) => !["spelling_id", "run_id"].includes(name));
  const cells = {
    ...Object.fromEntries(blanks.map((name) => [name, nullColumn(ROWS, name)])),
    source: text(MERGE_SOURCE),
    edge_id: sql`decision_id`,
    event_id: sql`'run ' || ${cast(sql`run_id`, "text")}`,
  };
  return sql`(SELECT ${columnsWith([...ROW_COLUMNS, "identifier_value"], cells)} FROM ${where(ends, isKind("merge"))} AS merged)`;
}

/** Some rows, and the `others` that merges and match rules make. */
export function withLinks(rows: Sql, others: readonly Sql[], columns: readonly string[] = BATCH_COLUMNS): Sql {
  if (others.length === 0) return rows;
  const parts = [rows, ...others.map((links) => subquery(storedAsBatch(links)))];
  return subquery(unionAll(parts.map((part) => sql`SELECT ${words(columns)} FROM ${part} AS linking`)));
}
