import { cleaningOfType } from "../clean/normalize.js";
import { boolean, type Sql, sameColumns, sql, subquery, word, words } from "../fragment.js";
import { distinctOf, where } from "../relations.js";
import { membersOf } from "../resolve/scope.js";
import { strongestFirst } from "../resolve/strength.js";
import type { Policy, SettingsByType } from "../settings.js";
import { decision } from "../store/decisions.js";
import { Tables } from "../store/overlay.js";
import { rankOf } from "../store/rows.js";
import { TYPE_AND_VALUE } from "../store/tables.js";

interface Trial {
  /** How the identifiers would be grouped after a forget. */
  readonly labelled: Sql;
  readonly reopened: Sql;
  /** Those that the forget has a decision for. The shared ones among her own are free to move. */
  readonly subjects: Sql;
  readonly tables: Tables;
  readonly policy: Policy;
}

/**
 * The decisions that keep apart the entities which a forget would let join. Each is between the strongest identifier that
 * stays where it was, and the strongest of each other entity, or with `isThorough` all that is left of a forgotten one.
 */
export function separations(trial: Trial, types: SettingsByType, runId: number, isThorough: boolean): Sql {
  const { labelled, reopened, subjects, tables, policy } = trial;
  const columns = words(["component", "entity_id", "identifier_type", "identifier_value"]);
  const whole = distinctOf(where(sql`labelled`, sql`is_contracted`), ["component", "entity_id", "entity_key"]);
  const anchor = (name: string): Sql =>
    sql`FIRST_VALUE(${word(name)}) OVER (PARTITION BY component ORDER BY is_left, ${strongestFirst} ROWS UNBOUNDED PRECEDING) AS ${word(`anchor_${name}`)}`;
  const cells = {
    identifier_type: sql`identifier_type`,
    identifier_value: sql`identifier_value`,
    other_identifier_type: sql`anchor_identifier_type`,
    other_identifier_value: sql`anchor_identifier_value`,
    cleaning: cleaningOfType(types),
    other_cleaning: cleaningOfType(types, sql`anchor_identifier_type`),
  };
  return sql`
    WITH labelled AS ${labelled},
    members AS (
      SELECT m.*, ${rankOf(policy, sql`m.identifier_type`)} AS type_rank, e.entity_id IS NOT NULL AS is_left
      FROM (
        SELECT ${columns} FROM labelled WHERE NOT is_contracted
        UNION ALL
        SELECT ${columns} FROM ${subquery(membersOf(tables, whole, sql`, e.component`))} AS whole
      ) AS m
      LEFT JOIN ${distinctOf(reopened, ["entity_id"])} AS e ON e.entity_id = m.entity_id
      LEFT JOIN ${where(subjects, sql`reach = 'shared'`)} AS s ON ${sameColumns("s", "m", TYPE_AND_VALUE)}
      WHERE s.reach IS NULL OR e.entity_id IS NULL
    )
    SELECT DISTINCT ${decision("apart", runId, cells)}
    FROM (
      SELECT
        m.*, ROW_NUMBER() OVER (PARTITION BY component, entity_id ORDER BY ${strongestFirst}) AS place,
        ${anchor("entity_id")}, ${anchor("identifier_type")}, ${anchor("identifier_value")}
      FROM members AS m
    ) AS placed
    WHERE entity_id <> anchor_entity_id AND (place = 1 OR (is_left AND ${boolean(isThorough)}))`;
}
