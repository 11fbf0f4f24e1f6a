import type { JsonDialect } from "../../sql/json-dialect.js";
import { quoteText } from "./quote.js";

/** As a join, unnest would copy the whole list beside each item, and take several times the time and memory. */
const each = (items: string) => ({ item: `unnest(coalesce(nullif(${items}, []), [NULL]))`, join: "" });

export const json: JsonDialect = {
  parse: (value) => `TRY_CAST(${value} AS JSON)`,
  member: (value, path) => `json_extract(${value}, '$.${path}')`,
  scalar: (value, path) => `(json_value(${value}, '$.${path}') ->> '$')`,
  eachElement: (value) => each(`json_extract(${value}, '$[*]')`),
  eachMatch: (value, pattern) => each(`regexp_extract_all(${value}, ${quoteText(pattern)})`),
};
