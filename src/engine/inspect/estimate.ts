import { failure, refusal } from "../../../adapters/errors.js";
import type { Statement } from "../../../sql/fragment.js";
import { factReads, ORDINARY_READS, readOf, SCRATCH_FACTOR, TABLES_NAMED } from "../../../sql/inspect/bill.js";
import { copyWindow } from "../../../sql/read/window.js";
import { storeOf } from "../../../sql/store/facts.js";
import { READS } from "../../../sql/store/ledger-tables.js";
import { STATE } from "../../../sql/store/tables.js";
import { feedId, feedTitle } from "../../config/model.js";
import { Fields } from "../fields.js";
import { type BoundFeed, bindFeeds } from "../read/bind.js";
import { refuseFeeds } from "../read/faults.js";
import { planRead } from "../read/poll.js";
import { type ReadRequest, selectFeeds } from "../read/select.js";
import type { Session } from "../session.js";
import { listCatalog, type State, stateOf } from "../store/state.js";

export interface Estimate {
  /** What a run that finds new rows in each source would bill. NULL where a part is unknown. */
  readonly estimated_bytes: number | null;
  /** What a run that finds nothing new would. */
  readonly idle_bytes: number | null;
  readonly parts: readonly { readonly name: string; readonly bytes: number | null }[];
  readonly warnings: readonly string[];
}

type Bytes = number | null;
type Price = (statement: Statement) => Promise<Bytes>;

const LEAST_BILL = 10 * 1024 ** 2;

const total = (parts: readonly Bytes[]): Bytes =>
  parts.reduce((sum, bytes) => (sum === null || bytes === null ? null : sum + bytes), 0);

/** The state, from rows that are listed and not queried. */
async function freeState(session: Session): Promise<State> {
  const catalog = await listCatalog(session);
  const list = async (name: string) => {
    const rows = async () => session.connection.preview?.([{ name, quoted: true }], Number.MAX_SAFE_INTEGER);
    const listed = catalog.has(name) ? await session.send([], rows, `list the rows of ${name}`) : [];
    if (listed) return listed;
    throw failure(
      "permission_denied",
      `The rows of ${name} cannot be listed.`,
      `Grant the right to read ${session.connection.label}.`,
    );
  };
  const [state] = await list(STATE.name);
  if (!state) return stateOf(session, catalog, []);
  const reads = (await list(READS.name))
    .filter((read) => Number(read.run_id) >= Number(state.rebuilt_run_id))
    .sort((a, b) => Number(a.run_id) - Number(b.run_id))
    .map((read) => ({
      ...read,
      watermark: read.watermark ? String(BigInt(Math.round(Number(read.watermark) * 1e6))) : null,
    }));
  // Of a feed's reads the last one counts. No lease matters here, so neither does the clock.
  const rows = [{}, ...reads].map((read) => new Fields({ ...state, ...read, clock: "0" }));
  return stateOf(session, catalog, rows);
}

async function ofFeed(session: Session, price: Price, state: State, feed: BoundFeed, { until }: ReadRequest) {
  const { range } = planRead(feed, state.marks.get(feedId(feed)), until ?? null);
  const bytesIn = (from: typeof range.from) =>
    price({ name: "window", sql: copyWindow({ feed, range: { ...range, from } }) });
  const window = await bytesIn(range.from);
  const whole = range.from === null ? undefined : await bytesIn(null);
  if (window === null)
    session.warn(
      `${feedTitle(feed)}: the warehouse gives no estimate, as for an external table or under row-level security.`,
    );
  const isUnpruned = window === whole && (window ?? 0) > 10 * LEAST_BILL;
  if (isUnpruned) {
    session.warn(
      `${feedTitle(feed)} is read whole in every run, so the size of its batch is not known and is left out. Partition it by its stamp.`,
    );
  }
  return { name: feedTitle(feed), window, batch: isUnpruned || window === LEAST_BILL ? 0 : window };
}

/** What a run would bill, from calls that cost nothing. A run that is not `incremental` reads every source whole. */
export async function estimate(session: Session, request: ReadRequest, isIncremental: boolean): Promise<Estimate> {
  const { connection, config } = session;
  if (!connection.estimate) {
    throw refusal(
      "usage",
      "--estimate is for BigQuery. This warehouse does not bill by the byte.",
      "To see what a run would do: nexus run --incremental --dry-run",
    );
  }
  const price: Price = (statement) =>
    session.send([statement], async () => (await connection.estimate?.(statement)) ?? null);
  const found = await freeState(session);
  const state = isIncremental ? found : { ...found, marks: new Map() };
  const { feeds, faults } = await bindFeeds(session, selectFeeds(config, request.select), state, "all");
  if (faults.length > 0) throw refuseFeeds(faults);

  const reads = [
    ...ORDINARY_READS,
    ...[...state.rules.facts.values()].flatMap((fact) => factReads(storeOf(fact).table)),
  ];
  const stored = reads.filter(({ table }) => isIncremental && state.catalog.has(table.name));
  const history = total(await Promise.all(stored.map((read) => price(readOf(read)))));
  const sources = [];
  for (const feed of feeds) sources.push(await ofFeed(session, price, state, feed, request));
  const batch = total(sources.map((source) => source.batch));
  const parts = [
    // Once to see whether anything is new, and once to copy it.
    ...sources.map(({ name, window }) => ({ name, bytes: total([window, window]) })),
    { name: "nexus's own tables", bytes: history },
    { name: "Scratch tables", bytes: batch && batch * SCRATCH_FACTOR },
    {
      name: "The least that each statement bills",
      bytes: (TABLES_NAMED.run + TABLES_NAMED.perFeed * feeds.length) * LEAST_BILL,
    },
  ];
  return {
    estimated_bytes: total(parts.map(({ bytes }) => bytes)),
    idle_bytes: total([...sources.map(({ window }) => window), TABLES_NAMED.idle * LEAST_BILL]),
    parts,
    warnings: session.warnings,
  };
}
