import { refusal } from "../../../adapters/errors.js";
import { type Sql, sql } from "../../../sql/fragment.js";
import { nameStrongest } from "../../../sql/resolve/contested.js";
import {
  acceptedIn,
  countPending,
  holdingsOf,
  limitRound,
  nodesIn,
  trustedAmong,
  unsettledIn,
  withNodes,
} from "../../../sql/resolve/limits.js";
import { identifierOf } from "../clean/identifier.js";
import { counted, shellWord, spellIdentifier } from "../phrases.js";
import { Session } from "../session.js";
import { connect } from "./components.js";
import type { Scope } from "./scope.js";

/** Real links take a handful, and only a long chain of limited values takes more. */
const MOST_ROUNDS = 100;

interface Settled {
  /** The opened identifiers, each with its `component`. */
  readonly placed: Sql;
  readonly rounds: number;
}

/** Applies the rule to the `pairs` among the `opened` identifiers. */
export async function settlePairs(session: Session, scope: Scope, opened: Sql, pairs: Sql): Promise<Settled> {
  const { policy, decided } = scope;
  const holdings = holdingsOf(opened, policy, decided);
  const alone = sql`(SELECT identifier_id, identifier_id AS node FROM ${opened})`;
  const trusted = policy.trusted.length > 0 || decided ? trustedAmong(pairs) : undefined;
  let placed = (await connect(session, trusted, alone)).labelled;
  for (let rounds = 1; ; rounds++) {
    const round = await session.scratch(`limit round ${rounds}`, limitRound(placed, pairs, holdings));
    const { pending, accepted } = (await session.one(countPending(round))).counts(["pending", "accepted"]);
    if (pending > 0 && rounds > MOST_ROUNDS) throw await tooManyRounds(session, scope, unsettledIn(round, opened));
    session.progress(`limits, round ${rounds}: ${counted(pending, "pair")} pending`);
    placed = (await connect(session, pending > 0 ? acceptedIn(round) : undefined, nodesIn(round))).labelled;
    if (pending === accepted) return { placed: withNodes(opened, placed), rounds };
  }
}

async function tooManyRounds(session: Session, { policy }: Scope, unsettled: Sql): Promise<Error> {
  const row = await session.one(nameStrongest(unsettled, policy));
  const [identifier, entityId] = [identifierOf(row), row.optionalText("entity_id")];
  const name = spellIdentifier(identifier);
  return refusal(
    "too_many_rounds",
    `The limits have not settled the entity of ${name}${entityId ? ` (${entityId})` : ""} after ${MOST_ROUNDS} rounds, and nothing was committed. It is part of a long chain of limited values, in which each link depends on the one before.`,
    `Such a chain is seldom one person. Find the rows that carry ${shellWord(name)}, and correct the source or its identifiers: in the config.`,
    `Or cut the chain with blocked or max_links under identifiers, or drop a max_per_entity that it runs into.`,
  );
}
