import { NexusError, refusal } from "../../../adapters/errors.js";
import { readRunToUndo } from "../../../sql/operations/undo.js";
import { RUNS } from "../../../sql/store/ledger-tables.js";
import type { Config } from "../../config/model.js";
import { didYouMean } from "../../config/names.js";
import { repairCommand, some } from "../phrases.js";
import { Session } from "../session.js";
import { guardRunExists } from "../store/guards.js";
import type { StoredFact } from "../store/rules.js";
import type { State } from "../store/state.js";

/** A run that may be taken back, and the part of it that is asked for. */
export interface Undoable {
  readonly runId: number;
  readonly sources: readonly string[];
  readonly facts: readonly StoredFact[];
  /** The latest undo of it, if there has been one. */
  readonly undoneIn: number | undefined;
}

const LISTED = "`nexus status` lists the last runs.";
const cannotUndo = (message: string, ...remedies: string[]) => refusal("cannot_undo", message, ...remedies);

const NOT_A_LOAD: Readonly<Record<string, readonly [what: string, remedy: string]>> = {
  merge: ["a merge", "Take a decision back with `nexus lift`. `nexus decisions` lists them."],
  split: ["a split", "Take a decision back with `nexus lift`. `nexus decisions` lists them."],
  forget: [
    "a forget",
    "What is erased stays erased. To let the value in again, use `nexus lift`, and then `nexus repair`.",
  ],
  lift: ["a lift", "Make the decision again, with `nexus merge`, `nexus split` or `nexus forget`."],
  undo: ["an undo", "To read the undone rows again from their source, use `nexus repair`."],
};

/** The source that a feed belongs to. Where one has several tables, each is the feed `source.table`. */
function sourceOf({ sources }: Config, { rules }: State, feed: string): string {
  const isSource = (name: string) => rules.sources.has(name) || sources.some(({ source }) => source === name);
  return [feed, feed.replace(/\.[^.]+$/, "")].find(isSource) ?? feed;
}

export async function findUndoable(
  session: Session,
  state: State,
  runId: number,
  select: readonly string[],
): Promise<Undoable> {
  guardRunExists(state, runId, 1);
  const ledger = await session.query(readRunToUndo(runId));
  const reads = ledger.filter((row) => row.count("run_id") === runId);
  const [entry] = reads;
  if (!entry) throw refusal("unknown_run", `${RUNS.name} has no run ${runId}.`, LISTED);
  if (runId < state.rebuiltRunId) {
    throw refusal(
      "earlier_epoch",
      `Run ${runId} is of an earlier epoch. Run ${state.rebuiltRunId} has since read every source afresh.`,
      "If its rows are wrong, delete them from the source, and then use `nexus repair NAME --delete-missing`.",
    );
  }
  const other = NOT_A_LOAD[entry.text("kind")];
  if (other) throw cannotUndo(`Run ${runId} was ${other[0]}, which brought no rows.`, other[1]);

  const named = (kind: string) =>
    reads.flatMap((row) => (row.optionalText("feed_kind") === kind ? row.text("feed") : []));
  const [sources, facts] = [
    [...new Set(named("source").map((feed) => sourceOf(session.config, state, feed)))],
    named("fact"),
  ];
  const read = [...new Set([...sources, ...facts])];
  const stranger = select.find((name) => !read.includes(name));
  if (stranger !== undefined)
    throw refusal(
      "unknown_source",
      `Run ${runId} read nothing from ${stranger}.${didYouMean(stranger, read)}`,
      `It read ${some(read)}.`,
    );
  if (entry.text("kind") === "full_refresh" && select.length === 0) {
    throw cannotUndo(
      `Run ${runId} was a full refresh. An undo would withdraw every row, and would not bring back the epoch before.`,
      `To withdraw all that it read from one source, name that with --select. It read ${some(read)}.`,
    );
  }
  const isSelected = (name: string) => select.length === 0 || select.includes(name);
  const run = {
    runId,
    sources: sources.filter(isSelected),
    facts: facts.filter(isSelected).flatMap((name) => state.rules.facts.get(name) ?? []),
    undoneIn: ledger.findLast((row) => row.count("run_id") !== runId)?.count("run_id"),
  };
  guardFormat(session, state, run);
  if (entry.optionalText("reason")?.endsWith("--delete-missing"))
    session.warn(
      `Run ${runId} may have removed rows that their source no longer had. An undo does not bring those back.`,
    );
  return run;
}

/** Format 1 noted which run brought an identifier row, but not a record or a fact. */
function guardFormat({ config }: Session, { rules }: State, { runId, sources, facts }: Undoable): void {
  const hasRecords = (name: string) =>
    rules.sources.get(name)?.identifiers !== undefined ||
    config.sources.some(({ source, preset, companion }) => source === name && (preset ?? companion));
  const [name] = [...sources.filter(hasRecords), ...facts.map((fact) => fact.name)];
  if (runId > rules.lastRunOfFormat1 || name === undefined) return;
  throw cannotUndo(
    `Run ${runId} was made by release 0.1, which did not note what each run brought of ${name}.`,
    `Delete the wrong rows from the source, and then: ${repairCommand({ source: name })} --delete-missing`,
  );
}

export const nothingToUndo = ({ runId, undoneIn }: Undoable): NexusError =>
  undoneIn === undefined
    ? refusal(
        "nothing_to_undo",
        `Run ${runId} brought nothing that is still stored: its rows were repeats, or have been removed since.`,
        LISTED,
      )
    : refusal(
        "already_undone",
        `Run ${runId} is already undone, by run ${undoneIn}.`,
        "To read its rows again from their source, use `nexus repair`.",
      );
