import { createHash } from "node:crypto";
import type { NamePart } from "../../sql/dialect.js";

export { quoteName } from "../quote.js";

/** The form with an E means the same whatever standard_conforming_strings says. */
export function quoteText(text: string): string {
  const quoted = `'${text.replaceAll("'", "''")}'`;
  return text.includes("\\") ? `E${quoted.replaceAll("\\", "\\\\")}` : quoted;
}

/** SQL as a literal that stays readable. Its quotes are a tag that it does not hold. */
export function quoteCode(code: string): string {
  let tag = "$nexus$";
  for (let number = 2; `${code}$`.includes(tag); number++) tag = `$nexus_${number}$`;
  return tag + code + tag;
}

export const storedName = ({ name, quoted }: NamePart): string =>
  quoted ? name : name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

const LONGEST_NAME = 63;

/** Postgres would cut a longer name without a word, and so take two for one. nexus's own names are ASCII. */
export const fittedName = (name: string): string =>
  name.length <= LONGEST_NAME
    ? name
    : `${name.slice(0, LONGEST_NAME - 9)}$${createHash("md5").update(name).digest("hex").slice(0, 8)}`;
