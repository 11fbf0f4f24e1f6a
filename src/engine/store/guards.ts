import { busy, refusal } from "../../../adapters/errors.js";
import { SCRATCH_PREFIX, type TableDefinition } from "../../../sql/dialect.js";
import { COUNTED, DECISIONS, LOG, OPTIONAL_TABLES, STATE, TABLES } from "../../../sql/store/tables.js";
import type { Config } from "../../config/model.js";
import { counted, formatCount, KEEP_ALL, KEEP_IDS, refreshSteps, some } from "../phrases.js";
import type { Session } from "../session.js";
import { firstRunAdvice } from "./first-run.js";
import { changedRules } from "./rules.js";
import { foreignTables, loadState, type State } from "./state.js";

/** `plain` rebuilds with no log; `full_refresh` rebuilds and starts an epoch; `repair` offers a range again. */
export type RunKind =
  "incremental" | "plain" | "full_refresh" | "repair" | "merge" | "split" | "lift" | "forget" | "undo";

/** How a table differs from what the last commit left, if it does. */
export function damageTo(table: TableDefinition, state: State): string | undefined {
  if (state.lastRunId === 0) return undefined;
  const column = (Object.keys(COUNTED) as (keyof typeof COUNTED)[]).find((name) => COUNTED[name] === table);
  const isNeeded = !OPTIONAL_TABLES.includes(table) || (column && state.totals[column] > 0);
  if (isNeeded && !state.catalog.has(table.name)) return `${table.name} is missing.`;
  if (!column) return undefined;
  const [actual, expected] = [state.tables.count(table), state.totals[column]];
  if (actual === expected) return undefined;
  return `${table.name} has ${counted(actual, "row")}, but nexus left ${formatCount(expected)} there.`;
}

export function guardLog(state: State, damage: string | undefined): void {
  if (state.epoch === 0 || !damage) return;
  throw refusal(
    "log_missing",
    `${damage} The log is the system of record, so nexus will not go on without all of it.`,
    `Restore ${LOG.name} from a backup or the warehouse's time travel.`,
    ...refreshSteps("If it is lost for good, start a new one", `--accept-lost-log ${KEEP_ALL}`),
  );
}

/** Without them, a replay would undo splits and bring forgotten values back. */
function guardDecisions(state: State): void {
  const damage = state.epoch > 0 && state.totals.decisions > 0 && damageTo(DECISIONS, state);
  if (!damage) return;
  const remedies = [
    `Restore ${DECISIONS.name} from a backup. To take a decision back, use \`nexus lift\`.`,
    ...refreshSteps("If it is lost for good, rebuild without it", `--accept-lost-log ${KEEP_ALL}`),
  ];
  throw refusal(
    "decisions_missing",
    `${damage} It holds the merges, splits and forgets, which a run would otherwise undo.`,
    ...remedies,
  );
}

function guardOwnership(session: Session, state: State): void {
  const own = new Set(state.format === null ? [] : [STATE, ...TABLES].map(({ name }) => name));
  const foreign = [...state.catalog].filter(
    (name) => !own.has(name) && !state.objects.has(name) && !name.startsWith(SCRATCH_PREFIX),
  );
  if (foreign.length > 0) throw foreignTables(session, foreign.sort());
}

function guardAutofilter(config: Config): void {
  if (config.autofilter === undefined) return;
  throw refusal(
    "autofilter_not_incremental",
    "edge_quality.autofilter works only with plain `nexus run`: it takes links back as an identifier gains neighbours, which stable ids cannot allow.",
    "Remove edge_quality.autofilter from the config.",
    "To stop shared identifiers from linking in any kind of run, set identifiers.<type>.max_links.",
  );
}

function guardIncremental(config: Config, state: State): void {
  if (state.lastRunId > 0 && state.epoch === 0) {
    throw refusal(
      "no_epoch",
      "These tables come from a plain `nexus run`, which keeps no log, so an incremental run cannot build on them.",
      ...refreshSteps("Start the first epoch", KEEP_IDS),
    );
  }
  const damage = [...TABLES.filter((table) => table !== LOG && table !== DECISIONS), ...OPTIONAL_TABLES].flatMap(
    (table) => damageTo(table, state) ?? [],
  );
  if (damage.length > 0) {
    const remedies = [
      "Restore from a backup, to keep every id.",
      ...refreshSteps("Or rebuild from the sources", KEEP_IDS),
    ];
    throw refusal("state_damaged", damage.join("\n"), ...remedies);
  }
  guardRules(config, state);
}

function guardNewerKeys({ cleaning }: Config): void {
  if (cleaning.version > 1 || cleaning.newerKeys.length === 0) return;
  throw refusal(
    "rules_changed",
    `The stored values were cleaned by version 1, which lacks ${some(cleaning.newerKeys)}.`,
    "Take that out of the config.",
    ...refreshSteps("Or add cleaning: 2 to the config, and apply it to all rows", KEEP_ALL),
  );
}

export function guardRules(config: Config, state: State): void {
  guardNewerKeys(config);
  const { version } = config.cleaning;
  const changed =
    state.cleaning && state.cleaning !== version
      ? [`cleaning was ${state.cleaning} and is now ${version}.`]
      : changedRules(config, state.rules);
  if (changed.length > 0) {
    throw refusal(
      "rules_changed",
      ["The config changes rules that shaped data already absorbed.", ...changed].join("\n"),
      "Change the config back.",
      ...refreshSteps("Or apply the new rules to all rows", KEEP_ALL),
    );
  }
}

/** Refuses a run that could do harm, before anything is read from a source. */
export function guardRun(session: Session, state: State, kind: RunKind, acceptLostLog = false): void {
  if (!acceptLostLog) {
    guardLog(state, damageTo(LOG, state));
    guardDecisions(state);
  }
  guardOwnership(session, state);
  if (kind !== "plain") guardAutofilter(session.config);
  const rebuilds = kind === "plain" || kind === "full_refresh";
  if (!rebuilds && kind !== "incremental") guardReadable(session, state, []);
  if (rebuilds) guardNewerKeys(session.config);
  else guardIncremental(session.config, state);
  if (kind === "plain" && state.epoch > 0) {
    throw refusal(
      "epoch_exists",
      `Plain \`nexus run\` rebuilds from scratch with no log, which would change the ids of epoch ${state.epoch} unannounced.`,
      "To absorb what is new, set incremental: true in the config, or: nexus run --incremental",
      ...refreshSteps("Or rebuild on purpose", KEEP_ALL),
    );
  }
}

/** For commands that only read what runs have left. */
export function guardReadable(session: Session, state: State, tables: readonly TableDefinition[]): void {
  if (state.lastRunId === 0) {
    guardOwnership(session, state);
    throw refusal(
      "nothing_resolved",
      `Nothing has been resolved in ${session.connection.label} yet.`,
      firstRunAdvice(session.config, state),
    );
  }
  for (const table of tables.filter(({ name }) => !state.catalog.has(name))) {
    if (table === LOG) guardLog(state, damageTo(LOG, state));
    throw refusal(
      "state_damaged",
      `${table.name} is missing.`,
      "Restore it from a backup.",
      ...refreshSteps("Or rebuild from the sources", KEEP_IDS),
    );
  }
}

export function guardRunExists(state: State, runId: number, lowest: number): void {
  if (Number.isInteger(runId) && runId >= lowest && runId <= state.lastRunId) return;
  throw refusal(
    "unknown_run",
    `There is no run ${runId}. The latest is ${state.lastRunId}.`,
    "`nexus status` lists the last runs.",
  );
}

export function guardEpoch(state: State, needs: string): void {
  if (state.epoch > 0) return;
  throw refusal(
    "no_epoch",
    `${needs} needs the log, and a plain \`nexus run\` keeps none.`,
    ...refreshSteps("Start the first epoch", KEEP_IDS),
  );
}

/** A check is several statements, so a commit among them would look like damage. */
export async function guardCheckpoint(session: Session, state: State, foundProblems: boolean): Promise<void> {
  if (!foundProblems || (await loadState(session)).lastRunId === state.lastRunId) return;
  throw busy("A run committed during the check, so it saw two different states.", "Check again, between runs.");
}
