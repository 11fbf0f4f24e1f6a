import { OPTIONAL_TABLES, TABLES } from "../../../sql/store/tables.js";
import { capitalized, KEEP_ALL, KEEP_IDS, refreshAdvice, repairCommand } from "../phrases.js";
import type { BoundFeed } from "../read/bind.js";
import type { FeedFault } from "../read/faults.js";
import { damageTo } from "../store/guards.js";
import type { State } from "../store/state.js";
import type { Sample } from "./samples.js";

export interface Finding {
  readonly code: string;
  /** An `error` means that data is missing or wrong. A `notice` is worth knowing. */
  readonly severity: "error" | "notice";
  /** NULL where it is about no one source. */
  readonly source: string | null;
  readonly count: number;
  readonly message: string;
  /** A few keys of a fact, or event ids of a source. A vanished row with no id is named by an identifier. */
  readonly examples: readonly string[];
  readonly remedy: string;
}

/** Stamps that cannot be read are one fault to the user, whatever the reason. */
const CODES: Readonly<Record<string, string>> = {
  unreadable_stamp: "null_stamp",
  missing_stamp: "schema_drift",
  missing_column: "schema_drift",
};

export const findingOfFault = ({ feed, code, message, remedies, rows = 1 }: FeedFault): Finding => ({
  code: CODES[code] ?? code,
  severity: "error",
  source: feed.name,
  count: rows,
  message: capitalized(message),
  examples: [],
  remedy: remedies.join(" "),
});

type Verdict = Pick<Finding, "code" | "severity" | "message" | "remedy">;
const error = (code: string, message: string, remedy: string): Verdict => ({
  code,
  severity: "error",
  message,
  remedy,
});
const notice = (code: string, message: string, remedy: string): Verdict => ({
  code,
  severity: "notice",
  message,
  remedy,
});

function diagnose(feed: BoundFeed, fault: string, sample: Sample): Verdict | undefined {
  const repair = repairCommand(feed, sample);
  const rejected = (reason: string) => `SELECT * FROM nexus_rejected_rows WHERE reason = '${reason}'`;
  switch (fault) {
    case "behind":
      return error(
        "behind_watermark",
        "Rows arrived further behind the watermark than the lookback, so no run will read them.",
        repair,
      );
    case "unnoticed":
      return error("target_mismatch", "Rows that the watermark has passed over are not in the target.", repair);
    case "edited":
      return error(
        "target_mismatch",
        "Stored rows differ from what the source now gives: after an edit outside nexus, a lift, or a change to blocked or personal.",
        repair,
      );
    case "rematched":
      return error("target_mismatch", "Stored rows have another entity than their identifiers resolve to.", repair);
    case "overwritten":
      return error(
        "target_mismatch",
        "The source no longer has the revision that is served, and has no higher one.",
        feed.kind === "fact"
          ? `Load the right row again with a higher revision, or ${refreshAdvice(KEEP_ALL)}`
          : `Load the right row again with a higher revision, or: ${repair} --delete-missing`,
      );
    case "doubled":
      return error("duplicate_key", "The target holds rows twice.", repair);
    case "widened":
      return error("schema_drift", "Stored rows lack a column that the source has gained.", repair);
    case "null_key":
      return error(
        "null_key",
        `Rows have no key, so they ${feed.kind === "fact" ? "are in no total" : "link nothing"}.`,
        `Give them keys in the source, and load them again. To see them: ${rejected("null_key")}`,
      );
    case "revision_conflict":
      return error(
        "revision_conflict",
        "Rows differ from another with the same key and revision. Only one of them is served.",
        `Load the right row again with a higher revision, or add the column that tells them apart to key:. To see them: ${rejected("revision_conflict")}`,
      );
    case "repeated":
      return feed.kind === "fact"
        ? notice(
            "duplicate_key",
            "Rows were delivered more than once. Each counts once in nexus, but a total taken from the source is too high.",
            "None needed.",
          )
        : undefined;
    case "missing":
      return feed.kind === "fact"
        ? error(
            "missing_from_source",
            "The target has keys that the source no longer has.",
            `${repair} --delete-missing`,
          )
        : notice(
            "missing_from_source",
            "The source no longer has rows that were absorbed from it. Their identifiers still link.",
            `To withdraw them: ${repair} --delete-missing`,
          );
    case "changed":
      return notice(
        "changed_in_source",
        "Rows have lost or replaced an identifier since they were absorbed. The earlier one still links.",
        `Give the source a key:, so that every run withdraws what a correction replaces. To withdraw the earlier ones now: ${repair} --delete-missing`,
      );
    case "undone":
      return notice(
        "undone_in_source",
        "The source still has rows that an undo took back. Runs pass over them, but a repair or a full refresh reads them again.",
        "If they are wrong, delete or correct them in the source.",
      );
    default:
      return undefined;
  }
}

/** An absent row of a wide source is classified once for each of its identifiers or traits, under one event id. */
function sourceRowsOf(feed: BoundFeed, fault: string, { rows, keys }: Sample): number {
  const isWide = feed.kind === "source" && feed.form.form === "wide";
  return isWide && ["behind", "unnoticed"].includes(fault) ? keys : rows;
}

export function findingsOf(feed: BoundFeed, samples: ReadonlyMap<string, Sample>): Finding[] {
  const inOrder = [...samples].sort(([a], [b]) => (a < b ? -1 : 1));
  return inOrder.flatMap(([fault, sample]) => {
    const verdict = diagnose(feed, fault, sample);
    return verdict
      ? { ...verdict, source: feed.name, count: sourceRowsOf(feed, fault, sample), examples: sample.examples }
      : [];
  });
}

export const futureFinding = (feed: BoundFeed, rows: number): Finding => ({
  code: "future_stamp",
  severity: "notice",
  source: feed.name,
  count: rows,
  message: "Rows are stamped in the future. They are absorbed, and do not move the watermark.",
  examples: [],
  remedy: "Check the loader's clock and time zone.",
});

/** What is wrong with nexus's own tables, whatever the sources hold. */
export function stateFindings(state: State, lastInLedger: number | undefined): Finding[] {
  const restore = `Restore the nexus_ tables from a backup, or ${refreshAdvice(KEEP_IDS)}`;
  const verdicts = [...TABLES, ...OPTIONAL_TABLES]
    .flatMap((table) => damageTo(table, state) ?? [])
    .map((damage) => error("target_mismatch", damage, restore));
  if (lastInLedger !== state.lastRunId) {
    const message = `The state says that run ${state.lastRunId} committed, but the ledger has no such run.`;
    verdicts.push(error("unknown_outcome", message, "nexus verify"));
  }
  if (state.abandonedBy) {
    const message = `A run on ${state.abandonedBy} stopped without a word. The ledger shows that it committed nothing.`;
    verdicts.push(notice("unknown_outcome", message, "nexus run --incremental"));
  }
  return verdicts.map((verdict) => ({ ...verdict, source: null, count: 1, examples: [] }));
}
