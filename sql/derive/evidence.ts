import type { Sql } from "../fragment.js";
import { list, sameByKey, sameColumns, sql, subquery, text, unionAll, word } from "../fragment.js";
import { key } from "../functions.js";
import { distinctOf, isIn, where, withSteps } from "../relations.js";
import { mayRefuse } from "../settings.js";
import { ENDS } from "../store/decisions.js";
import { columnsOf } from "../store/literals.js";
import { Tables } from "../store/overlay.js";
import { having, isStanding, rowKey } from "../store/rows.js";
import { IDENTIFIER, MAPPING, RECORDS, REFUSED, ROWS, SPELLINGS } from "../store/tables.js";
import type { Attribution } from "./sign-ins.js";

// The part of the stored tables that bears on a few entities. Each step probes history by a narrow key.

const SPELT = ["identifier_id", ...IDENTIFIER, "raw_value", "identifier_key"];

/** The `spelling_id`s of the `entities`' identifiers, and of the shared ones that have refused them. */
export function spellingsOfEntities(entities: Sql, { tables, policy }: Attribution): Sql {
  const members = sql`(SELECT m.* FROM ${tables.read(MAPPING)} AS m JOIN ${entities} AS e ON ${sameByKey("e", "m", "entity_key", ["entity_id"])})`;
  const own = sql`SELECT spelling_id, identifier_id FROM ${having(tables, SPELLINGS, members)} AS s`;
  if (!mayRefuse(policy)) return own;
  const shared = sql`SELECT weak_id FROM ${tables.read(REFUSED, sql`strong_id IN (SELECT identifier_id FROM own_spellings)`)} AS p`;
  return withSteps(
    [["own_spellings", own]],
    sql`
      SELECT * FROM own_spellings
      UNION ALL
      SELECT spelling_id, identifier_id FROM ${tables.read(SPELLINGS, sql`identifier_id IN (${shared})`)} AS s`,
  );
}

/** The rows that carry some spellings. Under limits, whose a row is depends on the rest of its link. */
export function rowsAround(spellings: Sql, { tables, policy }: Attribution): Sql {
  const carrying = tables.read(ROWS, sql`${isStanding} AND ${isIn("spelling_id", spellings)}`);
  return mayRefuse(policy) ? tables.read(ROWS, sql`${isStanding} AND ${isIn("edge_key", carrying)}`) : carrying;
}

/** Gives stored rows their spelling's columns, and their identifier's `entity_id`. */
export const withIdentifiers = (rows: Sql, tables: Tables): Sql => sql`
  WITH near_rows AS (SELECT * FROM ${rows} AS r),
  near_spellings AS (SELECT * FROM ${tables.read(SPELLINGS, isIn("spelling_id", sql`near_rows`))} AS s)
  SELECT r.*, ${list(SPELT.map((name) => sql`s.${word(name)}`))}, m.entity_id, m.entity_key
  FROM near_rows AS r
  JOIN near_spellings AS s ON s.spelling_id = r.spelling_id
  LEFT JOIN ${tables.read(MAPPING, isIn("identifier_key", sql`near_spellings`))} AS m ON ${sameColumns("m", "s", IDENTIFIER)}`;

/** Every `aboutKey` that could name one of some rows `withIdentifiers`. */
const keysOf = (rows: Sql): Sql =>
  unionAll(
    [rowKey(sql`source`, sql`edge_id`), sql`identifier_key`, rowKey(sql`source`, sql`COALESCE(event_id, edge_id)`)].map(
      (one) => sql`SELECT ${one} FROM ${rows} AS r`,
    ),
  );

export const recordsAbout = (rows: Sql, { tables }: Attribution, kind: string, end: "" | "other_" = ""): Sql =>
  tables.read(RECORDS, sql`${word(`${end}about_key`)} IN (${keysOf(rows)}) AND kind = ${text(kind)}`);

/** The same rules, over only some rows `withIdentifiers`, and some records that have been through `currentRecords`. */
export function narrowed(attribution: Attribution, rows: Sql, records: Sql | undefined): Attribution {
  const tables = attribution.tables
    .only(ROWS, rows)
    .only(SPELLINGS, distinctOf(rows, columnsOf(SPELLINGS)))
    .only(MAPPING, distinctOf(where(rows, sql`entity_id IS NOT NULL`), columnsOf(MAPPING)))
    .with({ table: RECORDS, remove: "all", add: records && { rows: records } });
  return { ...attribution, tables, isSettled: true };
}

/** The `spelling_id`s at either end of some declarations. */
export function spellingsAtEnds(declarations: Sql, { tables }: Attribution): Sql {
  const ends = (cells: (end: string) => Sql): Sql =>
    subquery(unionAll(ENDS.map((end) => sql`SELECT ${cells(end)} FROM ${declarations} AS d`)));
  const edges = ends((end) => sql`${key(sql`source || ' ' || ${word(`${end}edge_id`)}`)} AS edge_key`);
  const named = ends(
    (end) =>
      sql`${word(`${end}identifier_type`)} AS identifier_type, ${word(`${end}identifier_value`)} AS identifier_value`,
  );
  const linked = tables.read(SPELLINGS, isIn("spelling_id", tables.read(ROWS, isIn("edge_key", edges))));
  const identifiers = sql`(SELECT identifier_type, identifier_value FROM ${linked} AS s UNION ALL SELECT * FROM ${named} AS n)`;
  return sql`SELECT spelling_id FROM ${having(tables, SPELLINGS, identifiers)} AS s`;
}
