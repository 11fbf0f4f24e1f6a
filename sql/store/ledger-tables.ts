import type { TableDefinition } from "../dialect.js";

// The part of the stored format that says what each run did and read.

export const RUNS = {
  name: "nexus_runs",
  columns: {
    run_id: "integer",
    epoch: "integer",
    kind: "text",
    outcome: "text",
    started_at: "timestamp",
    finished_at: "timestamp",
    stamp_from: "timestamp",
    stamp_to: "timestamp",
    rows_read: "integer",
    born: "integer",
    accreted: "integer",
    merged: "integer",
    repointed: "integer",
    reobserved: "integer",
    split: "integer",
    removed: "integer",
    dropped_values: "integer",
    log_rows: "integer",
    reason: "text",
    /** Only for an undo: the run that it took back. */
    undone_run_id: "integer",
    statements: "integer",
    bytes_billed: "integer",
    /** Tells whose commit this was, after a lost reply. */
    run_token: "text",
  },
  clusterBy: ["run_id"],
} as const satisfies TableDefinition;

/** What each run read from each source. A source's latest row holds its watermark. */
export const READS = {
  name: "nexus_run_sources",
  columns: {
    run_id: "integer",
    /** `source` or `fact`. One of each may share a name. */
    kind: "text",
    source: "text",
    stamp_from: "timestamp",
    stamp_to: "timestamp",
    rows_read: "integer",
    watermark: "timestamp",
    /** How far behind the watermark the latest-found new row was. */
    late_micros: "integer",
    /** A hash of where the rows came from. */
    origin: "text",
    /** The absorbed rows within the lookback, and beyond the watermark. While these stay the same, nothing is new. */
    behind_rows: "integer",
    behind_checksum: "text",
    ahead_rows: "integer",
    ahead_checksum: "text",
  },
  clusterBy: ["run_id"],
} as const satisfies TableDefinition;

/** Which files of each `file:` source have been read. It is created once there is such a source, and its loss costs only time. */
export const FILES = {
  name: "nexus_source_files",
  columns: {
    /** A `feedId`. */
    feed: "text",
    /** JSON: the `TrackedFiles`. Only hashes, since a file's name may be a person's. */
    tracked: "text",
  },
} as const satisfies TableDefinition;
