import { type Sql, type Statement, sql, text } from "../fragment.js";
import { lower } from "../functions.js";
import { firstPer } from "../relations.js";
import type { Match } from "../store/facts.js";
import type { Tables } from "../store/overlay.js";
import { SPELLINGS } from "../store/tables.js";

/** A match names its types in any letter case. */
export const ofType = ({ entity, type }: Omit<Match, "column">): Sql =>
  sql`${lower(sql`entity_type`)} = ${lower(text(entity))} AND ${lower(sql`identifier_type`)} = ${lower(text(type))}`;

const exactFirst = (column: Sql, name: string): Sql => sql`CASE WHEN ${column} = ${text(name)} THEN 0 ELSE 1 END`;

/** Where types that differ only in letter case hold one value, keeps the rows of one: that of the match, if it is there. */
export const ofClosestType = (rows: Sql, { entity, type }: Match): Sql =>
  firstPer(rows, {
    per: sql`identifier_value`,
    order: sql`${exactFirst(sql`entity_type`, entity)}, ${exactFirst(sql`identifier_type`, type)}, entity_type, identifier_type`,
    ties: true,
  });

export const listTypes = (tables: Tables): Statement => ({
  name: "list identifier types",
  sql: sql`SELECT DISTINCT entity_type, identifier_type FROM ${tables.read(SPELLINGS)} AS spelled`,
});
