// What the scripts that make the fixtures share.
import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { DuckDBInstance } from "@duckdb/node-api";
import { Nexus } from "nexus-identity";
import { delivery } from "./format-1/project.js";

/** A copy of a format's folder, with the source `tables`. `save` writes its database and its answers back. */
export async function startFixture(format, tables) {
  const home = fileURLToPath(new URL(`format-${format}`, import.meta.url));
  const folder = mkdtempSync(join(tmpdir(), "nexus-fixture-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  cpSync(home, folder, { recursive: true });
  const database = join(folder, "nexus.duckdb");
  const nexus = new Nexus({ config: join(folder, "nexus.yml") });

  async function sql(text, options = {}) {
    const instance = await DuckDBInstance.create(database, { storage_compatibility_version: "v1.2.0", ...options });
    const connection = await instance.connect();
    const rows = (await connection.runAndReadAll(text)).getRowsJson();
    connection.closeSync();
    instance.closeSync();
    return rows;
  }

  async function absorb(stamp, rows, expected) {
    await sql(delivery(stamp, rows));
    const result = await nexus.run();
    for (const [key, value] of Object.entries(expected)) assert.equal(result[key], value, `${key} on ${stamp}`);
    return result;
  }

  async function save(answers) {
    assert.equal(
      Number(await sql("SELECT format_version FROM nexus_state")),
      format,
      `this build does not write format ${format}: give the new format its own folder`,
    );
    writeFileSync(join(home, "answers.json"), `${JSON.stringify(answers, null, 2)}\n`);
    writeFileSync(join(home, "nexus.duckdb.gz"), gzipSync(readFileSync(database), { level: 9 }));
  }

  // The smallest blocks keep the file small.
  await sql(tables, { default_block_size: "16384" });
  return { nexus, sql, absorb, save };
}
