import { randomInt } from "node:crypto";
import fc from "fast-check";

/** For each of the searches. */
const LONG_RUN_SECONDS = 200;

/** The switches of docs/testing.md. `npm run test:histories` sets the mode. */
function switches(fixedSeed: number) {
  const path = process.env.NEXUS_HISTORY_PATH;
  const number = (name: string) => {
    const written = process.env[name];
    if (written && !/^-?\d+$/.test(written)) throw new Error(`${name} must be a whole number, not ${written}`);
    return written ? Number(written) : undefined;
  };
  const isLong = import.meta.env.MODE === "long";
  const runs = path ? 1 : number("NEXUS_HISTORY_RUNS");
  const seconds = number("NEXUS_HISTORY_SECONDS") ?? (isLong && !runs ? LONG_RUN_SECONDS : undefined);
  return {
    seed: number("NEXUS_HISTORY_SEED") ?? (isLong ? randomInt(2 ** 31) : fixedSeed),
    numRuns: runs ?? (seconds ? Number.MAX_SAFE_INTEGER : 1),
    path,
    deadline: Date.now() + (seconds ?? Number.POSITIVE_INFINITY) * 1000,
    isLong,
  };
}

/** Plays random histories until one fails, and shrinks that one. */
export async function search(anyHistory: fc.Arbitrary<any>, play: (history) => Promise<unknown>, fixedSeed: number) {
  const { deadline, isLong, ...parameters } = switches(fixedSeed);
  let [passed, isShrinking] = [0, false];
  const holds = fc.asyncProperty(anyHistory, async (history) => {
    // fast-check's own time limit would also cut the shrinking short.
    if (passed > 0 && !isShrinking && Date.now() > deadline) throw new fc.PreconditionFailure(true);
    await play(history).catch((error) => {
      if (!isShrinking)
        console.error(`History ${passed} of seed ${parameters.seed} fails. Shrinking it.\n${error.message}`);
      isShrinking = true;
      throw error;
    });
    passed++;
  });
  await fc.assert(holds, parameters);
  if (isLong) console.log(`${passed} histories of seed ${parameters.seed} hold.`);
}
