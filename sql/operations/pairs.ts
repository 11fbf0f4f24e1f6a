import { cleaningOfType } from "../clean/normalize.js";
import { anyOf, integer, type Sql, type Statement, sql, subquery, text, unionAll } from "../fragment.js";
import type { SettingsByType } from "../settings.js";
import { decision } from "../store/decisions.js";
import { STORED } from "../store/overlay.js";
import { having, type Identifier, isIdentifier, oneIdentifier } from "../store/rows.js";
import { MAPPING } from "../store/tables.js";

type Pair = readonly [Identifier, Identifier];

const isOther = ({ type, value }: Identifier): Sql =>
  sql`other_identifier_type = ${text(type)} AND other_identifier_value = ${text(value)}`;

export const bothOf = (pair: Pair): Sql =>
  subquery(unionAll(pair.map(({ type, value }) => sql`SELECT * FROM ${oneIdentifier(type, value)} AS named`)));

/** Of a decision, in either order. */
export const isAbout = ([a, b]: Pair): Sql =>
  anyOf([
    sql`(${isIdentifier(a.type, a.value)} AND ${isOther(b)})`,
    sql`(${isIdentifier(b.type, b.value)} AND ${isOther(a)})`,
  ]);

export const findEnds = (pair: Pair): Statement => ({
  name: "find the two identifiers",
  sql: sql`SELECT entity_type, identifier_type, identifier_value FROM ${having(STORED, MAPPING, bothOf(pair))} AS m`,
});

/** The first few of some decisions, each with their `total`. */
export const firstDecisions = (decisions: Sql, most = 1): Statement => ({
  name: "name decisions",
  sql: sql`
    SELECT kind, identifier_type, identifier_value, other_identifier_type, other_identifier_value, run_id, COUNT(*) OVER () AS total
    FROM ${decisions} AS d
    ORDER BY kind DESC, run_id, identifier_type, identifier_value, other_identifier_value
    LIMIT ${integer(most)}`,
});

export function pairDecision(kind: "merge" | "apart", [a, b]: Pair, types: SettingsByType, runId: number): Sql {
  const cells = {
    identifier_type: text(a.type),
    identifier_value: text(a.value),
    other_identifier_type: text(b.type),
    other_identifier_value: text(b.value),
    cleaning: cleaningOfType(types, text(a.type)),
    other_cleaning: cleaningOfType(types, text(b.type)),
  };
  return sql`(SELECT ${decision(kind, runId, cells)})`;
}
