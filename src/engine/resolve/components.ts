import { type Sql, subquery } from "../../../sql/fragment.js";
import { contractRound, countPairsLeft, labelNodes, pairsLeft, parentsIn } from "../../../sql/resolve/components.js";
import { betweenNodes, contractedNodes, plainNodes } from "../../../sql/resolve/nodes.js";
import { linkMembers, starPairs } from "../../../sql/resolve/pairs.js";
import { pairsWithNews } from "../../../sql/resolve/refusals.js";
import { REFUSED } from "../../../sql/store/tables.js";
import { counted } from "../phrases.js";
import { Session } from "../session.js";
import type { Scope } from "./scope.js";

export interface Components {
  /** Each identifier, with its prior entity if it has one. */
  readonly nodes: Sql;
  /** The same, with its component. */
  readonly labelled: Sql;
  readonly linkMembers: Sql;
  readonly rounds: number;
}

/** Finds which identifiers are connected. */
export async function findComponents(session: Session, scope: Scope): Promise<Components> {
  const { mapping, reopened, tables, policy } = scope;
  const nodes = await session.scratch("nodes", mapping ? contractedNodes(scope, mapping, reopened) : plainNodes(scope));
  const members = await session.scratch("link members", linkMembers(scope.rows));
  const pairs = reopened || tables.isEmpty(REFUSED) ? starPairs(members) : pairsWithNews(scope, policy, tables);
  return {
    ...(await connect(session, mapping ? betweenNodes(pairs, nodes) : pairs, nodes)),
    nodes,
    linkMembers: members,
  };
}

/** Gives each of `nodes` the `component` that the pairs (low, high) put it in. */
export async function connect(session: Session, first: Sql | undefined, nodes: Sql) {
  const rounds: Sql[] = [];
  for (let pairs: Sql | undefined = first; pairs; ) {
    const parents: Sql | undefined = await session.storeStep(
      `parents ${rounds.length + 1}`,
      parentsIn(subquery(pairs)),
    );
    const round: Sql = await session.scratch(
      `round ${rounds.length + 1}`,
      contractRound(pairs, parents, session.config.maxRecursion),
    );
    rounds.push(round);
    pairs = pairsLeft(round);
    // One round is almost never enough, so counting after it would be a wasted statement.
    if (rounds.length === 1) continue;
    const left = (await session.one(countPairsLeft(round))).count("pairs");
    if (left === 0) break;
    session.progress(`round ${rounds.length}, ${counted(left, "pair")} left`);
  }
  return { labelled: subquery(labelNodes(nodes, rounds)), rounds: rounds.length };
}
