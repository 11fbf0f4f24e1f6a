import { randomBytes } from "node:crypto";
import type { Connection } from "../../adapters/connection.js";
import { failure, interrupted, messageOf, NexusError } from "../../adapters/errors.js";
import { SCRATCH_PREFIX } from "../../sql/dialect.js";
import { render, type Sql, type Statement, scratchTable } from "../../sql/fragment.js";
import { createScratch } from "../../sql/functions.js";
import type { Config } from "../config/model.js";
import { Fields } from "./fields.js";

export type ProgressEvent =
  /** The steps that may come, in order. A command leaves out those that it does not need. */
  | { readonly type: "plan"; readonly steps: readonly string[] }
  | { readonly type: "start"; readonly step: string }
  | { readonly type: "progress" | "done"; readonly step: string; readonly detail: string }
  | { readonly type: "warning"; readonly message: string };

export interface Hooks {
  readonly onProgress?: (event: ProgressEvent) => void;
  /** Called with each statement before it is sent. */
  readonly onSql?: (name: string, sql: string) => void;
  /** Cancels the statement in flight, and frees the lease. */
  readonly signal?: AbortSignal;
}

/** Scratch tables made under a lease. The next holder of the lease may drop them. */
export const LEASED_SCRATCH_PREFIX = `${SCRATCH_PREFIX}w`;

const BILL_WITHHELD =
  "The warehouse did not say what a statement billed, as under row-level security. So the bytes billed are unknown.";

/** One command's use of the warehouse: named statements, scratch tables, progress and warnings. */
export class Session {
  readonly token = randomBytes(6).toString("hex");
  readonly warnings: string[] = [];
  private readonly scratchNames: string[] = [];
  private currentStep = "";
  private windingDown = false;
  private quiet = false;
  private readonly cancel = (): void => {
    this.connection.cancel().catch(() => undefined);
  };

  constructor(
    readonly connection: Connection,
    /** Reading the state settles its version of cleaning. */
    public config: Config,
    private readonly readOnly: boolean,
    private readonly hooks: Hooks,
  ) {
    hooks.signal?.addEventListener("abort", this.cancel);
  }

  async query(statement: Statement): Promise<Fields[]> {
    const rows = await this.send([statement], () => this.connection.query(statement));
    return rows.map((row) => new Fields(row));
  }

  /** For aggregates, which always give a row. */
  async one(statement: Statement): Promise<Fields> {
    const [row] = await this.query(statement);
    if (!row) throw new Error(`"${statement.name}" gave no row`);
    return row;
  }

  async *stream(statement: Statement): AsyncIterable<Fields[]> {
    this.announce([statement]);
    try {
      for await (const rows of this.connection.stream(statement)) yield rows.map((row) => new Fields(row));
    } catch (error) {
      throw this.explain(statement.name, error);
    }
  }

  execute(statement: Statement): Promise<number> {
    return this.send([statement], () => this.connection.execute(statement));
  }

  /** Builds a table that lasts until the command ends. */
  async scratch(name: string, select: Sql): Promise<Sql> {
    const prefix = this.readOnly ? `${SCRATCH_PREFIX}r` : LEASED_SCRATCH_PREFIX;
    const table = `${prefix}${this.token}_${this.scratchNames.length + 1}_${name.replace(/[^a-z0-9]+/g, "_")}`;
    this.scratchNames.push(table);
    await this.execute({ name, sql: createScratch(table, select) });
    return scratchTable(table);
  }

  /** Only where the warehouse does better so: stores a step that one statement names many times. */
  async storeStep(name: string, select: Sql): Promise<Sql | undefined> {
    return this.connection.dialect.storesSteps ? this.scratch(name, select) : undefined;
  }

  /** Runs one call of the connection, so that its failure names the step. */
  async send<T>(
    statements: readonly Statement[],
    call: () => Promise<T>,
    name = statements[0]?.name ?? "",
  ): Promise<T> {
    this.announce(statements);
    try {
      return await call();
    } catch (error) {
      throw this.explain(name, error);
    } finally {
      if (this.connection.usage().isBillWithheld) this.warn(BILL_WITHHELD);
    }
  }

  plan(steps: readonly string[]): void {
    this.hooks.onProgress?.({ type: "plan", steps });
  }

  async step<T>(step: string, work: () => Promise<T>, summarize: (result: T) => string): Promise<T> {
    if (this.quiet) return work();
    this.currentStep = step;
    this.hooks.onProgress?.({ type: "start", step });
    const result = await work();
    this.hooks.onProgress?.({ type: "done", step, detail: summarize(result) });
    return result;
  }

  progress(detail: string): void {
    this.hooks.onProgress?.({ type: "progress", step: this.currentStep, detail });
  }

  /** For work whose steps and warnings the caller reports in its own way. */
  async quietly<T>(work: () => Promise<T>): Promise<T> {
    this.quiet = true;
    return work().finally(() => {
      this.quiet = false;
    });
  }

  warn(message: string): void {
    if (this.quiet || this.warnings.includes(message)) return;
    this.warnings.push(message);
    this.hooks.onProgress?.({ type: "warning", message });
  }

  /** From here on statements only settle and tidy, so an interruption no longer stops them. */
  windDown(): void {
    this.windingDown = true;
    this.hooks.signal?.removeEventListener("abort", this.cancel);
  }

  async close(): Promise<void> {
    this.windDown();
    // Scratch tables also go away by themselves, so a failure here must not hide the command's outcome.
    await this.connection.dropScratch(this.scratchNames).catch(() => undefined);
    await this.connection.close((message) => this.warn(message));
  }

  private announce(statements: readonly Statement[]): void {
    if (this.hooks.signal?.aborted && !this.windingDown) throw interrupted();
    for (const { name, sql } of statements) this.hooks.onSql?.(name, render(sql, this.connection.dialect));
  }

  private explain(name: string, error: unknown): NexusError {
    if (this.hooks.signal?.aborted) return interrupted();
    if (error instanceof NexusError) return error;
    const explained = failure(
      "warehouse_error",
      `The step "${name}" failed, and nothing was committed: ${messageOf(error)}`,
      "Run again: a failed run leaves nothing to undo. If it fails again, --show-sql prints the statement.",
    );
    return Object.assign(explained, { cause: error });
  }
}

/** The first line of the warehouse's own words in an error. */
export const causeOf = (error: unknown): string =>
  messageOf((error instanceof NexusError && error.cause) || error).split("\n")[0] ?? "";
