import { integer, type Sql, sql, text, word } from "../fragment.js";
import { md5, packed } from "../functions.js";
import { columnsWith } from "../relations.js";
import type { TableChange } from "./change.js";
import { cellsOf, columnsOf } from "./literals.js";
import { STORED, Tables } from "./overlay.js";
import { DECISIONS } from "./tables.js";

/**
 * `merge` and `apart` are about two identifiers. A forget leaves only salted hashes, of these kinds:
 *
 * - `forget`: an identifier that is kept out
 * - `erased_text`: an address, which is kept out of everyone's rows
 * - `erased_id`: an event or edge id that held a forgotten value
 * - `owner` and `own_fact`: an identifier that stays and a fact's key, which mark rows as the person's own
 * - `own_record`: a trait or a relationship that was hers only by a sign-in on a shared identifier
 */
export type DecisionKind =
  | "quarantine"
  | "split"
  | "split_event"
  | "merge"
  | "apart"
  | "forget"
  | "erased_text"
  | "erased_id"
  | "owner"
  | "own_fact"
  | "own_record";

export const isKind = (kind: DecisionKind): Sql => sql`kind = ${text(kind)}`;

/** What a person has decided of one identifier, or of two. */
export const isSplitOrMerge = sql`kind IN ('split', 'merge', 'apart')`;

/** What starts the columns of a decision's first identifier, and of its second. */
export const ENDS = ["", "other_"] as const;
export type End = (typeof ENDS)[number];

/** The decisions that name an identifier at this end, with it as `end_type` and `end_value`, and its `end_cleaning`. */
export const namingAt = (tables: Tables, end: End): Sql => sql`
  (
    SELECT
      d.*, ${word(`${end}identifier_type`)} AS end_type, ${word(`${end}identifier_value`)} AS end_value,
      ${word(`${end}cleaning`)} AS end_cleaning
    FROM ${tables.read(DECISIONS, end ? isAboutPair : isSplitOrMerge)} AS d
  )`;

export const isAboutPair = sql`other_identifier_type IS NOT NULL`;

export const decided = (tables: Tables, kind: DecisionKind): Sql => tables.read(DECISIONS, isKind(kind));

type Cells = Partial<Record<keyof typeof DECISIONS.columns, Sql>>;

const CIRCUMSTANCES = ["cleaning", "other_cleaning", "neighbours", "kept_out_until"];

/** The select list of a decision. Its id is a hash of what it is about. */
export function decision(kind: DecisionKind, runId: number, cells: Cells): Sql {
  const subject = Object.entries(cells).flatMap(([name, cell]) => (CIRCUMSTANCES.includes(name) ? [] : cell));
  const id = md5(packed([text(`${kind} ${runId}`), ...subject]));
  return cellsOf(DECISIONS, { ...cells, decision_id: id, kind: text(kind), run_id: integer(runId) });
}

/** `count` of the stored decisions pass `filter`. */
export const dropDecisions = (filter: Sql, count: number): TableChange => ({
  table: DECISIONS,
  remove: { rows: STORED.read(DECISIONS, filter), on: ["decision_id"], count },
});

/** Stored decisions again, with some cells changed. `rows` may have further columns for `cells` to use. */
export function amended(rows: Sql, cells: Cells): Sql {
  const id = md5(packed([sql`decision_id`, ...Object.values(cells)]));
  return sql`SELECT DISTINCT ${columnsWith(columnsOf(DECISIONS), { ...cells, decision_id: id })} FROM ${rows} AS earlier`;
}

/** The splits of events whose ids change, with `new_source` and `new_id`. `renames` has those, `source` and `old_id`. */
export const renamedSplits = (tables: Tables, renames: Sql): Sql => sql`
  SELECT d.*, n.new_source, n.new_id
  FROM ${decided(tables, "split_event")} AS d
  JOIN ${renames} AS n ON n.source = d.source AND n.old_id = d.event_id`;
