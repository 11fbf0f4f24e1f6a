import { asSpellings } from "../../../sql/clean/spellings.js";
import { type Sql, subquery } from "../../../sql/fragment.js";
import { idsBefore } from "../../../sql/resolve/former-ids.js";
import { hubsOfLinks, withNames } from "../../../sql/resolve/hubs.js";
import { movesOf, type Prior, priorInEpoch } from "../../../sql/resolve/ids.js";
import {
  compareWithFormer,
  droppedFrom,
  listParts,
  mappingOf,
  moveMapping,
  tallyMoves,
} from "../../../sql/resolve/moves.js";
import { linkMembers } from "../../../sql/resolve/pairs.js";
import { Tables } from "../../../sql/store/overlay.js";
import { MAPPING, SPELLINGS } from "../../../sql/store/tables.js";
import { identifierOf } from "../clean/identifier.js";
import { Fields } from "../fields.js";
import { counted, spellIdentifier } from "../phrases.js";
import type { Session } from "../session.js";
import { nextRunId, type State } from "../store/state.js";
import { HUB_NEIGHBOURS, hubAdvice, warnOfHubs } from "./hubs.js";
import type { Groups } from "./limits.js";
import type { Scope } from "./scope.js";

export interface Counts {
  /** Entities created. */
  readonly born: number;
  /** Identifiers that joined an entity. */
  readonly accreted: number;
  /** Entities retired by a merge. */
  readonly merged: number;
  /** Identifiers that moved in a merge. */
  readonly repointed: number;
  /** Known identifiers that were seen again. */
  readonly reobserved: number;
  /** Entities that were split off, or that took identifiers from another. */
  readonly split: number;
  /** Identifiers that were forgotten, or that no row carries any longer. */
  readonly removed: number;
  /** Pairs that a limit refuses, and did not before. */
  readonly refused: number;
}

export const NO_COUNTS: Counts = {
  born: 0,
  accreted: 0,
  merged: 0,
  repointed: 0,
  reobserved: 0,
  split: 0,
  removed: 0,
  refused: 0,
};

/** What a rebuild does to the ids that consumers hold. */
export interface IdChanges {
  readonly former_ids: number;
  /** Ids that no entity has any longer. */
  readonly ids_retired: number;
  readonly identifiers_renumbered: number;
  /** Identifiers that the sources no longer give. */
  readonly identifiers_dropped: number;
}

/** One of the entities that an entity is left as. */
export interface Part {
  readonly previous_entity_id: string;
  /** The same as before for one of the parts. */
  readonly entity_id: string;
  readonly identifiers: number;
  /** Its strongest identifier, or its smallest. */
  readonly example: string;
}

export interface Moves {
  /** One row for each identifier whose entity changes. */
  readonly table: Sql;
  readonly moved: number;
  /** Whether the identifiers that leave are forgotten, rather than withdrawn. */
  readonly isErasing: boolean;
  /** With the mapping moved. */
  readonly tables: Tables;
  /** Only for a scope that is all `news`: tables with just its spellings and mapping rows, which spare a read of history. */
  readonly ofBatch: Tables | undefined;
  readonly counts: Counts;
  readonly entitiesAdded: number;
  /** The most earlier entities that merge into one. */
  readonly fused: number;
  /** Only where a mapping is replaced. */
  readonly idChanges: IdChanges | undefined;
  /** Only where that drops identifiers which the log has told of. */
  readonly dropped: { readonly rows: Sql; readonly count: number } | undefined;
  /** Only where a command has reopened entities. */
  readonly parts: readonly Part[] | undefined;
  readonly rounds: number;
}

const PARTS_LISTED = 50;

export async function assignIds(
  session: Session,
  base: State,
  { scope, groups }: { scope: Scope; groups: Groups },
  prior: Prior = priorInEpoch(base.epoch, nextRunId(base)),
): Promise<Moves> {
  const { reopened, arrived } = scope;
  const { tables } = groups;
  // Priority matters only to an id whose identifiers may part.
  const priority = (reopened ?? prior.claims) || groups.isContested ? scope.policy.priority : [];
  const past =
    prior.undoing && (await session.scratch("ids before", idsBefore(prior.undoing, groups.labelled, tables)));
  const table = await session.scratch(
    "moves",
    movesOf(groups.labelled, tables, { ...prior, priority, past }, reopened),
  );
  // A reopened entity's hubs are no news, and match rules have their own warning.
  const links =
    reopened || scope.matches?.gained
      ? arrived && (await session.scratch("new links", linkMembers(arrived)))
      : groups.linkMembers;
  const hubs = links && subquery(hubsOfLinks(links, HUB_NEIGHBOURS));
  const tally = await session.one(tallyMoves(table, groups.nodes, hubs));
  if (hubs && tally.count("hubs_found") > 0)
    await warnOfHubs(session, withNames(hubs, groups.nodes), (hub) => hubAdvice(scope.policy, hub));
  const { former, formerIds = former, formerlySpelt = former, isLogged } = prior;
  const found = former && (await session.one(compareWithFormer(table, formerIds ?? former, formerlySpelt ?? former)));
  const idChanges = found?.counts(ID_CHANGES);
  const count = isLogged ? found?.count("unspelt") : undefined;
  return {
    table,
    moved: tally.count("moved"),
    isErasing: prior.isErasing ?? false,
    tables: tables.with(moveMapping(table, { added: tally.count("mapped"), removed: tally.count("unmapped") })),
    ofBatch:
      scope.news &&
      tables.only(SPELLINGS, asSpellings(scope.news.cleaned)).only(MAPPING, mappingOf(groups.nodes, table)),
    counts: {
      ...tally.counts(["born", "accreted", "merged", "repointed", "reobserved"]),
      split: tally.count("split_off"),
      removed: tally.count("removed"),
      refused: groups.refused,
    },
    entitiesAdded: tally.count("started") - tally.count("retired"),
    fused: tally.count("fused"),
    idChanges,
    dropped:
      formerlySpelt && count
        ? { rows: await session.scratch("dropped", droppedFrom(formerlySpelt, table)), count }
        : undefined,
    parts:
      reopened && !arrived
        ? (await session.query(listParts(reopened, table, scope.policy, PARTS_LISTED))).map(partOf)
        : undefined,
    rounds: groups.rounds,
  };
}

const ID_CHANGES = ["former_ids", "ids_retired", "identifiers_renumbered", "identifiers_dropped"] as const;

const partOf = (row: Fields): Part => ({
  previous_entity_id: row.text("former_id"),
  entity_id: row.text("entity_id"),
  identifiers: row.count("identifiers"),
  example: spellIdentifier(identifierOf(row)),
});

export const describeMoves = ({ moved, rounds }: Moves): string =>
  `${counted(moved, "move")} in ${counted(rounds, "round")}`;
