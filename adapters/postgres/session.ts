import type pg from "pg";
import type { Row } from "../connection.js";
import { driverMissing, failure, messageOf, NexusError } from "../errors.js";
import {
  Disconnected,
  endsSession,
  explainSignIn,
  type Place,
  pooled,
  stateOf,
  tooOld,
  wrongEncoding,
} from "./faults.js";
import { quoteName, quoteText } from "./quote.js";
import type { PostgresSettings } from "./settings.js";

const OLDEST_VERSION = 160_000;
const CONNECT_MILLIS = 30_000;
const BOOLEAN_TYPE = 16;
/** Stands in the error of a statement that a pooler has sent to another session. */
const MOVED = "nexus_session_moved";

/** Values stay text: the driver would round integers and cut times to milliseconds. */
const types = {
  getTypeParser: (type: number) => (type === BOOLEAN_TYPE ? (flag: string) => String(flag === "t") : String),
};

export interface Result {
  readonly rows: Row[];
  readonly fields: readonly pg.FieldDef[];
  readonly command: string;
  readonly rowCount: number | null;
}

const sessionSettings = ({ schema, statement_timeout, work_mem }: PostgresSettings): Record<string, string> => ({
  TimeZone: "'UTC'",
  DateStyle: "'ISO, MDY'",
  extra_float_digits: "1",
  default_transaction_isolation: "'read committed'",
  search_path: `${quoteName(schema)}, "$user", public`,
  statement_timeout: String(statement_timeout / 1000n),
  // A run that stalls in its commit holds the state's row. Others give up on it, and in the end so does the server.
  lock_timeout: "'20s'",
  idle_in_transaction_session_timeout: "'5min'",
  work_mem: quoteText(work_mem),
  temp_buffers: quoteText(work_mem),
  // Compiling nexus's long expressions takes far longer than running them.
  jit: "off",
  // The default is for spinning disks, and makes a batch read whole tables where it has an index.
  random_page_cost: "1.1",
});

async function signIn(settings: PostgresSettings): Promise<{ client: pg.Client; place: Place }> {
  const { Client } = await import("pg").catch((error: unknown) => {
    throw driverMissing("Postgres", error);
  });
  const { url, schema } = settings;
  let place: Place = { user: "the user", server: "warehouse.url", database: "", schema };
  try {
    const client = new Client({
      // Without this, sslmode=require would mean more than it does to psql.
      connectionString: url && `${url}${url.includes("?") ? "&" : "?"}uselibpqcompat=true`,
      fallback_application_name: "nexus",
      connectionTimeoutMillis: CONNECT_MILLIS,
      keepAlive: true,
      types: types as pg.CustomTypesConfig,
    });
    place = {
      user: client.user ?? "",
      server: `${client.host}:${client.port}`,
      database: client.database ?? "",
      schema,
    };
    // The next statement reports a connection that broke while idle.
    client.on("error", () => undefined);
    await client.connect().catch(async (error: unknown) => {
      await client.end();
      throw error;
    });
    return { client, place };
  } catch (error) {
    throw explainSignIn(error, place);
  }
}

/** One session on the server. Its temporary tables and its open transaction end with it. */
export class Session {
  ended = false;
  /** The server's process. */
  pid = "";
  /** Only behind a pooler: a statement that fails in any other session, and so takes those sent with it along. */
  private guard = "";

  private constructor(
    private readonly client: pg.Client,
    readonly place: Place,
  ) {}

  static async open(settings: PostgresSettings): Promise<Session> {
    const session = await Session.signIn(settings);
    try {
      await session.vet(settings);
      const assignments = Object.entries(sessionSettings(settings)).map(([name, value]) => `SET ${name} = ${value}`);
      await session.run(assignments.join("; "));
      return session;
    } catch (error) {
      await session.end();
      if (error instanceof NexusError) throw error;
      throw failure(
        "warehouse_error",
        `Postgres at ${session.place.server} did not set up the session: ${messageOf(error)}`,
        "Check warehouse.work_mem and statement_timeout, and run again.",
      );
    }
  }

  /** With nothing set or checked. */
  static async signIn(settings: PostgresSettings): Promise<Session> {
    const { client, place } = await signIn(settings);
    return new Session(client, place);
  }

  /** The result of the text's last statement. */
  async run(text: string): Promise<Result> {
    try {
      const results: Result | Result[] = await this.client.query(this.guard + text);
      return [results].flat().at(-1) as Result;
    } catch (error) {
      if (messageOf(error).includes(MOVED)) throw pooled(this.place);
      if (!endsSession(error)) throw error;
      await this.end();
      throw new Disconnected(stateOf(error) ? messageOf(error) : "it was closed at the other end");
    }
  }

  async one(text: string): Promise<Row> {
    return (await this.run(text)).rows[0] ?? {};
  }

  async end(): Promise<void> {
    this.ended = true;
    await this.client.end();
  }

  /** Refuses a server or a pooler that nexus cannot work with. */
  async vet(settings: PostgresSettings): Promise<void> {
    const server = await this.one(`
      SELECT
        pg_backend_pid() AS pid, current_setting('server_version_num') AS version,
        current_setting('server_encoding') AS encoding`);
    const version = Number(server.version);
    if (version < OLDEST_VERSION) throw tooOld(this.place, String(Math.floor(version / 10_000)));
    if (server.encoding !== "UTF8") throw wrongEncoding(this.place, String(server.encoding));
    this.pid = String(server.pid);
    // A pooler gives its clients process ids of its own making.
    if ("processID" in this.client && String(this.client.processID) === this.pid) return;
    const other = await Session.signIn(settings);
    const { pid } = await other.one("SELECT pg_backend_pid() AS pid").finally(() => other.end());
    if (pid === this.pid) throw pooled(this.place);
    this.guard = `SELECT CAST(CASE WHEN pg_backend_pid() <> ${this.pid} THEN '${MOVED}' END AS integer);\n`;
  }
}
