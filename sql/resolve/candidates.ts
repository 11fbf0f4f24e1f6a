import { folded } from "../clean/fold.js";
import { JUNK } from "../clean/no-value.js";
import { normalize, problemOf } from "../clean/normalize.js";
import type { Sql } from "../fragment.js";
import {
  allOf,
  anyOf,
  cast,
  integer,
  join,
  list,
  listLines,
  sameByKey,
  sameColumns,
  sql,
  subquery,
  text,
  unionAll,
  word,
  words,
} from "../fragment.js";
import { key, lower, matches } from "../functions.js";
import { rowOfTrait } from "../read/records.js";
import { columnsWith, distinctOf, firstPer, isIn, where } from "../relations.js";
import type { MatchRule, Policy, SettingsByType } from "../settings.js";
import { bySlot, crossSlots } from "../slots.js";
import { currentRecords, type ReusedIds } from "../store/current.js";
import { decided } from "../store/decisions.js";
import { columnsOf } from "../store/literals.js";
import { CANDIDATES, SIMILAR } from "../store/match-tables.js";
import { Tables } from "../store/overlay.js";
import { bareRows, edgeKey, having, rankOf, rowMoment, storedRows } from "../store/rows.js";
import { IDENTIFIER, LINK, RECORDS, ROWS, SPELLINGS } from "../store/tables.js";
import { SOURCE_VERSIONS } from "../store/version-tables.js";
import { strongestFirst } from "./strength.js";

// The rows that match rules compare.

export interface Matching extends ReusedIds {
  readonly policy: Policy;
  /** The identifier types that are named like a rule's trait. What they drop is junk there too. */
  readonly types: SettingsByType;
  /** Whether any source has a table of traits. */
  readonly hasTraitTables: boolean;
}

export const traitsOf = (rules: readonly MatchRule[]): string[] => [
  ...new Set(rules.flatMap(({ same, similar }) => [...same, ...similar])),
];

const about = sql`COALESCE(edge_id, identifier_value)`;

/** What the changes to `tables` bear on, as CANDIDATES has it in `about`. Nothing where they bear on none. */
export function touchedSubjects(tables: Tables, { hasTraitTables }: Matching): Sql | undefined {
  const all = tables.beforeRemovals();
  const edges = tables.changed(ROWS, "edge_key");
  const records = [
    ...tables.changed(RECORDS, "probe_key"),
    ...tables
      .changed(SOURCE_VERSIONS, "payload_hash")
      .map((rows) => sql`SELECT ${key(sql`payload_hash`)} FROM ${subquery(rows)} AS v`),
  ];
  const rows = all.read(ROWS, sql`edge_key IN (${unionAll(edges)})`);
  const parts = [
    ...(edges.length > 0 ? [sql`SELECT edge_id AS about FROM ${rows} AS r`] : []),
    ...(edges.length > 0 && hasTraitTables
      ? [sql`SELECT identifier_value FROM ${all.read(SPELLINGS, isIn("spelling_id", rows))} AS s`]
      : []),
    ...(records.length > 0
      ? [
          sql`SELECT ${about} AS about FROM ${all.read(RECORDS, sql`probe_key IN (${unionAll(records)})`)} AS x WHERE kind = 'trait'`,
        ]
      : []),
  ];
  return parts.length > 0
    ? sql`SELECT about, ${key(sql`about`)} AS about_key FROM ${distinctOf(subquery(unionAll(parts)), ["about"])} AS touched WHERE about IS NOT NULL`
    : undefined;
}

const cell = (name: string, place: number): Sql => word(`${name}_${place}`);

const pivoted = (traits: readonly string[]): Sql =>
  list(
    traits.map(
      (trait, place) =>
        sql`MIN(CASE WHEN ${lower(sql`name`)} = ${text(trait)} THEN content END) AS ${cell("trait", place)}`,
    ),
  );

/** A wide row stands for its link's head. What is left of a link whose head was forgotten does not take its place. */
function wideRows(traits: readonly string[], policy: Policy, tables: Tables, touched: Sql | undefined): Sql {
  const onEdges = touched ? sql`edge_key IN (SELECT ${edgeKey} FROM said WHERE edge_id IS NOT NULL)` : sql`TRUE`;
  const linking = sql`(SELECT r.*, ${rankOf(policy)} AS type_rank, ${rowMoment} AS moment FROM ${storedRows(tables, { rows: sql`unlinked IS NULL AND ${onEdges}` })} AS r)`;
  return sql`
    SELECT h.edge_id AS about, h.source, h.event_id, h.entity_type, h.identifier_id, h.spelling_id, h.moment, ${list(traits.map((_, place) => cell("trait", place)))}
    FROM (SELECT ${words(LINK)}, ${pivoted(traits)} FROM said WHERE edge_id IS NOT NULL GROUP BY ${words(LINK)}, ${rowOfTrait}) AS t
    JOIN ${firstPer(linking, { per: words(LINK), order: sql`${strongestFirst}, moment, event_id` })} AS h ON ${sameColumns("h", "t", LINK)}
    WHERE COALESCE(h.lost_rank >= h.type_rank, TRUE) AND h.is_disowned IS NULL`;
}

/** In a table of traits, a row is all that one event says of one identifier. That must link somewhere. */
function namedRows(traits: readonly string[], tables: Tables): Sql {
  const row = words(["source", "event_id", ...IDENTIFIER]);
  const latest = firstPer(where(sql`said`, sql`edge_id IS NULL`), {
    per: sql`${row}, ${lower(sql`name`)}`,
    order: sql`COALESCE(occurred_at, stamp) DESC, stamp DESC, content`,
  });
  const spelt = having(tables, SPELLINGS, where(sql`said`, sql`edge_id IS NULL`));
  const linking = bareRows(tables, sql`unlinked IS NULL AND ${isIn("spelling_id", spelt)}`);
  return sql`
    SELECT t.identifier_value, t.source, t.event_id, t.entity_type, s.identifier_id, s.spelling_id, t.moment, ${list(traits.map((_, place) => cell("trait", place)))}
    FROM (SELECT ${row}, MAX(COALESCE(occurred_at, stamp)) AS moment, ${pivoted(traits)} FROM ${latest} AS x GROUP BY ${row}) AS t
    JOIN (
      SELECT ${words(IDENTIFIER)}, identifier_id, MIN(spelling_id) AS spelling_id
      FROM ${where(spelt, isIn("spelling_id", linking))} AS s
      GROUP BY ${words(IDENTIFIER)}, identifier_id
    ) AS s ON ${sameColumns("s", "t", IDENTIFIER)}
    LEFT JOIN ${distinctOf(decided(tables, "split_event"), ["source", "event_id"])} AS e ON ${sameColumns("e", "t", ["source", "event_id"])}
    WHERE e.event_id IS NULL`;
}

/** Adds `value_<place>` for each trait: folded, or NULL where it is missing. */
function withValues(rows: Sql, traits: readonly string[], types: SettingsByType): Sql {
  const slots = traits.map((type, place) => ({ type, raw: cell("trait", place), as: `typed_${place}` }));
  const typed = slots.filter(({ type }) => types.has(type));
  const values = slots.map((slot, place) => {
    const isJunk = anyOf([
      matches(lower(slot.raw), `${JUNK}|unknown`),
      ...(typed.includes(slot) ? [sql`${problemOf(slot)} IS NOT NULL`] : []),
    ]);
    return sql`CASE WHEN NOT ${isJunk} THEN NULLIF(${folded(slot.raw)}, '') END AS ${cell("value", place)}`;
  });
  return sql`
    SELECT
      ${listLines([sql`judged.*`, ...values])}
    FROM ${subquery(typed.length > 0 ? normalize(rows, types, typed) : rows)} AS judged`;
}

/** The CANDIDATES that `tables` gives: all, or only those of the `touched` subjects. */
export function candidatesOf(matching: Matching, tables: Tables, touched: Sql | undefined, runId: number): Sql {
  const { policy, hasTraitTables } = matching;
  const rules = policy.matches;
  const traits = traitsOf(rules);
  const isTouched = touched
    ? sql`${hasTraitTables ? about : sql`edge_id`} IN (SELECT about FROM ${touched})`
    : sql`TRUE`;
  const records = tables.read(
    RECORDS,
    sql`kind = 'trait' AND ${isTouched} AND ${lower(sql`name`)} IN (${list(traits.map(text))})`,
  );
  const rows = unionAll([
    wideRows(traits, policy, tables, touched),
    ...(hasTraitTables ? [namedRows(traits, tables)] : []),
  ]);
  const valueOf = (trait: string | undefined): Sql =>
    trait === undefined ? sql`''` : cell("value", traits.indexOf(trait));
  const similar = SIMILAR.map((name, place) => ({ name, values: rules.map((rule) => valueOf(rule.similar[place])) }));
  const cells = {
    group_key: key(sql`${cast(sql`rule_no`, "text")} || ' ' || same_values`),
    about_key: key(sql`about`),
    run_id: integer(runId),
  };
  return sql`
    WITH said AS ${where(currentRecords(matching, tables, records), sql`is_latest`)}
    SELECT ${columnsWith(columnsOf(CANDIDATES), cells)}
    FROM (
      SELECT
        about, source, event_id, identifier_id, spelling_id, moment, ${cast(sql`slot + 1`, "integer")} AS rule_no,
        ${bySlot(rules.map(({ same }) => join(same.map(valueOf), sql` || ' ' || `)))} AS same_values,
        ${listLines(similar.map(({ name, values }) => sql`${bySlot(values)} AS ${word(name)}`))}
      FROM ${subquery(withValues(rows, traits, matching.types))} AS compared
      ${crossSlots(rules.map(({ entity }) => sql`${text(entity)} AS rule_entity`))}
      WHERE entity_type = rule_entity
    ) AS by_rule
    WHERE ${allOf(["same_values", ...SIMILAR].map((name) => sql`${word(name)} IS NOT NULL`))}`;
}

export const formerCandidates = (tables: Tables, touched: Sql): Sql => sql`
  SELECT c.group_key, c.identifier_id
  FROM ${tables.read(CANDIDATES)} AS c
  JOIN ${touched} AS t ON ${sameByKey("t", "c", "about_key", ["about"])}`;
