import type { NamePart } from "../../sql/dialect.js";
import { quoteName } from "../quote.js";

export { quoteName };

const PLAIN_NAME = /^[A-Za-z_][A-Za-z0-9_$]*$/;
const ESCAPES: Readonly<Record<string, string>> = { "'": "''", "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Characters that would be invisible in `--show-sql` are escaped too. */
export function quoteText(text: string): string {
  const escaped = text.replace(
    /['\\\u200b\ufeff]|(?! )[\p{Cc}\p{Z}]/gu,
    (character) => ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return `'${escaped}'`;
}

/** The name as Snowflake stores it. One such as `web-events` can only have been created in quotes, so it stays. */
export const storedName = ({ name, quoted }: NamePart): string =>
  quoted || !PLAIN_NAME.test(name) ? name : name.toUpperCase();

/** The stored name of a setting such as `analytics` or `"My Data"`. */
export function settingName(written: string): string {
  const inner = /^"(.+)"$/s.exec(written)?.[1];
  return storedName({ name: inner?.replaceAll('""', '"') ?? written, quoted: inner !== undefined });
}

/** A stored name as a person would write it in SQL. */
export const writtenName = (name: string): string =>
  PLAIN_NAME.test(name) && name === name.toUpperCase() ? name : quoteName(name);
