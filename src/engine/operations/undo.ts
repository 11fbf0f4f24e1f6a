import type { TableDefinition } from "../../../sql/dialect.js";
import type { Sql } from "../../../sql/fragment.js";
import { allOf, sql } from "../../../sql/fragment.js";
import {
  markRows,
  markVersions,
  quarantinedIn,
  rowsBrought,
  rowsInQuarantine,
  spentStandings,
  standingsOfRun,
  versionsBrought,
  versionsFirstBrought,
} from "../../../sql/operations/undo.js";
import { countRows } from "../../../sql/relations.js";
import { priorInEpoch } from "../../../sql/resolve/ids.js";
import { dropDecisions } from "../../../sql/store/decisions.js";
import { storeOf } from "../../../sql/store/facts.js";
import { STORED, Tables } from "../../../sql/store/overlay.js";
import { keysOf } from "../../../sql/store/retract.js";
import { ofSources } from "../../../sql/store/source-versions.js";
import { DECISIONS, RECORDS } from "../../../sql/store/tables.js";
import { FORMER_STANDINGS, SOURCE_VERSIONS, UNDONE } from "../../../sql/store/version-tables.js";
import { counted } from "../phrases.js";
import type { Operation } from "../pipeline.js";
import type { FactOffer } from "../read/intake.js";
import type { Retraction } from "../read/retract.js";
import { prepareRetraction, retractRecords, retractSourceVersions } from "../read/retract.js";
import type { Withdrawal } from "../read/withdraw.js";
import { changing, dropRows, followVersions, noWithdrawal, toResolve } from "../read/withdraw.js";
import type { Delta } from "../resolve/delta.js";
import { Session } from "../session.js";
import { keyedSources } from "../store/rules.js";
import type { State } from "../store/state.js";
import { nextRunId } from "../store/state.js";
import type { OperationOptions } from "./subject.js";
import type { Undoable } from "./undoable.js";
import { findUndoable, nothingToUndo } from "./undoable.js";

export interface UndoOptions extends OperationOptions {
  /** Take back only what these sources and facts brought. */
  readonly select?: readonly string[] | undefined;
}

/** Takes back the rows and the versions that one run brought, and gives the entities their former ids. */
export const undo = (session: Session, runId: number, { select = [], reason }: UndoOptions): Operation => ({
  kind: "undo",
  reason,
  undoneRunId: runId,
  steps: [STEP],
  async plan(base) {
    const run = await findUndoable(session, base, runId, select);
    const gather = () =>
      session.step(
        STEP,
        () => takeBack(session, base, run),
        ({ withdrawnRows = 0 }) => counted(withdrawnRows, "identifier row"),
      );
    return { base, gather };
  },
});

const STEP = "Find what the run brought";

async function takeBack(session: Session, base: State, run: Undoable): Promise<Delta> {
  const { runId, sources } = run;
  const thisRun = nextRunId(base);
  let undone = noWithdrawal(base.tables);
  const retract = async (table: TableDefinition, ofFeeds: Sql, filter = ofFeeds): Promise<Retraction> => {
    const found = await prepareRetraction(session, table, versionsBrought(table, undone.tables, runId, filter));
    undone = changing(
      undone,
      markVersions(table, found.versions, found.count, runId),
      spentStandings(table, found.versions, runId, ofFeeds),
    );
    return found;
  };

  const keyed = keyedSources(base.rules).filter(({ source }) => sources.includes(source));
  if (sources.length > keyed.length) {
    const rows = await session.scratch("rows brought", rowsBrought(undone.tables, runId, ofSources(sources)));
    undone = await dropRows(session, undone, rows);
    undone = changing(undone, markRows(rows, undone.withdrawnRows));
  }
  if (sources.length > 0) {
    const isUnkeyed = sql`(edge_id IS NULL OR NOT ${ofSources(keyed.map(({ source }) => source))})`;
    const records = await retract(RECORDS, ofSources(sources), allOf([ofSources(sources), isUnkeyed]));
    undone = await retractRecords(session, undone, records, thisRun);
  }
  for (const one of keyed) {
    const versions = await retract(SOURCE_VERSIONS, ofSources([one.source]));
    const since = runId > base.rebuiltRunId ? runId : 0;
    undone = await retractSourceVersions(session, undone, one, versions, thisRun, since);
    if (one.keepsFormerLinks && !base.tables.isEmpty(FORMER_STANDINGS)) {
      const redated = await session.scratch("versions first brought", versionsFirstBrought(one, undone.tables, runId));
      undone = await followVersions(session, undone, [sql`SELECT * FROM ${redated}`], thisRun);
    }
  }
  const offers: FactOffer[] = [];
  for (const layout of run.facts) {
    const { versions, count, change } = await retract(storeOf(layout).table, sql`TRUE`);
    undone = changing(undone, change);
    if (count > 0) offers.push({ layout, revisit: keysOf(versions), undone: count });
  }
  if (!(await hasTakenAny(session, base.tables, undone.tables, runId))) throw nothingToUndo(run);

  const freed = await liftQuarantines(session, undone, runId);
  // An entity that gets rows back is reopened too, so that its former id can return.
  const resolving = await toResolve(session, base, { ...freed, lost: [...freed.lost, ...freed.revived] }, undefined);
  const prior = { ...priorInEpoch(base.epoch, thisRun), undoing: { epoch: base.epoch, runId } };
  return { ...resolving, offers, prior };
}

/** A run whose versions all came again later leaves only standings. Were they kept, an undo of the return would restore them. */
async function hasTakenAny(session: Session, before: Tables, after: Tables, runId: number): Promise<boolean> {
  if (after.count(UNDONE) !== before.count(UNDONE)) return true;
  const found = await session.one(countRows({ had: standingsOfRun(before, runId), has: standingsOfRun(after, runId) }));
  return found.count("has") < found.count("had");
}

/** The rows that the run's quarantines have held back ask to link again. An identifier that is still over its limit goes back in. */
async function liftQuarantines(session: Session, before: Withdrawal, runId: number): Promise<Withdrawal> {
  if (before.tables.isEmpty(DECISIONS) || before.lost.length === 0) return before;
  const quarantines = STORED.read(DECISIONS, quarantinedIn(runId));
  const count = (await session.one(countRows({ quarantines }))).count("quarantines");
  if (count === 0) return before;
  const held = await session.scratch("rows in quarantine", rowsInQuarantine(before.tables, quarantines));
  return { ...changing(before, dropDecisions(quarantinedIn(runId), count)), revived: [...before.revived, held] };
}
