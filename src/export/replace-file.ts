import { existsSync, statSync } from "node:fs";
import { chmod, open, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { createPrivateFolder, removeAbandonedFolders, removePrivateFolder } from "../../adapters/private-folder.js";

const PREFIX = ".nexus-export-";

/** `write` fills a draft in a hidden folder beside `path`, so that a rename can put it in place. */
export async function replaceFile<T>(
  path: string,
  write: (draft: string) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  removeAbandonedFolders(dirname(path), PREFIX);
  const folder = createPrivateFolder(dirname(path), PREFIX);
  const draft = join(folder, "partial");
  const discardDraft = (): void => removePrivateFolder(folder);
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
