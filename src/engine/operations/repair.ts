import type { Sql } from "../../../sql/fragment.js";
import { allOf, sql } from "../../../sql/fragment.js";
import type { Search } from "../../../sql/read/missing.js";
import { isOfCompanion, missingRows, missingVersions } from "../../../sql/read/missing.js";
import type { StampRange } from "../../../sql/stamp.js";
import { ofSources } from "../../../sql/store/source-versions.js";
import { RECORDS } from "../../../sql/store/tables.js";
import { SOURCE_VERSIONS } from "../../../sql/store/version-tables.js";
import { repairCommand } from "../phrases.js";
import type { Operation } from "../pipeline.js";
import type { Intake, Replay, Taken } from "../read/intake.js";
import { takeIn } from "../read/intake.js";
import { planReplay, pollFeeds } from "../read/poll.js";
import { prepareRetraction, retractRecords, retractSourceVersions } from "../read/retract.js";
import type { Delivery } from "../read/window.js";
import { ofSource } from "../read/window.js";
import type { Withdrawal } from "../read/withdraw.js";
import { dropRows } from "../read/withdraw.js";
import { Session } from "../session.js";
import type { State } from "../store/state.js";
import { nextRunId } from "../store/state.js";
import { copyRows, gatherRows, lookForRows, READING_STEPS } from "./feeds.js";

/** Offers a range of one source or fact again. */
export const repair = (session: Session, name: string, replay: Replay): Operation => ({
  kind: "repair",
  reason: repairCommand({ source: name }, replay) + (replay.deleteMissing ? " --delete-missing" : ""),
  steps: READING_STEPS,
  async plan(base) {
    const polls = await lookForRows(session, base, { select: [name], replay });
    const take = async (deliveries: readonly Delivery[]): Promise<Taken> => {
      const taken = await takeIn(session, base, deliveries, { ...replay, readsUndone: true });
      if (!replay.deleteMissing || !deliveries.some(ofSource)) return taken;
      // A row that was delivered again has a later stamp. Before deleting, no part of the source goes unsearched.
      const all = replay.from || replay.to ? await readWhole(session, base, deliveries.filter(ofSource)) : taken.intake;
      return {
        ...taken,
        withdrawal: await withdrawMissing(session, taken.withdrawal, { name, range: replay, all }, nextRunId(base)),
      };
    };
    return { base, gather: () => gatherRows(session, base, polls, take) };
  },
});

function readWhole(session: Session, base: State, sources: readonly Delivery[]): Promise<Intake> {
  const whole = { from: null, to: null, deleteMissing: false, readsUndone: true };
  return session.quietly(async () => {
    const polls = await pollFeeds(
      session,
      sources.map(({ feed }) => planReplay(feed, undefined, whole)),
    );
    return (await takeIn(session, base, await copyRows(session, polls), whole)).intake;
  });
}

interface Comparison {
  readonly name: string;
  readonly range: StampRange;
  /** All that the source has. */
  readonly all: Intake;
}

async function withdrawMissing(
  session: Session,
  before: Withdrawal,
  { name, range, all }: Comparison,
  runId: number,
): Promise<Withdrawal> {
  const {
    batch,
    records,
    revised: [revised],
  } = all;
  const find = (search: Search, offered: Sql) =>
    prepareRetraction(session, search.table, missingVersions(search, range, offered));
  let after = before;
  if (revised) {
    const { keyed } = revised;
    const held = after.tables.read(SOURCE_VERSIONS, ofSources([name]));
    const search = { table: SOURCE_VERSIONS, held, onlyServed: !keyed.keepsFormerLinks, byStamp: keyed.byStamp };
    after = await retractSourceVersions(session, after, keyed, await find(search, revised.offered), runId);
  } else if (batch) {
    const rows = await session.scratch("missing rows", missingRows(name, range, batch.rows, before.tables));
    after = await dropRows(session, after, rows);
  }
  if (!records) return after;
  const held = after.tables.read(RECORDS, allOf([ofSources([name]), revised ? isOfCompanion : sql`TRUE`]));
  const search = { table: RECORDS, held, onlyServed: false, byStamp: true };
  return retractRecords(session, after, await find(search, records.offered), runId);
}
