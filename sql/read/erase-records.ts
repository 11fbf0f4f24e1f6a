import { ERASED } from "../clean/addresses.js";
import type { Erasure } from "../clean/erasure.js";
import { CLAIM, claimsByHash, claimsOn, inForce, keyHash, SPELT, standIn } from "../clean/erasure.js";
import type { Findings } from "../clean/mentions.js";
import {
  ANYONE,
  cellsIn,
  findMentions,
  isMentioned,
  joinMentions,
  numberedVersions,
  replacementAt,
} from "../clean/mentions.js";
import type { Sql } from "../fragment.js";
import { list, nothing, nullOf, sql, subquery, text, unionAll, word, words } from "../fragment.js";
import { FOREVER } from "../functions.js";
import { columnsWith } from "../relations.js";
import { RECORD_STORE } from "./record-store.js";

const NAMED = ["row_id", "source", "moment", ...SPELT];
export const isPinnable = sql`kind IN ('trait', 'relationship')`;

const CLAIMED = words(["row_id", "source", "identifier_value", "raw_value", ...CLAIM, "is_lost"]);

/**
 * The claims that make a record someone's own. It `is_lost` where it tells of a lost link, of a forgotten identifier or of
 * an event with nobody left in it. `links` are the claims on the identifier rows that came with the records.
 */
export function recordClaims(erasure: Erasure, records: Sql, links: Sql | undefined): Sql {
  const ends = ["", "other_"].map((prefix) => (name: string) => word(prefix + name));
  const named = ends.map(
    (end) => sql`
      SELECT
        row_id, source, moment, ${end("identifier_type")} AS identifier_type, ${end("identifier_value")} AS identifier_value,
        ${end("identifier_value")} AS raw_value
      FROM numbered
      WHERE ${end("identifier_value")} IS NOT NULL`,
  );
  const through = (on: Sql, isLost: Sql): Sql => sql`
    SELECT x.row_id, x.source, c.identifier_value, c.raw_value, ${words(CLAIM)}, ${isLost}
    FROM numbered AS x
    JOIN ${links ?? nothing} AS c ON c.source = x.source AND ${on}
    WHERE c.is_own`;
  const versionHashes = sql`
    SELECT row_id, source, ${keyHash(erasure.salt, "payload_hash")} AS salted_hash FROM numbered WHERE ${isPinnable}`;
  const linked = [
    ...ends.map((end) =>
      through(sql`c.edge_id = x.${end("edge_id")} AND c.entity_type = x.${end("entity_type")}`, sql`is_lost`),
    ),
    through(sql`c.event_id = x.event_id AND (x.kind = 'event' OR is_event_empty)`, sql`is_event_empty`),
  ];
  return sql`
    WITH numbered AS ${numberedVersions(records)}
    ${unionAll([
      sql`
        SELECT ${CLAIMED}
        FROM (SELECT c.*, is_forgotten AS is_lost FROM ${subquery(claimsOn(erasure, subquery(unionAll(named)), NAMED))} AS c) AS claimed
        WHERE ${inForce}`,
      sql`
        SELECT row_id, source, ${list([nullOf("text"), nullOf("text"), ANYONE, nullOf("text"), nullOf("text"), FOREVER])}, FALSE, FALSE
        FROM numbered
        WHERE kind = 'rejected'`,
      sql`
        SELECT row_id, source, ${list([nullOf("text"), nullOf("text")])}, ${words(CLAIM)}, TRUE
        FROM ${subquery(claimsByHash(erasure, versionHashes, ["row_id", "source"]))} AS c`,
      ...(links ? linked : []),
    ])}`;
}

/** The columns of a record that can hold a forgotten value as text. */
export const RECORD_TEXTS = ["event_id", "name", "content"] as const;

export function recordMentions(erasure: Erasure, records: Sql, claims: Sql): Sql {
  const cells = RECORD_TEXTS.map((name) => ({
    text: word(name),
    ...(name === "event_id" && { keyHash: keyHash(erasure.salt, name) }),
  }));
  return findMentions(erasure, cellsIn(numberedVersions(records), cells), claims);
}

/** The records' `columns` as they may be kept, and `is_scrubbed`. A lost one stays as a blank, so that it still replaces. */
export function scrubbedRecords(
  { salt }: Erasure,
  records: Sql,
  columns: readonly string[],
  { claims, mentions }: Findings,
): Sql {
  const replaced = (name: (typeof RECORD_TEXTS)[number], by: (replacement: Sql) => Sql): Sql => {
    const place = RECORD_TEXTS.indexOf(name);
    return sql`CASE WHEN ${isMentioned(place)} THEN ${by(replacementAt(place))} ELSE ${word(name)} END`;
  };
  const texts: Readonly<Record<string, Sql>> = {
    event_id: replaced("event_id", () => standIn(salt, sql`event_id`)),
    name: replaced("name", (replacement) => sql`COALESCE(${replacement}, ${text(ERASED)})`),
    content: replaced("content", (replacement) => sql`COALESCE(${replacement}, '')`),
  };
  const said = RECORD_STORE.carried.filter((name) => name !== "source");
  const cells = {
    ...Object.fromEntries(
      said.map((name) => [name, sql`CASE WHEN lost_row IS NULL THEN ${texts[name] ?? word(name)} END`]),
    ),
    kind: sql`CASE WHEN lost_row IS NULL THEN kind ELSE 'erased' END`,
  };
  return sql`
    SELECT ${columnsWith(columns, cells)}, lost_row IS NOT NULL OR mentioning_row IS NOT NULL AS is_scrubbed
    FROM ${numberedVersions(records)} AS x
    LEFT JOIN (SELECT DISTINCT row_id AS lost_row FROM ${claims} AS c WHERE is_lost) AS lost ON lost_row = row_id
    ${joinMentions(mentions, RECORD_TEXTS.length)}`;
}
