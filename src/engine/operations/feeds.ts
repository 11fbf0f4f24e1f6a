import { counted, formatCount } from "../phrases.js";
import { STEPS } from "../pipeline.js";
import { refuseFeeds } from "../read/faults.js";
import type { Taken } from "../read/intake.js";
import { takeIn } from "../read/intake.js";
import type { Poll } from "../read/poll.js";
import { pollSelected, type ReadRequest } from "../read/select.js";
import type { Delivery } from "../read/window.js";
import { copyWindows, rowsRead } from "../read/window.js";
import { toResolve } from "../read/withdraw.js";
import type { Delta } from "../resolve/delta.js";
import { Session } from "../session.js";
import type { State } from "../store/state.js";

// The two steps that the operations which read sources share.

export const READING_STEPS = [STEPS.poll, STEPS.stage];

/** `worthReading` picks among the polls. By default all are. */
export function lookForRows(
  session: Session,
  base: State,
  request: ReadRequest,
  worthReading = (polls: Poll[]) => polls,
): Promise<Poll[]> {
  return session.step(
    STEPS.poll,
    async () => worthReading(await pollSelected(session, base, request)),
    (polls) =>
      polls.map(({ feed, pendingRows }) => `${feed.name} ${formatCount(pendingRows)}`).join(", ") || "nothing new",
  );
}

export async function copyRows(session: Session, polls: readonly Poll[]): Promise<Delivery[]> {
  const { deliveries, faults } = await copyWindows(session, polls);
  if (faults.length > 0) throw refuseFeeds(faults);
  return deliveries;
}

/** `take` does with the copied rows whatever the operation needs. By default it takes them in. */
export function gatherRows(
  session: Session,
  base: State,
  polls: readonly Poll[],
  take = (deliveries: readonly Delivery[]): Promise<Taken> => takeIn(session, base, deliveries, undefined),
): Promise<Delta> {
  return session.step(
    STEPS.stage,
    async () => {
      const { withdrawal, offers, intake } = await take(await copyRows(session, polls));
      return { ...(await toResolve(session, base, withdrawal, intake.batch)), offers, intake };
    },
    ({ intake, batch }) =>
      `${counted(rowsRead(intake.deliveries), "row")} read${batch ? `, ${counted(batch.freshRows, "new identifier row")}` : ""}`,
  );
}
