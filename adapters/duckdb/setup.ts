import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import { messageOf, type NexusError, refusal } from "../errors.js";
import { quoteText } from "./quote.js";

/** Calls of one process that only read share an instance, and with it what an earlier one attached or created. */
const earlierSetUps = new WeakMap<DuckDBInstance, Promise<unknown>>();

/** Runs the config's `setup_sql`. */
export function setUp(
  driver: DuckDBConnection,
  instance: DuckDBInstance,
  statements: readonly string[],
): Promise<void> {
  const earlier = earlierSetUps.get(instance);
  async function runAll(): Promise<void> {
    await earlier;
    for (const [place, statement] of statements.entries()) {
      await driver.run(statement).catch((error: unknown) => {
        if (!(earlier && /already (exists|attached)/.test(messageOf(error)))) throw setupFault(statement, place, error);
      });
    }
  }
  const done = runAll();
  earlierSetUps.set(instance, Promise.allSettled([done]));
  return done;
}

const ATTACHED = /(?<=^\s*ATTACH\s+(?:OR REPLACE\s+|DATABASE\s+|IF NOT EXISTS\s+)*)'([^']+)'/i;

/** ATTACH alone ignores the search path, and would look in whatever folder cron starts in. */
export const besideConfig = (statement: string, directory: string): string =>
  statement.replace(ATTACHED, (written, path: string) =>
    existsSync(resolve(directory, path)) ? quoteText(resolve(directory, path)) : written,
  );

/** DuckDB's messages quote the statement. Where that may hold a secret, only the kind of error is passed on. */
function setupFault(statement: string, place: number, error: unknown): NexusError {
  const [first = ""] = messageOf(error).split("\n");
  const mayBeSecret = /secret|passw|pwd|token|key|sig|auth|credential|:\/\/[^/]*@/i.test(statement);
  const cause = mayBeSecret
    ? `${/^[\w ]*Error/.exec(first)?.[0] ?? "Error"}. The rest is left out, since it may quote a secret`
    : first;
  return refusal(
    "setup_failed",
    `warehouse.setup_sql[${place}] failed: ${cause}`,
    /Cannot execute.*read-only/.test(first)
      ? "Commands that only read run it too, so it must not write: make a view, a macro or a table TEMP."
      : /already exists/.test(first)
        ? "It runs on every connection, so write IF NOT EXISTS or OR REPLACE."
        : "Check its paths, and try it in the DuckDB shell. An extension needs INSTALL name before LOAD name.",
  );
}
