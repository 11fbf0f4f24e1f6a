import { z } from "zod";
import { parsedSetting } from "../../adapters/settings.js";
import { PUBLIC_DOMAINS } from "../../sql/clean/public-domains.js";
import { GA4_DEFAULTS } from "../../sql/read/presets/ga4.js";
import { PARTICIPANT_DEFAULTS } from "../../sql/read/presets/participants.js";
import type { Defaults } from "../../sql/read/presets/preset.js";
import { SEGMENT_DEFAULTS, SEGMENT_TABLE_NAMES } from "../../sql/read/presets/segment.js";
import { SNOWPLOW_DEFAULTS } from "../../sql/read/presets/snowplow.js";
import { parseTableName } from "./names.js";

const PRESETS = ["gmail", "google_calendar", "segment", "snowplow", "ga4"] as const;
type PresetName = (typeof PRESETS)[number];

const domains = z.array(
  parsedSetting(
    (written) => /^@?(?:www\.)?([\p{L}\p{N}_-]+(?:\.[\p{L}\p{N}_-]+)+)$/u.exec(written.trim().toLowerCase())?.[1],
    "must be a domain such as example.com",
  ),
);

const schemaName = parsedSetting((written) => {
  const parts = parseTableName(written);
  return parts && parts.length <= 2 ? { written, parts } : undefined;
}, "must be a schema name such as shop or raw.shop");

export const presetSettings = z.strictObject({
  preset: z.enum(PRESETS).optional().describe("Reads a loader's raw tables as they are."),
  schema: schemaName.optional().describe("For segment: the schema that holds identifies, tracks and the others."),
  dataset: schemaName.optional().describe("For ga4 on BigQuery: the dataset that holds the daily and intraday tables."),
  tables: z
    .array(z.enum(SEGMENT_TABLE_NAMES))
    .min(1, "must list at least one table")
    .optional()
    .describe("For segment: the tables to read. By default those that exist."),
  internal_domains: domains.optional().describe("For google_calendar: a meeting with only these is internal."),
  public_domains: domains.optional().describe("Replaces the list of mail domains that make no group."),
  more_public_domains: domains.optional().describe("Adds to the list of mail domains that make no group."),
});
type PresetSettings = z.output<typeof presetSettings>;

const BY_ADDRESS: readonly PresetName[] = ["gmail", "google_calendar"];

const ONLY_WITH: Readonly<Record<string, readonly PresetName[]>> = {
  schema: ["segment"],
  tables: ["segment"],
  dataset: ["ga4"],
  internal_domains: ["google_calendar"],
};

/** The ordinary keys that a preset settles itself. */
const NOT_WITH: Readonly<Record<string, readonly PresetName[]>> = {
  table: ["segment"],
  query: ["segment"],
  file: ["segment"],
  identifiers: BY_ADDRESS,
  traits: BY_ADDRESS,
  event_id: PRESETS,
  event_name: PRESETS,
  occurred_at: PRESETS,
  relationships: PRESETS,
  valid_to: PRESETS,
  key: PRESETS,
};

export function checkPreset(settings: PresetSettings, context: z.RefinementCtx): void {
  const { preset } = settings;
  const complain = (message: string, ...path: string[]) => context.addIssue({ code: "custom", message, path });
  for (const [key, value] of Object.entries(settings)) {
    const only = value === undefined ? undefined : ONLY_WITH[key];
    if (only && !(preset && only.includes(preset))) complain(`applies only with preset: ${only.join(" or ")}`, key);
    if (value !== undefined && preset && NOT_WITH[key]?.includes(preset))
      complain(`does not apply with preset: ${preset}`, key);
  }
  if (preset === "segment" && !settings.schema)
    complain("needs schema:, which holds identifies, tracks and the others");
}

export interface PresetConfig {
  readonly name: PresetName;
  /** The identifier and trait columns that the user named, and that must therefore exist. */
  readonly named: readonly { readonly column: string; readonly entity: string }[];
  readonly tables: readonly string[] | undefined;
  /** Whether the origin is a dataset with a table for each day. */
  readonly isDataset: boolean;
  readonly internalDomains: readonly string[];
  readonly publicDomains: readonly string[];
  /** As the source itself sets them, since a preset's defaults depend on the columns that it finds. */
  readonly ingestedAt: string | undefined;
  readonly lookback: bigint | undefined;
}

const DEFAULTS: Readonly<Record<PresetName, Defaults>> = {
  gmail: PARTICIPANT_DEFAULTS,
  google_calendar: PARTICIPANT_DEFAULTS,
  segment: SEGMENT_DEFAULTS,
  snowplow: SNOWPLOW_DEFAULTS,
  ga4: GA4_DEFAULTS,
};

/** The keys that a preset's source and an ordinary one share. */
interface SourceKeys extends PresetSettings {
  readonly identifiers?: readonly Entry[] | undefined;
  readonly traits?: readonly Entry[] | undefined;
  readonly ingested_at?: string | undefined;
  readonly lookback?: bigint | undefined;
}
type Entry = string | { readonly column: string; readonly entity?: string | undefined };

const spelledOut = (entry: Entry) =>
  typeof entry === "string"
    ? { column: entry, entity: "person" }
    : { column: entry.column, entity: entry.entity ?? "person" };

/** The source as a user would have described the preset's wide rows. */
export function withPresetDefaults<Source extends SourceKeys>(source: Source): Source {
  if (!source.preset) return source;
  const defaults = DEFAULTS[source.preset];
  const identifiers = source.identifiers ?? defaults.identifiers;
  const entities = identifiers.map((entry) => spelledOut(entry).entity);
  const hasMembers = defaults.membership && entities.includes("person") && entities.includes("group");
  const holder = source.schema ?? source.dataset;
  return {
    ...source,
    ...(holder && { table: holder }),
    identifiers,
    traits: source.traits ?? defaults.traits.filter((entry) => entities.includes(spelledOut(entry).entity)),
    relationships: hasMembers ? [{ type: "membership", from: {}, to: { entity: "group" } }] : [],
  };
}

export const interpretPreset = (source: SourceKeys): PresetConfig | undefined =>
  source.preset && {
    name: source.preset,
    named: [...(source.identifiers ?? []), ...(source.traits ?? [])].map(spelledOut),
    tables: source.tables && [...new Set(source.tables)],
    isDataset: source.dataset !== undefined,
    internalDomains: source.internal_domains ?? [],
    publicDomains: [...(source.public_domains ?? PUBLIC_DOMAINS), ...(source.more_public_domains ?? [])],
    ingestedAt: source.ingested_at,
    lookback: source.lookback,
  };
