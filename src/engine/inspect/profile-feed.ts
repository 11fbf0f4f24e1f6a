import { refusal } from "../../../adapters/errors.js";
import type { ProfileColumn } from "../../../sql/derive/profile-views.js";
import { profileColumns, valueAt } from "../../../sql/derive/profile-views.js";
import { listProfiles } from "../../../sql/inspect/changes.js";
import { parseStamp } from "../../../sql/stamp.js";
import type { ProfileType } from "../../../sql/store/profile-rules.js";
import { PROFILES } from "../../../sql/store/profile-table.js";
import { Fields } from "../fields.js";
import { KEEP_ALL, refreshSteps } from "../phrases.js";
import { Session } from "../session.js";
import { damageTo, guardReadable, guardRunExists } from "../store/guards.js";
import { loadState } from "../store/state.js";
import type { ChangeFeed } from "./changes.js";

/** A decimal is a string, so that it keeps every digit. So is an integer too large for a number. */
export type ProfileValue = string | number | boolean | null;

export interface ProfileChange {
  readonly op: "upsert" | "merged" | "removed";
  readonly entity_id: string;
  /** An entity that still exists. */
  readonly merged_into: string | null;
  /** The run that last changed it. */
  readonly run_id: number;
  /** Only in an upsert: its row of nexus_entities. */
  readonly profile: Readonly<Record<string, ProfileValue>> | null;
}

export interface ProfileChangeList extends ChangeFeed {
  readonly changes: readonly ProfileChange[];
}

export function profileValue(stored: string | null, type: ProfileType): ProfileValue {
  if (stored === null) return null;
  if (type === "boolean") return stored === "true";
  if (type === "timestamp") return parseStamp(stored) ?? stored;
  return type === "number" || (type === "integer" && Number.isSafeInteger(Number(stored))) ? Number(stored) : stored;
}

function changeOf(row: Fields, columns: readonly ProfileColumn[]): ProfileChange {
  const [entityId, entityType, heir] = [
    row.text("entity_id"),
    row.optionalText("entity_type"),
    row.optionalText("merged_into"),
  ];
  const about = { entity_id: entityId, merged_into: heir, run_id: row.count("run_id") };
  if (entityType === null) return { op: heir ? "merged" : "removed", ...about, profile: null };
  const profile: Record<string, ProfileValue> = {
    entity_id: entityId,
    entity_type: entityType,
    first_seen_at: row.optionalStamp("first_seen_at"),
    last_seen_at: row.optionalStamp("last_seen_at"),
  };
  for (const [place, { column, type }] of columns.entries())
    profile[column] = profileValue(row.optionalText(valueAt(place)), type);
  return { op: "upsert", ...about, profile };
}

/** Hands over each entity whose profile has changed after a run, a page at a time. */
export async function streamProfiles(
  session: Session,
  since: number,
  onPage: (changes: ProfileChange[]) => void | Promise<void>,
): Promise<ChangeFeed> {
  const state = await loadState(session);
  guardRunExists(state, since, 0);
  if (state.lastRunId > 0) {
    guardReadable(session, state, [PROFILES]);
    const damage = damageTo(PROFILES, state);
    if (damage)
      throw refusal(
        "state_damaged",
        damage,
        ...refreshSteps("Restore it from a backup, or work it out again", KEEP_ALL),
      );
    const { profilesSince } = state.rules;
    if (since > 0 && since < profilesSince)
      throw refusal(
        "cursor_lost",
        `The stored profiles start with run ${profilesSince}. Which entities ended between run ${since} and then is not known.`,
        "Drop what you hold of the entities, and take them all afresh: nexus changes --profiles --since 0",
      );
    const columns = profileColumns(state.rules);
    for await (const rows of session.stream(listProfiles(columns, since)))
      await onPage(rows.map((row) => changeOf(row, columns)));
  }
  return { since, last_run_id: state.lastRunId };
}
