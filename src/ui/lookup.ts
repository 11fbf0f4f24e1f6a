import type { Entity } from "../engine/inspect/lookup.js";
import { counted } from "../engine/phrases.js";
import { shortTime, table } from "./output.js";

const section = (header: string[], rows: (string | null)[][]): string[] =>
  rows.length > 0 ? ["", ...table(header, rows)] : [];

function describeProfile({
  entity_id: id,
  traits = [],
  metrics = [],
  relationships = [],
  relationship_count: total = 0,
  recent_events: recent = [],
  events,
}: Entity): string[] {
  return [
    ...section(
      ["Trait", "Value", "As of (UTC)", "Source"],
      traits.map(({ name, value, occurred_at: at, source }) => [name, value, shortTime(at), source]),
    ),
    ...section(
      ["Metric", "Value"],
      metrics.map(({ name, value }) => [name, value === null ? null : String(value)]),
    ),
    ...section(
      ["Relationship", "With", "Since (UTC)"],
      relationships.map((link) => [
        link.is_active ? link.type : `${link.type} (ended)`,
        link.entity_a_id === id ? `to ${link.entity_b_id}` : `from ${link.entity_a_id}`,
        shortTime(link.established_at),
      ]),
    ),
    ...(total > relationships.length
      ? [`and ${counted(total - relationships.length, "more is", "more are")} in nexus_relationships`]
      : []),
    ...section(
      [events ? "Event (UTC)" : "Recent event (UTC)", "Source", "Event id", "Name", "Role"],
      (events ?? recent).map((event) => [
        shortTime(event.occurred_at),
        event.source,
        event.event_id,
        event.event_name,
        event.role,
      ]),
    ),
  ];
}

function describeHoldings({
  spellings = [],
  temporal_identifiers: windows = [],
  trait_history: history = [],
  facts = [],
}: Entity): string[] {
  return [
    ...section(
      ["Type", "Value", "Also written as"],
      spellings.map(({ type, value, written }) => [type, value, JSON.stringify(written)]),
    ),
    ...section(
      ["Type", "Value", "Held from (UTC)", "Until"],
      windows.map((held) => [held.type, held.value, shortTime(held.valid_from), shortTime(held.valid_to)]),
    ),
    ...section(
      ["Trait history", "Value", "As of (UTC)", "Source", "Event id"],
      history.map((said) => [said.name, said.value, shortTime(said.occurred_at), said.source, said.event_id]),
    ),
    ...facts.flatMap(({ name, rows }) =>
      section(
        [`Fact ${name}`, ...Object.keys(rows[0]?.columns ?? {})],
        rows.map(({ status, columns }) => [status, ...Object.values(columns)]),
      ),
    ),
  ];
}

export function describeEntity(entity: Entity): string[] {
  const { entity_id: id, identifiers, other_entity_ids: others } = entity;
  return [
    ...(entity.retired_id ? [`${entity.retired_id} is retired. Its identifiers went to:`] : []),
    `${id} (${entity.entity_type}), ${counted(identifiers.length, "identifier")} as of run ${entity.run_id}`,
    "",
    ...table(
      ["Type", "Value"],
      identifiers.map(({ type, value }) => [type, value]),
    ),
    ...describeProfile(entity),
    ...describeHoldings(entity),
    ...(others.length > 0
      ? ["", `The same identifier also belongs to ${others.join(", ")}, of another entity type.`]
      : []),
  ];
}
