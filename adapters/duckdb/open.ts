import { existsSync, mkdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DuckDBInstance } from "@duckdb/node-api";
import { failure, messageOf, type NexusError } from "../errors.js";
import { createDatabase, isVacant, removeDrafts } from "./create.js";
import { emptyDatabase, explainFault, forbidden, isForbidden, isLocked } from "./faults.js";
import type { DuckDbSettings } from "./settings.js";

/** Long enough for a `status` to finish, and short enough that cron jobs do not pile up. */
const LOCK_WAIT_MS = 2000;

// The file lock belongs to the process, so it would not keep two library calls in one process apart.
const openPaths = new Set<string>();

export interface Database {
  readonly instance: DuckDBInstance;
  close(): void;
}

export async function openDatabase(path: string, settings: DuckDbSettings, readOnly: boolean): Promise<Database> {
  const options: Record<string, string> = {
    // Files then open in DuckDB 1.x, which dbt and Python users still run.
    storage_compatibility_version: "v1.2.0",
    autoinstall_known_extensions: "false",
    preserve_insertion_order: "false",
    // Trying these on every block is a quarter of the time that a large write takes, and saves little space.
    disabled_compression_methods: "dictionary,rle",
    ...(settings.memory_limit ? { memory_limit: settings.memory_limit } : {}),
    ...(settings.threads ? { threads: String(settings.threads) } : {}),
  };
  const deadline = Date.now() + LOCK_WAIT_MS;
  for (;;) {
    try {
      if (!readOnly) return await openFile(path, options);
      // Not `existsSync`, to which a database in a folder that this user may not enter is no database.
      if (statSync(path, { throwIfNoEntry: false }) && !isVacant(path))
        return await openFile(path, { ...options, access_mode: "READ_ONLY" });
      const instance = await DuckDBInstance.create(":memory:", options);
      return { instance, close: () => instance.closeSync() };
    } catch (error) {
      if (!isLocked(error) || Date.now() > deadline) throw explainOpening(error, path, readOnly);
      await sleep(100);
    }
  }
}

function explainOpening(error: unknown, path: string, readOnly: boolean): NexusError {
  if (isForbidden(error)) return forbidden(path, readOnly ? "read" : "write to");
  const known = explainFault(error, path);
  if (known?.code === "database_corrupt" && statSync(path).size === 0) return emptyDatabase(path);
  return (
    known ?? failure("database_unavailable", `Could not open ${path}: ${messageOf(error)}`, "Check warehouse.path.")
  );
}

async function openFile(path: string, options: Record<string, string>): Promise<Database> {
  mkdirSync(dirname(path), { recursive: true });
  const real = existsSync(path) ? realpathSync(path) : join(realpathSync(dirname(path)), basename(path));
  if (openPaths.has(real)) throw new Error("already open in this process");
  openPaths.add(real);
  try {
    const writes = options.access_mode !== "READ_ONLY";
    if (writes && isVacant(path)) await createDatabase(real, options);
    const instance = await DuckDBInstance.create(path, options);
    if (writes) removeDrafts(real);
    return {
      instance,
      close() {
        openPaths.delete(real);
        instance.closeSync();
      },
    };
  } catch (error) {
    openPaths.delete(real);
    throw error;
  }
}
