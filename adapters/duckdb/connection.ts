import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { DuckDBConnection, DuckDBValue } from "@duckdb/node-api";
import type { Column, NamePart } from "../../sql/dialect.js";
import { render, type Sql, type Statement } from "../../sql/fragment.js";
import type { CommitOutcome, Connection, ConnectOptions, OpenFiles, Row, Transaction, Usage } from "../connection.js";
import { hasCode, interrupted } from "../errors.js";
import type { FileSource } from "../files.js";
import type { FileJob, Written } from "../local.js";
import type { Attachment, Place } from "./attach.js";
import { attach } from "./attach.js";
import { describeRelation, isStoredTable } from "./columns.js";
import { duckdbDialect } from "./dialect.js";
import { copyToFile } from "./export/copy.js";
import { explainFault, logLeftBehind, notATable } from "./faults.js";
import { quoteName, quoteText } from "./quote.js";
import type { DuckDbSettings } from "./settings.js";

export async function connectDuckDb(settings: DuckDbSettings, options: ConnectOptions): Promise<Connection> {
  const place = { ...options, path: resolve(options.directory, settings.path), settings };
  return new DuckDbConnection(await attach(place), place);
}

/** Where no table has such a name, DuckDB reads a file instead and guesses its types, so that 12e3 becomes 12000. */
const FILE_LIKE_NAME = /^".*[".](csv|tsv|json|jsonl|ndjson|parquet|gz|zst)"$/i;

function toRows(names: readonly string[], rows: readonly DuckDBValue[][]): Row[] {
  const keys = names.map((name) => name.toLowerCase());
  return rows.map((values) => Object.fromEntries(keys.map((key, i) => [key, values[i]?.toString() ?? null])));
}

class DuckDbConnection implements Connection {
  readonly dialect = duckdbDialect;
  readonly exclusive = true;
  readonly label: string;
  private statements = 0;
  private files: Promise<import("./files/reader.js").FileReader> | undefined;
  /** `cancel` aborts it, for the work that DuckDB's own interrupt does not reach, and puts a new one in its place. */
  private inFlight = new AbortController();
  private committing = false;

  constructor(
    private attachment: Attachment,
    private readonly place: Place,
  ) {
    const { schema } = place.settings;
    this.label = schema === "main" ? place.path : `${place.path}, schema ${schema}`;
  }

  private get driver(): DuckDBConnection {
    return this.attachment.driver;
  }

  async query(statement: Statement): Promise<Row[]> {
    const reader = await this.withinBudget(() => this.send(statement, (text) => this.driver.runAndReadAll(text)));
    return toRows(reader.columnNames(), reader.getRows());
  }

  async *stream(statement: Statement): AsyncIterable<Row[]> {
    const { signal } = this.inFlight;
    // A streamed result ends without an error when it is cut short; a materialised one cannot.
    const result = await this.send(statement, (text) => this.driver.run(text));
    for await (const rows of result.yieldRows()) {
      if (signal.aborted) throw interrupted();
      yield toRows(result.columnNames(), rows);
    }
  }

  execute(statement: Statement): Promise<number> {
    return this.withinBudget(() => this.change(statement));
  }

  async commit({ fence, statements }: Transaction): Promise<CommitOutcome> {
    if (!(await this.withinBudget(() => this.begin(fence, statements)))) return "fenced_out";
    this.statements += 2;
    this.committing = true;
    try {
      await this.driver.run("COMMIT");
      return "committed";
    } catch (error) {
      if (await this.provesUncommitted(fence)) throw explainFault(error, this.place.path) ?? error;
      return "unknown";
    } finally {
      this.committing = false;
    }
  }

  /** Leaves a transaction open with all its statements run, if it passes the fence. */
  private async begin(fence: Statement, statements: readonly Statement[]): Promise<boolean> {
    const { signal } = this.inFlight;
    await this.explained(this.driver.run("BEGIN"));
    try {
      if ((await this.change(fence)) !== 1) {
        await this.driver.run("ROLLBACK");
        return false;
      }
      for (const statement of statements) {
        await this.change(statement);
        if (signal.aborted) throw interrupted();
      }
      return true;
    } catch (error) {
      await this.driver.run("ROLLBACK").catch(() => undefined);
      throw error;
    }
  }

  /**
   * A COMMIT also fails where its rows are safe in the write-ahead log, and only the checkpoint after it went wrong.
   * The files tell: opened anew, they let the fence pass only if nothing was committed.
   */
  private async provesUncommitted(fence: Statement): Promise<boolean> {
    try {
      this.attachment.close();
      this.attachment = await attach({ ...this.place, signal: undefined });
      const passes = await this.begin(fence, []);
      if (passes) await this.driver.run("ROLLBACK");
      return passes;
    } catch {
      return false;
    }
  }

  async listTables(): Promise<string[]> {
    const here = `database_name = current_database() AND lower(schema_name) = lower(${quoteText(this.place.settings.schema)})`;
    const reader = await this.explained(
      this.driver.runAndReadAll(`
        SELECT lower(table_name) FROM duckdb_tables() WHERE ${here}
        UNION ALL SELECT lower(view_name) FROM duckdb_views() WHERE ${here}`),
    );
    this.statements += 1;
    return reader
      .getRows()
      .map(([name]) => String(name))
      .filter((name) => name.startsWith("nexus_"));
  }

  async tablesIn(schema: readonly NamePart[]): Promise<string[]> {
    const reader = await this.explained(
      this.driver.runAndReadAll(`SHOW TABLES FROM ${this.dialect.userTable(schema)}`),
    );
    return reader.getRows().map(([name]) => String(name));
  }

  async describe(relation: Sql): Promise<Column[]> {
    const text = render(relation, this.dialect);
    if (FILE_LIKE_NAME.test(text)) {
      await this.driver.run(`FROM pragma_table_info(${quoteText(text)})`).catch(() => {
        throw notATable(text);
      });
    }
    return this.explained(describeRelation(this.driver, text));
  }

  holdsStill(relation: Sql): Promise<boolean> {
    return isStoredTable(this.driver, render(relation, this.dialect));
  }

  openFiles(source: FileSource): Promise<OpenFiles> {
    this.files ??= import("./files/reader.js").then(
      ({ FileReader }) => new FileReader(this.driver, this.place.directory),
    );
    const { signal } = this.inFlight;
    const { files } = this;
    return this.withinBudget(() => this.explained(files.then((reader) => reader.open(source, signal))));
  }

  copyToFile(statement: Statement, job: FileJob): Promise<Written> {
    return this.withinBudget(() => this.send(statement, (text) => copyToFile(this.driver, text, job)));
  }

  async dropScratch(names: readonly string[]): Promise<void> {
    for (const name of names) await this.driver.run(`DROP TABLE IF EXISTS temp.main.${quoteName(name)}`);
  }

  usage(): Usage {
    return { statements: this.statements, bytesBilled: null };
  }

  async cancel(): Promise<void> {
    // By then it is too late, and an interrupt would only break off the checkpoint.
    if (this.committing) return;
    this.inFlight.abort();
    this.inFlight = new AbortController();
    this.driver.interrupt();
  }

  async close(warn?: (message: string) => void): Promise<void> {
    await this.attachment.tidy().catch(() => undefined);
    this.attachment.close();
    // DuckDB says nothing when the checkpoint at its close fails.
    const log = `${this.place.path}.wal`;
    if (!this.place.readOnly && statSync(log, { throwIfNoEntry: false })?.size) warn?.(logLeftBehind(log));
    (await this.files)?.close();
  }

  private async change(statement: Statement): Promise<number> {
    return (await this.send(statement, (text) => this.driver.run(text))).rowsChanged;
  }

  /** Work that does not fit nexus's own budget of memory, or finds no room to spill, is done again without it. */
  private async withinBudget<T>(work: () => Promise<T>): Promise<T> {
    const { signal } = this.inFlight;
    try {
      return await work();
    } catch (error) {
      const isLifted =
        hasCode(error, "out_of_memory", "disk_full") && (await this.attachment.liftBudget().catch(() => false));
      if (signal.aborted) throw interrupted();
      if (!isLifted) throw error;
      return work();
    }
  }

  private send<T>(statement: Statement, run: (text: string) => Promise<T>): Promise<T> {
    this.statements += 1;
    return this.explained(run(render(statement.sql, this.dialect)));
  }

  private async explained<T>(work: Promise<T>): Promise<T> {
    const { signal } = this.inFlight;
    try {
      return await work;
    } catch (error) {
      if (signal.aborted) throw interrupted();
      throw explainFault(error, this.place.path) ?? (await this.files)?.explain(error) ?? error;
    }
  }
}
