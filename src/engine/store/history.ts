import type { Sql } from "../../../sql/fragment.js";
import { EARLIEST, LATEST, microsOf } from "../../../sql/stamp.js";
import { findStamps, type History, storedWithin } from "../../../sql/store/history.js";
import type { Session } from "../session.js";

/** The stretch of a history that holds every row with one of `keys`. Most batches meet none, and then read no more. */
export async function storedNear(session: Session, history: History, keys: Sql): Promise<Sql | undefined> {
  const found = await session.one(findStamps(history, keys));
  const [from, to] = [found.optionalStamp("lowest"), found.optionalStamp("highest")];
  if (!from || !to) return undefined;
  // Stamps are clamped on their way to Node, so a bound at either end of time may lie short of its row.
  return storedWithin(history, {
    from: microsOf(from) > EARLIEST ? from : null,
    to: microsOf(to) < LATEST ? to : null,
  });
}
