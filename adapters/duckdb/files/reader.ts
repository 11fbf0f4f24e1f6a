import type { DuckDBConnection } from "@duckdb/node-api";
import { groupBy } from "../../../sql/group.js";
import type { OpenFiles } from "../../connection.js";
import { messageOf, type NexusError, refusal } from "../../errors.js";
import { FILE_MODIFIED_COLUMN, type FileSource } from "../../files.js";
import { describeRelation } from "../columns.js";
import { Copies, removeAbandonedCopies, unpacked } from "./copies.js";
import { scanCsv } from "./csv.js";
import { chunksOf, firstBytes, type Scan, type SourceFile } from "./file.js";
import { findFiles, isNameable, literal } from "./find.js";
import { scanJsonLines } from "./jsonl.js";
import { absentScan, markFiles } from "./marks.js";
import { asConfigured } from "./names.js";
import { scanParquet } from "./parquet.js";
import { unionOf } from "./union.js";
import { scanWorkbooks } from "./workbook.js";

type Format = NonNullable<FileSource["format"]>;

const SCANNERS = {
  csv: scanCsv,
  tsv: scanCsv,
  jsonl: scanJsonLines,
  parquet: scanParquet,
  xlsx: scanWorkbooks,
} as const;

const EXTENSIONS: readonly (readonly [RegExp, Format])[] = [
  [/\.(csv|psv|txt)$/i, "csv"],
  [/\.(tsv|tab)$/i, "tsv"],
  [/\.(jsonl|ndjson|json)$/i, "jsonl"],
  [/\.(parquet|pq)$/i, "parquet"],
  [/\.xls[xm]?$/i, "xlsx"],
];

const GZIP = /^1f8b/;
/** Zip (so also .xlsx), old Excel, Zstandard, bzip2 and xz. */
const UNREADABLE = /^(504b0304|d0cf11e0|28b52ffd|425a683.314159|fd377a58)/;

/** DuckDB names no file in these. */
const DAMAGED_PAGE = /don't know what type|TProtocolException|decompression failure|Out of buffer/i;

const evidentFormat = ({ name }: SourceFile): Format | undefined =>
  EXTENSIONS.find(([extension]) => extension.test(name.replace(/\.(gz|gzip)$/i, "")))?.[1];

function formatOf(file: SourceFile): Format {
  const format = evidentFormat(file);
  if (format) return format;
  const remedy = "Set `format` to csv, tsv, jsonl, parquet or xlsx beside `file:`, or narrow the glob.";
  throw refusal("unknown_format", `The name of ${file.name} does not show its format.`, remedy);
}

/** Turns local files into relations. */
export class FileReader {
  private readonly copies = new Copies();
  private readonly parquetPatterns = new Set<string>();
  private readonly opened = new Set<SourceFile>();

  constructor(
    private readonly driver: DuckDBConnection,
    private readonly directory: string,
  ) {
    removeAbandonedCopies();
  }

  async open(source: FileSource, signal: AbortSignal): Promise<OpenFiles> {
    const { known } = source;
    const matching = findFiles(this.directory, source.pattern);
    const marks = known && (await markFiles(matching, known, signal));
    const unread = matching.filter((file) => !known?.isRead(marks?.get(file)?.content ?? ""));
    const files: SourceFile[] = [];
    for (const file of unread) {
      const plain = await this.readable(file, source, signal);
      if (plain.bytes > 0) files.push(plain);
    }
    const warnings = new Set<string>();
    let scans: Scan[] = known && unread.length < matching.length ? [absentScan(known)] : [];
    for (const alike of groupBy(files, (file) => source.format ?? formatOf(file))) {
      const format = source.format ?? formatOf(alike[0]);
      if (format === "parquet") this.parquetPatterns.add(source.pattern);
      const reading = { driver: this.driver, copies: this.copies, source: { ...source, format }, warnings, signal };
      const found = await SCANNERS[format](reading, alike);
      scans = scans.concat(found.map((scan) => ({ ...asConfigured(scan, source), sparse: format === "jsonl" })));
    }
    for (const file of scans.flatMap((scan) => scan.files)) this.opened.add(file);
    const relation = unionOf(scans, source, warnings);
    const columns = (await describeRelation(this.driver, relation)).filter(({ name }) => name !== FILE_MODIFIED_COLUMN);
    return {
      relation: { render: () => relation },
      columns,
      warnings: [...warnings],
      marks: marks && [...marks.values()],
    };
  }

  /** Text files were whole when they were opened, so a later fault means that one changed, or is damaged Parquet. */
  explain(error: unknown): NexusError | undefined {
    // DuckDB ends some messages with the statement, which names every file.
    const [message = ""] = messageOf(error).split(/\n+LINE \d+:/);
    const file = [...this.opened].findLast(({ path }) =>
      [`"${path}"`, `"${literal(path)}"`, `'${path}'`, `= ${path}\n`].some((mention) => message.includes(mention)),
    );
    if (!file) {
      if (this.parquetPatterns.size === 0 || !DAMAGED_PAGE.test(message)) return undefined;
      const damaged = `A Parquet file of ${[...this.parquetPatterns].join(" or ")} is damaged: ${message.split("\n")[0]}`;
      return refusal("broken_file", damaged, "Export or fetch it again.");
    }
    const [first = "", ...rest] = message.replaceAll(file.path, file.name).split("\n");
    const cause = rest.find((line) => /^(Expected Number|Value with unterminated|Invalid unicode)/.test(line));
    return refusal(
      "broken_file",
      `Could not read ${file.name}: ${first}${cause ? `. ${cause}` : ""}`,
      "Check that the file is whole and readable, and that nothing writes to it during a run.",
    );
  }

  close(): void {
    this.copies.remove();
  }

  private async readable(file: SourceFile, source: FileSource, signal: AbortSignal): Promise<SourceFile> {
    this.opened.add(file);
    const magic = firstBytes(file).toString("hex", 0, 8);
    if (UNREADABLE.test(magic) && (source.format ?? evidentFormat(file)) !== "xlsx") {
      const message = `${file.name} is a workbook or an archive, which its name or format does not say.`;
      throw refusal(
        "unknown_format",
        message,
        "Name a workbook .xlsx, or set `format: xlsx`. Unpack any archive but gzip.",
      );
    }
    if (GZIP.test(magic)) return this.copies.write(file, unpacked(file), signal);
    return isNameable(file.path) ? file : this.copies.write(file, chunksOf(file), signal);
  }
}
