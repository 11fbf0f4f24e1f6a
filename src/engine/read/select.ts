import { refusal } from "../../../adapters/errors.js";
import type { Stamp } from "../../../sql/stamp.js";
import { type AnyFeedConfig, type Config, feedId, feedTitle } from "../../config/model.js";
import { didYouMean } from "../../config/names.js";
import { Session } from "../session.js";
import type { State } from "../store/state.js";
import { bindFeeds } from "./bind.js";
import { refuseFeeds } from "./faults.js";
import type { Replay } from "./intake.js";
import { type Poll, planRead, planReplay, pollFeeds } from "./poll.js";

export interface ReadRequest {
  readonly select?: readonly string[] | undefined;
  readonly until?: Stamp | undefined;
  readonly replay?: Replay | undefined;
}

/** Finds and polls the feeds to read, and refuses the run if any is at fault. */
export async function pollSelected(
  session: Session,
  base: State,
  { select, until, replay }: ReadRequest,
): Promise<Poll[]> {
  const { feeds, faults } = await bindFeeds(
    session,
    selectFeeds(session.config, select),
    base,
    replay ? "all" : "unread",
  );
  const reads = feeds.map((feed) => {
    const mark = base.marks.get(feedId(feed));
    if (mark && mark.origin !== feed.origin)
      session.warn(
        `${feedTitle(feed)} now names other rows or reads them in another way, so it is read from its start.`,
      );
    return replay ? planReplay(feed, mark, replay) : planRead(feed, mark, until ?? null);
  });
  const polls = await pollFeeds(session, reads);
  faults.push(...polls.flatMap((poll) => poll.faults));
  if (faults.length > 0) throw refuseFeeds(faults);
  return polls;
}

/** The named sources and facts, or all of them. */
export function selectFeeds(config: Config, names: readonly string[] | undefined): AnyFeedConfig[] {
  const all = [...config.sources, ...config.facts];
  const known = [...new Set(all.map(({ source }) => source))];
  if (known.length === 0) {
    throw refusal(
      "no_sources",
      "The config lists no sources.",
      "Add one under sources:. `nexus init --demo DIR` writes a working example.",
    );
  }
  const name = names?.find((wanted) => !known.includes(wanted));
  if (name !== undefined) {
    throw refusal(
      "unknown_source",
      `There is no source or fact named ${name}.${didYouMean(name, known)}`,
      `The config has ${known.join(", ")}.`,
    );
  }
  return all.filter(({ source }) => !names?.length || names.includes(source));
}
