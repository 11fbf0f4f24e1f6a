import { lines, type Sql, sql, text } from "../fragment.js";
import { matches, remove, replace } from "../functions.js";

interface DiallingPlan {
  /** Dialled before a country code. */
  readonly exit: string;
  /** Dialled before a national number, and dropped after the country code. */
  readonly trunk: string;
  /** A number with fewer digits than this is national, even if it starts like the country code. */
  readonly shortestComplete: number;
}

const USUAL: DiallingPlan = { exit: "00", trunk: "0", shortestComplete: 11 };

const UNUSUAL: Readonly<Record<string, Partial<DiallingPlan>>> = {
  "1": { exit: "011" },
  "7": { exit: "810", trunk: "8" },
  "36": { trunk: "06" },
  "39": { trunk: "" },
  "45": { shortestComplete: 10 },
  "47": { shortestComplete: 10 },
  "55": { shortestComplete: 12 },
  "61": { exit: "0011" },
  "65": { shortestComplete: 10 },
  "81": { exit: "010" },
};

/** What to strip from the front of a number's digits, and whether the country code then goes there. The first match wins. */
function prefixRules(countryCode: string): { pattern: string; strip: string; complete: boolean }[] {
  const { exit, trunk, shortestComplete } = { ...USUAL, ...UNUSUAL[countryCode] };
  return [
    { pattern: `(${exit}|00)[0-9]{9,}`, strip: `^(${exit}|00)`, complete: true },
    { pattern: `${countryCode}[0-9]{${shortestComplete - countryCode.length},}`, strip: "", complete: true },
    ...(trunk ? [{ pattern: `${trunk}[0-9]{${trunk === "8" ? 10 : 1},}`, strip: `^${trunk}`, complete: false }] : []),
    { pattern: "[0-9]+", strip: "", complete: false },
  ];
}

const INTERNATIONAL = "[^0-9]*[+].*";
/** Also drops the optional trunk digit of +44 (0)20. */
const NOT_DIGITS = "[(]0[)]|[^0-9]";

/** Zeros, a country code alone or before zeros, and a number whose digits a spreadsheet has thrown away. */
export const NO_PHONE =
  "[^1-9]*|[+] *[0-9]{1,3}[^0-9]*|[+] *[0-9]{1,3}[^0-9]+0[^1-9]*|[+]1[^1-9]*|[0-9][.,][0-9]+[eE][+]?[0-9]+";

/** A number that has passed through a float ends in `.0`, which is no digit of it. */
export const phoneDigits = (written: Sql, dropped: string): Sql => remove(written, `[.]0$|${dropped}`);

/** The digits of a number, with the country code in front where it was written the national way. */
export function completePhone(written: Sql, countryCode: string): Sql {
  const digits = phoneDigits(written, NOT_DIGITS);
  const branches = prefixRules(countryCode).map(({ pattern, strip, complete }) => {
    const rest = strip ? remove(digits, strip) : digits;
    return sql`WHEN ${matches(digits, pattern)} THEN ${complete ? rest : sql`${text(countryCode)} || ${rest}`}`;
  });
  return sql`
    CASE
      WHEN ${matches(written, INTERNATIONAL)} THEN ${digits}
      ${lines(branches)}
      ELSE ''
    END`;
}

/** The digits of a complete number, as it may have been written before there was a country code to complete it with. */
export function nationalForms(complete: Sql, countryCode: string): Sql[] {
  const { trunk, exit } = { ...USUAL, ...UNUSUAL[countryCode] };
  const national = [...new Set(["", trunk])].map((prefix) => replace(complete, `^${countryCode}`, prefix));
  return [...national, sql`${text(exit)} || ${complete}`];
}

/** The spellings that a blocked number stands for. A wildcard hides the length, so it may be complete or national. */
export function phonePatterns(written: string, countryCode: string | undefined): string[] {
  if (!countryCode) return [written.replace(/[^0-9*]/g, "")];
  const digits = written.replace(/\(0\)|[^0-9*]/g, "");
  if (new RegExp(`^${INTERNATIONAL}$`).test(written)) return [digits];
  const rule = prefixRules(countryCode).find(({ pattern }) =>
    new RegExp(`^${pattern}$`).test(digits.replaceAll("*", "")),
  );
  const rest = rule?.strip ? digits.replace(new RegExp(rule.strip), "") : digits;
  const completed = rule?.complete ? rest : countryCode + rest;
  return digits.includes("*") ? [completed, digits] : [completed];
}
