import { refusal } from "../../../adapters/errors.js";
import type { Sql } from "../../../sql/fragment.js";
import { countPairs, listUnknownTypes, placeLabels } from "../../../sql/inspect/evaluate.js";
import type { Resolved } from "../../../sql/inspect/explain.js";
import { DECISIONS, MAPPING, ROWS, SPELLINGS } from "../../../sql/store/tables.js";
import { didYouMean } from "../../config/names.js";
import { READING_STEPS } from "../operations/feeds.js";
import { refresh } from "../operations/refresh.js";
import { counted } from "../phrases.js";
import { STEPS, workOut } from "../pipeline.js";
import type { Session } from "../session.js";
import { firstRunAdvice } from "../store/first-run.js";
import { guardReadable, guardRun } from "../store/guards.js";
import { changedRules } from "../store/rules.js";
import { loadState, type State } from "../store/state.js";
import { readLabels } from "./labels.js";
import { findWronglyApart, findWronglyJoined, type WronglyApart, type WronglyJoined } from "./mistakes.js";

export interface EvaluateOptions {
  /** A table, or a file from the working folder, with `type`, `value` and `label`. One label is one true person. */
  readonly labels: string;
  /** Score what a full refresh would give, in place of what is stored. */
  readonly preview?: boolean | undefined;
  /** From 0 to 1. Below either, the result is not `ok`. */
  readonly minPrecision?: number | undefined;
  readonly minRecall?: number | undefined;
}

export interface Evaluation {
  readonly ok: boolean;
  readonly preview: boolean;
  /** The latest committed run. */
  readonly run_id: number;
  /** The share of joined pairs that are one person. 1 where no pair is joined. */
  readonly precision: number;
  /** The share of one person's pairs that are joined. 1 where nobody has two identifiers. */
  readonly recall: number;
  readonly f1: number;
  /** The distinct identifiers that were scored, and their people. */
  readonly identifiers: number;
  readonly labels: number;
  /** Those of them that no entity has. Each stands alone. */
  readonly unknown: number;
  /** Rows that name no identifier or no person. */
  readonly skipped: number;
  /** Pairs of those identifiers: with one label, in one entity, and both. */
  readonly pairs: { readonly labelled: number; readonly joined: number; readonly correct: number };
  /** The worst cases, and how many there are in all. */
  readonly wrongly_joined: readonly WronglyJoined[];
  readonly wrongly_joined_count: number;
  readonly wrongly_apart: readonly WronglyApart[];
  readonly wrongly_apart_count: number;
  /** The scores that are below their minimum. */
  readonly below: readonly { readonly score: "precision" | "recall"; readonly minimum: number }[];
  readonly warnings: readonly string[];
}

const [READ, SCORE] = ["Read labels", "Score"];
const TYPES_NAMED = 5;

export function guardMinimums({ minPrecision, minRecall }: EvaluateOptions): void {
  for (const [flag, minimum] of Object.entries({ "--min-precision": minPrecision, "--min-recall": minRecall })) {
    if (minimum !== undefined && !(minimum >= 0 && minimum <= 1))
      throw refusal("usage", `${flag} must be a number from 0 to 1.`, `For 95%, write: ${flag} 0.95`);
  }
}

function guardStored(session: Session, state: State): void {
  if (state.lastRunId === 0) {
    throw refusal(
      "nothing_resolved",
      `Nothing has been resolved in ${session.connection.label} yet.`,
      "To score what a first run would give, add --preview.",
      firstRunAdvice(session.config, state),
    );
  }
  guardReadable(session, state, [MAPPING, SPELLINGS, ROWS, DECISIONS]);
  if (changedRules(session.config, state.rules).length > 0)
    session.warn(
      "The config's rules have changed, and this scores what the old ones gave. To score the new, add --preview.",
    );
}

/** A rebuild that stops before the commit. Only a plain run can have an autofilter. */
async function previewed(session: Session, state: State): Promise<Resolved> {
  const kind = session.config.autofilter !== undefined && state.epoch === 0 ? "plain" : "full_refresh";
  guardRun(session, state, kind);
  const { base, gather } = await refresh(session, { kind, keepIds: true }).plan(state);
  const run = gather && (await workOut(session, base, { ...(await gather()), offers: [] }));
  return { tables: run?.tables ?? base.tables, policy: run?.resolution?.scope.policy ?? base.rules.policy };
}

/** A type that is misspelled would lower recall, and hide wrong joins, with no sign of why. */
async function warnOfUnknownTypes(session: Session, state: State, placed: Sql): Promise<void> {
  const declared = session.config.sources.flatMap(({ identifiers = [] }) => identifiers.map(({ type }) => type));
  for (const row of await session.query(listUnknownTypes(placed, TYPES_NAMED))) {
    const type = row.text("identifier_type");
    const known = [...state.rules.identifiers.keys(), ...declared.map((name) => name.toLowerCase())];
    const guess = known.includes(type.toLowerCase()) ? "" : didYouMean(type, known);
    session.warn(`No entity has any of the labelled identifiers of type ${type}.${guess}`);
  }
}

async function score(session: Session, state: State, labels: Sql, scored: Resolved) {
  const placed = await session.scratch("placed labels", placeLabels(labels, scored.tables.read(MAPPING)));
  const row = await session.one(countPairs(placed));
  const half = (name: string): number => row.count(`twice_${name}`) / 2;
  const pairs = { labelled: half("labelled"), joined: half("joined"), correct: half("correct") };
  const { labelled, joined, correct } = pairs;
  if (row.count("unplaced") > 0) await warnOfUnknownTypes(session, state, placed);
  if (joined === 0) session.warn("No two labelled identifiers are in one entity, so precision is 1 and says little.");
  if (labelled === 0) session.warn("No label has two identifiers, so recall is 1 and says little.");

  const none = { worst: [], count: 0 };
  const together = joined > correct ? await findWronglyJoined(session, placed, scored) : none;
  const apart = labelled > correct ? await findWronglyApart(session, placed) : none;
  return {
    precision: joined > 0 ? correct / joined : 1,
    recall: labelled > 0 ? correct / labelled : 1,
    f1: joined + labelled > 0 ? (2 * correct) / (joined + labelled) : 1,
    identifiers: row.count("identifiers"),
    labels: row.count("people"),
    unknown: row.count("unplaced"),
    pairs,
    wrongly_joined: together.worst,
    wrongly_joined_count: together.count,
    wrongly_apart: apart.worst,
    wrongly_apart_count: apart.count,
  };
}

/** Holds the grouping against labels. It writes nothing. */
export async function evaluate(session: Session, options: EvaluateOptions): Promise<Evaluation> {
  const { preview = false } = options;
  const state = await loadState(session);
  if (!preview) guardStored(session, state);
  session.plan([READ, ...(preview ? [...READING_STEPS, STEPS.resolve] : []), SCORE]);
  const { table, skipped } = await session.step(
    READ,
    () => readLabels(session, options.labels),
    ({ rows }) => counted(rows, "row"),
  );
  const scored = preview ? await previewed(session, state) : { tables: state.tables, policy: state.rules.policy };
  const scores = await session.step(
    SCORE,
    () => score(session, state, table, scored),
    ({ identifiers }) => counted(identifiers, "identifier"),
  );
  const minimums = { precision: options.minPrecision, recall: options.minRecall };
  const below = (["precision", "recall"] as const).flatMap((name) => {
    const minimum = minimums[name] ?? 0;
    return scores[name] < minimum ? [{ score: name, minimum }] : [];
  });
  return {
    ok: below.length === 0,
    preview,
    run_id: state.lastRunId,
    ...scores,
    skipped,
    below,
    warnings: session.warnings,
  };
}
