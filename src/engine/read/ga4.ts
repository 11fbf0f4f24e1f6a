import { eventsIn, type Shards } from "../../../sql/read/presets/ga4.js";
import type { AnyFeedConfig, SourceConfig } from "../../config/model.js";
import type { Session } from "../session.js";
import type { ColumnFinder } from "./columns.js";
import { type FeedFault, feedFault } from "./faults.js";
import { listTables, type Opened, openFeed } from "./open.js";

const KINDS = ["events_", "events_intraday_"];

/** Opens the tables of a GA4 dataset as one. A day's intraday table counts only until its daily one is there. */
export async function openExport(session: Session, source: SourceConfig): Promise<Opened | FeedFault> {
  const { origin } = source;
  const unreadable = (message: string, remedy: string) => feedFault(source, "source_unreadable", message, remedy);
  if (origin.kind !== "table" || !session.connection.dialect.shards)
    return unreadable("dataset: works only on BigQuery.", "Name a copy of the export with table:, query: or file:.");
  const tables = await listTables(session, source, origin.parts, `Check the dataset: of ${source.name}.`);
  if (!Array.isArray(tables)) return tables;

  const kinds: Shards[] = [];
  for (const kind of KINDS) {
    const partsOf = (suffix: string) => [...origin.parts, { name: kind + suffix, quoted: true }];
    const days = tables
      .flatMap((name) => new RegExp(`^${kind}(2\\d{7})$`).exec(name)?.[1] ?? [])
      .filter((day) => !kinds[0]?.days.includes(day))
      .sort();
    const newest = days.at(-1);
    if (!newest) continue;
    const written = `${origin.written}.${kind}${newest}`;
    const opened = await openFeed(
      session,
      { ...source, origin: { kind: "table", written, parts: partsOf(newest) } },
      [],
    );
    if ("code" in opened) return opened;
    kinds.push({ prefix: partsOf("2"), days, columns: opened.columns });
  }
  const columns = [...new Map(kinds.flatMap((kind) => kind.columns).map((column) => [column.name, column])).values()];
  if (columns.length === 0) {
    return unreadable(
      `dataset ${origin.written} shows no table such as events_20260131.`,
      "Check its name, which is analytics_ and the property's id. A new export's first table comes within a day.",
    );
  }
  return {
    columns,
    relation: eventsIn(kinds, { from: null, to: null }, columns),
    relationIn: (range, used) => eventsIn(kinds, range, used),
  };
}

/** A loader that guesses types takes 1001330.4092774706 for a number, and rounds it. */
export function roundedIds(config: AnyFeedConfig, finder: ColumnFinder): FeedFault[] {
  const column = config.kind === "source" && config.preset?.name === "ga4" ? finder.peek("user_pseudo_id") : undefined;
  if (column?.kind !== "float" && column?.kind !== "decimal") return [];
  const message = `${column.name} is ${column.type}. As a number it loses digits, and visitors would be merged.`;
  return [feedFault(config, "rounded_identifier", message, "Load the export again, with that column as text.")];
}
