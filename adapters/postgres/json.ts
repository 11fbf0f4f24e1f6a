import type { JsonDialect } from "../../sql/json-dialect.js";
import { tryCast } from "./casts.js";
import { quoteText } from "./quote.js";
import { pattern } from "./regex.js";

const member = (value: string, path: string): string => `(${value} #> '{${path.match(/\w+/g)?.join()}}')`;

const each = (items: string, item: string) => ({
  join: ` LEFT JOIN LATERAL ${items} AS unnested (found) ON TRUE`,
  item,
});

export const json: JsonDialect = {
  // One escaped NUL would make the whole document unreadable.
  parse: (value) => tryCast(`replace(${value}, ${quoteText("\\u0000")}, ${quoteText("\\ufffd")})`, "jsonb"),
  member,
  scalar(value, path) {
    const found = member(value, path);
    return `(CASE WHEN jsonb_typeof(${found}) NOT IN ('object', 'array') THEN ${found} #>> '{}' END COLLATE "C")`;
  },
  eachElement: (value) =>
    each(`jsonb_array_elements(CASE WHEN jsonb_typeof(${value}) = 'array' THEN ${value} END)`, "unnested.found"),
  eachMatch: (value, written) => each(`regexp_matches(${value}, ${pattern(`(${written})`)}, 'g')`, "unnested.found[1]"),
};
