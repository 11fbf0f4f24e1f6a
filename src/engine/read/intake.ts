import type { Erasure } from "../../../sql/clean/erasure.js";
import type { Sql } from "../../../sql/fragment.js";
import { subquery } from "../../../sql/fragment.js";
import { offerFacts, storedFactCells } from "../../../sql/read/facts.js";
import { keyedForm } from "../../../sql/read/form.js";
import { keyCells } from "../../../sql/read/keys.js";
import type { StampRange } from "../../../sql/stamp.js";
import { heldAs, storeOf } from "../../../sql/store/facts.js";
import { noRows } from "../../../sql/store/literals.js";
import { Tables } from "../../../sql/store/overlay.js";
import { inStep } from "../ask.js";
import { loadErasure } from "../clean/erasure.js";
import { counted } from "../phrases.js";
import { Session } from "../session.js";
import type { StoredFact } from "../store/rules.js";
import type { State } from "../store/state.js";
import { nextRunId } from "../store/state.js";
import { type ReadBatch, stageIdentifiers } from "./batch.js";
import type { BoundFact, BoundSource } from "./bind.js";
import { fillGaps } from "./fill.js";
import type { Revised } from "./keyed.js";
import { reviseSource, setAside } from "./keyed.js";
import { mergeRecords, type RecordMerge } from "./records.js";
import { offerIdentifiers } from "./stage.js";
import { type Delivery, ofFact, ofSource, rowsRead } from "./window.js";
import type { Withdrawal } from "./withdraw.js";
import { followVersions, noWithdrawal } from "./withdraw.js";

/** A range that is offered again. */
export interface Replay extends StampRange {
  /** Remove what the source no longer has. */
  readonly deleteMissing: boolean;
  /** Absorb again what an undo took back. */
  readonly readsUndone?: boolean;
}

/** Versions of a fact's rows, for the keyed merge. */
export interface FactOffer {
  readonly layout: StoredFact;
  readonly rows?: Sql;
  /** What `rows` must pass through, once it is known who is who. */
  readonly erasure?: Erasure | undefined;
  /** A SELECT of the `probe_key`s of stored rows to match again. */
  readonly revisit?: Sql;
  /** Only in an undo: how many versions it takes back. */
  readonly undone?: number;
  /** Only where the rows come from the fact's source. */
  readonly delivery?: Delivery<BoundFact>;
  readonly replay?: Replay | undefined;
}

/** What was read from the sources. */
export interface Intake {
  readonly deliveries: readonly Delivery[];
  /** Absent where no source gave identifier rows. */
  readonly batch: ReadBatch | undefined;
  readonly records: RecordMerge | undefined;
  readonly revised: readonly Revised[];
}

export interface Taken {
  readonly withdrawal: Withdrawal;
  readonly offers: readonly FactOffer[];
  readonly intake: Intake;
}

/**
 * Turns copied windows into a batch of identifier rows, new versions of records, and offers of facts. `history` is the
 * raw rows of an earlier epoch, which it gives once it knows the tables.
 */
export async function takeIn(
  session: Session,
  base: State,
  deliveries: readonly Delivery[],
  replay: Replay | undefined,
  history?: (tables: Tables) => Sql,
): Promise<Taken> {
  session.progress(`cleaning ${counted(rowsRead(deliveries), "row")}`);
  const erasure = await loadErasure(session, base);
  const revised: Revised[] = [];
  const sources: Delivery<BoundSource>[] = [];
  for (const delivery of deliveries.filter(ofSource)) {
    const { form } = delivery.feed;
    const one = keyedForm(form) ? await reviseSource(session, base, delivery, form, replay) : undefined;
    if (one) revised.push(one);
    sources.push(one?.delivery ?? delivery);
  }
  const each = (part: "turned" | "unlinking" | "rejected") => revised.flatMap((one) => one[part] ?? []);
  const ranked = noWithdrawal(base.tables.with(...revised.flatMap(({ changes }) => changes)));
  const withdrawal = await followVersions(session, ranked, each("turned"), nextRunId(base));

  const reading = {
    erasure,
    readsUndone: replay?.readsUndone,
    history: history?.(withdrawal.tables),
    hasRestamped: withdrawal.revived.length > 0,
  };
  const revisedBase = { ...base, tables: withdrawal.tables };
  const offer = await offerIdentifiers(session, revisedBase, sources, reading);
  const [staged, records] = await inStep(
    session,
    offer && stageIdentifiers(session, revisedBase, sources, offer, reading),
    mergeRecords(session, base, sources, { ...reading, rows: offer?.scrubbed, rejected: each("rejected") }),
  );
  const batch = staged && (await setAside(session, staged, each("unlinking"), nextRunId(base)));
  const offers: FactOffer[] = [];
  for (const delivery of deliveries.filter(ofFact))
    offers.push({ ...(await offerOf(session, base, delivery)), erasure, delivery, replay });
  const tables = (batch?.tables ?? withdrawal.tables).with(...(records?.changes ?? []));
  return { withdrawal: { ...withdrawal, tables }, offers, intake: { deliveries, batch, records, revised } };
}

async function offerOf(session: Session, { rules, tables }: State, delivery: Delivery<BoundFact>): Promise<FactOffer> {
  const { feed } = delivery;
  const { layout, shape } = feed;
  const before = rules.facts.get(layout.name);
  const held = before ? heldAs(tables, layout, before) : subquery(noRows(storeOf(layout).table));
  const rows = await fillGaps(session, delivery, keyCells(feed, shape), (columns, probeKeys) =>
    storedFactCells(held, layout, columns, probeKeys),
  );
  return { layout, rows: offerFacts(feed, shape, layout, rows, session.config.identifiers) };
}
