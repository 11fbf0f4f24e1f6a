import { type Sql, subquery } from "../../../sql/fragment.js";
import { contractRound, countPairsLeft, labelNodes, pairsLeft } from "../../../sql/resolve/components.js";
import { betweenNodes, contractedNodes, plainNodes } from "../../../sql/resolve/nodes.js";
import { linkMembers, starPairs } from "../../../sql/resolve/pairs.js";
import { counted } from "../phrases.js";
import { Session } from "../session.js";
import type { Scope } from "./scope.js";

export interface Groups {
  /** Each identifier, with its prior entity if it has one. */
  readonly nodes: Sql;
  /** The same, with its component. */
  readonly labelled: Sql;
  readonly linkMembers: Sql;
  readonly rounds: number;
}

/** Finds which identifiers are connected. */
export async function group(session: Session, scope: Scope): Promise<Groups> {
  const { mapping, reopened } = scope;
  const nodes = await session.scratch("nodes", mapping ? contractedNodes(scope, mapping, reopened) : plainNodes(scope));
  const members = await session.scratch("link members", linkMembers(scope.rows));

  const rounds: Sql[] = [];
  for (let pairs = mapping ? betweenNodes(starPairs(members), nodes) : starPairs(members); ; ) {
    const round = await session.scratch(
      `round ${rounds.length + 1}`,
      contractRound(pairs, session.config.maxRecursion),
    );
    rounds.push(round);
    pairs = pairsLeft(round);
    // One round is almost never enough, so counting after it would be a wasted statement.
    if (rounds.length === 1) continue;
    const left = (await session.one(countPairsLeft(round))).count("pairs");
    if (left === 0) break;
    session.progress(`round ${rounds.length}, ${counted(left, "pair")} left`);
  }
  return { labelled: subquery(labelNodes(nodes, rounds)), nodes, linkMembers: members, rounds: rounds.length };
}
