import { NexusError } from "../../adapters/errors.js";
import type { FileSource } from "../../adapters/files.js";
import type { WarehouseSettings } from "../../adapters/index.js";
import type { DateOrder, NamePart } from "../../sql/dialect.js";
import type { Companion, Declaration, IdentifierColumn, TraitColumn } from "../../sql/read/form.js";
import type { LinkLimit } from "../../sql/resolve/hubs.js";
import type { Policy, SettingsByType } from "../../sql/settings.js";
import type { Stamp } from "../../sql/stamp.js";
import type { Match } from "../../sql/store/facts.js";
import type { MetricRule, TraitRule, TraitType } from "../../sql/store/profile-rules.js";
import type { Problem } from "./document.js";
import type { PresetConfig } from "./presets.js";

// The config as the engine uses it: validated, with every default filled in.

export type Origin =
  | { readonly kind: "table"; readonly written: string; readonly parts: readonly NamePart[] }
  | { readonly kind: "query"; readonly written: string }
  | {
      readonly kind: "file";
      readonly written: string;
      readonly options: Omit<FileSource, "pattern" | "requiredColumns">;
    };

/** Anything that is read past a watermark. */
export interface FeedConfig {
  readonly kind: "source" | "fact";
  readonly name: string;
  /** The key in the config that it stands under. A source with several tables has a feed for each. */
  readonly source: string;
  readonly origin: Origin;
  readonly ingestedAt: string;
  readonly ingestedAtFallback: string | undefined;
  readonly vintage: Stamp | "auto" | undefined;
  /** Microseconds. */
  readonly lookback: bigint;
  readonly partitionSlack: bigint | undefined;
  readonly allowsMasking: boolean;
  readonly occurredAt: string | undefined;
  readonly dateOrder: DateOrder | undefined;
}

export type IdentifierColumnConfig = IdentifierColumn<string>;

/** The columns that make a feed's rows versions of records. */
export interface Keying {
  readonly key: readonly string[];
  readonly revision: string | undefined;
  readonly deleted: string | undefined;
  readonly ignore: readonly string[];
}

export interface SourceConfig extends FeedConfig {
  readonly kind: "source";
  readonly keying: (Keying & { readonly keepsFormerLinks: boolean }) | undefined;
  readonly validTo: string | undefined;
  readonly preset: PresetConfig | undefined;
  readonly eventName: string | undefined;
  readonly traits: readonly TraitColumn<string>[];
  /** The traits that match rules name, in lower case. */
  readonly compared: readonly string[];
  readonly relationships: readonly Declaration<string>[];
  /** Set where this is not the source's own table, but one beside it. */
  readonly companion: Companion | undefined;
  readonly eventId: string | undefined;
  /** Sorted, so that their order in the file never matters. Absent in the long form. */
  readonly identifiers: readonly IdentifierColumnConfig[] | undefined;
}

export interface FactConfig extends FeedConfig, Keying {
  readonly kind: "fact";
  readonly match: readonly Match[];
  /** The columns that a forget blanks on the person's own rows. */
  readonly personal: readonly string[];
}

export type AnyFeedConfig = SourceConfig | FactConfig;

export interface MetricConfig extends MetricRule {
  readonly type: TraitType | undefined;
}

/** `fail_if` */
interface Thresholds {
  readonly fused: number | undefined;
  readonly entitySize: number | undefined;
  readonly merged: number | undefined;
}

export interface Config {
  /** The folder that relative paths start from. */
  readonly directory: string;
  readonly warehouse: WarehouseSettings;
  readonly incremental: boolean;
  readonly maxRecursion: number;
  readonly autofilter: number | undefined;
  readonly cleaning: {
    readonly version: number;
    /** Whether the config names it. Otherwise stored tables keep theirs. */
    readonly isStated: boolean;
    /** The keys in use that version 1 lacks. */
    readonly newerKeys: readonly string[];
    readonly identifiersUnder: (version: number) => SettingsByType;
  };
  readonly identifiers: SettingsByType;
  readonly linkLimits: readonly LinkLimit[];
  readonly policy: Omit<Policy, "hasPairDecisions">;
  /** Microseconds. */
  readonly attributionWindow: bigint;
  readonly failIf: Thresholds;
  /** The lower-cased types that the config itself gives rules. */
  readonly configuredTypes: readonly string[];
  readonly sources: readonly SourceConfig[];
  readonly facts: readonly FactConfig[];
  readonly traits: readonly TraitRule[];
  readonly metrics: readonly MetricConfig[];
  /** In lower case. */
  readonly anonymousTypes: readonly string[];
  /** For a fault that only the warehouse shows. The message has its place in the config. */
  readonly invalid: (problem: Problem) => NexusError;
}

export const withCleaning = (config: Config, version: number): Config => ({
  ...config,
  cleaning: { ...config.cleaning, version },
  identifiers: config.cleaning.identifiersUnder(version),
});

/** A source and a fact may share a name. */
export const feedId = ({ kind, name }: { readonly kind: string; readonly name: string }): string => `${kind} ${name}`;

/** `Source web`, to start a message. */
export const feedTitle = ({ kind, name }: { readonly kind: string; readonly name: string }): string =>
  `${kind === "fact" ? "Fact" : "Source"} ${name}`;

export const describeColumn = ({
  column,
  type,
  entity,
  role,
  country_column,
  separator,
}: IdentifierColumnConfig): string =>
  `${column.toLowerCase()} as ${entity} ${type}${role === null ? "" : ` in role ${role}`}` +
  (country_column ? ` by ${country_column.toLowerCase()}` : "") +
  (separator ? ` split at ${JSON.stringify(separator)}` : "");

/** Those whose event ids come from devices, and so repeat by accident. */
export const sourcesReusingIds = (sources: readonly SourceConfig[]): string[] => [
  ...new Set(
    sources.flatMap(({ source, preset }) => (preset?.name === "segment" || preset?.name === "snowplow" ? source : [])),
  ),
];
