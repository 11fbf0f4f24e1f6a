import { hasCode, messageOf, NexusError } from "../../../adapters/errors.js";
import { sql, subquery } from "../../../sql/fragment.js";
import { chainAnswer, chainRound, EDIT_DISTANCE, KNOWN_ANSWERS } from "../../../sql/inspect/known-answers.js";
import { trialRow, writeNothing } from "../../../sql/inspect/trial-table.js";
import { copyWindow } from "../../../sql/read/window.js";
import { type AnyFeedConfig, feedTitle } from "../../config/model.js";
import { bindFeeds } from "../read/bind.js";
import { refuseFeeds } from "../read/faults.js";
import { causeOf, type Session } from "../session.js";
import { loadAnyFormat, type State, stateOf } from "../store/state.js";
import { expectAnswer, NOT_AS_ASSUMED, type Trial } from "./trial.js";
import { writeTrials } from "./writes.js";

export interface Checked {
  readonly name: string;
  /** `skipped` where an earlier check that it builds on has failed. */
  readonly outcome: "passed" | "failed" | "skipped";
  /** Only where it failed. */
  readonly message?: string;
  readonly suggestions?: readonly string[];
}

export interface CheckResult {
  readonly ok: boolean;
  /** Where nexus's tables are. NULL where it could not sign in. */
  readonly warehouse: string | null;
  readonly checks: readonly Checked[];
  readonly warnings: readonly string[];
}

const SIGN_IN = "Sign in";
const SCRATCH = "Create a scratch table";
const STEP = "Try the warehouse";

/** Being interrupted, or kept out by a run, says nothing of the warehouse. */
function failed(name: string, error: unknown, remedy: string): Checked {
  if (hasCode(error, "interrupted", "busy")) throw error;
  const isExplained = error instanceof NexusError && error.code !== "warehouse_error";
  const message = isExplained ? messageOf(error) : causeOf(error);
  return { name, outcome: "failed", message, suggestions: isExplained ? error.suggestions : [remedy] };
}

export const failedSignIn = (error: unknown): CheckResult => ({
  ok: false,
  warehouse: null,
  checks: [failed(SIGN_IN, error, "Check the keys under warehouse: in the config.")],
  warnings: [],
});

function readTrials(session: Session): Trial[] {
  const { config, connection } = session;
  let state: State = stateOf(session, new Set(), []);
  const own = {
    name: "Use nexus's own tables",
    remedy: `Run nexus as the role that owns its tables in ${connection.label}.`,
    async run() {
      state = await loadAnyFormat(session);
      if (state.format !== null) await session.execute(writeNothing);
    },
  };
  const ofFeed = (feed: AnyFeedConfig): Trial => ({
    name: `Read ${feedTitle(feed).replace(/^./, (letter) => letter.toLowerCase())}`,
    remedy: "Give the role the right to read it.",
    async run() {
      const { feeds, faults } = await bindFeeds(session, [feed], state, "unread");
      if (faults.length > 0) throw refuseFeeds(faults);
      // A description may need fewer rights than a read. This one is of the read itself.
      for (const bound of feeds)
        await connection.describe(subquery(copyWindow({ feed: bound, range: { from: null, to: null } })));
    },
  });
  return [own, ...[...config.sources, ...config.facts].map(ofFeed)];
}

function sqlTrials(session: Session): Trial[] {
  const { config, connection } = session;
  const links = Math.min(config.maxRecursion, connection.dialect.maxRecursion, 100);
  const answers = [...KNOWN_ANSWERS, ...(config.policy.matches.length > 0 ? [EDIT_DISTANCE] : [])];
  return [
    {
      name: SCRATCH,
      remedy: `Give the role the right to create temporary tables in ${connection.label}.`,
      run: async () =>
        session.one({
          name: "read a trial row",
          sql: sql`SELECT * FROM ${await session.scratch("trial row", trialRow(1, "a"))}`,
        }),
    },
    {
      name: "SQL: recursion",
      needs: SCRATCH,
      remedy: "Lower max_recursion in the config. It affects only speed.",
      run: async () =>
        expectAnswer(session, chainAnswer(await session.scratch("trial chain", chainRound(links)), links)),
    },
    ...answers.map((known) => ({
      name: `SQL: ${known.name}`,
      remedy: NOT_AS_ASSUMED,
      run: () => expectAnswer(session, known),
    })),
  ];
}

/** Tries all that a run needs of the warehouse, and leaves it as it was. */
export function check(session: Session): Promise<CheckResult> {
  const checks: Checked[] = [{ name: SIGN_IN, outcome: "passed" }];
  async function attempt({ name, needs, run, remedy }: Trial): Promise<void> {
    if (checks.some((earlier) => earlier.name === needs && earlier.outcome !== "passed"))
      return void checks.push({ name, outcome: "skipped" });
    const passed = { name, outcome: "passed" } as const;
    checks.push(
      await run().then(
        () => passed,
        (error: unknown) => failed(name, error, remedy),
      ),
    );
  }
  async function attemptAll(): Promise<CheckResult> {
    const { trials, tidy } = writeTrials(session);
    try {
      for (const trial of [...readTrials(session), ...sqlTrials(session), ...trials]) await attempt(trial);
    } finally {
      await attempt(tidy);
    }
    const ok = checks.every(({ outcome }) => outcome === "passed");
    return { ok, warehouse: session.connection.label, checks, warnings: session.warnings };
  }
  session.plan([STEP]);
  return session.step(STEP, attemptAll, () => `${checks.length} checks`);
}
