import { isNoId } from "../clean/fillers.js";
import { isDeleted } from "../clean/flags.js";
import { revisionOf, stampRevision } from "../clean/revision.js";
import type { Column } from "../dialect.js";
import type { Sql } from "../fragment.js";
import { allOf, join, nothing, sql, text } from "../fragment.js";
import { md5, packed, present, textOf } from "../functions.js";
import type { KeyShape } from "./form.js";
import type { Feed } from "./window.js";
import { STAMP } from "./window.js";

// What a row says of the record that it is a version of. Facts and keyed sources read it alike.

/** Empty where any part is NULL or blank. The keyed sources share one store, so their keys have the `source` too. */
export function recordKey(parts: readonly Column[], source?: string): Sql {
  const isGiven = (part: Sql): Sql =>
    sql`${part} IS NOT NULL${source === undefined ? nothing : sql` AND NOT ${isNoId(part)}`}`;
  const hashed = [...(source === undefined ? [] : [text(source)]), ...parts.map(textOf)];
  return sql`CASE WHEN ${allOf(parts.map((part) => isGiven(present(textOf(part)))))} THEN ${md5(packed(hashed))} ELSE '' END`;
}

export function keyCells(feed: Feed, shape: KeyShape, source?: string) {
  const { key, revision, deleted } = shape;
  const isStamp = !revision || (revision === feed.stamp && feed.horizon);
  return {
    record_key: recordKey(key, source),
    /** As a person would write it. */
    key_text: join(
      key.map((part) => sql`COALESCE(${textOf(part)}, 'NULL')`),
      sql` || ', ' || `,
    ),
    revision: isStamp
      ? stampRevision(STAMP, feed.horizon)
      : revisionOf(revision, present(textOf(revision)), feed.dateOrder),
    is_deleted: deleted ? isDeleted(deleted, feed.dateOrder) : sql`FALSE`,
  };
}

export type KeyCells = ReturnType<typeof keyCells>;
