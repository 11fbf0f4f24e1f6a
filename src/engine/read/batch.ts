import { refusal } from "../../../adapters/errors.js";
import { MAX_VALUE_LENGTH, type Problem } from "../../../sql/clean/normalize.js";
import { newSpellings } from "../../../sql/clean/spellings.js";
import type { Sql } from "../../../sql/fragment.js";
import { storedAsBatch, tallyBatch } from "../../../sql/read/batch.js";
import { givesIdentifiers } from "../../../sql/read/rows.js";
import type { Stamp } from "../../../sql/stamp.js";
import { Tables } from "../../../sql/store/overlay.js";
import type { Spelled } from "../../../sql/store/rows.js";
import { SPELLINGS } from "../../../sql/store/tables.js";
import { feedId } from "../../config/model.js";
import type { Asking } from "../ask.js";
import type { Fields } from "../fields.js";
import { counted, formatCount, some } from "../phrases.js";
import type { Session } from "../session.js";
import type { Seen } from "../store/rules.js";
import type { State } from "../store/state.js";
import type { BoundSource } from "./bind.js";
import { warnOfInvalid } from "./invalid.js";
import type { OfferedRows, Passage, Staged } from "./stage.js";
import { stage } from "./stage.js";
import { checkTypes } from "./types.js";
import type { Delivery } from "./window.js";

/** The values that are not identifiers, by reason. */
export type Dropped = Record<Problem, number>;

export const noneDropped = (): Dropped => ({
  placeholder: 0,
  invalid: 0,
  blocked: 0,
  too_long: 0,
  untyped: 0,
  forgotten: 0,
});

/** Identifier rows with BATCH_COLUMNS. */
export interface Batch extends Spelled {
  /** How many are not stored yet. */
  readonly freshRows: number;
  /** Whether any asks to link in this run. */
  readonly mayLink: boolean;
  /** Whether any may be stored. */
  readonly hasStored: boolean;
}

/** For an operation that reads no source. */
export const storedBatch = async (session: Session, tables: Tables, rows: Sql, arrives?: Sql): Promise<Batch> => ({
  rows: await session.scratch("batch", storedAsBatch(rows, arrives)),
  spellings: tables.read(SPELLINGS),
  freshRows: 0,
  mayLink: arrives !== undefined,
  hasStored: true,
});

export interface ReadBatch extends Batch, Staged {
  readonly dropped: Dropped;
  readonly seen: Seen;
  /** The lowest stamp among the fresh rows, by `feedId`. */
  readonly oldestNew: ReadonlyMap<string, Stamp>;
}

// Far above any real model. More means that a column of values is being read as a column of types.
const MAX_TYPE_PAIRS = 5000;
const MAX_ENTITY_TYPES = 200;

export async function* stageIdentifiers(
  session: Session,
  base: State,
  sources: readonly Delivery<BoundSource>[],
  offer: OfferedRows,
  passage: Passage,
): Asking<ReadBatch> {
  const deliveries = sources.filter(({ feed }) => givesIdentifiers(feed.form));
  const staged = yield* stage(session, offer, passage);
  const tally = yield tallyBatch(staged, MAX_TYPE_PAIRS + 1);

  const distinct = (rows: readonly Fields[], column: string) =>
    new Set(rows.flatMap((row) => row.optionalText(column) || []));
  const admitted = tally.filter((row) => row.optionalText("problem") === null);
  const seen = {
    sources: new Set(deliveries.flatMap(({ feed, rowCount }) => (rowCount > 0 || passage.history ? feed.source : []))),
    identifierTypes: distinct(tally, "identifier_type"),
    entityTypes: distinct(admitted, "entity_type"),
  };
  if (tally.length > MAX_TYPE_PAIRS || seen.entityTypes.size > MAX_ENTITY_TYPES) {
    throw refusal(
      "too_many_types",
      `${some([...seen.sources])} brought more than ${MAX_ENTITY_TYPES} entity types or ${formatCount(MAX_TYPE_PAIRS)} identifier types.`,
      "Check that entity_type and identifier_type hold names such as person and email, and not values.",
    );
  }

  const dropped = noneDropped();
  for (const row of tally) {
    const problem = row.optionalText("problem") as Problem | null;
    if (problem) dropped[problem] += row.count("offered_rows");
  }
  const oldestNew = new Map<string, Stamp>();
  for (const [place, delivery] of deliveries.entries()) {
    const { feed, rowCount, takenRows = rowCount } = delivery;
    const own = tally.filter((row) => row.count("feed") === place);
    const [oldest] = own.flatMap((row) => row.optionalStamp("oldest_new") ?? []).sort();
    if (oldest) oldestNew.set(feedId(feed), oldest);
    const mayNameNobody = staged.passedOver !== undefined || (feed.form.form === "wide" && feed.form.mayNameNobody);
    warnOfSource(session, feed.name, mayNameNobody ? 0 : takenRows, own);
    if (own.some((row) => row.optionalText("problem") === "invalid"))
      await warnOfInvalid(session, delivery, staged.cleaned);
  }
  checkTypes(session, base, seen);

  const add = { rows: newSpellings(staged.spellings), count: tally[0]?.count("new_spellings") ?? 0 };
  const tables = staged.tables.with({ table: SPELLINGS, add });
  const spellings = staged.hasStored ? tables.read(SPELLINGS) : staged.spellings;
  const freshRows = sum(tally, "fresh_rows");
  return { ...staged, spellings, tables, freshRows, mayLink: freshRows > 0, dropped, seen, oldestNew };
}

const sum = (rows: readonly Fields[], column: string): number =>
  rows.reduce((total, row) => total + row.count(column), 0);

/** Placeholders and blocked values are expected, and only counted. These are signs of a broken source. */
function warnOfSource(session: Session, source: string, rowCount: number, tally: readonly Fields[]): void {
  const having = (problem: Problem | null) =>
    sum(
      tally.filter((row) => row.optionalText("problem") === problem),
      "offered_rows",
    );
  const warn = (count: number, what: string) => {
    if (count > 0) session.warn(`Source ${source}: ${counted(count, "row")} ${what}`);
  };
  warn(having("untyped"), "had no entity_type or identifier_type, and gave no identifier.");
  warn(
    having("too_long"),
    `had a value of over ${formatCount(MAX_VALUE_LENGTH)} characters, which is not an identifier.`,
  );
  warn(sum(tally, "edgeless_rows"), "had no edge_id, and linked to nothing.");
  if (having(null) === 0 && rowCount >= 100)
    warn(rowCount, "gave not one identifier. Check that its identifier columns are filled.");
}
