import { type Sql, word } from "../../../sql/fragment.js";
import { EARLIEST, LATEST, microsOf } from "../../../sql/stamp.js";
import { findStamps, type ProbedTable, within } from "../../../sql/store/history.js";
import type { Asking } from "../ask.js";

/** A filter for the stretch of a history that holds every row with one of `keys`. Most batches meet none, and then read no more. */
export async function* storedNear(history: ProbedTable, keys: Sql): Asking<Sql | undefined> {
  const [found] = yield findStamps(history, keys);
  const [from, to] = [found?.optionalStamp("lowest"), found?.optionalStamp("highest")];
  if (!from || !to) return undefined;
  // Stamps are clamped on their way to Node, so a bound at either end of time may lie short of its row.
  return within(word(history.stamp), {
    from: microsOf(from) > EARLIEST ? from : null,
    to: microsOf(to) < LATEST ? to : null,
  });
}
