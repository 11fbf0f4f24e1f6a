import { type Sql, subquery } from "../../../sql/fragment.js";
import { contractRound, countEdgesLeft, edgesLeft, labelNodes } from "../../../sql/resolve/components.js";
import { withoutHubs } from "../../../sql/resolve/hubs.js";
import { contractEdges, contractedNodes, plainNodes } from "../../../sql/resolve/nodes.js";
import { linkMembers, starEdges } from "../../../sql/resolve/pairs.js";
import { counted } from "../phrases.js";
import type { Session } from "../session.js";

export interface Components {
  /** Each identifier, with its prior entity if it has one. */
  readonly nodes: Sql;
  /** The same, with its component. */
  readonly labelled: Sql;
  /** Every link's members, before any filter. */
  readonly members: Sql;
  readonly rounds: number;
}

export interface ComponentOptions {
  /** Whether to treat each entity in the mapping as one node. */
  readonly contract: boolean;
  readonly autofilter: number | undefined;
}

/** Finds which identifiers of `rows` are connected. */
export async function findComponents(
  session: Session,
  rows: Sql,
  { contract, autofilter }: ComponentOptions,
): Promise<Components> {
  const nodes = await session.scratch("nodes", contract ? contractedNodes(rows) : plainNodes(rows));
  const members = await session.scratch("link members", linkMembers(rows, nodes));
  const linking =
    autofilter === undefined ? members : await session.scratch("filtered", withoutHubs(members, autofilter));

  const rounds: Sql[] = [];
  for (let edges = contract ? contractEdges(starEdges(linking), nodes) : starEdges(linking); ; ) {
    const round = await session.scratch(
      `round ${rounds.length + 1}`,
      contractRound(edges, session.config.maxRecursion),
    );
    rounds.push(round);
    edges = edgesLeft(round);
    // One round is almost never enough, so counting after it would be a wasted statement.
    if (rounds.length === 1) continue;
    const left = (await session.one(countEdgesLeft(round))).count("edges");
    if (left === 0) break;
    session.progress(`round ${rounds.length}, ${counted(left, "edge")} left`);
  }
  return { labelled: subquery(labelNodes(nodes, rounds)), nodes, members, rounds: rounds.length };
}
