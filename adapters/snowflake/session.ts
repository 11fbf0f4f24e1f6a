import { TimeoutError } from "p-timeout";
import type { Connection as Driver, RowStatement } from "snowflake-sdk";
import type { Row } from "../connection.js";
import { retry, withDeadline } from "../retry.js";
import type { Account } from "./account.js";
import { connectionLost, explainSignIn, isPassing, isVerdict, timedOut } from "./faults.js";
import { quoteText } from "./quote.js";
import { toRows, type Values } from "./results.js";
import { DRIVER_OPTIONS, type Sdk } from "./sdk.js";

const BATCH_ROWS = 2048;
/** Snowflake frees a dead client's locks after five idle minutes, so waiting a little longer outlasts them. */
const LOCK_TIMEOUT_SECONDS = 360;
/** For a sign-in, a COMMIT or a chunk of rows. */
const PROMPT_REPLY_SECONDS = 150;
/** For Snowflake to confirm that it has stopped a statement or closed a session. */
const CONFIRMATION_SECONDS = 10;

/** Everything that nexus relies on and that an account or user could have set otherwise. */
function sessionSettings({ timeoutSeconds, queryTag }: Account): string {
  return `ALTER SESSION SET
  TIMEZONE = 'UTC'
  AUTOCOMMIT = TRUE
  TRANSACTION_ABORT_ON_ERROR = TRUE
  ERROR_ON_NONDETERMINISTIC_MERGE = TRUE
  ERROR_ON_NONDETERMINISTIC_UPDATE = TRUE
  ABORT_DETACHED_QUERY = TRUE
  STATEMENT_TIMEOUT_IN_SECONDS = ${timeoutSeconds}
  LOCK_TIMEOUT = ${LOCK_TIMEOUT_SECONDS}
  QUOTED_IDENTIFIERS_IGNORE_CASE = FALSE
  ROWS_PER_RESULTSET = 0
  DATE_INPUT_FORMAT = 'AUTO'
  TIMESTAMP_INPUT_FORMAT = 'AUTO'
  DATE_OUTPUT_FORMAT = 'YYYY-MM-DD'
  TIMESTAMP_NTZ_OUTPUT_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF9'
  BINARY_OUTPUT_FORMAT = 'HEX'
  QUERY_TAG = ${quoteText(queryTag)}`;
}

const atMost = (seconds: number, account: Account): number => Math.min(seconds, account.timeoutSeconds) * 1000;

function signIn(sdk: Sdk, account: Account): Promise<Driver> {
  return new Promise((resolve, reject) => {
    const driver = sdk.createConnection({ ...account.options, ...DRIVER_OPTIONS, queryTag: account.queryTag });
    driver.connect((error) => (error ? reject(error) : resolve(driver)));
  });
}

interface RunOptions {
  /** Without one the statement cannot be cancelled, and must be answered promptly. */
  readonly signal?: AbortSignal;
  readonly describeOnly?: boolean;
}

/**
 * One signed-in session. It ends as soon as a statement's fate is unknown: the SDK goes on resending such a statement,
 * and one that arrived after a ROLLBACK would be committed on its own.
 */
export class Session {
  private ending: Promise<void> | undefined;

  private constructor(
    private readonly driver: Driver,
    private readonly account: Account,
    private readonly onStatement: () => void,
  ) {}

  static async open(sdk: Sdk, account: Account, signal: AbortSignal, onStatement: () => void): Promise<Session> {
    const attempt = () => withDeadline(signIn(sdk, account), atMost(PROMPT_REPLY_SECONDS, account), signal);
    const signedIn = retry(attempt, { attempts: 4, firstDelayMillis: 250, isPassing, signal });
    const driver = await signedIn.catch((error: unknown) => {
      throw signal.aborted ? signal.reason : explainSignIn(error, account);
    });
    const session = new Session(driver, account, onStatement);
    try {
      await session.run(sessionSettings(account), { signal });
    } catch (error) {
      await session.end();
      throw error;
    }
    return session;
  }

  get ended(): boolean {
    return this.ending !== undefined;
  }

  /** Resolves once the statement has finished. The SDK resends a lost request under its id, which runs only once. */
  async run(sqlText: string, { signal, describeOnly = false }: RunOptions = {}): Promise<RowStatement> {
    signal?.throwIfAborted();
    if (this.ended) throw connectionLost("the session has ended");
    if (!describeOnly) this.onStatement();
    let statement: RowStatement | undefined;
    const reply = new Promise<RowStatement>((resolve, reject) => {
      statement = this.driver.execute({
        sqlText,
        describeOnly,
        complete: (error, finished) => (error ? reject(error) : resolve(finished)),
      });
    });
    // Snowflake's own timeout should come first, since it leaves the session usable.
    const patience = signal
      ? this.account.timeoutSeconds * 1000 + atMost(CONFIRMATION_SECONDS, this.account) / 2
      : atMost(PROMPT_REPLY_SECONDS, this.account);
    try {
      return await withDeadline(reply, patience, signal);
    } catch (error) {
      if (isVerdict(error)) throw error;
      statement?.cancel();
      const answer = withDeadline(reply, atMost(CONFIRMATION_SECONDS, this.account));
      if (!(await answer.then(() => true, isVerdict))) await this.end();
      if (signal?.aborted) throw signal.reason;
      throw error instanceof TimeoutError ? timedOut(this.account, error.message) : connectionLost(error);
    }
  }

  /** The SDK ends a result quietly when a chunk is short, and hangs when one is garbled. */
  async *batches(statement: RowStatement, signal?: AbortSignal): AsyncIterable<Row[]> {
    const stream = statement.streamRows();
    const rows: AsyncIterator<Values> = stream[Symbol.asyncIterator]();
    const nextBatch = async (size: number): Promise<Values[]> => {
      const batch: Values[] = [];
      while (batch.length < size) {
        const next = await rows.next();
        if (next.done) throw new Error("a result has fewer rows than Snowflake announced");
        batch.push(next.value);
      }
      return batch;
    };
    try {
      for (let left = statement.getNumRows(); left > 0; left -= BATCH_ROWS) {
        const batch = nextBatch(Math.min(left, BATCH_ROWS));
        const values = await withDeadline(batch, atMost(PROMPT_REPLY_SECONDS, this.account), signal);
        yield toRows(statement.getColumns() ?? [], values);
      }
    } catch (error) {
      throw signal?.aborted ? signal.reason : connectionLost(error);
    } finally {
      // A chunk that was being fetched may still fail.
      stream.on("error", () => undefined).destroy();
    }
  }

  async rows(sqlText: string, signal: AbortSignal): Promise<Row[]> {
    const batches: Row[][] = [];
    for await (const batch of this.batches(await this.run(sqlText, { signal }), signal)) batches.push(batch);
    return batches.flat();
  }

  /** Snowflake then rolls back the open transaction and drops the scratch tables. Never fails. */
  end(): Promise<void> {
    this.ending ??= withDeadline(
      new Promise<void>((resolve) => this.driver.destroy(() => resolve())),
      atMost(CONFIRMATION_SECONDS, this.account),
    ).catch(() => undefined);
    return this.ending;
  }
}
