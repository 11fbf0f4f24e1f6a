import { extname } from "node:path";
import { refusal } from "../../adapters/errors.js";

export const EXPORT_FORMATS = ["csv", "jsonl", "parquet"] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

const ALIASES = new Map(Object.entries({ ndjson: "jsonl", pq: "parquet" }));

const REMEDY = "End the name in .csv, .jsonl or .parquet, or give one of the three with --format.";

export function formatOf(file: string, named: string | undefined, remedy = REMEDY): ExportFormat {
  const written = (named ?? extname(file).slice(1)).toLowerCase();
  const format = EXPORT_FORMATS.find((known) => known === (ALIASES.get(written) ?? written));
  if (format) return format;
  throw refusal(
    "usage",
    named === undefined ? `The name ${file} does not show a format that nexus writes.` : `${named} is not a format.`,
    remedy,
  );
}
