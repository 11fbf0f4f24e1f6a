import type { CsvRecord } from "./records.js";

// Lines of a report that are no rows of its table.

/** What starts a total row. DuckDB looks for it too, so it keeps to what both kinds of pattern share. */
export const TOTAL =
  "((grand|sub|report|overall)[- ]?)?(totals?|sum)|(gesamt|zwischen)?summe|gesamt(ergebnis)?|(eind)?totaal|totale|totalt|итого|всего|合計|合计|总计|総計|합계";
const TOTAL_LABEL = new RegExp(
  `^(${TOTAL})( (général|general|geral|complessivo|result|rows|records|count))?[ :]*(\\(?[\\d,.]+( \\p{L}+)?\\)?)?$`,
  "iu",
);
const FIGURE = /^[-+($€£¥ ]*\d[^@]*$|^[-–—]$|^n\/?a$/i;
const COUNT_OF_ROWS = /^\(?[\d,.]+ (rows?|records?)( affected| selected)?[.)]?$/i;
const MOST_FOOTER_LINES = 50;

const filledIn = ({ fields }: CsvRecord): string[] => fields.map((field) => field.trim()).filter(Boolean);

/** Decides which of a file's records are rows. It holds back those that may turn out to be a footer. */
export class Footer {
  private held: CsvRecord[] = [];
  private followsGap = false;
  private isSetOff = false;
  private readonly totals: number[] = [];
  private doubtful: number | undefined;

  constructor(private readonly width: number) {}

  /** The records that are now known to be rows. */
  push(record: CsvRecord): CsvRecord[] {
    const [first, ...rest] = filledIn(record);
    const followsGap = this.followsGap;
    this.followsGap = first === undefined;
    if (first === undefined) return [];
    const isTotal = TOTAL_LABEL.test(first) || COUNT_OF_ROWS.test(first);
    if (isTotal && rest.every((field) => FIGURE.test(field))) {
      this.totals.push(record.line);
      this.followsGap = true;
      return [];
    }
    this.doubtful = isTotal ? record.line : undefined;
    const isShort = record.fields.length < this.width;
    const isNote = this.width > 1 && (rest.length === 0 || (isShort && !record.fields.join().includes("@")));
    if (!isNote || this.held.length === MOST_FOOTER_LINES) return [...this.held.splice(0), record];
    // A row with one cell, just above the gap, is still a row.
    const rows = followsGap && !this.isFooter() ? this.held.splice(0) : [];
    if (this.held.length === 0) this.isSetOff = followsGap;
    this.held.push(record);
    return rows;
  }

  /** A short line may be a row that was cut off. After a gap a word will do, and right under the table only prose. */
  private isFooter(): boolean {
    const isProse = (record: CsvRecord) => /\S\s+\S|^#/.test(filledIn(record).join());
    const isLabel = ({ fields }: CsvRecord) => fields.length < this.width && !/[\d@]/.test(fields[0] ?? "");
    return this.isSetOff
      ? this.held.some((record) => isLabel(record) || isProse(record))
      : this.held.length > 0 && this.held.every((record) => record.fields.length === 1 && isProse(record));
  }

  /** The rest of the rows, and what to say of the lines that were none. */
  end(file: string): { rows: CsvRecord[]; warnings: string[] } {
    const [first] = this.isFooter() ? this.held : [];
    const lines = (numbers: readonly number[]) =>
      `${numbers.length > 1 ? "lines" : "line"} ${numbers.slice(0, 5).join(", ")}${numbers.length > 5 ? " and more" : ""}`;
    return {
      rows: first ? [] : this.held,
      warnings: [
        ...(first
          ? [`${file}, ${lines(this.held.map(({ line }) => line))}: skipped as a footer under the table.`]
          : []),
        ...(this.totals.length > 0 ? [`${file}, ${lines(this.totals)}: skipped as a total.`] : []),
        ...(this.doubtful
          ? [
              `${file}, line ${this.doubtful} starts like a total, but has text too, so it is read as a row. Remove it if it is none.`,
            ]
          : []),
      ],
    };
  }
}
