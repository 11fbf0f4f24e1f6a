import type { DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import { messageOf, type NexusError, refusal } from "../errors.js";

/** Calls of one process that only read share an instance, and with it what an earlier one attached or created. */
const setUpBefore = new WeakSet<DuckDBInstance>();

/** Runs the config's `setup_sql`. */
export async function setUp(
  driver: DuckDBConnection,
  instance: DuckDBInstance,
  statements: readonly string[],
): Promise<void> {
  const isRepeat = setUpBefore.has(instance);
  setUpBefore.add(instance);
  for (const [place, statement] of statements.entries()) {
    await driver.run(statement).catch((error: unknown) => {
      if (!/already (exists|attached)/.test(messageOf(error)) || !isRepeat) throw setupFault(statement, place, error);
    });
  }
}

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
    /read-only/.test(first)
      ? "Commands that only read run it too, so it must not write: make a view, a macro or a table TEMP."
      : /already exists/.test(first)
        ? "It runs on every connection, so write IF NOT EXISTS or OR REPLACE."
        : "Try the statement in the DuckDB shell. An extension needs INSTALL name before LOAD name.",
  );
}
