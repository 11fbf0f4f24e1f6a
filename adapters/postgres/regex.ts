import type { Dialect } from "../../sql/dialect.js";
import { once } from "./casts.js";
import { quoteText } from "./quote.js";

/** An escape, a bracket expression, a count, or any other character. */
const TOKEN = /\\.|\[\^?\]?(?:\\.|[^\]])*\]|\{[\d,]+\}|./gsu;

const tokensOf = (written: string): string[] => written.match(TOKEN) ?? [];

/** A pattern as a literal. Only on Postgres would a dot match a line break. */
export const pattern = (written: string): string =>
  quoteText(
    tokensOf(written)
      .map((token) => (token === "." ? "[^\\n]" : token))
      .join(""),
  );

/** The tokens outside all groups, with an empty one for each that may be absent. None where there are alternatives. */
function certainTokens(written: string): string[] {
  const certain: string[] = [];
  let depth = 0;
  for (const token of tokensOf(written)) {
    if (token === "(") depth += 1;
    if (depth === 0 && token === "|") return [];
    if (depth === 0) certain.splice(/^[*?{]/.test(token) ? -1 : certain.length, 1, /^[*?{+]/.test(token) ? "" : token);
    if (token === ")" && --depth === 0) certain.push("");
  }
  return certain;
}

const isLiteral = (token: string): boolean => /^[^\\[.^$]$/u.test(token);

/** Tests with no pattern that all matching text passes: how it starts, and which of a few characters it holds. */
export function cheapTests(written: string): ((value: string) => string)[] {
  const [first, ...rest] = certainTokens(written);
  const start =
    first === "^"
      ? rest
          .slice(
            0,
            [...rest, ""].findIndex((token) => !isLiteral(token)),
          )
          .join("")
      : "";
  if (start) return [(value) => `starts_with(${value}, ${quoteText(start)})`];
  const held = [first ?? "", ...rest].flatMap((token) =>
    isLiteral(token) ? token : (/^\[([^-^\\]{1,2})\]$/u.exec(token)?.[1] ?? []),
  );
  return [...new Set(held)].map((any) => (value) => `translate(${value}, ${quoteText(any)}, '') <> ${value}`);
}

/**
 * Postgres keeps 32 compiled patterns. A row that meets more compiles them all again, which for a phone number takes a
 * thousand times as long as matching. So a row meets only those that it could match.
 */
export const rewrite: Dialect["rewrite"] = (value, ...rewrites) =>
  rewrites.reduce((before, [from, to]) => {
    const replaced = (text: string) => `regexp_replace(${text}, ${pattern(from)}, ${quoteText(to)}, 'g')`;
    const tests = rewrites.length > 1 ? cheapTests(from) : [];
    if (tests.length === 0) return replaced(before);
    return once(
      before,
      (text) => `CASE WHEN ${tests.map((test) => test(text)).join(" AND ")} THEN ${replaced(text)} ELSE ${text} END`,
    );
  }, value);
