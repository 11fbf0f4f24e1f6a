import { typed } from "../clean/typed.js";
import type { Sql, View } from "../fragment.js";
import { list, listLines, nothing, ownName, sql, text, word } from "../fragment.js";
import { lower } from "../functions.js";
import { tableOf } from "../store/literals.js";
import type { Metric, ProfileRules, ProfileType } from "../store/profile-rules.js";
import { ruleOfTrait, startsAtZero } from "../store/profile-rules.js";
import { PROFILES } from "../store/profile-table.js";

// The stored profiles, with a column for each trait and metric.

export interface ProfileShape {
  /** Each trait, with its column. */
  readonly traits: ReadonlyMap<string, string>;
  readonly profile: ProfileRules;
}

/** A column of nexus_entities after ENTITY_COLUMNS. */
export interface ProfileColumn {
  readonly column: string;
  readonly type: ProfileType;
  /** Aggregates an entity's rows to its value, as text. */
  readonly value: Sql;
}

const ofPart = (part: string, cell: Sql, name?: string): Sql =>
  sql`MAX(CASE WHEN part = ${text(part)}${name === undefined ? nothing : sql` AND name = ${text(name)}`} THEN ${cell} END)`;

const entityType = ofPart("entity", sql`name`);

function metricValue(metric: Metric): Sql {
  const value = ofPart("metric", sql`content`, metric.name);
  const zero = sql`CASE WHEN ${lower(entityType)} IN (${list(metric.entities.map(text))}) THEN '0' END`;
  return startsAtZero(metric) ? sql`COALESCE(${value}, ${zero})` : value;
}

export function profileColumns({ traits, profile }: ProfileShape): ProfileColumn[] {
  const columnOf = (name: string): string => new Map(profile.columns).get(name) ?? name;
  return [
    ...[...traits].map(([name, column]): ProfileColumn => {
      const value = ofPart("trait", sql`NULLIF(content, '')`, name);
      return { column, type: ruleOfTrait(profile, name)?.type ?? "text", value };
    }),
    ...profile.metrics.map((metric) => ({
      column: columnOf(metric.name),
      type: metric.type,
      value: metricValue(metric),
    })),
    { column: columnOf("is_known"), type: "boolean", value: ofPart("entity", sql`content`) },
    { column: columnOf("updated_run_id"), type: "integer", value: sql`run_id` },
  ];
}

export const valueAt = (place: number): string => `value_${place}`;

/** A row for each entity of those that pass the filter, with each column's `valueAt`. One that has ended has no type. */
export const pivoted = (columns: readonly ProfileColumn[], filter: Sql): Sql => sql`
  (
    SELECT
      entity_id, run_id, ${entityType} AS entity_type, ${ofPart("gone", sql`content`)} AS merged_into,
      MAX(first_seen_at) AS first_seen, ${ofPart("entity", sql`occurred_at`)} AS last_seen,
      ${listLines(columns.map(({ value }, place) => sql`${value} AS ${word(valueAt(place))}`))}
    FROM ${tableOf(PROFILES)}
    WHERE ${filter}
    GROUP BY entity_id, run_id
  )`;

const isShownTrait = sql`part = 'trait' AND content <> ''`;

export function profileViews(shape: ProfileShape): View[] {
  const columns = profileColumns(shape);
  // The last is the run, which stays a number so that a filter on it skips the older rows.
  const cells = columns.map(({ column, type }, place) => {
    const value = word(valueAt(place));
    return sql`${place === columns.length - 1 ? sql`run_id` : typed(value, type)} AS ${ownName(column)}`;
  });
  return [
    {
      name: "nexus_resolved_entity_traits",
      select: sql`
        SELECT entity_id, name AS trait_name, content AS trait_value, occurred_at, source
        FROM ${tableOf(PROFILES)}
        WHERE ${isShownTrait}`,
    },
    {
      name: "nexus_entities",
      select: sql`
        SELECT
          entity_id, entity_type, first_seen AS first_seen_at, last_seen AS last_seen_at,
          ${listLines(cells)}
        FROM ${pivoted(columns, sql`part <> 'gone'`)} AS p`,
    },
  ];
}
