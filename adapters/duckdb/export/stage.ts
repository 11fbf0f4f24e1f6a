import { dirname, join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import type { FileJob, Page, Written } from "../../local.js";
import { copyToFile } from "./copy.js";

/** Rows beyond this wait on disk. */
const MEMORY_LIMIT = "512MB";

/** Writes another warehouse's rows through a database in memory. */
export async function stageAndCopy(pages: AsyncIterable<Page>, job: FileJob): Promise<Written> {
  const instance = await DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    preserve_insertion_order: "false",
    memory_limit: MEMORY_LIMIT,
    threads: "2",
    temp_directory: join(dirname(job.path), "spill"),
  });
  const driver = await instance.connect();
  const interrupt = (): void => driver.interrupt();
  job.signal?.addEventListener("abort", interrupt);
  try {
    await driver.run(`CREATE TABLE staged (${job.columns.map((_, index) => `c${index} VARCHAR`).join(", ")})`);
    const appender = await driver.createAppender("staged");
    for await (const page of pages) {
      for (const row of page) {
        for (const value of row) {
          if (value === null) appender.appendNull();
          else appender.appendVarchar(value);
        }
        appender.endRow();
      }
    }
    appender.closeSync();
    return await copyToFile(driver, "FROM staged", job);
  } finally {
    job.signal?.removeEventListener("abort", interrupt);
    driver.closeSync();
    instance.closeSync();
  }
}
