import {
  type Erasure,
  offerScrubbed,
  originalsOf,
  scrubbedVersions,
  scrubFacts,
  VERSION,
  withoutOriginals,
} from "../../../sql/clean/erasure.js";
import { matchVersions, type Outlook, tallyFacts, touchedFacts } from "../../../sql/derive/facts.js";
import {
  countMissing,
  deleteMissing,
  keysOffered,
  servedInRange,
  sourceKeys,
  storedInRange,
  withoutKeys,
} from "../../../sql/derive/missing.js";
import { type Sql, type Statement, subquery } from "../../../sql/fragment.js";
import { offerFacts } from "../../../sql/read/facts.js";
import { type StampRange } from "../../../sql/read/window.js";
import type { Stamp } from "../../../sql/stamp.js";
import { deleteMatching } from "../../../sql/store/change.js";
import { heldAs, storeOf } from "../../../sql/store/facts.js";
import { emptyTable } from "../../../sql/store/literals.js";
import { mergeVersions, rankVersions } from "../../../sql/store/versions.js";
import { feedTitle } from "../../config/model.js";
import { counted, repairCommand } from "../phrases.js";
import { type BoundFact } from "../read/bind.js";
import { type Delivery } from "../read/window.js";
import { Session } from "../session.js";
import { survivingRules } from "../store/install.js";
import { type StoredFact } from "../store/rules.js";
import { erasureOf, type State } from "../store/state.js";
import { refuseUnreadable, warnOfNewColumns, warnOfRows } from "./fact-warnings.js";

export interface FactResult {
  readonly name: string;
  /** Rows that are new to the fact table, or replace an earlier revision. */
  readonly written: number;
  readonly deleted: number;
  /** Stored rows whose entity changed. */
  readonly rematched: number;
  /** Of those written or rematched, the rows with no entity. */
  readonly unmatched: number;
  readonly rejected: number;
  /** Only in a repair: rows whose key the source no longer has. */
  readonly missing_from_source?: number;
}

/** A range that is offered again. */
export interface Replay extends StampRange {
  /** Remove the facts whose key the source no longer has. */
  readonly deleteMissing: boolean;
}

export interface FactContext {
  readonly state: State;
  readonly rebuild: boolean;
  readonly runId: number;
  readonly replay: Replay | undefined;
  readonly outlook: Outlook;
  /** Only where the run forgets something. */
  readonly forgetting?: Erasure | undefined;
}

export interface FactMerge {
  readonly layout: StoredFact;
  /** Every version that was looked at, ranked and matched. */
  readonly versions: Sql;
  /** Only in a replay of a stored fact. */
  readonly missing: Sql | undefined;
  readonly statements: readonly Statement[];
  readonly result: FactResult;
  readonly oldestNew: Stamp | null;
}

/** The facts that were delivered, and any other stored one that this run's identity changes can affect. */
export async function mergeFacts(
  session: Session,
  context: FactContext,
  deliveries: readonly Delivery<BoundFact>[],
): Promise<FactMerge[]> {
  const merges: FactMerge[] = [];
  for (const delivery of deliveries) merges.push(await mergeFact(session, context, delivery.feed.layout, delivery));
  const undelivered = affectedFacts(context).filter(({ name }) => !deliveries.some(({ feed }) => feed.name === name));
  for (const layout of undelivered) merges.push(await mergeFact(session, context, layout, undefined));
  return merges;
}

/** The stored facts that a run can change without reading them. */
function affectedFacts({ state, rebuild, outlook, forgetting }: FactContext): StoredFact[] {
  if (rebuild) return [];
  const stored = [...survivingRules(state).facts.values()];
  if (forgetting) return stored;
  return outlook.touched.length > 0 ? stored.filter(({ match }) => match.length > 0) : [];
}

/** A delivery's rows, with any forgotten cells blanked. */
function offerDelivery(session: Session, state: State, { feed, rows }: Delivery<BoundFact>): Sql {
  const offered = offerFacts(feed, feed.shape, feed.layout, rows, session.config.identifiers);
  const erasure = erasureOf(state);
  return erasure ? scrubFacts(feed.layout, subquery(offered), erasure) : offered;
}

async function mergeFact(
  session: Session,
  context: FactContext,
  layout: StoredFact,
  delivery: Delivery<BoundFact> | undefined,
): Promise<FactMerge> {
  const { state, runId, replay, outlook } = context;
  const rules = session.config.identifiers;
  const store = storeOf(layout);
  const exists = state.catalog.has(store.table.name);
  const before = context.rebuild || !exists ? undefined : state.rules.facts.get(layout.name);
  session.progress(layout.name);

  const revisit = [...touchedFacts(layout, outlook), ...(replay && delivery ? [storedInRange(layout, replay)] : [])];
  // A version that loses a cell is deleted, and offered again without it.
  const scrubbed =
    context.forgetting && (await session.scratch("scrubbed facts", scrubbedVersions(layout, context.forgetting)));
  const offered = scrubbed ? offerScrubbed(layout, scrubbed) : delivery && offerDelivery(session, state, delivery);
  const heldRows = before && (scrubbed ? withoutOriginals(heldAs(layout, before), scrubbed) : heldAs(layout, before));
  const ranked = await session.scratch(
    "fact versions",
    rankVersions(store, offered, heldRows && { rows: heldRows, revisit }, runId),
  );
  const versions = await session.scratch("fact matches", matchVersions(layout, ranked, outlook, rules));
  const flag = layout.columns.find(
    ({ name }) => name.toLowerCase() === delivery?.feed.shape.deleted?.name.toLowerCase(),
  );
  const tally = await session.one(tallyFacts(versions, runId, flag));
  if (delivery) {
    refuseUnreadable(delivery.feed, tally);
    warnOfRows(session, delivery.feed, tally);
    const replaysAll = replay && !replay.from && !replay.to;
    if (before && !replaysAll) warnOfNewColumns(session, delivery.feed, before);
  }

  const gone = replay && delivery && before ? await findMissing(session, delivery.feed, replay, versions) : undefined;
  return {
    layout,
    versions,
    missing: gone?.table,
    statements: [
      ...(exists && !before ? [emptyTable(store.table)] : []),
      ...(scrubbed ? [deleteMatching(store.table, originalsOf(scrubbed), VERSION)] : []),
      ...(tally.count("changed") > 0 ? [mergeVersions(store, versions, tally.count("replaced"))] : []),
      ...(gone && gone.count > 0 && replay?.deleteMissing ? [deleteMissing(layout, gone.table)] : []),
    ],
    result: {
      name: layout.name,
      written: tally.count("written"),
      deleted: tally.count("deleted") + (gone && replay?.deleteMissing ? gone.count : 0),
      rematched: tally.count("rematched"),
      unmatched: tally.count("unmatched"),
      rejected: tally.count("null_keys") + tally.count("conflicts"),
      ...(gone ? { missing_from_source: gone.count } : {}),
    },
    oldestNew: tally.optionalStamp("oldest_new"),
  };
}

/** The served facts of the range whose key the source no longer has. */
async function findMissing(
  session: Session,
  feed: BoundFact,
  replay: Replay,
  versions: Sql,
): Promise<{ table: Sql; count: number }> {
  const without = async (facts: Sql, keys: Sql) => {
    const table = await session.scratch("missing facts", withoutKeys(facts, keys));
    const row = await session.one(countMissing(table));
    return { table, count: row.count("missing"), example: row.optionalText("example") };
  };
  let missing = await without(servedInRange(feed.layout, replay), keysOffered(versions));
  // A row that was updated in place has a later stamp. Before deleting, no part of the source goes unsearched.
  if (missing.count > 0 && (replay.to || (replay.from && replay.deleteMissing))) {
    const rest = { from: replay.deleteMissing ? null : replay.to, to: null };
    missing = await without(missing.table, sourceKeys(feed, feed.shape, rest));
  }
  if (missing.count > 0 && !replay.deleteMissing) {
    session.warn(
      `${feedTitle(feed)}: ${counted(missing.count, "row is", "rows are")} no longer in the source, such as key ${missing.example}. ` +
        `To remove such rows: ${repairCommand(feed, replay)} --delete-missing`,
    );
  }
  return missing;
}
