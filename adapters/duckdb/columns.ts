import type { DuckDBConnection } from "@duckdb/node-api";
import type { Column, ColumnKind } from "../../sql/dialect.js";
import { quoteName, quoteText } from "./quote.js";

const KINDS: readonly (readonly [RegExp, ColumnKind])[] = [
  [/^(JSON|VARIANT|STRUCT|MAP)|\]$/, "json"],
  [/^(VARCHAR|ENUM|UUID)/, "text"],
  [/^TIMESTAMP.* WITH TIME ZONE$|^TIMESTAMPTZ/, "instant"],
  [/^TIMESTAMP/, "datetime"],
  [/^DATE$/, "date"],
  [/^U?(TINY|SMALL|BIG|HUGE)INT$|^U?INTEGER$/, "integer"],
  [/^DECIMAL/, "decimal"],
  [/^(FLOAT|DOUBLE)$/, "float"],
  [/^BOOLEAN$/, "boolean"],
];

/** The columns of anything that can stand after FROM. */
export async function describeRelation(driver: DuckDBConnection, relation: string): Promise<Column[]> {
  const reader = await driver.runAndReadAll(`DESCRIBE SELECT * FROM ${relation}`);
  return reader.getRows().map(([name, written]) => {
    const type = String(written);
    return { name: String(name), type, kind: KINDS.find(([pattern]) => pattern.test(type))?.[1] ?? "other" };
  });
}

/** A view, a query or a generated column may read files or the clock, and so differ from one read to the next. */
export async function isStoredTable(driver: DuckDBConnection, relation: string): Promise<boolean> {
  try {
    await driver.run(`FROM pragma_storage_info(${quoteText(relation)}) LIMIT 0`);
  } catch {
    return false;
  }
  // A table of an attached server can change under a run.
  const remote = await driver.runAndReadAll("FROM duckdb_databases() WHERE type <> 'duckdb'");
  if (remote.currentRowCount > 0) return false;
  const generating = await driver.runAndReadAll(
    "SELECT table_name FROM duckdb_tables() WHERE sql LIKE '%GENERATED ALWAYS%'",
  );
  return !generating.getRows().some(([name]) => relation.toLowerCase().endsWith(quoteName(String(name)).toLowerCase()));
}
