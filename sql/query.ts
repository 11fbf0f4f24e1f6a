import type { Dialect } from "./dialect.js";
import type { Sql } from "./fragment.js";

/** Leaves out the semicolons that only comments follow. Each character is read once. */
function withoutTerminator(query: string, { comment, quoted }: Dialect["lexicon"]): string {
  let terminator: number | undefined;
  for (const token of query.matchAll(new RegExp(`(?<comment>${comment})|${quoted}|[\\w$]+|\\S`, "g"))) {
    if (token[0] === ";") terminator ??= token.index;
    else if (token.groups?.comment === undefined) terminator = undefined;
  }
  return query.slice(0, terminator).trim();
}

/** A `query:` or a metric's `where:`: the only places where a user's text is SQL. Its own line ends a trailing comment. */
export const configuredQuery = (query: string): Sql => ({
  render: (dialect) => `(\n${withoutTerminator(query, dialect.lexicon)}\n)`,
});
