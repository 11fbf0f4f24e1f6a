import { matchVersions, rivalFacts, tallyFacts, touchedFacts } from "../../../sql/derive/facts.js";
import {
  countMissing,
  keysOffered,
  servedInRange,
  sourceKeys,
  storedInRange,
  withoutKeys,
} from "../../../sql/derive/missing.js";
import type { Sql } from "../../../sql/fragment.js";
import { rivalsIn } from "../../../sql/read/tally.js";
import type { Stamp } from "../../../sql/stamp.js";
import type { TableChange } from "../../../sql/store/change.js";
import { heldAs, payloadOf, storeOf } from "../../../sql/store/facts.js";
import type { Offered } from "../../../sql/store/held.js";
import { Tables } from "../../../sql/store/overlay.js";
import { rankVersions } from "../../../sql/store/ranking.js";
import { CHANGES, hashedColumns, hashVersions, storeVersions } from "../../../sql/store/versions.js";
import { feedTitle } from "../../config/model.js";
import { counted, repairCommand, some } from "../phrases.js";
import type { BoundFact } from "../read/bind.js";
import type { FactOffer, Replay } from "../read/intake.js";
import { screenUndone } from "../read/undone.js";
import { refuseUnreadable, warnOfRows } from "../read/version-faults.js";
import { Session } from "../session.js";
import type { StoredFact } from "../store/rules.js";
import { nextRunId, type State } from "../store/state.js";
import { scrubFacts } from "./erase.js";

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
  /** Only in an undo: the versions that it takes back. */
  readonly undone?: number;
}

interface FactContext {
  readonly base: State;
  /** With the mapping and the validity windows as they will be. */
  readonly tables: Tables;
  /** Tables of the identifiers whose entity may have changed. */
  readonly touched: readonly Sql[];
}

export interface FactMerge {
  readonly layout: StoredFact;
  /** Every version that was looked at, ranked and matched. */
  readonly versions: Sql;
  /** Only in a replay of a stored fact. */
  readonly missing: Sql | undefined;
  readonly passedOver: Sql | undefined;
  readonly changes: readonly TableChange[];
  readonly result: FactResult;
  readonly oldestNew: Stamp | null;
}

async function offeredVersions(
  session: Session,
  { layout, erasure }: FactOffer,
  hashed: Sql,
  tables: Tables,
): Promise<Offered> {
  const store = storeOf(layout);
  if (!erasure) return { rows: hashed, isScrubbed: false };
  const versions = await session.scratch("unscrubbed facts", hashed);
  const scrubbed = await scrubFacts(session, erasure, { layout, versions, columns: hashedColumns(store) }, tables);
  return { rows: scrubbed.versions, isScrubbed: true };
}

/** Ranks the offered versions among the stored ones, and matches those and any that identity has moved under. */
export async function mergeFact(
  session: Session,
  { base, tables, touched }: FactContext,
  offer: FactOffer,
): Promise<FactMerge> {
  const { layout, delivery, replay } = offer;
  const runId = nextRunId(base);
  const store = storeOf(layout);
  const before = base.rules.facts.get(layout.name);
  session.progress(layout.name);

  const revisit = [
    ...touchedFacts(layout, touched),
    ...(replay ? [storedInRange(layout, replay)] : []),
    ...(offer.revisit ? [offer.revisit] : []),
  ];
  const held = before && { rows: heldAs(tables, layout, before), revisit };
  const hashed = { store, rows: hashVersions(store, offer.rows), held: held?.rows, fact: layout.name };
  const screened = offer.rows && (await screenUndone(session, tables, hashed, replay?.readsUndone));
  const ranked = await session.scratch(
    "fact versions",
    rankVersions(store, await offeredVersions(session, offer, screened?.rows ?? hashed.rows, tables), held, runId),
  );
  const versions = await session.scratch(
    "fact matches",
    matchVersions(layout, ranked, tables, session.config.identifiers),
  );
  const flag = layout.columns.find(
    ({ name }) => name.toLowerCase() === delivery?.feed.shape.deleted?.name.toLowerCase(),
  );
  const tally = await session.one(tallyFacts(versions, runId, flag));
  if (delivery) {
    const { feed } = delivery;
    const columns = payloadOf(layout).filter(({ name }) => !layout.ignored?.includes(name));
    refuseUnreadable(feed, feed.shape, tally);
    await warnOfRows(session, feed, feed.shape, tally, {
      columns,
      cells: rivalFacts(columns, rivalsIn(versions, runId)),
    });
    const replaysAll = replay && !replay.from && !replay.to;
    if (before && !replaysAll) warnOfNewColumns(session, delivery.feed, before);
  }

  const gone =
    replay && delivery && before
      ? await findMissing(session, delivery.feed, replay, keysOffered(versions, screened?.passedOver))
      : undefined;
  const deleted = gone && replay?.deleteMissing ? gone.count : 0;
  return {
    layout,
    versions,
    missing: gone?.table,
    passedOver: screened?.passedOver,
    changes: [
      // A store that no committed run knows of holds nothing of worth.
      { table: store.table, remove: before ? undefined : "all" },
      ...(screened?.changes ?? []),
      ...storeVersions(store, versions, tally.counts(CHANGES)),
      { table: store.table, remove: gone && { rows: gone.table, on: ["record_key"], count: deleted } },
    ],
    result: {
      name: layout.name,
      written: tally.count("written"),
      deleted: tally.count("deleted") + deleted,
      rematched: tally.count("rematched"),
      unmatched: tally.count("unmatched"),
      rejected: tally.count("null_keys") + tally.count("conflicts"),
      ...(gone ? { missing_from_source: gone.count } : {}),
      ...(offer.undone ? { undone: offer.undone } : {}),
    },
    oldestNew: tally.optionalStamp("oldest_new"),
  };
}

function warnOfNewColumns(session: Session, feed: BoundFact, before: StoredFact): void {
  const added = feed.layout.columns.slice(before.columns.length).map(({ name }) => name);
  if (added.length === 0) return;
  session.warn(
    `${feedTitle(feed)}: new column ${some(added)}. Older rows lack it until you run: ${repairCommand(feed)}`,
  );
}

/** The served facts of the range whose key the source no longer has. */
async function findMissing(
  session: Session,
  feed: BoundFact,
  replay: Replay,
  offered: Sql,
): Promise<{ table: Sql; count: number }> {
  const without = async (facts: Sql, keys: Sql) => {
    const table = await session.scratch("missing facts", withoutKeys(facts, keys));
    const row = await session.one(countMissing(table));
    return { table, count: row.count("missing"), example: row.optionalText("example") };
  };
  let missing = await without(servedInRange(feed.layout, replay), offered);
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
