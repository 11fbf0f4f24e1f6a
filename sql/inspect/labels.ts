import { isFiller, NULL_SPELLINGS } from "../clean/fillers.js";
import { normalize, problemOf } from "../clean/normalize.js";
import { isTemporal } from "../clean/spellings.js";
import { type Column, WHITESPACE } from "../dialect.js";
import { integer, nullOf, type Sql, type Statement, sql } from "../fragment.js";
import { compose, lower, present, replace, textOf } from "../functions.js";
import type { SettingsByType } from "../settings.js";

// Labels say who each identifier truly is. Types match in any letter case, since people write these by hand.

/** What labels have as they were written. */
export const WRITTEN = ["written_type", "raw_value", "written_label", "written_entity_type"];

export interface LabelColumns {
  readonly type: Column;
  readonly value: Column;
  readonly label: Column;
  readonly entityType: Column | undefined;
}

export const writtenLabels = (relation: Sql, { type, value, label, entityType }: LabelColumns): Sql => sql`
  SELECT
    ${textOf(type)} AS written_type, ${textOf(value)} AS raw_value, ${textOf(label)} AS written_label,
    ${entityType ? textOf(entityType) : nullOf("text")} AS written_entity_type
  FROM ${relation} AS their_rows`;

/** Why a row says nothing of an identifier that could be in an entity. */
export type Skip = "no_label" | "untyped" | "placeholder" | "too_long" | "temporal";

/**
 * Each row that is not blank, cleaned like source data, with its `skip_reason`. `scope` is its entity type, or empty where the
 * labels name none. A blocked value is not skipped: blocking it has a cost in recall.
 */
export function cleanLabels(written: Sql, hasEntityTypes: boolean, types: SettingsByType): Sql {
  const slot = { type: sql`identifier_type`, raw: sql`raw_value`, as: "identifier_value" };
  // Two names that look alike are one person, whichever kind of space each has.
  const label = compose(replace(present(sql`written_label`), `[${WHITESPACE}]+`, " "));
  const tidied = sql`
    SELECT
      ${present(sql`written_type`)} AS identifier_type, raw_value, ${label} AS true_label,
      ${hasEntityTypes ? sql`COALESCE(${lower(present(sql`written_entity_type`))}, 'person')` : sql`''`} AS scope
    FROM (
      ${written}
    ) AS written`;
  return sql`
    SELECT
      scope, identifier_type, ${lower(sql`identifier_type`)} AS any_case_type, identifier_value, raw_value, true_label,
      CASE
        WHEN true_label IS NULL OR ${isFiller(sql`true_label`, NULL_SPELLINGS)} THEN 'no_label'
        WHEN ${problemOf(slot)} <> 'blocked' THEN ${problemOf(slot)}
        WHEN ${isTemporal(types)} THEN 'temporal'
      END AS skip_reason
    FROM (
      ${normalize(tidied, types, [slot])}
    ) AS cleaned
    WHERE COALESCE(identifier_type, true_label, ${present(sql`raw_value`)}) IS NOT NULL`;
}

export const tallyLabels = (labels: Sql): Statement => ({
  name: "tally labels",
  sql: sql`
    SELECT
      skip_reason, COUNT(*) AS label_rows, COUNT(DISTINCT true_label) - COUNT(DISTINCT ${lower(sql`true_label`)}) AS lookalikes,
      MIN(COALESCE(identifier_type, '') || ':' || SUBSTR(COALESCE(raw_value, ''), 1, 80)) AS example
    FROM ${labels}
    GROUP BY skip_reason
    ORDER BY skip_reason NULLS FIRST`,
});

/** The identifiers that have several labels, each with two of them and how it was spelled. */
export const findContradictions = (labels: Sql, shown: number): Statement => ({
  name: "find contradictions",
  sql: sql`
    SELECT
      MIN(identifier_type) AS one_type, identifier_value, MIN(true_label) AS one_label, MAX(true_label) AS other_label,
      MIN(raw_value) AS one_spelling, MAX(raw_value) AS other_spelling, COUNT(*) OVER () AS contradictions
    FROM ${labels}
    WHERE skip_reason IS NULL
    GROUP BY scope, any_case_type, identifier_value
    HAVING MIN(true_label) < MAX(true_label)
    ORDER BY any_case_type, identifier_value, scope
    LIMIT ${integer(shown)}`,
});
