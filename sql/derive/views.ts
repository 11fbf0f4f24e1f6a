import {
  nothing,
  nullOf,
  ownName,
  type Sql,
  sameColumns,
  sql,
  subquery,
  text,
  unionAll,
  type View,
  word,
  words,
} from "../fragment.js";
import { jsonObject, textOfValue } from "../functions.js";
import { distinctOf } from "../relations.js";
import { refusedMatches, rowsBehind } from "../resolve/match-links.js";
import { refusedMembers } from "../resolve/refusals.js";
import { mayRefuse, type Policy } from "../settings.js";
import { type FactLayout, storeOf } from "../store/facts.js";
import { tableOf } from "../store/literals.js";
import { STORED } from "../store/overlay.js";
import { isLasting, rowMoment, storedRows } from "../store/rows.js";
import { latestReads } from "../store/state.js";
import { IDENTIFIER, LINK, MAPPING, RECORDS, REFUSED } from "../store/tables.js";
import { activityViews } from "./activity.js";
import { factView } from "./fact-view.js";
import type { ProfileShape } from "./profile-views.js";
import { profileViews } from "./profile-views.js";
import type { Attribution } from "./sign-ins.js";

const rows = storedRows(STORED);

const entityIdentifiers: View = {
  name: "nexus_entity_identifiers",
  select: sql`
    SELECT
      source, event_id, edge_id, ${words(IDENTIFIER)}, role,
      ${rowMoment} AS occurred_at, _ingested_at
    FROM ${rows} AS r`,
};

/** A link is shown as a star around its smallest identifier, so n identifiers make n - 1 rows. */
const edges: View = {
  name: "nexus_entity_identifiers_edges",
  select: sql`
    WITH members AS (
      SELECT DISTINCT source, edge_id, ${words(IDENTIFIER)} FROM ${rows} AS r WHERE unlinked IS NULL
    ),
    ranked AS (
      SELECT
        members.*,
        ROW_NUMBER() OVER (PARTITION BY source, edge_id, entity_type ORDER BY identifier_type, identifier_value) AS place
      FROM members
    )
    SELECT
      a.source, a.edge_id,
      a.entity_type AS entity_type_a, a.identifier_type AS identifier_type_a, a.identifier_value AS identifier_value_a,
      b.entity_type AS entity_type_b, b.identifier_type AS identifier_type_b, b.identifier_value AS identifier_value_b
    FROM ranked AS a
    JOIN ranked AS b ON b.source = a.source AND b.edge_id = a.edge_id AND b.entity_type = a.entity_type
    WHERE a.place = 1 AND b.place > 1`,
};

const isRefused = sql`unlinked IN ('quarantined', 'split')`;

const refusedByRules = (policy: Policy): Sql => sql`
  UNION ALL
  SELECT
    r.row_source, r.row_event_id, r.edge_id, r.entity_type, r.identifier_type, r.identifier_value,
    CASE WHEN p.weak_id IS NOT NULL THEN 'limit' END, r.run_id
  FROM ${rowsBehind(refusedMatches(STORED), policy, STORED)} AS r
  LEFT JOIN ${tableOf(REFUSED)} AS p ON p.strong_id = r.other_id AND p.weak_id = r.identifier_id`;

/** Every row of each link in which some identifier was not allowed to take part. */
function refusedLinks(policy: Policy): View {
  const marks = [
    sql`SELECT ${words(LINK)}, ${nullOf("integer")} AS limited_id FROM ${storedRows(STORED, { rows: isRefused })} AS r`,
    ...(mayRefuse(policy)
      ? [sql`SELECT ${words(LINK)}, identifier_id FROM ${refusedMembers(STORED, policy)} AS r`]
      : []),
  ];
  return {
    name: "nexus_refused_links",
    select: sql`
      WITH marks AS ${subquery(unionAll(marks))}
      SELECT
        r.source, r.event_id, r.edge_id, r.entity_type, r.identifier_type, r.identifier_value,
        COALESCE(r.unlinked, CASE WHEN own.limited_id IS NOT NULL THEN 'limit' END) AS refused_as, r.run_id
      FROM ${storedRows(STORED, { rows: isLasting })} AS r
      JOIN ${distinctOf(sql`marks`, LINK)} AS refused ON ${sameColumns("refused", "r", LINK)}
      LEFT JOIN marks AS own ON ${sameColumns("own", "r", LINK)} AND own.limited_id = r.identifier_id
      ${mayRefuse(policy) && policy.matches.length > 0 ? refusedByRules(policy) : nothing}`,
  };
}

const watermarks: View = {
  name: "nexus_watermarks",
  select: sql`SELECT source, watermark, kind FROM ${latestReads} AS latest`,
};

/** `slug` is the entity type in a form that is safe in a name. */
const entityTypeView = (entityType: string, slug: string): View => ({
  name: `nexus_resolved_${slug}_identifiers`,
  select: sql`
    SELECT entity_id AS ${ownName(`${slug}_id`)}, identifier_type, identifier_value
    FROM ${tableOf(MAPPING)}
    WHERE entity_type = ${text(entityType)}`,
});

const rejectedFacts = (layout: FactLayout): Sql => sql`
  SELECT
    ${text(layout.name)} AS source, rejection AS reason, run_id,
    ${jsonObject(layout.columns.map(({ name, physical, kind }) => [name, textOfValue(word(physical), kind)]))} AS payload,
    stamp AS _ingested_at
  FROM ${tableOf(storeOf(layout).table)}
  WHERE rejection IS NOT NULL`;

const rejectedRecords = sql`
  SELECT source, name AS reason, run_id, content AS payload, stamp AS _ingested_at FROM ${tableOf(RECORDS)} WHERE kind = 'rejected'`;

/** `entityTypes` gives each one's name in a view. */
export const publicViews = (
  entityTypes: ReadonlyMap<string, string>,
  profile: ProfileShape,
  facts: readonly FactLayout[],
  attribution: Attribution,
): View[] => [
  entityIdentifiers,
  edges,
  watermarks,
  refusedLinks(attribution.policy),
  ...[...entityTypes].map(([type, slug]) => entityTypeView(type, slug)),
  ...facts.map((layout) => factView(layout)),
  ...profileViews(profile),
  ...activityViews(attribution),
  // Rejected rows stay where they were set aside, so each shows here once.
  { name: "nexus_rejected_rows", select: unionAll([rejectedRecords, ...facts.map(rejectedFacts)]) },
];
