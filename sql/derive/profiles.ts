import type { Sql } from "../fragment.js";
import { anyOf, cast, integer, nullOf, sameColumns, sql, subquery, text, unionAll, word, words } from "../fragment.js";
import { epochMicros, key, lower } from "../functions.js";
import { isOfHash } from "../read/hashes.js";
import { mayRefuse } from "../settings.js";
import { cellsOf } from "../store/literals.js";
import type { ProfileRules } from "../store/profile-rules.js";
import { PROFILES } from "../store/profile-table.js";
import { bareRows, withSpellings } from "../store/rows.js";
import { IDENTIFIER, MAPPING } from "../store/tables.js";
import { attributedRows, believedTime } from "./attribution.js";
import type { MeasuredFact } from "./metrics.js";
import { measure } from "./metrics.js";
import type { Attribution, EntityFilter } from "./sign-ins.js";
import { everyone } from "./sign-ins.js";
import { CANDIDATE, traitCandidates, winningTraits } from "./traits.js";

// The rows of PROFILES. Each part but a metric is the best of its candidates, so an entity that has only gained rows
// needs no more than those and what it holds already.

export interface Profiling {
  readonly attribution: Attribution;
  readonly rules: ProfileRules;
  readonly hasTraits: boolean;
  /** Those that have a metric. */
  readonly facts: readonly MeasuredFact[];
}

/** Some tables, and the entities whose candidates are taken from them. */
export interface Evidence {
  readonly attribution: Attribution;
  readonly scope: EntityFilter;
}

/** Where the profiles of some entities come from. */
interface Makings {
  readonly evidence: readonly Evidence[];
  /** The entities whose metrics are worked out. */
  readonly measured?: EntityFilter | undefined;
  /** Stored rows that still hold, under the id of their entity now. */
  readonly kept?: Sql;
}

const SIGHTING = ["entity_id", "name", "content", "rank_no", "first_seen_at", "occurred_at"];

/** An entity is seen by its own rows, or if it has none, by those that carry its identifiers. */
function sightings({ attribution, scope }: Evidence, { anonymous }: ProfileRules): Sql[] {
  const { tables, policy } = attribution;
  const moment = sql`COALESCE(${believedTime(attribution, epochMicros(sql`_ingested_at`))}, _ingested_at)`;
  const span = sql`MIN(${moment}) AS first_seen_at, MAX(${moment}) AS occurred_at`;
  const isAnonymous = anyOf(anonymous.map((type) => sql`${lower(sql`m.identifier_type`)} = ${text(type)}`));
  const identifiers = (first: Sql, last: Sql, rank: Sql): Sql => sql`
    SELECT
      m.entity_id, m.entity_type AS name, CASE WHEN ${isAnonymous} THEN 'false' ELSE 'true' END AS content, ${rank} AS rank_no,
      ${first} AS first_seen_at, ${last} AS occurred_at
    FROM ${tables.read(MAPPING, scope(sql`entity_id`))} AS m`;
  if (mayRefuse(policy)) {
    return [
      identifiers(nullOf("timestamp"), nullOf("timestamp"), sql`2`),
      sql`
        SELECT entity_id, entity_type, 'false', rank_no, ${span}
        FROM (SELECT r.*, CASE WHEN attributed_by IS NULL THEN 1 ELSE 0 END AS rank_no FROM ${attributedRows(attribution, scope)} AS r) AS seen
        GROUP BY entity_id, entity_type, rank_no`,
    ];
  }
  // Every row is then its own identifier's, so rows are folded by number before they meet any text.
  const spans = sql`(SELECT spelling_id, ${span} FROM ${bareRows(tables, sql`NOT ${isOfHash}`)} AS r GROUP BY spelling_id)`;
  return [
    sql`
      ${identifiers(sql`s.first_seen_at`, sql`s.occurred_at`, sql`CASE WHEN s.spelling_id IS NULL THEN 2 ELSE 0 END`)}
      LEFT JOIN ${withSpellings(tables, spans)} AS s ON ${sameColumns("s", "m", IDENTIFIER)}`,
  ];
}

function entitiesOf(seen: Sql): Sql {
  const extreme = (call: Sql, column: Sql): Sql =>
    sql`COALESCE(${call}(CASE WHEN rank_no = 0 THEN ${column} END), ${call}(${column}))`;
  return sql`
    (
      SELECT
        entity_id, name, MAX(content) AS is_known, ${cast(sql`MIN(rank_no)`, "integer")} AS best_rank,
        ${extreme(sql`MIN`, sql`first_seen_at`)} AS earliest, ${extreme(sql`MAX`, sql`occurred_at`)} AS latest
      FROM ${seen} AS seen
      GROUP BY entity_id, name
    )`;
}

export const entityKey = key(sql`entity_id`);

/** As PROFILES holds them. */
export function profileRows(
  { rules, hasTraits, facts, attribution }: Profiling,
  { evidence, measured, kept }: Makings,
  runId: number,
): Sql {
  const held = (part: string, columns: readonly string[]): Sql[] =>
    kept ? [sql`SELECT ${words(columns)} FROM ${kept} AS k WHERE part = ${text(part)}`] : [];
  const rowsOf = (part: string, rows: Sql, columns: readonly string[], cells = {}): Sql => {
    const own = Object.fromEntries(columns.map((name) => [name, word(name)]));
    const all = { ...own, entity_key: entityKey, part: text(part), run_id: cast(integer(runId), "integer"), ...cells };
    return sql`SELECT ${cellsOf(PROFILES, all)} FROM ${rows} AS p`;
  };
  const seen = [...evidence.flatMap((one) => sightings(one, rules)), ...held("entity", SIGHTING)];
  const candidates = [
    ...evidence.map((one) => traitCandidates(one.attribution, rules, one.scope)),
    ...held("trait", CANDIDATE),
  ];
  const figure = ["entity_id", "name", "content"];
  const figures = [
    ...(measured ? facts.map((fact) => measure(fact, rules.metrics, attribution.tables, measured)) : []),
    ...(facts.length > 0 ? held("metric", figure) : []),
  ];
  return unionAll([
    rowsOf("entity", entitiesOf(subquery(unionAll(seen))), SIGHTING, {
      content: sql`is_known`,
      rank_no: sql`best_rank`,
      first_seen_at: sql`earliest`,
      occurred_at: sql`latest`,
    }),
    ...(hasTraits ? [rowsOf("trait", winningTraits(subquery(unionAll(candidates)), rules), CANDIDATE)] : []),
    ...(figures.length > 0 ? [rowsOf("metric", subquery(unionAll(figures)), figure)] : []),
  ]);
}

export const allProfiles = (profiling: Profiling, runId: number): Sql =>
  profileRows(
    profiling,
    { evidence: [{ attribution: profiling.attribution, scope: everyone }], measured: everyone },
    runId,
  );
