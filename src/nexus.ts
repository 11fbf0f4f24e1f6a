import { refusal } from "../adapters/errors.js";
import { DURATION_HINT, parseDuration } from "../adapters/settings.js";
import type { AuditOptions, AuditResult } from "./audit/audit.js";
import { Connector } from "./connector.js";
import type { CheckResult } from "./engine/check/check.js";
import type { ChangeOptions } from "./engine/inspect/changes.js";
import { type Change, type ChangeFeed, type ChangeList, streamChanges } from "./engine/inspect/changes.js";
import { type DecisionList, storedDecisions } from "./engine/inspect/decisions.js";
import type { Diagnosis } from "./engine/inspect/doctor.js";
import type { Estimate } from "./engine/inspect/estimate.js";
import type { EvaluateOptions, Evaluation } from "./engine/inspect/evaluate.js";
import type { Explanation } from "./engine/inspect/explain.js";
import type { Entity } from "./engine/inspect/lookup.js";
import type { ProfileChange, ProfileChangeList } from "./engine/inspect/profile-feed.js";
import { streamProfiles } from "./engine/inspect/profile-feed.js";
import { type Status, status } from "./engine/inspect/status.js";
import type { Verification } from "./engine/inspect/verify.js";
import type { MigrationResult } from "./engine/operations/migrate.js";
import { repair } from "./engine/operations/repair.js";
import type { ForgetOptions } from "./engine/operations/requests.js";
import { incrementalRun } from "./engine/operations/run.js";
import { guardSubject, type OperationOptions, type Subject } from "./engine/operations/subject.js";
import type { UndoOptions } from "./engine/operations/undo.js";
import { type Mode, runPipeline } from "./engine/pipeline.js";
import type { RunResult } from "./engine/result.js";
import type { ExportOptions, ExportResult } from "./export/export.js";
import type { DraftedSource } from "./init/draft.js";
import type { EstimateOptions } from "./options.js";
import {
  type FullRefreshOptions,
  type LookupOptions,
  type RangeOptions,
  type RepairOptions,
  type RunOptions,
  rangeOption,
  type StatusOptions,
  stampOption,
  type ThresholdOptions,
} from "./options.js";

const modeOf = ({ yes, acceptThresholds }: OperationOptions & ThresholdOptions): Mode => ({
  dryRun: !yes,
  acceptThresholds,
});

/**
 * What the commands do, as methods. Each call connects, works and disconnects, and gives what the command prints with
 * `--json`. Expected failures are thrown as NexusError. Code that a cron job does not need is loaded on its first use.
 */
export class Nexus extends Connector {
  async run({
    incremental = this.config.incremental,
    until,
    select,
    dryRun = false,
    acceptThresholds,
  }: RunOptions = {}): Promise<RunResult> {
    const request = { until: stampOption("--until", until), select };
    const mode = { dryRun, acceptThresholds };
    if (incremental) return this.operate(mode, (session) => incrementalRun(session, request));
    if (select?.length) {
      const message = "--select needs --incremental: a rebuild from some sources would drop the others.";
      throw refusal("usage", message, "Add --incremental, or leave out --select.");
    }
    const { refresh } = await import("./engine/operations/refresh.js");
    return this.operate(mode, (session) => refresh(session, { kind: "plain", until: request.until }));
  }

  /** On BigQuery: what `run` would bill, from calls that cost nothing. */
  async estimate({ incremental = this.config.incremental, until, select }: EstimateOptions = {}): Promise<Estimate> {
    const request = { until: stampOption("--until", until), select };
    const { estimate } = await import("./engine/inspect/estimate.js");
    return this.connected(true, (session) => estimate(session, request, incremental));
  }

  /** Tries signing in, each grant and the SQL that nexus depends on. It leaves nothing behind. */
  async check(): Promise<CheckResult> {
    const { check, failedSignIn } = await import("./engine/check/check.js");
    return this.connect(false, true).then((connection) => this.within(connection, true, check), failedSignIn);
  }

  async fullRefresh({
    epoch = false,
    reason,
    acceptLostLog,
    keepIds,
    keepIdsFrom,
    keepHistory,
    diff,
    acceptThresholds,
  }: FullRefreshOptions = {}): Promise<RunResult> {
    const writeDiff =
      diff === undefined
        ? undefined
        : await (await import("./export/diff.js")).prepareDiff(diff, this.config, this.options);
    const request = {
      kind: "full_refresh",
      reason,
      acceptLostLog,
      keepIds,
      keepIdsFrom,
      keepHistory,
      writeDiff,
    } as const;
    const { refresh } = await import("./engine/operations/refresh.js");
    return this.operate({ dryRun: !epoch, acceptThresholds }, (session) =>
      refresh(session, { ...request, isPreview: !epoch }),
    );
  }

  /** Offers a range of one source or fact again, by default all of it. */
  async repair(
    name: string,
    { dryRun = false, deleteMissing = false, acceptThresholds, ...range }: RepairOptions = {},
  ): Promise<RunResult> {
    const replay = { ...rangeOption(range), deleteMissing };
    return this.operate({ dryRun, acceptThresholds }, (session) => repair(session, name, replay));
  }

  /** Takes back the rows and fact versions that one run of this epoch brought. */
  async undo(run: number, options: UndoOptions = {}): Promise<RunResult> {
    const { undo } = await import("./engine/operations/undo.js");
    return this.operate(modeOf(options), (session) => undo(session, run, options));
  }

  /** Compares the named sources and facts, by default all, with what has been absorbed. It writes nothing. */
  async doctor(names: readonly string[] = [], options: RangeOptions = {}): Promise<Diagnosis> {
    const range = rangeOption(options);
    const { doctor } = await import("./engine/inspect/doctor.js");
    return this.session(true, (session) => doctor(session, names, range));
  }

  /** Joins the entities of two `type:value` identifiers, whatever the limits say. */
  async merge(one: string, other: string, options: OperationOptions & ThresholdOptions = {}): Promise<RunResult> {
    const { merge } = await import("./engine/operations/merge.js");
    return this.operate(modeOf(options), (session) => merge(session, one, other, options));
  }

  /** Stops an identifier or an event from linking and takes apart what it joined, or keeps two identifiers apart. */
  async split(subject: Subject, options: OperationOptions = {}): Promise<RunResult> {
    guardSubject(subject);
    const { split } = await import("./engine/operations/split.js");
    return this.operate(modeOf(options), (session) => split(session, subject, options));
  }

  /** Takes back a merge, a split, a quarantine or a forget. */
  async lift(subject: Subject, options: OperationOptions & ThresholdOptions = {}): Promise<RunResult> {
    guardSubject(subject);
    const { lift } = await import("./engine/operations/lift.js");
    return this.operate(modeOf(options), (session) => lift(session, subject, options));
  }

  /** Erases one `type:value`, or several in one run, from every nexus table, and keeps them out. */
  async forget(identifier: string | readonly string[], options: ForgetOptions = {}): Promise<RunResult> {
    const { forget, dropLeftovers } = await import("./engine/operations/forget.js");
    return this.session(!options.yes, async (session) => {
      const result = await runPipeline(session, forget(session, [identifier].flat(), options), modeOf(options));
      if (options.yes) await dropLeftovers(session);
      return { ...result, requests: result.requests ?? [] };
    });
  }

  /** Brings stored tables to this release's format. Every other method does that first, where it may write. */
  async migrate(): Promise<MigrationResult> {
    const { migrate } = await import("./engine/operations/migrate.js");
    return this.connected(false, migrate);
  }

  decisions(): Promise<DecisionList> {
    return this.session(true, storedDecisions);
  }

  async status({ maxLag, runs }: StatusOptions = {}): Promise<Status> {
    const limit = maxLag === undefined ? undefined : parseDuration(maxLag);
    if (maxLag !== undefined && limit === undefined)
      throw refusal("usage", `--max-lag ${DURATION_HINT}.`, "For example: --max-lag 2h");
    return this.session(true, (session) => status(session, limit, runs));
  }

  /** `key` is `type:value` or an entity id. Throws with the code `not_found` where there is no such entity. */
  async lookup(key: string, options: LookupOptions = {}): Promise<Entity> {
    const request = { ...options, at: stampOption("--at", options.at) };
    const { lookup } = await import("./engine/inspect/lookup.js");
    return this.session(true, (session) => lookup(session, key, request));
  }

  /** The entity id of each `type:value`, in order, or null where there is none. */
  async resolve(identifiers: readonly string[], options: Pick<LookupOptions, "at"> = {}): Promise<(string | null)[]> {
    const at = stampOption("--at", options.at);
    const { resolveAll } = await import("./engine/inspect/resolve.js");
    return this.session(true, (session) => resolveAll(session, identifiers, at));
  }

  /** A shortest chain of source rows between two `type:value` identifiers, or why there is none. */
  async explain(from: string, to: string): Promise<Explanation> {
    const { explain } = await import("./engine/inspect/explain.js");
    return this.session(true, (session) => explain(session, from, to));
  }

  async audit(options: AuditOptions = {}): Promise<AuditResult> {
    const { prepareAudit } = await import("./audit/audit.js");
    return this.session(true, await prepareAudit(options, this.config, this.options));
  }

  /** Pairwise precision and recall against identifiers whose true people are known. */
  async evaluate(options: EvaluateOptions): Promise<Evaluation> {
    const { evaluate, guardMinimums } = await import("./engine/inspect/evaluate.js");
    guardMinimums(options);
    return this.session(true, (session) => evaluate(session, options));
  }

  /** The entities that changed after run `since`: as the log has them, or with `profiles` as their rows are now. */
  changes(since: number, options: { readonly profiles: true }): Promise<ProfileChangeList>;
  changes(since: number, options?: ChangeOptions): Promise<ChangeList>;
  async changes(
    since: number,
    options: ChangeOptions & { profiles?: true } = {},
  ): Promise<ChangeFeed & { changes: readonly unknown[] }> {
    const pages: unknown[][] = [];
    const keep = (page: unknown[]) => void pages.push(page);
    const feed = await (options.profiles ? this.streamProfiles(since, keep) : this.streamChanges(since, keep, options));
    return { ...feed, changes: pages.flat() };
  }

  /** As `changes`, a page at a time. */
  streamChanges(
    since: number,
    onPage: (changes: Change[]) => void | Promise<void>,
    options: ChangeOptions = {},
  ): Promise<ChangeFeed> {
    return this.session(true, (session) => streamChanges(session, since, onPage, options));
  }

  /** As `changes` with `profiles`, a page at a time. */
  streamProfiles(since: number, onPage: (changes: ProfileChange[]) => void | Promise<void>): Promise<ChangeFeed> {
    return this.session(true, (session) => streamProfiles(session, since, onPage));
  }

  async verify(): Promise<Verification> {
    const { verify } = await import("./engine/inspect/verify.js");
    return this.session(true, verify);
  }

  /** Writes a public table, named with or without `nexus_`, to a file. */
  async export(table: string, options: ExportOptions): Promise<ExportResult> {
    const { prepareExport } = await import("./export/export.js");
    return this.session(true, await prepareExport(table, options, this.config, this.options));
  }

  /** @internal For `initFrom`. The draft's path is relative to `directory`. */
  async draftSource(from: string, directory = this.config.directory): Promise<DraftedSource> {
    const { draftSource } = await import("./init/draft.js");
    return this.session(true, (session) => draftSource(session, from, directory));
  }
}
