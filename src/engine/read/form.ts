import type { Column } from "../../../sql/dialect.js";
import type { KeyShape, LongForm, SourceKeys, WideForm } from "../../../sql/read/form.js";
import { COMPANIONS, type SourceForm } from "../../../sql/read/form.js";
import type { AnyFeedConfig, Keying, SourceConfig } from "../../config/model.js";
import { keyedBy, sourceRule } from "../store/config-rules.js";
import { shortHash } from "../store/names.js";
import { ColumnFinder } from "./columns.js";
import { presetColumns, presetForm } from "./presets.js";

export const LONG_FORM = ["edge_id", "entity_type", "identifier_type", "identifier_value"];

/** The columns that every file of the source must have. */
export function sourceColumns(source: SourceConfig): (string | undefined)[] {
  if (source.preset) return presetColumns(source);
  if (source.companion) return [...COMPANIONS[source.companion].required];
  return [
    ...(source.identifiers?.flatMap(({ column, country_column: country }) => [column, country]) ?? LONG_FORM),
    source.eventId,
    ...(source.keying?.key ?? []),
    source.keying?.revision,
  ];
}

/** Configured columns that some files of the source may lack. */
export const optionalSourceColumns = (source: SourceConfig): (string | undefined)[] => [
  source.eventName,
  source.validTo,
  source.keying?.deleted,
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
  const form = ownForm(source, finder);
  return source.keying ? { ...form, keys: sourceKeys(source, source.keying, form, finder) } : form;
}

export function keyShapeOf({ key, revision, deleted, ignore }: Keying, finder: ColumnFinder): KeyShape {
  for (const name of ignore) if (!finder.peek(name)) finder.missing.push(name);
  return {
    key: key.map((name) => finder.required(name)),
    revision: finder.named(revision),
    deleted: finder.named(deleted),
  };
}

/** Only what nexus takes from a row makes a version distinct, so a loader's own columns never do. */
function sourceKeys(source: SourceConfig, keying: Keying, form: WideForm | LongForm, finder: ColumnFinder): SourceKeys {
  const { former_links: _, ...rule } = sourceRule(source);
  const ignored = keying.ignore.map((name) => finder.peek(name));
  const unlessIgnored = (column: Column | undefined) => (ignored.includes(column) ? undefined : column);
  const byName = (columns: readonly (Column | undefined)[]) =>
    columns
      .flatMap((column) => unlessIgnored(column) ?? [])
      .sort((a, b) => (a.name.toLowerCase() < b.name.toLowerCase() ? -1 : 1));
  const said =
    form.form === "wide"
      ? byName([...form.traits.map(({ column }) => column), ...form.relationships.map(({ isActive }) => isActive)])
      : [];
  const times = [source.occurredAt ?? "occurred_at", source.validTo ?? "valid_to"].map((name) => finder.peek(name));
  const payload = [
    ...(form.form === "wide"
      ? [
          ...form.identifiers.flatMap(({ column, country }) => (country ? [column, country] : [column])),
          unlessIgnored(form.eventName),
        ]
      : [form.edgeId, form.entityType, form.identifierType, form.identifierValue, form.role]),
    ...[form.eventId, ...times.map((column) => (column && finder.used.has(column) ? column : undefined))].map(
      unlessIgnored,
    ),
    ...said,
  ];
  const taken = [...source.traits, ...source.relationships, ...keying.ignore]
    .map((entry) => JSON.stringify(entry))
    .sort();
  return {
    ...keyShapeOf(keying, finder),
    keyed: keyedBy(source.source, sourceRule(source)),
    payload,
    shape: shortHash(JSON.stringify([rule, taken])),
  };
}

function ownForm(source: SourceConfig, finder: ColumnFinder): WideForm | LongForm {
  const eventId = finder.configured(source.eventId, "event_id");
  if (source.identifiers) {
    return {
      form: "wide",
      eventId,
      eventName: finder.configured(source.eventName, "event_name"),
      occurredAt: finder.peek(source.occurredAt ?? "occurred_at"),
      identifiers: source.identifiers.map((entry) => ({
        ...entry,
        column: finder.scalar(entry.column),
        country: finder.named(entry.country_column),
      })),
      traits: source.traits.map((entry) => ({ ...entry, column: finder.required(entry.column) })),
      compared: source.compared,
      relationships: source.relationships.map((entry) => ({
        ...entry,
        isActive: finder.named(entry.isActive),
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
