import { subquery } from "../fragment.js";
import type { TableChange } from "./change.js";
import { FILES } from "./ledger-tables.js";
import { type RowOf, selectRows } from "./literals.js";

export function trackFiles(feeds: readonly RowOf<typeof FILES>[]): TableChange {
  const [rows, count] = [subquery(selectRows(FILES, feeds)), feeds.length];
  return { table: FILES, remove: { rows, on: ["feed"], count }, add: { rows, count } };
}
