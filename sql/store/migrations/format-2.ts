import type { TableDefinition, ValueType } from "../../dialect.js";
import {
  cast,
  integer,
  nullOf,
  ownTable,
  type Sql,
  type Statement,
  sameColumns,
  sql,
  word,
  words,
} from "../../fragment.js";
import { createTable, key, md5, packed } from "../../functions.js";
import { distinctOf } from "../../relations.js";
import { tableOf } from "../literals.js";
import { aboutKey } from "../rows.js";

// From format 1 to 2. It spells its own tables, since tables.ts moves on. Each statement is whole or absent, and safe
// to send twice.

export const FORMAT_1_ROWS = "nexus_identifier_rows";

const IDENTIFIER = ["entity_type", "identifier_type", "identifier_value"];
const ofType = (type: ValueType, ...names: string[]) => Object.fromEntries(names.map((name) => [name, type]));

const NEW_SPELLINGS: TableDefinition = {
  name: "nexus_spellings",
  columns: {
    ...ofType("integer", "spelling_id", "identifier_id"),
    ...ofType("text", ...IDENTIFIER, "raw_value"),
    identifier_key: "integer",
  },
  clusterBy: ["identifier_key"],
};

const NEW_ROWS: TableDefinition = {
  name: "nexus_stored_rows",
  columns: {
    ...ofType("text", "source", "event_id", "edge_id"),
    spelling_id: "integer",
    role: "text",
    ...ofType("timestamp", "occurred_at", "valid_to", "_ingested_at"),
    unlinked: "text",
    lost_rank: "integer",
    is_disowned: "boolean",
    edge_key: "integer",
    record_version: "text",
    version_key: "integer",
    returned_at: "timestamp",
    ...ofType("integer", "run_id", "withdrawn_run_id"),
  },
  clusterBy: ["_ingested_at"],
};

const VERSION = {
  ...ofType("text", "store", "source"),
  probe_key: "integer",
  ...ofType("text", "record_key", "payload_hash", "revision"),
} as const;

/** These start empty. */
export const EMPTY_TABLES: readonly TableDefinition[] = [
  {
    name: "nexus_source_versions",
    columns: {
      ...ofType("text", "record_key", "payload_hash", "revision", "rejection", "source", "shape"),
      ...ofType("integer", "probe_key", "width", "run_id", "brought_run_id"),
      ...ofType("timestamp", "stamp", "last_stamp"),
      ...ofType("boolean", "is_latest", "is_deleted"),
    },
    clusterBy: ["probe_key"],
  },
  {
    name: "nexus_former_standings",
    columns: { ...VERSION, ...ofType("timestamp", "stamp", "last_stamp"), brought_run_id: "integer" },
    clusterBy: ["probe_key"],
  },
  {
    name: "nexus_undone",
    columns: { ...VERSION, last_stamp: "timestamp", brought_run_id: "integer" },
    clusterBy: ["probe_key"],
  },
  {
    name: "nexus_profiles",
    columns: {
      ...ofType("text", "entity_id", "part", "name", "content", "source"),
      ...ofType("integer", "entity_key", "rank_no", "time_order", "stamp_order", "heir_key", "run_id"),
      ...ofType("timestamp", "first_seen_at", "occurred_at"),
    },
    clusterBy: ["entity_key"],
  },
];

export const NEW_TABLES = { spellings: NEW_SPELLINGS.name, rows: NEW_ROWS.name };

export const NEW_COLUMNS: readonly TableDefinition[] = [
  {
    name: "nexus_state",
    columns: ofType(
      "integer",
      "spellings",
      "refused_pairs",
      "undone",
      "match_candidates",
      "matched_pairs",
      "profile_rows",
      "cleaning_version",
    ),
  },
  { name: "nexus_runs", columns: { undone_run_id: "integer" } },
  {
    name: "nexus_profile_records",
    columns: {
      ...ofType("timestamp", "last_stamp", "standalone_since"),
      ...ofType("integer", "brought_run_id", "about_key", "other_about_key"),
    },
  },
  {
    name: "nexus_decisions",
    columns: {
      ...ofType("text", "decision_id", "other_identifier_type", "other_identifier_value", "cleaning", "other_cleaning"),
      ...ofType("text", "hashed_type", "request_id", "target_id", "reach"),
      kept_out_until: "timestamp",
    },
  },
];

/** Format 1 kept only cleaned values, so each identifier gets one spelling: itself. */
const spellings = sql`
  SELECT
    ${cast(sql`serial_no`, "integer")} AS spelling_id,
    ${cast(sql`bucket * ${integer(2 ** 46)} + serial_no`, "integer")} AS identifier_id,
    ${words(IDENTIFIER)}, ${nullOf("text")} AS raw_value, identifier_key
  FROM (
    SELECT bucketed.*, ROW_NUMBER() OVER (PARTITION BY bucket ORDER BY identifier_key) * 65536 + bucket AS serial_no
    FROM (
      SELECT keyed.*, MOD(identifier_key, 65536) AS bucket
      FROM (
        SELECT seen.*, ${key(sql`identifier_type || ':' || identifier_value`)} AS identifier_key
        FROM ${distinctOf(ownTable(FORMAT_1_ROWS), IDENTIFIER)} AS seen
      ) AS keyed
    ) AS bucketed
  ) AS numbered`;

const rows = sql`
  SELECT
    r.source, NULLIF(r.event_id, r.edge_id) AS event_id, r.edge_id, s.spelling_id, r.role, r.occurred_at, r.valid_to,
    r._ingested_at, r.unlinked, ${nullOf("integer")} AS lost_rank, ${nullOf("boolean")} AS is_disowned, r.edge_key,
    ${nullOf("text")} AS record_version, ${nullOf("integer")} AS version_key, ${nullOf("timestamp")} AS returned_at,
    r.run_id, ${nullOf("integer")} AS withdrawn_run_id
  FROM ${ownTable(FORMAT_1_ROWS)} AS r
  JOIN ${tableOf(NEW_SPELLINGS)} AS s ON ${sameColumns("s", "r", IDENTIFIER)}`;

export const copyRows: readonly Statement[] = [
  { name: "copy spellings", sql: createTable(NEW_SPELLINGS, spellings) },
  { name: "copy rows", sql: createTable(NEW_ROWS, rows) },
];

const decisionId = md5(
  packed([cast(sql`run_id`, "text"), ...["kind", ...IDENTIFIER, "source", "event_id", "salted_hash"].map(word)]),
);

/** `cleaning` gives the JSON for the decision's `identifier_type`. Each forget was one request. */
export const completeDecisions = (cleaning: Sql): Statement => ({
  name: "complete decisions",
  sql: sql`
    UPDATE ${ownTable("nexus_decisions")} SET
      decision_id = ${decisionId},
      cleaning = CASE WHEN identifier_type IS NOT NULL THEN ${cleaning} END,
      request_id = CASE WHEN salted_hash IS NOT NULL THEN 'run ' || ${cast(sql`run_id`, "text")} END,
      target_id = CASE WHEN salted_hash IS NOT NULL THEN ${decisionId} END
    WHERE decision_id IS NULL`,
});

/** Format 1 kept keys as text, which always had a colon. */
export const hashKeys = (store: string): Statement => ({
  name: `hash the keys of ${store}`,
  sql: sql`
    UPDATE ${ownTable(store)} SET record_key = ${md5(sql`record_key`)}, probe_key = ${key(md5(sql`record_key`))}
    WHERE record_key LIKE '%:%'`,
});

export const completeRecords: Statement = {
  name: "complete records",
  sql: sql`
    UPDATE ${ownTable("nexus_profile_records")} SET
      about_key = ${aboutKey(word, "")},
      other_about_key = ${aboutKey(word, "other_")},
      standalone_since = CASE WHEN kind = 'trait' AND event_id = 'evt_' || SUBSTR(edge_id, 5, 32) THEN stamp END
    WHERE about_key IS NULL`,
};
