import { refusal } from "../../../adapters/errors.js";
import { type Sql, sql } from "../../../sql/fragment.js";
import { countRows, isIn, where } from "../../../sql/relations.js";
import {
  contestedComponents,
  openedIdentifiers,
  openedWith,
  outranked,
  relabelled,
} from "../../../sql/resolve/contested.js";
import { mergeRows } from "../../../sql/resolve/decided.js";
import { allInReach, freedEntities, refusedEnds, refusedPairs } from "../../../sql/resolve/freed.js";
import { matchesOf, matchRows } from "../../../sql/resolve/match-links.js";
import { betweenNodes } from "../../../sql/resolve/nodes.js";
import {
  findOverridden,
  orderedPairs,
  PAIR,
  pairsBeyond,
  reconsidered,
  refusedAmong,
  rowsAmong,
  storedRowsAmong,
  withValues,
} from "../../../sql/resolve/refusals.js";
import { mayRefuse } from "../../../sql/settings.js";
import { MATCHED } from "../../../sql/store/match-tables.js";
import type { Tables } from "../../../sql/store/overlay.js";
import { REFUSED } from "../../../sql/store/tables.js";
import { commandOn } from "../phrases.js";
import { Session } from "../session.js";
import { type Components, connect, findComponents } from "./components.js";
import { settlePairs } from "./rounds.js";
import type { Scope } from "./scope.js";

export interface Groups extends Components {
  /** With the refused pairs brought up to date. */
  readonly tables: Tables;
  /** How many pairs are refused that were not before. */
  readonly refused: number;
  /** Whether a limit may have taken a known entity apart. */
  readonly isContested: boolean;
}

/** Finds which identifiers belong together: those that are connected, as far as the limits allow. */
export async function group(session: Session, scope: Scope): Promise<Groups> {
  const { tables, policy, reopened } = scope;
  const components = await findComponents(session, scope);
  const unlimited = { ...components, tables, refused: 0, isContested: false };
  if (!mayRefuse(policy) && tables.isEmpty(REFUSED)) return unlimited;
  const settled = await settleContested(session, scope, components.labelled);
  if (!settled && (!reopened || tables.isEmpty(REFUSED))) return unlimited;

  const before = reconsidered(tables, settled?.placed, reopened);
  const [gone, added] = [
    await session.scratch("pairs refused before", sql`SELECT * FROM ${before} AS p`),
    settled?.refused,
  ];
  const found = await session.one(countRows({ gone, ...(added && { added, fresh: pairsBeyond(added, gone) }) }));
  return {
    ...components,
    ...(settled && { labelled: relabelled(components.labelled, settled.placed) }),
    rounds: components.rounds + (settled?.rounds ?? 0),
    tables: tables.with({
      table: REFUSED,
      remove: { rows: gone, on: PAIR, count: found.count("gone") },
      add: added && { rows: added, count: found.count("added") },
    }),
    refused: found.count("fresh"),
    isContested: settled !== undefined,
  };
}

/**
 * Resolves the components that would break a limit from all their pairs. Where that takes an entity apart, the entities
 * that it had refused are opened too, and it is all resolved again.
 */
async function settleContested(session: Session, scope: Scope, labelled: Sql) {
  const { tables, policy, mapping, decided } = scope;
  const losers = mapping && scope.hasStored ? outranked(withValues(scope), policy) : undefined;
  const contested = await session.scratch("contested", contestedComponents(labelled, scope, losers));
  if ((await session.one(countRows({ contested }))).count("contested") === 0) return undefined;

  let opened = await session.scratch("opened", openedIdentifiers(labelled, tables, contested));
  for (let pass = 1; ; pass++) {
    const merges = decided ? [mergeRows(decided)] : [];
    const matched = tables.isEmpty(MATCHED) ? [] : [matchRows(matchesOf(opened, tables), policy, tables)];
    const rows = mapping ? [storedRowsAmong(opened, tables), ...merges, ...matched] : [rowsAmong(scope, opened)];
    const pairs = await session.scratch("ordered pairs", orderedPairs(rows, opened, policy));
    const { placed, rounds } = await settlePairs(session, scope, opened, pairs);
    const freed = tables.isEmpty(REFUSED)
      ? undefined
      : await session.scratch("freed entities", freedEntities(placed, contested, tables));
    if (!freed || (await session.one(countRows({ freed }))).count("freed") === 0) {
      if (decided) await checkDecisions(session, scope, decided, placed);
      return { placed, rounds, refused: refusedAmong(pairs, placed) };
    }
    const entities = pass === 1 ? freed : await spread(session, scope, freed, opened);
    const more = openedIdentifiers(labelled, tables, where(labelled, isIn("entity_id", entities)), entities);
    opened = await session.scratch("opened", openedWith(opened, more));
  }
}

/** A change that has got past its neighbours may go on for long, so all that refused pairs connect is opened at once. */
async function spread(session: Session, { tables, reopened }: Scope, freed: Sql, opened: Sql): Promise<Sql> {
  const ends = await session.scratch("refused ends", refusedEnds(tables));
  const { labelled } = await connect(session, betweenNodes(refusedPairs(tables), ends), ends);
  return session.scratch("entities in reach", allInReach(labelled, freed, [opened, ...(reopened ? [reopened] : [])]));
}

/** Trusted links beat a decision to keep two apart. A new decision must not bring that about. */
async function checkDecisions(session: Session, { runId, isDeciding }: Scope, decided: Sql, placed: Sql) {
  for (const row of await session.query(findOverridden(decided, placed, runId))) {
    const ends = [row.text("one_end"), row.text("other_end")];
    const [both, explain, run] = [ends.join(" and "), commandOn("explain", ends), row.count("run_id")];
    if (!isDeciding) {
      session.warn(
        `${both} are to be kept apart since run ${run}, but trusted links now join them, and those are never refused. To see which: ${explain}`,
      );
    } else if (run === runId) {
      throw refusal(
        "contradictory_decision",
        `${both} cannot be kept apart: merges or a trusted source join them, and those are never refused.`,
        `See what joins them with \`${explain}\`. Take a merge back with \`nexus lift A B\`, or a trusted row with \`nexus split --event\`.`,
      );
    } else {
      throw refusal(
        "contradictory_decision",
        `This merge would join ${both}, which run ${run} decided to keep apart.`,
        `If they are one after all, first take that back: ${commandOn("lift", ends)}`,
      );
    }
  }
}
