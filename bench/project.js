import { spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { DuckDBInstance } from "@duckdb/node-api";

const CLI = fileURLToPath(new URL("../bin/run.js", import.meta.url));
const REPORT_USAGE = `data:text/javascript,
  import { writeSync } from "node:fs";
  process.on("exit", () => writeSync(3, JSON.stringify(process.resourceUsage())));`;

/** Times a whole process. One that writes its `resourceUsage()` to descriptor 3 also gives peak bytes and CPU seconds. */
export function timeProcess(program, args, cwd) {
  const started = performance.now();
  const { status, output, error } = spawnSync(program, args, {
    cwd,
    encoding: "utf8",
    stdio: Array(4).fill("pipe"),
    maxBuffer: 2 ** 28,
  });
  const seconds = (performance.now() - started) / 1000;
  if (error) throw error;
  const [, stdout, stderr, usage] = output;
  if (status !== 0) throw new Error(`${args.join(" ")} failed:\n${stdout}${stderr}`);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(usage || "{}");
  return { seconds, stdout, resident: maxRSS * 1024, cpu: (userCPUTime + systemCPUTime) / 1e6 };
}

/** A folder with a config and a DuckDB file. */
export class Project {
  constructor(parent, config) {
    this.folder = mkdtempSync(join(parent, "project-"));
    this.database = join(this.folder, "nexus.duckdb");
    writeFileSync(join(this.folder, "nexus.yml"), JSON.stringify(config));
  }

  async sql(text) {
    const instance = await DuckDBInstance.create(this.database, { storage_compatibility_version: "v1.2.0" });
    const connection = await instance.connect();
    try {
      return (await connection.runAndReadAll(text)).getRowsJson();
    } finally {
      connection.closeSync();
      instance.closeSync();
    }
  }

  startFrom(other) {
    copyFileSync(other.database, this.database);
    return this;
  }

  get bytes() {
    return statSync(this.database).size;
  }

  nexus(...args) {
    const run = timeProcess(process.execPath, ["--import", REPORT_USAGE, CLI, ...args, "--json"], this.folder);
    return { ...run, result: JSON.parse(run.stdout) };
  }

  /** Appends rows to a table, and gives the seconds of the run that absorbs them. */
  async absorb(table, rows) {
    await this.sql(`INSERT INTO ${table} ${rows}`);
    const { seconds, result } = this.nexus("run", "--incremental");
    if (result.outcome !== "committed") throw new Error(`A batch ended as ${result.outcome}.`);
    return seconds;
  }
}
