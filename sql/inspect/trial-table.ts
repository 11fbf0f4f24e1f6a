import type { TableDefinition } from "../dialect.js";
import { cast, integer, type Sql, type Statement, sql, text } from "../fragment.js";
import { statementsOf } from "../store/change.js";
import { tableOf } from "../store/literals.js";
import { STATE } from "../store/tables.js";
import type { KnownAnswer } from "./known-answers.js";

// The table on which `nexus check` tries what a run writes.

export const trialTable = (name: string): TableDefinition => ({
  name,
  columns: { id: "integer", content: "text" },
  clusterBy: ["id"],
});

export const trialRow = (id: number, content: string): Sql =>
  sql`SELECT ${cast(integer(id), "integer")} AS id, ${text(content)} AS content`;

/** Gives a row other content, as a commit does. */
export function replaceRow(table: TableDefinition, id: number, content: string): Statement[] {
  const rows = sql`(${trialRow(id, content)})`;
  const statements = statementsOf({ table, remove: { rows, on: ["id"] }, add: { rows } });
  return statements.map((statement) => ({ ...statement, name: "replace a trial row" }));
}

/** Changes row 1 only if it holds `from`, as the lease and the fence do. */
export const swapContent = (table: TableDefinition, from: string, to: string): Statement => ({
  name: "update a trial row",
  sql: sql`UPDATE ${tableOf(table)} SET content = ${text(to)} WHERE id = 1 AND content = ${text(from)}`,
});

export const holdsContent = (table: TableDefinition, content: string): Sql =>
  sql`(SELECT COUNT(*) FROM ${tableOf(table)} WHERE content = ${text(content)}) = 1`;

/** It fails only once it runs. */
export const failingUpdate = (table: TableDefinition): Statement => ({
  name: "fail on purpose",
  sql: sql`UPDATE ${tableOf(table)} SET id = ${cast(sql`content`, "integer")} WHERE TRUE`,
});

/** That a table or a view has these contents in rows 1 and 2, and no other row. */
export const contentsOf = (name: string, table: Sql, first: string, second: string | null): KnownAnswer => ({
  name,
  select: sql`
    SELECT COUNT(*) AS cell_0, MIN(CASE WHEN id = 1 THEN content END) AS cell_1, MIN(CASE WHEN id = 2 THEN content END) AS cell_2
    FROM ${table}`,
  answer: [second === null ? "1" : "2", first, second],
});

/** Needs the right to write to the state, but adds no row, and so gets in no run's way. */
export const writeNothing: Statement = {
  name: "try writing to the state",
  sql: sql`INSERT INTO ${tableOf(STATE)} SELECT * FROM ${tableOf(STATE)} WHERE FALSE`,
};
