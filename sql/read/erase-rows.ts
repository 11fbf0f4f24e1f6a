import type { Erasure } from "../clean/erasure.js";
import { claimsOnSpellings, inForce, isWeak, keyHash, standIn } from "../clean/erasure.js";
import { cellsIn, findMentions } from "../clean/mentions.js";
import type { Sql } from "../fragment.js";
import { anyOf, lines, sameColumns, sql, subquery, word, words } from "../fragment.js";
import { anyRow, FOREVER } from "../functions.js";
import { columnsWith, distinctOf, isIn, where } from "../relations.js";
import type { Policy } from "../settings.js";
import { decision } from "../store/decisions.js";
import type { Spelled } from "../store/rows.js";
import { edgeKey, isLasting, rankOf, rowMoment } from "../store/rows.js";
import { LINK } from "../store/tables.js";
import { BATCH_COLUMNS } from "./batch.js";

const link = words(LINK);

/**
 * The claims on a batch's rows, each with what it means for its link and its event.
 *
 * A link `is_lost` where it was the forgotten person's: all that the row said of them then goes. That takes more than
 * carrying the value, which may be shared:
 *
 *     forgotten   left on the link
 *     ada@        nothing, only a cookie, or Ada's user id    lost
 *     tablet      bo@                                         Bo's, and he keeps his name
 */
export function rowClaims(erasure: Erasure, { rows, spellings }: Spelled): Sql {
  const weak = isWeak(erasure.types);
  const ofRequest = sql`c.source, c.edge_id, c.entity_type, request_id`;
  return sql`
    WITH claims AS (
      SELECT *
      FROM (
        SELECT ${link}, r.event_id, r.unlinked, ${rowMoment} AS moment, c.*
        FROM ${rows} AS r
        JOIN ${subquery(claimsOnSpellings(erasure, spellings))} AS c ON c.spelling_id = r.spelling_id
      ) AS claimed
      WHERE ${inForce}
    ),
    remaining AS (
      SELECT r.*
      FROM ${where(rows, sql`problem IS NULL AND (${isIn("edge_id", sql`claims`)} OR ${isIn("event_id", sql`claims`)})`)} AS r
      ${joinForgotten(sql`claims`)}
      WHERE forgotten_id IS NULL
    ),
    judged AS (
      SELECT
        c.*, l.is_named, e.source IS NULL AS is_event_empty,
        ${anyRow(sql`is_forgotten`, ofRequest)} AS is_carried,
        ${anyRow(sql`NOT is_forgotten AND reach <> 'shared'`, ofRequest)} AS has_owner,
        ${anyRow(sql`reach = 'shared'`, ofRequest)} AS has_shared
      FROM claims AS c
      LEFT JOIN (
        SELECT source AS link_source, edge_id AS link_edge, entity_type AS link_entity, ${anyRow(sql`NOT ${weak}`)} AS is_named
        FROM remaining
        WHERE ${isLasting}
        GROUP BY ${link}
      ) AS l ON link_source = c.source AND link_edge = c.edge_id AND link_entity = c.entity_type
      LEFT JOIN ${distinctOf(sql`remaining`, ["source", "event_id"])} AS e ON ${sameColumns("e", "c", ["source", "event_id"])}
    )
    SELECT verdicts.*, is_lost OR has_owner AS is_own
    FROM (
      SELECT
        judged.*,
        ${anyRow(
          sql`is_forgotten AND (
            reach IS NULL OR is_named IS NULL OR (reach <> 'value' AND (has_owner OR has_shared)) OR NOT (is_named OR ${weak})
          )`,
          link,
        )} AS is_lost
      FROM judged
      WHERE is_carried OR has_owner
    ) AS verdicts`;
}

/** Gives the rows `r` a `forgotten_id` where their identifier is forgotten. */
const joinForgotten = (claims: Sql): Sql => sql`
  LEFT JOIN (
    SELECT DISTINCT spelling_id AS forgotten_id, moment AS forgotten_at FROM ${claims} AS c WHERE is_forgotten
  ) AS forgotten ON forgotten_id = r.spelling_id AND forgotten_at = ${rowMoment}`;

const eventKey = sql`source || ' ' || event_id`;
const IDS = ["event_id", "edge_id"] as const;

/** The rows' event and edge ids that hold a forgotten value, as `erased_id` decisions. */
export function erasedIds(erasure: Erasure, rows: Sql, claims: Sql, runId: number): Sql {
  const events = sql`(SELECT DISTINCT ${eventKey} AS row_id, source, ${words(IDS)}, ${rowMoment} AS moment FROM ${rows} AS r)`;
  const cells = IDS.map((id) => ({ text: word(id), keyHash: keyHash(erasure.salt, id) }));
  const owners = sql`(SELECT c.*, ${eventKey} AS row_id FROM ${claims} AS c WHERE is_own)`;
  const columns = Object.fromEntries(["source", "request_id", "target_id", "reach"].map((name) => [name, word(name)]));
  return sql`
    SELECT DISTINCT ${decision("erased_id", runId, { ...columns, salted_hash: sql`key_hash`, kept_out_until: sql`NULLIF(kept_until, ${FOREVER})` })}
    FROM ${subquery(findMentions(erasure, cellsIn(events, cells), owners))} AS mentions`;
}

/** The batch with its forgotten rows marked and stand-ins for its erased ids. It adds `is_scrubbed` and `old_edge_key`. */
export function scrubbedRows(
  { salt }: Erasure,
  rows: Sql,
  claims: Sql,
  ids: Sql,
  policy: Pick<Policy, "priority">,
): Sql {
  const joins = IDS.map(
    (id) => sql`
      LEFT JOIN (
        SELECT salted_hash AS ${word(`${id}_hash`)}, MAX(COALESCE(kept_out_until, ${FOREVER})) AS ${word(`${id}_until`)} FROM ${ids} AS i GROUP BY salted_hash
      ) AS erased_${word(id)} ON ${word(`${id}_hash`)} = ${keyHash(salt, id)}`,
  );
  const rank = rankOf(policy);
  const isErased = (id: string): Sql => sql`COALESCE(${rowMoment} <= ${word(`${id}_until`)}, FALSE)`;
  const disguised = (id: string): Sql =>
    sql`CASE WHEN ${isErased(id)} THEN ${standIn(salt, word(id))} ELSE ${word(id)} END`;
  const cells = {
    event_id: disguised("event_id"),
    edge_id: disguised("edge_id"),
    problem: sql`CASE WHEN forgotten_id IS NULL THEN problem ELSE 'forgotten' END`,
    arrives: sql`arrives AND forgotten_id IS NULL`,
    lost_rank: sql`CASE WHEN bereft_edge IS NULL OR lost_rank < bereft_rank THEN lost_rank ELSE bereft_rank END`,
    is_disowned: sql`CASE WHEN shared_edge IS NULL THEN is_disowned ELSE TRUE END`,
  };
  const marked = sql`
    SELECT
      ${columnsWith(BATCH_COLUMNS, cells)}, edge_key AS old_edge_key, ${isErased("edge_id")} AS is_renamed,
      forgotten_id IS NOT NULL OR bereft_edge IS NOT NULL OR ${anyOf(IDS.map(isErased))} AS is_scrubbed
    FROM ${rows} AS r
    ${joinForgotten(claims)}
    LEFT JOIN (
      SELECT source AS bereft_source, edge_id AS bereft_edge, entity_type AS bereft_entity, MIN(${rank}) AS bereft_rank
      FROM ${claims} AS c
      WHERE is_forgotten AND COALESCE(unlinked, 'split') = 'split'
      GROUP BY ${link}
    ) AS bereft ON bereft_source = r.source AND bereft_edge = r.edge_id AND bereft_entity = r.entity_type
    LEFT JOIN (
      SELECT DISTINCT source AS shared_source, edge_id AS shared_edge, spelling_id AS shared_id
      FROM (
        SELECT c.*, MIN(CASE WHEN is_forgotten THEN ${rank} END) OVER (PARTITION BY ${link}, request_id) AS best_lost FROM ${claims} AS c
      ) AS ranked
      WHERE reach = 'shared' AND best_lost <= ${rank}
    ) AS shared ON shared_source = r.source AND shared_edge = r.edge_id AND shared_id = r.spelling_id
    ${lines(joins)}`;
  return sql`
    SELECT ${columnsWith(BATCH_COLUMNS, { edge_key: sql`CASE WHEN is_renamed THEN ${edgeKey} ELSE edge_key END` })}, old_edge_key, is_scrubbed
    FROM ${subquery(marked)} AS marked`;
}
