import type { Sql } from "../../../sql/fragment.js";
import type { Cause } from "../../../sql/read/invalid.js";
import { tallyInvalid } from "../../../sql/read/invalid.js";
import { givesIdentifiers, rawRows } from "../../../sql/read/rows.js";
import type { TypeSettings } from "../../../sql/settings.js";
import { settingsOf } from "../../../sql/settings.js";
import { feedTitle } from "../../config/model.js";
import { counted } from "../phrases.js";
import { Session } from "../session.js";
import type { BoundSource } from "./bind.js";
import type { Delivery } from "./window.js";

const MOST_WARNINGS = 10;

function adviceOn(cause: Cause, type: string, { normalize, countryCode, hasRowCountry }: TypeSettings): string {
  const rule = `identifiers.${type}`;
  if (cause === "no_value")
    return `masked, or a word for no value. If a policy masks the column, read it as a role that may see it. If they are real, set ${rule}.placeholders: false`;
  if (cause === "rounded")
    return `a number that a spreadsheet has rounded, such as 1.23457E+15. Export the column as text. If they are real, set ${rule}.normalize: trim`;
  if (cause === "several") return "several values in one cell. Give the column a separator: to read each";
  if (normalize === "domain")
    return cause === "public"
      ? `a public mail provider, which is no company. ${rule}.public_domains replaces that list`
      : `not a host name. To keep them as written, set ${rule}.normalize: lower`;
  if (normalize !== "phone") return `not one address. To keep them as written, set ${rule}.normalize: lower`;
  if (hasRowCountry)
    return "not a possible number in its row's country. country_column takes ISO codes such as GB, and English names";
  return `not a possible number${countryCode ? ` under +${countryCode}` : ""}. ${rule}.country, or country_column on the column, says how to read national ones`;
}

/** It shows no value, since a cell that cannot be read may hold one that was forgotten. */
export async function warnOfInvalid(session: Session, { feed, rows }: Delivery<BoundSource>, spellings: Sql) {
  const { identifiers } = session.config;
  if (!givesIdentifiers(feed.form)) return;
  const raw = rawRows(feed, feed.form, rows, identifiers);
  for (const row of await session.query(tallyInvalid(raw, spellings, MOST_WARNINGS))) {
    const type = row.text("identifier_type");
    const advice = adviceOn(row.text("cause") as Cause, type, settingsOf(identifiers, type));
    session.warn(
      `${feedTitle(feed)}: dropped ${counted(row.count("dropped"), "invalid value")} of ${row.text("column_name")}: ${advice}.`,
    );
  }
}
