import type { Column } from "../../../sql/dialect.js";
import type { Sql } from "../../../sql/fragment.js";
import type { KeyShape } from "../../../sql/read/form.js";
import { findDifferences } from "../../../sql/read/tally.js";
import { feedTitle } from "../../config/model.js";
import { Fields } from "../fields.js";
import { counted, some } from "../phrases.js";
import { Session } from "../session.js";
import type { BoundFeed } from "./bind.js";
import { feedFault, refuseFeeds } from "./faults.js";
import { DATE_ORDER_REMEDY } from "./poll.js";

// What the tally of a fact's or a keyed source's versions shows to be wrong with its rows.

export function refuseUnreadable(feed: BoundFeed, { deleted, revision }: KeyShape, tally: Fields): void {
  const unreadable = tally.count("unreadable_flags");
  if (unreadable > 0) {
    const message = `${deleted?.name} is neither a flag nor a time in ${counted(unreadable, "row")}, such as "${tally.optionalText("flag_example")}".`;
    throw refuseFeeds([
      feedFault(feed, "unreadable_flag", message, "Give it as true or false, in the source or in a query: over it."),
    ]);
  }
  const ambiguous = tally.optionalText("ambiguous_revision");
  // With two digits for the year it may as well be a version number.
  if (ambiguous !== null && !feed.dateOrder && /^\d+\D\d+\D\d{4}|\//.test(ambiguous)) {
    const message = `${revision?.name} holds dates such as "${ambiguous}", where day and month could be either way round.`;
    throw refuseFeeds([feedFault(feed, "ambiguous_date", message, DATE_ORDER_REMEDY)]);
  }
}

/** The columns that can make a conflict, and the versions in one, as `findDifferences` takes them. */
interface Rivals {
  readonly columns: readonly Column[];
  readonly cells: Sql;
}

export async function warnOfRows(session: Session, feed: BoundFeed, shape: KeyShape, tally: Fields, rivals: Rivals) {
  const warn = (message: string) => session.warn(`${feedTitle(feed)}: ${message}`);
  const odd = tally.count("other_revisions");
  if (odd > 0 && tally.count("ordinal_revisions") > 0)
    warn(
      `${shape.revision?.name} is neither a number nor a time in ${counted(odd, "row")}. Such a row loses to any that has one.`,
    );
  const [nullKeys, conflicts] = [tally.count("null_keys"), tally.count("conflicts")];
  if (nullKeys > 0)
    warn(
      `${counted(nullKeys, "row")} had no key in ${some(shape.key.map(({ name }) => name))}, and went to nexus_rejected_rows.`,
    );
  if (conflicts === 0) return;
  const found = await session.one(findDifferences(rivals.cells, rivals.columns.length));
  // A column with two values is likelier to tell records apart than one that is merely left empty.
  const differing = [2, 1].flatMap((how) =>
    rivals.columns.flatMap(({ name }, place) => (found.count(`cell_${place}`) === how ? name : [])),
  );
  warn(
    `${counted(conflicts, "row")} differed from another with the same key and revision, such as key ${found.optionalText("example")}. ` +
      (differing.length > 0 ? `They differ in ${some(differing)}. ` : "") +
      "One of them is served, and the rest went to nexus_rejected_rows. " +
      "Name a column that tells records apart under key:, one that orders them under revision:, or one that does not matter under ignore:.",
  );
}
