import type { Erasure } from "../clean/erasure.js";
import { claimsOn, identifierHash, lensHash, underLenses } from "../clean/erasure.js";
import { cleanedRaw, withTidied } from "../clean/normalize.js";
import type { Sql, Statement } from "../fragment.js";
import { anyOf, list, sameColumns, sql, subquery, text, unionAll, word } from "../fragment.js";
import { lower } from "../functions.js";
import type { WideForm } from "../read/form.js";
import { eventIdOf } from "../read/wide.js";
import type { Feed } from "../read/window.js";
import { sourceRows } from "../read/window.js";
import { distinctOf, firstPer, isIn, where } from "../relations.js";
import type { Cleaning, SettingsByType } from "../settings.js";
import { settingsOf } from "../settings.js";
import type { End } from "../store/decisions.js";
import { amended, decided, ENDS, namingAt } from "../store/decisions.js";
import { columnsOf, tableOf } from "../store/literals.js";
import { Tables } from "../store/overlay.js";
import { isType } from "../store/rows.js";
import { DECISIONS, SPELLINGS } from "../store/tables.js";

// Decisions through a full refresh, which may clean values differently, and give types and events other names.

/** What the decisions about identifiers and events depend on. */
export const listDecided = (tables: Tables): Statement => ({
  name: "list decisions to carry",
  sql: sql`
    SELECT kind, decided_end, ${lower(sql`identifier_type`)} AS decided_type, cleaning, source, MIN(run_id) AS first_run_id, COALESCE(MIN(CASE WHEN SUBSTR(event_id, 1, 4) = 'evt_' THEN event_id END), MIN(event_id)) AS one_event_id
    FROM (
      SELECT kind, identifier_type, cleaning, source, run_id, event_id, '' AS decided_end
      FROM ${tables.read(DECISIONS, sql`kind IN ('forget', 'owner', 'split', 'split_event', 'merge', 'apart')`)} AS d
      UNION ALL
      SELECT kind, end_type, end_cleaning, source, run_id, event_id, 'other_' FROM ${namingAt(tables, "other_")} AS d
    ) AS ends
    GROUP BY kind, decided_end, decided_type, cleaning, source
    ORDER BY first_run_id, kind, decided_type, source`,
});

export const listArrivingTypes = (rawRows: Sql): Statement => ({
  name: "list arriving types",
  sql: sql`SELECT DISTINCT identifier_type FROM ${rawRows} AS raw_rows WHERE identifier_type <> ''`,
});

const isAmong = (type: Sql, types: readonly string[]): Sql =>
  anyOf(types.map((name) => sql`${lower(type)} = ${text(name)}`));

/** Each of the `former` types, with each other type that most of its stored values are new to. */
export const findRenames = (spellings: Sql, former: readonly string[]): Statement => ({
  name: "find renamed types",
  sql: sql`
    WITH former AS (
      SELECT ${lower(sql`identifier_type`)} AS old_type, COALESCE(raw_value, identifier_value) AS old_value, COUNT(*) OVER (PARTITION BY ${lower(sql`identifier_type`)}) AS total
      FROM ${tableOf(SPELLINGS)}
      WHERE ${isAmong(sql`identifier_type`, former)}
    )
    SELECT old_type, s.identifier_type AS new_type
    FROM former
    JOIN ${distinctOf(spellings, ["identifier_type", "raw_value"])} AS s ON s.raw_value = old_value
    LEFT JOIN ${tableOf(SPELLINGS)} AS k ON k.identifier_type = s.identifier_type AND COALESCE(k.raw_value, k.identifier_value) = old_value
    WHERE ${lower(sql`s.identifier_type`)} <> old_type AND k.spelling_id IS NULL
    GROUP BY old_type, s.identifier_type
    HAVING 2 * COUNT(*) > MAX(total)`,
});

/** A type that decisions name, in lower case, and the name that its identifiers now have. */
export type Rename = readonly [from: string, to: string];

const renameTable = (renames: readonly Rename[]): Sql =>
  subquery(unionAll(renames.map(([from, to]) => sql`SELECT ${text(from)} AS old_type, ${text(to)} AS new_type`)));

const hashedDecisions = (tables: Tables): Sql => tables.read(DECISIONS, sql`kind IN ('forget', 'owner')`);

/** Those of some amended forgets that are not stored yet. The old ones stay, since the old spelling may come back. */
function unlessStored(tables: Tables, copies: Sql): Sql {
  const same = ["salted_hash", "identifier_type", "request_id", "cleaning"];
  return sql`
    SELECT c.*
    FROM ${subquery(copies)} AS c
    LEFT JOIN ${hashedDecisions(tables)} AS d ON ${sameColumns("d", "c", same)}
    WHERE d.kind IS NULL`;
}

export function renamedForgets(tables: Tables, renames: readonly Rename[]): Sql {
  const paired = sql`(SELECT d.*, new_type FROM ${hashedDecisions(tables)} AS d JOIN ${renameTable(renames)} AS n ON old_type = ${lower(sql`d.identifier_type`)})`;
  const cells = { identifier_type: sql`new_type`, hashed_type: sql`COALESCE(hashed_type, identifier_type)` };
  return unlessStored(tables, amended(paired, cells));
}

/** A hash under today's cleaning of each spelling that an earlier cleaning finds forgotten, so that its variants are too. */
export function rehashedForgets(erasure: Erasure, tables: Tables, spellings: Sql, cleaning: Sql): Sql {
  const seen = underLenses(erasure, spellings, undefined, sql`${lower(sql`identifier_type`)} = lens_type`);
  const paired = sql`
    (
      SELECT d.*, new_value
      FROM ${hashedDecisions(tables)} AS d
      JOIN (SELECT lens_type, ${lensHash(erasure)} AS old_hash, identifier_value AS new_value FROM ${seen} AS seen WHERE identifier_value <> lens_value) AS s
        ON old_hash = d.salted_hash AND lens_type = ${lower(sql`d.identifier_type`)}
    )`;
  const salted_hash = identifierHash(erasure.salt, sql`COALESCE(hashed_type, identifier_type)`, sql`new_value`);
  return unlessStored(tables, amended(paired, { salted_hash, cleaning }));
}

/** Identifiers that decisions named under one type and cleaning, and the types that they now have. */
export interface NamedLens {
  readonly type: string;
  readonly cleaning: Cleaning;
  readonly becomes: readonly string[];
}

/** Each such decision with every `new_type` and `new_value` that its spellings now have. With none left, its value is cleaned. */
export function recleaned(
  tables: Tables,
  end: End,
  spellings: Sql,
  lenses: readonly NamedLens[],
  types: SettingsByType,
): Sql {
  const kept = list(columnsOf(DECISIONS).map((name) => sql`d.${word(name)}`));
  const selects = lenses.flatMap(({ type, cleaning, becomes }) => {
    const decisions = where(
      namingAt(tables, end),
      sql`${lower(sql`end_type`)} = ${text(type)} AND end_cleaning = ${text(JSON.stringify(cleaning))}`,
    );
    return becomes.flatMap((now) => {
      const written = withTidied(where(spellings, isType(now.toLowerCase())));
      const unspelt = withTidied(sql`(SELECT d.*, end_value AS raw_value FROM ${decisions} AS d)`);
      return [
        sql`
          SELECT ${kept}, s.identifier_type AS new_type, s.identifier_value AS new_value, 1 AS preference
          FROM ${decisions} AS d
          JOIN ${written} AS s ON ${cleanedRaw(cleaning)} = d.end_value`,
        sql`SELECT ${kept}, ${now.toLowerCase() === type ? sql`end_type` : text(now)}, ${cleanedRaw(settingsOf(types, now))}, 2 FROM ${unspelt} AS d`,
      ];
    });
  });
  const best = firstPer(subquery(unionAll(selects)), { per: sql`decision_id`, order: sql`preference`, ties: true });
  return sql`SELECT * FROM ${best} AS best`;
}

/** Of a decision that keeps two apart, which have become one identifier. */
export const hasCollapsed = sql`kind = 'apart' AND identifier_type = other_identifier_type AND identifier_value = other_identifier_value`;

/** The first decision about one of the `vanished` types whose value now arrives under one of the `novel` ones. */
export function findStray(
  erasure: Erasure | undefined,
  tables: Tables,
  spellings: Sql,
  vanished: readonly string[],
  novel: readonly string[],
): Statement {
  const arriving = where(spellings, isAmong(sql`identifier_type`, novel));
  const stray = (decisions: Sql, type: Sql, seen: Sql, on: Sql): Sql => sql`
    SELECT d.kind, d.run_id, d.${type} AS old_type, s.identifier_type AS new_type
    FROM ${where(decisions, isAmong(type, vanished))} AS d
    JOIN ${seen} AS s ON ${on}`;
  const hashed = (known: Erasure): Sql => {
    const unclaimed = where(
      arriving,
      sql`NOT ${isIn("raw_value", subquery(claimsOn(known, arriving, ["raw_value"])))}`,
    );
    return sql`(SELECT identifier_type, ${lensHash(known)} AS old_hash FROM ${underLenses(known, unclaimed)} AS seen)`;
  };
  const found = unionAll([
    ...ENDS.map((end) => stray(namingAt(tables, end), sql`end_type`, arriving, sql`s.identifier_value = d.end_value`)),
    ...(erasure
      ? [stray(decided(tables, "forget"), sql`identifier_type`, hashed(erasure), sql`old_hash = d.salted_hash`)]
      : []),
  ]);
  return {
    name: "look for decisions that would lapse",
    sql: sql`SELECT * FROM ${subquery(found)} AS found ORDER BY run_id, new_type LIMIT 1`,
  };
}

/** The events of a source under their ids by two forms of it, as `renamedSplits` takes them. */
export const movedEvents = (source: string, feed: Feed, before: WideForm, after: WideForm): Sql => sql`
  SELECT ${text(source)} AS source, ${eventIdOf(feed, before)} AS old_id, ${text(feed.source)} AS new_source, ${eventIdOf(feed, after)} AS new_id
  ${sourceRows(feed)}`;

/** The same, where only the source's name has changed. */
export const eventsOfRenamed = (tables: Tables, source: string, newSource: string): Sql => sql`
  SELECT source, event_id AS old_id, ${text(newSource)} AS new_source, event_id AS new_id
  FROM ${where(decided(tables, "split_event"), sql`source = ${text(source)}`)} AS d`;
