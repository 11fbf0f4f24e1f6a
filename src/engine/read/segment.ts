import type { NamePart } from "../../../sql/dialect.js";
import {
  appliesTo,
  SEGMENT_TABLE_NAMES,
  SEGMENT_TABLES,
  type SegmentTable,
  segmentTableOf,
} from "../../../sql/read/presets/segment.js";
import { type AnyFeedConfig, feedId, type SourceConfig } from "../../config/model.js";
import type { Session } from "../session.js";
import type { State } from "../store/state.js";
import type { BoundFeed } from "./bind.js";
import { ColumnFinder } from "./columns.js";
import { type FeedFault, type FeedName, feedFault } from "./faults.js";
import { listTables } from "./open.js";

/** A segment source's feeds are named `source.table`. */
export const segmentTableOfFeed = ({ name, source }: FeedName): SegmentTable | undefined =>
  segmentTableOf(name.slice(source.length + 1));

/**
 * A segment source becomes a feed for each of its tables, since they load at different times. Others stay as they are.
 * Tables that have a watermark are kept, so that one that has gone is a fault.
 */
export async function feedsOf(
  session: Session,
  source: AnyFeedConfig,
  marks: State["marks"],
): Promise<{ feeds: AnyFeedConfig[]; faults: FeedFault[] }> {
  if (source.kind !== "source" || source.preset?.name !== "segment" || source.origin.kind !== "table")
    return { feeds: [source], faults: [] };
  const { origin, preset } = source;
  const nameOf = (table: string) => `${source.name}.${table.toLowerCase()}`;
  const feedOf = (table: NamePart): SourceConfig => ({
    ...source,
    name: nameOf(table.name),
    origin: {
      kind: "table",
      written: `${origin.written}.${table.name.toLowerCase()}`,
      parts: [...origin.parts, table],
    },
  });
  const unquoted = (name: string): NamePart => ({ name, quoted: false });
  if (preset.tables) return { feeds: preset.tables.map(unquoted).map(feedOf), faults: [] };

  const remedy = `Check the schema: of ${source.name}. With grants on single tables, list them under tables:.`;
  const listed = await listTables(session, source, origin.parts, remedy);
  if (!Array.isArray(listed)) return { feeds: [], faults: [listed] };
  const isAbsorbed = (table: string) => marks.has(feedId({ ...source, name: nameOf(table) }));
  const tables = SEGMENT_TABLE_NAMES.flatMap((name): NamePart | [] => {
    const stored = listed.find((table) => table.toLowerCase() === name);
    return stored ? { name: stored, quoted: true } : isAbsorbed(name) ? unquoted(name) : [];
  });
  const absent = SEGMENT_TABLES.filter((table) => !tables.some(({ name }) => segmentTableOf(name) === table));
  const finding = `schema ${origin.written} shows no table ${absent.join(", ")}.`;
  if (tables.length === 0) {
    const fault = feedFault(source, "source_unreadable", finding, "Check the schema's name, and the right to read it.");
    return { feeds: [], faults: [fault] };
  }
  if (absent.length > 0 && !SEGMENT_TABLE_NAMES.some(isAbsorbed)) {
    session.warn(
      `Source ${source.name}: ${finding} If one exists, grant the right to read it; or list the ones to read under tables:.`,
    );
  }
  return { feeds: tables.map(feedOf), faults: [] };
}

/** The loader adds a column only to the tables whose calls have it, so a named one is missing only if all lack it. */
export function missingSegmentColumns(source: AnyFeedConfig, feeds: readonly BoundFeed[]): FeedFault[] {
  if (source.kind !== "source" || source.preset?.name !== "segment") return [];
  const isRead = (entry: { column: string; entity: string }) =>
    feeds.some((feed) => {
      const table = segmentTableOfFeed(feed);
      return table && appliesTo(table, entry) && new ColumnFinder(feed.columns).peek(entry.column);
    });
  const missing = source.preset.named.filter((entry) => !isRead(entry)).map(({ column }) => column);
  const remedy =
    "Correct the name. Apart from anonymous_id, user_id and context_*, a person's columns are read from identifies, and other entities' from groups.";
  return missing.length > 0
    ? [feedFault(source, "missing_column", `it has no column ${missing.join(", ")}.`, remedy)]
    : [];
}
