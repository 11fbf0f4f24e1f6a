import { revisionOf, stampRevision } from "../clean/revision.js";
import { timeOf } from "../clean/times.js";
import { admittedValue, normalize } from "../clean/v1.js";
import type { Column } from "../dialect.js";
import { allOf, columnName, integer, join, listLines, nothing, type Sql, sql, word, words } from "../fragment.js";
import { md5, packed, present, textOf } from "../functions.js";
import type { SettingsByType } from "../settings.js";
import { type FactLayout, type Match, matchColumn } from "../store/facts.js";
import { type Feed, occurredAtOf, STAMP } from "./window.js";

/** The columns of a fact's source that have a meaning to nexus. */
export interface FactShape {
  readonly key: readonly Column[];
  readonly revision: Column | undefined;
  readonly deleted: Column | undefined;
  readonly match: readonly (Match & { readonly source: Column })[];
}

/** Empty where any part is NULL or blank. */
export const recordKey = (parts: readonly Column[]): Sql => sql`
  CASE WHEN ${allOf(parts.map((part) => sql`${present(textOf(part))} IS NOT NULL`))} THEN ${md5(packed(parts.map(textOf)))} ELSE '' END`;

/** A flag in any usual spelling, or a deletion time. NULL where it is neither. */
function isDeleted(feed: Feed, column: Column | undefined): Sql {
  if (!column) return sql`FALSE`;
  const written = sql`LOWER(${present(textOf(column))})`;
  return sql`
    CASE
      WHEN ${written} IS NULL OR ${written} IN ('false', 'f', 'no', 'n', '0', 'null') THEN FALSE
      WHEN ${written} IN ('true', 't', 'yes', 'y', '1') THEN TRUE
      ${column.kind === "boolean" ? nothing : sql`WHEN ${timeOf(column, feed.dateOrder)} IS NOT NULL THEN TRUE`}
    END`;
}

const MEANINGS = ["record_key", "key_text", "revision", "is_deleted", "occurred_at", "stamp"];

/** A window's rows as the keyed merge takes them. */
export function offerFacts(feed: Feed, shape: FactShape, layout: FactLayout, rows: Sql, types: SettingsByType): Sql {
  const { key, revision, match } = shape;
  const keyText = join(
    key.map((part) => sql`COALESCE(${textOf(part)}, 'NULL')`),
    sql` || ', ' || `,
  );
  const sourceColumn = (name: string): Sql => {
    const column = feed.columns.find((other) => other.name.toLowerCase() === name.toLowerCase());
    if (!column) throw new Error(`the stored column ${name} is not in the source`);
    return columnName(column);
  };
  const cells = sql`
    SELECT
      ${listLines([
        ...layout.columns.map(({ name, physical }) => sql`${sourceColumn(name)} AS ${word(physical)}`),
        ...match.map(({ source }, index) => sql`${textOf(source)} AS raw_${integer(index)}`),
        sql`${recordKey(key)} AS record_key`,
        sql`${keyText} AS key_text`,
        sql`${revision && !(layout.stampIsRevision && feed.horizon) ? revisionOf(revision, present(textOf(revision)), feed.dateOrder) : stampRevision(STAMP, feed.horizon)} AS revision`,
        sql`${isDeleted(feed, shape.deleted)} AS is_deleted`,
        sql`${occurredAtOf(feed)} AS occurred_at`,
        sql`${STAMP} AS stamp`,
      ])}
    FROM ${rows} AS offered_rows`;
  const slots = match.map(({ type }, index) => ({ type, raw: sql`raw_${integer(index)}`, as: `value_${index}` }));
  return sql`
    SELECT
      ${listLines([
        words([...layout.columns.map(({ physical }) => physical), ...MEANINGS]),
        ...slots.map((slot, index) => sql`${admittedValue(slot)} AS ${word(matchColumn(index))}`),
      ])}
    FROM (
      ${normalize(cells, types, slots)}
    ) AS judged`;
}
