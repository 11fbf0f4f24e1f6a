import { randomBytes } from "node:crypto";
import {
  appendFileSync,
  existsSync,
  linkSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";

const DRAFT_PREFIX = /^\.nexus-new-[\da-f]{8}-/;

/** Whether no data can be at this path: the file is absent or empty, and no log of commits lies beside it. */
export function isVacant(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats && (!stats.isFile() || stats.size > 0)) return false;
  const names = stats ? [path, realpathSync(path)] : [path];
  return names.every((name) => !statSync(`${name}.wal`, { throwIfNoEntry: false })?.size);
}

/**
 * DuckDB writes a new file's header in steps, and refuses a file that has only some of it. So the database is made
 * as a draft, and then given its name. Nothing is renamed over or overwritten: another run may have got there first.
 */
export async function createDatabase(path: string, options: Record<string, string>): Promise<void> {
  // The name keeps its extension, so DuckDB makes no draft where it takes the path for a data file.
  const draft = join(dirname(path), `.nexus-new-${randomBytes(4).toString("hex")}-${basename(path)}`);
  try {
    (await DuckDBInstance.create(draft, options)).closeSync();
    if (!existsSync(draft) || tryLink(draft, path) || !isVacant(path)) return;
    // An empty file is in the way, or the disk has no hard links. One write fills it, in the room that the draft took.
    const header = readFileSync(draft);
    rmSync(draft);
    appendFileSync(path, header, { flush: true });
  } catch (error) {
    if (isVacant(path)) throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

function tryLink(from: string, to: string): boolean {
  try {
    linkSync(from, to);
    return true;
  } catch {
    return false;
  }
}

/** Removes the drafts that killed runs left. Once the database is open, no other run needs its own. */
export function removeDrafts(path: string): void {
  try {
    for (const name of readdirSync(dirname(path))) {
      const isDraft = DRAFT_PREFIX.test(name) && name.replace(DRAFT_PREFIX, "") === basename(path);
      if (isDraft) rmSync(join(dirname(path), name), { force: true });
    }
  } catch {
    // Tidying must not stop a run; the next one tries again.
  }
}
