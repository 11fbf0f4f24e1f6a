import { createHash } from "node:crypto";
import type { FileMark, KnownFiles } from "../../files.js";
import type { Scan, SourceFile } from "./file.js";
import { chunksOf, PATH_COLUMN } from "./file.js";

const newHash = (start: string) => createHash("sha1").update(start);
const short = (hash: ReturnType<typeof newHash>): string => hash.digest("base64url").slice(0, 22);

/** A file that was only touched, copied or renamed keeps its `content`. */
export async function markFiles(
  files: readonly SourceFile[],
  known: KnownFiles,
  signal: AbortSignal,
): Promise<Map<SourceFile, FileMark>> {
  const contents = new Map(known.marks.map(({ stat, content }) => [stat, content]));
  const marks = new Map<SourceFile, FileMark>();
  for (const file of files) {
    const stat = short(newHash([file.name, file.bytes, file.modifiedMicros, file.changedNanos].join(" ")));
    marks.set(file, { stat, content: contents.get(stat) ?? (await hashContent(file, known.isDated, signal)) });
  }
  return marks;
}

async function hashContent(file: SourceFile, isDated: boolean, signal: AbortSignal): Promise<string> {
  const hash = newHash(isDated ? String(file.modifiedMicros) : "");
  for await (const chunk of chunksOf(file, { highWaterMark: 2 ** 20 })) {
    signal.throwIfAborted();
    hash.update(chunk);
  }
  return short(hash);
}

/** Stands for the files that are left out, so that the source keeps its columns and their types. */
export const absentScan = ({ columns }: KnownFiles): Scan => ({
  files: [],
  from: `(SELECT '' AS ${PATH_COLUMN} WHERE FALSE)`,
  columns: columns.map(({ name, kind, type }) => ({ name, kind, value: `CAST(NULL AS ${type})` })),
});
