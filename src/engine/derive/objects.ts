import type { Attribution } from "../../../sql/derive/sign-ins.js";
import { publicViews } from "../../../sql/derive/views.js";
import { mayRefuse } from "../../../sql/settings.js";
import { storeOf } from "../../../sql/store/facts.js";
import { FILES } from "../../../sql/store/ledger-tables.js";
import { CANDIDATES, MATCHED } from "../../../sql/store/match-tables.js";
import { STORED } from "../../../sql/store/overlay.js";
import { REFUSED } from "../../../sql/store/tables.js";
import type { Config } from "../../config/model.js";
import { Session } from "../session.js";
import { amend, install, type Objects, staleObjects } from "../store/install.js";
import { Lease } from "../store/lease.js";
import { isSameProfile } from "../store/profile-rules.js";
import type { StoredRules } from "../store/rules.js";
import { serializeRules } from "../store/rules.js";
import type { State } from "../store/state.js";

/** The stores and views that depend on the config and the data. */
export function objectsFor(rules: StoredRules, config: Config): Objects {
  const layouts = [...rules.facts.values()];
  const readsFiles = [...config.sources, ...config.facts].some(({ origin }) => origin.kind === "file");
  return {
    stores: [
      ...(mayRefuse(rules.policy) ? [REFUSED] : []),
      ...(rules.policy.matches.length > 0 ? [CANDIDATES, MATCHED] : []),
      ...(readsFiles ? [FILES] : []),
      ...layouts.map((fact) => storeOf(fact).table),
    ],
    views: publicViews(rules.entityTypes, rules, layouts, attributionOf(rules, config)),
  };
}

/** By default as the stored profiles were worked out. The views follow the config's window at once. */
export const attributionOf = ({ policy, profile }: StoredRules, config?: Config): Attribution => ({
  policy,
  window: config?.attributionWindow ?? BigInt(profile.window ?? 0),
  reusesIds: profile.reusesIds,
  vintages: profile.vintages,
  tables: STORED,
});

/**
 * For a run with nothing to do. Empty tables let models downstream build before the first row has arrived. Later, this
 * puts back a view that was dropped, or that a run changed and then failed to commit.
 */
export async function restoreObjects(session: Session, state: State, rules: StoredRules): Promise<void> {
  const objects = objectsFor(rules, session.config);
  if (staleObjects(session, state, objects).length > 0)
    await Lease.during(session, state, ({ claim }) => install(session, state, claim, objects));
}

/** New rules that change no profile need no run, but must not be tried again by the next. */
export async function adoptProfileRules(
  session: Session,
  { claim }: Lease,
  state: State,
  { profile }: StoredRules,
): Promise<void> {
  if (isSameProfile(profile, state.rules.profile)) return;
  const rules = { ...state.rules, profile };
  await install(session, state, claim, objectsFor(rules, session.config));
  await amend(session, claim, { rules: serializeRules(rules) });
}
