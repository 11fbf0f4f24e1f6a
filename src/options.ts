import { refusal } from "../adapters/errors.js";
import { parseStamp, type Stamp, type StampRange } from "../sql/stamp.js";
import type { ConfigInput } from "./config/schema.js";
import type { Hooks } from "./engine/session.js";

// What the library's methods take.

export interface NexusOptions extends Hooks {
  /** A config file's path, or its content. By default `nexus.yml` in the working folder. */
  readonly config?: string | ConfigInput | undefined;
  /** One of the config's `targets`. */
  readonly target?: string | undefined;
}

export interface ThresholdOptions {
  /** Let this one run through, although it passes a threshold of `fail_if`. */
  readonly acceptThresholds?: boolean | undefined;
}

export interface RunOptions extends ThresholdOptions {
  /** By default the config's `incremental`. */
  readonly incremental?: boolean | undefined;
  /** Absorb rows stamped up to and including this ISO 8601 time. */
  readonly until?: string | undefined;
  /** Read only these sources and facts. */
  readonly select?: readonly string[] | undefined;
  readonly dryRun?: boolean | undefined;
}

export type EstimateOptions = Pick<RunOptions, "incremental" | "until" | "select">;

export interface FullRefreshOptions extends ThresholdOptions {
  /** Without this, nothing is written and the result is a preview. */
  readonly epoch?: boolean | undefined;
  /** Kept in the ledger. */
  readonly reason?: string | undefined;
  /** Go on although the log is missing or has lost rows. */
  readonly acceptLostLog?: boolean | undefined;
  /** Give each old id to the new entity that holds most of its identifiers. */
  readonly keepIds?: boolean | undefined;
  /** The same, from another tool's mapping tables. */
  readonly keepIdsFrom?: readonly string[] | undefined;
  /** Also keep the stored rows that the sources have since overwritten or dropped. */
  readonly keepHistory?: boolean | undefined;
  /** A file for every identifier of the entities that merge or split, in the format of its extension. */
  readonly diff?: string | undefined;
}

/** Both ends are ISO 8601 times, and inclusive. */
export interface RangeOptions {
  readonly from?: string | undefined;
  readonly to?: string | undefined;
}

export interface RepairOptions extends RangeOptions, ThresholdOptions {
  readonly dryRun?: boolean | undefined;
  /** Withdraw the stored rows and facts of the range that the source no longer has. */
  readonly deleteMissing?: boolean | undefined;
}

export interface StatusOptions {
  /** Such as `2h`. An older watermark is then a problem. */
  readonly maxLag?: string | undefined;
  /** How many of the last runs to list. By default 5. */
  readonly runs?: number | undefined;
}

export interface LookupOptions {
  /** Answer as known after this run. */
  readonly run?: number | undefined;
  /** The business time at which to find a temporal identifier's holder. By default now. */
  readonly at?: string | undefined;
  /** `false` gives only the entity and its identifiers. */
  readonly profile?: boolean | undefined;
  /** Give everything that is stored on the entity. */
  readonly all?: boolean | undefined;
}

export function rangeOption(options: RangeOptions): StampRange {
  const [from = null, to = null] = [stampOption("--from", options.from), stampOption("--to", options.to)];
  if (from && to && from > to) throw refusal("usage", "--from is later than --to.", "Swap the two.");
  return { from, to };
}

export function stampOption(name: string, written: string | undefined): Stamp | undefined {
  const stamp = written === undefined ? undefined : parseStamp(written);
  if (written === undefined || stamp) return stamp;
  throw refusal(
    "usage",
    `${name} ${written} is not a time.`,
    "Write it as 2026-01-31 or 2026-01-31T14:00:00Z. With no zone it is UTC.",
  );
}
