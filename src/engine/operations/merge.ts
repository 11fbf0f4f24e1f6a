import { subquery } from "../../../sql/fragment.js";
import { nameStrongest } from "../../../sql/resolve/contested.js";
import { entitiesHolding, membersOf } from "../../../sql/resolve/scope.js";
import { oneIdentifier } from "../../../sql/store/rows.js";
import { identifierOf, readIdentifier } from "../clean/identifier.js";
import { commandOn, spellIdentifier } from "../phrases.js";
import type { Operation } from "../pipeline.js";
import { Session } from "../session.js";
import type { State } from "../store/state.js";
import { decidePair } from "./pairs.js";
import type { OperationOptions } from "./subject.js";

/** Joins two identifiers, whatever the limits say, until `lift` takes it back. */
export const merge = (session: Session, one: string, other: string, { reason }: OperationOptions): Operation => ({
  kind: "merge",
  reason,
  plan: (base) => decidePair(session, base, "merge", [one, other]),
  review: {
    steps: [],
    async of({ base, resolution }) {
      if (resolution?.counts.split) await warnOfMove(session, base, [one, other]);
      return {};
    },
  },
});

/** Only the merged pair passes the limits. Between two customers' emails, it takes one email from its customer. */
async function warnOfMove(session: Session, { tables, rules }: State, written: readonly string[]): Promise<void> {
  const strongest: string[] = [];
  for (const argument of written) {
    const { type, value } = await readIdentifier(session, argument);
    const members = subquery(membersOf(tables, subquery(entitiesHolding(tables, oneIdentifier(type, value)))));
    strongest.push(spellIdentifier(identifierOf(await session.one(nameStrongest(members, rules.policy)))));
  }
  session.warn(
    `This merge moves identifiers, and does not join the two entities whole, since a limit keeps ${strongest.join(" and ")} apart. To join them, merge those instead: ${commandOn("merge", strongest)}`,
  );
}
