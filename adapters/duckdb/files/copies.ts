import { createReadStream, createWriteStream, lstatSync, mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { failure, messageOf } from "../../errors.js";
import { brokenRow, chunksOf, countLineFeeds, type SourceFile } from "./file.js";

const PREFIX = "nexus-files-";
/** Containers may share a temporary folder, and a process id means something only on its own host. */
const HOST = hostname().replace(/\W/g, "_");
const DAY_MS = 86_400_000;

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}

/** Removes the copies that killed runs left. */
export function removeAbandonedCopies(): void {
  try {
    for (const name of readdirSync(tmpdir())) {
      const [, host, pid] = new RegExp(`^${PREFIX}(\\w*)-(\\d+)-`).exec(name) ?? [];
      const stats = pid ? lstatSync(join(tmpdir(), name)) : undefined;
      if (!stats || stats.uid !== (process.getuid?.() ?? 0)) continue;
      const abandoned = (host === HOST && !isRunning(Number(pid))) || Date.now() - stats.mtimeMs > DAY_MS;
      if (abandoned) rmSync(join(tmpdir(), name), { recursive: true, force: true });
    }
  } catch {
    // Tidying must not stop a run; the next one tries again.
  }
}

/** Private copies of the files that DuckDB cannot safely read as they are. */
export class Copies {
  private folder: string | undefined;
  private count = 0;

  async write(file: SourceFile, content: AsyncIterable<string | Buffer>, signal: AbortSignal): Promise<SourceFile> {
    try {
      this.folder ??= mkdtempSync(join(tmpdir(), `${PREFIX}${HOST}-${process.pid}-`));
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
    if (this.folder) rmSync(this.folder, { recursive: true, force: true });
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
