import { type NexusError, refusal } from "../../../adapters/errors.js";
import { type FeedConfig, feedTitle } from "../../config/model.js";

export type FeedName = Pick<FeedConfig, "kind" | "name" | "source">;

/** Something wrong with one feed. Faults are gathered, so that one refusal names every offender. */
export interface FeedFault {
  readonly feed: FeedName;
  readonly code: string;
  readonly message: string;
  readonly remedies: readonly string[];
  /** How many rows are at fault, where rows are. */
  readonly rows?: number;
}

export const feedFault = (feed: FeedName, code: string, message: string, ...remedies: string[]): FeedFault => ({
  feed,
  code,
  message,
  remedies,
});

export function refuseFeeds(faults: readonly FeedFault[]): NexusError {
  const codes = new Set(faults.map(({ code }) => code));
  const [code = ""] = codes;
  return refusal(
    codes.size === 1 ? code : "invalid_source",
    faults.map(({ feed, message }) => `${feedTitle(feed)}: ${message}`).join("\n"),
    ...new Set(faults.flatMap(({ remedies }) => remedies)),
  );
}
