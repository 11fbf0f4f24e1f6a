import { COMPANIONS, type SourceForm } from "../../../sql/read/form.js";
import type { AnyFeedConfig, SourceConfig } from "../../config/model.js";
import { ColumnFinder } from "./columns.js";
import { presetColumns, presetForm } from "./presets.js";

export const LONG_FORM = ["edge_id", "entity_type", "identifier_type", "identifier_value"];

/** The columns that every file of the source must have. */
export function sourceColumns(source: SourceConfig): (string | undefined)[] {
  if (source.preset) return presetColumns(source);
  if (source.companion) return [...COMPANIONS[source.companion].required];
  return [...(source.identifiers?.map(({ column }) => column) ?? LONG_FORM), source.eventId];
}

/** Configured columns that some files of the source may lack. */
export const optionalSourceColumns = (source: SourceConfig): (string | undefined)[] => [
  source.eventName,
  source.validTo,
  ...source.traits.map(({ column }) => column),
  ...source.relationships.map(({ isActive }) => isActive),
];

export function formOf(source: SourceConfig, finder: ColumnFinder): SourceForm {
  if (source.preset) return presetForm(source, source.preset, finder);
  if (source.companion) {
    const { required, optional } = COMPANIONS[source.companion];
    const find = (name: string) => (name.includes("identifier") ? finder.scalar(name) : finder.required(name));
    const columns = new Map([
      ...optional.map((name) => [name, finder.optional(name)] as const),
      ...required.map((name) => [name, find(name)] as const),
    ]);
    return { form: source.companion, columns };
  }
  const eventId = finder.configured(source.eventId, "event_id");
  if (source.identifiers) {
    return {
      form: "wide",
      eventId,
      eventName: finder.configured(source.eventName, "event_name"),
      occurredAt: finder.peek(source.occurredAt ?? "occurred_at"),
      identifiers: source.identifiers.map((entry) => ({ ...entry, column: finder.scalar(entry.column) })),
      traits: source.traits.map((entry) => ({ ...entry, column: finder.required(entry.column) })),
      relationships: source.relationships.map((entry) => ({
        ...entry,
        isActive: entry.isActive === undefined ? undefined : finder.required(entry.isActive),
      })),
    };
  }
  return {
    form: "long",
    eventId,
    edgeId: finder.scalar("edge_id"),
    entityType: finder.scalar("entity_type"),
    identifierType: finder.scalar("identifier_type"),
    identifierValue: finder.scalar("identifier_value"),
    role: finder.optional("role"),
  };
}

export const missingColumnRemedy = (config: AnyFeedConfig): string =>
  config.kind === "fact" || config.identifiers || config.companion
    ? "Correct the column's name in the config, or add the column to the source."
    : `A source with no identifiers: key is in long form, with ${LONG_FORM.join(", ")}. For one row per record, list its columns under identifiers:.`;
