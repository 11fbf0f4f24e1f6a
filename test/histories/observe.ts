import { byCodePoint, keyOf } from "../support/model.js";
import type { Project } from "../support/project.js";

const IDENTIFIER = "entity_type identifier_type identifier_value";

const TABLES = {
  log: `nexus_resolution_log: resolution_id resolved_at_watermark run_id epoch ${IDENTIFIER} resolution_reason entity_id previous_entity_id`,
  runs: "nexus_runs: run_id",
  watermarks: "nexus_watermarks: source watermark",
  sightings: `nexus_entity_identifiers: source event_id ${IDENTIFIER}`,
  refused: `nexus_refused_links: source event_id ${IDENTIFIER} refused_as`,
  events: "nexus_events: source event_id",
  participants: "nexus_entity_participants: source event_id entity_id attributed_by",
  traits: "nexus_resolved_entity_traits: entity_id trait_value",
  validity: "nexus_identifier_validity: identifier_value entity_id valid_from valid_to",
  orders: "nexus_fact_orders: id seq amount user_id email card entity_id matched_by",
  rejected: "nexus_rejected_rows: reason _ingested_at",
};

export const keyIn = (row) => keyOf(row.entity_type, `${row.identifier_type}:${row.identifier_value}`);

async function pairDecisionsOf(project: Project) {
  const { decisions } = await project.nexus().decisions();
  const pairs = (wanted: string) =>
    decisions
      .filter(({ kind }) => kind === wanted)
      .map(({ subject, other }) => [subject, other].sort(byCodePoint).join(" "));
  return { merges: pairs("merge"), apart: pairs("apart") };
}

/** The public tables, as rows of text. A quick look takes only the mapping and the log. */
export async function observe(project: Project, isQuick = false) {
  const seen: any = { mapping: await project.mapping() };
  for (const [name, spelled] of Object.entries(isQuick ? { log: TABLES.log } : TABLES)) {
    const [table, ...columns] = spelled.split(/:? /);
    const rows = await project.read(table, columns);
    seen[name] = rows.map((row) => Object.fromEntries(columns.map((column, at) => [column, row[at]])));
  }
  if (!isQuick) seen.decided = await pairDecisionsOf(project);
  return seen;
}
