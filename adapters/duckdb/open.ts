import { existsSync, mkdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DuckDBInstance } from "@duckdb/node-api";
import type { ConnectOptions } from "../connection.js";
import { failure, messageOf, type NexusError } from "../errors.js";
import { createDatabase, isVacant, removeDrafts } from "./create.js";
import { emptyDatabase, explainFault, forbidden, isForbidden, isLocked } from "./faults.js";
import type { DuckDbSettings } from "./settings.js";
import { LOCK_WAIT_MS, takeTurn } from "./turns.js";

interface Database {
  readonly instance: DuckDBInstance;
  close(): void;
}

export async function openDatabase(
  path: string,
  settings: DuckDbSettings,
  { readOnly, signal }: ConnectOptions,
): Promise<Database> {
  const options: Record<string, string> = {
    // Files then open in DuckDB 1.2 and later, which dbt and Python users still run.
    storage_compatibility_version: "v1.2.0",
    autoinstall_known_extensions: "false",
    preserve_insertion_order: "false",
    ...(settings.memory_limit ? { memory_limit: settings.memory_limit } : {}),
    ...(settings.threads ? { threads: String(settings.threads) } : {}),
  };
  try {
    // Not `existsSync`, to which a database in a folder that this user may not enter is no database.
    if (!readOnly || (statSync(path, { throwIfNoEntry: false }) && !isVacant(path)))
      return await openFile(path, options, readOnly, signal);
    const instance = await DuckDBInstance.create(":memory:", options);
    return { instance, close: () => instance.closeSync() };
  } catch (error) {
    throw explainOpening(error, path, readOnly);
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

/** By real path. The calls whose turn it is share one instance: closing a second would drop the first one's lock. */
const openFiles = new Map<string, { readonly opening: Promise<DuckDBInstance>; users: number }>();

async function openFile(
  path: string,
  options: Record<string, string>,
  readOnly: boolean,
  signal: AbortSignal | undefined,
): Promise<Database> {
  mkdirSync(dirname(path), { recursive: true });
  const real = existsSync(path) ? realpathSync(path) : join(realpathSync(dirname(path)), basename(path));
  const open = async (): Promise<DuckDBInstance> => {
    if (readOnly) return DuckDBInstance.create(path, { ...options, access_mode: "READ_ONLY" });
    if (isVacant(path)) await createDatabase(real, options);
    const instance = await DuckDBInstance.create(path, options);
    removeDrafts(real);
    return instance;
  };
  const endTurn = await takeTurn(real, !readOnly, signal);
  const shared = openFiles.get(real) ?? { opening: whenUnlocked(open), users: 0 };
  openFiles.set(real, shared);
  shared.users += 1;
  const leave = (instance?: DuckDBInstance): void => {
    // The next turn starts only after this function has returned.
    endTurn();
    shared.users -= 1;
    if (shared.users > 0) return;
    openFiles.delete(real);
    instance?.closeSync();
  };
  try {
    const instance = await shared.opening;
    return { instance, close: () => leave(instance) };
  } catch (error) {
    leave();
    throw error;
  }
}

/** Gives another process a moment to let go of the file. */
async function whenUnlocked(open: () => Promise<DuckDBInstance>): Promise<DuckDBInstance> {
  const deadline = Date.now() + LOCK_WAIT_MS;
  for (;;) {
    try {
      return await open();
    } catch (error) {
      if (!isLocked(error) || Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}
