import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { Socket } from "node:net";
import textTable from "text-table";

/** Node's own stream for a file takes a short write for a whole one, so a full disk would cut the output unnoticed. */
function writeWhole(chunk: Buffer, _encoding: string, done: (error?: Error) => void): void {
  try {
    writeFileSync(process.stdout.fd, chunk);
  } catch (error) {
    return done(error as Error);
  }
  done();
}

/**
 * A reader that has gone away, as with `| head`, must not stop a run half way or end in a stack trace.
 * The function returned waits for all output, and gives the fault that lost some of stdout, if any did.
 */
export function guardStreams(): () => Promise<Error | undefined> {
  const { stdout, stderr } = process;
  let fault: Error | undefined;
  if (!((stdout as unknown) instanceof Socket)) stdout._write = writeWhole;
  // oclif's listener throws.
  stdout.removeAllListeners("error").on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE" && error.code !== "ECONNRESET") fault ??= error;
  });
  stderr.on("error", () => undefined);
  return async () => {
    for (const stream of [stdout, stderr]) await new Promise((flushed) => stream.write("", flushed));
    return fault;
  };
}

/** Values from the data may hold escape sequences, which a terminal would obey. In JSON, `\u009b` means the same. */
export const printable = (text: string): string =>
  text.replace(
    /[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

export const oneLine = (text: string): string => text.replaceAll("\n", "\\n");

export function printLines(stream: NodeJS.WriteStream, lines: readonly string[]): void {
  if (lines.length > 0) stream.write(`${printable(lines.join("\n"))}\n`);
}

export function printJson(value: unknown): void {
  printLines(process.stdout, [JSON.stringify(value, null, 2)]);
}

/** Waits while the reader is slower than we are. */
export async function printPage(text: string): Promise<void> {
  const { stdout } = process;
  if (stdout.destroyed || stdout.write(printable(text))) return;
  await once(stdout, "drain").catch(() => undefined);
}

export const printJsonLines = (values: readonly unknown[]): Promise<void> =>
  printPage(values.map((value) => `${JSON.stringify(value)}\n`).join(""));

/** Aligned columns under a header. Numbers stand to the right. */
export function table(header: readonly string[], rows: readonly (readonly (string | number | null)[])[]): string[] {
  const align = header.map((_, column) => (rows.some((row) => typeof row[column] === "number") ? "r" : "l"));
  const cell = (value: string | number | null) =>
    typeof value === "number" ? value.toLocaleString("en-US") : oneLine(value ?? "-");
  return textTable([[...header], ...rows.map((row) => row.map(cell))], { align }).split("\n");
}

/** `2024-01-01 10:00:00`, with the fraction only where there is one. */
export const shortTime = (stamp: string | null): string | null =>
  stamp?.replace("T", " ").replace(/(\.0+)?Z$/, "") ?? null;

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}
