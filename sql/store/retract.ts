import type { TableDefinition } from "../dialect.js";
import type { Sql, Statement } from "../fragment.js";
import { sql } from "../fragment.js";
import { where } from "../relations.js";
import type { TableChange } from "./change.js";
import { rankVersions } from "./ranking.js";
import type { Store } from "./versions.js";
import { countChanges, hashVersions, VERSION } from "./versions.js";

// Versions that are taken back. A table of them has its store's columns, and `stays` where one is only put back as it stood.

export const retractVersions = (
  table: TableDefinition,
  retracted: Sql,
  counts: { retracted: number; staying: number },
): TableChange => ({
  table,
  remove: { rows: retracted, on: ["probe_key", ...VERSION], count: counts.retracted },
  add: { rows: where(retracted, sql`stays`), count: counts.staying },
});

export const keysOf = (versions: Sql): Sql => sql`SELECT probe_key FROM ${versions} AS v`;

/** Ranks again the keys of some retracted versions, among those that are `held` without them. */
export const rankAgain = (store: Store, held: Sql, retracted: Sql, runId: number): Sql =>
  rankVersions(
    store,
    { rows: hashVersions(store), isScrubbed: false },
    { rows: held, revisit: [keysOf(retracted)] },
    runId,
  );

export const tallyChanges = (versions: Sql): Statement => ({
  name: "tally versions",
  sql: sql`SELECT ${countChanges()} FROM ${versions}`,
});
