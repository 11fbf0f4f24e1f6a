import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { failure, messageOf, NexusError, refusal } from "../../adapters/errors.js";
import { isDiskFull } from "../../adapters/files.js";
import { databaseFiles, isDatabase, wouldMatch } from "../../adapters/local.js";
import { CONFIG_FILES } from "../config/load.js";
import type { Config, FeedConfig } from "../config/model.js";
import { replaceFile } from "./replace-file.js";

const EXAMPLES = { "--to": "people.csv", "--html": "audit.html", "--diff": "diff.csv" };
/** The flag that names the file, for messages. */
type Flag = keyof typeof EXAMPLES;

/** The path with its links followed, as far as it exists. */
function real(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return path === dirname(path) ? path : join(real(dirname(path)), basename(path));
}

/** A query may read files too, so each of its strings counts as a path. */
function patternsOf({ origin }: FeedConfig): string[] {
  if (origin.kind !== "query") return origin.kind === "file" ? [origin.written] : [];
  return [...origin.written.matchAll(/'((?:[^']|'')*\.(?:[^']|'')+)'/g)].map(([, path = ""]) =>
    path.replaceAll("''", "'"),
  );
}

async function holdsDatabase(path: string): Promise<boolean> {
  const file = await open(path);
  try {
    return isDatabase((await file.read(Buffer.alloc(32), 0, 32)).buffer);
  } finally {
    await file.close();
  }
}

function explain(error: unknown, file: string, flag: Flag): NexusError {
  if (error instanceof NexusError) return error;
  const message = messageOf(error);
  if (isDiskFull(error)) {
    return failure(
      "disk_full",
      `There is no room on the disk for ${file}. Nothing was written.`,
      "Free some space, or write to another disk.",
    );
  }
  if (/^(EACCES|EPERM|EROFS)/.test(message)) {
    return refusal(
      "cannot_write",
      `nexus may not write to ${file} or its folder.`,
      `Give this user write permission, or name another place with ${flag}.`,
    );
  }
  return failure(
    "cannot_write",
    `Could not write ${file}: ${message}`,
    `Nothing was written. Try again, or name another place with ${flag}.`,
  );
}

/** The file that an export, an audit or a diff replaces, all at once or not at all. */
export class Destination {
  private constructor(
    /** As the user wrote it. */
    readonly file: string,
    private readonly path: string,
    private readonly flag: Flag,
  ) {}

  /** Refuses a place that cannot take a file, or that the project needs, before the warehouse is asked. */
  static async check(file: string, config: Config, configGiven: unknown, flag: Flag): Promise<Destination> {
    const usual = CONFIG_FILES.map((name) => join(config.directory, name));
    const configFiles = typeof configGiven === "string" ? [configGiven, ...usual] : usual;
    const refuse = (code: string, what: string, remedy = `Name another file with ${flag}.`) =>
      refusal(code, `${file} ${what}.`, remedy);
    if (file === "" || file === "-")
      throw refusal("usage", `${flag} needs the name of a file.`, `For example: ${flag} ${EXAMPLES[flag]}`);
    try {
      const path = real(resolve(file));
      if (!existsSync(dirname(path)) || !statSync(dirname(path)).isDirectory())
        throw refuse("cannot_write", "is in a folder that does not exist", `Create the folder, or correct ${flag}.`);
      const existing = statSync(path, { throwIfNoEntry: false });
      if (/[\\/]$/.test(file) || (existing && !existing.isFile()))
        throw refuse("cannot_write", existing?.isDirectory() ? "is a folder" : "is not a regular file");

      const isAmong = (paths: readonly string[]) => paths.some((other) => real(resolve(other)) === path);
      if (isAmong(databaseFiles(config.warehouse, config.directory)) || (existing && (await holdsDatabase(path))))
        throw refuse("protected_file", "is a database, and nexus will not overwrite it");
      if (isAmong(configFiles)) throw refuse("protected_file", "is the config, and nexus will not overwrite it");
      const matches = (pattern: string) =>
        wouldMatch(resolve(config.directory, pattern), resolve(file)) ||
        wouldMatch(real(resolve(config.directory, pattern)), path);
      const reader = [...config.sources, ...config.facts].find((feed) => patternsOf(feed).some(matches));
      if (reader) {
        const what = existing
          ? `is read by ${reader.name}, and nexus will not overwrite it`
          : `would be read by ${reader.name} in the next run`;
        throw refuse("protected_file", what);
      }

      for (const place of existing ? [dirname(path), path] : [dirname(path)]) accessSync(place, constants.W_OK);
      return new Destination(file, path, flag);
    } catch (error) {
      throw explain(error, file, flag);
    }
  }

  explain(error: unknown): NexusError {
    return explain(error, this.file, this.flag);
  }

  replace<T>(write: (draft: string) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return replaceFile(this.path, write, signal).catch((error: unknown) => {
      throw this.explain(error);
    });
  }
}
