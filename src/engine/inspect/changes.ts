import { listChanges } from "../../../sql/inspect/changes.js";
import { LOG } from "../../../sql/store/tables.js";
import type { Session } from "../session.js";
import { damageTo, guardEpoch, guardLog, guardRunExists } from "../store/guards.js";
import { loadState } from "../store/state.js";

export interface Change {
  readonly run_id: number;
  readonly epoch: number;
  /** `born`, `accreted`, `merged`, `split`, `removed`, or `full_resolution` at the start of an epoch. */
  readonly kind: string;
  readonly entity_type: string;
  readonly entity_id: string;
  readonly previous_entity_id: string | null;
  /** How many identifiers the change is about. */
  readonly identifiers: number;
}

export interface ChangeFeed {
  readonly since: number;
  /** The cursor for the next call. */
  readonly last_run_id: number;
}

export interface ChangeList extends ChangeFeed {
  readonly changes: readonly Change[];
}

/** Hands over the changes after a run in order, a page at a time, so that none need be held. */
export async function streamChanges(
  session: Session,
  since: number,
  onPage: (changes: Change[]) => void | Promise<void>,
): Promise<ChangeFeed> {
  const state = await loadState(session);
  guardRunExists(state, since, 0);
  if (state.lastRunId > 0) {
    guardEpoch(state, "`nexus changes`");
    guardLog(state, damageTo(LOG, state));
    for await (const rows of session.stream(listChanges(since, state.lastRunId))) {
      await onPage(
        rows.map((row) => ({
          run_id: row.count("run_id"),
          epoch: row.count("epoch"),
          kind: row.text("kind"),
          entity_type: row.text("entity_type"),
          entity_id: row.text("changed_id"),
          previous_entity_id: row.optionalText("previous_entity_id"),
          identifiers: row.count("identifiers"),
        })),
      );
    }
  }
  return { since, last_run_id: state.lastRunId };
}
