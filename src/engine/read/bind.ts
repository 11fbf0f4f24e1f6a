import { FILE_MODIFIED_COLUMN } from "../../../adapters/files.js";
import type { Column } from "../../../sql/dialect.js";
import type { FactShape } from "../../../sql/read/facts.js";
import type { SourceForm } from "../../../sql/read/form.js";
import type { Feed } from "../../../sql/read/window.js";
import { temporalTypes } from "../../../sql/settings.js";
import type { AnyFeedConfig } from "../../config/model.js";
import { feedId } from "../../config/model.js";
import { Session } from "../session.js";
import { shortHash } from "../store/names.js";
import type { StoredFact } from "../store/rules.js";
import type { State } from "../store/state.js";
import { ColumnFinder } from "./columns.js";
import { type FeedFault, feedFault } from "./faults.js";
import { formOf, missingColumnRemedy, optionalSourceColumns, sourceColumns } from "./form.js";
import { openExport, roundedIds } from "./ga4.js";
import { factColumns, Layouts, shapeOf } from "./layout.js";
import type { Opened } from "./open.js";
import { openFeed } from "./open.js";
import { partitionOf, warnOfPartition } from "./partition.js";
import { presetStamp } from "./presets.js";
import { feedsOf, missingSegmentColumns } from "./segment.js";
import type { Tracker, Tracking } from "./tracking.js";
import { trackerOf } from "./tracking.js";

interface Bound extends Feed {
  /** Changes when the config names other rows or takes more from them, so that the old watermark says nothing. */
  readonly origin: string;
  /** Only for files, where those that have been read are left out of `relation`. */
  readonly tracking?: Tracking | undefined;
  readonly allowsMasking: boolean;
}

export interface BoundSource extends Bound {
  readonly kind: "source";
  readonly form: SourceForm;
}

export interface BoundFact extends Bound {
  readonly kind: "fact";
  readonly shape: FactShape;
  /** As it will be once this feed is absorbed. */
  readonly layout: StoredFact;
}

/** A configured source or fact, with its columns found in the warehouse. */
export type BoundFeed = BoundSource | BoundFact;

const FILE_MODIFIED: Column = { name: FILE_MODIFIED_COLUMN, kind: "datetime", type: "TIMESTAMP" };

/** The facts' columns and the tables that `state` has absorbed must still be there. `files` is which of a glob's to open. */
export async function bindFeeds(
  session: Session,
  configs: readonly AnyFeedConfig[],
  state: State,
  files: "unread" | "all",
): Promise<{ feeds: BoundFeed[]; faults: FeedFault[] }> {
  const feeds: BoundFeed[] = [];
  const faults: FeedFault[] = [];
  const layouts = new Layouts(state);
  for (const config of configs) {
    const found = await feedsOf(session, config, state.marks);
    const parts: BoundFeed[] = [];
    const partFaults = [...found.faults];
    for (const part of found.feeds) {
      const isTracked = files === "unread" && part.origin.kind === "file";
      const tracker = isTracked ? trackerOf(state, part, originHash(part, presetStamp(part).ingestedAt)) : undefined;
      const bound = await bindFeed(session, part, layouts, tracker, state.marks.has(feedId(part)));
      if (Array.isArray(bound)) partFaults.push(...bound);
      else parts.push(bound);
    }
    feeds.push(...parts);
    faults.push(...(partFaults.length > 0 ? partFaults : missingSegmentColumns(config, parts)));
  }
  return { feeds, faults };
}

async function bindFeed(
  session: Session,
  config: AnyFeedConfig,
  layouts: Layouts,
  tracker: Tracker | undefined,
  isKnown: boolean,
): Promise<BoundFeed | FeedFault[]> {
  const { name, source, origin, vintage, ingestedAtFallback, dateOrder } = config;
  const needed = config.kind === "fact" ? factColumns(config) : sourceColumns(config);
  const stamps = vintage ? [] : [presetStamp(config).ingestedAt, ingestedAtFallback];
  const expected =
    config.kind === "fact" ? [...layouts.columnNames(config), config.deleted] : optionalSourceColumns(config);
  const opened =
    config.kind === "source" && config.preset?.isDataset
      ? await openExport(session, config)
      : await openFeed(session, config, [...needed, config.occurredAt, ...stamps], expected, tracker?.known);
  if ("code" in opened) return [opened];

  const finder = new ColumnFinder(opened.columns);
  const { ingestedAt, lookback } = presetStamp(config, finder);
  const stamp = vintage === "auto" ? FILE_MODIFIED : (vintage ?? finder.peek(ingestedAt));
  const stampFallback = finder.named(ingestedAtFallback);
  const preset = config.kind === "source" && config.preset;
  const occurredAt = preset ? undefined : finder.configured(config.occurredAt, "occurred_at");
  const hasTemporals = temporalTypes(session.config.identifiers).length > 0;
  const validTo =
    config.kind === "source" && hasTemporals && !preset ? finder.configured(config.validTo, "valid_to") : undefined;
  const meaning =
    config.kind === "fact"
      ? {
          kind: config.kind,
          shape: shapeOf(config, finder),
          layout: layouts.of(config, opened.columns, vintage ? undefined : finder.peek(ingestedAt)),
        }
      : { kind: config.kind, form: formOf(config, finder) };

  const faults = config.kind === "fact" ? layouts.drift(config, opened.columns) : [];
  if (!stamp) {
    const remedy =
      "Name the column that says when each row was loaded with ingested_at:, or give the whole source a date with vintage:.";
    faults.push(
      feedFault(config, "missing_stamp", `it has no stamp column ${finder.describeMissing([ingestedAt])}`, remedy),
    );
  }
  faults.push(
    ...columnFaults(config, finder),
    ...roundedIds(config, finder),
    ...(await unstorable(session, config, opened)),
  );
  if (!stamp || faults.length > 0) return faults;

  const { partitioning } = opened;
  const stampColumn = typeof stamp === "string" ? undefined : stamp;
  if (partitioning && stampColumn && !isKnown) warnOfPartition(session, config, partitioning, stampColumn);
  const columns = config.kind === "fact" ? opened.columns : [...finder.used];
  return {
    name,
    source,
    relation: opened.relation,
    relationIn: opened.relationIn,
    partition: partitioning && partitionOf(config, partitioning, stampColumn),
    allowsMasking: config.allowsMasking,
    stamp,
    stampFallback,
    columns,
    // With no stamp to filter on, watching a table's content would mean paying to scan all of it on every run.
    watched: vintage && origin.kind !== "file" ? [] : columns,
    occurredAt,
    validTo,
    dateOrder,
    lookback: vintage ? null : lookback,
    origin: originHash(config, ingestedAt),
    tracking: opened.marks && tracker?.track(opened.marks, opened.columns),
    ...meaning,
  };
}

function columnFaults(config: AnyFeedConfig, finder: ColumnFinder): FeedFault[] {
  const nested = [...finder.nested].map(({ name, type }) =>
    feedFault(
      config,
      "nested_column",
      `${name} is ${type}, and an identifier must be a single value.`,
      "Take the value out as text, in a view or a query: over the source.",
    ),
  );
  if (finder.missing.length === 0) return nested;
  const message = `it has no column ${finder.describeMissing(finder.missing)}`;
  return [feedFault(config, "missing_column", message, missingColumnRemedy(config)), ...nested];
}

/** A fact keeps every column. */
async function unstorable(
  session: Session,
  config: AnyFeedConfig,
  { relation, columns }: Opened,
): Promise<FeedFault[]> {
  const find = async () => (await session.connection.unstorable?.(relation, columns)) ?? [];
  return (config.kind === "fact" ? await session.send([], find, "look at column types") : []).map(({ name, type }) =>
    feedFault(
      config,
      "unstorable_column",
      `${name} is ${type}, which nexus cannot store.`,
      "Leave the column out or give it as text, in a query: over the table.",
    ),
  );
}

/** It is stored: a change to what goes into it makes every user's next run read all sources from their start. */
function originHash(config: AnyFeedConfig, ingestedAt: string): string {
  const { origin, vintage, ingestedAtFallback, dateOrder } = config;
  const stampNames = ingestedAtFallback ? `${ingestedAt} or ${ingestedAtFallback}` : ingestedAt;
  return shortHash(
    JSON.stringify([
      origin.kind,
      origin.written,
      origin.kind === "file" && origin.options,
      vintage ? null : stampNames.toLowerCase(),
      dateOrder,
      config.kind === "source" ? [config.traits, config.relationships] : [],
    ]),
  );
}
