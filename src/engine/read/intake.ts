import type { Erasure } from "../../../sql/clean/erasure.js";
import type { Sql } from "../../../sql/fragment.js";
import { offerFacts } from "../../../sql/read/facts.js";
import type { StampRange } from "../../../sql/stamp.js";
import { loadErasure } from "../clean/erasure.js";
import { counted } from "../phrases.js";
import { Session } from "../session.js";
import type { StoredFact } from "../store/rules.js";
import type { State } from "../store/state.js";
import { type ReadBatch, stageIdentifiers } from "./batch.js";
import type { BoundFact } from "./bind.js";
import { mergeRecords, type RecordMerge } from "./records.js";
import { type Delivery, ofFact, ofSource, rowsRead } from "./window.js";

/** A range that is offered again. */
export interface Replay extends StampRange {
  /** Remove the facts whose key the source no longer has. */
  readonly deleteMissing: boolean;
}

/** Versions of a fact's rows, for the keyed merge. */
export interface FactOffer {
  readonly layout: StoredFact;
  readonly rows?: Sql;
  /** What `rows` must pass through, once it is known who is who. */
  readonly erasure?: Erasure | undefined;
  /** A SELECT of the `probe_key`s of stored rows to match again. */
  readonly revisit?: Sql;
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
}

/** Turns copied windows into a batch of identifier rows, new versions of records, and offers of facts. */
export async function takeIn(
  session: Session,
  base: State,
  deliveries: readonly Delivery[],
  replay: Replay | undefined,
) {
  const sources = deliveries.filter(ofSource);
  session.progress(`cleaning ${counted(rowsRead(deliveries), "row")}`);
  const erasure = await loadErasure(session, base);
  const batch = await stageIdentifiers(session, base, sources, erasure);
  const records = await mergeRecords(session, base, sources, erasure && { erasure, rows: batch?.scrubbed });
  const offers = deliveries.filter(ofFact).map((delivery): FactOffer => {
    const { feed } = delivery;
    const rows = offerFacts(feed, feed.shape, feed.layout, delivery.rows, session.config.identifiers);
    return { layout: feed.layout, rows, erasure, delivery, replay };
  });
  const intake: Intake = { deliveries, batch, records };
  const tables = batch?.tables ?? base.tables;
  return { tables: records ? tables.with(records.change) : tables, batch, offers, intake };
}
