import type { Sql, Statement } from "../fragment.js";
import { list, sql, text } from "../fragment.js";
import type { RowOf } from "./literals.js";
import { insertRows, tableOf } from "./literals.js";
import { FILES } from "./tables.js";

const ofFeeds = (feeds: readonly string[]): Sql => sql`feed IN (${list(feeds.map(text))})`;

export const readTracked = (feed: string): Statement => ({
  name: "read tracked files",
  sql: sql`SELECT tracked FROM ${tableOf(FILES)} WHERE ${ofFeeds([feed])}`,
});

export function writeTracked(rows: readonly (RowOf<typeof FILES> & { readonly feed: string })[]): Statement[] {
  if (rows.length === 0) return [];
  const feeds = rows.map(({ feed }) => feed);
  return [
    { name: "untrack files", sql: sql`DELETE FROM ${tableOf(FILES)} WHERE ${ofFeeds(feeds)}` },
    { name: "track files", sql: insertRows(FILES, rows) },
  ];
}
