import { mayBeUnavailable } from "../../../sql/clean/unavailable.js";
import type { Column } from "../../../sql/dialect.js";
import type { Sql } from "../../../sql/fragment.js";
import { countUnavailable, withPreviousValues } from "../../../sql/read/fill.js";
import { keyedForm } from "../../../sql/read/form.js";
import type { KeyCells } from "../../../sql/read/keys.js";
import { Session } from "../session.js";
import type { BoundFeed } from "./bind.js";

/** A keyed source stores its values as text, so it can give back no JSON. */
export function fillableColumns(feed: BoundFeed): Column[] {
  if (feed.kind === "fact") return feed.columns.filter(mayBeUnavailable);
  return keyedForm(feed.form) ? feed.columns.filter(({ kind }) => kind === "text") : [];
}

/** The rows of a delivery, with the previous value of a record wherever the loader has left one out. */
export async function fillGaps(
  session: Session,
  { feed, rows, hasGaps }: { readonly feed: BoundFeed; readonly rows: Sql; readonly hasGaps: boolean },
  keys: KeyCells,
  previous: (columns: readonly Column[], probeKeys: Sql) => Sql,
): Promise<Sql> {
  if (!hasGaps) return rows;
  const fillable = fillableColumns(feed);
  const found = await session.one(countUnavailable(fillable, rows));
  const columns = fillable.filter((_, place) => found.count(`cell_${place}`) > 0);
  if (columns.length === 0) return rows;
  const filled = withPreviousValues(feed, keys, columns, rows, (probeKeys) => previous(columns, probeKeys));
  return session.scratch("filled rows", filled);
}
