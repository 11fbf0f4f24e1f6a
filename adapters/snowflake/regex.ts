import type { Rewrite } from "../../sql/dialect.js";
import { quoteText } from "./quote.js";

/** Snowflake anchors the pattern at both ends. The brackets make that hold for each alternative. */
export const matches = (value: string, pattern: string): string =>
  `REGEXP_LIKE(${value}, ${quoteText(`(${pattern})`)})`;

export const rewrite = (value: string, ...rewrites: readonly Rewrite[]): string =>
  rewrites.reduce((text, [from, to]) => `REGEXP_REPLACE(${text}, ${quoteText(from)}, ${quoteText(to)})`, value);
