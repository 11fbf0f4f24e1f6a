import { refusal } from "../../../adapters/errors.js";
import { listChanges } from "../../../sql/inspect/changes.js";
import { LOG } from "../../../sql/store/tables.js";
import { Fields } from "../fields.js";
import type { Session } from "../session.js";
import { damageTo, guardEpoch, guardLog, guardRunExists } from "../store/guards.js";
import type { State } from "../store/state.js";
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
  /** Those identifiers, where they are asked for. One that has been forgotten has no value. */
  readonly members?: readonly Member[];
}

interface Member {
  readonly type: string;
  readonly value: string | null;
}

export interface ChangeOptions {
  /** List each change's identifiers, as `members`. */
  readonly identifiers?: boolean | undefined;
}

export interface ChangeFeed {
  readonly since: number;
  /** The cursor for the next call. */
  readonly last_run_id: number;
}

export interface ChangeList extends ChangeFeed {
  readonly changes: readonly Change[];
}

const changeOf = (row: Fields): Change => ({
  run_id: row.count("run_id"),
  epoch: row.count("epoch"),
  kind: row.text("kind"),
  entity_type: row.text("entity_type"),
  entity_id: row.text("changed_id"),
  previous_entity_id: row.optionalText("previous_entity_id"),
  identifiers: row.count("identifiers"),
});

/** Folds the rows of each change into one. A change may span pages, so it is given with its last row. */
function memberFolder(): (row: Fields) => Change[] {
  const members: Member[] = [];
  return (row) => {
    members.push({ type: row.text("identifier_type"), value: row.optionalText("identifier_value") });
    return members.length < row.count("identifiers") ? [] : [{ ...changeOf(row), members: members.splice(0) }];
  };
}

function guardCursor({ logSinceRunId }: State, since: number): void {
  if (since === 0 || since >= logSinceRunId) return;
  throw refusal(
    "cursor_lost",
    `The log was lost after run ${since}, and starts again with run ${logSinceRunId}. What changed in between is not known.`,
    "Drop what you hold of the entities, and take them all afresh: nexus changes --since 0",
  );
}

/** Hands over the changes after a run in order, a page at a time, so that none need be held. */
export async function streamChanges(
  session: Session,
  since: number,
  onPage: (changes: Change[]) => void | Promise<void>,
  { identifiers = false }: ChangeOptions,
): Promise<ChangeFeed> {
  const state = await loadState(session);
  guardRunExists(state, since, 0);
  if (state.lastRunId > 0) {
    guardEpoch(state, "`nexus changes`");
    guardLog(state, damageTo(LOG, state));
    guardCursor(state, since);
    const fold = identifiers ? memberFolder() : changeOf;
    const changes = listChanges(Math.max(since, state.logSinceRunId - 1), state.lastRunId, identifiers);
    for await (const rows of session.stream(changes)) await onPage(rows.flatMap((row) => fold(row)));
  }
  return { since, last_run_id: state.lastRunId };
}
