import type { TableDefinition } from "../dialect.js";

// The stored format as it is today. A change here needs a migration.

export const IDENTIFIER = ["entity_type", "identifier_type", "identifier_value"] as const;
/** Rows that agree on these are one link. */
export const LINK = ["source", "edge_id", "entity_type"] as const;
const identifier = { entity_type: "text", identifier_type: "text", identifier_value: "text" } as const;

/** One row: the format, what has been committed, and the lease. */
export const STATE = {
  name: "nexus_state",
  columns: {
    format_version: "integer",
    /** 0 until an epoch starts. */
    epoch: "integer",
    last_run_id: "integer",
    /** The last run that started from nothing. */
    rebuilt_run_id: "integer",
    /** The log is whole from this run on. */
    log_since_run_id: "integer",
    entities: "integer",
    identifiers: "integer",
    stored_rows: "integer",
    log_rows: "integer",
    decisions: "integer",
    /** JSON: the rules that shaped absorbed data. */
    rules: "text",
    /** JSON: the other tables and views that nexus created. */
    objects: "text",
    lease_token: "text",
    lease_owner: "text",
    lease_expires_micros: "integer",
  },
} as const satisfies TableDefinition;

/** The `_key` columns are narrow hashes. They only narrow a probe: the real values decide equality. */
export const MAPPING = {
  name: "nexus_resolved_identifiers",
  columns: { ...identifier, entity_id: "text", identifier_key: "integer", entity_key: "integer" },
  clusterBy: ["identifier_key"],
} as const satisfies TableDefinition;

export const LOG = {
  name: "nexus_resolution_log",
  columns: {
    resolution_id: "text",
    run_id: "integer",
    epoch: "integer",
    ...identifier,
    entity_id: "text",
    previous_entity_id: "text",
    resolution_reason: "text",
    resolved_at_watermark: "timestamp",
    entity_key: "integer",
  },
  partitionBy: "epoch",
  clusterBy: ["run_id", "entity_key"],
} as const satisfies TableDefinition;

/** Every admitted identifier of every source row, once. */
export const ROWS = {
  name: "nexus_identifier_rows",
  columns: {
    source: "text",
    event_id: "text",
    edge_id: "text",
    ...identifier,
    role: "text",
    /** NULL where the source gave none, so that a row delivered again with a new stamp is still the same row. */
    occurred_at: "timestamp",
    /** Only for a temporal identifier. */
    valid_to: "timestamp",
    _ingested_at: "timestamp",
    /** Why the row links nothing, if so: `quarantined`, `split`, or `temporal`, which has no mapping row either. */
    unlinked: "text",
    edge_key: "integer",
    run_id: "integer",
  },
  clusterBy: ["_ingested_at"],
} as const satisfies TableDefinition;

/** Who held each temporal identifier when. Windows are half-open, and NULL is no end. */
export const VALIDITY = {
  name: "nexus_identifier_validity",
  columns: { ...identifier, entity_id: "text", valid_from: "timestamp", valid_to: "timestamp" },
  clusterBy: ["identifier_value"],
} as const satisfies TableDefinition;

/** What every keyed store has. */
export const VERSION_COLUMNS = {
  /** Empty for a row that came with no key. */
  record_key: "text",
  probe_key: "integer",
  payload_hash: "text",
  /** How many payload columns there were when the version was stored. */
  width: "integer",
  /** Text that sorts as the revisions do. */
  revision: "text",
  /** When the version first arrived. */
  stamp: "timestamp",
  /** Whether no version of the key has a greater revision. */
  is_latest: "boolean",
  /** `null_key`, or `revision_conflict` where an earlier version has the same revision. */
  rejection: "text",
  run_id: "integer",
} as const;

/** Every version of each event, trait and relationship declaration. */
export const RECORDS = {
  name: "nexus_profile_records",
  columns: {
    ...VERSION_COLUMNS,
    /** `event`, `trait`, `relationship`, `rejected`, or `withdrawn` for a version that says nothing. */
    kind: "text",
    source: "text",
    event_id: "text",
    /** The event's or trait's name, the relationship's type, or the reason for a rejection. */
    name: "text",
    /** The trait's value, whether the relationship is active, or the rejected payload. */
    content: "text",
    occurred_at: "timestamp",
    /** Whom it is about: a wide row's link, or else an identifier. A relationship has another end. */
    edge_id: "text",
    ...identifier,
    other_edge_id: "text",
    other_entity_type: "text",
    other_identifier_type: "text",
    other_identifier_value: "text",
  },
  clusterBy: ["kind", "stamp"],
} as const satisfies TableDefinition;

/** What must not link or come back. These hold through replays and full refreshes. */
export const DECISIONS = {
  name: "nexus_decisions",
  columns: {
    /** `quarantine` or `split` of an identifier, `split_event`, `forget` or `erased_text`. */
    kind: "text",
    /** Only a quarantine is for one entity type. A forgotten identifier has no value here. */
    ...identifier,
    source: "text",
    event_id: "text",
    /** Of what was forgotten. */
    salted_hash: "text",
    /** How many a quarantined identifier had. */
    neighbours: "integer",
    run_id: "integer",
  },
} as const satisfies TableDefinition;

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

export const TABLES: readonly TableDefinition[] = [MAPPING, LOG, ROWS, RECORDS, VALIDITY, DECISIONS, RUNS, READS];

export const SCRATCH_PREFIX = "nexus_tmp_";
