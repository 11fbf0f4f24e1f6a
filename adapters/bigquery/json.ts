import type { JsonDialect } from "../../sql/json-dialect.js";
import { quoteText } from "./quote.js";

const each = (items: string) => ({ join: ` LEFT JOIN UNNEST(${items}) AS unnested`, item: "unnested" });

/** REGEXP_EXTRACT_ALL returns a group in place of the match, and refuses two. */
const withoutGroups = (pattern: string): string =>
  pattern.replace(/\\.|\[[^\]]*\]|\(/g, (token) => (token === "(" ? "(?:" : token));

export const json: JsonDialect = {
  // By default one number with too many digits would make the whole document unreadable.
  parse: (value) => `SAFE.PARSE_JSON(${value}, wide_number_mode => 'round')`,
  member: (value, path) => `JSON_QUERY(${value}, '$.${path}')`,
  scalar: (value, path) => `JSON_VALUE(${value}, '$.${path}')`,
  eachElement: (value) => each(`JSON_QUERY_ARRAY(IF(JSON_TYPE(${value}) = 'array', ${value}, NULL), '$')`),
  eachMatch: (value, pattern) => each(`REGEXP_EXTRACT_ALL(${value}, ${quoteText(withoutGroups(pattern))})`),
};
