import { type Sql, sql } from "../../fragment.js";
import { matches, remove, replace, swapped } from "../../functions.js";
import { eachMatch } from "../../json.js";

// RFC 5322 address lists. No two alternatives start alike, so POSIX and RE2 engines find the same matches.

const QUOTED = '"[^"]*"';
const COMMENT = "[(]([^()]|[(]([^()]|[(][^()]*[)])*[)])*[)]";
const PHRASE = `(${QUOTED}|${COMMENT}|[^,;:"(<])`;
/** Commas part mailboxes, and a colon and a semicolon enclose a group. A quote or bracket left open is passed over. */
const MAILBOX = `${PHRASE}*<[^<>]*>|${PHRASE}+`;

/** While a list is parsed, each escaped character hides as one of Unicode's private ones. */
const ESCAPED = ["\\", '"', "(", ")"].map((plain, index) => ({ plain, hidden: String.fromCharCode(0xe000 + index) }));

function hideEscapes(value: Sql): Sql {
  const hidden = ESCAPED.reduce((rest, escaped) => swapped(rest, `\\${escaped.plain}`, escaped.hidden), value);
  return swapped(hidden, "\\", "");
}

const showEscaped = (value: Sql): Sql =>
  ESCAPED.reduce((rest, { plain, hidden }) => swapped(rest, hidden, plain), value);

/** Outlook puts names and addresses in single quotes. */
const unquoted = (value: Sql): Sql => replace(sql`TRIM(${value})`, "^'(.*)'$", "\\1");

/**
 * Repeats `columns` of each row once for each mailbox in its `address_list`, and at least once.
 * Adds `address` and `display_name`.
 */
export function mailboxes(rows: Sql, columns: Sql): Sql {
  const unfolded = replace(sql`address_list`, "[ \t\r\n]+", " ");
  const prepared = sql`
    SELECT ${columns}, ${hideEscapes(unfolded)} AS prepared
    FROM (
      ${rows}
    ) AS lists`;
  const mailbox = sql`mailbox`;
  const name = replace(remove(mailbox, '<[^<>]*>$|"'), " +", " ");
  return sql`
    SELECT
      ${columns},
      ${showEscaped(unquoted(remove(mailbox, "^.*<([^<>]*:)?|>$")))} AS address,
      CASE WHEN ${matches(mailbox, ".*>")} THEN ${showEscaped(unquoted(name))} END AS display_name
    FROM (
      SELECT ${columns}, ${replace(sql`item`, `(${QUOTED})|${COMMENT}`, "\\1")} AS mailbox
      FROM (
        ${eachMatch(prepared, columns, sql`prepared`, MAILBOX)}
      ) AS with_comments
    ) AS mailboxes`;
}
