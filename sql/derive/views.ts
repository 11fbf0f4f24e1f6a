import { ownName, type Sql, sql, text, unionAll, words } from "../fragment.js";
import { tableOf } from "../store/literals.js";
import { latestReads } from "../store/state.js";
import { IDENTIFIER, MAPPING, ROWS } from "../store/tables.js";

export interface View {
  readonly name: string;
  readonly select: Sql;
}

const entityIdentifiers: View = {
  name: "nexus_entity_identifiers",
  select: sql`
    SELECT
      source, event_id, edge_id, ${words(IDENTIFIER)}, role,
      COALESCE(occurred_at, _ingested_at) AS occurred_at, _ingested_at
    FROM ${tableOf(ROWS)}`,
};

/** A link is shown as a star around its smallest identifier, so n identifiers make n - 1 rows. */
const edges: View = {
  name: "nexus_entity_identifiers_edges",
  select: sql`
    WITH members AS (
      SELECT DISTINCT source, edge_id, ${words(IDENTIFIER)} FROM ${tableOf(ROWS)} WHERE unlinked IS NULL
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

const watermarks: View = {
  name: "nexus_watermarks",
  select: sql`
    SELECT source, watermark, kind
    FROM (
      ${latestReads}
    ) AS latest`,
};

export const FIXED_VIEWS: readonly View[] = [entityIdentifiers, edges, watermarks];

/** Rejected rows stay where they were set aside, so each shows here once. */
export const rejectedRowsView = (selects: readonly Sql[]): View => ({
  name: "nexus_rejected_rows",
  select: unionAll(selects),
});

/** `slug` is the entity type in a form that is safe in a name. */
export const entityTypeView = (entityType: string, slug: string): View => ({
  name: `nexus_resolved_${slug}_identifiers`,
  select: sql`
    SELECT entity_id AS ${ownName(`${slug}_id`)}, identifier_type, identifier_value
    FROM ${tableOf(MAPPING)}
    WHERE entity_type = ${text(entityType)}`,
});
