import type { DuckDBConnection } from "@duckdb/node-api";

/** Left alone, DuckDB keeps a large load's scratch tables in up to four fifths of the machine. Spilling them costs little. */
const BYTES_PER_THREAD = 1_200_000_000;
const FEWEST_SHARES = 2;

const LIMIT = "parse_formatted_bytes(current_setting('memory_limit'))";

/** Ends a budget, and says whether there was one to end. */
export type Lift = () => Promise<boolean>;

export const NO_BUDGET: Lift = async () => false;

/** Lowers DuckDB's own limit to a budget for its threads. A limit that is set after that is not lifted. */
export async function budgetMemory(driver: DuckDBConnection): Promise<Lift> {
  const ask = async (value: string): Promise<number> =>
    Number((await driver.runAndReadAll(`SELECT ${value}`)).value(0, 0));
  const [threads, own] = [await ask("current_setting('threads')"), await ask(LIMIT)];
  const budget = Math.max(threads, FEWEST_SHARES) * BYTES_PER_THREAD;
  if (budget >= own) return NO_BUDGET;
  await driver.run(`SET memory_limit = '${budget}B'`);
  const rounded = await ask(LIMIT);
  return async () => {
    if ((await ask(LIMIT)) !== rounded) return false;
    await driver.run(`SET memory_limit = '${own}B'`);
    return true;
  };
}
