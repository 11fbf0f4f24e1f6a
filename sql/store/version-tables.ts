import type { TableDefinition } from "../dialect.js";

// The part of the stored format that serves the keyed merge, and the undoing of it.

/** What every keyed store has. */
export const VERSION_COLUMNS = {
  /** A hash, so that erasing a key need not change it. Empty for a row that came with no key. */
  record_key: "text",
  probe_key: "integer",
  /** Of the version as it arrived, before any erasure. */
  payload_hash: "text",
  /** How many payload columns there were when the version was stored. */
  width: "integer",
  /** Text that sorts as the revisions do. */
  revision: "text",
  /** When the version arrived. A record that returns to it starts anew. */
  stamp: "timestamp",
  /** When it last came. It is kept up to date only where that settles whether a deletion beats it. */
  last_stamp: "timestamp",
  /** Whether no version of the key has a greater revision, or beats it within its own. */
  is_latest: "boolean",
  /** `null_key`, or `revision_conflict` where an earlier version has the same revision. */
  rejection: "text",
  /** The run that last wrote it, or that rejected it. */
  run_id: "integer",
  /** The run that brought it, or brought it back. NULL in format 1. */
  brought_run_id: "integer",
} as const;

/** Every version of each record of the keyed sources. What it says is in the stored rows and the records. */
export const SOURCE_VERSIONS = {
  name: "nexus_source_versions",
  columns: {
    ...VERSION_COLUMNS,
    source: "text",
    is_deleted: "boolean",
    /** A hash of which columns went into `payload_hash`. */
    shape: "text",
  },
  clusterBy: ["probe_key"],
  probedBy: ["probe_key"],
} as const satisfies TableDefinition;

/** Names one version in any store. `store` is its table. */
const version = {
  store: "text",
  source: "text",
  probe_key: "integer",
  record_key: "text",
  payload_hash: "text",
} as const;

/** How a version stood before it came again and changed what its key serves. An undo puts that back. */
export const FORMER_STANDINGS = {
  name: "nexus_former_standings",
  columns: { ...version, revision: "text", stamp: "timestamp", last_stamp: "timestamp", brought_run_id: "integer" },
  clusterBy: ["probe_key"],
} as const satisfies TableDefinition;

/** The versions and the identifier rows that an undo took back, by their hashes, so that runs pass over them. */
export const UNDONE = {
  name: "nexus_undone",
  columns: { ...version, revision: "text", last_stamp: "timestamp", brought_run_id: "integer" },
  clusterBy: ["probe_key"],
  probedBy: ["probe_key"],
} as const satisfies TableDefinition;
