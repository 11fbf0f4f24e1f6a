import { DuckDBInstance } from "@duckdb/node-api";
import { integer, list, render, sql } from "../../../sql/fragment.js";
import { textOf } from "../../../sql/functions.js";
import { NexusError } from "../../errors.js";
import type { LocalTable } from "../../local.js";
import { duckdbDialect } from "../dialect.js";
import { FileReader } from "./reader.js";

/** Some columns of a small local file, as text. It needs no warehouse. `most` rows are enough. */
export async function readTable(path: string, columns: readonly string[], most: number): Promise<LocalTable> {
  const instance = await DuckDBInstance.create(":memory:", { autoinstall_known_extensions: "false", threads: "1" });
  const driver = await instance.connect();
  const reader = new FileReader(driver, ".");
  try {
    const file = await reader.open({ pattern: path, requiredColumns: columns }, new AbortController().signal);
    const found = columns.flatMap(
      (name) => file.columns.find((column) => column.name.trim().toLowerCase() === name) ?? [],
    );
    if (found.length < columns.length) return { columns: file.columns, warnings: file.warnings, rows: undefined };
    const select = sql`SELECT ${list(found.map(textOf))} FROM ${file.relation} LIMIT ${integer(most)}`;
    const rows = (await driver.runAndReadAll(render(select, duckdbDialect))).getRows() as (string | null)[][];
    return { columns: file.columns, warnings: file.warnings, rows };
  } catch (error) {
    throw error instanceof NexusError ? error : (reader.explain(error) ?? error);
  } finally {
    reader.close();
    driver.closeSync();
    instance.closeSync();
  }
}
