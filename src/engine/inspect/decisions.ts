import { listDecisions } from "../../../sql/inspect/refused.js";
import { DECISIONS } from "../../../sql/store/tables.js";
import { spellDecided } from "../phrases.js";
import type { Session } from "../session.js";
import { guardReadable } from "../store/guards.js";
import { loadState } from "../store/state.js";

export interface StoredDecision {
  /** `quarantine`, `split`, `split_event`, `merge`, `apart` or `forget`. */
  readonly kind: string;
  /** `type:value`, `source:event_id`, or for what was forgotten, only the type. */
  readonly subject: string;
  /** The second `type:value` of a `merge` or an `apart`. */
  readonly other: string | null;
  readonly entity_type: string | null;
  /** How many identifiers it covers. */
  readonly count: number;
  readonly neighbours: number | null;
  readonly run_id: number;
}

export interface DecisionList {
  readonly decisions: readonly StoredDecision[];
}

export async function storedDecisions(session: Session): Promise<DecisionList> {
  guardReadable(session, await loadState(session), [DECISIONS]);
  const decisions = (await session.query(listDecisions)).map((row) => ({
    kind: row.text("kind"),
    subject: ["identifier_type", "identifier_value", "source", "event_id"]
      .flatMap((name) => row.optionalText(name) ?? [])
      .join(":"),
    other: spellDecided(row)[1] ?? null,
    entity_type: row.optionalText("entity_type"),
    count: row.count("total"),
    neighbours: row.optionalCount("neighbours"),
    run_id: row.count("run_id"),
  }));
  return { decisions };
}
