import { z } from "zod";
import type { Column } from "../sql/dialect.js";
import { messageOf } from "./errors.js";
import { countSetting, flagSetting, nameSetting, parsedSetting } from "./settings.js";

/** Each row's file's modification time, as a timestamp. `vintage: auto` uses it as the stamp. */
export const FILE_MODIFIED_COLUMN = "_nexus_modified_at";

/** Whether Node or DuckDB failed to write for want of room. DuckDB caps its spill files at what the disk has free. */
export const isDiskFull = (error: unknown): boolean =>
  /ENOSPC|EDQUOT|EFBIG|No space left on device|Disk quota exceeded|File too large|max_temp_directory_size/i.test(
    messageOf(error),
  );

const NAMED_DELIMITERS = new Map(Object.entries({ comma: ",", semicolon: ";", tab: "\t", "\\t": "\t", pipe: "|" }));

function parseDelimiter(written: string): string | undefined {
  const delimiter = NAMED_DELIMITERS.get(written.toLowerCase()) ?? written;
  return /^[^\p{L}\p{N}"\r\n\0 \x80-\u{10ffff}]$/u.test(delimiter) ? delimiter : undefined;
}

function parseEncoding(written: string): string | undefined {
  try {
    return new TextDecoder(written).encoding;
  } catch {
    return undefined;
  }
}

/** The keys that stand beside `file:` in the config. */
export const fileSettings = z.object({
  format: z
    .enum(["csv", "tsv", "jsonl", "parquet", "xlsx"])
    .optional()
    .describe("By default, from the file's extension."),
  delimiter: parsedSetting(parseDelimiter, 'must be one punctuation mark in quotes, such as ";", or the word tab')
    .optional()
    .describe("By default, the comma, semicolon, tab or pipe that the header uses."),
  encoding: parsedSetting(parseEncoding, "must be an encoding such as utf-8, utf-16le, windows-1252 or shift_jis")
    .optional()
    .describe("By default UTF-8, UTF-16 or Windows-1252, from the file's bytes."),
  header_row: countSetting.optional().describe("The line that names the columns. By default it is searched for."),
  sheet: nameSetting.optional().describe("The sheet of a workbook, by its name. By default the first."),
  quoted: flagSetting.optional().describe("False where a double quote is an ordinary character."),
});

/** Hashes by which a file is known again. */
export interface FileMark {
  /** Of its name, size and times. While that stays the same, the file is not opened. */
  readonly stat: string;
  readonly content: string;
}

/** What earlier runs have read of a source's files. */
export interface KnownFiles {
  readonly marks: readonly FileMark[];
  /** Whether a file with this content can be left out. */
  readonly isRead: (content: string) => boolean;
  /** The columns that the files had between them. */
  readonly columns: readonly Column[];
  /** Whether a file's modification time is part of what it says. */
  readonly isDated: boolean;
}

export interface FileSource extends z.output<typeof fileSettings> {
  /** A path or glob as the user wrote it, relative to ConnectOptions.directory. */
  readonly pattern: string;
  /** Lower-cased names of the columns that the config needs. */
  readonly requiredColumns: readonly string[];
  /** Those that the files are taken to have besides, while all are empty and so name none. */
  readonly expectedColumns?: readonly string[];
  /** Only where files are tracked. */
  readonly known?: KnownFiles | undefined;
}
