import { repairCommand } from "../phrases.js";
import type { Operation } from "../pipeline.js";
import type { Replay } from "../read/intake.js";
import { Session } from "../session.js";
import { gatherRows, lookForRows, READING_STEPS } from "./feeds.js";

/** Offers a range of one source or fact again. */
export const repair = (session: Session, name: string, replay: Replay): Operation => ({
  kind: "repair",
  reason: repairCommand({ source: name }, replay) + (replay.deleteMissing ? " --delete-missing" : ""),
  steps: READING_STEPS,
  async plan(base) {
    const polls = await lookForRows(session, base, { select: [name], replay });
    return { base, gather: () => gatherRows(session, base, polls, { replay }) };
  },
});
