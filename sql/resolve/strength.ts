import { list, type Sql, sql, word, words } from "../fragment.js";
import type { Policy } from "../settings.js";
import { rankOf, rowMoment } from "../store/rows.js";
import { LINK } from "../store/tables.js";

/** Of rows with a `type_rank`. It goes by text, since an identifier's number depends on when it arrived. */
export const strongestFirst = sql`type_rank, identifier_value, identifier_type`;

/**
 * The rows that link, each with its `type_rank`, its `moment` and its link's head: the strongest member. `head_id` is the
 * head's number, and each of `more` gives another column of the head's earliest row, as `head_<name>`.
 */
export function withHeads(rows: Sql, policy: Policy, more: readonly string[] = []): Sql {
  const ofHead = (column: string, as: string): Sql =>
    sql`FIRST_VALUE(${word(column)}) OVER (PARTITION BY ${words(LINK)} ORDER BY ${strongestFirst}, moment ROWS UNBOUNDED PRECEDING) AS ${word(as)}`;
  return sql`
    (
      SELECT ranked.*, ${list([ofHead("identifier_id", "head_id"), ...more.map((name) => ofHead(name, `head_${name}`))])}
      FROM (
        SELECT r.*, ${rankOf(policy)} AS type_rank, ${rowMoment} AS moment FROM ${rows} AS r WHERE unlinked IS NULL
      ) AS ranked
    )`;
}
