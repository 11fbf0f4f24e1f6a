import { type Rewrite, WHITESPACE } from "../dialect.js";
import { anyOf, list, type Sql, sql, text } from "../fragment.js";
import { compose, lower, matches, remove, rewrite } from "../functions.js";
import type { Cleaning, TypeSettings } from "../settings.js";
import { ROUNDED, TO_WHOLE_NUMBER, WRAPPED } from "./numbers.js";
import { salesforceId } from "./salesforce.js";
import { cleanedPhone } from "./v2-phone.js";

// Cleaning, version 2. What it gives must never change. Most steps are rewrites, which name their input only once.

/** All but the control characters and those that take no room. It is a complement, since no statement may hold a NUL. */
const UNSEEN =
  "[^\t\n\r -~\u00a0-\u00ac\u00ae-\u034e\u0350-\u061b\u061d-\u115e\u1161-\u180d\u180f-\u200a\u2010-\u2029\u202f-\u205f" +
  "\u2070-\u3163\u3165-\ufdff\ufe10-\ufefe\uff00-\uff9f\uffa1-\u{dffff}\u{e0080}-\u{10fffd}]";
const TRIMMING: Rewrite = [`^[${WHITESPACE}]+|[${WHITESPACE}]+$`, ""];

export const TO_BARE: readonly Rewrite[] = [
  [UNSEEN, ""],
  TRIMMING,
  ['^["“”]+([^"“”]*)["“”]+$', "\\1"],
  ["^%22(.*)%22$", "\\1"],
  TRIMMING,
];

/** A value without what cannot be seen, and without quotes around the whole. */
export const bare = (raw: Sql): Sql =>
  sql`CASE WHEN ${matches(raw, "[!#$&-~]([ -~]*[!-~])?")} THEN ${raw} ELSE ${rewrite(raw, TO_BARE)} END`;

export const TO_ADDRESS: readonly Rewrite[] = [
  ['^("[^"]*"|[^<>@]*|[^<>,; ]*) *< *([^<> ]*) *>[.,;]?$', "\\2"],
  ["^mailto: *([^?]*)([?].*)?$", "\\1"],
  ["^([^ ]*) +[(][^@]*[)]$", "\\1"],
  ["^'([^']*)'$", "\\1"],
  ["[.,;]+$", ""],
];

const LABEL = "[-_a-z0-9\u00a1-\u1fff\u2070-\u2fff\u3003-\u{10fffd}]+";
const ADDRESS = `[^${WHITESPACE}@<>,;:"()]+@${LABEL}([.]${LABEL})+`;
const PLAIN_ADDRESS = "[-+_.a-z0-9]+@[-.a-z0-9]*[a-z]";

export const GMAIL = "[^@ ]*@(gmail|googlemail)[.]com";
export const NOT_OF_MAILBOX = "[+@].*|[.]";

function address(value: Sql, aliases: boolean): Sql {
  const plain = compose(rewrite(lower(value), TO_ADDRESS));
  const mailbox = (written: Sql): Sql =>
    aliases
      ? sql`CASE WHEN ${matches(written, GMAIL)} THEN ${remove(written, NOT_OF_MAILBOX)} || '@gmail.com' ELSE ${written} END`
      : written;
  return sql`CASE WHEN ${matches(value, PLAIN_ADDRESS)} THEN ${mailbox(value)} ELSE ${mailbox(plain)} END`;
}

export const TO_HOST: readonly Rewrite[] = [
  ["^([a-z][-+.a-z0-9]*:)?//([^/?#@]*@)?|^@", ""],
  ["[/?#].*$", ""],
  ["[.]?(:[0-9]*)?$", ""],
  ["^(www[.])+([^.]+[.])", "\\2"],
];
/** The last label has a letter, or it would be an IP address. */
export const HOST = `(${LABEL}[.])+[a-z\u00a1-\u{10fffd}](${LABEL})?`;

export const UUID = "[{]?[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}[}]?";

const id = (value: Sql): Sql => sql`
  CASE
    WHEN ${matches(value, "[-_a-z0-9]*")} THEN ${value}
    WHEN ${matches(value, UUID)} THEN ${lower(remove(value, "[{}]"))}
    WHEN ${matches(value, WRAPPED)} THEN ${rewrite(value, TO_WHOLE_NUMBER)}
    ELSE ${compose(value)}
  END`;

/** `value` is `bare`. It is repeated, so it is best a column. */
export function cleanedByV2(value: Sql, cleaning: Cleaning): Sql {
  switch (cleaning.normalize) {
    case "email":
      return address(value, cleaning.aliases ?? false);
    case "domain":
      return compose(rewrite(lower(value), TO_HOST));
    case "phone":
      return cleanedPhone(value, cleaning.countryCode, cleaning.hasRowCountry ?? false);
    case "id":
      return id(value);
    case "salesforce_id":
      return salesforceId(value);
    default:
      return compose(cleaning.normalize === "lower" ? lower(value) : value);
  }
}

/** Whether a cleaned value is not what its rule is for. */
export function isMisshapen(value: Sql, { normalize, publicDomains }: TypeSettings): Sql {
  const lacks = (shape: string): Sql => sql`NOT ${matches(value, shape)}`;
  if (normalize === "email") return lacks(ADDRESS);
  if (normalize === "phone") return lacks("[0-9]+");
  if (normalize === "id") return sql`(${value} < ':' AND ${matches(value, ROUNDED)})`;
  if (normalize !== "domain") return sql`FALSE`;
  return anyOf([
    lacks(HOST),
    ...(publicDomains.length > 0 ? [sql`${value} IN (${list(publicDomains.map(text))})`] : []),
  ]);
}
