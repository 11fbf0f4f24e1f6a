import { setTimeout as sleep } from "node:timers/promises";
import type { Column, Dialect, NamePart } from "../../sql/dialect.js";
import { render, type Sql, type Statement } from "../../sql/fragment.js";
import type { CommitOutcome, Connection, ConnectOptions, Row, Transaction, Usage } from "../connection.js";
import { blameSource } from "../errors.js";
import type { Prerequisite } from "./catalog.js";
import { readCatalog } from "./catalog.js";
import { columnOf, describeTypes } from "./columns.js";
import { change, transact } from "./commit.js";
import { postgresDialect } from "./dialect.js";
import { explainFault, isAlreadyThere } from "./faults.js";
import { runPlanned } from "./planner.js";
import { quoteText, storedName } from "./quote.js";
import { Session } from "./session.js";
import type { PostgresSettings } from "./settings.js";

const PAGE_ROWS = 20_000;

export async function connectPostgres(settings: PostgresSettings, options: ConnectOptions): Promise<Connection> {
  const session = await Session.open(settings);
  try {
    const { catalog, missing } = await readCatalog(session);
    return new PostgresConnection(session, settings, options, postgresDialect(catalog), new Set(missing));
  } catch (error) {
    await session.end();
    throw explainFault(error, session.place);
  }
}

class PostgresConnection implements Connection {
  readonly exclusive = false;
  readonly label: string;
  private statements = 0;
  private cursors = 0;
  private cancelling = new AbortController();
  private readonly created: Prerequisite[] = [];
  /** A session runs one statement at a time, and one sent during a commit would become part of it. */
  private queue: Promise<unknown> = Promise.resolve();
  private waiting = 0;

  constructor(
    private session: Session,
    private readonly settings: PostgresSettings,
    private readonly options: ConnectOptions,
    readonly dialect: Dialect,
    private readonly missing: Set<Prerequisite>,
  ) {
    const { schema, database, server } = session.place;
    this.label = `schema ${schema} of the Postgres database ${database} at ${server}`;
  }

  query(statement: Statement): Promise<Row[]> {
    return this.use(async (run) => lowerKeys((await run(this.text(statement))).rows), statement);
  }

  async *stream(statement: Statement): AsyncIterable<Row[]> {
    const cursor = `nexus_${++this.cursors}`;
    const { signal } = this.cancelling;
    await this.use((run) => run(`DECLARE ${cursor} NO SCROLL CURSOR WITH HOLD FOR\n${this.text(statement)}`));
    for (;;) {
      signal.throwIfAborted();
      const rows = await this.lookUp(`FETCH ${PAGE_ROWS} FROM ${cursor}`);
      if (rows.length > 0) yield lowerKeys(rows);
      if (rows.length < PAGE_ROWS) break;
    }
    await this.lookUp(`CLOSE ${cursor}`);
  }

  execute(statement: Statement): Promise<number> {
    const text = this.text(statement);
    return this.use(
      (run) => change(run, text).catch(text.startsWith("CREATE TABLE IF NOT EXISTS") ? unlessAlreadyThere : undefined),
      statement,
    );
  }

  commit({ fence, statements }: Transaction): Promise<CommitOutcome> {
    const texts = statements.map((statement) => this.text(statement));
    return this.use((run) => transact(this.session, run, this.text(fence), texts));
  }

  async listTables(): Promise<string[]> {
    // The comment has a name that was too long.
    const name = "CASE WHEN relname ~ '[$]' THEN obj_description(c.oid, 'pg_class') ELSE CAST(relname AS text) END";
    const names = await this.relationsIn(this.settings.schema, name);
    return names.filter((table) => /^nexus_[^A-Z]*$/.test(table));
  }

  tablesIn(schema: readonly NamePart[]): Promise<string[]> {
    return this.relationsIn(schema.map(storedName).at(-1) ?? "", "relname");
  }

  async describe(relation: Sql): Promise<Column[]> {
    const select = `SELECT * FROM ${render(relation, this.dialect)} AS described LIMIT 0`;
    const { fields } = await this.use(() => this.session.run(select)).catch(blameSource);
    const types = fields.length > 0 ? await this.lookUp(describeTypes(fields)) : [];
    return fields.map(({ name }, place) => columnOf(name, types[place]?.name ?? "", types[place]?.category ?? ""));
  }

  /** Scratch tables are temporary, and go when the session does. */
  async dropScratch(): Promise<void> {}

  usage(): Usage {
    return { statements: this.statements, bytesBilled: null };
  }

  async cancel(): Promise<void> {
    this.cancelling.abort(new Error("The statement was cancelled."));
    this.cancelling = new AbortController();
    // Later statements wait for this too, or the request could reach one of them instead.
    if (this.waiting > 0) this.queue = this.stop(this.queue);
    await this.queue;
  }

  async close(): Promise<void> {
    await this.cancel();
    for (const { drop } of this.options.isTrial ? this.created.reverse() : [])
      await this.lookUp(drop).catch(() => undefined);
    await this.session.end();
  }

  /** A request that arrives between two statements is ignored, so it is repeated. */
  private async stop(work: Promise<unknown>): Promise<void> {
    const { session } = this;
    try {
      do {
        const other = await Session.signIn(this.settings);
        await other.run(`SELECT pg_cancel_backend(${session.pid})`).finally(() => other.end());
      } while (await Promise.race([work.then(() => false), sleep(1000, true, { ref: false })]));
    } catch {
      // The server rolls back a session that ends.
      await session.end();
      await work;
    }
  }

  private text(statement: Statement): string {
    return render(statement.sql, this.dialect);
  }

  private async relationsIn(schema: string, name: string): Promise<string[]> {
    const rows = await this.lookUp(`
      SELECT ${name} AS name
      FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = relnamespace
      WHERE nspname = ${quoteText(schema)} AND relkind IN ('r', 'p', 'v', 'm', 'f')`);
    return rows.flatMap((row) => row.name ?? []);
  }

  /** For the catalog, and all else that does not count as a statement. */
  private lookUp(text: string): Promise<Row[]> {
    return this.use(async () => (await this.session.run(text)).rows);
  }

  /** Gives `work` the session in its turn. A heartbeat that would have to wait gets one of its own. */
  private async use<T>(work: (run: Session["run"]) => Promise<T>, statement?: Statement): Promise<T> {
    const { signal } = this.cancelling;
    const runOn = (session: Session) => async (text: string) => {
      signal.throwIfAborted();
      await this.provideFor(text, session);
      this.statements += 1;
      return runPlanned(session, text);
    };
    const aside = async () => {
      const session = await Session.open(this.settings);
      return work(runOn(session)).finally(() => session.end());
    };
    const inTurn = async () => {
      // The scratch tables are gone then, but the ledger and the lease are in reach.
      if (this.session.ended) this.session = await Session.open(this.settings);
      return work(runOn(this.session));
    };
    try {
      if (statement?.isUpkeep && this.waiting > 0) return await aside();
      this.waiting += 1;
      const done = this.queue.then(inTurn).finally(() => (this.waiting -= 1));
      this.queue = done.catch(() => undefined);
      return await done;
    } catch (error) {
      throw explainFault(error, this.session.place);
    }
  }

  private async provideFor(text: string, session: Session): Promise<void> {
    for (const needed of [...this.missing].filter(({ neededBy }) => neededBy.test(text))) {
      await session.run(needed.create).catch(unlessAlreadyThere);
      this.missing.delete(needed);
      this.created.push(needed);
    }
  }
}

function unlessAlreadyThere(error: unknown): 0 {
  if (isAlreadyThere(error)) return 0;
  throw error;
}

const lowerKeys = (rows: readonly Row[]): Row[] =>
  rows.map((row) => Object.fromEntries(Object.entries(row).map(([name, value]) => [name.toLowerCase(), value])));
