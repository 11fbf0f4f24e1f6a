import type { JsonDialect } from "../../sql/json-dialect.js";
import { quoteText } from "./quote.js";

const member = (value: string, path: string): string => `GET_PATH(${value}, '${path}')`;

/** FLATTEN would also take an object apart, so anything but an array with elements becomes an array of one null. */
const flatten = (items: string): string =>
  `, LATERAL FLATTEN(INPUT => IFF(ARRAY_SIZE(${items}) > 0, ${items}, PARSE_JSON('[null]'))) AS unnested`;

export const json: JsonDialect = {
  parse: (value) => `TRY_PARSE_JSON(${value})`,
  member,
  scalar(value, path) {
    const found = member(value, path);
    return `IFF(LEFT(TO_JSON(${found}), 1) IN ('{', '['), NULL, CAST(${found} AS VARCHAR))`;
  },
  eachElement: (value) => ({ join: flatten(value), item: "unnested.value" }),
  eachMatch: (value, pattern) => ({
    join: flatten(`TO_VARIANT(REGEXP_SUBSTR_ALL(${value}, ${quoteText(pattern)}))`),
    item: "CAST(unnested.value AS VARCHAR)",
  }),
};
