-- read state
SELECT
  s.*,
  epoch_us(CAST(now() AS TIMESTAMP)) AS clock,
  (SELECT COUNT(*) FROM "nexus_resolved_identifiers" AS counted) AS nexus_resolved_identifiers,
  (SELECT COUNT(*) FROM "nexus_resolution_log" AS counted) AS nexus_resolution_log,
  (SELECT COUNT(*) FROM "nexus_spellings" AS counted) AS nexus_spellings,
  (SELECT COUNT(*) FROM "nexus_stored_rows" AS counted) AS nexus_stored_rows,
  (SELECT COUNT(*) FROM "nexus_decisions" AS counted) AS nexus_decisions,
  (SELECT COUNT(*) FROM "nexus_undone" AS counted) AS nexus_undone,
  (SELECT COUNT(*) FROM "nexus_profiles" AS counted) AS nexus_profiles,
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
  SELECT *
  FROM (SELECT r.*, s.rebuilt_run_id FROM "nexus_run_sources" AS r JOIN "nexus_state" AS s ON r.run_id >= s.rebuilt_run_id) AS candidates
  WHERE TRUE
  QUALIFY ROW_NUMBER() OVER (PARTITION BY kind, source ORDER BY run_id DESC) = 1
) AS r ON r.rebuilt_run_id = s.rebuilt_run_id;

-- poll sources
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
  COUNT(CASE WHEN has_gap THEN 1 END) AS gapped_rows,
  COUNT(odd_activity) AS odd_activities,
  SUBSTR(MIN(odd_activity), 1, 60) AS activity_example,
  SUBSTR(MIN(unreadable), 1, 60) AS unreadable_example,
  SUBSTR(MIN(CASE WHEN regexp_full_match(unreadable, '[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2,4}([ T,].*)?') THEN unreadable END), 1, 60) AS ambiguous_example,
  epoch_us(CAST(now() AS TIMESTAMP)) AS clock
FROM (
  SELECT
    epoch_us(_nexus_stamp) AS micros,
    _nexus_mark,
    CASE WHEN CASE WHEN NOT isfinite("occurred_at") THEN NULL WHEN typeof("occurred_at") = 'TIMESTAMP_NS' THEN make_timestamp(epoch_ns("occurred_at") // 1000) ELSE TRY_CAST("occurred_at" AS TIMESTAMP) END IS NULL THEN NULLIF(CASE WHEN strlen(CAST("occurred_at" AS VARCHAR)) = length(CAST("occurred_at" AS VARCHAR)) AND CAST("occurred_at" AS VARCHAR) >= '!' AND (CAST("occurred_at" AS VARCHAR))[-1] >= '!' THEN CAST("occurred_at" AS VARCHAR) ELSE regexp_replace(CAST("occurred_at" AS VARCHAR), '^[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+|[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+$', '', 'g') END, '') END AS unreadable,
    CAST(NULL AS VARCHAR) AS odd_activity,
    FALSE AS has_gap,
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
  COUNT(CASE WHEN has_gap THEN 1 END) AS gapped_rows,
  COUNT(odd_activity) AS odd_activities,
  SUBSTR(MIN(odd_activity), 1, 60) AS activity_example,
  SUBSTR(MIN(unreadable), 1, 60) AS unreadable_example,
  SUBSTR(MIN(CASE WHEN regexp_full_match(unreadable, '[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2,4}([ T,].*)?') THEN unreadable END), 1, 60) AS ambiguous_example,
  epoch_us(CAST(now() AS TIMESTAMP)) AS clock
FROM (
  SELECT
    epoch_us(_nexus_stamp) AS micros,
    _nexus_mark,
    CAST(NULL AS VARCHAR) AS unreadable,
    CAST(NULL AS VARCHAR) AS odd_activity,
    FALSE AS has_gap,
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

-- spellings
CREATE TEMP TABLE "nexus_tmp_w<token>_3_spellings" AS
WITH judged AS (
  SELECT
    entity_type, identifier_type, identifier_value, raw_value, CAST(md5_number(identifier_type || ':' || identifier_value) >> 72 AS BIGINT) AS identifier_key, identifier_value_problem AS problem, FALSE AS is_temporal
  FROM (
    SELECT
      normalized.*,
      CASE
        WHEN identifier_value_rule IS NULL THEN 'untyped'
        WHEN (identifier_value_trimmed IS NULL OR identifier_value_trimmed = '' OR identifier_value = '' OR COALESCE(identifier_value_trimmed IN ('__debezium_unavailable_value', '"__debezium_unavailable_value"', '["__debezium_unavailable_value"]', 'X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=='), FALSE)) THEN 'placeholder'
        WHEN LENGTH(identifier_value_trimmed) > 1024 OR LENGTH(identifier_value) > 1024 THEN 'too_long'
        ELSE COALESCE(
          CASE
            WHEN identifier_value_rule IN ('email') THEN CASE
              WHEN CASE WHEN LENGTH(identifier_value_trimmed) <= 15 OR identifier_value_trimmed < '1' THEN regexp_full_match(LOWER(identifier_value_trimmed), 'null|none|nil|undefined|nan|#?n/a|unknown|\[object object\]|\\n|\((null|none|not set)\)|<(na|nil|null)>|\[\]|\{\}|anonymous|guest|true|false|-1|[-0]*') ELSE FALSE END THEN 'placeholder'
              WHEN ((identifier_value_trimmed = 'NaT' OR regexp_full_match(LOWER(identifier_value_trimmed), '.*([*]{2}|[•●█]{2}).*|[(]?xxx[-x .()]*([0-9]{4}|@.*)?|[^@]?xxx+@x+[.].*|[-<[(]*(redacted|masked|filtered|hidden|anonymi[sz]ed|deleted|erased)(]|[->)])*|#(value|ref|div/0|null|num|error|spill)!|#name[?]|###+|\[object [a-z]+\]|system[.](object|string|byte)\[\]|(null|undefined|nan)(null|undefined|nan)+|[{][{].*[}][}]|[$][{].*[}]|%%.*%%|[*][|].*[|][*]|[-?._/'' ]+|[-<[('']*(not[ _]?(set|provided|available|applicable)|no[ _]?(value|data))(]|[->)''])*|[<[(''](null|none|nil|undefined|unknown|blank|empty|missing)(]|[>)''])|d41d8cd98f00b204e9800998ecf8427e|da39a3ee5e6b4b0d3255bfef95601890afd80709|e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855|n[.]?a[.]?|missing|empty|blank|tbd|-?infinity|identifier_value|f{8}(-f{4}){3}-f{12}')) OR CASE WHEN LENGTH(identifier_value_trimmed) > 1 AND LOWER(RIGHT(identifier_value_trimmed, 1)) = LOWER(RIGHT(identifier_value_rule, 1)) THEN regexp_replace(LOWER(identifier_value_trimmed), '[-_ ]', '', 'g') = regexp_replace(LOWER(identifier_value_rule), '[-_ ]', '', 'g') ELSE FALSE END) THEN 'invalid'
              WHEN NOT regexp_full_match(identifier_value, '[^ 	
             ​    　﻿@<>,;:"()]+@[-_a-z0-9¡-῿⁰-⿿〃-􏿽]+([.][-_a-z0-9¡-῿⁰-⿿〃-􏿽]+)+') THEN 'invalid'
            END
            WHEN identifier_value_rule IN ('domain') THEN CASE
              WHEN CASE WHEN LENGTH(identifier_value_trimmed) <= 15 OR identifier_value_trimmed < '1' THEN regexp_full_match(LOWER(identifier_value_trimmed), 'null|none|nil|undefined|nan|#?n/a|unknown|\[object object\]|\\n|\((null|none|not set)\)|<(na|nil|null)>|\[\]|\{\}|anonymous|guest|true|false|-1|[-0]*') ELSE FALSE END THEN 'placeholder'
              WHEN ((identifier_value_trimmed = 'NaT' OR regexp_full_match(LOWER(identifier_value_trimmed), '.*([*]{2}|[•●█]{2}).*|[(]?xxx[-x .()]*([0-9]{4}|@.*)?|[^@]?xxx+@x+[.].*|[-<[(]*(redacted|masked|filtered|hidden|anonymi[sz]ed|deleted|erased)(]|[->)])*|#(value|ref|div/0|null|num|error|spill)!|#name[?]|###+|\[object [a-z]+\]|system[.](object|string|byte)\[\]|(null|undefined|nan)(null|undefined|nan)+|[{][{].*[}][}]|[$][{].*[}]|%%.*%%|[*][|].*[|][*]|[-?._/'' ]+|[-<[('']*(not[ _]?(set|provided|available|applicable)|no[ _]?(value|data))(]|[->)''])*|[<[(''](null|none|nil|undefined|unknown|blank|empty|missing)(]|[>)''])|d41d8cd98f00b204e9800998ecf8427e|da39a3ee5e6b4b0d3255bfef95601890afd80709|e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855|n[.]?a[.]?|missing|empty|blank|tbd|-?infinity|identifier_value|f{8}(-f{4}){3}-f{12}')) OR CASE WHEN LENGTH(identifier_value_trimmed) > 1 AND LOWER(RIGHT(identifier_value_trimmed, 1)) = LOWER(RIGHT(identifier_value_rule, 1)) THEN regexp_replace(LOWER(identifier_value_trimmed), '[-_ ]', '', 'g') = regexp_replace(LOWER(identifier_value_rule), '[-_ ]', '', 'g') ELSE FALSE END) THEN 'invalid'
              WHEN (NOT regexp_full_match(identifier_value, '([-_a-z0-9¡-῿⁰-⿿〃-􏿽]+[.])+[a-z¡-􏿽]([-_a-z0-9¡-῿⁰-⿿〃-􏿽]+)?') OR identifier_value IN ('gmail.com', 'googlemail.com', 'outlook.com', 'outlook.de', 'outlook.es', 'outlook.fr', 'outlook.it', 'outlook.jp', 'msn.com', 'hotmail.com', 'hotmail.ca', 'hotmail.co.uk', 'hotmail.de', 'hotmail.es', 'hotmail.fr', 'hotmail.it', 'live.com', 'live.ca', 'live.co.uk', 'live.com.au', 'live.de', 'live.fr', 'live.it', 'live.nl', 'yahoo.com', 'yahoo.ca', 'yahoo.co.in', 'yahoo.co.jp', 'yahoo.co.uk', 'yahoo.com.au', 'yahoo.com.br', 'yahoo.com.mx', 'yahoo.de', 'yahoo.es', 'yahoo.fr', 'yahoo.in', 'yahoo.it', 'ymail.com', 'rocketmail.com', 'aol.com', 'aim.com', 'icloud.com', 'me.com', 'mac.com', 'privaterelay.appleid.com', 'proton.me', 'protonmail.com', 'protonmail.ch', 'pm.me', 'tuta.com', 'tuta.io', 'tutanota.com', 'fastmail.com', 'fastmail.fm', 'hey.com', 'duck.com', 'mozmail.com', 'zohomail.com', 'mail.com', 'email.com', 'mailinator.com', 'gmx.com', 'gmx.at', 'gmx.ch', 'gmx.de', 'gmx.net', 'web.de', 't-online.de', 'freenet.de', 'posteo.de', 'mailbox.org', 'bluewin.ch', 'orange.fr', 'wanadoo.fr', 'free.fr', 'laposte.net', 'sfr.fr', 'libero.it', 'virgilio.it', 'ziggo.nl', 'telenet.be', 'seznam.cz', 'wp.pl', 'o2.pl', 'onet.pl', 'interia.pl', 'ukr.net', 'mail.ru', 'bk.ru', 'inbox.ru', 'list.ru', 'yandex.com', 'yandex.ru', 'ya.ru', 'qq.com', 'foxmail.com', '163.com', '126.com', 'sina.com', 'naver.com', 'daum.net', 'hanmail.net', 'rediffmail.com', 'uol.com.br', 'bol.com.br', 'terra.com.br', 'comcast.net', 'verizon.net', 'att.net', 'sbcglobal.net', 'bellsouth.net', 'cox.net', 'charter.net', 'earthlink.net', 'btinternet.com', 'sky.com', 'virginmedia.com', 'shaw.ca', 'rogers.com', 'sympatico.ca', 'bigpond.com', 'optusnet.com.au')) THEN 'invalid'
            END
            WHEN identifier_value_rule IN ('phone') THEN CASE
              WHEN CASE WHEN LENGTH(identifier_value_trimmed) <= 15 OR identifier_value_trimmed < '1' THEN regexp_full_match(LOWER(identifier_value_trimmed), 'null|none|nil|undefined|nan|#?n/a|unknown|\[object object\]|\\n|\((null|none|not set)\)|<(na|nil|null)>|\[\]|\{\}|anonymous|guest|true|false|-1|[-0]*') ELSE FALSE END THEN 'placeholder'
              WHEN ((identifier_value_trimmed = 'NaT' OR regexp_full_match(LOWER(identifier_value_trimmed), '.*([*]{2}|[•●█]{2}).*|[(]?xxx[-x .()]*([0-9]{4}|@.*)?|[^@]?xxx+@x+[.].*|[-<[(]*(redacted|masked|filtered|hidden|anonymi[sz]ed|deleted|erased)(]|[->)])*|#(value|ref|div/0|null|num|error|spill)!|#name[?]|###+|\[object [a-z]+\]|system[.](object|string|byte)\[\]|(null|undefined|nan)(null|undefined|nan)+|[{][{].*[}][}]|[$][{].*[}]|%%.*%%|[*][|].*[|][*]|[-?._/'' ]+|[-<[('']*(not[ _]?(set|provided|available|applicable)|no[ _]?(value|data))(]|[->)''])*|[<[(''](null|none|nil|undefined|unknown|blank|empty|missing)(]|[>)''])|d41d8cd98f00b204e9800998ecf8427e|da39a3ee5e6b4b0d3255bfef95601890afd80709|e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855|n[.]?a[.]?|missing|empty|blank|tbd|-?infinity|identifier_value|f{8}(-f{4}){3}-f{12}')) OR CASE WHEN LENGTH(identifier_value_trimmed) > 1 AND LOWER(RIGHT(identifier_value_trimmed, 1)) = LOWER(RIGHT(identifier_value_rule, 1)) THEN regexp_replace(LOWER(identifier_value_trimmed), '[-_ ]', '', 'g') = regexp_replace(LOWER(identifier_value_rule), '[-_ ]', '', 'g') ELSE FALSE END) THEN 'invalid'
              WHEN regexp_full_match(identifier_value_trimmed, '[-0 ().+]*|[+] *[0-9]{1,3}([- ().][-0 ().]*)?|[+]1[-0 ().]*') THEN 'placeholder'
              WHEN NOT regexp_full_match(identifier_value, '[0-9]+') THEN 'invalid'
            END
            WHEN identifier_value_rule IN ('user_pseudo_id') THEN CASE
              WHEN CASE WHEN LENGTH(identifier_value_trimmed) <= 15 OR identifier_value_trimmed < '1' THEN regexp_full_match(LOWER(identifier_value_trimmed), 'null|none|nil|undefined|nan|#?n/a|unknown|\[object object\]|\\n|\((null|none|not set)\)|<(na|nil|null)>|\[\]|\{\}|anonymous|guest|true|false|-1|[-0]*') ELSE FALSE END THEN 'placeholder'
              WHEN ((identifier_value_trimmed = 'NaT' OR regexp_full_match(LOWER(identifier_value_trimmed), '.*([*]{2}|[•●█]{2}).*|[(]?xxx[-x .()]*([0-9]{4}|@.*)?|[^@]?xxx+@x+[.].*|[-<[(]*(redacted|masked|filtered|hidden|anonymi[sz]ed|deleted|erased)(]|[->)])*|#(value|ref|div/0|null|num|error|spill)!|#name[?]|###+|\[object [a-z]+\]|system[.](object|string|byte)\[\]|(null|undefined|nan)(null|undefined|nan)+|[{][{].*[}][}]|[$][{].*[}]|%%.*%%|[*][|].*[|][*]|[-?._/'' ]+|[-<[('']*(not[ _]?(set|provided|available|applicable)|no[ _]?(value|data))(]|[->)''])*|[<[(''](null|none|nil|undefined|unknown|blank|empty|missing)(]|[>)''])|d41d8cd98f00b204e9800998ecf8427e|da39a3ee5e6b4b0d3255bfef95601890afd80709|e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855|n[.]?a[.]?|missing|empty|blank|tbd|-?infinity|identifier_value|f{8}(-f{4}){3}-f{12}')) OR CASE WHEN LENGTH(identifier_value_trimmed) > 1 AND LOWER(RIGHT(identifier_value_trimmed, 1)) = LOWER(RIGHT(identifier_value_rule, 1)) THEN regexp_replace(LOWER(identifier_value_trimmed), '[-_ ]', '', 'g') = regexp_replace(LOWER(identifier_value_rule), '[-_ ]', '', 'g') ELSE FALSE END) THEN 'invalid'
              WHEN FALSE THEN 'invalid'
            END
            ELSE CASE
              WHEN CASE WHEN LENGTH(identifier_value_trimmed) <= 15 OR identifier_value_trimmed < '1' THEN regexp_full_match(LOWER(identifier_value_trimmed), 'null|none|nil|undefined|nan|#?n/a|unknown|\[object object\]|\\n|\((null|none|not set)\)|<(na|nil|null)>|\[\]|\{\}|anonymous|guest|true|false|-1|[-0]*') ELSE FALSE END THEN 'placeholder'
              WHEN ((identifier_value_trimmed = 'NaT' OR regexp_full_match(LOWER(identifier_value_trimmed), '.*([*]{2}|[•●█]{2}).*|[(]?xxx[-x .()]*([0-9]{4}|@.*)?|[^@]?xxx+@x+[.].*|[-<[(]*(redacted|masked|filtered|hidden|anonymi[sz]ed|deleted|erased)(]|[->)])*|#(value|ref|div/0|null|num|error|spill)!|#name[?]|###+|\[object [a-z]+\]|system[.](object|string|byte)\[\]|(null|undefined|nan)(null|undefined|nan)+|[{][{].*[}][}]|[$][{].*[}]|%%.*%%|[*][|].*[|][*]|[-?._/'' ]+|[-<[('']*(not[ _]?(set|provided|available|applicable)|no[ _]?(value|data))(]|[->)''])*|[<[(''](null|none|nil|undefined|unknown|blank|empty|missing)(]|[>)''])|d41d8cd98f00b204e9800998ecf8427e|da39a3ee5e6b4b0d3255bfef95601890afd80709|e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855|n[.]?a[.]?|missing|empty|blank|tbd|-?infinity|identifier_value|f{8}(-f{4}){3}-f{12}')) OR CASE WHEN LENGTH(identifier_value_trimmed) > 1 AND LOWER(RIGHT(identifier_value_trimmed, 1)) = LOWER(RIGHT(identifier_value_rule, 1)) THEN regexp_replace(LOWER(identifier_value_trimmed), '[-_ ]', '', 'g') = regexp_replace(LOWER(identifier_value_rule), '[-_ ]', '', 'g') ELSE FALSE END) THEN 'invalid'
              WHEN CASE WHEN LENGTH(identifier_value) <= 15 OR identifier_value < '1' THEN regexp_full_match(LOWER(identifier_value), 'null|none|nil|undefined|nan|#?n/a|unknown|\[object object\]|\\n|\((null|none|not set)\)|<(na|nil|null)>|\[\]|\{\}|anonymous|guest|true|false|-1|[-0]*') ELSE FALSE END THEN 'placeholder'
              WHEN (identifier_value < ':' AND regexp_full_match(identifier_value, '[+]?[1-9]([.,][0-9]+[eE][+]?|[eE][+])[0-9]+')) THEN 'invalid'
            END
          END,
          CASE WHEN CASE
            WHEN identifier_value_rule IN ('email') THEN (LEFT(identifier_value, 8) IN ('noreply@'))
            ELSE FALSE
          END THEN 'blocked' END
        )
      END AS identifier_value_problem
    FROM (
      SELECT
        tidied.*,
        CASE
          WHEN identifier_value_rule IN ('email') THEN CASE WHEN regexp_full_match(identifier_value_trimmed, '[-+_.a-z0-9]+@[-.a-z0-9]*[a-z]') THEN identifier_value_trimmed ELSE nfc_normalize(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(LOWER(identifier_value_trimmed), '^("[^"]*"|[^<>@]*|[^<>,; ]*) *< *([^<> ]*) *>[.,;]?$', '\2', 'g'), '^mailto: *([^?]*)([?].*)?$', '\1', 'g'), '^([^ ]*) +[(][^@]*[)]$', '\1', 'g'), '^''([^'']*)''$', '\1', 'g'), '[.,;]+$', '', 'g')) END
          WHEN identifier_value_rule IN ('domain') THEN nfc_normalize(regexp_replace(regexp_replace(regexp_replace(regexp_replace(LOWER(identifier_value_trimmed), '^([a-z][-+.a-z0-9]*:)?//([^/?#@]*@)?|^@', '', 'g'), '[/?#].*$', '', 'g'), '[.]?(:[0-9]*)?$', '', 'g'), '^(www[.])+([^.]+[.])', '\2', 'g'))
          WHEN identifier_value_rule IN ('phone') THEN regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace('' || ':' || regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(CASE
            WHEN regexp_full_match(identifier_value_trimmed, '[=''].*|[0-9]+[.,][-+.,0-9eE]*') THEN regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(identifier_value_trimmed, '^="([^"]*)"$', '\1', 'g'), '^''([0-9]+)$', '\1', 'g'), '^([0-9]+)[.,]00?$|^([0-9]+)[.]0000+$|^([0-9]{4,})[.]000$', '\1\2\3', 'g'), '^([1-9][0-9]{0,2}),([0-9]{3})(,([0-9]{3}))?(,([0-9]{3}))?(,([0-9]{3}))?([.]0+)?$', '\1\2\4\6\8', 'g'), '^([1-9])[.]([0-9]{1})0*[eE][+]?0*1$', '\1\2', 'g'), '^([1-9])[.]([0-9]{2})0*[eE][+]?0*2$', '\1\2', 'g'), '^([1-9])[.]([0-9]{3})0*[eE][+]?0*3$', '\1\2', 'g'), '^([1-9])[.]([0-9]{4})0*[eE][+]?0*4$', '\1\2', 'g'), '^([1-9])[.]([0-9]{5})0*[eE][+]?0*5$', '\1\2', 'g'), '^([1-9])[.]([0-9]{6})0*[eE][+]?0*6$', '\1\2', 'g'), '^([1-9])[.]([0-9]{7})0*[eE][+]?0*7$', '\1\2', 'g'), '^([1-9])[.]([0-9]{8})0*[eE][+]?0*8$', '\1\2', 'g'), '^([1-9])[.]([0-9]{9})0*[eE][+]?0*9$', '\1\2', 'g'), '^([1-9])[.]([0-9]{10})0*[eE][+]?0*10$', '\1\2', 'g'), '^([1-9])[.]([0-9]{11})0*[eE][+]?0*11$', '\1\2', 'g'), '^([1-9])[.]([0-9]{12})0*[eE][+]?0*12$', '\1\2', 'g'), '^([1-9])[.]([0-9]{13})0*[eE][+]?0*13$', '\1\2', 'g'), '^([1-9])[.]([0-9]{14})0*[eE][+]?0*14$', '\1\2', 'g')
            WHEN regexp_full_match(identifier_value_trimmed, '[ -~]*') THEN regexp_replace(identifier_value_trimmed, '[.]0$', '', 'g')
            ELSE TRANSLATE(identifier_value_trimmed, '٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹߀߁߂߃߄߅߆߇߈߉०१२३४५६७८९০১২৩৪৫৬৭৮৯੦੧੨੩੪੫੬੭੮੯૦૧૨૩૪૫૬૭૮૯୦୧୨୩୪୫୬୭୮୯௦௧௨௩௪௫௬௭௮௯౦౧౨౩౪౫౬౭౮౯೦೧೨೩೪೫೬೭೮೯൦൧൨൩൪൫൬൭൮൯෦෧෨෩෪෫෬෭෮෯๐๑๒๓๔๕๖๗๘๙໐໑໒໓໔໕໖໗໘໙༠༡༢༣༤༥༦༧༨༩၀၁၂၃၄၅၆၇၈၉႐႑႒႓႔႕႖႗႘႙០១២៣៤៥៦៧៨៩᠐᠑᠒᠓᠔᠕᠖᠗᠘᠙᥆᥇᥈᥉᥊᥋᥌᥍᥎᥏᧐᧑᧒᧓᧔᧕᧖᧗᧘᧙᪀᪁᪂᪃᪄᪅᪆᪇᪈᪉᪐᪑᪒᪓᪔᪕᪖᪗᪘᪙᭐᭑᭒᭓᭔᭕᭖᭗᭘᭙᮰᮱᮲᮳᮴᮵᮶᮷᮸᮹᱀᱁᱂᱃᱄᱅᱆᱇᱈᱉᱐᱑᱒᱓᱔᱕᱖᱗᱘᱙꘠꘡꘢꘣꘤꘥꘦꘧꘨꘩꣐꣑꣒꣓꣔꣕꣖꣗꣘꣙꤀꤁꤂꤃꤄꤅꤆꤇꤈꤉꧐꧑꧒꧓꧔꧕꧖꧗꧘꧙꧰꧱꧲꧳꧴꧵꧶꧷꧸꧹꩐꩑꩒꩓꩔꩕꩖꩗꩘꩙꯰꯱꯲꯳꯴꯵꯶꯷꯸꯹０１２３４５６７８９𝟎𝟏𝟐𝟑𝟒𝟓𝟔𝟕𝟖𝟗𝟘𝟙𝟚𝟛𝟜𝟝𝟞𝟟𝟠𝟡𝟢𝟣𝟤𝟥𝟦𝟧𝟨𝟩𝟪𝟫𝟬𝟭𝟮𝟯𝟰𝟱𝟲𝟳𝟴𝟵𝟶𝟷𝟸𝟹𝟺𝟻𝟼𝟽𝟾𝟿𞥐𞥑𞥒𞥓𞥔𞥕𞥖𞥗𞥘𞥙', '012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789')
          END, '[- 	
             ​    　﻿()./_·‐-―−ー（）－．]', '', 'g'), '＋', '+', 'g'), '^[^0-9+]+|[^0-9]+$', '', 'g'), '^[+]+(00)?', '+', 'g'), '^([+]?[0-9]+)[^0-9+]+[0-9]{1,6}$', '\1', 'g'), '^[0-9]*:[+]', '+', 'g'), '^[0-9]*:00', '+', 'g'), '^[+](1|7|20|27|30|31|32|33|34|36|39|40|41|43|44|45|46|47|48|49|51|52|53|54|55|56|57|58|60|61|62|63|64|65|66|81|82|84|86|90|91|92|93|94|95|98|211|212|213|216|218|220|221|222|223|224|225|226|227|228|229|230|231|232|233|234|235|236|237|238|239|240|241|242|243|244|245|246|247|248|249|250|251|252|253|254|255|256|257|258|260|261|262|263|264|265|266|267|268|269|290|291|297|298|299|350|351|352|353|354|355|356|357|358|359|370|371|372|373|374|375|376|377|378|380|381|382|383|385|386|387|389|420|421|423|500|501|502|503|504|505|506|507|508|509|590|591|592|593|594|595|596|597|598|599|670|672|673|674|675|676|677|678|679|680|681|682|683|685|686|687|688|689|690|691|692|850|852|853|855|856|880|886|960|961|962|963|964|965|966|967|968|970|971|972|973|974|975|976|977|992|993|994|995|996|998|800|808|870|878|881|882|883|888|979)', '\1:', 'g'), '^54:9?0?(11)15([0-9]{8})$', '54/9\1\2', 'g'), '^54:9?0?([23][0-9]{2})15([0-9]{7})$', '54/9\1\2', 'g'), '^54:9?0?([23][0-9]{3})15([0-9]{6})$', '54/9\1\2', 'g'), '^55:0(1[245]|2[1235]|31|4[13]|[56]5|99)([0-9]{10,11})$', '55/\2', 'g'), '^52:(1|01|04[45])([0-9]{10})$', '52/\2', 'g'), '^((1):(1[1-9]([0-9]{9,9}))|(7):(8[1-9]([0-9]{9,9}))|(20|60|855|856|964|970|976):(0[1-9]([0-9]{7,9}))|(27):(0[1-9]([0-9]{4,9}))|(31):(0[1-9]([0-9]{4,10}))|(32|51|213|233|250|264|377|382|387|591|962|963):(0[1-9]([0-9]{7,8}))|(33|93|94|211|212|218|249|251|255|256|260|261|262|590|594|596|994|995):(0[1-9]([0-9]{8,8}))|(36):(06[1-9]([0-9]{7,8}))|(40|508):(0[1-9]([0-9]{5,5}|[0-9]{8,8}))|(41):(0[1-9]([0-9]{8,8}|[0-9]{11,11}))|(43|598):(0[1-9]([0-9]{3,12}))|(44|263):(0[1-9]([0-9]{6,6}|[0-9]{8,9}))|(46):(0[1-9]([0-9]{5,9}|[0-9]{11,11}))|(49):(0[1-9]([0-9]{3,14}))|(53):(0[1-9]([0-9]{5,7}|[0-9]{9,9}))|(54):(0[1-9]([0-9]{9,10}))|(55|593):(0[1-9]([0-9]{7,10}))|(57|977):(0[1-9]([0-9]{7,7}|[0-9]{9,10}))|(58):(0[1-9]([0-9]{9,9}))|(61):(0[1-9]([0-9]{4,9}|[0-9]{11,11}))|(62):(0[1-9]([0-9]{6,16}))|(63):(0[1-9]([0-9]{5,5}|[0-9]{7,12}))|(64):(0[1-9]([0-9]{4,13}))|(66):(0[1-9]([0-9]{7,9}|[0-9]{12,12}))|(81):(0[1-9]([0-9]{7,16}))|(82):(0[1-9]([0-9]{4,5}|[0-9]{7,13}))|(84|243|254|353):(0[1-9]([0-9]{6,9}))|(86|972):(0[1-9]([0-9]{6,11}))|(90):(0[1-9]([0-9]{6,6}|[0-9]{9,9}|[0-9]{11,12}))|(91):(0[1-9]([0-9]{7,12}))|(92|383):(0[1-9]([0-9]{7,11}))|(95|880):(0[1-9]([0-9]{5,9}))|(98):(0[1-9]([0-9]{3,6}|[0-9]{9,9}))|(231|385|967):(0[1-9]([0-9]{6,8}))|(232|373|374|389):(0[1-9]([0-9]{7,7}))|(234):(0[1-9]([0-9]{9,13}))|(252|355):(0[1-9]([0-9]{5,8}))|(265|423):(0[1-9]([0-9]{6,6}|[0-9]{8,8}))|(291):(0[1-9]([0-9]{6,6}))|(358|971):(0[1-9]([0-9]{4,11}))|(359):(0[1-9]([0-9]{5,8}|[0-9]{11,11}))|(370):([08][1-9]([0-9]{7,7}))|(375):((80?|0)[1-9]([0-9]{8,8}))|(380|966|996):(0[1-9]([0-9]{8,9}))|(381):(0[1-9]([0-9]{5,11}))|(386):(0[1-9]([0-9]{4,7}))|(421):(0[1-9]([0-9]{5,6}|[0-9]{8,8}))|(595):(0[1-9]([0-9]{5,10}))|(686):(0[1-9]([0-9]{4,4}|[0-9]{7,7}))|(692):(1[1-9]([0-9]{6,6}))|(850):(0[1-9]([0-9]{7,7}|[0-9]{9,9}))|(886):(0[1-9]([0-9]{6,10}))|(961):(0[1-9]([0-9]{6,7}))|(993):(8[1-9]([0-9]{7,7})))$', '>\1', 'g'), '^>(1|692):1', '\1/', 'g'), '^>(7|993):8', '\1/', 'g'), '^>(20|27|31|32|33|40|41|43|44|46|49|51|53|54|55|57|58|60|61|62|63|64|66|81|82|84|86|90|91|92|93|94|95|98|211|212|213|218|231|232|233|234|243|249|250|251|252|254|255|256|260|261|262|263|264|265|291|353|355|358|359|373|374|377|380|381|382|383|385|386|387|389|421|423|508|590|591|593|594|595|596|598|686|850|855|856|880|886|961|962|963|964|966|967|970|971|972|976|977|994|995|996):0', '\1/', 'g'), '^>(36):06', '\1/', 'g'), '^>(370):[08]', '\1/', 'g'), '^>(375):(80?|0)', '\1/', 'g'), '^((1)[:/]([2-9]([0-9]{9,9}))|(7)[:/]([1-9]([0-9]{9,9}|[0-9]{13,13}))|(20|60|855|856|964|970|976)[:/]([1-9]([0-9]{7,9}))|(27)[:/]([1-9]([0-9]{4,9}))|(30)[:/](([0-9]{10,12}))|(31)[:/]([1-9]([0-9]{4,10}))|(32|36|51|213|233|250|264|377|382|387|591|962|963)[:/]([1-9]([0-9]{7,8}))|(33|93|94|211|212|218|249|251|255|256|260|261|262|590|594|596|994|995)[:/]([1-9]([0-9]{8,8}))|(34|221|240|242|244|351|992|998|979)[:/](([0-9]{9,9}))|(39)[:/](([0-9]{6,12}))|(40|508)[:/]([1-9]([0-9]{5,5}|[0-9]{8,8}))|(41)[:/]([1-9]([0-9]{8,8}|[0-9]{11,11}))|(43|598)[:/]([1-9]([0-9]{3,12}))|(44|263)[:/]([1-9]([0-9]{6,6}|[0-9]{8,9}))|(45|216|222|223|226|227|228|235|236|253|257|266|350|356|357|371|505|509|973|800|808)[:/](([0-9]{8,8}))|(46)[:/]([1-9]([0-9]{5,9}|[0-9]{11,11}))|(47)[:/](([0-9]{5,5}|[0-9]{8,8}))|(48)[:/](([0-9]{6,10}))|(49)[:/]([1-9]([0-9]{3,14}))|(52|225|229)[:/](([0-9]{10,10}))|(53)[:/]([1-9]([0-9]{5,7}|[0-9]{9,9}))|(54)[:/]([1-9]([0-9]{9,10}))|(55|593)[:/]([1-9]([0-9]{7,10}))|(56)[:/](([0-9]{9,11}))|(57|977)[:/]([1-9]([0-9]{7,7}|[0-9]{9,10}))|(58)[:/]([1-9]([0-9]{9,9}))|(61)[:/]([1-9]([0-9]{4,9}|[0-9]{11,11}))|(62)[:/]([1-9]([0-9]{6,16}))|(63)[:/]([1-9]([0-9]{5,5}|[0-9]{7,12}))|(64)[:/]([1-9]([0-9]{4,13}))|(65)[:/](([0-9]{8,8}|[0-9]{10,11}))|(66)[:/]([1-9]([0-9]{7,9}|[0-9]{12,12}))|(81)[:/]([1-9]([0-9]{7,16}))|(82)[:/]([1-9]([0-9]{4,5}|[0-9]{7,13}))|(84|243|254|353)[:/]([1-9]([0-9]{6,9}))|(86|972)[:/]([1-9]([0-9]{6,11}))|(90)[:/]([1-9]([0-9]{6,6}|[0-9]{9,9}|[0-9]{11,12}))|(91)[:/]([1-9]([0-9]{7,12}))|(92|383)[:/]([1-9]([0-9]{7,11}))|(95|880)[:/]([1-9]([0-9]{5,9}))|(98)[:/]([1-9]([0-9]{3,6}|[0-9]{9,9}))|(220|245|354)[:/](([0-9]{7,7}|[0-9]{9,9}))|(224|237|258|268)[:/](([0-9]{8,9}))|(230|267|372)[:/](([0-9]{7,8}|[0-9]{10,10}))|(231|385|967)[:/]([1-9]([0-9]{6,8}))|(232|370|373|374|389|993)[:/]([1-9]([0-9]{7,7}))|(234)[:/]([1-9]([0-9]{9,13}))|(238|239|246|248|269|297|592|673|674|680|691)[:/](([0-9]{7,7}))|(241|599|670|675|853|965|975)[:/](([0-9]{7,8}))|(247)[:/](([0-9]{5,6}))|(252|355)[:/]([1-9]([0-9]{5,8}))|(265|423)[:/]([1-9]([0-9]{6,6}|[0-9]{8,8}))|(290)[:/](([0-9]{4,5}))|(291|692)[:/]([1-9]([0-9]{6,6}))|(298|299|672|687)[:/](([0-9]{6,6}))|(352)[:/](([0-9]{4,11}))|(358|971)[:/]([1-9]([0-9]{4,11}))|(359)[:/]([1-9]([0-9]{5,8}|[0-9]{11,11}))|(375|595)[:/]([1-9]([0-9]{5,10}))|(376|689)[:/](([0-9]{6,6}|[0-9]{8,9}))|(378|506)[:/](([0-9]{8,8}|[0-9]{10,10}))|(380|966|996)[:/]([1-9]([0-9]{8,9}))|(381)[:/]([1-9]([0-9]{5,11}))|(386)[:/]([1-9]([0-9]{4,7}))|(420)[:/](([0-9]{9,12}))|(421)[:/]([1-9]([0-9]{5,6}|[0-9]{8,8}))|(500|682)[:/](([0-9]{5,5}))|(501|679)[:/](([0-9]{7,7}|[0-9]{11,11}))|(502|504)[:/](([0-9]{8,8}|[0-9]{11,11}))|(503)[:/](([0-9]{7,8}|[0-9]{11,11}))|(507)[:/](([0-9]{7,8}|[0-9]{10,11}))|(597)[:/](([0-9]{6,7}))|(676|677|678)[:/](([0-9]{5,5}|[0-9]{7,7}))|(681)[:/](([0-9]{6,6}|[0-9]{9,9}))|(683)[:/](([0-9]{4,4}|[0-9]{7,7}))|(685)[:/](([0-9]{5,7}|[0-9]{10,10}))|(686)[:/]([1-9]([0-9]{4,4}|[0-9]{7,7}))|(688)[:/](([0-9]{5,7}))|(690)[:/](([0-9]{4,7}))|(850)[:/]([1-9]([0-9]{7,7}|[0-9]{9,9}))|(852)[:/](([0-9]{5,9}|[0-9]{11,11}))|(886)[:/]([1-9]([0-9]{6,10}))|(960)[:/](([0-9]{7,7}|[0-9]{10,10}))|(961)[:/]([1-9]([0-9]{6,7}))|(968)[:/](([0-9]{7,9}))|(974)[:/](([0-9]{7,9}|[0-9]{11,11}))|(870)[:/](([0-9]{9,9}|[0-9]{12,12}))|(878)[:/](([0-9]{12,12}))|(881)[:/](([0-9]{9,10}))|(882)[:/](([0-9]{7,12}))|(883)[:/](([0-9]{8,12}))|(888)[:/](([0-9]{11,11}))|:[0-9]{6,17})$', '=\1', 'g'), '^([^=])', '?\1', 'g'), '^=|[:/+]', '', 'g')
          WHEN identifier_value_rule IN ('user_pseudo_id') THEN nfc_normalize(identifier_value_trimmed)
          ELSE CASE
            WHEN regexp_full_match(identifier_value_trimmed, '[-_a-z0-9]*') THEN identifier_value_trimmed
            WHEN regexp_full_match(identifier_value_trimmed, '[{]?[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}[}]?') THEN LOWER(regexp_replace(identifier_value_trimmed, '[{}]', '', 'g'))
            WHEN regexp_full_match(identifier_value_trimmed, '[=''].*|[0-9]+[.,][-+.,0-9eE]*') THEN regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(identifier_value_trimmed, '^="([^"]*)"$', '\1', 'g'), '^''([0-9]+)$', '\1', 'g'), '^([0-9]+)[.,]00?$|^([0-9]+)[.]0000+$|^([0-9]{4,})[.]000$', '\1\2\3', 'g'), '^([1-9][0-9]{0,2}),([0-9]{3})(,([0-9]{3}))?(,([0-9]{3}))?(,([0-9]{3}))?([.]0+)?$', '\1\2\4\6\8', 'g'), '^([1-9])[.]([0-9]{1})0*[eE][+]?0*1$', '\1\2', 'g'), '^([1-9])[.]([0-9]{2})0*[eE][+]?0*2$', '\1\2', 'g'), '^([1-9])[.]([0-9]{3})0*[eE][+]?0*3$', '\1\2', 'g'), '^([1-9])[.]([0-9]{4})0*[eE][+]?0*4$', '\1\2', 'g'), '^([1-9])[.]([0-9]{5})0*[eE][+]?0*5$', '\1\2', 'g'), '^([1-9])[.]([0-9]{6})0*[eE][+]?0*6$', '\1\2', 'g'), '^([1-9])[.]([0-9]{7})0*[eE][+]?0*7$', '\1\2', 'g'), '^([1-9])[.]([0-9]{8})0*[eE][+]?0*8$', '\1\2', 'g'), '^([1-9])[.]([0-9]{9})0*[eE][+]?0*9$', '\1\2', 'g'), '^([1-9])[.]([0-9]{10})0*[eE][+]?0*10$', '\1\2', 'g'), '^([1-9])[.]([0-9]{11})0*[eE][+]?0*11$', '\1\2', 'g'), '^([1-9])[.]([0-9]{12})0*[eE][+]?0*12$', '\1\2', 'g'), '^([1-9])[.]([0-9]{13})0*[eE][+]?0*13$', '\1\2', 'g'), '^([1-9])[.]([0-9]{14})0*[eE][+]?0*14$', '\1\2', 'g')
            ELSE nfc_normalize(identifier_value_trimmed)
          END
        END AS identifier_value
      FROM (
        SELECT
          raw_rows.*,
          LOWER(CASE WHEN entity_type <> '' THEN NULLIF(identifier_type, '') END) AS identifier_value_rule,
          CASE WHEN regexp_full_match(raw_value, '[!#$&-~]([ -~]*[!-~])?') THEN raw_value ELSE regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(raw_value, '[^	
 -~ -¬®-͎͐-؛؝-ᅞᅡ-᠍᠏- ‐-  - ⁰-ㅣㅥ-﷿︐-﻾＀-ﾟﾡ-󟿿󠂀-􏿽]', '', 'g'), '^[ 	
             ​    　﻿]+|[ 	
             ​    　﻿]+$', '', 'g'), '^["“”]+([^"“”]*)["“”]+$', '\1', 'g'), '^%22(.*)%22$', '\1', 'g'), '^[ 	
             ​    　﻿]+|[ 	
             ​    　﻿]+$', '', 'g') END AS identifier_value_trimmed
        FROM (
          SELECT DISTINCT entity_type, identifier_type, raw_value FROM (
            SELECT source, event_id, edge_id, entity_type, identifier_type, raw_value, role, occurred_at, valid_to, stamp, record_version, lost_rank, is_disowned, 0 AS feed
            FROM (
              SELECT
                'crm' AS source,
                COALESCE(event_id, link_id) AS event_id,
                link_id AS edge_id,
                COALESCE(entity_type, '') AS entity_type, COALESCE(identifier_type, '') AS identifier_type, COALESCE(raw_value, '') AS raw_value,
                role, occurred_at, valid_to, stamp, record_version, CAST(NULL AS BIGINT) AS lost_rank, CAST(NULL AS BOOLEAN) AS is_disowned, 'identifier_value' AS column_name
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
                    _nexus_stamp AS stamp,
                    CAST(NULL AS VARCHAR) AS record_version
                  FROM (SELECT * FROM "nexus_tmp_w<token>_1_window" WHERE _nexus_stamp > TIMESTAMP '2024-01-01 00:00:00.000000') AS offered_rows
                ) AS cells
              ) AS linked
            ) AS feed_rows
            UNION ALL
            SELECT source, event_id, edge_id, entity_type, identifier_type, raw_value, role, occurred_at, valid_to, stamp, record_version, lost_rank, is_disowned, 1 AS feed
            FROM (
              SELECT
                'web' AS source, event_id, 'edg_' || COALESCE(record_version, row_hash) || COALESCE('_' || slot_role, '') AS edge_id, entity_type, identifier_type,
                item AS raw_value,
                COALESCE(slot_role, row_role) AS role, occurred_at, valid_to, stamp, record_version, CAST(NULL AS BIGINT) AS lost_rank, CAST(NULL AS BOOLEAN) AS is_disowned, column_name
              FROM (
                SELECT
                  event_id, row_hash, row_role, occurred_at, valid_to, stamp, record_version, entity_type, identifier_type, slot_role, column_name, CAST(NULL AS VARCHAR) AS slot_country, is_list,
                  CASE slot
                    WHEN 0 THEN value_0
                    WHEN 1 THEN value_1
                  END AS item
                FROM (
                  SELECT hashed.*, COALESCE(given_id, 'evt_' || row_hash) AS event_id
                  FROM (
                    SELECT cells.*, md5(CONCAT(COALESCE(CAST(LENGTH(given_id) AS VARCHAR) || ':', '.'), COALESCE(given_id, ''), COALESCE(CAST(LENGTH(event_name) AS VARCHAR) || ':', '.'), COALESCE(event_name, ''), COALESCE(CAST(LENGTH(row_role) AS VARCHAR) || ':', '.'), COALESCE(row_role, ''), COALESCE(CAST(LENGTH(CAST(epoch_us(occurred_at) AS VARCHAR)) AS VARCHAR) || ':', '.'), COALESCE(CAST(epoch_us(occurred_at) AS VARCHAR), ''), COALESCE(CAST(LENGTH(value_0) AS VARCHAR) || ':', '.'), COALESCE(value_0, ''), COALESCE(CAST(LENGTH(value_1) AS VARCHAR) || ':', '.'), COALESCE(value_1, ''))) AS row_hash
                    FROM (
                      SELECT
                        CAST(NULL AS VARCHAR) AS given_id,
                        CAST(NULL AS VARCHAR) AS event_name,
                        CAST(NULL AS VARCHAR) AS row_role,
                        CAST(NULL AS TIMESTAMP) AS occurred_at,
                        (CAST("anonymous_id" AS VARCHAR) COLLATE "binary") AS value_0,
                        (CAST("email" AS VARCHAR) COLLATE "binary") AS value_1,
                        CAST(NULL AS TIMESTAMP) AS valid_to,
                        CAST(NULL AS VARCHAR) AS reason,
                        _nexus_stamp AS stamp,
                        CAST(NULL AS VARCHAR) AS record_version
                      FROM (SELECT * FROM "nexus_tmp_w<token>_2_window" WHERE _nexus_stamp > TIMESTAMP '2024-01-01 00:00:00.000000') AS offered_rows
                    ) AS cells
                  ) AS hashed
                ) AS wide_rows
                CROSS JOIN (
                  SELECT 0 AS slot, 'person' AS entity_type, 'anonymous_id' AS identifier_type, CAST(NULL AS VARCHAR) AS slot_role, 'anonymous_id' AS column_name, FALSE AS is_list
                  UNION ALL
                  SELECT 1 AS slot, 'person' AS entity_type, 'email' AS identifier_type, CAST(NULL AS VARCHAR) AS slot_role, 'email' AS column_name, FALSE AS is_list
                ) AS slots
                WHERE TRUE
              ) AS unpivoted
              WHERE item IS NOT NULL
            ) AS feed_rows
          ) AS raw_rows
        ) AS raw_rows
      ) AS tidied
    ) AS normalized
  ) AS cleaned
),
known AS (
  SELECT spelling_id, identifier_id, entity_type, identifier_type, identifier_value, raw_value, identifier_key FROM "nexus_spellings" AS table_rows WHERE identifier_key IN (SELECT identifier_key FROM judged AS listed)
)
SELECT
  j.*, s.spelling_id IS NULL AND j.problem IS NULL AS is_new,
  CAST(COALESCE(s.spelling_id, highest.spelling_id + ROW_NUMBER() OVER (PARTITION BY MOD(j.identifier_key, 65536) ORDER BY j.identifier_key, j.entity_type, j.identifier_type, j.identifier_value) * 65536 + MOD(j.identifier_key, 65536)) AS BIGINT) AS spelling_id,
  CAST(COALESCE(i.identifier_id, MOD(j.identifier_key, 65536) * 70368744177664 + highest.spelling_id + RANK() OVER (PARTITION BY MOD(j.identifier_key, 65536) ORDER BY j.identifier_key, j.entity_type, j.identifier_type, j.identifier_value) * 65536 + MOD(j.identifier_key, 65536)) AS BIGINT) AS identifier_id
FROM judged AS j
CROSS JOIN (SELECT COALESCE(MAX(spelling_id), 0) AS spelling_id FROM (
  SELECT spelling_id, identifier_id, entity_type, identifier_type, identifier_value, raw_value, identifier_key FROM "nexus_spellings" AS table_rows WHERE TRUE
) AS all_rows) AS highest
LEFT JOIN known AS s ON s.identifier_key = j.identifier_key AND s.entity_type = j.entity_type AND s.identifier_type = j.identifier_type AND s.identifier_value = j.identifier_value AND COALESCE(s.raw_value, s.identifier_value) = j.raw_value
LEFT JOIN (SELECT DISTINCT identifier_key, entity_type, identifier_type, identifier_value, identifier_id FROM known AS all_rows) AS i ON i.identifier_key = j.identifier_key AND i.entity_type = j.entity_type AND i.identifier_type = j.identifier_type AND i.identifier_value = j.identifier_value;

-- probe nexus_stored_rows + probe nexus_profile_records
SELECT 0 AS question, CAST(lowest AS VARCHAR) AS answer_0, CAST(highest AS VARCHAR) AS answer_1
FROM (
  SELECT
    epoch_us(MIN(_ingested_at)) AS lowest,
    epoch_us(MAX(_ingested_at)) AS highest
  FROM "nexus_stored_rows"
  WHERE edge_key IN (
    SELECT CAST(md5_number(source || ' ' || edge_id) >> 72 AS BIGINT) FROM (
      SELECT source, event_id, edge_id, entity_type, identifier_type, raw_value, role, occurred_at, valid_to, stamp, record_version, lost_rank, is_disowned, 0 AS feed
      FROM (
        SELECT
          'crm' AS source,
          COALESCE(event_id, link_id) AS event_id,
          link_id AS edge_id,
          COALESCE(entity_type, '') AS entity_type, COALESCE(identifier_type, '') AS identifier_type, COALESCE(raw_value, '') AS raw_value,
          role, occurred_at, valid_to, stamp, record_version, CAST(NULL AS BIGINT) AS lost_rank, CAST(NULL AS BOOLEAN) AS is_disowned, 'identifier_value' AS column_name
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
              _nexus_stamp AS stamp,
              CAST(NULL AS VARCHAR) AS record_version
            FROM (SELECT * FROM "nexus_tmp_w<token>_1_window" WHERE _nexus_stamp > TIMESTAMP '2024-01-01 00:00:00.000000') AS offered_rows
          ) AS cells
        ) AS linked
      ) AS feed_rows
      UNION ALL
      SELECT source, event_id, edge_id, entity_type, identifier_type, raw_value, role, occurred_at, valid_to, stamp, record_version, lost_rank, is_disowned, 1 AS feed
      FROM (
        SELECT
          'web' AS source, event_id, 'edg_' || COALESCE(record_version, row_hash) || COALESCE('_' || slot_role, '') AS edge_id, entity_type, identifier_type,
          item AS raw_value,
          COALESCE(slot_role, row_role) AS role, occurred_at, valid_to, stamp, record_version, CAST(NULL AS BIGINT) AS lost_rank, CAST(NULL AS BOOLEAN) AS is_disowned, column_name
        FROM (
          SELECT
            event_id, row_hash, row_role, occurred_at, valid_to, stamp, record_version, entity_type, identifier_type, slot_role, column_name, CAST(NULL AS VARCHAR) AS slot_country, is_list,
            CASE slot
              WHEN 0 THEN value_0
              WHEN 1 THEN value_1
            END AS item
          FROM (
            SELECT hashed.*, COALESCE(given_id, 'evt_' || row_hash) AS event_id
            FROM (
              SELECT cells.*, md5(CONCAT(COALESCE(CAST(LENGTH(given_id) AS VARCHAR) || ':', '.'), COALESCE(given_id, ''), COALESCE(CAST(LENGTH(event_name) AS VARCHAR) || ':', '.'), COALESCE(event_name, ''), COALESCE(CAST(LENGTH(row_role) AS VARCHAR) || ':', '.'), COALESCE(row_role, ''), COALESCE(CAST(LENGTH(CAST(epoch_us(occurred_at) AS VARCHAR)) AS VARCHAR) || ':', '.'), COALESCE(CAST(epoch_us(occurred_at) AS VARCHAR), ''), COALESCE(CAST(LENGTH(value_0) AS VARCHAR) || ':', '.'), COALESCE(value_0, ''), COALESCE(CAST(LENGTH(value_1) AS VARCHAR) || ':', '.'), COALESCE(value_1, ''))) AS row_hash
              FROM (
                SELECT
                  CAST(NULL AS VARCHAR) AS given_id,
                  CAST(NULL AS VARCHAR) AS event_name,
                  CAST(NULL AS VARCHAR) AS row_role,
                  CAST(NULL AS TIMESTAMP) AS occurred_at,
                  (CAST("anonymous_id" AS VARCHAR) COLLATE "binary") AS value_0,
                  (CAST("email" AS VARCHAR) COLLATE "binary") AS value_1,
                  CAST(NULL AS TIMESTAMP) AS valid_to,
                  CAST(NULL AS VARCHAR) AS reason,
                  _nexus_stamp AS stamp,
                  CAST(NULL AS VARCHAR) AS record_version
                FROM (SELECT * FROM "nexus_tmp_w<token>_2_window" WHERE _nexus_stamp > TIMESTAMP '2024-01-01 00:00:00.000000') AS offered_rows
              ) AS cells
            ) AS hashed
          ) AS wide_rows
          CROSS JOIN (
            SELECT 0 AS slot, 'person' AS entity_type, 'anonymous_id' AS identifier_type, CAST(NULL AS VARCHAR) AS slot_role, 'anonymous_id' AS column_name, FALSE AS is_list
            UNION ALL
            SELECT 1 AS slot, 'person' AS entity_type, 'email' AS identifier_type, CAST(NULL AS VARCHAR) AS slot_role, 'email' AS column_name, FALSE AS is_list
          ) AS slots
          WHERE TRUE
        ) AS unpivoted
        WHERE item IS NOT NULL
      ) AS feed_rows
    ) AS raw_rows
  )
) AS asked
UNION ALL
SELECT 1 AS question, CAST(lowest AS VARCHAR) AS answer_0, CAST(highest AS VARCHAR) AS answer_1
FROM (
  SELECT
    epoch_us(MIN(stamp)) AS lowest,
    epoch_us(MAX(stamp)) AS highest
  FROM "nexus_profile_records"
  WHERE probe_key IN (
    SELECT probe_key FROM (
      SELECT record_key, revision, stamp, kind, source, event_id, name, content, occurred_at, edge_id, entity_type, identifier_type, identifier_value, other_edge_id, other_entity_type, other_identifier_type, other_identifier_value, about_key, other_about_key, standalone_since, is_head, CAST(md5_number(record_key) >> 72 AS BIGINT) AS probe_key, md5(CONCAT(COALESCE(CAST(LENGTH((CAST(kind AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(kind AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(source AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(source AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(event_id AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(event_id AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(name AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(name AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(content AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(content AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH(CAST(occurred_at AS VARCHAR)) AS VARCHAR) || ':', '.'), COALESCE(CAST(occurred_at AS VARCHAR), ''), COALESCE(CAST(LENGTH((CAST(edge_id AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(edge_id AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(entity_type AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(entity_type AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(identifier_type AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(identifier_type AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(identifier_value AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(identifier_value AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(other_edge_id AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(other_edge_id AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(other_entity_type AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(other_entity_type AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(other_identifier_type AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(other_identifier_type AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(other_identifier_value AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(other_identifier_value AS VARCHAR) COLLATE "binary"), ''))) AS payload_hash
      FROM (
        SELECT
          md5(CONCAT(COALESCE(CAST(LENGTH('web') AS VARCHAR) || ':', '.'), COALESCE('web', ''), COALESCE(CAST(LENGTH(CASE WHEN reason IS NULL THEN COALESCE(record_id, event_id) || CASE WHEN given_id IS NULL AND slot_kind = 'trait' THEN CONCAT(COALESCE(CAST(LENGTH(slot_name) AS VARCHAR) || ':', '.'), COALESCE(slot_name, ''), COALESCE(CAST(LENGTH(a_entity) AS VARCHAR) || ':', '.'), COALESCE(a_entity, ''), COALESCE(CAST(LENGTH(a_role) AS VARCHAR) || ':', '.'), COALESCE(a_role, '')) ELSE '' END ELSE 'rejected ' || md5(COALESCE(payload, '')) END) AS VARCHAR) || ':', '.'), COALESCE(CASE WHEN reason IS NULL THEN COALESCE(record_id, event_id) || CASE WHEN given_id IS NULL AND slot_kind = 'trait' THEN CONCAT(COALESCE(CAST(LENGTH(slot_name) AS VARCHAR) || ':', '.'), COALESCE(slot_name, ''), COALESCE(CAST(LENGTH(a_entity) AS VARCHAR) || ':', '.'), COALESCE(a_entity, ''), COALESCE(CAST(LENGTH(a_role) AS VARCHAR) || ':', '.'), COALESCE(a_role, '')) ELSE '' END ELSE 'rejected ' || md5(COALESCE(payload, '')) END, ''))) AS record_key,
          '4' || CAST(epoch_us(stamp) + 200000000000000000 AS VARCHAR) AS revision,
          stamp,
          slot = 0 AS is_head,
          CASE WHEN reason IS NOT NULL THEN 'rejected' WHEN event_id IS NULL THEN 'withdrawn' ELSE slot_kind END AS kind,
          'web' AS source,
          event_id AS event_id,
          COALESCE(reason, slot_name, event_name) AS name,
          slot_value AS content,
          occurred_at AS occurred_at,
          'edg_' || COALESCE(record_version, row_hash) || COALESCE('_' || a_role, '') AS edge_id,
          a_entity AS entity_type,
          CAST(NULL AS VARCHAR) AS identifier_type,
          CAST(NULL AS VARCHAR) AS identifier_value,
          CASE WHEN b_entity IS NOT NULL THEN 'edg_' || COALESCE(record_version, row_hash) || COALESCE('_' || b_role, '') END AS other_edge_id,
          b_entity AS other_entity_type,
          CAST(NULL AS VARCHAR) AS other_identifier_type,
          CAST(NULL AS VARCHAR) AS other_identifier_value,
          COALESCE(CAST(md5_number('web' || ' ' || SUBSTR('edg_' || COALESCE(record_version, row_hash) || COALESCE('_' || a_role, ''), 1, 36)) >> 72 AS BIGINT), CAST(md5_number(CAST(NULL AS VARCHAR) || ':' || CAST(NULL AS VARCHAR)) >> 72 AS BIGINT), CAST(md5_number('web' || ' ' || SUBSTR(event_id, 1, 36)) >> 72 AS BIGINT)) AS about_key,
          COALESCE(CAST(md5_number('web' || ' ' || SUBSTR(CASE WHEN b_entity IS NOT NULL THEN 'edg_' || COALESCE(record_version, row_hash) || COALESCE('_' || b_role, '') END, 1, 36)) >> 72 AS BIGINT), CAST(md5_number(CAST(NULL AS VARCHAR) || ':' || CAST(NULL AS VARCHAR)) >> 72 AS BIGINT)) AS other_about_key,
          CASE WHEN given_id IS NULL AND slot_kind = 'trait' THEN stamp END AS standalone_since
        FROM (
          SELECT picked.*, CASE WHEN slot = 0 THEN payload ELSE NULLIF(CASE WHEN strlen(slot_cell) = length(slot_cell) AND slot_cell >= '!' AND (slot_cell)[-1] >= '!' THEN slot_cell ELSE regexp_replace(slot_cell, '^[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+|[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+$', '', 'g') END, '') END AS slot_value
          FROM (
            SELECT wide_rows.*, slots.*, CASE slot
              WHEN 0 THEN CAST(NULL AS VARCHAR)
            END AS slot_cell
            FROM (
              SELECT hashed.*, COALESCE(given_id, 'evt_' || row_hash) AS event_id
              FROM (
                SELECT cells.*, md5(CONCAT(COALESCE(CAST(LENGTH(given_id) AS VARCHAR) || ':', '.'), COALESCE(given_id, ''), COALESCE(CAST(LENGTH(event_name) AS VARCHAR) || ':', '.'), COALESCE(event_name, ''), COALESCE(CAST(LENGTH(row_role) AS VARCHAR) || ':', '.'), COALESCE(row_role, ''), COALESCE(CAST(LENGTH(CAST(epoch_us(occurred_at) AS VARCHAR)) AS VARCHAR) || ':', '.'), COALESCE(CAST(epoch_us(occurred_at) AS VARCHAR), ''), COALESCE(CAST(LENGTH(value_0) AS VARCHAR) || ':', '.'), COALESCE(value_0, ''), COALESCE(CAST(LENGTH(value_1) AS VARCHAR) || ':', '.'), COALESCE(value_1, ''))) AS row_hash
                FROM (
                  SELECT
                    CAST(NULL AS VARCHAR) AS given_id,
                    CAST(NULL AS VARCHAR) AS event_name,
                    CAST(NULL AS VARCHAR) AS row_role,
                    CAST(NULL AS TIMESTAMP) AS occurred_at,
                    (CAST("anonymous_id" AS VARCHAR) COLLATE "binary") AS value_0,
                    (CAST("email" AS VARCHAR) COLLATE "binary") AS value_1,
                    CAST(NULL AS VARCHAR) AS record_id,
                    CAST(NULL AS VARCHAR) AS payload,
                    CAST(NULL AS VARCHAR) AS reason,
                    _nexus_stamp AS stamp,
                    CAST(NULL AS VARCHAR) AS record_version
                  FROM (SELECT * FROM "nexus_tmp_w<token>_2_window" WHERE _nexus_stamp > TIMESTAMP '2024-01-01 00:00:00.000000') AS offered_rows
                ) AS cells
              ) AS hashed
            ) AS wide_rows
            CROSS JOIN (
              SELECT 0 AS slot, 'event' AS slot_kind, CAST(NULL AS VARCHAR) AS slot_name, CAST(NULL AS VARCHAR) AS a_entity, CAST(NULL AS VARCHAR) AS a_role, CAST(NULL AS VARCHAR) AS b_entity, CAST(NULL AS VARCHAR) AS b_role
            ) AS slots
          ) AS picked
        ) AS unpivoted
        WHERE slot = 0 OR (slot_value IS NOT NULL AND NOT COALESCE(slot_value IN ('__debezium_unavailable_value', '"__debezium_unavailable_value"', '["__debezium_unavailable_value"]', 'X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=='), FALSE) AND reason IS NULL AND event_id IS NOT NULL)
      ) AS arrived
    ) AS arrived
  )
) AS asked;

-- batch
CREATE TEMP TABLE "nexus_tmp_w<token>_4_batch" AS
SELECT source, edge_id, entity_type, event_id, identifier_type, identifier_id, first_spelling_id AS spelling_id, role, occurred_at, valid_to, first__ingested_at AS _ingested_at, any_unlinked AS unlinked, best_lost AS lost_rank, CASE WHEN disowned > 0 THEN TRUE END AS is_disowned, edge_key, record_version, returned_at, first_run_id AS run_id, CAST(NULL AS BIGINT) AS withdrawn_run_id, problem, first_feed AS feed, offers AS times_offered, copies > offers AS was_stored, problem IS NULL AND copies = offers AS arrives
FROM (
  SELECT
    source, edge_id, entity_type, event_id, identifier_type, identifier_id, role, occurred_at, valid_to, edge_key, record_version, returned_at, problem, COALESCE(MIN(CASE WHEN was_stored THEN spelling_id END), MIN(spelling_id)) AS first_spelling_id, COALESCE(MIN(CASE WHEN was_stored THEN _ingested_at END), MIN(_ingested_at)) AS first__ingested_at,
    MIN(run_id) AS first_run_id, MAX(unlinked) AS any_unlinked, MIN(feed) AS first_feed,
    MIN(lost_rank) AS best_lost, COUNT(is_disowned) AS disowned, COUNT(feed) AS offers, COUNT(*) AS copies
  FROM (
    SELECT source, edge_id, entity_type, event_id, identifier_type, identifier_id, spelling_id, role, occurred_at, CASE WHEN is_temporal THEN valid_to END AS valid_to, stamp AS _ingested_at, CASE WHEN is_temporal THEN 'temporal' END AS unlinked, lost_rank, is_disowned, CAST(md5_number(source || ' ' || edge_id) >> 72 AS BIGINT) AS edge_key, record_version, CAST(NULL AS TIMESTAMP) AS returned_at, 2 AS run_id, CAST(NULL AS BIGINT) AS withdrawn_run_id, problem, feed, CAST(1 AS BIGINT) AS times_offered, FALSE AS was_stored, problem IS NULL AS arrives
    FROM (
      SELECT r.*, s.spelling_id, s.identifier_id, s.problem, s.is_temporal
      FROM (
        SELECT source, event_id, edge_id, entity_type, identifier_type, raw_value, role, occurred_at, valid_to, stamp, record_version, lost_rank, is_disowned, 0 AS feed
        FROM (
          SELECT
            'crm' AS source,
            COALESCE(event_id, link_id) AS event_id,
            link_id AS edge_id,
            COALESCE(entity_type, '') AS entity_type, COALESCE(identifier_type, '') AS identifier_type, COALESCE(raw_value, '') AS raw_value,
            role, occurred_at, valid_to, stamp, record_version, CAST(NULL AS BIGINT) AS lost_rank, CAST(NULL AS BOOLEAN) AS is_disowned, 'identifier_value' AS column_name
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
                _nexus_stamp AS stamp,
                CAST(NULL AS VARCHAR) AS record_version
              FROM (SELECT * FROM "nexus_tmp_w<token>_1_window" WHERE _nexus_stamp > TIMESTAMP '2024-01-01 00:00:00.000000') AS offered_rows
            ) AS cells
          ) AS linked
        ) AS feed_rows
        UNION ALL
        SELECT source, event_id, edge_id, entity_type, identifier_type, raw_value, role, occurred_at, valid_to, stamp, record_version, lost_rank, is_disowned, 1 AS feed
        FROM (
          SELECT
            'web' AS source, event_id, 'edg_' || COALESCE(record_version, row_hash) || COALESCE('_' || slot_role, '') AS edge_id, entity_type, identifier_type,
            item AS raw_value,
            COALESCE(slot_role, row_role) AS role, occurred_at, valid_to, stamp, record_version, CAST(NULL AS BIGINT) AS lost_rank, CAST(NULL AS BOOLEAN) AS is_disowned, column_name
          FROM (
            SELECT
              event_id, row_hash, row_role, occurred_at, valid_to, stamp, record_version, entity_type, identifier_type, slot_role, column_name, CAST(NULL AS VARCHAR) AS slot_country, is_list,
              CASE slot
                WHEN 0 THEN value_0
                WHEN 1 THEN value_1
              END AS item
            FROM (
              SELECT hashed.*, COALESCE(given_id, 'evt_' || row_hash) AS event_id
              FROM (
                SELECT cells.*, md5(CONCAT(COALESCE(CAST(LENGTH(given_id) AS VARCHAR) || ':', '.'), COALESCE(given_id, ''), COALESCE(CAST(LENGTH(event_name) AS VARCHAR) || ':', '.'), COALESCE(event_name, ''), COALESCE(CAST(LENGTH(row_role) AS VARCHAR) || ':', '.'), COALESCE(row_role, ''), COALESCE(CAST(LENGTH(CAST(epoch_us(occurred_at) AS VARCHAR)) AS VARCHAR) || ':', '.'), COALESCE(CAST(epoch_us(occurred_at) AS VARCHAR), ''), COALESCE(CAST(LENGTH(value_0) AS VARCHAR) || ':', '.'), COALESCE(value_0, ''), COALESCE(CAST(LENGTH(value_1) AS VARCHAR) || ':', '.'), COALESCE(value_1, ''))) AS row_hash
                FROM (
                  SELECT
                    CAST(NULL AS VARCHAR) AS given_id,
                    CAST(NULL AS VARCHAR) AS event_name,
                    CAST(NULL AS VARCHAR) AS row_role,
                    CAST(NULL AS TIMESTAMP) AS occurred_at,
                    (CAST("anonymous_id" AS VARCHAR) COLLATE "binary") AS value_0,
                    (CAST("email" AS VARCHAR) COLLATE "binary") AS value_1,
                    CAST(NULL AS TIMESTAMP) AS valid_to,
                    CAST(NULL AS VARCHAR) AS reason,
                    _nexus_stamp AS stamp,
                    CAST(NULL AS VARCHAR) AS record_version
                  FROM (SELECT * FROM "nexus_tmp_w<token>_2_window" WHERE _nexus_stamp > TIMESTAMP '2024-01-01 00:00:00.000000') AS offered_rows
                ) AS cells
              ) AS hashed
            ) AS wide_rows
            CROSS JOIN (
              SELECT 0 AS slot, 'person' AS entity_type, 'anonymous_id' AS identifier_type, CAST(NULL AS VARCHAR) AS slot_role, 'anonymous_id' AS column_name, FALSE AS is_list
              UNION ALL
              SELECT 1 AS slot, 'person' AS entity_type, 'email' AS identifier_type, CAST(NULL AS VARCHAR) AS slot_role, 'email' AS column_name, FALSE AS is_list
            ) AS slots
            WHERE TRUE
          ) AS unpivoted
          WHERE item IS NOT NULL
        ) AS feed_rows
      ) AS r
      JOIN "nexus_tmp_w<token>_3_spellings" AS s ON s.entity_type = r.entity_type AND s.identifier_type = r.identifier_type AND s.raw_value = r.raw_value
    ) AS batch_rows
  ) AS all_rows
  GROUP BY source, edge_id, entity_type, event_id, identifier_type, identifier_id, role, occurred_at, valid_to, edge_key, record_version, returned_at, problem
) AS batch_rows;

-- records
CREATE TEMP TABLE "nexus_tmp_w<token>_5_records" AS
WITH offered AS (
  SELECT hashed.*, payload_hash AS cells_hash
  FROM (
    SELECT record_key, revision, stamp, kind, source, event_id, name, content, occurred_at, edge_id, entity_type, identifier_type, identifier_value, other_edge_id, other_entity_type, other_identifier_type, other_identifier_value, about_key, other_about_key, standalone_since, is_head, CAST(md5_number(record_key) >> 72 AS BIGINT) AS probe_key, md5(CONCAT(COALESCE(CAST(LENGTH((CAST(kind AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(kind AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(source AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(source AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(event_id AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(event_id AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(name AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(name AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(content AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(content AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH(CAST(occurred_at AS VARCHAR)) AS VARCHAR) || ':', '.'), COALESCE(CAST(occurred_at AS VARCHAR), ''), COALESCE(CAST(LENGTH((CAST(edge_id AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(edge_id AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(entity_type AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(entity_type AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(identifier_type AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(identifier_type AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(identifier_value AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(identifier_value AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(other_edge_id AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(other_edge_id AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(other_entity_type AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(other_entity_type AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(other_identifier_type AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(other_identifier_type AS VARCHAR) COLLATE "binary"), ''), COALESCE(CAST(LENGTH((CAST(other_identifier_value AS VARCHAR) COLLATE "binary")) AS VARCHAR) || ':', '.'), COALESCE((CAST(other_identifier_value AS VARCHAR) COLLATE "binary"), ''))) AS payload_hash
    FROM (
      SELECT
        md5(CONCAT(COALESCE(CAST(LENGTH('web') AS VARCHAR) || ':', '.'), COALESCE('web', ''), COALESCE(CAST(LENGTH(CASE WHEN reason IS NULL THEN COALESCE(record_id, event_id) || CASE WHEN given_id IS NULL AND slot_kind = 'trait' THEN CONCAT(COALESCE(CAST(LENGTH(slot_name) AS VARCHAR) || ':', '.'), COALESCE(slot_name, ''), COALESCE(CAST(LENGTH(a_entity) AS VARCHAR) || ':', '.'), COALESCE(a_entity, ''), COALESCE(CAST(LENGTH(a_role) AS VARCHAR) || ':', '.'), COALESCE(a_role, '')) ELSE '' END ELSE 'rejected ' || md5(COALESCE(payload, '')) END) AS VARCHAR) || ':', '.'), COALESCE(CASE WHEN reason IS NULL THEN COALESCE(record_id, event_id) || CASE WHEN given_id IS NULL AND slot_kind = 'trait' THEN CONCAT(COALESCE(CAST(LENGTH(slot_name) AS VARCHAR) || ':', '.'), COALESCE(slot_name, ''), COALESCE(CAST(LENGTH(a_entity) AS VARCHAR) || ':', '.'), COALESCE(a_entity, ''), COALESCE(CAST(LENGTH(a_role) AS VARCHAR) || ':', '.'), COALESCE(a_role, '')) ELSE '' END ELSE 'rejected ' || md5(COALESCE(payload, '')) END, ''))) AS record_key,
        '4' || CAST(epoch_us(stamp) + 200000000000000000 AS VARCHAR) AS revision,
        stamp,
        slot = 0 AS is_head,
        CASE WHEN reason IS NOT NULL THEN 'rejected' WHEN event_id IS NULL THEN 'withdrawn' ELSE slot_kind END AS kind,
        'web' AS source,
        event_id AS event_id,
        COALESCE(reason, slot_name, event_name) AS name,
        slot_value AS content,
        occurred_at AS occurred_at,
        'edg_' || COALESCE(record_version, row_hash) || COALESCE('_' || a_role, '') AS edge_id,
        a_entity AS entity_type,
        CAST(NULL AS VARCHAR) AS identifier_type,
        CAST(NULL AS VARCHAR) AS identifier_value,
        CASE WHEN b_entity IS NOT NULL THEN 'edg_' || COALESCE(record_version, row_hash) || COALESCE('_' || b_role, '') END AS other_edge_id,
        b_entity AS other_entity_type,
        CAST(NULL AS VARCHAR) AS other_identifier_type,
        CAST(NULL AS VARCHAR) AS other_identifier_value,
        COALESCE(CAST(md5_number('web' || ' ' || SUBSTR('edg_' || COALESCE(record_version, row_hash) || COALESCE('_' || a_role, ''), 1, 36)) >> 72 AS BIGINT), CAST(md5_number(CAST(NULL AS VARCHAR) || ':' || CAST(NULL AS VARCHAR)) >> 72 AS BIGINT), CAST(md5_number('web' || ' ' || SUBSTR(event_id, 1, 36)) >> 72 AS BIGINT)) AS about_key,
        COALESCE(CAST(md5_number('web' || ' ' || SUBSTR(CASE WHEN b_entity IS NOT NULL THEN 'edg_' || COALESCE(record_version, row_hash) || COALESCE('_' || b_role, '') END, 1, 36)) >> 72 AS BIGINT), CAST(md5_number(CAST(NULL AS VARCHAR) || ':' || CAST(NULL AS VARCHAR)) >> 72 AS BIGINT)) AS other_about_key,
        CASE WHEN given_id IS NULL AND slot_kind = 'trait' THEN stamp END AS standalone_since
      FROM (
        SELECT picked.*, CASE WHEN slot = 0 THEN payload ELSE NULLIF(CASE WHEN strlen(slot_cell) = length(slot_cell) AND slot_cell >= '!' AND (slot_cell)[-1] >= '!' THEN slot_cell ELSE regexp_replace(slot_cell, '^[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+|[\x{20}\x{9}\x{a}\x{b}\x{c}\x{d}\x{85}\x{a0}\x{1680}\x{2000}\x{2001}\x{2002}\x{2003}\x{2004}\x{2005}\x{2006}\x{2007}\x{2008}\x{2009}\x{200a}\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}]+$', '', 'g') END, '') END AS slot_value
        FROM (
          SELECT wide_rows.*, slots.*, CASE slot
            WHEN 0 THEN CAST(NULL AS VARCHAR)
          END AS slot_cell
          FROM (
            SELECT hashed.*, COALESCE(given_id, 'evt_' || row_hash) AS event_id
            FROM (
              SELECT cells.*, md5(CONCAT(COALESCE(CAST(LENGTH(given_id) AS VARCHAR) || ':', '.'), COALESCE(given_id, ''), COALESCE(CAST(LENGTH(event_name) AS VARCHAR) || ':', '.'), COALESCE(event_name, ''), COALESCE(CAST(LENGTH(row_role) AS VARCHAR) || ':', '.'), COALESCE(row_role, ''), COALESCE(CAST(LENGTH(CAST(epoch_us(occurred_at) AS VARCHAR)) AS VARCHAR) || ':', '.'), COALESCE(CAST(epoch_us(occurred_at) AS VARCHAR), ''), COALESCE(CAST(LENGTH(value_0) AS VARCHAR) || ':', '.'), COALESCE(value_0, ''), COALESCE(CAST(LENGTH(value_1) AS VARCHAR) || ':', '.'), COALESCE(value_1, ''))) AS row_hash
              FROM (
                SELECT
                  CAST(NULL AS VARCHAR) AS given_id,
                  CAST(NULL AS VARCHAR) AS event_name,
                  CAST(NULL AS VARCHAR) AS row_role,
                  CAST(NULL AS TIMESTAMP) AS occurred_at,
                  (CAST("anonymous_id" AS VARCHAR) COLLATE "binary") AS value_0,
                  (CAST("email" AS VARCHAR) COLLATE "binary") AS value_1,
                  CAST(NULL AS VARCHAR) AS record_id,
                  CAST(NULL AS VARCHAR) AS payload,
                  CAST(NULL AS VARCHAR) AS reason,
                  _nexus_stamp AS stamp,
                  CAST(NULL AS VARCHAR) AS record_version
                FROM (SELECT * FROM "nexus_tmp_w<token>_2_window" WHERE _nexus_stamp > TIMESTAMP '2024-01-01 00:00:00.000000') AS offered_rows
              ) AS cells
            ) AS hashed
          ) AS wide_rows
          CROSS JOIN (
            SELECT 0 AS slot, 'event' AS slot_kind, CAST(NULL AS VARCHAR) AS slot_name, CAST(NULL AS VARCHAR) AS a_entity, CAST(NULL AS VARCHAR) AS a_role, CAST(NULL AS VARCHAR) AS b_entity, CAST(NULL AS VARCHAR) AS b_role
          ) AS slots
        ) AS picked
      ) AS unpivoted
      WHERE slot = 0 OR (slot_value IS NOT NULL AND NOT COALESCE(slot_value IN ('__debezium_unavailable_value', '"__debezium_unavailable_value"', '["__debezium_unavailable_value"]', 'X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=='), FALSE) AND reason IS NULL AND event_id IS NOT NULL)
    ) AS arrived
  ) AS hashed
),

pool AS (
  SELECT
    kind, source, event_id, name, content, occurred_at, edge_id, entity_type, identifier_type, identifier_value, other_edge_id, other_entity_type, other_identifier_type, other_identifier_value, about_key, other_about_key, standalone_since, record_key, probe_key,
    payload_hash, 14 AS width, revision, stamp, is_head,
    CAST(NULL AS VARCHAR) AS held_hash, CAST(NULL AS BOOLEAN) AS held_latest, CAST(NULL AS VARCHAR) AS held_rejection,
    CAST(NULL AS BIGINT) AS held_run_id, FALSE AS is_edited, stamp AS came_at, CAST(NULL AS BIGINT) AS held_brought
  FROM offered
  
),
contested AS (
  SELECT probe_key, MIN(revision) < MAX(revision) AS is_revised
  FROM pool
  GROUP BY probe_key
  HAVING (COUNT(*) > 1 AND (COUNT(CASE WHEN is_head THEN 1 END) <> 1 OR MIN(revision) < MAX(revision))) OR (COUNT(CASE WHEN record_key = '' THEN 1 END) > 0) OR COUNT(held_hash) > 0
),
copies AS (
  SELECT
    kind, source, event_id, name, content, occurred_at, edge_id, entity_type, identifier_type, identifier_value, other_edge_id, other_entity_type, other_identifier_type, other_identifier_value, about_key, other_about_key, standalone_since, record_key, probe_key, payload_hash, width,
    MIN(stamp) OVER (PARTITION BY record_key, payload_hash) AS first_stamp,
    MAX(came_at) OVER (PARTITION BY record_key, payload_hash) AS last_stamp,
    MAX(CASE WHEN held_latest THEN 1 ELSE 0 END) OVER (PARTITION BY record_key, payload_hash) = 1 AS was_latest,
    MAX(revision) OVER (PARTITION BY record_key, payload_hash) AS top_revision,
    MAX(held_hash) OVER (PARTITION BY record_key, payload_hash) AS replaces,
    MAX(CASE WHEN held_hash IS NOT NULL THEN revision END) OVER (PARTITION BY record_key, payload_hash) AS earlier_revision,
    MAX(CASE WHEN held_hash IS NOT NULL THEN stamp END) OVER (PARTITION BY record_key, payload_hash) AS earlier_stamp,
    MAX(held_rejection) OVER (PARTITION BY record_key, payload_hash) AS earlier_rejection,
    MAX(held_run_id) OVER (PARTITION BY record_key, payload_hash) AS earlier_run_id,
    MAX(CASE WHEN held_hash IS NOT NULL THEN came_at END) OVER (PARTITION BY record_key, payload_hash) AS earlier_last_stamp,
    MAX(held_brought) OVER (PARTITION BY record_key, payload_hash) AS earlier_brought,
    COUNT(*) OVER (PARTITION BY record_key, payload_hash) - COUNT(held_hash) OVER (PARTITION BY record_key, payload_hash) AS times_offered,
    CASE
      WHEN COUNT(held_hash) OVER (PARTITION BY record_key, payload_hash) = 0 THEN 'new'
      WHEN COUNT(held_hash) OVER (PARTITION BY record_key, payload_hash) > 1 THEN 'doubled'
      WHEN MAX(CASE WHEN is_edited THEN 1 ELSE 0 END) OVER (PARTITION BY record_key, payload_hash) = 1 THEN 'edited'
      WHEN MIN(width) OVER (PARTITION BY record_key, payload_hash) < width THEN 'widened'
    END AS own_change,
    ROW_NUMBER() OVER (PARTITION BY record_key, payload_hash ORDER BY is_edited, width DESC, stamp, held_hash NULLS LAST) AS copy_no
  FROM pool
  WHERE probe_key IN (SELECT probe_key FROM contested)
),
versions AS (
  SELECT
    kind, source, event_id, name, content, occurred_at, edge_id, entity_type, identifier_type, identifier_value, other_edge_id, other_entity_type, other_identifier_type, other_identifier_value, about_key, other_about_key, standalone_since, record_key, probe_key, payload_hash, width, COALESCE(s.standing_stamp, first_stamp) AS first_stamp, last_stamp, COALESCE(s.standing_revision, top_revision) AS top_revision, times_offered, replaces, was_latest, own_change, earlier_revision, earlier_stamp, earlier_rejection, earlier_run_id, earlier_last_stamp, earlier_brought,
    MAX(earlier_stamp) OVER (PARTITION BY record_key) AS newest_held
  FROM copies
  LEFT JOIN (
    WITH arrivals AS (
      SELECT
        record_key, payload_hash, revision, MIN(stamp) AS stamp, COUNT(*) - COUNT(held_hash) AS offers,
        COUNT(held_hash) AS holds, COUNT(CASE WHEN held_latest THEN 1 END) AS latest_holds, COUNT(CASE WHEN is_head THEN 1 END) AS heads
      FROM pool
      WHERE probe_key IN (SELECT probe_key FROM contested WHERE is_revised)
      GROUP BY record_key, payload_hash, revision
    ),
    known AS (
      SELECT
        arrivals.*, SUM(holds) OVER (PARTITION BY record_key, payload_hash) = 0 AS is_new, SUM(latest_holds) OVER (PARTITION BY record_key, payload_hash) > 0 AS was_latest,
        SUM(latest_holds) OVER (PARTITION BY record_key) AS latest_versions
      FROM arrivals
    ),
    judged AS (
      SELECT
        record_key, payload_hash, revision, stamp, holds,
        was_latest AND COUNT(CASE WHEN is_new THEN 1 END) OVER (PARTITION BY record_key) = 0 AS is_unchanged,
        holds = 0 AND NOT is_new AND (
          (revision LIKE '4%~%' AND COUNT(CASE WHEN is_new THEN 1 END) OVER (PARTITION BY record_key, revision) = 0)
          OR (
            NOT was_latest AND offers < SUM(heads) OVER (PARTITION BY record_key, revision)
            AND COUNT(CASE WHEN was_latest AND offers > 0 THEN 1 END) OVER (PARTITION BY record_key, revision) = latest_versions
          )
        ) AS is_echo
      FROM known
    ),
    spells AS (
      SELECT
        judged.*, DENSE_RANK() OVER (PARTITION BY record_key ORDER BY revision) - ROW_NUMBER() OVER (PARTITION BY record_key, payload_hash ORDER BY revision) AS spell
      FROM judged
      WHERE NOT is_echo
    )
    SELECT
      record_key AS revised_key, payload_hash AS revised_hash, MAX(revision) AS standing_revision,
      MIN(CASE WHEN spell = standing_spell THEN stamp END) AS standing_stamp
    FROM (
      SELECT spells.*, MAX(CASE WHEN holds > 0 OR NOT is_unchanged THEN spell END) OVER (PARTITION BY record_key, payload_hash) AS standing_spell
      FROM spells
    ) AS placed
    GROUP BY record_key, payload_hash
  ) AS s ON s.revised_key = record_key AND s.revised_hash = payload_hash
  WHERE copy_no = 1
),
ranked AS (
  SELECT
    settled.*,
    top_revision <> earlier_revision OR first_stamp <> earlier_stamp AS is_restamped,
    is_latest <> was_latest OR COALESCE(rejection, '') <> COALESCE(earlier_rejection, '') AS is_reranked
  FROM (
    SELECT
      t.*,
      record_key <> '' AND NOT is_beaten AND place = MAX(place) OVER (PARTITION BY record_key) AS is_latest,
      CASE
        WHEN record_key = '' THEN 'null_key'
        WHEN TRUE THEN earlier_rejection
        WHEN is_reshaped THEN 'reshaped'
        WHEN NOT is_beaten AND ROW_NUMBER() OVER (
          PARTITION BY record_key, place, is_reshaped, is_beaten
          ORDER BY first_stamp, payload_hash
        ) > 1 THEN 'revision_conflict'
      END AS rejection
    FROM (
      SELECT v.*, FALSE AS is_beaten FROM (SELECT p.*, FALSE AS is_reshaped FROM (SELECT v.*, top_revision AS place FROM versions AS v) AS p) AS v
    ) AS t
  ) AS settled
)
SELECT
  kind, source, event_id, name, content, occurred_at, edge_id, entity_type, identifier_type, identifier_value, other_edge_id, other_entity_type, other_identifier_type, other_identifier_value, about_key, other_about_key, standalone_since, record_key, probe_key, payload_hash, width, top_revision AS revision, first_stamp AS stamp, last_stamp,
  is_latest, rejection,
  CASE WHEN rejection = earlier_rejection THEN earlier_run_id ELSE 2 END AS run_id,
  CASE WHEN own_change = 'new' OR has_returned THEN 2 ELSE earlier_brought END AS brought_run_id,
  replaces, times_offered, was_latest, earlier_rejection IS NOT NULL AS was_rejected,
  CASE WHEN has_returned THEN earlier_revision END AS former_revision, CASE WHEN has_returned THEN earlier_stamp END AS former_stamp,
  CASE WHEN has_returned THEN earlier_last_stamp END AS former_last_stamp, CASE WHEN has_returned THEN COALESCE(earlier_brought, 0) END AS former_run_id,
  CASE
    WHEN own_change IS NOT NULL THEN own_change
    WHEN is_restamped OR replaces <> payload_hash THEN 'restamped'
    WHEN is_reranked THEN 'reranked'
  END AS change_made
FROM (
  SELECT
    ranked.*,
    is_restamped AND record_key <> '' AND (COUNT(CASE WHEN own_change = 'new' OR is_reranked THEN 1 END) OVER (PARTITION BY record_key) > 0) AS has_returned
  FROM ranked
) AS compared
UNION ALL
SELECT
  kind, source, event_id, name, content, occurred_at, edge_id, entity_type, identifier_type, identifier_value, other_edge_id, other_entity_type, other_identifier_type, other_identifier_value, about_key, other_about_key, standalone_since, record_key, probe_key, payload_hash, 14,
  revision, stamp, stamp, TRUE, CAST(NULL AS VARCHAR), 2, 2, CAST(NULL AS VARCHAR), 1, FALSE, FALSE,
  CAST(NULL AS VARCHAR), CAST(NULL AS TIMESTAMP), CAST(NULL AS TIMESTAMP), CAST(NULL AS BIGINT), 'new'
FROM pool AS offered_versions
LEFT JOIN (SELECT probe_key AS contested_key FROM contested) AS others ON contested_key = probe_key
WHERE contested_key IS NULL;

-- tally batch + tally records
SELECT 0 AS question, CAST(feed AS VARCHAR) AS answer_0, CAST(entity_type AS VARCHAR) AS answer_1, CAST(identifier_type AS VARCHAR) AS answer_2, CAST(problem AS VARCHAR) AS answer_3, CAST(offered_rows AS VARCHAR) AS answer_4, CAST(fresh_rows AS VARCHAR) AS answer_5, CAST(edgeless_rows AS VARCHAR) AS answer_6, CAST(oldest_new AS VARCHAR) AS answer_7, CAST(new_spellings AS VARCHAR) AS answer_8
FROM (
  SELECT
    feed AS feed,
    entity_type AS entity_type,
    identifier_type AS identifier_type,
    problem AS problem,
    SUM(times_offered) AS offered_rows,
    COUNT(CASE WHEN problem IS NULL AND NOT was_stored THEN 1 END) AS fresh_rows,
    COUNT(CASE WHEN problem IS NULL AND NOT was_stored AND SUBSTR(edge_id, 1, 9) = 'edgeless_' THEN 1 END) AS edgeless_rows,
    epoch_us(MIN(CASE WHEN problem IS NULL AND NOT was_stored THEN _ingested_at END)) AS oldest_new,
    (SELECT COUNT(*) FROM (
      SELECT spelling_id, identifier_id, entity_type, identifier_type, identifier_value, NULLIF(raw_value, identifier_value) AS raw_value, identifier_key
      FROM "nexus_tmp_w<token>_3_spellings"
      WHERE is_new
    ) AS counted) AS new_spellings
  FROM "nexus_tmp_w<token>_4_batch"
  WHERE times_offered > 0
  GROUP BY feed, entity_type, identifier_type, problem
  LIMIT 5001
) AS asked
UNION ALL
SELECT 1 AS question, CAST(source AS VARCHAR) AS answer_0, CAST(kind AS VARCHAR) AS answer_1, CAST(label AS VARCHAR) AS answer_2, CAST(new_rows AS VARCHAR) AS answer_3, CAST(changed AS VARCHAR) AS answer_4, CAST(replaced AS VARCHAR) AS answer_5, CAST(returned AS VARCHAR) AS answer_6, CAST(NULL AS VARCHAR) AS answer_7, CAST(NULL AS VARCHAR) AS answer_8
FROM (
  SELECT
    source AS source,
    kind AS kind,
    CASE WHEN kind IN ('trait', 'rejected') THEN name END AS label,
    COUNT(CASE WHEN change_made = 'new' THEN 1 END) AS new_rows,
    SUM(COUNT(CASE WHEN change_made IS NOT NULL THEN 1 END)) OVER () AS changed,
    SUM(COUNT(CASE WHEN change_made IS NOT NULL AND replaces IS NOT NULL THEN 1 END)) OVER () AS replaced,
    SUM(COUNT(CASE WHEN former_run_id IS NOT NULL THEN 1 END)) OVER () AS returned
  FROM "nexus_tmp_w<token>_5_records"
  WHERE change_made IS NOT NULL
  GROUP BY source, kind, label
  ORDER BY kind, label NULLS FIRST, source
  LIMIT 20000
) AS asked;

-- nodes
CREATE TEMP TABLE "nexus_tmp_w<token>_6_nodes" AS
WITH named AS (
  SELECT seen.*, entity_type, identifier_type, identifier_value, identifier_key
  FROM (
    SELECT identifier_id, MIN(spelling_id) AS one_spelling, MAX(times_offered) > 0 AS was_offered
    FROM (SELECT * FROM "nexus_tmp_w<token>_4_batch" AS all_rows WHERE problem IS NULL) AS in_scope
    WHERE COALESCE(unlinked, '') <> 'temporal'
    GROUP BY identifier_id
  ) AS seen
  JOIN "nexus_tmp_w<token>_3_spellings" AS s ON s.spelling_id = seen.one_spelling
),
known AS (
  SELECT
    n.identifier_id, entity_id, entity_key, TRUE AS is_contracted,
    MIN(n.identifier_id) OVER (PARTITION BY entity_id) AS entity_node
  FROM (
    SELECT entity_type, identifier_type, identifier_value, entity_id, identifier_key, entity_key FROM "nexus_resolved_identifiers" AS table_rows WHERE TRUE
  ) AS m
  JOIN named AS n ON n.identifier_key = m.identifier_key AND CASE WHEN n.entity_type = m.entity_type AND n.identifier_type = m.identifier_type AND n.identifier_value = m.identifier_value THEN TRUE ELSE FALSE END
)
SELECT
  entity_type, identifier_type, identifier_value, n.identifier_key, n.identifier_id,
  CASE WHEN k.is_contracted THEN k.entity_node ELSE n.identifier_id END AS node,
  k.entity_id, k.entity_key, COALESCE(k.is_contracted, FALSE) AS is_contracted,
  k.entity_id IS NOT NULL AND n.was_offered AS reobserved
FROM named AS n
LEFT JOIN known AS k ON k.identifier_id = n.identifier_id;

-- link members
CREATE TEMP TABLE "nexus_tmp_w<token>_7_link_members" AS
WITH links AS (
  SELECT source, edge_id, entity_type, MIN(identifier_id) AS centre, MAX(identifier_id) AS last_id, COUNT(*) AS row_count
  FROM (SELECT source, edge_id, entity_type, identifier_id FROM (SELECT * FROM "nexus_tmp_w<token>_4_batch" AS all_rows WHERE problem IS NULL) AS admitted WHERE unlinked IS NULL) AS linking
  GROUP BY source, edge_id, entity_type
  HAVING MIN(identifier_id) < MAX(identifier_id)
),
wide AS (
  SELECT source, edge_id, entity_type, centre, -(centre - MOD(centre, 70368744177664) + ROW_NUMBER() OVER (PARTITION BY centre - MOD(centre, 70368744177664) ORDER BY source, edge_id, entity_type)) AS link_no
  FROM links
  WHERE row_count > 2
),
pairs AS (
  SELECT centre, last_id, times, centre - MOD(centre, 70368744177664) + ROW_NUMBER() OVER (PARTITION BY centre - MOD(centre, 70368744177664) ORDER BY centre, last_id) AS link_no
  FROM (SELECT centre, last_id, COUNT(*) AS times FROM links WHERE row_count = 2 GROUP BY centre, last_id) AS seen
)
SELECT centre, link_no, CASE WHEN is_centre THEN centre ELSE last_id END AS identifier_id, 2 AS link_size, times
FROM pairs
CROSS JOIN (SELECT TRUE AS is_centre UNION ALL SELECT FALSE) AS ends
UNION ALL
SELECT centre, link_no, identifier_id, COUNT(*) OVER (PARTITION BY link_no), 1
FROM (SELECT DISTINCT centre, link_no, identifier_id FROM (SELECT l.*, w.centre, w.link_no FROM (SELECT source, edge_id, entity_type, identifier_id FROM (SELECT * FROM "nexus_tmp_w<token>_4_batch" AS all_rows WHERE problem IS NULL) AS admitted WHERE unlinked IS NULL) AS l JOIN wide AS w ON w.source = l.source AND w.edge_id = l.edge_id AND w.entity_type = l.entity_type) AS linking) AS members;

-- round 1
CREATE TEMP TABLE "nexus_tmp_w<token>_8_round_1" AS
WITH RECURSIVE pairs AS (
  SELECT DISTINCT LEAST(a.node, b.node) AS low, GREATEST(a.node, b.node) AS high
  FROM (
    SELECT centre AS low, identifier_id AS high FROM "nexus_tmp_w<token>_7_link_members" WHERE centre < identifier_id
  ) AS p
  JOIN "nexus_tmp_w<token>_6_nodes" AS a ON a.identifier_id = p.low
  JOIN "nexus_tmp_w<token>_6_nodes" AS b ON b.identifier_id = p.high
  WHERE a.node <> b.node
),
parents AS (
  SELECT high AS node, MIN(low) AS parent FROM pairs AS p GROUP BY high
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
  FROM pairs AS e
  LEFT JOIN walk AS a ON a.node = e.low
  LEFT JOIN walk AS b ON b.node = e.high
)
SELECT FALSE AS is_pair, root AS low, node AS high FROM walk
UNION ALL
SELECT DISTINCT TRUE, LEAST(one_end, other_end), GREATEST(one_end, other_end) FROM moved WHERE one_end <> other_end;

-- round 2
CREATE TEMP TABLE "nexus_tmp_w<token>_9_round_2" AS
WITH RECURSIVE pairs AS (
  SELECT low, high FROM "nexus_tmp_w<token>_8_round_1" WHERE is_pair
),
parents AS (
  SELECT high AS node, MIN(low) AS parent FROM pairs AS p GROUP BY high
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
  FROM pairs AS e
  LEFT JOIN walk AS a ON a.node = e.low
  LEFT JOIN walk AS b ON b.node = e.high
)
SELECT FALSE AS is_pair, root AS low, node AS high FROM walk
UNION ALL
SELECT DISTINCT TRUE, LEAST(one_end, other_end), GREATEST(one_end, other_end) FROM moved WHERE one_end <> other_end;

-- count pairs left
SELECT COUNT(*) AS pairs FROM "nexus_tmp_w<token>_9_round_2" WHERE is_pair;

-- moves
CREATE TEMP TABLE "nexus_tmp_w<token>_10_moves" AS
WITH labelled AS (
  SELECT n.*, COALESCE(round_2.low, round_1.low, n.node) AS component
  FROM "nexus_tmp_w<token>_6_nodes" AS n
  LEFT JOIN (SELECT low, high FROM "nexus_tmp_w<token>_8_round_1" WHERE NOT is_pair) AS round_1 ON round_1.high = n.node
  LEFT JOIN (SELECT low, high FROM "nexus_tmp_w<token>_9_round_2" WHERE NOT is_pair) AS round_2 ON round_2.high = COALESCE(round_1.low, n.node)
),
rivals AS (
  SELECT component, entity_id, entity_key
  FROM (SELECT k.*, COUNT(*) OVER (PARTITION BY component) AS entities FROM (SELECT DISTINCT component, entity_id, entity_key, is_contracted FROM (SELECT * FROM labelled AS all_rows WHERE entity_id IS NOT NULL) AS all_rows) AS k) AS counted
  WHERE entities > 1 AND is_contracted
),
members AS (
  SELECT component, entity_type, identifier_type, identifier_value, identifier_key, entity_id FROM labelled WHERE entity_id IS NULL OR NOT entity_id IN (SELECT entity_id FROM rivals AS listed)
  UNION ALL
  SELECT component, entity_type, identifier_type, identifier_value, identifier_key, entity_id FROM (
    SELECT m.*, e.component
    FROM (
      SELECT entity_type, identifier_type, identifier_value, entity_id, identifier_key, entity_key FROM "nexus_resolved_identifiers" AS table_rows WHERE TRUE
    ) AS m
    JOIN rivals AS e ON e.entity_key = m.entity_key AND CASE WHEN e.entity_id = m.entity_id THEN TRUE ELSE FALSE END
  ) AS whole
),

shares AS (
  SELECT component, entity_id, entity_type, identifier_type, identifier_value, COUNT(*) OVER (PARTITION BY component, entity_id) AS held
  FROM (SELECT * FROM members AS all_rows WHERE entity_id IS NOT NULL) AS claimed
),
heirs AS (
  SELECT *
  FROM shares AS candidates
  WHERE TRUE
  QUALIFY ROW_NUMBER() OVER (PARTITION BY entity_id ORDER BY held DESC, identifier_type, identifier_value, entity_type) = 1
),
survivors AS (
  SELECT *
  FROM heirs AS candidates
  WHERE TRUE
  QUALIFY ROW_NUMBER() OVER (PARTITION BY component ORDER BY held DESC, entity_id) = 1
),
founders AS (
  SELECT component, entity_type, identifier_type, identifier_value, CASE entity_type WHEN 'person' THEN 'per' WHEN 'group' THEN 'grp' ELSE entity_type END || '_' || md5(identifier_type || '-' || identifier_value) AS wanted_id
  FROM (
    SELECT *
    FROM (SELECT m.* FROM members AS m LEFT JOIN survivors AS s ON s.component = m.component WHERE s.component IS NULL) AS candidates
    WHERE TRUE
    QUALIFY ROW_NUMBER() OVER (PARTITION BY component ORDER BY identifier_type, identifier_value) = 1
  ) AS smallest
),
ids AS (
  SELECT component, entity_id, CAST(md5_number(entity_id) >> 72 AS BIGINT) AS entity_key, is_new
  FROM (
    SELECT
      f.component,
      CASE
        WHEN t.entity_id IS NULL AND ROW_NUMBER() OVER (PARTITION BY f.wanted_id ORDER BY entity_type, identifier_type, identifier_value) = 1 THEN f.wanted_id
        ELSE CASE entity_type WHEN 'person' THEN 'per' WHEN 'group' THEN 'grp' ELSE entity_type END || '_' || md5(md5(CONCAT(COALESCE(CAST(LENGTH(entity_type) AS VARCHAR) || ':', '.'), COALESCE(entity_type, ''), COALESCE(CAST(LENGTH(identifier_type) AS VARCHAR) || ':', '.'), COALESCE(identifier_type, ''), COALESCE(CAST(LENGTH(identifier_value) AS VARCHAR) || ':', '.'), COALESCE(identifier_value, ''))) || '#2')
      END AS entity_id,
      TRUE AS is_new
    FROM founders AS f
    LEFT JOIN (SELECT DISTINCT entity_id FROM (SELECT * FROM "nexus_resolution_log" AS all_rows WHERE epoch = 1 AND entity_key IN (SELECT CAST(md5_number(wanted_id) >> 72 AS BIGINT) FROM founders)) AS all_rows) AS t ON t.entity_id = f.wanted_id
    UNION ALL
    SELECT component, entity_id, FALSE FROM survivors
  ) AS given
)
SELECT
  m.entity_type, m.identifier_type, m.identifier_value, m.identifier_key, i.entity_id, i.entity_key,
  m.entity_id AS previous_entity_id,
  CASE
    WHEN m.entity_id IS NULL THEN CASE WHEN i.is_new THEN 'born' ELSE 'accreted' END
    WHEN h.component = m.component THEN 'repointed'
    ELSE 'split'
  END AS reason,
  i.is_new, COALESCE(h.component = m.component, FALSE) AS retires
FROM members AS m
JOIN ids AS i ON i.component = m.component
LEFT JOIN heirs AS h ON h.entity_id = m.entity_id

WHERE COALESCE(m.entity_id <> i.entity_id, TRUE)
;

-- tally moves
SELECT
  COUNT(*) AS moved,
  COUNT(entity_id) AS mapped,
  COUNT(CASE WHEN reason IN ('repointed', 'split', 'removed') THEN 1 END) AS unmapped,
  COUNT(DISTINCT CASE WHEN reason = 'born' THEN entity_id END) AS born,
  COUNT(DISTINCT CASE WHEN reason = 'split' THEN entity_id END) AS split_off,
  COUNT(DISTINCT CASE WHEN is_new THEN entity_id END) AS started,
  COUNT(DISTINCT CASE WHEN reason = 'repointed' THEN previous_entity_id END) AS merged,
  COUNT(DISTINCT CASE WHEN retires THEN previous_entity_id END) AS retired,
  COUNT(CASE WHEN reason = 'accreted' THEN 1 END) AS accreted, COUNT(CASE WHEN reason = 'repointed' THEN 1 END) AS repointed, COUNT(CASE WHEN reason = 'removed' THEN 1 END) AS removed,
  (SELECT COUNT(*) FROM (SELECT * FROM "nexus_tmp_w<token>_6_nodes" AS all_rows WHERE reobserved) AS counted) AS reobserved,
  (
    SELECT MAX(losers) + 1
    FROM (SELECT COUNT(DISTINCT previous_entity_id) AS losers FROM "nexus_tmp_w<token>_10_moves" WHERE reason = 'repointed' GROUP BY entity_id) AS merges
  ) AS fused,
  (SELECT COUNT(*) FROM (
    SELECT identifier_id, MAX(neighbours) AS neighbours FROM (
      SELECT identifier_id, MAX(others) AS neighbours
      FROM (SELECT link_no, identifier_id, link_size - 1 AS others FROM "nexus_tmp_w<token>_7_link_members") AS own
      WHERE others > 50
      GROUP BY identifier_id
      UNION ALL
      SELECT own.identifier_id, COUNT(DISTINCT other.identifier_id)
      FROM (SELECT * FROM (SELECT link_no, identifier_id, link_size - 1 AS others FROM "nexus_tmp_w<token>_7_link_members") AS all_rows WHERE others <= 50 AND identifier_id IN (SELECT identifier_id FROM (SELECT identifier_id FROM (SELECT link_no, identifier_id, link_size - 1 AS others FROM "nexus_tmp_w<token>_7_link_members") AS own GROUP BY identifier_id HAVING SUM(others) > 50) AS listed)) AS own
      JOIN "nexus_tmp_w<token>_7_link_members" AS other ON other.link_no = own.link_no AND other.identifier_id <> own.identifier_id
      GROUP BY own.identifier_id
      HAVING COUNT(DISTINCT other.identifier_id) > 50
    ) AS found GROUP BY identifier_id
  ) AS counted) AS hubs_found
FROM "nexus_tmp_w<token>_10_moves";

-- gained rows
CREATE TEMP TABLE "nexus_tmp_w<token>_11_gained_rows" AS
WITH near_rows AS (SELECT * FROM (
  SELECT * FROM (
    SELECT source, event_id, edge_id, spelling_id, role, occurred_at, valid_to, _ingested_at, unlinked, lost_rank, is_disowned, edge_key, record_version, version_key, returned_at, run_id, withdrawn_run_id FROM (SELECT r.source AS source, NULLIF(r.event_id, r.edge_id) AS event_id, r.edge_id AS edge_id, r.spelling_id AS spelling_id, r.role AS role, r.occurred_at AS occurred_at, r.valid_to AS valid_to, r._ingested_at AS _ingested_at, r.unlinked AS unlinked, r.lost_rank AS lost_rank, r.is_disowned AS is_disowned, r.edge_key AS edge_key, r.record_version AS record_version, CAST(md5_number(r.record_version) >> 72 AS BIGINT) AS version_key, r.returned_at AS returned_at, r.run_id AS run_id, r.withdrawn_run_id AS withdrawn_run_id FROM (SELECT * FROM "nexus_tmp_w<token>_4_batch" AS all_rows WHERE problem IS NULL AND NOT was_stored) AS r) AS table_rows
  ) AS part_rows WHERE withdrawn_run_id IS NULL
) AS r),
near_spellings AS (SELECT * FROM (
  SELECT spelling_id, identifier_id, entity_type, identifier_type, identifier_value, raw_value, identifier_key FROM (
    SELECT spelling_id, identifier_id, entity_type, identifier_type, identifier_value, NULLIF(raw_value, identifier_value) AS raw_value, identifier_key
    FROM "nexus_tmp_w<token>_3_spellings"
    WHERE problem IS NULL
  ) AS table_rows WHERE spelling_id IN (SELECT spelling_id FROM near_rows AS listed)
) AS s)
SELECT r.*, s.identifier_id, s.entity_type, s.identifier_type, s.identifier_value, s.raw_value, s.identifier_key, m.entity_id, m.entity_key
FROM near_rows AS r
JOIN near_spellings AS s ON s.spelling_id = r.spelling_id
LEFT JOIN (
  SELECT entity_type, identifier_type, identifier_value, entity_id, identifier_key, entity_key FROM (
    SELECT
      n.entity_type, n.identifier_type, n.identifier_value, n.identifier_key,
      COALESCE(m.entity_id, n.entity_id) AS entity_id, COALESCE(m.entity_key, n.entity_key) AS entity_key
    FROM "nexus_tmp_w<token>_6_nodes" AS n
    LEFT JOIN "nexus_tmp_w<token>_10_moves" AS m ON m.entity_type = n.entity_type AND m.identifier_type = n.identifier_type AND m.identifier_value = n.identifier_value
  ) AS table_rows WHERE identifier_key IN (SELECT identifier_key FROM near_spellings AS listed)
) AS m ON m.entity_type = s.entity_type AND m.identifier_type = s.identifier_type AND m.identifier_value = s.identifier_value;

-- profiles
CREATE TEMP TABLE "nexus_tmp_w<token>_12_profiles" AS
WITH touched AS (
  SELECT entity_id, CAST(md5_number(entity_id) >> 72 AS BIGINT) AS entity_key, (COUNT(CASE WHEN redoes THEN 1 END) > 0) AS is_redone, (COUNT(CASE WHEN measures THEN 1 END) > 0) AS is_measured, MIN(heir) AS heir_id
  FROM (
    SELECT entity_id AS entity_id, FALSE AS redoes, FALSE AS measures, CAST(NULL AS VARCHAR) AS heir
    FROM "nexus_tmp_w<token>_11_gained_rows" AS marked
    WHERE entity_id IS NOT NULL
    UNION ALL
    SELECT entity_id AS entity_id, is_unsound AS redoes, FALSE AS measures, CAST(NULL AS VARCHAR) AS heir
    FROM (
      SELECT entity_id, previous_entity_id, (FALSE OR NOT (reason = 'repointed' AND retires) OR COALESCE(MIN(entity_id) OVER (PARTITION BY previous_entity_id) <> MAX(entity_id) OVER (PARTITION BY previous_entity_id), TRUE)) AS is_unsound
      FROM "nexus_tmp_w<token>_10_moves" AS m
      
      WHERE previous_entity_id IS NOT NULL
    ) AS marked
    WHERE entity_id IS NOT NULL
    UNION ALL
    SELECT previous_entity_id AS entity_id, is_unsound AS redoes, FALSE AS measures, marked.entity_id AS heir
    FROM (
      SELECT entity_id, previous_entity_id, (FALSE OR NOT (reason = 'repointed' AND retires) OR COALESCE(MIN(entity_id) OVER (PARTITION BY previous_entity_id) <> MAX(entity_id) OVER (PARTITION BY previous_entity_id), TRUE)) AS is_unsound
      FROM "nexus_tmp_w<token>_10_moves" AS m
      
      WHERE previous_entity_id IS NOT NULL
    ) AS marked
    WHERE previous_entity_id IS NOT NULL
  ) AS marks
  GROUP BY entity_id
),
former AS (
  SELECT p.entity_id, p.entity_key, p.part, p.name, p.content, p.source, p.first_seen_at, p.occurred_at, p.rank_no, p.time_order, p.stamp_order, p.heir_key, p.run_id FROM (
    SELECT entity_id, entity_key, part, name, content, source, first_seen_at, occurred_at, rank_no, time_order, stamp_order, heir_key, run_id FROM "nexus_profiles" AS table_rows WHERE TRUE
  ) AS p JOIN touched AS t ON t.entity_key = p.entity_key AND CASE WHEN t.entity_id = p.entity_id THEN TRUE ELSE FALSE END
  UNION ALL
  SELECT p.entity_id, p.entity_key, p.part, p.name, p.content, p.source, p.first_seen_at, p.occurred_at, p.rank_no, p.time_order, p.stamp_order, p.heir_key, p.run_id
  FROM (
    SELECT entity_id, entity_key, part, name, content, source, first_seen_at, occurred_at, rank_no, time_order, stamp_order, heir_key, run_id FROM "nexus_profiles" AS table_rows WHERE heir_key IS NOT NULL
  ) AS p
  JOIN touched AS t ON t.entity_key = p.heir_key AND t.entity_id = p.content
  WHERE p.entity_id NOT IN (SELECT entity_id FROM touched AS own)
),
fresh AS (
  SELECT entity_id AS entity_id, CAST(md5_number(entity_id) >> 72 AS BIGINT) AS entity_key, 'entity' AS part, name AS name, is_known AS content, CAST(NULL AS VARCHAR) AS source, earliest AS first_seen_at, latest AS occurred_at, best_rank AS rank_no, CAST(NULL AS BIGINT) AS time_order, CAST(NULL AS BIGINT) AS stamp_order, CAST(NULL AS BIGINT) AS heir_key, CAST(2 AS BIGINT) AS run_id FROM (
    SELECT
      entity_id, name, MAX(content) AS is_known, CAST(MIN(rank_no) AS BIGINT) AS best_rank,
      COALESCE(MIN(CASE WHEN rank_no = 0 THEN first_seen_at END), MIN(first_seen_at)) AS earliest, COALESCE(MAX(CASE WHEN rank_no = 0 THEN occurred_at END), MAX(occurred_at)) AS latest
    FROM (
      SELECT
        m.entity_id, m.entity_type AS name, CASE WHEN (LOWER(m.identifier_type) = 'anonymous_id' OR LOWER(m.identifier_type) = 'domain_userid' OR LOWER(m.identifier_type) = 'network_userid' OR LOWER(m.identifier_type) = 'user_pseudo_id') THEN 'false' ELSE 'true' END AS content, CASE WHEN s.spelling_id IS NULL THEN 2 ELSE 0 END AS rank_no,
        s.first_seen_at AS first_seen_at, s.occurred_at AS occurred_at
      FROM (
        SELECT entity_type, identifier_type, identifier_value, entity_id, identifier_key, entity_key FROM (SELECT DISTINCT entity_type, identifier_type, identifier_value, entity_id, identifier_key, entity_key FROM (SELECT * FROM "nexus_tmp_w<token>_11_gained_rows" AS all_rows WHERE entity_id IS NOT NULL) AS all_rows) AS table_rows WHERE entity_id IN (SELECT entity_id FROM touched AS t WHERE NOT is_redone)
      ) AS m
      LEFT JOIN (
        SELECT r.*, s.identifier_id, s.entity_type, s.identifier_type, s.identifier_value
        FROM (SELECT spelling_id, MIN(COALESCE(CASE WHEN (epoch_us(occurred_at) <= epoch_us(_ingested_at) + 86400000000) THEN occurred_at END, _ingested_at)) AS first_seen_at, MAX(COALESCE(CASE WHEN (epoch_us(occurred_at) <= epoch_us(_ingested_at) + 86400000000) THEN occurred_at END, _ingested_at)) AS occurred_at FROM (
          SELECT
            source, COALESCE(event_id, edge_id) AS event_id, edge_id, spelling_id, role, occurred_at, valid_to, _ingested_at,
            unlinked, lost_rank, is_disowned, edge_key, record_version, returned_at, run_id, withdrawn_run_id
          FROM (
            SELECT source, event_id, edge_id, spelling_id, role, occurred_at, valid_to, _ingested_at, unlinked, lost_rank, is_disowned, edge_key, record_version, version_key, returned_at, run_id, withdrawn_run_id FROM "nexus_tmp_w<token>_11_gained_rows" AS table_rows WHERE withdrawn_run_id IS NULL AND NOT edge_id LIKE '%#sha256#%'
          ) AS stored_rows
        ) AS r GROUP BY spelling_id) AS r
        JOIN (
          SELECT spelling_id, identifier_id, entity_type, identifier_type, identifier_value, raw_value, identifier_key FROM (SELECT DISTINCT spelling_id, identifier_id, entity_type, identifier_type, identifier_value, raw_value, identifier_key FROM "nexus_tmp_w<token>_11_gained_rows" AS all_rows) AS table_rows WHERE TRUE
        ) AS s ON s.spelling_id = r.spelling_id
      ) AS s ON s.entity_type = m.entity_type AND s.identifier_type = m.identifier_type AND s.identifier_value = m.identifier_value
      UNION ALL
      SELECT entity_id, name, content, rank_no, first_seen_at, occurred_at FROM (
        SELECT CASE WHEN f.part = 'metric' THEN f.entity_id ELSE COALESCE(t.heir_id, f.entity_id) END AS entity_id, f.entity_key AS entity_key, f.part AS part, f.name AS name, f.content AS content, f.source AS source, f.first_seen_at AS first_seen_at, f.occurred_at AS occurred_at, f.rank_no AS rank_no, f.time_order AS time_order, f.stamp_order AS stamp_order, f.heir_key AS heir_key, f.run_id AS run_id
        FROM former AS f
        JOIN touched AS t ON t.entity_id = f.entity_id
        WHERE NOT CASE WHEN f.part = 'metric' THEN t.is_measured ELSE t.is_redone END
      ) AS k WHERE part = 'entity'
    ) AS seen
    GROUP BY entity_id, name
  ) AS p
),
endings AS (
  WITH ended AS (
    SELECT f.entity_id, f.entity_key, f.part, f.run_id, CASE WHEN f.part = 'gone' THEN f.content ELSE f.entity_id END AS next_id
    FROM former AS f
    LEFT JOIN (SELECT * FROM fresh AS all_rows WHERE part = 'entity') AS alive ON alive.entity_id = f.entity_id
    WHERE f.part IN ('entity', 'gone') AND alive.entity_id IS NULL
  )
  SELECT e.entity_id AS entity_id, e.entity_key AS entity_key, 'gone' AS part, CAST(NULL AS VARCHAR) AS name, CASE WHEN d.entity_id IS NULL THEN e.next_id ELSE h.heir_id END AS content, CAST(NULL AS VARCHAR) AS source, CAST(NULL AS TIMESTAMP) AS first_seen_at, CAST(NULL AS TIMESTAMP) AS occurred_at, CAST(NULL AS BIGINT) AS rank_no, CAST(NULL AS BIGINT) AS time_order, CAST(NULL AS BIGINT) AS stamp_order, CAST(md5_number(CASE WHEN d.entity_id IS NULL THEN e.next_id ELSE h.heir_id END) >> 72 AS BIGINT) AS heir_key, CASE WHEN e.part = 'gone' THEN e.run_id ELSE 2 END AS run_id
  FROM ended AS e
  LEFT JOIN ended AS d ON d.entity_id = e.next_id AND d.part = 'entity'
  LEFT JOIN (
    SELECT *
    FROM (SELECT previous_entity_id, entity_id AS heir_id, COUNT(*) AS taken FROM "nexus_tmp_w<token>_10_moves" AS m WHERE previous_entity_id IS NOT NULL AND entity_id IS NOT NULL AND reason <> 'split' GROUP BY previous_entity_id, entity_id) AS candidates
    WHERE TRUE
    QUALIFY ROW_NUMBER() OVER (PARTITION BY previous_entity_id ORDER BY taken DESC, heir_id) = 1
  ) AS h ON h.previous_entity_id = e.next_id
),
sides AS (
  SELECT entity_id, entity_key, part, name, content, source, first_seen_at, occurred_at, rank_no, time_order, stamp_order, heir_key, run_id, TRUE AS is_fresh FROM fresh
  UNION ALL
  SELECT entity_id, entity_key, part, name, content, source, first_seen_at, occurred_at, rank_no, time_order, stamp_order, heir_key, run_id, TRUE AS is_fresh FROM endings
  UNION ALL
  SELECT entity_id, entity_key, part, name, content, source, first_seen_at, occurred_at, rank_no, time_order, stamp_order, heir_key, run_id, FALSE AS is_fresh FROM former
)
SELECT * FROM sides WHERE entity_id IN (SELECT entity_id FROM sides GROUP BY entity_id, entity_key, part, name, content, source, first_seen_at, occurred_at, rank_no, time_order, stamp_order, heir_key HAVING COUNT(*) <> 2 OR COUNT(CASE WHEN is_fresh THEN 1 END) <> 1);

-- tally profiles
SELECT
  COUNT(CASE WHEN is_fresh THEN 1 END) AS added,
  COUNT(CASE WHEN NOT is_fresh THEN 1 END) AS removed,
  COUNT(CASE WHEN is_fresh AND part IN ('entity', 'gone') AND run_id = 2 THEN 1 END) AS changed
FROM "nexus_tmp_w<token>_12_profiles";

-- fence
UPDATE "nexus_state" SET
  epoch = 1,
  last_run_id = 2,
  rebuilt_run_id = 1,
  entities = 3,
  identifiers = 5,
  stored_rows = 7,
  spellings = 5,
  log_rows = 6,
  decisions = 0,
  refused_pairs = 0,
  undone = 0,
  match_candidates = 0,
  matched_pairs = 0,
  profile_rows = 4,
  cleaning_version = 2,
  rules = '{"identifiers":[["email",{"normalize":"email"}],["user_id",{"normalize":"id"}],["anonymous_id",{"normalize":"id"}]],"sources":[["crm",{}],["web",{"identifiers":[{"column":"anonymous_id","type":"anonymous_id","entity":"person","role":null},{"column":"email","type":"email","entity":"person","role":null}]}]],"facts":[],"pinned":[],"entityTypes":[["group","group"],["person","person"]],"traits":[],"autofilter":null,"policy":{"priority":[],"limits":[],"trusted":[],"matches":[],"hasPairDecisions":false},"matchTypes":null,"profile":{"traits":[],"metrics":[],"columns":[["is_known","is_known"],["updated_run_id","updated_run_id"]],"anonymous":["anonymous_id","domain_userid","network_userid","user_pseudo_id"],"junkTypes":[],"blocked":"4f53cda18c2baa0c","vintages":[],"dateOrders":[],"window":null,"reusesIds":[]},"profilesSince":0,"salt":null,"restoresIds":false,"lastRunOfFormat1":0}',
  lease_expires_micros = 0
WHERE last_run_id = 1;

-- fill nexus_spellings
INSERT INTO "nexus_spellings" (spelling_id, identifier_id, entity_type, identifier_type, identifier_value, raw_value, identifier_key)
SELECT spelling_id, identifier_id, entity_type, identifier_type, identifier_value, raw_value, identifier_key FROM (
  SELECT spelling_id, identifier_id, entity_type, identifier_type, identifier_value, NULLIF(raw_value, identifier_value) AS raw_value, identifier_key
  FROM "nexus_tmp_w<token>_3_spellings"
  WHERE is_new
) AS table_rows;

-- fill nexus_profile_records
INSERT INTO "nexus_profile_records" (record_key, probe_key, payload_hash, width, revision, stamp, last_stamp, is_latest, rejection, run_id, brought_run_id, kind, source, event_id, name, content, occurred_at, edge_id, entity_type, identifier_type, identifier_value, other_edge_id, other_entity_type, other_identifier_type, other_identifier_value, about_key, other_about_key, standalone_since)
SELECT record_key, probe_key, payload_hash, width, revision, stamp, last_stamp, is_latest, rejection, run_id, brought_run_id, kind, source, event_id, name, content, occurred_at, edge_id, entity_type, identifier_type, identifier_value, other_edge_id, other_entity_type, other_identifier_type, other_identifier_value, about_key, other_about_key, standalone_since FROM (SELECT * FROM "nexus_tmp_w<token>_5_records" AS all_rows WHERE change_made IS NOT NULL) AS table_rows;

-- fill nexus_stored_rows
INSERT INTO "nexus_stored_rows" (source, event_id, edge_id, spelling_id, role, occurred_at, valid_to, _ingested_at, unlinked, lost_rank, is_disowned, edge_key, record_version, version_key, returned_at, run_id, withdrawn_run_id)
SELECT source, event_id, edge_id, spelling_id, role, occurred_at, valid_to, _ingested_at, unlinked, lost_rank, is_disowned, edge_key, record_version, version_key, returned_at, run_id, withdrawn_run_id FROM (SELECT r.source AS source, NULLIF(r.event_id, r.edge_id) AS event_id, r.edge_id AS edge_id, r.spelling_id AS spelling_id, r.role AS role, r.occurred_at AS occurred_at, r.valid_to AS valid_to, r._ingested_at AS _ingested_at, r.unlinked AS unlinked, r.lost_rank AS lost_rank, r.is_disowned AS is_disowned, r.edge_key AS edge_key, r.record_version AS record_version, CAST(md5_number(r.record_version) >> 72 AS BIGINT) AS version_key, r.returned_at AS returned_at, r.run_id AS run_id, r.withdrawn_run_id AS withdrawn_run_id FROM (SELECT * FROM "nexus_tmp_w<token>_4_batch" AS all_rows WHERE problem IS NULL AND NOT was_stored) AS r) AS table_rows;

-- merge nexus_resolved_identifiers
MERGE INTO "nexus_resolved_identifiers" AS t
USING (
  SELECT gone.identifier_key AS old_identifier_key, gone.entity_type AS old_entity_type, gone.identifier_type AS old_identifier_type, gone.identifier_value AS old_identifier_value, CAST(NULL AS VARCHAR) AS entity_type, CAST(NULL AS VARCHAR) AS identifier_type, CAST(NULL AS VARCHAR) AS identifier_value, CAST(NULL AS VARCHAR) AS entity_id, CAST(NULL AS BIGINT) AS identifier_key, CAST(NULL AS BIGINT) AS entity_key FROM (SELECT DISTINCT identifier_key, entity_type, identifier_type, identifier_value FROM (SELECT * FROM "nexus_tmp_w<token>_10_moves" AS all_rows WHERE reason IN ('repointed', 'split', 'removed')) AS all_rows) AS gone
  UNION ALL
  SELECT CAST(NULL AS BIGINT), CAST(NULL AS VARCHAR), CAST(NULL AS VARCHAR), CAST(NULL AS VARCHAR), entity_type, identifier_type, identifier_value, entity_id, identifier_key, entity_key FROM (SELECT * FROM "nexus_tmp_w<token>_10_moves" AS all_rows WHERE entity_id IS NOT NULL) AS new_rows
) AS c
ON t.identifier_key = c.old_identifier_key AND CASE WHEN (t.entity_type = c.old_entity_type OR (t.entity_type IS NULL AND c.old_entity_type IS NULL)) AND (t.identifier_type = c.old_identifier_type OR (t.identifier_type IS NULL AND c.old_identifier_type IS NULL)) AND (t.identifier_value = c.old_identifier_value OR (t.identifier_value IS NULL AND c.old_identifier_value IS NULL)) THEN TRUE ELSE FALSE END
WHEN MATCHED THEN DELETE
WHEN NOT MATCHED AND c.old_identifier_key IS NULL THEN
  INSERT (entity_type, identifier_type, identifier_value, entity_id, identifier_key, entity_key)
  VALUES (c.entity_type, c.identifier_type, c.identifier_value, c.entity_id, c.identifier_key, c.entity_key);

-- fill nexus_resolution_log
INSERT INTO "nexus_resolution_log" (resolution_id, run_id, epoch, entity_type, identifier_type, identifier_value, entity_id, previous_entity_id, resolution_reason, resolved_at_watermark, entity_key)
SELECT resolution_id, run_id, epoch, entity_type, identifier_type, identifier_value, entity_id, previous_entity_id, resolution_reason, resolved_at_watermark, entity_key FROM (
  SELECT
    'res_' || md5(CONCAT(COALESCE(CAST(LENGTH(CAST(run_id AS VARCHAR)) AS VARCHAR) || ':', '.'), COALESCE(CAST(run_id AS VARCHAR), ''), COALESCE(CAST(LENGTH(CAST(epoch AS VARCHAR)) AS VARCHAR) || ':', '.'), COALESCE(CAST(epoch AS VARCHAR), ''), COALESCE(CAST(LENGTH(entity_type) AS VARCHAR) || ':', '.'), COALESCE(entity_type, ''), COALESCE(CAST(LENGTH(identifier_type) AS VARCHAR) || ':', '.'), COALESCE(identifier_type, ''), COALESCE(CAST(LENGTH(identifier_value) AS VARCHAR) || ':', '.'), COALESCE(identifier_value, ''), COALESCE(CAST(LENGTH(entity_id) AS VARCHAR) || ':', '.'), COALESCE(entity_id, ''), COALESCE(CAST(LENGTH(previous_entity_id) AS VARCHAR) || ':', '.'), COALESCE(previous_entity_id, ''), COALESCE(CAST(LENGTH(resolution_reason) AS VARCHAR) || ':', '.'), COALESCE(resolution_reason, ''))) AS resolution_id, run_id, epoch, entity_type, identifier_type,
    CASE WHEN resolution_reason <> 'removed' THEN identifier_value END AS identifier_value,
    entity_id, previous_entity_id, resolution_reason, TIMESTAMP '2024-01-02 00:00:00.000000' AS resolved_at_watermark, entity_key
  FROM (
    SELECT
      m.*, 2 AS run_id, 1 AS epoch,
      CASE WHEN reason = 'removed' THEN 'withdrawn' ELSE reason END AS resolution_reason
    FROM "nexus_tmp_w<token>_10_moves" AS m
  ) AS logged
) AS table_rows;

-- merge nexus_profiles
MERGE INTO "nexus_profiles" AS t
USING (
  SELECT gone.entity_key AS old_entity_key, gone.entity_id AS old_entity_id, CAST(NULL AS VARCHAR) AS entity_id, CAST(NULL AS BIGINT) AS entity_key, CAST(NULL AS VARCHAR) AS part, CAST(NULL AS VARCHAR) AS name, CAST(NULL AS VARCHAR) AS content, CAST(NULL AS VARCHAR) AS source, CAST(NULL AS TIMESTAMP) AS first_seen_at, CAST(NULL AS TIMESTAMP) AS occurred_at, CAST(NULL AS BIGINT) AS rank_no, CAST(NULL AS BIGINT) AS time_order, CAST(NULL AS BIGINT) AS stamp_order, CAST(NULL AS BIGINT) AS heir_key, CAST(NULL AS BIGINT) AS run_id FROM (SELECT DISTINCT entity_key, entity_id FROM (SELECT * FROM "nexus_tmp_w<token>_12_profiles" AS all_rows WHERE NOT is_fresh) AS all_rows) AS gone
  UNION ALL
  SELECT CAST(NULL AS BIGINT), CAST(NULL AS VARCHAR), entity_id, entity_key, part, name, content, source, first_seen_at, occurred_at, rank_no, time_order, stamp_order, heir_key, run_id FROM (SELECT * FROM "nexus_tmp_w<token>_12_profiles" AS all_rows WHERE is_fresh) AS new_rows
) AS c
ON t.entity_key = c.old_entity_key AND CASE WHEN (t.entity_id = c.old_entity_id OR (t.entity_id IS NULL AND c.old_entity_id IS NULL)) THEN TRUE ELSE FALSE END
WHEN MATCHED THEN DELETE
WHEN NOT MATCHED AND c.old_entity_key IS NULL THEN
  INSERT (entity_id, entity_key, part, name, content, source, first_seen_at, occurred_at, rank_no, time_order, stamp_order, heir_key, run_id)
  VALUES (c.entity_id, c.entity_key, c.part, c.name, c.content, c.source, c.first_seen_at, c.occurred_at, c.rank_no, c.time_order, c.stamp_order, c.heir_key, c.run_id);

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
INSERT INTO "nexus_runs" (run_id, epoch, kind, outcome, started_at, finished_at, stamp_from, stamp_to, rows_read, born, accreted, merged, repointed, reobserved, split, removed, dropped_values, log_rows, reason, undone_run_id, statements, bytes_billed, run_token)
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
  CAST(NULL AS BIGINT) AS undone_run_id,
  32 AS statements,
  CAST(NULL AS BIGINT) AS bytes_billed,
  '<token>' AS run_token;
