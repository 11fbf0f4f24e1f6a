import type { Column, Dialect, NamePart } from "../../sql/dialect.js";
import { render, type Sql, type Statement } from "../../sql/fragment.js";
import type { CommitOutcome, Connection, ConnectOptions, Row, Transaction, Usage } from "../connection.js";
import { type Account, resolveAccount } from "./account.js";
import { composeNothing, needsFolds } from "./compose.js";
import { snowflakeDialect } from "./dialect.js";
import { explainFault, isNotFound, missingSchema, unreadableSource } from "./faults.js";
import { quoteName, storedName } from "./quote.js";
import { toColumn } from "./results.js";
import { loadSdk, type Sdk } from "./sdk.js";
import { Session } from "./session.js";
import type { SnowflakeSettings } from "./settings.js";
import { change, transact } from "./writes.js";

export async function connectSnowflake(settings: SnowflakeSettings, options: ConnectOptions): Promise<Connection> {
  const sdk = await loadSdk();
  return SnowflakeConnection.open(sdk, await resolveAccount(sdk, settings, options.directory));
}

class SnowflakeConnection implements Connection {
  readonly exclusive = false;
  /** It leaves out the long expressions that compose text, until some text needs them. */
  dialect: Dialect;
  readonly label: string;
  private readonly fullDialect: Dialect;
  private statements = 0;
  private session: Promise<Session | undefined> = Promise.resolve(undefined);
  private cancelling = new AbortController();
  private closed = false;
  private readonly inFlight = new Set<Promise<unknown>>();
  /** A session has one transaction, so a statement sent during a commit would become part of it. */
  private committing: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly sdk: Sdk,
    private readonly account: Account,
  ) {
    const { options } = account;
    this.fullDialect = snowflakeDialect(account.database, account.schema);
    this.dialect = { ...this.fullDialect, compose: composeNothing };
    this.label = `${options.database}.${options.schema} in the Snowflake account ${options.account}`;
  }

  static async open(sdk: Sdk, account: Account): Promise<SnowflakeConnection> {
    const connection = new SnowflakeConnection(sdk, account);
    await connection.liveSession(connection.cancelling.signal);
    return connection;
  }

  query(statement: Statement): Promise<Row[]> {
    return this.send(statement, (session, text, signal) => session.rows(text, signal));
  }

  async *stream(statement: Statement): AsyncIterable<Row[]> {
    yield* await this.send(statement, async (session, text, signal) =>
      session.batches(await session.run(text, { signal }), signal),
    );
  }

  execute(statement: Statement): Promise<number> {
    return this.send(statement, change);
  }

  commit({ fence, statements }: Transaction): Promise<CommitOutcome> {
    const earlier = Promise.allSettled(this.inFlight);
    const outcome = this.use(async (session, signal) => {
      await earlier;
      const textOf = ({ sql }: Statement) => render(sql, this.fullDialect);
      return transact(session, textOf(fence), statements.map(textOf), signal);
    });
    this.committing = Promise.allSettled([outcome]);
    return outcome;
  }

  /** SHOW, unlike INFORMATION_SCHEMA, does not wake a warehouse. */
  listTables(): Promise<string[]> {
    const schema = [this.account.database, this.account.schema].map(quoteName).join(".");
    return this.use(async (session, signal) => {
      const rows = await session.rows(`SHOW TERSE OBJECTS LIKE 'NEXUS%' IN SCHEMA ${schema}`, signal).catch((error) => {
        throw isNotFound(error) ? missingSchema(this.account) : error;
      });
      // LIKE ignores case, but a table that was created as "nexus_runs" is not NEXUS_RUNS.
      return rows.flatMap(({ name }) => (name && /^NEXUS_[^a-z]*$/.test(name) ? [name.toLowerCase()] : []));
    });
  }

  /** A table on which the role has no privilege at all is not listed. */
  tablesIn(schema: readonly NamePart[]): Promise<string[]> {
    const path = [this.account.database, ...schema.map(storedName)].slice(-2).map(quoteName).join(".");
    return this.use(async (session, signal) => {
      const rows = await session.rows(`SHOW TERSE OBJECTS IN SCHEMA ${path}`, signal).catch((error) => {
        throw isNotFound(error) ? unreadableSource(error, this.account) : error;
      });
      return rows.flatMap(({ name }) => name ?? []);
    });
  }

  /** Snowflake only compiles the query, so this costs nothing and is not counted as a statement. */
  describe(relation: Sql): Promise<Column[]> {
    const text = `SELECT * FROM ${render(relation, this.dialect)}`;
    return this.use(async (session, signal) => {
      const statement = await session.run(text, { signal, describeOnly: true }).catch((error) => {
        throw isNotFound(error) ? unreadableSource(error, this.account) : error;
      });
      return (statement.getColumns() ?? []).map(toColumn);
    });
  }

  /** The driver reports GEOGRAPHY and GEOMETRY as OBJECT, so Snowflake is asked. It reads no row for that. */
  async unstorable(relation: Sql, columns: readonly Column[]): Promise<Column[]> {
    const objects = columns.filter(({ type }) => type === "OBJECT");
    const types = objects.map(({ name }, place) => `SYSTEM$TYPEOF(r.${quoteName(name)}) AS type_${place}`);
    const text = `SELECT ${types.join(", ")} FROM (SELECT 1) LEFT JOIN (SELECT * FROM ${render(relation, this.dialect)} LIMIT 0) AS r ON TRUE`;
    const [found] = objects.length > 0 ? await this.use((session, signal) => session.rows(text, signal)) : [];
    return columns
      .map((column) => ({ ...column, type: found?.[`type_${objects.indexOf(column)}`] ?? column.type }))
      .flatMap(
        (column) =>
          /^(GEOGRAPHY|GEOMETRY|VECTOR)/
            .exec(column.type)
            ?.slice(1)
            .map((type) => ({ ...column, type })) ?? [],
      );
  }

  /** Scratch tables are temporary, and go when the session does. */
  async dropScratch(): Promise<void> {}

  usage(): Usage {
    return { statements: this.statements, bytesBilled: null };
  }

  async cancel(): Promise<void> {
    this.cancelling.abort(new Error("The statement was cancelled."));
    this.cancelling = new AbortController();
    await Promise.allSettled(this.inFlight);
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.cancel();
    await (await this.session)?.end();
  }

  private send<T>(
    { sql }: Statement,
    run: (session: Session, text: string, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    return this.use((session, signal) =>
      run(session, render(sql, this.dialect), signal).catch((error: unknown) => {
        if (!needsFolds(error)) throw error;
        this.dialect = this.fullDialect;
        return run(session, render(sql, this.dialect), signal);
      }),
    );
  }

  private async use<T>(work: (session: Session, signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.closed) throw new Error("The connection is closed.");
    const { signal } = this.cancelling;
    const done = this.committing.then(async () => work(await this.liveSession(signal), signal));
    this.inFlight.add(done);
    try {
      return await done;
    } catch (error) {
      throw explainFault(error, this.account);
    } finally {
      this.inFlight.delete(done);
    }
  }

  /** Signs in again after a session has ended. Its scratch tables are gone, but the ledger and the lease are in reach. */
  private liveSession(signal: AbortSignal): Promise<Session> {
    const live = this.session.then((session) => {
      signal.throwIfAborted();
      return session && !session.ended
        ? session
        : Session.open(this.sdk, this.account, signal, () => this.statements++);
    });
    const previous = this.session;
    this.session = live.catch(() => previous);
    return live;
  }
}
