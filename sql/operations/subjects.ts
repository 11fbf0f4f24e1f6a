import { ADDRESS, isAddress } from "../clean/addresses.js";
import type { Sql } from "../fragment.js";
import { sameColumns, sql, subquery, text, unionAll, words } from "../fragment.js";
import { matches } from "../functions.js";
import { hashesOf } from "../read/hashes.js";
import { firstPer, where } from "../relations.js";
import { membersOf } from "../resolve/scope.js";
import type { SettingsByType } from "../settings.js";
import { decided, isKind } from "../store/decisions.js";
import type { Tables } from "../store/overlay.js";
import { having } from "../store/rows.js";
import { IDENTIFIER, REFUSED, SPELLINGS, TYPE_AND_VALUE } from "../store/tables.js";
import { type Breadth, isPersonal, targetId } from "./requests.js";

// From the requests of a forget, to every identifier that it is about.

/**
 * The weaker end of each refused pair that one of `members` is in, in any entity type, with that member's request. Her own address or account
 * is not shared just because it strayed into a stranger's row.
 */
function sharedWith(members: Sql, accountType: string, tables: Tables): Sql {
  const refused = tables.read(REFUSED);
  return sql`
    SELECT DISTINCT m.request_id, w.identifier_type, w.identifier_value
    FROM ${members} AS m
    JOIN ${having(tables, SPELLINGS, members)} AS s ON ${sameColumns("s", "m", TYPE_AND_VALUE)}
    JOIN (
      SELECT strong_id AS end_id, weak_id FROM ${refused} AS p UNION ALL SELECT weak_id, weak_id FROM ${refused} AS p
    ) AS p ON p.end_id = s.identifier_id
    JOIN ${tables.read(SPELLINGS)} AS w ON w.identifier_id = p.weak_id
    LEFT JOIN ${where(members, isPersonal(accountType))} AS own ON own.request_id = m.request_id AND ${sameColumns("own", "w", TYPE_AND_VALUE)}
    WHERE own.request_id IS NULL`;
}

/**
 * The identifiers that get a decision, each with its `kind` and `reach`: those that are named, and the rest of their
 * entities, with the `former` ones. One that is quarantined or shared stays even under `--whole-entity`, since strangers' rows carry it too.
 */
export function subjectsOf(
  requests: Sql,
  entities: Sql,
  { wholeEntity, accountType }: Breadth,
  tables: Tables,
  former: Sql | undefined,
): Sql {
  const subject = ["request_id", "identifier_type", "identifier_value"];
  const isKept = wholeEntity ? sql`q.kind IS NOT NULL` : sql`TRUE`;
  const others = sql`
    SELECT 1 AS precedence, ${words(subject)}, 'owner' AS kind, 'shared' AS reach FROM ${subquery(sharedWith(sql`members`, accountType, tables))} AS shared
    UNION ALL
    SELECT
      2, m.request_id, m.identifier_type, m.identifier_value, CASE WHEN ${isKept} THEN 'owner' ELSE 'forget' END,
      ${wholeEntity ? sql`CASE WHEN ${isKept} THEN 'shared' ELSE 'member' END` : text("value")}
    FROM members AS m
    LEFT JOIN ${decided(tables, "quarantine")} AS q ON ${sameColumns("q", "m", IDENTIFIER)}`;
  const all = sql`
    (
      SELECT 0 AS precedence, ${words(subject)}, 'forget' AS kind, reach FROM ${requests} WHERE NOT is_skipped
      UNION ALL
      ${unionAll([others, ...(former ? [sql`SELECT 3, ${words(subject)}, ${wholeEntity ? sql`'forget', 'member'` : sql`'owner', 'value'`} FROM ${former}`] : [])])}
    )`;
  return sql`
    WITH members AS ${subquery(membersOf(tables, entities, sql`, e.request_id`))}
    SELECT DISTINCT ${words(subject)}, kind, reach, ${targetId} AS target_id, precedence = 3 AS is_former
    FROM ${firstPer(all, { per: words(subject), order: sql`precedence`, ties: true })} AS subjects`;
}

/** What the requests name, and the rest of their entities. */
export const seedsOf = (requests: Sql, entities: Sql, tables: Tables): Sql => sql`
  SELECT request_id, identifier_type, identifier_value FROM ${requests} WHERE NOT is_skipped
  UNION ALL
  SELECT request_id, identifier_type, identifier_value FROM ${subquery(membersOf(tables, entities, sql`, e.request_id`))} AS m`;

export const targetsIn = (subjects: Sql): Sql => where(subjects, isKind("forget"));

/** Addresses that the pattern for them would not find within a text, such as those in Chinese. */
export const oddAddresses = (subjects: Sql): Sql =>
  where(
    targetsIn(subjects),
    sql`${isAddress(sql`identifier_value`)} AND NOT ${matches(sql`identifier_value`, ADDRESS)}`,
  );

/** The `subjects`, where a forgotten address takes its hashes with it: those of each stored spelling too. */
export function withHashedSubjects(subjects: Sql, types: SettingsByType, tables: Tables): Sql {
  const kept = ["request_id", "kind", "reach", "target_id", "is_former"];
  const addresses = where(targetsIn(sql`subjects`), isAddress(sql`identifier_value`));
  const spelt = sql`
    SELECT ${words(kept)}, identifier_value AS raw_value FROM ${addresses} AS a
    UNION ALL
    SELECT ${words(kept)}, s.raw_value
    FROM ${addresses} AS a
    JOIN ${tables.read(SPELLINGS, sql`raw_value IS NOT NULL`)} AS s ON s.identifier_value = a.identifier_value`;
  const columns = words([...kept, "identifier_type", "identifier_value"]);
  return sql`
    WITH subjects AS (SELECT * FROM ${subjects} AS s),
    spelt AS ${subquery(spelt)},
    hashes AS ${subquery(hashesOf(() => sql`spelt`, kept, types))}
    SELECT ${columns} FROM subjects WHERE identifier_value NOT IN (SELECT hash_value FROM hashes)
    UNION ALL
    SELECT ${words(kept)}, hash_type, hash_value FROM hashes`;
}
