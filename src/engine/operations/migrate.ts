import { cleaningOfType } from "../../../sql/clean/normalize.js";
import { allProfiles } from "../../../sql/derive/profiles.js";
import { STORED } from "../../../sql/store/overlay.js";
import { FORMAT_VERSION } from "../../../sql/store/tables.js";
import { withCleaning } from "../../config/model.js";
import { objectsFor } from "../derive/objects.js";
import { profilingOf } from "../derive/profiles.js";
import { Session } from "../session.js";
import { Lease } from "../store/lease.js";
import { toFormat2 } from "../store/migrations/format-2.js";
import { profileRulesOf } from "../store/profile-rules.js";
import { absorbedSettings, NOTHING_SEEN, rulesAfter } from "../store/rules.js";
import { isOutdated, loadAnyFormat } from "../store/state.js";

export interface MigrationResult {
  readonly outcome: "migrated" | "noop";
  /** NULL where nexus has stored nothing yet. */
  readonly from_format: number | null;
  readonly format_version: number;
}

/** Brings stored tables to this release's format. It reads no source, and the next call finishes one that was killed. */
export async function migrate(session: Session): Promise<MigrationResult> {
  const found = await loadAnyFormat(session);
  const result = { from_format: found.format, format_version: FORMAT_VERSION };
  if (!isOutdated(found)) return { outcome: "noop", ...result };
  await Lease.during(session, found, async ({ claim }) => {
    // Another command may have got further since the first read.
    const state = await loadAnyFormat(session);
    if (!isOutdated(state)) return;
    // Views that were made before the first run committed came from the config.
    const config = { ...session.config, traits: [], metrics: [] };
    const stored = state.lastRunId > 0 ? state.rules : rulesAfter(config, state.rules, NOTHING_SEEN, []);
    const rules = { ...stored, profile: profileRulesOf(config, stored) };
    await toFormat2(session, state, claim, {
      objects: objectsFor(rules, config),
      cleaning: cleaningOfType(absorbedSettings(withCleaning(config, 1), rules)),
      rules,
      profiles: allProfiles(profilingOf(config, rules, STORED), state.lastRunId),
    });
  });
  return { outcome: "migrated", ...result };
}
