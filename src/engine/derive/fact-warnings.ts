import { feedTitle } from "../../config/model.js";
import { Fields } from "../fields.js";
import { counted, repairCommand, some } from "../phrases.js";
import type { BoundFact } from "../read/bind.js";
import { feedFault, refuseFeeds } from "../read/faults.js";
import { DATE_ORDER_REMEDY } from "../read/poll.js";
import type { Session } from "../session.js";
import type { StoredFact } from "../store/rules.js";

// What the tally of a delivered fact shows to be wrong with its rows.

export function refuseUnreadable(feed: BoundFact, tally: Fields): void {
  const unreadable = tally.count("unreadable_flags");
  if (unreadable > 0) {
    const message = `${feed.shape.deleted?.name} is neither a flag nor a time in ${counted(unreadable, "row")}, such as "${tally.optionalText("flag_example")}".`;
    throw refuseFeeds([
      feedFault(feed, "unreadable_flag", message, "Give it as true or false, in the source or in a query: over it."),
    ]);
  }
  const ambiguous = tally.optionalText("ambiguous_revision");
  // With two digits for the year it may as well be a version number.
  if (ambiguous !== null && !feed.dateOrder && /^\d+\D\d+\D\d{4}|\//.test(ambiguous)) {
    const message = `${feed.shape.revision?.name} holds dates such as "${ambiguous}", where day and month could be either way round.`;
    throw refuseFeeds([feedFault(feed, "ambiguous_date", message, DATE_ORDER_REMEDY)]);
  }
}

export function warnOfRows(session: Session, feed: BoundFact, tally: Fields): void {
  const warn = (message: string) => session.warn(`${feedTitle(feed)}: ${message}`);
  const odd = tally.count("other_revisions");
  if (odd > 0 && tally.count("ordinal_revisions") > 0)
    warn(
      `${feed.shape.revision?.name} is neither a number nor a time in ${counted(odd, "row")}. Such a row loses to any that has one.`,
    );
  const [nullKeys, conflicts] = [tally.count("null_keys"), tally.count("conflicts")];
  if (nullKeys > 0) warn(`${counted(nullKeys, "row")} had no key, and went to nexus_rejected_rows.`);
  if (conflicts > 0) {
    warn(
      `${counted(conflicts, "row")} differed from another with the same key and revision, such as key ${tally.optionalText("conflict_example")}. ` +
        "One of them is served, and the rest went to nexus_rejected_rows.",
    );
  }
}

export function warnOfNewColumns(session: Session, feed: BoundFact, before: StoredFact): void {
  const added = feed.layout.columns.slice(before.columns.length).map(({ name }) => name);
  if (added.length === 0) return;
  session.warn(
    `${feedTitle(feed)}: new column ${some(added)}. Older rows lack it until you run: ${repairCommand(feed)}`,
  );
}
