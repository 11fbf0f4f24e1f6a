import type { TableDefinition } from "../dialect.js";
import { READS, RUNS } from "./ledger-tables.js";
import { CANDIDATES, MATCHED } from "./match-tables.js";
import { PROFILES } from "./profile-table.js";
import { FORMER_STANDINGS, SOURCE_VERSIONS, UNDONE, VERSION_COLUMNS } from "./version-tables.js";

// The stored format as it is today. A change here needs a migration.

export const FORMAT_VERSION = 2;

export const IDENTIFIER = ["entity_type", "identifier_type", "identifier_value"] as const;
/** An identifier as a command names it, in any entity type. */
export const TYPE_AND_VALUE = ["identifier_type", "identifier_value"] as const;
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
    spellings: "integer",
    log_rows: "integer",
    decisions: "integer",
    refused_pairs: "integer",
    undone: "integer",
    match_candidates: "integer",
    matched_pairs: "integer",
    profile_rows: "integer",
    cleaning_version: "integer",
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
  probedBy: ["identifier_key", "entity_key", "identifier_value"],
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
  probedBy: ["entity_key", "run_id"],
} as const satisfies TableDefinition;

/** Each distinct way in which an identifier has been written, once. */
export const SPELLINGS = {
  name: "nexus_spellings",
  columns: {
    spelling_id: "integer",
    /** The same for all the spellings of one identifier. */
    identifier_id: "integer",
    ...identifier,
    /** The value as it came. NULL where that is `identifier_value`. */
    raw_value: "text",
    identifier_key: "integer",
  },
  clusterBy: ["identifier_key"],
  probedBy: ["identifier_key", "spelling_id", "identifier_id"],
} as const satisfies TableDefinition;

/** Every admitted identifier of every source row, once. Read it through `storedRows`. */
export const ROWS = {
  name: "nexus_stored_rows",
  columns: {
    source: "text",
    /** NULL where it is the edge id. */
    event_id: "text",
    edge_id: "text",
    spelling_id: "integer",
    role: "text",
    /** NULL where the source gave none, so that a row delivered again with a new stamp is still the same row. */
    occurred_at: "timestamp",
    /** Only for a temporal identifier. */
    valid_to: "timestamp",
    _ingested_at: "timestamp",
    /** Why the row links nothing, if so: `quarantined`, `filtered`, `split`, or `temporal`, which has no mapping row. */
    unlinked: "text",
    /** The rank in `priority` of a forgotten identifier that the link has lost, so that what is left does not take its place. */
    lost_rank: "integer",
    /** TRUE where that one was at least as strong as this identifier, which others share. The row is not theirs. */
    is_disowned: "boolean",
    edge_key: "integer",
    /** Only in a keyed source: the `payload_hash` of the version that the row came from, and a narrow hash of that. */
    record_version: "text",
    version_key: "integer",
    /** Only where a temporal identifier went back to an earlier holder, and the source gave no time for that. */
    returned_at: "timestamp",
    run_id: "integer",
    /** The run in which its version stopped linking. It counts for nothing, and is kept since an undo may revive it. */
    withdrawn_run_id: "integer",
  },
  clusterBy: ["_ingested_at"],
  probedBy: ["edge_key", "spelling_id", "version_key"],
} as const satisfies TableDefinition;

/** The pairs that a limit refuses, by `identifier_id`. A `tier` is a match rule's number, or 0 for a link. */
export const REFUSED = {
  name: "nexus_refused_pairs",
  columns: { strong_id: "integer", weak_id: "integer", tier: "integer", first_at: "timestamp" },
  probedBy: ["strong_id", "weak_id"],
} as const satisfies TableDefinition;

/** Who held each temporal identifier when. Windows are half-open, and NULL is no end. */
export const VALIDITY = {
  name: "nexus_identifier_validity",
  columns: { ...identifier, entity_id: "text", valid_from: "timestamp", valid_to: "timestamp" },
  clusterBy: ["identifier_value"],
  probedBy: ["identifier_value", "entity_id"],
} as const satisfies TableDefinition;

/** Every version of each event, trait and relationship declaration. */
export const RECORDS = {
  name: "nexus_profile_records",
  columns: {
    ...VERSION_COLUMNS,
    /** `event`, `trait`, `relationship` or `rejected`. A version that is `withdrawn` or `erased` says nothing. */
    kind: "text",
    source: "text",
    event_id: "text",
    /** The event's or trait's name, the relationship's type, or the reason for a rejection. */
    name: "text",
    /** The trait's value (empty once erased), whether the relationship is active, or the rejected payload. */
    content: "text",
    occurred_at: "timestamp",
    /** Whom it is about: a wide row's link, or else an identifier. A relationship has another end. */
    edge_id: "text",
    ...identifier,
    other_edge_id: "text",
    other_entity_type: "text",
    other_identifier_type: "text",
    other_identifier_value: "text",
    /** Narrow hashes of the two ends, as `aboutKey` gives them. */
    about_key: "integer",
    other_about_key: "integer",
    /** Only for a trait from a row with no id, which no later one replaces: its first stamp. */
    standalone_since: "timestamp",
  },
  clusterBy: ["kind", "stamp"],
  probedBy: ["probe_key", "about_key", "other_about_key"],
} as const satisfies TableDefinition;

/** What must link, must not, or must not come back. These hold through replays and full refreshes. */
export const DECISIONS = {
  name: "nexus_decisions",
  columns: {
    decision_id: "text",
    /** A `DecisionKind`. */
    kind: "text",
    /** Only a quarantine is for one entity type. A forgotten identifier has no value here. */
    ...identifier,
    /** Only where the decision is about two identifiers. */
    other_identifier_type: "text",
    other_identifier_value: "text",
    /** JSON: the `Cleaning` that gave the value. */
    cleaning: "text",
    other_cleaning: "text",
    source: "text",
    event_id: "text",
    /** Of what was forgotten. */
    salted_hash: "text",
    /** The identifier type that went into the hash, where that has since been renamed. */
    hashed_type: "text",
    /** What one forget decided of one entity, and of one identifier. `lift` takes each back as a whole. */
    request_id: "text",
    target_id: "text",
    /**
     * How much of the person's rows a forget takes. NULL in one of format 1, which went by text alone.
     *
     * - `value`: the value alone, which may be shared
     * - `traits`: also what the rows that carry it say of the person
     * - `whole`: everything. Its other identifiers are each a `member`, or `shared` where they stay.
     */
    reach: "text",
    /** What occurs after this is let in again. NULL is never. */
    kept_out_until: "timestamp",
    /** How many a quarantined identifier had. */
    neighbours: "integer",
    run_id: "integer",
  },
} as const satisfies TableDefinition;

export const TABLES: readonly TableDefinition[] = [
  MAPPING,
  LOG,
  SPELLINGS,
  ROWS,
  RECORDS,
  SOURCE_VERSIONS,
  FORMER_STANDINGS,
  UNDONE,
  VALIDITY,
  PROFILES,
  DECISIONS,
  RUNS,
  READS,
];

/** These are created once the config can fill them. */
export const OPTIONAL_TABLES: readonly TableDefinition[] = [REFUSED, CANDIDATES, MATCHED];

/** The tables whose size the state records, each by its column there, so that a loss of rows is noticed. */
export const COUNTED = {
  identifiers: MAPPING,
  log_rows: LOG,
  spellings: SPELLINGS,
  stored_rows: ROWS,
  decisions: DECISIONS,
  refused_pairs: REFUSED,
  undone: UNDONE,
  match_candidates: CANDIDATES,
  matched_pairs: MATCHED,
  profile_rows: PROFILES,
};
