import type { SourceConfig } from "../../config/model.js";
import type { BoundSource } from "../read/bind.js";
import { ColumnFinder } from "../read/columns.js";
import { formOf } from "../read/form.js";
import { Session } from "../session.js";
import type { SourceRule } from "../store/config-rules.js";

/** A wide source as it was read under a stored rule. `missing` has the columns of that rule which it has since lost. */
export async function formerForm(session: Session, source: SourceConfig, feed: BoundSource, was: SourceRule) {
  const finder = new ColumnFinder(await session.connection.describe(feed.relation));
  const form = formOf(
    {
      ...source,
      identifiers: was.identifiers,
      eventId: was.event_id,
      eventName: was.event_name,
      occurredAt: was.occurred_at,
      keying: was.key && { key: was.key, revision: undefined, deleted: undefined, ignore: [], keepsFormerLinks: false },
      traits: [],
      relationships: [],
    },
    finder,
  );
  return { form: form.form === "wide" && finder.missing.length === 0 ? form : undefined, missing: finder.missing };
}
