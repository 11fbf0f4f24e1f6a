import type { Sql } from "../../../sql/fragment.js";
import { separations } from "../../../sql/operations/bystanders.js";
import { firstDecisions } from "../../../sql/operations/pairs.js";
import { DECISIONS, REFUSED } from "../../../sql/store/tables.js";
import { counted, some, spellDecided } from "../phrases.js";
import { admit } from "../resolve/admit.js";
import type { Delta } from "../resolve/delta.js";
import { group } from "../resolve/limits.js";
import { scopeOf } from "../resolve/scope.js";
import { Session } from "../session.js";
import { nextRunId, type State } from "../store/state.js";

const MOST_TRIALS = 4;
const NAMED = 5;

/**
 * A forgotten user id was what kept her entity from the others on her devices. Without it, what is left of her would join
 * one of them. So the forget is tried first, and decisions keep apart whatever it would join.
 */
export async function protectBystanders(session: Session, base: State, erasure: Delta, subjects: Sql): Promise<Delta> {
  const { batch } = erasure;
  if (!batch || base.tables.isEmpty(REFUSED)) return erasure;
  let delta = erasure;
  for (let trial = 0; trial < MOST_TRIALS; trial++) {
    const scope = await scopeOf(session, base, await admit(session, base, batch, delta.tables), delta);
    const { reopened, tables, policy } = scope;
    if (!reopened) return delta;
    const { labelled } = await group(session, scope);
    const rows = await session.scratch(
      "separations",
      separations(
        { labelled, reopened, subjects, tables, policy },
        session.config.identifiers,
        nextRunId(base),
        trial > 0,
      ),
    );
    const found = await session.query(firstDecisions(rows, NAMED));
    const count = found[0]?.count("total") ?? 0;
    if (count === 0) return delta;
    const names = some(found.map((row) => spellDecided(row).join(" and ")));
    session.warn(
      `Only what is forgotten kept some entities apart, so ${counted(count, "new decision does", "new decisions do")} that now, such as for ${names}. \`nexus decisions\` lists them.`,
    );
    delta = { ...delta, hasPairDecisions: true, tables: delta.tables.with({ table: DECISIONS, add: { rows, count } }) };
  }
  session.warn(
    "Many entities share this person's identifiers, and some may now be joined. `nexus changes` shows which.",
  );
  return delta;
}
