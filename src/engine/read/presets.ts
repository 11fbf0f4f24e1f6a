import type { WideForm } from "../../../sql/read/form.js";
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

/** The raw columns that each of a preset's files must have. */
export const presetColumns = ({ preset, identifiers = [] }: SourceConfig): string[] =>
  preset?.name === "snowplow" ? ["event_id", ...identifiers.map(({ column }) => column)] : [RAW_RECORD];

/** A feed's stamp and lookback, which segment and snowplow pick by the columns that they find. */
export function presetStamp(feed: AnyFeedConfig, finder?: ColumnFinder): { ingestedAt: string; lookback: bigint } {
  const preset = feed.kind === "source" ? feed.preset : undefined;
  if (preset?.name !== "segment" && preset?.name !== "snowplow") return feed;
  const loadStamps = preset.name === "segment" ? SEGMENT_LOAD_STAMPS : SNOWPLOW_LOAD_STAMPS;
  const otherwise = preset.name === "segment" ? "received_at" : "load_tstamp";
  const ingestedAt = preset.ingestedAt ?? loadStamps.find((name) => finder?.peek(name)) ?? otherwise;
  const isLoadTime = loadStamps.includes(ingestedAt.toLowerCase()) && !feed.ingestedAtFallback;
  const least = isLoadTime ? LOAD_LOOKBACK : ARRIVAL_LOOKBACK;
  return { ingestedAt, lookback: preset.lookback ?? (feed.lookback > least ? feed.lookback : least) };
}

/** Finds the raw columns that a preset reads. */
export function presetForm(source: SourceConfig, preset: PresetConfig, finder: ColumnFinder): WideForm {
  const find = (name: string) => finder.optional(name);
  const { identifiers = [], traits, dateOrder } = source;
  const relationships = source.relationships.map((entry) => ({ ...entry, isActive: undefined }));
  const described = { identifiers, traits, relationships };
  const table = segmentTableOfFeed(source);
  if (table) return segmentForm(table, find, (name) => finder.optionalScalar(name), described, dateOrder);
  if (preset.name === "snowplow") {
    for (const { column } of identifiers) finder.scalar(column);
    for (const name of ["event_id", ...traits.map(({ column }) => column)]) finder.required(name);
    return snowplowForm(find, described, dateOrder);
  }
  const raw = { record: finder.required(RAW_RECORD), account: find("_account") };
  return participantForm(described, (window) =>
    preset.name === "gmail"
      ? gmailRows(window, raw, preset.publicDomains)
      : calendarRows(window, raw, preset.publicDomains, preset.internalDomains),
  );
}
