import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { failure, messageOf, refusal } from "../../adapters/errors.js";
import { isDiskFull } from "../../adapters/files.js";

export interface InitOptions {
  /** By default the working folder. */
  readonly directory?: string | undefined;
  /** Add invented data to run on. */
  readonly demo?: boolean | undefined;
}

export interface InitResult {
  readonly directory: string;
  readonly demo: boolean;
  /** Relative to `directory`. */
  readonly files: readonly string[];
}

const PACKAGE_ROOT = dirname(createRequire(import.meta.url).resolve("nexus-identity/package.json"));
const SCHEMA = "nexus.schema.json";

/** Writes a new project. It never overwrites a file of the user's. */
export function init({ directory = ".", demo = false }: InitOptions = {}): InitResult {
  return writeProject(directory, demo, (text) => text);
}

const templateOf = (demo: boolean): string => join(PACKAGE_ROOT, "examples", demo ? "demo" : "starter");

export const readStarter = (): string => readFileSync(join(templateOf(false), "nexus.yml"), "utf8");

export function writeProject(directory: string, demo: boolean, edit: (text: string) => string): InitResult {
  const template = templateOf(demo);
  const files = readdirSync(template, { recursive: true, encoding: "utf8" })
    .filter((file) => /\.(yml|csv|jsonl)$/.test(file) && statSync(join(template, file)).isFile())
    .sort();
  const existing = [...files, "nexus.yaml"].map((file) => join(directory, file)).filter((path) => existsSync(path));
  if (existing.length > 0) {
    const shown = existing.find((path) => /\.ya?ml$/.test(path)) ?? existing[0];
    throw refusal(
      "already_exists",
      `${shown} already exists, and nexus will not overwrite it.`,
      "Name a new folder: nexus init DIR",
    );
  }
  const contents = new Map(files.map((file) => [file, edit(readFileSync(join(template, file), "utf8"))]));
  if (!demo) contents.set(SCHEMA, readFileSync(join(PACKAGE_ROOT, SCHEMA), "utf8"));
  writeAll(directory, contents);
  return { directory, demo, files: [...contents.keys()] };
}

/** All or nothing, since half a project would make the next attempt refuse. */
function writeAll(directory: string, contents: ReadonlyMap<string, string>): void {
  const created: string[] = [];
  try {
    for (const [file, content] of contents) {
      const path = join(directory, file);
      const folder = mkdirSync(dirname(path), { recursive: true });
      if (!existsSync(path)) created.push(folder ?? path);
      writeFileSync(path, content, { flag: file === SCHEMA ? "w" : "wx" });
    }
  } catch (error) {
    for (const path of created.filter((made) => existsSync(made))) rmSync(path, { recursive: true, force: true });
    if (isDiskFull(error)) {
      const message = `There is no room on the disk for ${directory}. Nothing was written.`;
      throw failure("disk_full", message, "Free some space, or name a folder on another disk.");
    }
    throw refusal(
      "cannot_write",
      `Could not write to ${directory}: ${messageOf(error)}`,
      "Name a folder that you may write to.",
    );
  }
}
