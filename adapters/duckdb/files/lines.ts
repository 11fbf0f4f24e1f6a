import { TextDecoder } from "node:util";
import { assumedEncoding, evidentEncoding } from "../../decode.js";
import { brokenRow, chunksOf, firstBytes, MAX_ROW_BYTES, rowTooWide, type SourceFile } from "./file.js";
import type { Reading } from "./reading.js";

const LINE = /[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g;
/** The `copy` command of Windows leaves this at the end of the files that it joins. */
const CTRL_Z = "\x1a";
const NAME_THE_ENCODING =
  "Save the file as UTF-8, or name its encoding beside `file:`, as in `encoding: windows-1252`.";

export interface Line {
  readonly number: number;
  /** With its line end, which is part of the value inside quotes. */
  readonly text: string;
  /** Whether DuckDB would see the same text up to here. */
  readonly utf8: boolean;
}

export const statedEncoding = ({ source }: Reading, file: SourceFile): string | undefined =>
  evidentEncoding(firstBytes(file)) ?? source.encoding;

/** A text file's lines, in batches, whatever its encoding and line ends. */
export async function* linesOf(reading: Reading, file: SourceFile): AsyncIterable<Line[]> {
  const stated = statedEncoding(reading, file);
  let decoder = stated ? new TextDecoder(stated, { fatal: true }) : undefined;
  // All but UTF-16 is cut into lines before it is decoded, so that a bad byte is found with its line.
  const wide = stated?.startsWith("utf-16") ? decoder : undefined;
  let number = 1;
  const badBytes = (cause: string) => brokenRow(file, number, cause, NAME_THE_ENCODING);

  function decodeLine(bytes: Buffer): string {
    const encoding = stated ?? assumedEncoding(bytes);
    decoder ??= new TextDecoder(encoding, { fatal: true });
    if (decoder.encoding !== encoding) throw badBytes("the file mixes UTF-8 with another encoding");
    // Without `stream`, some Node releases read Windows-1252 as Latin-1, which lacks € and curly quotes.
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  }

  function toLine(raw: string): Line {
    if (raw.length > MAX_ROW_BYTES) throw rowTooWide(file, number);
    // Files that were joined end to end each bring a byte order mark. `decodeLine` drops it too.
    const text = wide
      ? raw.replace(/^\ufeff/, "")
      : /[\x80-\xff]/.test(raw)
        ? decodeLine(Buffer.from(raw, "latin1"))
        : raw;
    return { number: number++, text, utf8: !decoder || decoder.encoding === "utf-8" };
  }

  try {
    let rest = "";
    for await (const chunk of chunksOf(file)) {
      const text = wide ? wide.decode(chunk, { stream: true }) : chunk.toString("latin1");
      const lines = /[\r\n]/.test(text) ? ((rest + text).match(LINE) ?? []) : [rest + text];
      // The last may be unfinished, or lack the second half of a CRLF.
      rest = lines.pop() ?? "";
      yield lines.map(toLine);
      if (rest.length > MAX_ROW_BYTES) throw rowTooWide(file, number);
    }
    rest += wide?.decode() ?? "";
    yield ((rest.endsWith(CTRL_Z) ? rest.slice(0, -1) : rest).match(LINE) ?? []).map(toLine);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw error;
    throw badBytes(`${wide ? "here or soon after, " : ""}it is not valid ${stated}`);
  }
  if (stated || decoder?.encoding !== "windows-1252") return;
  reading.warnings.add(
    `${reading.source.pattern}: text that is not UTF-8 was read as Windows-1252. Set \`encoding\` to confirm or change that.`,
  );
}
