import type { CommitOutcome } from "../connection.js";
import { Disconnected, isLockTimeout } from "./faults.js";
import type { Session } from "./session.js";

/** Autovacuum would get to these only after the next run had been planned on the old figures. */
const ANALYZE_CHANGED = `
DO $$
DECLARE changed regclass;
BEGIN
  FOR changed IN
    SELECT oid FROM pg_class
    WHERE relkind = 'r' AND relpersistence = 'p' AND relname LIKE 'nexus%'
      AND pg_stat_get_xact_tuples_inserted(oid) + pg_stat_get_xact_tuples_deleted(oid) > 1000 + reltuples / 10
  LOOP
    EXECUTE format('ANALYZE %s', changed);
  END LOOP;
END $$`;

/** How many rows a statement changed. An UPDATE that gives up waiting for another's lock has lost the race. */
export async function change(run: Session["run"], text: string): Promise<number> {
  try {
    return (await run(text)).rowCount ?? 0;
  } catch (error) {
    if (isLockTimeout(error) && /^\s*UPDATE\b/.test(text)) return 0;
    throw error;
  }
}

/** `run` sends one statement on `session`, unless the work has been cancelled. */
export async function transact(
  session: Session,
  run: Session["run"],
  fence: string,
  texts: readonly string[],
): Promise<CommitOutcome> {
  const rollBack = () => session.run("ROLLBACK").catch(() => session.end());
  try {
    await run("BEGIN");
    if ((await change(run, fence)) !== 1) return await rollBack().then(() => "fenced_out");
    for (const text of texts) await run(text);
    await session.run(ANALYZE_CHANGED);
  } catch (error) {
    await rollBack();
    throw error;
  }
  try {
    // After an error, COMMIT succeeds and answers ROLLBACK.
    if ((await run("COMMIT")).command === "COMMIT") return "committed";
  } catch (error) {
    if (error instanceof Disconnected) return "unknown";
    await rollBack();
    throw error;
  }
  throw new Error("Postgres rolled the transaction back.");
}
