-- read state
SELECT
  s.format_version,
  s.epoch,
  s.last_run_id,
  s.rebuilt_run_id,
  s.log_since_run_id,
  s.entities,
  s.identifiers,
  s.stored_rows,
  s.log_rows,
  s.decisions,
  s.rules,
  s.objects,
  s.lease_token,
  s.lease_owner,
  s.lease_expires_micros,
  epoch_us(CAST(now() AS TIMESTAMP)) AS clock,
  (SELECT COUNT(*) FROM "nexus_resolved_identifiers") AS nexus_resolved_identifiers,
  (SELECT COUNT(*) FROM "nexus_resolution_log") AS nexus_resolution_log,
  (SELECT COUNT(*) FROM "nexus_identifier_rows") AS nexus_identifier_rows,
  (SELECT COUNT(*) FROM "nexus_decisions") AS nexus_decisions,
  r.run_id,
  r.kind,
  r.source,
  epoch_us(r.stamp_from) AS stamp_from,
  epoch_us(r.stamp_to) AS stamp_to,
  r.rows_read,
  epoch_us(r.watermark) AS watermark,
  r.late_micros,
  r.origin,
  r.behind_rows,
  r.behind_checksum,
  r.ahead_rows,
  r.ahead_checksum
FROM "nexus_state" AS s
LEFT JOIN (
  SELECT r.*, s.rebuilt_run_id
  FROM "nexus_run_sources" AS r
  JOIN "nexus_state" AS s ON r.run_id >= s.rebuilt_run_id
  WHERE TRUE
  QUALIFY ROW_NUMBER() OVER (PARTITION BY r.kind, r.source ORDER BY r.run_id DESC) = 1
) AS r ON r.rebuilt_run_id = s.rebuilt_run_id;

-- probe sources
SELECT
  0 AS feed,
  COUNT(micros) AS total_rows,
  COUNT(*) - COUNT(micros) AS stampless_rows,
  MIN(micros) AS lowest,
  MAX(micros) AS highest,
  COUNT(CASE WHEN micros <= 1704067200000000 THEN 1 END) AS behind_rows,
  COALESCE(SUM(CASE WHEN micros <= 1704067200000000 THEN row_checksum END), 0) AS behind_checksum,
  COUNT(CASE WHEN micros > 1704067200000000 THEN 1 END) AS ahead_rows,
  COALESCE(SUM(CASE WHEN micros > 1704067200000000 THEN row_checksum END), 0) AS ahead_checksum,
  COUNT(unreadable) AS unreadable_rows,
  SUBSTR(MIN(unreadable), 1, 60) AS unreadable_example,
  COUNT(CASE WHEN micros = epoch_us(CAST(now() AS TIMESTAMP)) THEN 1 END) AS clock_rows,
  epoch_us(CAST(now() AS TIMESTAMP)) AS clock
FROM (
  SELECT
    epoch_us(CASE WHEN NOT isfinite("_ingested_at") THEN NULL WHEN typeof("_ingested_at") = 'TIMESTAMP_NS' THEN make_timestamp(epoch_ns("_ingested_at") // 1000) ELSE TRY_CAST("_ingested_at" AS TIMESTAMP) END) AS micros,
    CASE WHEN epoch_us(CASE WHEN NOT isfinite("_ingested_at") THEN NULL WHEN typeof("_ingested_at") = 'TIMESTAMP_NS' THEN make_timestamp(epoch_ns("_ingested_at") // 1000) ELSE TRY_CAST("_ingested_at" AS TIMESTAMP) END) IS NULL THEN NULLIF(CASE WHEN strlen(CAST("_ingested_at" AS VARCHAR)) = length(CAST("_ingested_at" AS VARCHAR)) AND CAST("_ingested_at" AS VARCHAR) >= '!' AND (CAST("_ingested_at" AS VARCHAR))[-1] >= '!' THEN CAST("_ingested_at" AS VARCHAR) ELSE regexp_replace(CAST("_ingested_at" AS VARCHAR), '^[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+|[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+$', '', 'g') END, '') END AS unreadable,
    CAST(hash(hash(CAST(epoch_us(CASE WHEN NOT isfinite("_ingested_at") THEN NULL WHEN typeof("_ingested_at") = 'TIMESTAMP_NS' THEN make_timestamp(epoch_ns("_ingested_at") // 1000) ELSE TRY_CAST("_ingested_at" AS TIMESTAMP) END) AS VARCHAR), CAST("occurred_at" AS VARCHAR), (CAST("event_id" AS VARCHAR) COLLATE "binary"), (CAST("edge_id" AS VARCHAR) COLLATE "binary"), (CAST("entity_type" AS VARCHAR) COLLATE "binary"), (CAST("identifier_type" AS VARCHAR) COLLATE "binary"), (CAST("identifier_value" AS VARCHAR) COLLATE "binary"))) >> 33 AS BIGINT) AS row_checksum
  FROM "crm" AS source_rows
  WHERE ("_ingested_at" >= TIMESTAMP '2023-12-31 23:00:00.000000' OR "_ingested_at" IS NULL)
) AS in_window
UNION ALL
SELECT
  1 AS feed,
  COUNT(micros) AS total_rows,
  COUNT(*) - COUNT(micros) AS stampless_rows,
  MIN(micros) AS lowest,
  MAX(micros) AS highest,
  COUNT(CASE WHEN micros <= 1704067200000000 THEN 1 END) AS behind_rows,
  COALESCE(SUM(CASE WHEN micros <= 1704067200000000 THEN row_checksum END), 0) AS behind_checksum,
  COUNT(CASE WHEN micros > 1704067200000000 THEN 1 END) AS ahead_rows,
  COALESCE(SUM(CASE WHEN micros > 1704067200000000 THEN row_checksum END), 0) AS ahead_checksum,
  COUNT(unreadable) AS unreadable_rows,
  SUBSTR(MIN(unreadable), 1, 60) AS unreadable_example,
  COUNT(CASE WHEN micros = epoch_us(CAST(now() AS TIMESTAMP)) THEN 1 END) AS clock_rows,
  epoch_us(CAST(now() AS TIMESTAMP)) AS clock
FROM (
  SELECT
    epoch_us(CASE WHEN NOT isfinite("_ingested_at") THEN NULL WHEN typeof("_ingested_at") = 'TIMESTAMP_NS' THEN make_timestamp(epoch_ns("_ingested_at") // 1000) ELSE TRY_CAST("_ingested_at" AS TIMESTAMP) END) AS micros,
    CASE WHEN epoch_us(CASE WHEN NOT isfinite("_ingested_at") THEN NULL WHEN typeof("_ingested_at") = 'TIMESTAMP_NS' THEN make_timestamp(epoch_ns("_ingested_at") // 1000) ELSE TRY_CAST("_ingested_at" AS TIMESTAMP) END) IS NULL THEN NULLIF(CASE WHEN strlen(CAST("_ingested_at" AS VARCHAR)) = length(CAST("_ingested_at" AS VARCHAR)) AND CAST("_ingested_at" AS VARCHAR) >= '!' AND (CAST("_ingested_at" AS VARCHAR))[-1] >= '!' THEN CAST("_ingested_at" AS VARCHAR) ELSE regexp_replace(CAST("_ingested_at" AS VARCHAR), '^[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+|[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+$', '', 'g') END, '') END AS unreadable,
    CAST(hash(hash(CAST(epoch_us(CASE WHEN NOT isfinite("_ingested_at") THEN NULL WHEN typeof("_ingested_at") = 'TIMESTAMP_NS' THEN make_timestamp(epoch_ns("_ingested_at") // 1000) ELSE TRY_CAST("_ingested_at" AS TIMESTAMP) END) AS VARCHAR), (CAST("anonymous_id" AS VARCHAR) COLLATE "binary"), (CAST("email" AS VARCHAR) COLLATE "binary"))) >> 33 AS BIGINT) AS row_checksum
  FROM "web" AS source_rows
  WHERE ("_ingested_at" >= TIMESTAMP '2023-12-31 23:00:00.000000' OR "_ingested_at" IS NULL)
) AS in_window;

-- window
CREATE TEMP TABLE "nexus_tmp_w<token>_1_window" AS
SELECT
  CASE WHEN NOT isfinite("_ingested_at") THEN NULL WHEN typeof("_ingested_at") = 'TIMESTAMP_NS' THEN make_timestamp(epoch_ns("_ingested_at") // 1000) ELSE TRY_CAST("_ingested_at" AS TIMESTAMP) END AS _nexus_stamp,
  "occurred_at",
  "event_id",
  "edge_id",
  "entity_type",
  "identifier_type",
  "identifier_value"
FROM "crm" AS source_rows
WHERE ("_ingested_at" >= TIMESTAMP '2023-12-31 23:00:00.000000' OR "_ingested_at" IS NULL);

-- window
CREATE TEMP TABLE "nexus_tmp_w<token>_2_window" AS
SELECT
  CASE WHEN NOT isfinite("_ingested_at") THEN NULL WHEN typeof("_ingested_at") = 'TIMESTAMP_NS' THEN make_timestamp(epoch_ns("_ingested_at") // 1000) ELSE TRY_CAST("_ingested_at" AS TIMESTAMP) END AS _nexus_stamp,
  "anonymous_id",
  "email"
FROM "web" AS source_rows
WHERE ("_ingested_at" >= TIMESTAMP '2023-12-31 23:00:00.000000' OR "_ingested_at" IS NULL);

-- survey windows
SELECT
  0 AS feed,
  COUNT(micros) AS total_rows,
  COUNT(*) - COUNT(micros) AS stampless_rows,
  MIN(micros) AS lowest,
  MAX(micros) AS highest,
  MAX(_nexus_mark) AS watermark,
  COUNT(CASE WHEN micros <= 1704067200000000 THEN 1 END) AS old_rows,
  COALESCE(SUM(CASE WHEN micros <= 1704067200000000 THEN row_checksum END), 0) AS old_checksum,
  COUNT(CASE WHEN micros <= _nexus_mark AND micros >= _nexus_mark - 3600000000 THEN 1 END) AS behind_rows,
  COALESCE(SUM(CASE WHEN micros <= _nexus_mark AND micros >= _nexus_mark - 3600000000 THEN row_checksum END), 0) AS behind_checksum,
  COUNT(CASE WHEN micros IS NOT NULL AND (_nexus_mark IS NULL OR micros > _nexus_mark) THEN 1 END) AS ahead_rows,
  COALESCE(SUM(CASE WHEN micros IS NOT NULL AND (_nexus_mark IS NULL OR micros > _nexus_mark) THEN row_checksum END), 0) AS ahead_checksum,
  MIN(CASE WHEN NOT COALESCE(micros <= 1704067200000000, FALSE) THEN micros END) AS lowest_new,
  COUNT(unreadable) AS unreadable_times,
  SUBSTR(MIN(unreadable), 1, 60) AS unreadable_example,
  SUBSTR(MIN(CASE WHEN regexp_full_match(unreadable, '[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2,4}([ T,].*)?') THEN unreadable END), 1, 60) AS ambiguous_example,
  epoch_us(CAST(now() AS TIMESTAMP)) AS clock
FROM (
  SELECT
    epoch_us(_nexus_stamp) AS micros,
    _nexus_mark,
    CASE WHEN CASE WHEN NOT isfinite("occurred_at") THEN NULL WHEN typeof("occurred_at") = 'TIMESTAMP_NS' THEN make_timestamp(epoch_ns("occurred_at") // 1000) ELSE TRY_CAST("occurred_at" AS TIMESTAMP) END IS NULL THEN NULLIF(CASE WHEN strlen(CAST("occurred_at" AS VARCHAR)) = length(CAST("occurred_at" AS VARCHAR)) AND CAST("occurred_at" AS VARCHAR) >= '!' AND (CAST("occurred_at" AS VARCHAR))[-1] >= '!' THEN CAST("occurred_at" AS VARCHAR) ELSE regexp_replace(CAST("occurred_at" AS VARCHAR), '^[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+|[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+$', '', 'g') END, '') END AS unreadable,
    CASE WHEN _nexus_mark IS NULL OR epoch_us(_nexus_stamp) >= _nexus_mark - 3600000000 OR epoch_us(_nexus_stamp) <= 1704067200000000
      THEN CAST(hash(hash(CAST(epoch_us(_nexus_stamp) AS VARCHAR), CAST("occurred_at" AS VARCHAR), (CAST("event_id" AS VARCHAR) COLLATE "binary"), (CAST("edge_id" AS VARCHAR) COLLATE "binary"), (CAST("entity_type" AS VARCHAR) COLLATE "binary"), (CAST("identifier_type" AS VARCHAR) COLLATE "binary"), (CAST("identifier_value" AS VARCHAR) COLLATE "binary"))) >> 33 AS BIGINT)
    END AS row_checksum
  FROM "nexus_tmp_w<token>_1_window"
  CROSS JOIN (
    SELECT COALESCE(MAX(epoch_us(_nexus_stamp)), 1704067200000000) AS _nexus_mark
    FROM "nexus_tmp_w<token>_1_window"
    WHERE _nexus_stamp <= CAST(now() AS TIMESTAMP) AND _nexus_stamp > TIMESTAMP '2024-01-01 00:00:00.000000'
  ) AS next_watermark
) AS in_window
UNION ALL
SELECT
  1 AS feed,
  COUNT(micros) AS total_rows,
  COUNT(*) - COUNT(micros) AS stampless_rows,
  MIN(micros) AS lowest,
  MAX(micros) AS highest,
  MAX(_nexus_mark) AS watermark,
  COUNT(CASE WHEN micros <= 1704067200000000 THEN 1 END) AS old_rows,
  COALESCE(SUM(CASE WHEN micros <= 1704067200000000 THEN row_checksum END), 0) AS old_checksum,
  COUNT(CASE WHEN micros <= _nexus_mark AND micros >= _nexus_mark - 3600000000 THEN 1 END) AS behind_rows,
  COALESCE(SUM(CASE WHEN micros <= _nexus_mark AND micros >= _nexus_mark - 3600000000 THEN row_checksum END), 0) AS behind_checksum,
  COUNT(CASE WHEN micros IS NOT NULL AND (_nexus_mark IS NULL OR micros > _nexus_mark) THEN 1 END) AS ahead_rows,
  COALESCE(SUM(CASE WHEN micros IS NOT NULL AND (_nexus_mark IS NULL OR micros > _nexus_mark) THEN row_checksum END), 0) AS ahead_checksum,
  MIN(CASE WHEN NOT COALESCE(micros <= 1704067200000000, FALSE) THEN micros END) AS lowest_new,
  COUNT(unreadable) AS unreadable_times,
  SUBSTR(MIN(unreadable), 1, 60) AS unreadable_example,
  SUBSTR(MIN(CASE WHEN regexp_full_match(unreadable, '[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2,4}([ T,].*)?') THEN unreadable END), 1, 60) AS ambiguous_example,
  epoch_us(CAST(now() AS TIMESTAMP)) AS clock
FROM (
  SELECT
    epoch_us(_nexus_stamp) AS micros,
    _nexus_mark,
    CAST(NULL AS VARCHAR) AS unreadable,
    CASE WHEN _nexus_mark IS NULL OR epoch_us(_nexus_stamp) >= _nexus_mark - 3600000000 OR epoch_us(_nexus_stamp) <= 1704067200000000
      THEN CAST(hash(hash(CAST(epoch_us(_nexus_stamp) AS VARCHAR), (CAST("anonymous_id" AS VARCHAR) COLLATE "binary"), (CAST("email" AS VARCHAR) COLLATE "binary"))) >> 33 AS BIGINT)
    END AS row_checksum
  FROM "nexus_tmp_w<token>_2_window"
  CROSS JOIN (
    SELECT COALESCE(MAX(epoch_us(_nexus_stamp)), 1704067200000000) AS _nexus_mark
    FROM "nexus_tmp_w<token>_2_window"
    WHERE _nexus_stamp <= CAST(now() AS TIMESTAMP) AND _nexus_stamp > TIMESTAMP '2024-01-01 00:00:00.000000'
  ) AS next_watermark
) AS in_window;

-- probe nexus_identifier_rows
SELECT epoch_us(MIN(_ingested_at)) AS lowest, epoch_us(MAX(_ingested_at)) AS highest
FROM "nexus_identifier_rows"
WHERE edge_key IN (
  SELECT edge_key FROM (
    SELECT
      source, event_id, edge_id, entity_type, identifier_type, identifier_value, role, occurred_at,
      CASE WHEN FALSE THEN valid_to END AS valid_to,
      CAST(md5_number(source || ' ' || edge_id) >> 72 AS BIGINT) AS edge_key, identifier_value_problem AS problem, stamp AS _ingested_at,
      CASE WHEN FALSE THEN 'temporal' END AS unlinked, feed, CAST(1 AS BIGINT) AS times_offered, FALSE AS was_stored
    FROM (
      SELECT
        normalized.*,
        CASE
          WHEN identifier_value_rule IS NULL THEN 'untyped'
          WHEN identifier_value_trimmed IS NULL OR identifier_value_trimmed = '' OR identifier_value = '' THEN 'placeholder'
          WHEN LENGTH(identifier_value_trimmed) > 1024 OR LENGTH(identifier_value) > 1024 THEN 'too_long'
          WHEN CASE
            WHEN identifier_value_rule IN ('phone') THEN (CASE WHEN LENGTH(identifier_value_trimmed) <= 15 OR identifier_value_trimmed < '1' THEN regexp_full_match(LOWER(identifier_value_trimmed), 'null|none|nil|undefined|nan|#?n/a|unknown|\[object object\]|\\n|\((null|none|not set)\)|<(na|nil|null)>|\[\]|\{\}|anonymous|guest|true|false|-1|[-0]*') ELSE FALSE END OR regexp_full_match(identifier_value_trimmed, '[^1-9]*|[+] *[0-9]{1,3}[^0-9]*|[+] *[0-9]{1,3}[^0-9]+0[^1-9]*|[+]1[^1-9]*|[0-9][.,][0-9]+[eE][+]?[0-9]+'))
            ELSE CASE WHEN LENGTH(identifier_value_trimmed) <= 15 OR identifier_value_trimmed < '1' THEN regexp_full_match(LOWER(identifier_value_trimmed), 'null|none|nil|undefined|nan|#?n/a|unknown|\[object object\]|\\n|\((null|none|not set)\)|<(na|nil|null)>|\[\]|\{\}|anonymous|guest|true|false|-1|[-0]*') ELSE FALSE END
          END THEN 'placeholder'
          WHEN CASE
            WHEN identifier_value_rule IN ('email') THEN (regexp_full_match(identifier_value, 'noreply@(.|
|)*'))
            ELSE FALSE
          END THEN 'blocked'
        END AS identifier_value_problem
      FROM (
        SELECT
          tidied.*,
          CASE
            WHEN identifier_value_rule IN ('email', 'domain') THEN nfc_normalize(LOWER(identifier_value_trimmed))
            WHEN identifier_value_rule IN ('phone') THEN regexp_replace(identifier_value_trimmed, '[.]0$|[^0-9]', '', 'g')
            ELSE nfc_normalize(identifier_value_trimmed)
          END AS identifier_value
        FROM (
          SELECT
            raw_rows.*,
            LOWER(CASE WHEN entity_type IS NOT NULL THEN identifier_type END) AS identifier_value_rule,
            CASE WHEN strlen(raw_value) = length(raw_value) AND raw_value >= '!' AND (raw_value)[-1] >= '!' THEN raw_value ELSE regexp_replace(raw_value, '^[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+|[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+$', '', 'g') END AS identifier_value_trimmed
          FROM (
            SELECT feed_rows.*, 0 AS feed FROM (
              SELECT
                'crm' AS source,
                COALESCE(event_id, link_id) AS event_id,
                link_id AS edge_id,
                entity_type, identifier_type, raw_value, role, occurred_at, valid_to, stamp
              FROM (
                SELECT cells.*, CASE WHEN edge_id IS NOT NULL AND NOT CASE WHEN LENGTH(edge_id) <= 15 OR edge_id < '1' THEN regexp_full_match(LOWER(edge_id), 'null|none|nil|undefined|nan|#?n/a|unknown|\[object object\]|\\n|\((null|none|not set)\)|<(na|nil|null)>|\[\]|\{\}|0{8}-[-0]*') ELSE FALSE END THEN edge_id ELSE 'edgeless_' || md5(CONCAT(COALESCE(CAST(LENGTH(event_id) AS VARCHAR) || ':', '.'), COALESCE(event_id, ''), COALESCE(CAST(LENGTH(identifier_type) AS VARCHAR) || ':', '.'), COALESCE(identifier_type, ''), COALESCE(CAST(LENGTH(raw_value) AS VARCHAR) || ':', '.'), COALESCE(raw_value, ''))) END AS link_id
                FROM (
                  SELECT
                    NULLIF(CASE WHEN strlen((CAST("event_id" AS VARCHAR) COLLATE "binary")) = length((CAST("event_id" AS VARCHAR) COLLATE "binary")) AND (CAST("event_id" AS VARCHAR) COLLATE "binary") >= '!' AND ((CAST("event_id" AS VARCHAR) COLLATE "binary"))[-1] >= '!' THEN (CAST("event_id" AS VARCHAR) COLLATE "binary") ELSE regexp_replace((CAST("event_id" AS VARCHAR) COLLATE "binary"), '^[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+|[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+$', '', 'g') END, '') AS event_id,
                    NULLIF(CASE WHEN strlen((CAST("edge_id" AS VARCHAR) COLLATE "binary")) = length((CAST("edge_id" AS VARCHAR) COLLATE "binary")) AND (CAST("edge_id" AS VARCHAR) COLLATE "binary") >= '!' AND ((CAST("edge_id" AS VARCHAR) COLLATE "binary"))[-1] >= '!' THEN (CAST("edge_id" AS VARCHAR) COLLATE "binary") ELSE regexp_replace((CAST("edge_id" AS VARCHAR) COLLATE "binary"), '^[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+|[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+$', '', 'g') END, '') AS edge_id,
                    NULLIF(CASE WHEN strlen((CAST("entity_type" AS VARCHAR) COLLATE "binary")) = length((CAST("entity_type" AS VARCHAR) COLLATE "binary")) AND (CAST("entity_type" AS VARCHAR) COLLATE "binary") >= '!' AND ((CAST("entity_type" AS VARCHAR) COLLATE "binary"))[-1] >= '!' THEN (CAST("entity_type" AS VARCHAR) COLLATE "binary") ELSE regexp_replace((CAST("entity_type" AS VARCHAR) COLLATE "binary"), '^[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+|[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+$', '', 'g') END, '') AS entity_type,
                    NULLIF(CASE WHEN strlen((CAST("identifier_type" AS VARCHAR) COLLATE "binary")) = length((CAST("identifier_type" AS VARCHAR) COLLATE "binary")) AND (CAST("identifier_type" AS VARCHAR) COLLATE "binary") >= '!' AND ((CAST("identifier_type" AS VARCHAR) COLLATE "binary"))[-1] >= '!' THEN (CAST("identifier_type" AS VARCHAR) COLLATE "binary") ELSE regexp_replace((CAST("identifier_type" AS VARCHAR) COLLATE "binary"), '^[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+|[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+$', '', 'g') END, '') AS identifier_type,
                    (CAST("identifier_value" AS VARCHAR) COLLATE "binary") AS raw_value,
                    CAST(NULL AS VARCHAR) AS role,
                    CASE WHEN NOT isfinite("occurred_at") THEN NULL WHEN typeof("occurred_at") = 'TIMESTAMP_NS' THEN make_timestamp(epoch_ns("occurred_at") // 1000) ELSE TRY_CAST("occurred_at" AS TIMESTAMP) END AS occurred_at,
                    CAST(NULL AS TIMESTAMP) AS valid_to,
                    _nexus_stamp AS stamp
                  FROM (SELECT * FROM "nexus_tmp_w<token>_1_window" WHERE _nexus_stamp > TIMESTAMP '2024-01-01 00:00:00.000000') AS offered_rows
                ) AS cells
              ) AS linked
            ) AS feed_rows
            UNION ALL
            SELECT feed_rows.*, 1 AS feed FROM (
              SELECT
                'web' AS source, event_id, 'edg_' || row_hash || COALESCE('_' || slot_role, '') AS edge_id,
                entity_type, identifier_type, raw_value, COALESCE(slot_role, row_role) AS role, occurred_at, valid_to, stamp
              FROM (
                SELECT
                  event_id, row_hash, entity_type, identifier_type, slot_role, row_role, occurred_at, valid_to, stamp,
                  CASE slot
                    WHEN 0 THEN value_0
                    WHEN 1 THEN value_1
                  END AS raw_value
                FROM (
                  SELECT hashed.*, COALESCE(given_id, 'evt_' || row_hash) AS event_id
                  FROM (
                    SELECT cells.*, md5(CONCAT(COALESCE(CAST(LENGTH(given_id) AS VARCHAR) || ':', '.'), COALESCE(given_id, ''), COALESCE(CAST(LENGTH(event_name) AS VARCHAR) || ':', '.'), COALESCE(event_name, ''), COALESCE(CAST(LENGTH(row_role) AS VARCHAR) || ':', '.'), COALESCE(row_role, ''), COALESCE(CAST(LENGTH(CAST(epoch_us(occurred_at) AS VARCHAR)) AS VARCHAR) || ':', '.'), COALESCE(CAST(epoch_us(occurred_at) AS VARCHAR), ''), COALESCE(CAST(LENGTH(value_0) AS VARCHAR) || ':', '.'), COALESCE(value_0, ''), COALESCE(CAST(LENGTH(value_1) AS VARCHAR) || ':', '.'), COALESCE(value_1, ''))) AS row_hash
                    FROM (
                      SELECT
                        (CAST("anonymous_id" AS VARCHAR) COLLATE "binary") AS value_0,
                        (CAST("email" AS VARCHAR) COLLATE "binary") AS value_1,
                        CAST(NULL AS TIMESTAMP) AS valid_to,
                        CAST(NULL AS VARCHAR) AS given_id,
                        CAST(NULL AS VARCHAR) AS event_name,
                        CAST(NULL AS VARCHAR) AS row_role,
                        CAST(NULL AS VARCHAR) AS reason,
                        CAST(NULL AS TIMESTAMP) AS occurred_at,
                        _nexus_stamp AS stamp
                      FROM (SELECT * FROM "nexus_tmp_w<token>_2_window" WHERE _nexus_stamp > TIMESTAMP '2024-01-01 00:00:00.000000') AS offered_rows
                    ) AS cells
                  ) AS hashed
                ) AS wide_rows
                CROSS JOIN (
                  SELECT 0 AS slot, 'person' AS entity_type, 'anonymous_id' AS identifier_type, CAST(NULL AS VARCHAR) AS slot_role
                  UNION ALL
                  SELECT 1 AS slot, 'person' AS entity_type, 'email' AS identifier_type, CAST(NULL AS VARCHAR) AS slot_role
                ) AS slots
                WHERE reason IS NULL AND event_id IS NOT NULL
              ) AS unpivoted
              WHERE raw_value IS NOT NULL
            ) AS feed_rows
          ) AS raw_rows
        ) AS tidied
      ) AS normalized
    ) AS judged
  ) AS offered
);

-- batch
CREATE TEMP TABLE "nexus_tmp_w<token>_3_batch" AS
SELECT
  source, event_id, edge_id, entity_type, identifier_type, identifier_value, role, occurred_at, valid_to, edge_key, problem,
  MIN(_ingested_at) AS _ingested_at,
  MAX(unlinked) AS unlinked,
  MIN(feed) AS feed,
  COUNT(feed) AS times_offered,
  COUNT(*) > COUNT(feed) AS was_stored
FROM (
  SELECT
    source, event_id, edge_id, entity_type, identifier_type, identifier_value, role, occurred_at,
    CASE WHEN FALSE THEN valid_to END AS valid_to,
    CAST(md5_number(source || ' ' || edge_id) >> 72 AS BIGINT) AS edge_key, identifier_value_problem AS problem, stamp AS _ingested_at,
    CASE WHEN FALSE THEN 'temporal' END AS unlinked, feed, CAST(1 AS BIGINT) AS times_offered, FALSE AS was_stored
  FROM (
    SELECT
      normalized.*,
      CASE
        WHEN identifier_value_rule IS NULL THEN 'untyped'
        WHEN identifier_value_trimmed IS NULL OR identifier_value_trimmed = '' OR identifier_value = '' THEN 'placeholder'
        WHEN LENGTH(identifier_value_trimmed) > 1024 OR LENGTH(identifier_value) > 1024 THEN 'too_long'
        WHEN CASE
          WHEN identifier_value_rule IN ('phone') THEN (CASE WHEN LENGTH(identifier_value_trimmed) <= 15 OR identifier_value_trimmed < '1' THEN regexp_full_match(LOWER(identifier_value_trimmed), 'null|none|nil|undefined|nan|#?n/a|unknown|\[object object\]|\\n|\((null|none|not set)\)|<(na|nil|null)>|\[\]|\{\}|anonymous|guest|true|false|-1|[-0]*') ELSE FALSE END OR regexp_full_match(identifier_value_trimmed, '[^1-9]*|[+] *[0-9]{1,3}[^0-9]*|[+] *[0-9]{1,3}[^0-9]+0[^1-9]*|[+]1[^1-9]*|[0-9][.,][0-9]+[eE][+]?[0-9]+'))
          ELSE CASE WHEN LENGTH(identifier_value_trimmed) <= 15 OR identifier_value_trimmed < '1' THEN regexp_full_match(LOWER(identifier_value_trimmed), 'null|none|nil|undefined|nan|#?n/a|unknown|\[object object\]|\\n|\((null|none|not set)\)|<(na|nil|null)>|\[\]|\{\}|anonymous|guest|true|false|-1|[-0]*') ELSE FALSE END
        END THEN 'placeholder'
        WHEN CASE
          WHEN identifier_value_rule IN ('email') THEN (regexp_full_match(identifier_value, 'noreply@(.|
|)*'))
          ELSE FALSE
        END THEN 'blocked'
      END AS identifier_value_problem
    FROM (
      SELECT
        tidied.*,
        CASE
          WHEN identifier_value_rule IN ('email', 'domain') THEN nfc_normalize(LOWER(identifier_value_trimmed))
          WHEN identifier_value_rule IN ('phone') THEN regexp_replace(identifier_value_trimmed, '[.]0$|[^0-9]', '', 'g')
          ELSE nfc_normalize(identifier_value_trimmed)
        END AS identifier_value
      FROM (
        SELECT
          raw_rows.*,
          LOWER(CASE WHEN entity_type IS NOT NULL THEN identifier_type END) AS identifier_value_rule,
          CASE WHEN strlen(raw_value) = length(raw_value) AND raw_value >= '!' AND (raw_value)[-1] >= '!' THEN raw_value ELSE regexp_replace(raw_value, '^[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+|[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+$', '', 'g') END AS identifier_value_trimmed
        FROM (
          SELECT feed_rows.*, 0 AS feed FROM (
            SELECT
              'crm' AS source,
              COALESCE(event_id, link_id) AS event_id,
              link_id AS edge_id,
              entity_type, identifier_type, raw_value, role, occurred_at, valid_to, stamp
            FROM (
              SELECT cells.*, CASE WHEN edge_id IS NOT NULL AND NOT CASE WHEN LENGTH(edge_id) <= 15 OR edge_id < '1' THEN regexp_full_match(LOWER(edge_id), 'null|none|nil|undefined|nan|#?n/a|unknown|\[object object\]|\\n|\((null|none|not set)\)|<(na|nil|null)>|\[\]|\{\}|0{8}-[-0]*') ELSE FALSE END THEN edge_id ELSE 'edgeless_' || md5(CONCAT(COALESCE(CAST(LENGTH(event_id) AS VARCHAR) || ':', '.'), COALESCE(event_id, ''), COALESCE(CAST(LENGTH(identifier_type) AS VARCHAR) || ':', '.'), COALESCE(identifier_type, ''), COALESCE(CAST(LENGTH(raw_value) AS VARCHAR) || ':', '.'), COALESCE(raw_value, ''))) END AS link_id
              FROM (
                SELECT
                  NULLIF(CASE WHEN strlen((CAST("event_id" AS VARCHAR) COLLATE "binary")) = length((CAST("event_id" AS VARCHAR) COLLATE "binary")) AND (CAST("event_id" AS VARCHAR) COLLATE "binary") >= '!' AND ((CAST("event_id" AS VARCHAR) COLLATE "binary"))[-1] >= '!' THEN (CAST("event_id" AS VARCHAR) COLLATE "binary") ELSE regexp_replace((CAST("event_id" AS VARCHAR) COLLATE "binary"), '^[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+|[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+$', '', 'g') END, '') AS event_id,
                  NULLIF(CASE WHEN strlen((CAST("edge_id" AS VARCHAR) COLLATE "binary")) = length((CAST("edge_id" AS VARCHAR) COLLATE "binary")) AND (CAST("edge_id" AS VARCHAR) COLLATE "binary") >= '!' AND ((CAST("edge_id" AS VARCHAR) COLLATE "binary"))[-1] >= '!' THEN (CAST("edge_id" AS VARCHAR) COLLATE "binary") ELSE regexp_replace((CAST("edge_id" AS VARCHAR) COLLATE "binary"), '^[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+|[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+$', '', 'g') END, '') AS edge_id,
                  NULLIF(CASE WHEN strlen((CAST("entity_type" AS VARCHAR) COLLATE "binary")) = length((CAST("entity_type" AS VARCHAR) COLLATE "binary")) AND (CAST("entity_type" AS VARCHAR) COLLATE "binary") >= '!' AND ((CAST("entity_type" AS VARCHAR) COLLATE "binary"))[-1] >= '!' THEN (CAST("entity_type" AS VARCHAR) COLLATE "binary") ELSE regexp_replace((CAST("entity_type" AS VARCHAR) COLLATE "binary"), '^[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+|[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+$', '', 'g') END, '') AS entity_type,
                  NULLIF(CASE WHEN strlen((CAST("identifier_type" AS VARCHAR) COLLATE "binary")) = length((CAST("identifier_type" AS VARCHAR) COLLATE "binary")) AND (CAST("identifier_type" AS VARCHAR) COLLATE "binary") >= '!' AND ((CAST("identifier_type" AS VARCHAR) COLLATE "binary"))[-1] >= '!' THEN (CAST("identifier_type" AS VARCHAR) COLLATE "binary") ELSE regexp_replace((CAST("identifier_type" AS VARCHAR) COLLATE "binary"), '^[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+|[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+$', '', 'g') END, '') AS identifier_type,
                  (CAST("identifier_value" AS VARCHAR) COLLATE "binary") AS raw_value,
                  CAST(NULL AS VARCHAR) AS role,
                  CASE WHEN NOT isfinite("occurred_at") THEN NULL WHEN typeof("occurred_at") = 'TIMESTAMP_NS' THEN make_timestamp(epoch_ns("occurred_at") // 1000) ELSE TRY_CAST("occurred_at" AS TIMESTAMP) END AS occurred_at,
                  CAST(NULL AS TIMESTAMP) AS valid_to,
                  _nexus_stamp AS stamp
                FROM (SELECT * FROM "nexus_tmp_w<token>_1_window" WHERE _nexus_stamp > TIMESTAMP '2024-01-01 00:00:00.000000') AS offered_rows
              ) AS cells
            ) AS linked
          ) AS feed_rows
          UNION ALL
          SELECT feed_rows.*, 1 AS feed FROM (
            SELECT
              'web' AS source, event_id, 'edg_' || row_hash || COALESCE('_' || slot_role, '') AS edge_id,
              entity_type, identifier_type, raw_value, COALESCE(slot_role, row_role) AS role, occurred_at, valid_to, stamp
            FROM (
              SELECT
                event_id, row_hash, entity_type, identifier_type, slot_role, row_role, occurred_at, valid_to, stamp,
                CASE slot
                  WHEN 0 THEN value_0
                  WHEN 1 THEN value_1
                END AS raw_value
              FROM (
                SELECT hashed.*, COALESCE(given_id, 'evt_' || row_hash) AS event_id
                FROM (
                  SELECT cells.*, md5(CONCAT(COALESCE(CAST(LENGTH(given_id) AS VARCHAR) || ':', '.'), COALESCE(given_id, ''), COALESCE(CAST(LENGTH(event_name) AS VARCHAR) || ':', '.'), COALESCE(event_name, ''), COALESCE(CAST(LENGTH(row_role) AS VARCHAR) || ':', '.'), COALESCE(row_role, ''), COALESCE(CAST(LENGTH(CAST(epoch_us(occurred_at) AS VARCHAR)) AS VARCHAR) || ':', '.'), COALESCE(CAST(epoch_us(occurred_at) AS VARCHAR), ''), COALESCE(CAST(LENGTH(value_0) AS VARCHAR) || ':', '.'), COALESCE(value_0, ''), COALESCE(CAST(LENGTH(value_1) AS VARCHAR) || ':', '.'), COALESCE(value_1, ''))) AS row_hash
                  FROM (
                    SELECT
                      (CAST("anonymous_id" AS VARCHAR) COLLATE "binary") AS value_0,
                      (CAST("email" AS VARCHAR) COLLATE "binary") AS value_1,
                      CAST(NULL AS TIMESTAMP) AS valid_to,
                      CAST(NULL AS VARCHAR) AS given_id,
                      CAST(NULL AS VARCHAR) AS event_name,
                      CAST(NULL AS VARCHAR) AS row_role,
                      CAST(NULL AS VARCHAR) AS reason,
                      CAST(NULL AS TIMESTAMP) AS occurred_at,
                      _nexus_stamp AS stamp
                    FROM (SELECT * FROM "nexus_tmp_w<token>_2_window" WHERE _nexus_stamp > TIMESTAMP '2024-01-01 00:00:00.000000') AS offered_rows
                  ) AS cells
                ) AS hashed
              ) AS wide_rows
              CROSS JOIN (
                SELECT 0 AS slot, 'person' AS entity_type, 'anonymous_id' AS identifier_type, CAST(NULL AS VARCHAR) AS slot_role
                UNION ALL
                SELECT 1 AS slot, 'person' AS entity_type, 'email' AS identifier_type, CAST(NULL AS VARCHAR) AS slot_role
              ) AS slots
              WHERE reason IS NULL AND event_id IS NOT NULL
            ) AS unpivoted
            WHERE raw_value IS NOT NULL
          ) AS feed_rows
        ) AS raw_rows
      ) AS tidied
    ) AS normalized
  ) AS judged
) AS all_rows
GROUP BY source, event_id, edge_id, entity_type, identifier_type, identifier_value, role, occurred_at, valid_to, edge_key, problem;

-- tally batch
SELECT
  feed, entity_type, identifier_type, problem,
  SUM(times_offered) AS offered_rows,
  COUNT(CASE WHEN problem IS NULL AND NOT was_stored THEN 1 END) AS fresh_rows,
  COUNT(CASE WHEN problem IS NULL AND NOT was_stored AND SUBSTR(edge_id, 1, 9) = 'edgeless_' THEN 1 END) AS edgeless_rows,
  epoch_us(MIN(CASE WHEN problem IS NULL AND NOT was_stored THEN _ingested_at END)) AS oldest_new
FROM "nexus_tmp_w<token>_3_batch"
WHERE times_offered > 0
GROUP BY feed, entity_type, identifier_type, problem
LIMIT 5001;

-- probe nexus_profile_records
SELECT epoch_us(MIN(stamp)) AS lowest, epoch_us(MAX(stamp)) AS highest
FROM "nexus_profile_records"
WHERE probe_key IN (
  SELECT CAST(md5_number(record_key) >> 72 AS BIGINT) FROM (
    SELECT
      CONCAT(COALESCE(CAST(LENGTH('web') AS VARCHAR) || ':', '.'), COALESCE('web', ''), COALESCE(CAST(LENGTH(CASE WHEN reason IS NULL THEN COALESCE(record_id, event_id) || CASE WHEN given_id IS NULL AND slot_kind = 'trait' THEN CONCAT(COALESCE(CAST(LENGTH(slot_name) AS VARCHAR) || ':', '.'), COALESCE(slot_name, ''), COALESCE(CAST(LENGTH(a_entity) AS VARCHAR) || ':', '.'), COALESCE(a_entity, ''), COALESCE(CAST(LENGTH(a_role) AS VARCHAR) || ':', '.'), COALESCE(a_role, '')) ELSE '' END ELSE 'rejected ' || md5(COALESCE(payload, '')) END) AS VARCHAR) || ':', '.'), COALESCE(CASE WHEN reason IS NULL THEN COALESCE(record_id, event_id) || CASE WHEN given_id IS NULL AND slot_kind = 'trait' THEN CONCAT(COALESCE(CAST(LENGTH(slot_name) AS VARCHAR) || ':', '.'), COALESCE(slot_name, ''), COALESCE(CAST(LENGTH(a_entity) AS VARCHAR) || ':', '.'), COALESCE(a_entity, ''), COALESCE(CAST(LENGTH(a_role) AS VARCHAR) || ':', '.'), COALESCE(a_role, '')) ELSE '' END ELSE 'rejected ' || md5(COALESCE(payload, '')) END, '')) AS record_key,
      '4' || CAST(epoch_us(stamp) + 200000000000000000 AS VARCHAR) AS revision,
      stamp,
      CASE WHEN reason IS NOT NULL THEN 'rejected' WHEN event_id IS NULL THEN 'withdrawn' ELSE slot_kind END AS kind,
      'web' AS source,
      event_id AS event_id,
      COALESCE(reason, slot_name, event_name) AS name,
      slot_value AS content,
      occurred_at AS occurred_at,
      'edg_' || row_hash || COALESCE('_' || a_role, '') AS edge_id,
      a_entity AS entity_type,
      CAST(NULL AS VARCHAR) AS identifier_type,
      CAST(NULL AS VARCHAR) AS identifier_value,
      CASE WHEN b_entity IS NOT NULL THEN 'edg_' || row_hash || COALESCE('_' || b_role, '') END AS other_edge_id,
      b_entity AS other_entity_type,
      CAST(NULL AS VARCHAR) AS other_identifier_type,
      CAST(NULL AS VARCHAR) AS other_identifier_value
    FROM (
      SELECT wide_rows.*, slots.*, CASE slot
        WHEN 0 THEN payload
      END AS slot_value
      FROM (
        SELECT hashed.*, COALESCE(given_id, 'evt_' || row_hash) AS event_id
        FROM (
          SELECT cells.*, md5(CONCAT(COALESCE(CAST(LENGTH(given_id) AS VARCHAR) || ':', '.'), COALESCE(given_id, ''), COALESCE(CAST(LENGTH(event_name) AS VARCHAR) || ':', '.'), COALESCE(event_name, ''), COALESCE(CAST(LENGTH(row_role) AS VARCHAR) || ':', '.'), COALESCE(row_role, ''), COALESCE(CAST(LENGTH(CAST(epoch_us(occurred_at) AS VARCHAR)) AS VARCHAR) || ':', '.'), COALESCE(CAST(epoch_us(occurred_at) AS VARCHAR), ''), COALESCE(CAST(LENGTH(value_0) AS VARCHAR) || ':', '.'), COALESCE(value_0, ''), COALESCE(CAST(LENGTH(value_1) AS VARCHAR) || ':', '.'), COALESCE(value_1, ''))) AS row_hash
          FROM (
            SELECT
              (CAST("anonymous_id" AS VARCHAR) COLLATE "binary") AS value_0,
              (CAST("email" AS VARCHAR) COLLATE "binary") AS value_1,
              CAST(NULL AS VARCHAR) AS record_id,
              CAST(NULL AS VARCHAR) AS payload,
              CAST(NULL AS VARCHAR) AS given_id,
              CAST(NULL AS VARCHAR) AS event_name,
              CAST(NULL AS VARCHAR) AS row_role,
              CAST(NULL AS VARCHAR) AS reason,
              CAST(NULL AS TIMESTAMP) AS occurred_at,
              _nexus_stamp AS stamp
            FROM (SELECT * FROM "nexus_tmp_w<token>_2_window" WHERE _nexus_stamp > TIMESTAMP '2024-01-01 00:00:00.000000') AS offered_rows
          ) AS cells
        ) AS hashed
      ) AS wide_rows
      CROSS JOIN (
        SELECT 0 AS slot, 'event' AS slot_kind, CAST(NULL AS VARCHAR) AS slot_name, CAST(NULL AS VARCHAR) AS a_entity, CAST(NULL AS VARCHAR) AS a_role, CAST(NULL AS VARCHAR) AS b_entity, CAST(NULL AS VARCHAR) AS b_role
      ) AS slots
    ) AS unpivoted
    WHERE slot = 0 OR (slot_value IS NOT NULL AND reason IS NULL AND event_id IS NOT NULL)
  ) AS arrived
);

-- records
CREATE TEMP TABLE "nexus_tmp_w<token>_4_records" AS
WITH offered AS (
  SELECT arrived.*, CAST(md5_number(record_key) >> 72 AS BIGINT) AS probe_key, md5(CONCAT(COALESCE(CAST(LENGTH((CAST(kind AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(kind AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(source AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(source AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(event_id AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(event_id AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(name AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(name AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(content AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(content AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH(CAST(occurred_at AS VARCHAR)) AS VARCHAR) || ':', '.'), COALESCE(CAST(occurred_at AS VARCHAR), ''), COALESCE(CAST(LENGTH((CAST(edge_id AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(edge_id AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(entity_type AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(entity_type AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(identifier_type AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(identifier_type AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(identifier_value AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(identifier_value AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(other_edge_id AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(other_edge_id AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(other_entity_type AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(other_entity_type AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(other_identifier_type AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(other_identifier_type AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(other_identifier_value AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(other_identifier_value AS VARCHAR) COLLATE "binary"), ''))) AS payload_hash
  FROM (
    SELECT
      CONCAT(COALESCE(CAST(LENGTH('web') AS VARCHAR) || ':', '.'), COALESCE('web', ''), COALESCE(CAST(LENGTH(CASE WHEN reason IS NULL THEN COALESCE(record_id, event_id) || CASE WHEN given_id IS NULL AND slot_kind = 'trait' THEN CONCAT(COALESCE(CAST(LENGTH(slot_name) AS VARCHAR) || ':', '.'), COALESCE(slot_name, ''), COALESCE(CAST(LENGTH(a_entity) AS VARCHAR) || ':', '.'), COALESCE(a_entity, ''), COALESCE(CAST(LENGTH(a_role) AS VARCHAR) || ':', '.'), COALESCE(a_role, '')) ELSE '' END ELSE 'rejected ' || md5(COALESCE(payload, '')) END) AS VARCHAR) || ':', '.'), COALESCE(CASE WHEN reason IS NULL THEN COALESCE(record_id, event_id) || CASE WHEN given_id IS NULL AND slot_kind = 'trait' THEN CONCAT(COALESCE(CAST(LENGTH(slot_name) AS VARCHAR) || ':', '.'), COALESCE(slot_name, ''), COALESCE(CAST(LENGTH(a_entity) AS VARCHAR) || ':', '.'), COALESCE(a_entity, ''), COALESCE(CAST(LENGTH(a_role) AS VARCHAR) || ':', '.'), COALESCE(a_role, '')) ELSE '' END ELSE 'rejected ' || md5(COALESCE(payload, '')) END, '')) AS record_key,
      '4' || CAST(epoch_us(stamp) + 200000000000000000 AS VARCHAR) AS revision,
      stamp,
      CASE WHEN reason IS NOT NULL THEN 'rejected' WHEN event_id IS NULL THEN 'withdrawn' ELSE slot_kind END AS kind,
      'web' AS source,
      event_id AS event_id,
      COALESCE(reason, slot_name, event_name) AS name,
      slot_value AS content,
      occurred_at AS occurred_at,
      'edg_' || row_hash || COALESCE('_' || a_role, '') AS edge_id,
      a_entity AS entity_type,
      CAST(NULL AS VARCHAR) AS identifier_type,
      CAST(NULL AS VARCHAR) AS identifier_value,
      CASE WHEN b_entity IS NOT NULL THEN 'edg_' || row_hash || COALESCE('_' || b_role, '') END AS other_edge_id,
      b_entity AS other_entity_type,
      CAST(NULL AS VARCHAR) AS other_identifier_type,
      CAST(NULL AS VARCHAR) AS other_identifier_value
    FROM (
      SELECT wide_rows.*, slots.*, CASE slot
        WHEN 0 THEN payload
      END AS slot_value
      FROM (
        SELECT hashed.*, COALESCE(given_id, 'evt_' || row_hash) AS event_id
        FROM (
          SELECT cells.*, md5(CONCAT(COALESCE(CAST(LENGTH(given_id) AS VARCHAR) || ':', '.'), COALESCE(given_id, ''), COALESCE(CAST(LENGTH(event_name) AS VARCHAR) || ':', '.'), COALESCE(event_name, ''), COALESCE(CAST(LENGTH(row_role) AS VARCHAR) || ':', '.'), COALESCE(row_role, ''), COALESCE(CAST(LENGTH(CAST(epoch_us(occurred_at) AS VARCHAR)) AS VARCHAR) || ':', '.'), COALESCE(CAST(epoch_us(occurred_at) AS VARCHAR), ''), COALESCE(CAST(LENGTH(value_0) AS VARCHAR) || ':', '.'), COALESCE(value_0, ''), COALESCE(CAST(LENGTH(value_1) AS VARCHAR) || ':', '.'), COALESCE(value_1, ''))) AS row_hash
          FROM (
            SELECT
              (CAST("anonymous_id" AS VARCHAR) COLLATE "binary") AS value_0,
              (CAST("email" AS VARCHAR) COLLATE "binary") AS value_1,
              CAST(NULL AS VARCHAR) AS record_id,
              CAST(NULL AS VARCHAR) AS payload,
              CAST(NULL AS VARCHAR) AS given_id,
              CAST(NULL AS VARCHAR) AS event_name,
              CAST(NULL AS VARCHAR) AS row_role,
              CAST(NULL AS VARCHAR) AS reason,
              CAST(NULL AS TIMESTAMP) AS occurred_at,
              _nexus_stamp AS stamp
            FROM (SELECT * FROM "nexus_tmp_w<token>_2_window" WHERE _nexus_stamp > TIMESTAMP '2024-01-01 00:00:00.000000') AS offered_rows
          ) AS cells
        ) AS hashed
      ) AS wide_rows
      CROSS JOIN (
        SELECT 0 AS slot, 'event' AS slot_kind, CAST(NULL AS VARCHAR) AS slot_name, CAST(NULL AS VARCHAR) AS a_entity, CAST(NULL AS VARCHAR) AS a_role, CAST(NULL AS VARCHAR) AS b_entity, CAST(NULL AS VARCHAR) AS b_role
      ) AS slots
    ) AS unpivoted
    WHERE slot = 0 OR (slot_value IS NOT NULL AND reason IS NULL AND event_id IS NOT NULL)
  ) AS arrived
),

pool AS (
  SELECT
    kind, source, event_id, name, content, occurred_at, edge_id, entity_type, identifier_type, identifier_value, other_edge_id, other_entity_type, other_identifier_type, other_identifier_value, record_key, probe_key,
    payload_hash, 14 AS width, revision, stamp,
    CAST(NULL AS VARCHAR) AS held_hash, CAST(NULL AS BOOLEAN) AS held_latest, CAST(NULL AS VARCHAR) AS held_rejection,
    CAST(NULL AS BIGINT) AS held_run_id, FALSE AS is_edited
  FROM offered
  
),
contested AS (
  SELECT probe_key
  FROM pool
  GROUP BY probe_key
  HAVING COUNT(*) > 1 OR COUNT(CASE WHEN held_hash IS NOT NULL OR record_key = '' THEN 1 END) > 0
),
versions AS (
  SELECT
    kind, source, event_id, name, content, occurred_at, edge_id, entity_type, identifier_type, identifier_value, other_edge_id, other_entity_type, other_identifier_type, other_identifier_value, record_key, probe_key, payload_hash, width,
    MIN(stamp) OVER (PARTITION BY record_key, payload_hash) AS first_stamp,
    MAX(stamp) OVER (PARTITION BY record_key, payload_hash) AS last_stamp,
    MAX(CASE WHEN held_latest THEN 1 ELSE 0 END) OVER (PARTITION BY record_key, payload_hash) = 1 AS was_latest,
    MAX(revision) OVER (PARTITION BY record_key, payload_hash) AS top_revision,
    MAX(held_hash) OVER (PARTITION BY record_key, payload_hash) AS replaces,
    MAX(held_rejection) OVER (PARTITION BY record_key, payload_hash) AS earlier_rejection,
    MAX(held_run_id) OVER (PARTITION BY record_key, payload_hash) AS earlier_run_id,
    COUNT(*) OVER (PARTITION BY record_key, payload_hash) - COUNT(held_hash) OVER (PARTITION BY record_key, payload_hash) AS times_offered,
    CASE
      WHEN COUNT(held_hash) OVER (PARTITION BY record_key, payload_hash) = 0 THEN 'new'
      WHEN COUNT(held_hash) OVER (PARTITION BY record_key, payload_hash) > 1 THEN 'doubled'
      WHEN MAX(CASE WHEN is_edited THEN 1 ELSE 0 END) OVER (PARTITION BY record_key, payload_hash) = 1 AND NOT is_edited THEN 'edited'
      WHEN MAX(held_hash) OVER (PARTITION BY record_key, payload_hash) <> payload_hash THEN 'widened'
      WHEN held_hash IS NULL OR MAX(revision) OVER (PARTITION BY record_key, payload_hash) <> revision THEN 'restamped'
    END AS own_change
  FROM pool
  WHERE probe_key IN (SELECT probe_key FROM contested)
  QUALIFY ROW_NUMBER() OVER (PARTITION BY record_key, payload_hash ORDER BY is_edited, width DESC, stamp, held_hash NULLS LAST) = 1
),
ranked AS (
  SELECT
    versions.*,
    record_key <> '' AND top_revision = MAX(top_revision) OVER (PARTITION BY record_key) AS is_latest,
    CASE
      WHEN record_key = '' THEN 'null_key'
      WHEN ROW_NUMBER() OVER (PARTITION BY record_key, top_revision ORDER BY first_stamp, payload_hash) > 1 THEN 'revision_conflict'
    END AS rejection
  FROM versions
)
SELECT
  kind, source, event_id, name, content, occurred_at, edge_id, entity_type, identifier_type, identifier_value, other_edge_id, other_entity_type, other_identifier_type, other_identifier_value, record_key, probe_key, payload_hash, width, top_revision AS revision, first_stamp AS stamp, is_latest, rejection,
  CASE WHEN rejection = earlier_rejection THEN earlier_run_id ELSE 2 END AS run_id,
  replaces, times_offered, last_stamp, was_latest,
  COALESCE(
    own_change,
    CASE WHEN is_latest <> was_latest OR COALESCE(rejection, '') <> COALESCE(earlier_rejection, '') THEN 'reranked' END
  ) AS change_made
FROM ranked
UNION ALL
SELECT
  kind, source, event_id, name, content, occurred_at, edge_id, entity_type, identifier_type, identifier_value, other_edge_id, other_entity_type, other_identifier_type, other_identifier_value, record_key, probe_key, payload_hash, width, revision, stamp, TRUE, CAST(NULL AS VARCHAR),
  2, CAST(NULL AS VARCHAR), 1, stamp, FALSE, 'new'
FROM pool
LEFT JOIN (SELECT probe_key AS contested_key FROM contested) AS others ON contested_key = probe_key
WHERE contested_key IS NULL;

-- tally records
SELECT
  source, kind, CASE WHEN kind IN ('trait', 'rejected') THEN name END AS label,
  COUNT(CASE WHEN change_made = 'new' THEN 1 END) AS new_rows, SUM(COUNT(CASE WHEN change_made IS NOT NULL AND replaces IS NOT NULL THEN 1 END)) OVER () AS all_replaced
FROM "nexus_tmp_w<token>_4_records"
WHERE change_made IS NOT NULL
GROUP BY source, kind, label
ORDER BY kind, label NULLS FIRST, source
LIMIT 20000;

-- nodes
CREATE TEMP TABLE "nexus_tmp_w<token>_5_nodes" AS
WITH numbered AS (
  SELECT
    hashed.*, CAST(md5_number(identifier_type || ':' || identifier_value) >> 72 AS BIGINT) AS identifier_key,
    first_no + ROW_NUMBER() OVER (PARTITION BY first_no ORDER BY entity_type, identifier_type, identifier_value) - 1 AS identifier_no
  FROM (
    SELECT seen.*, CAST(hash(hash(seen.entity_type, seen.identifier_type, seen.identifier_value)) >> 33 AS BIGINT) * 2147483648 AS first_no
    FROM (
      SELECT entity_type, identifier_type, identifier_value, MAX(times_offered) > 0 AS was_offered FROM (SELECT * FROM "nexus_tmp_w<token>_3_batch" WHERE problem IS NULL) AS admitted WHERE COALESCE(unlinked, '') <> 'temporal' GROUP BY entity_type, identifier_type, identifier_value
    ) AS seen
  ) AS hashed
),
known AS (
  SELECT n.identifier_no, m.entity_id, m.entity_key, MIN(n.identifier_no) OVER (PARTITION BY m.entity_id) AS node
  FROM "nexus_resolved_identifiers" AS m
  JOIN numbered AS n ON n.identifier_key = m.identifier_key AND CASE WHEN n.entity_type = m.entity_type AND n.identifier_type = m.identifier_type AND n.identifier_value = m.identifier_value THEN TRUE ELSE FALSE END
)
SELECT
  n.entity_type, n.identifier_type, n.identifier_value, n.identifier_key, n.identifier_no,
  COALESCE(k.node, n.identifier_no) AS node,
  k.entity_id, k.entity_key, k.entity_id IS NOT NULL AND n.was_offered AS reobserved
FROM numbered AS n
LEFT JOIN known AS k ON k.identifier_no = n.identifier_no;

-- link members
CREATE TEMP TABLE "nexus_tmp_w<token>_6_link_members" AS
WITH links AS (
  SELECT source, edge_id, entity_type, MIN(identifier_no) AS centre, MAX(identifier_no) AS last_no, COUNT(*) AS row_count
  FROM (
    SELECT r.*, COALESCE(n.identifier_no, CAST(hash(hash(r.entity_type, r.identifier_type, r.identifier_value)) >> 33 AS BIGINT) * 2147483648) AS identifier_no
    FROM (SELECT source, edge_id, entity_type, identifier_type, identifier_value FROM (SELECT * FROM "nexus_tmp_w<token>_3_batch" WHERE problem IS NULL) AS admitted WHERE unlinked IS NULL) AS r
    LEFT JOIN (SELECT * FROM "nexus_tmp_w<token>_5_nodes" WHERE MOD(identifier_no, 2147483648) > 0) AS n ON n.entity_type = r.entity_type AND n.identifier_type = r.identifier_type AND n.identifier_value = r.identifier_value
  ) AS numbered
  GROUP BY source, edge_id, entity_type
  HAVING MIN(identifier_no) < MAX(identifier_no)
),
wide AS (
  SELECT source, edge_id, entity_type, centre, -(centre - MOD(centre, 2147483648) + ROW_NUMBER() OVER (PARTITION BY centre - MOD(centre, 2147483648) ORDER BY source, edge_id, entity_type)) AS link_no
  FROM links
  WHERE row_count > 2
),
pairs AS (
  SELECT centre, last_no, times, centre - MOD(centre, 2147483648) + ROW_NUMBER() OVER (PARTITION BY centre - MOD(centre, 2147483648) ORDER BY centre, last_no) AS link_no
  FROM (SELECT centre, last_no, COUNT(*) AS times FROM links WHERE row_count = 2 GROUP BY centre, last_no) AS seen
)
SELECT centre, link_no, CASE WHEN is_centre THEN centre ELSE last_no END AS identifier_no, 2 AS link_size, times
FROM pairs
CROSS JOIN (SELECT TRUE AS is_centre UNION ALL SELECT FALSE) AS ends
UNION ALL
SELECT centre, link_no, identifier_no, COUNT(*) OVER (PARTITION BY link_no), 1
FROM (SELECT DISTINCT centre, link_no, identifier_no FROM (
  SELECT r.*, COALESCE(n.identifier_no, CAST(hash(hash(r.entity_type, r.identifier_type, r.identifier_value)) >> 33 AS BIGINT) * 2147483648) AS identifier_no
  FROM (SELECT l.*, w.centre, w.link_no FROM (SELECT source, edge_id, entity_type, identifier_type, identifier_value FROM (SELECT * FROM "nexus_tmp_w<token>_3_batch" WHERE problem IS NULL) AS admitted WHERE unlinked IS NULL) AS l JOIN wide AS w ON w.source = l.source AND w.edge_id = l.edge_id AND w.entity_type = l.entity_type) AS r
  LEFT JOIN (SELECT * FROM "nexus_tmp_w<token>_5_nodes" WHERE MOD(identifier_no, 2147483648) > 0) AS n ON n.entity_type = r.entity_type AND n.identifier_type = r.identifier_type AND n.identifier_value = r.identifier_value
) AS numbered) AS members;

-- round 1
CREATE TEMP TABLE "nexus_tmp_w<token>_7_round_1" AS
WITH RECURSIVE edges AS (
  SELECT DISTINCT LEAST(a.node, b.node) AS low, GREATEST(a.node, b.node) AS high
  FROM (
    SELECT centre AS low, identifier_no AS high FROM "nexus_tmp_w<token>_6_link_members" WHERE centre < identifier_no
  ) AS e
  JOIN "nexus_tmp_w<token>_5_nodes" AS a ON a.identifier_no = e.low
  JOIN "nexus_tmp_w<token>_5_nodes" AS b ON b.identifier_no = e.high
  WHERE a.node <> b.node
),
parents AS (
  SELECT high AS node, MIN(low) AS parent FROM edges GROUP BY high
),
walk (node, root, depth) AS (
  SELECT p.node, p.parent AS root, 1 AS depth
  FROM parents AS p
  LEFT JOIN parents AS above ON above.node = p.parent
  WHERE above.node IS NULL
  UNION ALL
  SELECT p.node, w.root, w.depth + 1
  FROM walk AS w
  JOIN parents AS p ON p.parent = w.node
  WHERE w.depth < 50
),
moved AS (
  SELECT COALESCE(a.root, e.low) AS one_end, COALESCE(b.root, e.high) AS other_end
  FROM edges AS e
  LEFT JOIN walk AS a ON a.node = e.low
  LEFT JOIN walk AS b ON b.node = e.high
)
SELECT FALSE AS is_edge, root AS low, node AS high FROM walk
UNION ALL
SELECT DISTINCT TRUE, LEAST(one_end, other_end), GREATEST(one_end, other_end) FROM moved WHERE one_end <> other_end;

-- round 2
CREATE TEMP TABLE "nexus_tmp_w<token>_8_round_2" AS
WITH RECURSIVE edges AS (
  SELECT low, high FROM "nexus_tmp_w<token>_7_round_1" WHERE is_edge
),
parents AS (
  SELECT high AS node, MIN(low) AS parent FROM edges GROUP BY high
),
walk (node, root, depth) AS (
  SELECT p.node, p.parent AS root, 1 AS depth
  FROM parents AS p
  LEFT JOIN parents AS above ON above.node = p.parent
  WHERE above.node IS NULL
  UNION ALL
  SELECT p.node, w.root, w.depth + 1
  FROM walk AS w
  JOIN parents AS p ON p.parent = w.node
  WHERE w.depth < 50
),
moved AS (
  SELECT COALESCE(a.root, e.low) AS one_end, COALESCE(b.root, e.high) AS other_end
  FROM edges AS e
  LEFT JOIN walk AS a ON a.node = e.low
  LEFT JOIN walk AS b ON b.node = e.high
)
SELECT FALSE AS is_edge, root AS low, node AS high FROM walk
UNION ALL
SELECT DISTINCT TRUE, LEAST(one_end, other_end), GREATEST(one_end, other_end) FROM moved WHERE one_end <> other_end;

-- count edges left
SELECT COUNT(*) AS edges FROM "nexus_tmp_w<token>_8_round_2" WHERE is_edge;

-- changes
CREATE TEMP TABLE "nexus_tmp_w<token>_9_changes" AS
WITH priors AS (
  SELECT component, entity_id, entity_key, COUNT(*) OVER (PARTITION BY component) AS rivals
  FROM (SELECT DISTINCT component, entity_id, entity_key FROM (
    SELECT n.*, COALESCE(round_2.low, round_1.low, n.node) AS component
    FROM "nexus_tmp_w<token>_5_nodes" AS n
    LEFT JOIN (SELECT low, high FROM "nexus_tmp_w<token>_7_round_1" WHERE NOT is_edge) AS round_1 ON round_1.high = n.node
    LEFT JOIN (SELECT low, high FROM "nexus_tmp_w<token>_8_round_2" WHERE NOT is_edge) AS round_2 ON round_2.high = COALESCE(round_1.low, n.node)
  ) WHERE entity_id IS NOT NULL) AS known
),
merging AS (
  SELECT p.component, m.*
  FROM (
    SELECT * FROM "nexus_resolved_identifiers" WHERE entity_key IN (SELECT entity_key FROM priors WHERE rivals > 1)
  ) AS m
  JOIN priors AS p ON p.entity_id = m.entity_id AND p.rivals > 1
),
survivors AS (
  SELECT component, entity_id, entity_key FROM priors WHERE rivals = 1
  UNION ALL
  SELECT component, entity_id, entity_key
  FROM merging
  GROUP BY component, entity_id, entity_key
  QUALIFY ROW_NUMBER() OVER (PARTITION BY component ORDER BY COUNT(*) DESC, entity_id) = 1
),
founders AS (
  SELECT component, entity_type, identifier_type, identifier_value, CASE entity_type WHEN 'person' THEN 'per' WHEN 'group' THEN 'grp' ELSE entity_type END || '_' || md5(identifier_type || '-' || identifier_value) AS wanted_id
  FROM (SELECT l.* FROM (
    SELECT n.*, COALESCE(round_2.low, round_1.low, n.node) AS component
    FROM "nexus_tmp_w<token>_5_nodes" AS n
    LEFT JOIN (SELECT low, high FROM "nexus_tmp_w<token>_7_round_1" WHERE NOT is_edge) AS round_1 ON round_1.high = n.node
    LEFT JOIN (SELECT low, high FROM "nexus_tmp_w<token>_8_round_2" WHERE NOT is_edge) AS round_2 ON round_2.high = COALESCE(round_1.low, n.node)
  ) AS l LEFT JOIN priors AS p ON p.component = l.component WHERE p.component IS NULL) AS members
  WHERE TRUE
  QUALIFY ROW_NUMBER() OVER (PARTITION BY component ORDER BY identifier_type, identifier_value) = 1
),
outcomes AS (
  SELECT component, entity_id, entity_key, 'accreted' AS reason FROM survivors
  UNION ALL
  SELECT component, entity_id, entity_key, 'born'
  FROM (
    SELECT component, entity_id, CAST(md5_number(entity_id) >> 72 AS BIGINT) AS entity_key
    FROM (
      SELECT
        f.component,
        CASE
          WHEN t.entity_id IS NULL AND ROW_NUMBER() OVER (PARTITION BY f.wanted_id ORDER BY entity_type, identifier_type, identifier_value) = 1 THEN f.wanted_id
          ELSE CASE entity_type WHEN 'person' THEN 'per' WHEN 'group' THEN 'grp' ELSE entity_type END || '_' || md5(md5(CONCAT(COALESCE(CAST(LENGTH(entity_type) AS VARCHAR) || ':', '.'), COALESCE(entity_type, ''), COALESCE(CAST(LENGTH(identifier_type) AS VARCHAR) || ':', '.'), COALESCE(identifier_type, ''), COALESCE(CAST(LENGTH(identifier_value) AS VARCHAR) || ':', '.'), COALESCE(identifier_value, ''))) || '#2')
        END AS entity_id
      FROM founders AS f
      LEFT JOIN (
        SELECT DISTINCT entity_id
        FROM "nexus_resolution_log"
        WHERE epoch = 1 AND entity_key IN (SELECT CAST(md5_number(wanted_id) >> 72 AS BIGINT) FROM founders)
      ) AS t ON t.entity_id = f.wanted_id
    ) AS minted
  ) AS newborn
)
SELECT entity_type, identifier_type, identifier_value, l.identifier_key, o.entity_id, o.entity_key, CAST(NULL AS VARCHAR) AS previous_entity_id, o.reason
FROM (
  SELECT n.*, COALESCE(round_2.low, round_1.low, n.node) AS component
  FROM "nexus_tmp_w<token>_5_nodes" AS n
  LEFT JOIN (SELECT low, high FROM "nexus_tmp_w<token>_7_round_1" WHERE NOT is_edge) AS round_1 ON round_1.high = n.node
  LEFT JOIN (SELECT low, high FROM "nexus_tmp_w<token>_8_round_2" WHERE NOT is_edge) AS round_2 ON round_2.high = COALESCE(round_1.low, n.node)
) AS l
JOIN outcomes AS o ON o.component = l.component
WHERE l.entity_id IS NULL
UNION ALL
SELECT entity_type, identifier_type, identifier_value, m.identifier_key, s.entity_id, s.entity_key, m.entity_id, 'repointed'
FROM merging AS m
JOIN survivors AS s ON s.component = m.component
WHERE m.entity_id <> s.entity_id;

-- tally changes
SELECT
  COUNT(DISTINCT CASE WHEN reason = 'born' THEN entity_id END) AS born,
  COUNT(CASE WHEN reason = 'accreted' THEN 1 END) AS accreted,
  COUNT(DISTINCT CASE WHEN reason = 'repointed' THEN previous_entity_id END) AS merged,
  COUNT(CASE WHEN reason = 'repointed' THEN 1 END) AS repointed,
  COUNT(*) AS changed,
  (SELECT COUNT(*) FROM "nexus_tmp_w<token>_5_nodes" WHERE reobserved) AS reobserved,
  (SELECT COUNT(*) FROM (
    SELECT identifier_no, MAX(link_size) - 1 AS neighbours
    FROM "nexus_tmp_w<token>_6_link_members"
    WHERE link_size - 1 > 50
    GROUP BY identifier_no
    UNION ALL
    SELECT own.identifier_no, COUNT(DISTINCT other.identifier_no)
    FROM "nexus_tmp_w<token>_6_link_members" AS own
    JOIN "nexus_tmp_w<token>_6_link_members" AS other ON other.link_no = own.link_no AND other.identifier_no <> own.identifier_no
    WHERE own.link_size - 1 <= 50 AND other.link_size - 1 <= 50
      AND own.identifier_no IN (
        SELECT identifier_no FROM "nexus_tmp_w<token>_6_link_members" GROUP BY identifier_no HAVING SUM(link_size - 1) > 50
      )
    GROUP BY own.identifier_no
    HAVING COUNT(DISTINCT other.identifier_no) > 50
  ) AS hubs) AS hubs_found
FROM "nexus_tmp_w<token>_9_changes";

-- fence
UPDATE "nexus_state" SET
  epoch = 1,
  last_run_id = 2,
  entities = 3,
  identifiers = 5,
  stored_rows = 7,
  log_rows = 6,
  decisions = 0,
  rules = '{"identifiers":[["email","normalize: email"],["user_id","normalize: trim"],["anonymous_id","normalize: trim"]],"sources":[["crm","long form"],["web","identifiers: anonymous_id as person anonymous_id, email as person email"]],"facts":[],"pinned":[],"entityTypes":[["group","group"],["person","person"]],"traits":[],"autofilter":null,"salt":null}',
  lease_expires_micros = 0
WHERE last_run_id = 1;

-- merge mapping
MERGE INTO "nexus_resolved_identifiers" AS m
USING (
  SELECT entity_type, identifier_type, identifier_value, entity_id, identifier_key, entity_key FROM "nexus_tmp_w<token>_9_changes" WHERE entity_id IS NOT NULL
  UNION ALL
  SELECT entity_type, identifier_type, identifier_value, previous_entity_id, identifier_key, entity_key FROM "nexus_tmp_w<token>_9_changes" WHERE previous_entity_id IS NOT NULL
) AS c
ON m.identifier_key = c.identifier_key AND CASE WHEN m.entity_type = c.entity_type AND m.identifier_type = c.identifier_type AND m.identifier_value = c.identifier_value AND m.entity_id = c.entity_id THEN TRUE ELSE FALSE END
WHEN MATCHED THEN DELETE
WHEN NOT MATCHED THEN
  INSERT (entity_type, identifier_type, identifier_value, entity_id, identifier_key, entity_key)
  VALUES (c.entity_type, c.identifier_type, c.identifier_value, c.entity_id, c.identifier_key, c.entity_key);

-- append to log
INSERT INTO "nexus_resolution_log" (resolution_id, run_id, epoch, entity_type, identifier_type, identifier_value, entity_id, previous_entity_id, resolution_reason, resolved_at_watermark, entity_key)
SELECT
  'res_' || md5(CONCAT(COALESCE(CAST(LENGTH(CAST(run_id AS VARCHAR)) AS VARCHAR) || ':', '.'), COALESCE(CAST(run_id AS VARCHAR), ''), COALESCE(CAST(LENGTH(CAST(epoch AS VARCHAR)) AS VARCHAR) || ':', '.'), COALESCE(CAST(epoch AS VARCHAR), ''), COALESCE(CAST(LENGTH(entity_type) AS VARCHAR) || ':', '.'), COALESCE(entity_type, ''), COALESCE(CAST(LENGTH(identifier_type) AS VARCHAR) || ':', '.'), COALESCE(identifier_type, ''), COALESCE(CAST(LENGTH(identifier_value) AS VARCHAR) || ':', '.'), COALESCE(identifier_value, ''), COALESCE(CAST(LENGTH(entity_id) AS VARCHAR) || ':', '.'), COALESCE(entity_id, ''), COALESCE(CAST(LENGTH(previous_entity_id) AS VARCHAR) || ':', '.'), COALESCE(previous_entity_id, ''), COALESCE(CAST(LENGTH(resolution_reason) AS VARCHAR) || ':', '.'), COALESCE(resolution_reason, ''))),
  run_id, epoch, entity_type, identifier_type, identifier_value, entity_id, previous_entity_id, resolution_reason,
  TIMESTAMP '2024-01-02 00:00:00.000000', entity_key
FROM (
  SELECT
    c.*, 2 AS run_id, 1 AS epoch,
    reason AS resolution_reason
  FROM "nexus_tmp_w<token>_9_changes" AS c
) AS decisions;

-- fill nexus_identifier_rows
INSERT INTO "nexus_identifier_rows" (source, event_id, edge_id, entity_type, identifier_type, identifier_value, role, occurred_at, valid_to, _ingested_at, unlinked, edge_key, run_id)
SELECT source, event_id, edge_id, entity_type, identifier_type, identifier_value, role, occurred_at, valid_to, _ingested_at, unlinked, edge_key, run_id FROM (SELECT source, event_id, edge_id, entity_type, identifier_type, identifier_value, role, occurred_at, valid_to, _ingested_at, unlinked, edge_key, 2 AS run_id FROM "nexus_tmp_w<token>_3_batch" WHERE problem IS NULL AND NOT was_stored) AS new_rows;

-- fill nexus_profile_records
INSERT INTO "nexus_profile_records" (record_key, probe_key, payload_hash, width, revision, stamp, is_latest, rejection, run_id, kind, source, event_id, name, content, occurred_at, edge_id, entity_type, identifier_type, identifier_value, other_edge_id, other_entity_type, other_identifier_type, other_identifier_value)
SELECT record_key, probe_key, payload_hash, width, revision, stamp, is_latest, rejection, run_id, kind, source, event_id, name, content, occurred_at, edge_id, entity_type, identifier_type, identifier_value, other_edge_id, other_entity_type, other_identifier_type, other_identifier_value FROM (SELECT * FROM "nexus_tmp_w<token>_4_records" AS all_rows WHERE change_made IS NOT NULL) AS new_rows;

-- move watermarks
INSERT INTO "nexus_run_sources" (run_id, kind, source, stamp_from, stamp_to, rows_read, watermark, late_micros, origin, behind_rows, behind_checksum, ahead_rows, ahead_checksum)
SELECT
  2 AS run_id,
  'source' AS kind,
  'crm' AS source,
  TIMESTAMP '2024-01-02 00:00:00.000000' AS stamp_from,
  TIMESTAMP '2024-01-02 00:00:00.000000' AS stamp_to,
  2 AS rows_read,
  TIMESTAMP '2024-01-02 00:00:00.000000' AS watermark,
  CAST(NULL AS BIGINT) AS late_micros,
  '8d9ff17c4748ef6c' AS origin,
  2 AS behind_rows,
  '<checksum>' AS behind_checksum,
  0 AS ahead_rows,
  '0' AS ahead_checksum
UNION ALL
SELECT
  2 AS run_id,
  'source' AS kind,
  'web' AS source,
  TIMESTAMP '2024-01-02 00:00:00.000000' AS stamp_from,
  TIMESTAMP '2024-01-02 00:00:00.000000' AS stamp_to,
  1 AS rows_read,
  TIMESTAMP '2024-01-02 00:00:00.000000' AS watermark,
  CAST(NULL AS BIGINT) AS late_micros,
  '09f857ed02c66d0b' AS origin,
  1 AS behind_rows,
  '<checksum>' AS behind_checksum,
  0 AS ahead_rows,
  '0' AS ahead_checksum;

-- record run
INSERT INTO "nexus_runs" (run_id, epoch, kind, outcome, started_at, finished_at, stamp_from, stamp_to, rows_read, born, accreted, merged, repointed, reobserved, split, removed, dropped_values, log_rows, reason, statements, bytes_billed, run_token)
SELECT
  2 AS run_id,
  1 AS epoch,
  'incremental' AS kind,
  'committed' AS outcome,
  TIMESTAMP '<clock>' AS started_at,
  CAST(now() AS TIMESTAMP) AS finished_at,
  TIMESTAMP '2024-01-02 00:00:00.000000' AS stamp_from,
  TIMESTAMP '2024-01-02 00:00:00.000000' AS stamp_to,
  3 AS rows_read,
  1 AS born,
  0 AS accreted,
  1 AS merged,
  1 AS repointed,
  2 AS reobserved,
  0 AS split,
  0 AS removed,
  0 AS dropped_values,
  3 AS log_rows,
  CAST(NULL AS VARCHAR) AS reason,
  28 AS statements,
  CAST(NULL AS BIGINT) AS bytes_billed,
  '<token>' AS run_token;
