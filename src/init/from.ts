import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { refusal } from "../../adapters/errors.js";
import { DEFAULT_DATABASE_FILE } from "../../adapters/local.js";
import { CONFIG_FILE, CONFIG_FILES } from "../config/load.js";
import { namesFile } from "../config/paths.js";
import { Nexus } from "../nexus.js";
import type { NexusOptions } from "../options.js";
import type { DraftedSource } from "./draft.js";
import { writeProject } from "./init.js";
import { draftProject } from "./project.js";

export interface InitFromOptions extends Omit<NexusOptions, "config"> {
  /** A table, or a file or glob relative to the working folder. */
  readonly from: string;
  /** By default the working folder. */
  readonly directory?: string | undefined;
  /** An existing config to draft for. By default the one in `directory`, if there is one. */
  readonly config?: string | undefined;
}

export interface InitFromResult {
  readonly directory: string;
  /** The config that was written, or the existing one that the source is meant for. */
  readonly config: string;
  /** Relative to `directory`. Empty where a config exists already. */
  readonly files: readonly string[];
  readonly source: DraftedSource;
}

/** A table is in the new project's own database if it has one, and otherwise in the working folder's. */
function databaseFor(from: string, directory: string): string {
  const own = join(directory, DEFAULT_DATABASE_FILE);
  if (namesFile(from) || existsSync(own)) return own;
  if (existsSync(DEFAULT_DATABASE_FILE)) return DEFAULT_DATABASE_FILE;
  throw refusal(
    "source_unreadable",
    `${from} is not a file, and there is no ${DEFAULT_DATABASE_FILE} here to look for such a table in.`,
    "For a table elsewhere: run `nexus init`, set warehouse: in nexus.yml, and run this command again.",
  );
}

/** Drafts a source, and writes a new project around it unless a config exists. That is never changed. */
export async function initFrom({ from, directory = ".", ...options }: InitFromOptions): Promise<InitFromResult> {
  if (existsSync(directory) && !statSync(directory).isDirectory())
    throw refusal(
      "usage",
      `${directory} is a file, where the project's folder should be named.`,
      "Put a glob in quotes, as in --from 'exports/*.csv'.",
    );
  const existing = options.config ?? CONFIG_FILES.map((name) => join(directory, name)).find((path) => existsSync(path));
  if (existing !== undefined) {
    const source = await new Nexus({ ...options, config: existing }).draftSource(from);
    return { directory, config: existing, files: [], source };
  }
  if (options.target !== undefined)
    throw refusal(
      "usage",
      "--target needs a config, and there is none here.",
      "Name one with --config, or leave out --target.",
    );

  const { text, source } = await draftProject(from, resolve(directory), databaseFor(from, directory), options);
  const { files } = writeProject(directory, false, () => text);
  return { directory, config: join(directory, CONFIG_FILE), files, source };
}
