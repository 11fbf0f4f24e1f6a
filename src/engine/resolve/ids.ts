import type { Sql } from "../../../sql/fragment.js";
import { keptIds } from "../../../sql/operations/keep-ids.js";
import { hubs, nameHubs } from "../../../sql/resolve/hubs.js";
import { classifyBatch, classifyRebuild, compareWithFormer, tallyChanges } from "../../../sql/resolve/ids.js";
import { identifierOf } from "../clean/identifier.js";
import { counted, formatCount, spellIdentifier } from "../phrases.js";
import type { Session } from "../session.js";
import { type Components, findComponents } from "./components.js";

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
  /** Entities that were split off. */
  readonly split: number;
  /** Identifiers that were forgotten. */
  readonly removed: number;
}

export const NO_COUNTS: Counts = { born: 0, accreted: 0, merged: 0, repointed: 0, reobserved: 0, split: 0, removed: 0 };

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
  /** The same as before for the largest part. */
  readonly entity_id: string;
  readonly identifiers: number;
  /** Its smallest identifier. */
  readonly example: string;
}

export interface Decisions {
  readonly table: Sql;
  readonly rows: number;
  readonly counts: Counts;
  readonly entitiesAdded: number;
  readonly identifiersAdded: number;
  readonly idChanges: IdChanges | undefined;
  /** Only where entities were resolved again. */
  readonly parts?: readonly Part[];
  readonly rounds: number;
}

/** What a run starts from: the current epoch's entities, or nothing, perhaps in place of a former mapping. */
export type Prior =
  | { readonly kind: "epoch"; readonly epoch: number; readonly runId: number }
  | {
      readonly kind: "nothing";
      readonly former: Sql | undefined;
      readonly keep?: { readonly old: Sql; readonly salt: number };
    };

const HUB_NEIGHBOURS = 50;
const HUBS_NAMED = 20;

const hubLimit = ({ config }: Session): number => Math.min(config.autofilter ?? HUB_NEIGHBOURS, HUB_NEIGHBOURS);

/** Decides every identifier's entity, in one change table. */
export async function decide(session: Session, rows: Sql, prior: Prior): Promise<Decisions> {
  const { autofilter } = session.config;
  const components = await findComponents(session, rows, { contract: prior.kind === "epoch", autofilter });
  const { nodes, labelled, members, rounds } = components;
  const table = await session.scratch(
    "changes",
    prior.kind === "epoch"
      ? classifyBatch(labelled, prior.epoch, prior.runId)
      : classifyRebuild(
          labelled,
          prior.former,
          prior.keep && { ...prior.keep, won: await session.scratch("kept ids", keptIds(labelled, prior.keep.old)) },
        ),
  );
  const tally = await session.one(tallyChanges(table, nodes, hubs(members, hubLimit(session))));
  if (tally.count("hubs_found") > 0) await warnOfHubs(session, components);
  const counts = {
    ...NO_COUNTS,
    born: tally.count("born"),
    accreted: tally.count("accreted"),
    merged: tally.count("merged"),
    repointed: tally.count("repointed"),
    reobserved: tally.count("reobserved"),
  };
  const idChanges = prior.kind === "nothing" && prior.former ? await compare(session, table, prior.former) : undefined;
  const changed = tally.count("changed");
  return {
    table,
    rows: changed,
    counts,
    entitiesAdded: counts.born - counts.merged,
    identifiersAdded: changed - counts.repointed,
    idChanges,
    rounds,
  };
}

async function compare(session: Session, changes: Sql, former: Sql): Promise<IdChanges> {
  const row = await session.one(compareWithFormer(changes, former));
  return {
    former_ids: row.count("former_ids"),
    ids_retired: row.count("ids_retired"),
    identifiers_renumbered: row.count("identifiers_renumbered"),
    identifiers_dropped: row.count("identifiers_dropped"),
  };
}

async function warnOfHubs(session: Session, { members, nodes }: Components): Promise<void> {
  const { autofilter = Number.POSITIVE_INFINITY } = session.config;
  const named = await session.query(nameHubs(members, nodes, hubLimit(session), HUBS_NAMED));
  for (const hub of named) {
    const identifier = identifierOf(hub);
    const neighbours = hub.count("neighbours");
    const advice =
      neighbours > autofilter
        ? "edge_quality.autofilter dropped its links."
        : `If it is shared or junk it merges strangers: list it under identifiers.${identifier.type}.blocked, or set max_links there.`;
    session.warn(
      `${spellIdentifier(identifier)} has at least ${formatCount(neighbours)} neighbours in this batch. ${advice}`,
    );
  }
  const unnamed = (named[0]?.count("hub_count") ?? 0) - named.length;
  if (unnamed > 0)
    session.warn(
      `${counted(unnamed, "more identifier has", "more identifiers have")} too many neighbours in this batch.`,
    );
}
