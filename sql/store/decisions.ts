import { type View } from "../derive/views.js";
import {
  integer,
  list,
  type Sql,
  type Statement,
  sameColumns,
  sql,
  subquery,
  text,
  unionAll,
  word,
  words,
} from "../fragment.js";
import { nullColumn, tableOf } from "./literals.js";
import { DECISIONS, IDENTIFIER, LINK, ROWS } from "./tables.js";

/** `erased_text` is a cell that held a forgotten value, such as a note or a rejected payload. */
export type DecisionKind = "quarantine" | "split" | "split_event" | "forget" | "erased_text";

const decisions = tableOf(DECISIONS);

export const ofKind = (table: Sql, kind: DecisionKind): Sql =>
  sql`(SELECT * FROM ${table} AS decided WHERE kind = ${text(kind)})`;

/** The columns of a decision, NULL where its kind has no use for them. */
export function decision(
  kind: DecisionKind,
  runId: number,
  cells: Partial<Record<keyof typeof DECISIONS.columns, Sql>>,
): Sql {
  const all: Readonly<Record<string, Sql>> = { ...cells, kind: text(kind), run_id: integer(runId) };
  return list(
    Object.keys(DECISIONS.columns).map((name) => sql`${all[name] ?? nullColumn(DECISIONS, name)} AS ${word(name)}`),
  );
}

export const decisionsWhere = (filter: Sql): Sql =>
  sql`SELECT ${words(Object.keys(DECISIONS.columns))} FROM ${decisions} WHERE ${filter}`;

export const deleteDecisions = (filter: Sql): Statement => ({
  name: "delete decisions",
  sql: sql`DELETE FROM ${decisions} WHERE ${filter}`,
});

export const isIdentifier = (type: string, value: string): Sql =>
  sql`identifier_type = ${text(type)} AND identifier_value = ${text(value)}`;

export const isEvent = (source: string, eventId: string): Sql =>
  sql`source = ${text(source)} AND event_id = ${text(eventId)}`;

/** Adds `is_split` and `is_quarantined` to identifier rows. */
export const withDecisions = (rows: Sql, decided: Sql): Sql => sql`
  SELECT r.*, s.identifier_value IS NOT NULL OR e.event_id IS NOT NULL AS is_split, q.identifier_value IS NOT NULL AS is_quarantined
  FROM ${rows} AS r
  LEFT JOIN (SELECT DISTINCT identifier_type, identifier_value FROM ${ofKind(decided, "split")} AS d) AS s
    ON ${sameColumns("s", "r", ["identifier_type", "identifier_value"])}
  LEFT JOIN (SELECT DISTINCT source, event_id FROM ${ofKind(decided, "split_event")} AS d) AS e
    ON ${sameColumns("e", "r", ["source", "event_id"])}
  LEFT JOIN (SELECT DISTINCT ${words(IDENTIFIER)} FROM ${ofKind(decided, "quarantine")} AS d) AS q
    ON ${sameColumns("q", "r", IDENTIFIER)}`;

const ONE_ROW = ["edge_key", "event_id", ...LINK, "identifier_type", "identifier_value"];

/** Writes `unlinked` where `is_relinked`. */
export const relinkRows = (rows: Sql): Statement => ({
  name: "relink rows",
  sql: sql`
    MERGE INTO ${tableOf(ROWS)} AS t
    USING (SELECT ${words(ONE_ROW)}, MAX(unlinked) AS unlinked FROM ${rows} AS r WHERE is_relinked GROUP BY ${words(ONE_ROW)}) AS r
    ON ${sameColumns("t", "r", ONE_ROW)}
    WHEN MATCHED THEN UPDATE SET unlinked = r.unlinked`,
});

export const listDecisions: Statement = {
  name: "list decisions",
  sql: sql`
    SELECT kind, ${words(IDENTIFIER)}, source, event_id, neighbours, run_id, COUNT(*) AS total
    FROM ${decisions}
    WHERE kind <> 'erased_text'
    GROUP BY kind, ${words(IDENTIFIER)}, source, event_id, neighbours, run_id
    ORDER BY run_id, kind, identifier_type, identifier_value, event_id`,
};

/** Every row of each link in which some identifier was not allowed to take part. */
export const refusedLinks: View = {
  name: "nexus_refused_links",
  select: sql`
    SELECT r.source, r.event_id, r.edge_id, r.entity_type, r.identifier_type, r.identifier_value, r.unlinked AS refused_as, r.run_id
    FROM ${tableOf(ROWS)} AS r
    JOIN (SELECT DISTINCT ${words(LINK)} FROM ${tableOf(ROWS)} WHERE unlinked IN ('quarantined', 'split')) AS refused
      ON ${sameColumns("refused", "r", LINK)}
    WHERE COALESCE(r.unlinked, '') <> 'temporal'`,
};

export const isQuarantine = sql`kind = 'quarantine'`;

export const selectAll = (table: Sql): Sql =>
  sql`SELECT ${words(Object.keys(DECISIONS.columns))} FROM ${table} AS decided`;

/** The decisions of a SELECT and of a table, together. */
export const andAlso = (earlier: Sql, added: Sql): Sql => subquery(unionAll([earlier, selectAll(added)]));
