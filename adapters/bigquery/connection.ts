import type { Column, Dialect, NamePart } from "../../sql/dialect.js";
import { render, type Sql, type Statement } from "../../sql/fragment.js";
import type { CommitOutcome, Connection, ConnectOptions, Row, TableFacts, Transaction, Usage } from "../connection.js";
import { blameSource, busy } from "../errors.js";
import { Api, PATIENCE, type Patience, type Request } from "./api.js";
import { estimateOf } from "./bill.js";
import { createClient } from "./client.js";
import { columnOf } from "./columns.js";
import { checkDataset } from "./dataset.js";
import type { TablePath } from "./dialect.js";
import { bigqueryDialect, tablePath } from "./dialect.js";
import { explainFault, Fault, hasStatus, isBackendFault, isConflict, isThrottled } from "./faults.js";
import { Jobs, Unfinished } from "./jobs.js";
import type { Dataset, TablePage } from "./resources.js";
import type { BigQuerySettings } from "./settings.js";
import { LEAST_BILL } from "./settings.js";
import { describeTable, previewTable } from "./tables.js";

const FENCED_OUT = "nexus_fenced_out";

/** Failures that come from a statement of a script, and so before its COMMIT. Any other may have come after. */
const ROLLED_BACK =
  /^(invalid|invalidQuery|notFound|accessDenied|billingNotEnabled|(bytesBilledLimit|billingTierLimit|quota|resources)Exceeded)$/;

/** `duplicate` is the loser of two CREATE TABLE IF NOT EXISTS at once; a second try finds the table. */
const mayRepeatStatement = (error: unknown): boolean =>
  isThrottled(error) ||
  isConflict(error) ||
  isBackendFault(error) ||
  (error instanceof Fault && error.reason === "duplicate");

export async function connectBigQuery(
  settings: BigQuerySettings,
  options: ConnectOptions,
  patience: Patience = PATIENCE,
): Promise<Connection> {
  const api = new Api(await createClient(settings, options.directory), settings, patience);
  const dataset = await api.insist<Dataset>({ path: `datasets/${settings.dataset}` }).catch((error: unknown) => {
    throw explainFault(error, settings) ?? error;
  });
  checkDataset(dataset, settings, options.readOnly);
  return new BigQueryConnection(api, settings, dataset);
}

/** It uses no session: one that dies in a transaction can block a table for a day. */
class BigQueryConnection implements Connection {
  readonly exclusive = false;
  readonly dialect: Dialect;
  readonly label: string;
  private readonly jobs: Jobs;

  constructor(
    private readonly api: Api,
    private readonly settings: BigQuerySettings,
    private readonly dataset: Dataset,
  ) {
    this.dialect = bigqueryDialect(settings.project, settings.dataset);
    this.label = `BigQuery dataset ${settings.project}.${settings.dataset}`;
    this.jobs = new Jobs(api, settings, dataset.location ?? settings.location);
  }

  async query(statement: Statement): Promise<Row[]> {
    const pages: Row[][] = [];
    for await (const page of this.stream(statement)) pages.push(page);
    return pages.flat();
  }

  async *stream(statement: Statement): AsyncIterable<Row[]> {
    const { signal } = this.jobs;
    try {
      yield* (await this.run(statement)).job.rows(signal);
    } catch (error) {
      throw this.explain(error);
    }
  }

  async execute(statement: Statement): Promise<number> {
    try {
      return (await this.run(statement)).changedRows;
    } catch (error) {
      if (isConflict(error) && /^\s*UPDATE\b/.test(render(statement.sql, this.dialect))) return 0;
      throw this.explain(error);
    }
  }

  /** One flat script: with no handler, BigQuery rolls it back at any error. */
  async commit({ fence, fenced, statements }: Transaction): Promise<CommitOutcome> {
    const script = [
      "BEGIN TRANSACTION",
      render(fence.sql, this.dialect),
      `SELECT IF(${render(fenced, this.dialect)}, TRUE, ERROR('${FENCED_OUT}'))`,
      ...statements.map((statement) => render(statement.sql, this.dialect)),
      "COMMIT TRANSACTION",
    ];
    if (this.jobs.bill.isCapped) await this.guardCommit([fence, ...statements]);
    const wasAborted = (error: unknown) => isConflict(error) || isThrottled(error);
    try {
      await this.jobs.run({
        name: "commit",
        text: script.join(";\n"),
        statements: script.length,
        mayRepeat: wasAborted,
      });
      return "committed";
    } catch (error) {
      if (error instanceof Unfinished) return "unknown";
      if (!(error instanceof Fault)) throw error;
      if (error.message.includes(FENCED_OUT)) return "fenced_out";
      if (error.status || wasAborted(error) || ROLLED_BACK.test(error.reason)) throw this.explain(error);
      return "unknown";
    }
  }

  async listTables(): Promise<string[]> {
    // Where case matters, Nexus_Runs is another table than nexus_runs.
    return (await this.tableIds({ path: this.tablesPath }))
      .filter((name) => this.dataset.isCaseInsensitive || name === name.toLowerCase())
      .map((name) => name.toLowerCase())
      .filter((name) => name.startsWith("nexus_"));
  }

  tablesIn(schema: readonly NamePart[]): Promise<string[]> {
    const names = schema.flatMap((part) => part.name.split("."));
    const path = `datasets/${encodeURIComponent(names.pop() ?? "")}/tables`;
    return this.tableIds({ path, project: encodeURIComponent(names.join(".") || this.settings.project) }).catch(
      blameSource,
    );
  }

  async describe(relation: Sql): Promise<Column[]> {
    const select = `SELECT * FROM ${render(relation, this.dialect)} WHERE FALSE LIMIT 0`;
    const { statistics } = await this.explained(this.jobs.dryRun(select)).catch(blameSource);
    return (statistics?.query?.schema?.fields ?? []).map(columnOf);
  }

  describeTable(table: readonly NamePart[]): Promise<TableFacts | undefined> {
    return this.explained(describeTable(this.api, this.pathOf(table), this.jobs.signal));
  }

  async estimate(statement: Statement): Promise<number | null> {
    return estimateOf(await this.explained(this.jobs.dryRun(render(statement.sql, this.dialect))));
  }

  preview(table: readonly NamePart[], limit: number): Promise<Row[] | undefined> {
    return this.explained(previewTable(this.api, this.pathOf(table), limit, this.jobs.signal));
  }

  async dropScratch(names: readonly string[]): Promise<void> {
    const drop = (name: string) =>
      this.api.insist({ method: "DELETE", path: `${this.tablesPath}/${encodeURIComponent(name)}` }).catch((error) => {
        if (!hasStatus(error, 404)) throw error;
      });
    const queue = [...names];
    const worker = async () => {
      for (let name = queue.pop(); name; name = queue.pop()) await drop(name);
    };
    await this.explained(Promise.all([worker(), worker(), worker(), worker()]));
  }

  usage(): Usage {
    const { statements, maskedReads, bill } = this.jobs;
    return { statements, bytesBilled: bill.bytes, isBillWithheld: bill.isWithheld, maskedReads };
  }

  cancel(): Promise<void> {
    return this.jobs.cancel();
  }

  close(): Promise<void> {
    return this.jobs.cancel();
  }

  /** A script that is refused half way has billed its first statements, so all are weighed before it is sent. */
  private async guardCommit(statements: readonly Statement[]): Promise<void> {
    const estimates = await Promise.all(statements.map((statement) => this.estimate(statement)));
    // The test of the fence reads two tables.
    this.jobs.bill.guard(
      "commit",
      estimates.reduce((sum: number, bytes) => sum + (bytes ?? LEAST_BILL), 2 * LEAST_BILL),
    );
  }

  private pathOf(table: readonly NamePart[]): TablePath {
    return tablePath(table, this.settings.project, this.settings.dataset);
  }

  private get tablesPath(): string {
    return `datasets/${this.settings.dataset}/tables`;
  }

  private async tableIds(request: Request): Promise<string[]> {
    const names: string[] = [];
    let page: TablePage = {};
    do {
      const qs = { maxResults: 1000, ...(page.nextPageToken ? { pageToken: page.nextPageToken } : {}) };
      page = await this.explained(this.api.insist<TablePage>({ ...request, qs }, this.jobs.signal));
      names.push(...(page.tables ?? []).map((table) => table.tableReference.tableId));
    } while (page.nextPageToken);
    return names;
  }

  private run({ sql, ...statement }: Statement): ReturnType<Jobs["run"]> {
    return this.jobs.run({
      ...statement,
      text: render(sql, this.dialect),
      statements: 1,
      mayRepeat: mayRepeatStatement,
    });
  }

  private explained<T>(work: Promise<T>): Promise<T> {
    return work.catch((error: unknown) => {
      throw this.explain(error);
    });
  }

  private explain(thrown: unknown): unknown {
    const error = thrown instanceof Unfinished ? thrown.cause : thrown;
    if (isConflict(error)) {
      return busy(
        `Something else kept changing nexus's tables in ${this.label}.`,
        "Wait for the other run or job to finish, and run again.",
      );
    }
    return explainFault(error, this.settings) ?? error;
  }
}
