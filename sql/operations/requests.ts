import { ADDRESS, BARE_VALUE, isAddress } from "../clean/addresses.js";
import { addressHash, identifierHash, keyHash, SPELT } from "../clean/erasure.js";
import { normalize, problemOf } from "../clean/normalize.js";
import type { Attribution } from "../derive/sign-ins.js";
import type { Sql, Statement } from "../fragment.js";
import { anyOf, boolean, cast, integer, sameColumns, sql, subquery, text, unionAll, word, words } from "../fragment.js";
import { lower, matches, md5, now } from "../functions.js";
import { hashesOf } from "../read/hashes.js";
import { columnsWith, distinctOf, firstPer, isIn, where } from "../relations.js";
import { membersOf } from "../resolve/scope.js";
import type { SettingsByType } from "../settings.js";
import { decided, decision, isKind } from "../store/decisions.js";
import type { FactLayout } from "../store/facts.js";
import { matchColumn, storeOf } from "../store/facts.js";
import { columnsOf, tableOf } from "../store/literals.js";
import { STORED, Tables } from "../store/overlay.js";
import { having, isType } from "../store/rows.js";
import { DECISIONS, IDENTIFIER, MAPPING, REFUSED, SPELLINGS, TYPE_AND_VALUE } from "../store/tables.js";
import { selectValues } from "../values.js";
import { signedInRecords } from "./signed-in.js";

// From the identifiers that a forget names, to all that it is about. These scratch tables hold plain values.

/** The requests in order, cleaned, as `request_no`, the identifier, `raw_value` and `problem`. */
export function namedIdentifiers(
  requests: readonly (readonly [type: string, value: string])[],
  types: SettingsByType,
): Sql {
  const slot = { type: sql`identifier_type`, raw: sql`raw_value`, as: "identifier_value" };
  return sql`
    SELECT list_position AS request_no, ${words(SPELT)}, ${problemOf(slot)} AS problem
    FROM (
      ${normalize(selectValues(["identifier_type", "raw_value"], requests), types, [slot])}
    ) AS cleaned`;
}

/** Every later row with such a placeholder would be taken for the person's. */
export const findEmptyRequest = (named: Sql): Statement => ({
  name: "check requests",
  sql: sql`SELECT MIN(request_no) AS request_no FROM ${named} WHERE problem = 'placeholder'`,
});

/**
 * The mapping rows of the entity that each request names, with its `request_no`. An address that is unknown under its own
 * type may be known under another. One that a person shares with their company names the person.
 */
export function namedEntities(named: Sql): Sql {
  const holding = (rank: number, filter: Sql, on: Sql): Sql => sql`
    SELECT n.request_no, m.entity_id, m.entity_key, ${integer(rank)} + CASE m.entity_type WHEN 'person' THEN 0 ELSE 1 END AS preference
    FROM ${named} AS n
    JOIN ${STORED.read(MAPPING, filter)} AS m ON ${on}`;
  const holdings = unionAll([
    holding(
      0,
      sql`TRUE`,
      sql`m.identifier_value = n.identifier_value AND ${lower(sql`m.identifier_type`)} = ${lower(sql`n.identifier_type`)}`,
    ),
    holding(
      2,
      isAddress(sql`identifier_value`),
      sql`${lower(sql`m.identifier_value`)} = ${lower(sql`n.identifier_value`)}`,
    ),
  ]);
  const best = firstPer(subquery(holdings), { per: sql`request_no`, order: sql`preference`, ties: true });
  return sql`SELECT DISTINCT request_no, entity_id, entity_key FROM ${best} AS best`;
}

/** An address is one target under every type. */
const targetId = md5(
  sql`request_id || CASE WHEN ${isAddress(sql`identifier_value`)} THEN ${lower(sql`identifier_value`)} ELSE ${lower(sql`identifier_type`)} || ':' || identifier_value END`,
);

export interface Breadth {
  readonly wholeEntity: boolean;
  /** Leave out the entities that may be two people. */
  readonly skipShared: boolean;
  /** An entity with several values of this type may be. */
  readonly accountType: string;
}

/** Adds `request_id`, `target_id`, `reach`, `is_shared` and `is_skipped`. Requests about one entity share an id. */
export function judgeRequests(
  named: Sql,
  entities: Sql,
  { wholeEntity, skipShared, accountType }: Breadth,
  runId: number,
): Sql {
  const accounts = sql`
    SELECT entity_id, COUNT(*) AS accounts
    FROM ${STORED.read(MAPPING, sql`${isType(accountType)} AND ${isIn("entity_key", entities)}`)} AS m
    GROUP BY entity_id`;
  return sql`
    SELECT
      judged.*, ${targetId} AS target_id, is_shared AND ${boolean(wholeEntity && skipShared)} AS is_skipped,
      ${wholeEntity ? text("whole") : sql`CASE WHEN ${isPersonal(accountType)} AND NOT is_shared THEN 'traits' ELSE 'value' END`} AS reach
    FROM (
      SELECT
        n.*, e.entity_id, COALESCE(e.accounts > 1, FALSE) AS is_shared,
        ${md5(sql`${text(`${runId} `)} || COALESCE(e.entity_id, ${cast(sql`n.request_no`, "text")})`)} AS request_id
      FROM ${named} AS n
      LEFT JOIN (
        SELECT request_no, MIN(h.entity_id) AS entity_id, MAX(accounts) AS accounts
        FROM ${entities} AS h
        LEFT JOIN ${subquery(accounts)} AS a ON a.entity_id = h.entity_id
        GROUP BY request_no
      ) AS e ON e.request_no = n.request_no
    ) AS judged`;
}

/** The entities of the requests that go ahead, each with its `request_id`. */
export const requestedEntities = (requests: Sql, entities: Sql): Sql => sql`
  (
    SELECT DISTINCT r.request_id, e.entity_id, e.entity_key
    FROM ${requests} AS r
    JOIN ${entities} AS e ON e.request_no = r.request_no
    WHERE NOT r.is_skipped
  )`;

const isPersonal = (accountType: string): Sql => sql`(${isAddress(sql`identifier_value`)} OR ${isType(accountType)})`;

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

interface Deciding {
  readonly salt: string;
  readonly runId: number;
  readonly cleaning: Sql;
  readonly facts: readonly FactLayout[];
  readonly wholeEntity: boolean;
  /** Only where there are `oddAddresses`: every stored `cell`. */
  readonly cells: Sql | undefined;
  /** Only where whole entities go, and some identifier is shared. */
  readonly attribution: Attribution | undefined;
}

/** The hashes that a forget leaves, but for the ids that it finds in rows. */
export function forgetDecisions(subjects: Sql, entities: Sql, deciding: Deciding): Sql {
  const { salt, runId, cleaning, facts, wholeEntity, cells, attribution } = deciding;
  // A former identifier may have been a typo for a stranger's, so what it does from now on is let in.
  const kept_out_until = sql`CASE WHEN is_former THEN ${now} END`;
  const claim = { request_id: sql`request_id`, target_id: sql`target_id`, reach: sql`reach`, kept_out_until };
  const ofIdentifiers = (["forget", "owner"] as const).map((kind) => {
    const salted_hash = identifierHash(salt, sql`identifier_type`, sql`identifier_value`);
    const subject = decision(kind, runId, { ...claim, identifier_type: sql`identifier_type`, cleaning, salted_hash });
    return sql`SELECT ${subject} FROM ${where(subjects, isKind(kind))} AS s`;
  });
  const ofText = (rows: Sql, written: Sql): Sql =>
    sql`SELECT DISTINCT ${decision("erased_text", runId, { ...claim, salted_hash: addressHash({ salt }, written) })} FROM ${rows} AS s`;
  const holdingOdd = (all: Sql): Sql => sql`
    (
      SELECT s.*, cell
      FROM ${where(all, sql`${isAddress(sql`cell`)} AND NOT ${matches(sql`cell`, BARE_VALUE)}`)} AS c
      CROSS JOIN ${oddAddresses(subjects)} AS s
      WHERE REPLACE(${lower(sql`cell`)}, ${lower(sql`identifier_value`)}, '') <> ${lower(sql`cell`)}
    )`;
  // A row that has only the person's identifiers will be known by those.
  const ofFacts = facts
    .filter(({ match }) => match.length > 0)
    .map((layout) => {
      const source = text(layout.name);
      const isForeign = layout.match.map(
        (_, index) =>
          sql`${word(matchColumn(index))} NOT IN (SELECT identifier_value FROM ${subjects} WHERE reach <> 'shared')`,
      );
      const pin = { source, request_id: sql`request_id`, reach: text(wholeEntity ? "whole" : "value") };
      return sql`
        SELECT DISTINCT ${decision("own_fact", runId, { ...pin, salted_hash: keyHash(salt, "record_key", source) })}
        FROM ${tableOf(storeOf(layout).table)} AS f
        JOIN ${entities} AS e ON e.entity_id = f.entity_id
        WHERE ${anyOf(isForeign)}`;
    });
  return unionAll([
    ...ofIdentifiers,
    ofText(where(targetsIn(subjects), isAddress(sql`identifier_value`)), sql`identifier_value`),
    ...(cells ? [ofText(holdingOdd(cells), sql`cell`)] : []),
    ...ofFacts,
    ...(attribution
      ? [sql`SELECT * FROM ${subquery(signedInRecords(entities, attribution, salt, runId))} AS pins`]
      : []),
  ]);
}

/** The decisions to store. A request that is repeated adds nothing, so that a growing list can be sent every day. */
export function newDecisions(decisions: Sql, allowReturn: boolean): Sql {
  const lasting = distinctOf(STORED.read(DECISIONS, sql`kept_out_until IS NULL`), ["salted_hash", "reach"]);
  return sql`
    SELECT ${columnsWith(columnsOf(DECISIONS), allowReturn ? { kept_out_until: now } : {})}
    FROM ${decisions} AS decided
    WHERE request_id IN (
      SELECT d.request_id
      FROM ${decisions} AS d
      LEFT JOIN ${lasting} AS earlier ON ${sameColumns("earlier", "d", ["salted_hash", "reach"])}
      WHERE earlier.salted_hash IS NULL
    )`;
}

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
