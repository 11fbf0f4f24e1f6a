import { brokenRow, MAX_ROW_BYTES, rowTooWide, type SourceFile } from "./file.js";
import type { Line } from "./lines.js";

const QUOTE_REMEDIES = [
  'Put the value in quotes, and write each quote inside it twice ("").',
  "If this file's quotes are ordinary characters, add `quoted: false` beside `file:`.",
];

export interface CsvRecord {
  /** Where it starts. */
  readonly line: number;
  readonly fields: string[];
}

/**
 * Cuts lines into fields as RFC 4180 does, but allows spaces around quotes and mixed line ends. DuckDB's reader
 * allows neither, and its rejects table counts records where a message needs the line.
 */
export class RecordParser {
  private record: CsvRecord = { line: 0, fields: [] };
  /** The quoted value so far, while it runs over several lines. */
  private open: string | undefined;

  constructor(
    private readonly file: SourceFile,
    private readonly delimiter: string,
    private readonly quoted: boolean,
  ) {}

  /** Returns the record that this line ends, if it ends one. */
  push({ number, text }: Line): CsvRecord | undefined {
    const body = text.slice(0, text.length - (text.endsWith("\r\n") ? 2 : /[\r\n]/.test(text.slice(-1)) ? 1 : 0));
    if (this.open === undefined) {
      if (!this.quoted || !body.includes('"')) return { line: number, fields: body.split(this.delimiter) };
      this.record = { line: number, fields: [] };
    }
    for (let at = 0; at <= body.length; ) {
      let start = at;
      if (this.open === undefined) {
        while (body[start] === " ") start += 1;
        if (body[start] !== '"') {
          const end = this.fieldEnd(body, at);
          this.record.fields.push(body.slice(at, end));
          at = end + 1;
          continue;
        }
        start += 1;
      }
      let close = body.indexOf('"', start);
      while (close >= 0 && body[close + 1] === '"') close = body.indexOf('"', close + 2);
      const value = (this.open ?? "") + text.slice(start, close < 0 ? undefined : close).replaceAll('""', '"');
      if (value.length > MAX_ROW_BYTES) throw rowTooWide(this.file, this.record.line);
      this.open = close < 0 ? value : undefined;
      if (close < 0) return undefined;
      const end = this.fieldEnd(body, close + 1);
      if (body.slice(close + 1, end).trim() !== "") throw this.badQuote(`has text after its closing quote`, number);
      this.record.fields.push(value);
      at = end + 1;
    }
    return this.record;
  }

  end(): void {
    if (this.open !== undefined) throw this.badQuote("is never closed", this.record.line);
  }

  private fieldEnd(body: string, from: number): number {
    const end = body.indexOf(this.delimiter, from);
    return end < 0 ? body.length : end;
  }

  private badQuote(fault: string, line: number): Error {
    const cause = line === this.record.line ? fault : `is not closed, and runs into line ${line}`;
    return brokenRow(this.file, this.record.line, `a quoted value ${cause}`, ...QUOTE_REMEDIES);
  }
}
