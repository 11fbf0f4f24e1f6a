import type { WideForm } from "../../../sql/read/form.js";
import { GA4_TIME, ga4Form } from "../../../sql/read/presets/ga4.js";
import { gmailRows } from "../../../sql/read/presets/gmail.js";
import { calendarRows } from "../../../sql/read/presets/google-calendar.js";
import { participantForm } from "../../../sql/read/presets/participants.js";
import { SEGMENT_LOAD_STAMPS, segmentForm } from "../../../sql/read/presets/segment.js";
import { SNOWPLOW_LOAD_STAMPS, snowplowForm } from "../../../sql/read/presets/snowplow.js";
import type { AnyFeedConfig, SourceConfig } from "../../config/model.js";
import type { PresetConfig } from "../../config/presets.js";
import type { ColumnFinder } from "./columns.js";
import { segmentTableOfFeed } from "./segment.js";

const HOUR = 3_600_000_000n;
/** A loader stamps a batch before its load ends. */
const LOAD_LOOKBACK = 6n * HOUR;
/** A row that is stamped on arrival may wait for a daily load, and for its retries. */
const ARRIVAL_LOOKBACK = 72n * HOUR;

const RAW_RECORD = "_raw_record";

/** GA4 changes a day's table for three days after that day, and may export it a day late. */
const GA4_LOOKBACK = 6n * 24n * HOUR;

/** What a preset with a row for each event needs, besides its identifiers. */
const EVENT_COLUMNS: Readonly<Record<string, readonly string[]>> = {
  snowplow: ["event_id"],
  ga4: [GA4_TIME, "event_name"],
};

/** The raw columns that each of a preset's files must have. */
export function presetColumns({ preset, identifiers = [] }: SourceConfig): string[] {
  const own = EVENT_COLUMNS[preset?.name ?? ""];
  return own ? [...own, ...identifiers.map(({ column }) => column)] : [RAW_RECORD];
}

/** A feed's stamp and lookback, which some presets pick by the columns that they find. */
export function presetStamp(feed: AnyFeedConfig, finder?: ColumnFinder): { ingestedAt: string; lookback: bigint } {
  const preset = feed.kind === "source" ? feed.preset : undefined;
  const atLeast = (least: bigint): bigint => preset?.lookback ?? (feed.lookback > least ? feed.lookback : least);
  if (preset?.name === "ga4" && (preset.ingestedAt ?? GA4_TIME).toLowerCase() === GA4_TIME)
    return { ingestedAt: GA4_TIME, lookback: atLeast(GA4_LOOKBACK) };
  if (preset?.name !== "segment" && preset?.name !== "snowplow") return feed;
  const loadStamps = preset.name === "segment" ? SEGMENT_LOAD_STAMPS : SNOWPLOW_LOAD_STAMPS;
  const otherwise = preset.name === "segment" ? "received_at" : "load_tstamp";
  const ingestedAt = preset.ingestedAt ?? loadStamps.find((name) => finder?.peek(name)) ?? otherwise;
  const isLoadTime = loadStamps.includes(ingestedAt.toLowerCase()) && !feed.ingestedAtFallback;
  return { ingestedAt, lookback: atLeast(isLoadTime ? LOAD_LOOKBACK : ARRIVAL_LOOKBACK) };
}

/** Finds the raw columns that a preset reads. */
export function presetForm(source: SourceConfig, preset: PresetConfig, finder: ColumnFinder): WideForm {
  const find = (name: string) => finder.optional(name);
  const { identifiers = [], traits, dateOrder } = source;
  const relationships = source.relationships.map((entry) => ({ ...entry, isActive: undefined }));
  const described = { identifiers, traits, relationships };
  const table = segmentTableOfFeed(source);
  if (table) return segmentForm(table, find, (name) => finder.optionalScalar(name), described, dateOrder);
  const own = EVENT_COLUMNS[preset.name];
  if (own) {
    for (const { column } of identifiers) finder.scalar(column);
    for (const name of [...own, ...traits.map(({ column }) => column)]) finder.required(name);
    return (preset.name === "ga4" ? ga4Form : snowplowForm)(find, described, dateOrder);
  }
  const raw = { record: finder.required(RAW_RECORD), account: find("_account") };
  return participantForm(described, (window) =>
    preset.name === "gmail"
      ? gmailRows(window, raw, preset.publicDomains)
      : calendarRows(window, raw, preset.publicDomains, preset.internalDomains),
  );
}
