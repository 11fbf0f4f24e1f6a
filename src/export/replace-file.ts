import { existsSync, rmSync, statSync } from "node:fs";
import { chmod, mkdtemp, open, readdir, rename } from "node:fs/promises";
import { hostname } from "node:os";
import { dirname, join } from "node:path";

const PREFIX = ".nexus-export-";
/** A process id means something only on its own machine, and the folder may be shared. */
const LOCAL_PREFIX = `${PREFIX}${encodeURIComponent(hostname())}@`;
const DAY_MS = 86_400_000;

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

/** Drafts hold personal data, and a killed process cannot remove its own. */
async function removeAbandoned(parent: string): Promise<void> {
  for (const name of await readdir(parent).catch(() => [])) {
    if (!name.startsWith(PREFIX)) continue;
    const folder = join(parent, name);
    const isOrphan = name.startsWith(LOCAL_PREFIX) && hasEnded(Number.parseInt(name.slice(LOCAL_PREFIX.length), 10));
    const age = Date.now() - (statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    if (isOrphan || age > DAY_MS) discard(folder);
  }
}

function discard(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // Another user's, or still open. A later export tries again.
  }
}

/** `write` fills a draft in a hidden folder beside `path`, so that a rename can put it in place. */
export async function replaceFile<T>(
  path: string,
  write: (draft: string) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  await removeAbandoned(dirname(path));
  const folder = await mkdtemp(join(dirname(path), `${LOCAL_PREFIX}${process.pid}-`));
  const draft = join(folder, "partial");
  const discardDraft = (): void => discard(folder);
  // At once, since a second Ctrl-C does not wait for `finally`.
  signal?.addEventListener("abort", discardDraft);
  try {
    const result = await write(draft);
    signal?.throwIfAborted();
    const file = await open(draft, "r+");
    await file.sync().finally(() => file.close());
    // The file that is replaced may have been kept from other users on purpose.
    if (existsSync(path)) await chmod(draft, statSync(path).mode);
    await rename(draft, path);
    return result;
  } finally {
    signal?.removeEventListener("abort", discardDraft);
    discardDraft();
  }
}
