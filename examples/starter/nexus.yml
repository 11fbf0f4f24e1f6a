# yaml-language-server: $schema=nexus.schema.json
# Paths are relative to this file. ${VAR} and ${VAR:-default} expand in values.

# Where the sources' tables are, and where nexus keeps its own.
warehouse:
  type: duckdb
  path: nexus.duckdb

# true makes plain `nexus run` mean `nexus run --incremental`.
incremental: false

# How far behind a watermark rows may still appear. Cover your slowest load.
lookback: 1h

# Identifier types, strongest first. Where a limit refuses a link, it is the weakest that gives way.
# Settle this and max_per_entity before the first run: a later change needs a full refresh.
# priority: [user_id, email, phone, anonymous_id]

# A run that goes past one of these commits nothing, and names the source and the identifiers to blame.
fail_if:
  fused: 20 # earlier entities joined into one
  entity_size: 1000 # identifiers in one entity
  merged: 5000 # entities retired by merging

# Optional rules by identifier type.
identifiers:
  # user_id:
  #   max_per_entity: 1         # two accounts stay two people, whatever device or phone they share
  email:
    blocked: ["noreply@*", "no-reply@*", "test@test.com"]
  # phone:
  #   country: US               # completes numbers that are written the national way
  #   max_links: 20             # a number seen beside more identifiers than this stops linking
# Uncomment one of these, and put in your own names.
sources:
  # web:                        # wide form: the identifiers of one row link
  #   table: raw.web_events     # or query:, or file: (CSV, TSV, JSON Lines, Parquet; globs work)
  #   ingested_at: loaded_at    # when the row was loaded, not when it happened
  #   occurred_at: ts
  #   identifiers:
  #     - anonymous_id
  #     - user_id
  #     - {column: billing_email, type: email}
  #     - {column: company, type: domain, entity: group}

  # contacts:                   # an export with no load time
  #   file: contacts.csv
  #   vintage: auto             # the file's modification time, or a date
  #   identifiers: [email, phone]

  # crm:                        # long form: edge_id, entity_type, identifier_type, identifier_value, _ingested_at
  #   table: crm_entity_identifiers
