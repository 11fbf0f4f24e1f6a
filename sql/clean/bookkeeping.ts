// What a loader writes about its own work. Deletion flags, the ends of validity and a child row's parent are left out
// on purpose: they describe the record, and a change to one must show.

const BOOKKEEPING = [
  /^_fivetran_(synced|id|index)$/,
  /^_airbyte_(raw_id|ab_id|extracted_at|emitted_at|loaded_at|normalized_at|generation_id|meta|\w+_hashid)$/,
  /^_ab_cdc_(updated_at|cursor|lsn|log_file|log_pos|event_serial_no)$/,
  /^_ab_source_file_(url|last_modified)$/,
  /^__(source_)?ts_[mun]s$/,
  /^__(source_)?(lsn|scn|txid|file|pos|row|snapshot)$/,
  /^_dlt_(id|load_id|lsn|sys_change_version)$/,
  /^_sdc_((batched|extracted|received|sync_started)_at|sequence|table_version|lsn)$/,
  /^dbt_(scd_id|updated_at)$/,
];

/** Two rows that differ only in such columns are one version. */
export const isBookkeeping = (columnName: string): boolean =>
  BOOKKEEPING.some((pattern) => pattern.test(columnName.toLowerCase()));
