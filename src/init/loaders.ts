import type { Sample, SampledColumn } from "./sample.js";

/** The columns that a loader writes, in lower case. Each list has the best first. See docs/loaders.md. */
interface Conventions {
  readonly name: string;
  readonly stamps: readonly string[];
  readonly deletions: readonly string[];
  /** Places in the source's own log. */
  readonly revisions?: readonly string[];
  /** Orders one load's rows. It differs in every load, so it serves only where a key repeats. */
  readonly sequence?: string;
  /** In a table that keeps each version, the start and the end of one. */
  readonly validity?: readonly [from: string, to: string];
  /** For a stamp that is set well before the row can be read. */
  readonly isLate?: boolean;
  /** Which deletions no run sees, and what to do about them. `NAME` stands for the source. */
  readonly unseen?: string;
}

const LOADERS: readonly Conventions[] = [
  {
    name: "dbt snapshot",
    stamps: ["dbt_updated_at", "dbt_valid_from"],
    deletions: ["dbt_is_deleted"],
    validity: ["dbt_valid_from", "dbt_valid_to"],
    isLate: true,
    unseen: "a snapshot records no deletion unless it sets hard_deletes.",
  },
  {
    name: "Fivetran",
    stamps: ["_fivetran_synced"],
    deletions: ["_fivetran_deleted"],
    validity: ["_fivetran_start", "_fivetran_end"],
    unseen: "a deletion by a re-sync or a TRUNCATE keeps its old stamp. After one, run `nexus repair NAME`.",
  },
  {
    name: "Airbyte",
    stamps: ["_airbyte_extracted_at", "_airbyte_emitted_at"],
    deletions: ["_ab_cdc_deleted_at"],
    revisions: ["_ab_cdc_cursor", "_ab_cdc_lsn", "_ab_cdc_updated_at"],
    isLate: true,
    unseen:
      "a sync that dedupes or overwrites removes deleted rows. If this one does, schedule `nexus repair NAME --delete-missing`.",
  },
  {
    name: "Debezium",
    stamps: ["__ts_ms", "__ts_us", "__ts_ns", "__source_ts_ms", "__source_ts_us", "__source_ts_ns"],
    deletions: ["__deleted", "__op"],
    revisions: ["__lsn", "__source_lsn", "__source_ts_ns", "__source_ts_us", "__source_ts_ms"],
    isLate: true,
  },
  {
    name: "dlt",
    stamps: ["_dlt_valid_from", "_dlt_load_id"],
    deletions: ["_dlt_deleted", "_dlt_deleted_at", "_dlt_deleted_ts", "deleted_ts"],
    revisions: ["_dlt_sys_change_version", "_dlt_lsn", "lsn"],
    validity: ["_dlt_valid_from", "_dlt_valid_to"],
    isLate: true,
    unseen:
      "hard_delete and replace remove rows. If the pipeline uses either, schedule `nexus repair NAME --delete-missing`.",
  },
  {
    name: "Meltano",
    stamps: ["_sdc_batched_at", "_sdc_received_at", "_sdc_extracted_at"],
    deletions: ["_sdc_deleted_at"],
    revisions: ["_sdc_lsn"],
    sequence: "_sdc_sequence",
    unseen:
      "rows that a full-table sync marks as deleted or removes keep their old stamp. After one, run `nexus repair NAME --delete-missing`.",
  },
];

/** What applications themselves call a soft delete, as slugs. */
const OWN_DELETION = /^(is_?deleted|deleted(_(at|on))?)$/;

/** The columns of a sample that say how its rows change. */
export interface Loading extends Pick<Conventions, "isLate" | "unseen"> {
  readonly loader: string | undefined;
  readonly stamps: readonly SampledColumn[];
  readonly deletions: readonly SampledColumn[];
  readonly revisions: readonly SampledColumn[];
  readonly sequence: SampledColumn | undefined;
  readonly validity: { readonly from: SampledColumn; readonly to: SampledColumn } | undefined;
}

export function loadingOf({ columns }: Sample): Loading {
  const named = (names: readonly (string | undefined)[] = []) =>
    names.flatMap((wanted) => columns.filter(({ name }) => name.trim().toLowerCase() === wanted));
  // One loader may carry another's columns, as when dbt snapshots a table that Fivetran fills.
  const found = LOADERS.filter(({ stamps, deletions }) => named([...stamps, ...deletions.slice(0, 2)]).length > 0);
  const [main] = found;
  const [from, to] = named(main?.validity);
  const own = columns.filter(({ slug }) => OWN_DELETION.test(slug));
  return {
    loader: main?.name,
    isLate: main?.isLate ?? false,
    ...(main?.unseen && { unseen: main.unseen }),
    stamps: named(main?.stamps),
    deletions: [...new Set([...named(found.flatMap(({ deletions }) => deletions)), ...own])],
    revisions: named(found.flatMap(({ revisions = [] }) => revisions)),
    sequence: named([main?.sequence])[0],
    validity: from && to ? { from, to } : undefined,
  };
}
