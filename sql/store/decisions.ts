import { integer, type Sql, sql, text } from "../fragment.js";
import { md5, packed } from "../functions.js";
import type { TableChange } from "./change.js";
import { cellsOf } from "./literals.js";
import { STORED, Tables } from "./overlay.js";
import { DECISIONS } from "./tables.js";

/** `erased_text` is a cell that held a forgotten value, such as a note or a rejected payload. */
export type DecisionKind = "quarantine" | "split" | "split_event" | "forget" | "erased_text";

export const isKind = (kind: DecisionKind): Sql => sql`kind = ${text(kind)}`;

export const decided = (tables: Tables, kind: DecisionKind): Sql => tables.read(DECISIONS, isKind(kind));

type Cells = Partial<Record<keyof typeof DECISIONS.columns, Sql>>;

/** The select list of a decision. Its id is a hash of what it is about. */
export function decision(kind: DecisionKind, runId: number, cells: Cells): Sql {
  const { cleaning: _, neighbours: __, ...subject } = cells;
  const id = md5(packed([text(`${kind} ${runId}`), ...Object.values(subject)]));
  return cellsOf(DECISIONS, { ...cells, decision_id: id, kind: text(kind), run_id: integer(runId) });
}

/** `count` of the stored decisions pass `filter`. */
export const dropDecisions = (filter: Sql, count: number): TableChange => ({
  table: DECISIONS,
  remove: { rows: STORED.read(DECISIONS, filter), on: ["decision_id"], count },
});
