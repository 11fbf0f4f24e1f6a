import { Command, Flags } from "@oclif/core";
import { EXIT, NexusError, refusal } from "../../adapters/errors.js";
import type { Nexus, NexusOptions, RunResult } from "../index.js";
import { errorDocument, printError } from "../ui/errors.js";
import { printJson, printLines } from "../ui/output.js";
import { type Progress, plainProgress } from "../ui/progress.js";
import { errorInScope, inScope, remediesInScope, resultInScope, type Scope } from "../ui/remedies.js";
import { describeRun } from "../ui/run.js";

interface GlobalFlags extends Scope {
  readonly json: boolean;
  readonly quiet: boolean;
  readonly "show-sql": boolean;
}

const helpGroup = "GLOBAL";
const SIGNALS = ["SIGINT", "SIGTERM"] as const;

async function chooseProgress(flags: GlobalFlags): Promise<Progress> {
  const live = process.stderr.isTTY && process.env.TERM !== "dumb" && !flags.quiet && !flags["show-sql"];
  return live ? (await import("../ui/task-list.js")).taskList() : plainProgress(flags.quiet);
}

export abstract class NexusCommand extends Command {
  static override baseFlags = {
    config: Flags.string({ helpGroup, helpValue: "FILE", summary: "The config. By default nexus.yml in this folder." }),
    target: Flags.string({ helpGroup, helpValue: "NAME", summary: "Use this warehouse from the config's targets." }),
    json: Flags.boolean({ helpGroup, default: false, summary: "Print one JSON document on stdout, errors too." }),
    quiet: Flags.boolean({ helpGroup, default: false, summary: "Print no progress, and no summary of a run." }),
    "show-sql": Flags.boolean({ helpGroup, default: false, summary: "Print each statement on stderr." }),
  };

  /** Makes one library call, with progress on stderr. The first Ctrl-C cancels it cleanly, and a second ends the process. */
  protected async call<T>(flags: GlobalFlags, work: (nexus: Nexus) => Promise<T>): Promise<T> {
    const { Nexus } = await import("../nexus.js");
    return this.withOptions(flags, (options) => work(new Nexus(options)));
  }

  /** As `call`, for work that may have no config to load. */
  protected async withOptions<T>(flags: GlobalFlags, work: (options: NexusOptions) => Promise<T>): Promise<T> {
    const progress = await chooseProgress(flags);
    const stop = new AbortController();
    // Not `once`: the task list's exit hook ends the process when it finds no other listener.
    const interrupt = (signal: NodeJS.Signals): void => {
      if (!stop.signal.aborted) return stop.abort();
      printLines(process.stderr, [
        "Stopped at once. A run is either whole or absent: `nexus status` shows the last one.",
      ]);
      process.off(signal, interrupt);
      process.kill(process.pid, signal);
    };
    for (const signal of SIGNALS) process.on(signal, interrupt);
    let failed = true;
    try {
      const result = await work({
        config: flags.config,
        target: flags.target,
        signal: stop.signal,
        onProgress: (event) =>
          progress.report(event.type === "warning" ? { ...event, message: inScope(event.message, flags) } : event),
        ...(flags["show-sql"]
          ? { onSql: (name, sql) => printLines(process.stderr, [`-- ${name}`, `${sql};`, ""]) }
          : {}),
      });
      failed = false;
      return result;
    } catch (error) {
      throw error instanceof NexusError ? errorInScope(error, flags) : error;
    } finally {
      for (const signal of SIGNALS) process.off(signal, interrupt);
      await progress.finish(failed);
    }
  }

  protected print<T>(flags: GlobalFlags, result: T, describe: (result: T) => string[]): void {
    if (flags.json) printJson(resultInScope(result, flags));
    else printLines(process.stdout, remediesInScope(describe(result), flags));
  }

  /** For a command that writes: under cron, `--quiet` leaves only warnings and errors. */
  protected printSummary<T>(flags: GlobalFlags, result: T, describe: (result: T) => string[]): void {
    this.print(flags, result, flags.quiet ? () => [] : describe);
  }

  /** Shows what would happen, and then refuses for want of a confirmation. */
  protected printPreview<T extends object>(
    flags: GlobalFlags,
    result: T,
    describe: (result: T) => string[],
    refused: NexusError,
  ): void {
    const error = errorInScope(refused, flags);
    this.print(flags, { ...errorDocument(error), ...result }, describe);
    if (!flags.json) printError(error, false);
    process.exitCode = error.exitCode;
  }

  /** For the commands that ask for --yes. */
  protected printOperation(flags: GlobalFlags, result: RunResult): void {
    if (result.outcome !== "dry_run") return this.printSummary(flags, result, describeRun);
    this.printPreview(
      flags,
      result,
      describeRun,
      refusal("confirmation_required", "This was a preview.", "To go ahead, add --yes."),
    );
  }

  protected answerNo(): void {
    process.exitCode = EXIT.no;
  }

  /** The CLI's one handler words every error. */
  protected override async catch(error: unknown): Promise<never> {
    throw error;
  }
}
