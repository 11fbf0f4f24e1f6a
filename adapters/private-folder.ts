import { lstatSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";

// Folders for working files. They hold personal data, and a killed process cannot remove its own.

/** The parent may be shared, and a process id means something only on its own host. */
const HOST = `${encodeURIComponent(hostname())}@`;
const DAY_MS = 86_400_000;

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

/** Tidying must not stop a command. The next one tries again. */
function quietly(tidy: () => void): void {
  try {
    tidy();
  } catch {}
}

export const createPrivateFolder = (parent: string, prefix: string): string =>
  mkdtempSync(join(parent, `${prefix}${HOST}${process.pid}-`));

export const removePrivateFolder = (folder: string): void =>
  quietly(() => rmSync(folder, { recursive: true, force: true }));

/** Removes this user's folders whose process has ended, or that are over a day old. */
export function removeAbandonedFolders(parent: string, prefix: string): void {
  quietly(() => {
    for (const name of readdirSync(parent).filter((entry) => entry.startsWith(prefix))) {
      const stats = lstatSync(join(parent, name), { throwIfNoEntry: false });
      if (!stats || stats.uid !== (process.getuid?.() ?? 0)) continue;
      const owner = name.slice(prefix.length);
      const isOrphan = owner.startsWith(HOST) && hasEnded(Number.parseInt(owner.slice(HOST.length), 10));
      if (isOrphan || Date.now() - stats.mtimeMs > DAY_MS) removePrivateFolder(join(parent, name));
    }
  });
}
