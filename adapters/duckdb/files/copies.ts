import { createReadStream, createWriteStream, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { failure, messageOf } from "../../errors.js";
import { createPrivateFolder, removeAbandonedFolders, removePrivateFolder } from "../../private-folder.js";
import { brokenRow, chunksOf, countLineFeeds, type SourceFile } from "./file.js";

const PREFIX = "nexus-files-";

export const removeAbandonedCopies = (): void => removeAbandonedFolders(tmpdir(), PREFIX);

/** Private copies of the files that DuckDB cannot safely read as they are. */
export class Copies {
  private folder: string | undefined;
  private count = 0;

  async write(file: SourceFile, content: AsyncIterable<string | Buffer>, signal: AbortSignal): Promise<SourceFile> {
    try {
      this.folder ??= createPrivateFolder(tmpdir(), PREFIX);
      const path = join(this.folder, String(this.count++));
      await pipeline(content, createWriteStream(path), { signal });
      return { ...file, path, bytes: statSync(path).size };
    } catch (error) {
      if (!/^(mkdtemp|write)$/.test((error as NodeJS.ErrnoException).syscall ?? "")) throw error;
      const message = `Could not write a working copy of ${file.name} in ${tmpdir()}: ${messageOf(error)}`;
      throw failure("no_temporary_space", message, "Free some space there, or set TMPDIR to another folder.");
    }
  }

  remove(): void {
    if (this.folder) removePrivateFolder(this.folder);
  }
}

/** DuckDB's own gunzip ignores the checksum, so it would read damaged values, and refuses a file padded with zeros. */
export async function* unpacked(file: SourceFile): AsyncIterable<Buffer> {
  const gunzip = createGunzip({ chunkSize: 2 ** 18 });
  // A fault of either stream ends the loop below.
  pipeline(createReadStream(file.path), gunzip).catch(() => undefined);
  let line = 1;
  const damaged = (cause: string) =>
    brokenRow(
      file,
      line,
      `the gzip data is cut short or damaged (${cause})`,
      "Wait until the file is fully written, or fetch it again.",
    );
  try {
    for await (const chunk of gunzip as AsyncIterable<Buffer>) {
      line += countLineFeeds(chunk);
      yield chunk;
    }
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code?.startsWith("Z_") ? damaged(messageOf(error)) : error;
  }
  // Node takes a zero byte between two members for padding at the end, and stops there.
  for await (const rest of chunksOf(file, { start: gunzip.bytesWritten })) {
    if (rest.some(Boolean)) throw damaged("more follows a run of zero bytes");
  }
}
