import { failure, type NexusError } from "../errors.js";
import type { Job } from "./resources.js";
import { type BigQuerySettings, LEAST_BILL } from "./settings.js";

const MIB = 1024 ** 2;
/** Statements that read no table, and whose bill BigQuery may leave out. */
const UNBILLED = /^(CREATE_(TABLE|VIEW)|(ALTER|DROP)_\w+)$/;

const isSecured = ({ statistics }: Job): boolean =>
  statistics?.rowLevelSecurityStatistics?.rowLevelSecurityApplied === true;

/** What the statement of a dry run would bill. NULL where BigQuery cannot or will not say. */
export function estimateOf(job: Job): number | null {
  const {
    totalBytesProcessed: bytes,
    totalBytesProcessedAccuracy: accuracy,
    referencedTables = [],
  } = job.statistics?.query ?? {};
  if (isSecured(job) || bytes === undefined || accuracy === "UNKNOWN" || accuracy === "LOWER_BOUND") return null;
  return Math.max(Math.ceil(Number(bytes) / MIB) * MIB, referencedTables.length * LEAST_BILL);
}

/** What one command has billed, and how much more it may. */
export class Bill {
  private known = 0;
  isWithheld = false;

  constructor(private readonly settings: BigQuerySettings) {}

  get bytes(): number | null {
    return this.isWithheld ? null : this.known;
  }

  get isCapped(): boolean {
    return this.settings.maximum_bytes_per_run !== undefined;
  }

  private get left(): number {
    return (this.settings.maximum_bytes_per_run ?? Number.POSITIVE_INFINITY) - this.known;
  }

  /** A script's job already sums its statements. */
  add(job: Job): void {
    const { totalBytesBilled: bytes, statementType = "" } = job.statistics?.query ?? {};
    const isFree = job.status?.errorResult !== undefined || UNBILLED.test(statementType);
    this.isWithheld ||= isSecured(job) || (bytes === undefined && !isFree);
    this.known += Number(bytes ?? 0);
  }

  /** Throws unless a statement that bills so much may be sent. */
  guard(name: string, bytes = LEAST_BILL): void {
    if (this.isCapped && this.isWithheld) {
      throw failure(
        "cost_cap",
        `BigQuery has withheld a bill, as it does under row-level security, so warehouse.maximum_bytes_per_run cannot be kept. nexus stopped before "${name}", and nothing was committed.`,
        "Cap each job with warehouse.maximum_bytes_billed instead, or read a copy of the source that has no such policy.",
      );
    }
    if (bytes > this.left) throw this.exceeded(name);
  }

  /** The most that the next job may bill. */
  allowance(): number | undefined {
    const most = Math.min(this.left, this.settings.maximum_bytes_billed ?? Number.POSITIVE_INFINITY);
    return Number.isFinite(most) ? most : undefined;
  }

  exceeded(name: string): NexusError {
    const mib = (bytes = 0): string => `${Math.round(bytes / MIB).toLocaleString("en-US")} MiB`;
    return failure(
      "cost_cap",
      `The step "${name}" would take the run past warehouse.maximum_bytes_per_run, which is ${mib(this.settings.maximum_bytes_per_run)}. The run has billed ${mib(this.known)}, and nothing was committed.`,
      "To see what a run needs: nexus run --incremental --estimate",
      "Then raise the cap, partition the sources by their stamps, or absorb the backlog in steps with --until.",
    );
  }
}
