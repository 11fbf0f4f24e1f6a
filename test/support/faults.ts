import { expect } from "vitest";
import { cast, sql } from "../../sql/fragment.js";
import { PLANTED, patched, type Wrap, written } from "./project.js";

/** Valid SQL that fails in the warehouse, so that it really aborts a transaction. */
const failing = {
  name: PLANTED,
  sql: sql`UPDATE ${written("{nexus_state}")} SET epoch = ${cast(sql`COALESCE(lease_owner, '') || 'injected'`, "integer")} WHERE TRUE`,
};

/** Makes the nth statement fail, counting each one of the commit, and one in `stride` of those before it. */
export function failAt(nth: number, stride = 1): Wrap {
  let [seen, sent] = [0, 0];
  return (connection) => {
    const guarded = (method) => async (statement) => {
      if (++seen % stride === 0 && ++sent === nth) throw new Error("injected");
      return connection[method](statement);
    };
    return patched(connection, {
      query: guarded("query"),
      execute: guarded("execute"),
      commit(transaction) {
        // One place more than there are statements: the last fails with everything else already written.
        const place = nth - sent - 1;
        sent += transaction.statements.length + 1;
        const hit = place >= 0 && place <= transaction.statements.length;
        return connection.commit(
          hit ? { ...transaction, statements: transaction.statements.toSpliced(place, 0, failing) } : transaction,
        );
      },
    });
  };
}

/** Fails `attempt` at its first statement, then its second, and so on, until it gets through. */
export async function failEverywhere<T>(
  attempt: (wrap: Wrap) => Promise<T>,
  afterFailure: () => Promise<void>,
  atLeast = 20,
  stride = 1,
) {
  for (let nth = 1; ; nth++) {
    const outcome = await attempt(failAt(nth, stride)).then(
      (result) => ({ result, error: undefined }),
      (error) => ({ result: undefined, error }),
    );
    if (!outcome.error) {
      expect(nth).toBeGreaterThan(atLeast);
      return outcome.result;
    }
    expect(outcome.error, `statement ${nth}`).toMatchObject({
      exitCode: 1,
      message: expect.stringContaining("injected"),
    });
    await afterFailure();
  }
}

/** As on a warehouse that admits many connections, where runs need the lease. */
export const leased: Wrap = (connection) => patched(connection, { exclusive: false });

/** Runs `meanwhile` just before the first statement of this name, or before the commit. */
export function pausedAt(name: string, meanwhile: () => Promise<unknown>): Wrap {
  let paused = false;
  const pause = async (reached: string) => {
    if (reached !== name || paused) return;
    paused = true;
    await meanwhile();
  };
  return (connection) =>
    patched(leased(connection), {
      execute: async (statement) => (await pause(statement.name), connection.execute(statement)),
      commit: async (transaction) => (await pause("commit"), connection.commit(transaction)),
    });
}
