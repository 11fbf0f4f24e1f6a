import { publicViews } from "../../../sql/derive/views.js";
import { storeOf } from "../../../sql/store/facts.js";
import { Session } from "../session.js";
import { install, type Objects, staleObjects } from "../store/install.js";
import { Lease } from "../store/lease.js";
import type { StoredRules } from "../store/rules.js";
import type { State } from "../store/state.js";

/** The stores and views that depend on the config and the data. */
export function objectsFor({ entityTypes, traits, facts }: StoredRules): Objects {
  const layouts = [...facts.values()];
  return { stores: layouts.map((fact) => storeOf(fact).table), views: publicViews(entityTypes, traits, layouts) };
}

/**
 * For a run with nothing to do. Empty tables let models downstream build before the first row has arrived. Later, this
 * puts back a view that was dropped, or that a run changed and then failed to commit.
 */
export async function restoreObjects(session: Session, state: State, rules: StoredRules): Promise<void> {
  const objects = objectsFor(rules);
  if (staleObjects(session, state, objects).length > 0)
    await Lease.during(session, state, ({ claim }) => install(session, state, claim, objects));
}
