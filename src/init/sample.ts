import { refusal } from "../../adapters/errors.js";
import { PLACEHOLDERS } from "../../sql/clean/v1.js";
import type { Column } from "../../sql/dialect.js";
import type { Sql } from "../../sql/fragment.js";
import { sampleRows } from "../../sql/inspect/sample.js";
import type { Origin } from "../config/model.js";
import { capitalized } from "../engine/phrases.js";
import { openFeed } from "../engine/read/open.js";
import type { Session } from "../engine/session.js";

const SAMPLE_ROWS = 1000;
const PLACEHOLDER = new RegExp(`^(${PLACEHOLDERS})$`, "i");

export interface SampledColumn extends Column {
  /** The name in snake case, which the guesses go by. */
  readonly slug: string;
  /** One for each sampled row: trimmed, and NULL in place of a placeholder. */
  readonly cells: readonly (string | null)[];
  /** The cells that are not NULL. */
  readonly values: readonly string[];
}

export interface Sample {
  readonly origin: Origin;
  readonly relation: Sql;
  readonly columns: readonly SampledColumn[];
  /** Absent where a sample would have been billed as a full scan. */
  readonly rows: number | undefined;
}

/** `Billing E-Mail` and `billingEmail` are both `billing_email`. */
export const slugOf = (name: string): string =>
  name
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1_$2")
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu)
    ?.join("_")
    .replace(/(^|_)e_mail/, "$1email") ?? "";

/** Whether nearly all the sampled values fit. With none, there is nothing to say so. */
export const mostlyFit = ({ values }: SampledColumn, pattern: RegExp, share = 0.8): boolean =>
  values.length > 0 && values.filter((value) => pattern.test(value)).length >= share * values.length;

/** The usual remedies speak of a config, which may not exist yet. */
function remediesFor({ kind }: Origin, code: string, label: string): string[] | undefined {
  if (kind === "table")
    return [`Check the name. It was looked for in ${label}; --config and --target choose another warehouse.`];
  if (code === "no_files") return ["Check the path. Put a glob in quotes, as in --from 'exports/*.csv'."];
  return code === "unknown_format"
    ? ["Name a .csv, .tsv, .jsonl, .parquet or .xlsx file, plain or gzipped."]
    : undefined;
}

export async function openOrRefuse(session: Session, name: string, origin: Origin, needed: readonly string[]) {
  const opened = await openFeed(session, { kind: "source", source: name, name, origin }, needed);
  if (!("code" in opened)) return opened;
  const { code, message, remedies } = opened;
  const worded = message.replace(/^(could|this)\b/, capitalized);
  throw refusal(code, worded, ...(remediesFor(origin, code, session.connection.label) ?? remedies));
}

export async function takeSample(session: Session, name: string, origin: Origin): Promise<Sample> {
  const opened = await openOrRefuse(session, name, origin, []);
  const { relation } = opened;
  const scalars = opened.columns.filter(({ kind }) => kind !== "json" && kind !== "other");
  const rows = scalars.length > 0 ? await firstRows(session, origin, relation, scalars) : [];
  const columns = opened.columns.map((column) => {
    const index = scalars.indexOf(column);
    const cells = (rows ?? [])
      .map((row) => row[index]?.trim() ?? "")
      .map((cell) => (PLACEHOLDER.test(cell) ? null : cell));
    return { ...column, slug: slugOf(column.name), cells, values: cells.filter((cell) => cell !== null) };
  });
  return { origin, relation, columns, rows: rows?.length };
}

async function firstRows(
  session: Session,
  origin: Origin,
  relation: Sql,
  columns: readonly Column[],
): Promise<(string | null)[][] | undefined> {
  const { connection } = session;
  if (origin.kind === "table" && connection.preview) {
    const rows = await session.send([], async () => connection.preview?.(origin.parts, SAMPLE_ROWS), "preview rows");
    return rows?.map((row) => columns.map(({ name }) => row[name.toLowerCase()] ?? null));
  }
  const rows = await session.query(sampleRows(relation, columns, SAMPLE_ROWS));
  return rows.map((row) => columns.map((_, index) => row.optionalText(`c${index}`)));
}
