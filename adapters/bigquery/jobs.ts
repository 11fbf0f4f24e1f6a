import { failure } from "../errors.js";
import { retry } from "../retry.js";
import type { Api } from "./api.js";
import { Bill } from "./bill.js";
import { Fault } from "./faults.js";
import { QueryJob } from "./job.js";
import type { Job } from "./resources.js";
import type { BigQuerySettings } from "./settings.js";

interface Work {
  readonly name: string;
  readonly text: string;
  /** How many statements the text holds. */
  readonly statements: number;
  /** Whether it is sent even once the run's cap is reached. */
  readonly isUpkeep?: boolean | undefined;
  /** Which failures earn a new job. */
  readonly mayRepeat: (error: unknown) => boolean;
}

/** Contact was lost, or the wait was given up, while the job may have been running. */
export class Unfinished extends Error {}

/** Runs one connection's jobs: their settings, retries, time limit, cancellation and bill. */
export class Jobs {
  statements = 0;
  maskedReads = 0;
  readonly bill: Bill;
  private cancellation = new AbortController();
  private readonly running = new Set<Promise<unknown>>();
  private readonly timeoutMillis: number;

  constructor(
    private readonly api: Api,
    private readonly settings: BigQuerySettings,
    private readonly location: string | undefined,
  ) {
    this.bill = new Bill(settings);
    this.timeoutMillis = Math.min(Number(settings.statement_timeout / 1000n), 2 ** 31 - 1);
  }

  /** Aborts at the next `cancel`. */
  get signal(): AbortSignal {
    return this.cancellation.signal;
  }

  async run(work: Work): Promise<{ job: QueryJob; changedRows: number }> {
    const { signal } = this;
    const running = retry(() => this.attempt(work, signal), {
      ...this.api.patience,
      // Only a job that ran and failed gets a new id. A refused request was already sent again under its own.
      isPassing: (error) => error instanceof Fault && error.status === undefined && work.mayRepeat(error),
      signal,
    });
    this.running.add(running);
    try {
      return await running;
    } finally {
      this.running.delete(running);
    }
  }

  /** A dry run is free. */
  async dryRun(text: string): Promise<Job> {
    const json = {
      jobReference: { projectId: this.settings.project, location: this.location },
      configuration: { dryRun: true, query: this.query(text) },
    };
    const job = await this.api.insist<Job>({ method: "POST", path: "jobs", json }, this.signal);
    throwIfFailed(job);
    return job;
  }

  async cancel(): Promise<void> {
    this.cancellation.abort(new Error("The statement was cancelled."));
    this.cancellation = new AbortController();
    await Promise.allSettled(this.running);
  }

  private async attempt(work: Work, cancelled: AbortSignal): Promise<{ job: QueryJob; changedRows: number }> {
    cancelled.throwIfAborted();
    if (!work.isUpkeep) this.bill.guard(work.name);
    const { maximum_bytes_billed: perJob } = this.settings;
    const most = work.isUpkeep ? perJob : this.bill.allowance();
    const job = new QueryJob(this.api, { projectId: this.settings.project, location: this.location });
    const stop = new AbortController();
    const onCancel = () => stop.abort(cancelled.reason);
    const timer = setTimeout(() => stop.abort(this.timedOut(work)), this.timeoutMillis);
    cancelled.addEventListener("abort", onCancel);
    let done: Job;
    try {
      done = await job.run(this.configuration(work, most), stop.signal);
    } catch (error) {
      const cause: unknown = stop.signal.aborted ? stop.signal.reason : error;
      if (!job.pending) throw cause;
      await job.cancel();
      throw new Unfinished(job.id, { cause });
    } finally {
      clearTimeout(timer);
      cancelled.removeEventListener("abort", onCancel);
    }
    this.statements += work.statements;
    this.bill.add(done);
    if (done.statistics?.dataMaskingStatistics?.dataMaskingApplied) this.maskedReads += 1;
    if (done.status?.errorResult?.reason === "bytesBilledLimitExceeded" && most !== perJob)
      throw this.bill.exceeded(work.name);
    throwIfFailed(done);
    return { job, changedRows: Number(done.statistics?.query?.numDmlAffectedRows ?? 0) };
  }

  private timedOut({ name }: Work): Error {
    return failure(
      "timeout",
      `The statement "${name}" did not finish within ${this.timeoutMillis / 1000} s, so nexus asked BigQuery to cancel it.`,
      "Raise warehouse.statement_timeout, or absorb the backlog in steps with --until.",
    );
  }

  private configuration({ name, text, statements }: Work, most: number | undefined): object {
    // Google does not say what the first of these caps in a script.
    const caps = most !== undefined && {
      maximumBytesBilled: String(most),
      ...(statements > 1 && { scriptOptions: { statementByteBudget: String(most) } }),
    };
    const step = name.toLowerCase().replace(/[^a-z0-9_-]+/g, "_");
    return {
      labels: { ...this.settings.labels, tool: "nexus", nexus_step: step.slice(0, 63) },
      // Ends the job if this process dies.
      jobTimeoutMs: String(this.timeoutMillis),
      query: { ...this.query(text), ...caps },
    };
  }

  private query(text: string): object {
    return {
      // The SDK rewrites {{projectId}} in every string that it can see, users' values included.
      query: { toJSON: () => text },
      useLegacySql: false,
      defaultDataset: { projectId: this.settings.project, datasetId: this.settings.dataset },
    };
  }
}

function throwIfFailed(job: Job): void {
  const error = job.status?.errorResult;
  if (error) throw new Fault(error.message ?? "The job failed.", error.reason ?? "");
}
