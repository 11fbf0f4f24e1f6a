import type { DateOrder } from "../dialect.js";
import type { Sql } from "../fragment.js";
import { cast, sql, text } from "../fragment.js";
import { fromText, lower, matches, remove, rewrite, textOfValue } from "../functions.js";
import type { ProfileType } from "../store/profile-rules.js";
import { NO, YES } from "./flags.js";
import { timeFromText } from "./times.js";

// The values of a profile are stored as text, in one form for each type.

const NUMBER = "[-+]?([0-9]{1,28}([.][0-9]*)?|[.][0-9]+)([eE][-+]?[0-9]{1,2})?";

export const timeAsText = (time: Sql): Sql =>
  rewrite(textOfValue(time, "datetime"), [
    ["[+]00$", ""],
    ["([.][0-9]*[1-9])0+$", "\\1"],
  ]);

/** Trimmed text in its type's form, or NULL where it does not fit. */
export function fitted(value: Sql, type: ProfileType, order?: DateOrder): Sql {
  const where = (pattern: string, then: Sql): Sql => sql`WHEN ${matches(lower(value), pattern)} THEN ${then}`;
  switch (type) {
    case "text":
      return value;
    case "integer":
      return sql`CASE ${where("[-+]?[0-9]+([.]0*)?", cast(fromText(remove(value, "^[+]|[.]0*$"), type), "text"))} END`;
    case "boolean":
      return sql`CASE ${where(YES, text("true"))} ${where(NO, text("false"))} END`;
    case "timestamp":
      return timeAsText(timeFromText(value, order));
    case "date": {
      // A birthday at midnight in Berlin is not on the day before.
      const local = rewrite(value, [["^([0-9]{4}-[0-9]{2}-[0-9]{2})[T ][0-9]{2}:.*$", "\\1"]]);
      return sql`SUBSTR(${timeAsText(timeFromText(local, order))}, 1, 10)`;
    }
    default:
      return sql`CASE ${where(NUMBER, value)} END`;
  }
}

/** A stored value in its own type. */
export function typed(value: Sql, type: ProfileType): Sql {
  if (type === "text") return value;
  if (type === "timestamp") return { render: (d) => d.tryTimestamp(value.render(d), "utc") };
  return fromText(value, type === "number" ? "float" : type);
}
