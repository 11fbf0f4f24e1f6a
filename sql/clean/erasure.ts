import type { Sql, Statement } from "../fragment.js";
import { anyOf, sql, subquery, text, unionAll, word, words } from "../fragment.js";
import { countWhere, FOREVER, lower, matches, md5, trim } from "../functions.js";
import { columnsWith } from "../relations.js";
import type { Cleaning, SettingsByType, TypeSettings } from "../settings.js";
import { settingsOf } from "../settings.js";
import { bySlot, crossSlots } from "../slots.js";
import { selectFrom } from "../store/change.js";
import { DECISIONS } from "../store/tables.js";
import { addressesIn, BARE_VALUE, plainAddress } from "./addresses.js";
import { cleanedRaw, isCleanedAs, withTidied } from "./normalize.js";
import { isTemporal } from "./spellings.js";
import { nationalForms } from "./v1-phone.js";
import { UUID } from "./v2.js";

// How a forget finds its values, from salted hashes alone. The same tests judge stored rows when `forget` runs, and
// every row on its way in from then on.

/** How some decisions saw the identifiers of one type. Looking through it, they hold whatever the config has become. */
interface Lens {
  /** In lower case. */
  readonly type: string;
  readonly hashedType: string;
  readonly cleaning: Cleaning;
}

export interface Erasure {
  readonly salt: string;
  /** Rows of DECISIONS. */
  readonly decided: Sql;
  readonly lenses: readonly Lens[];
  /** Whether any forget is of format 1, which hashed whole cells. */
  readonly hasFormat1: boolean;
  readonly types: SettingsByType;
}

export const identifierHash = (salt: string, type: Sql, value: Sql): Sql =>
  md5(sql`${text(salt)} || ${type} || ':' || ${value}`);
export const textHash = (salt: string, cell: Sql): Sql => md5(sql`${text(`${salt} `)} || ${lower(trim(cell))}`);
/** Of an event id, an edge id, a fact's key or a record's version, which mean something only in their `source`. */
export const keyHash = (
  salt: string,
  what: "event_id" | "edge_id" | "record_key" | "payload_hash",
  source = sql`source`,
): Sql => md5(sql`${text(`${salt}#${what} `)} || ${source} || ' ' || ${word(what)}`);

export const STAND_IN = "erased_";
/** What takes the place of an id that held a forgotten value. It still has to tell rows apart. */
export const standIn = (salt: string, id: Sql): Sql => sql`${text(STAND_IN)} || ${md5(sql`${text(salt)} || ${id}`)}`;

export const listLenses = (decisions: Sql): Statement => ({
  name: "list what is forgotten",
  sql: sql`
    SELECT
      ${lower(sql`identifier_type`)} AS lens_type, COALESCE(hashed_type, identifier_type) AS lens_hashed_type, cleaning,
      ${countWhere(sql`reach IS NULL`)} AS of_format_1
    FROM ${decisions} AS decided
    WHERE kind IN ('forget', 'owner')
    GROUP BY lens_type, lens_hashed_type, cleaning
    ORDER BY lens_type, lens_hashed_type, cleaning`,
});

/** What a decision says of whatever has its hash. */
export const CLAIM = ["request_id", "target_id", "reach", "kept_until", "is_forgotten"];

/** Adds CLAIM to `keep` of those `rows` whose `salted_hash` a decision has. */
export const claimsByHash = ({ decided }: Erasure, rows: Sql, keep: readonly string[]): Sql => sql`
  SELECT DISTINCT ${words([...keep, ...CLAIM])}
  FROM ${subquery(rows)} AS hashed
  JOIN (
    SELECT
      salted_hash AS decided_hash, request_id, target_id, reach, COALESCE(kept_out_until, ${FOREVER}) AS kept_until,
      kind NOT IN ('owner', 'own_fact', 'own_record') AS is_forgotten
    FROM ${decided} AS decided
  ) AS claims ON decided_hash = hashed.salted_hash`;

/** With `--allow-return` a claim holds only for what occurred before it. */
export const inForce = sql`moment <= kept_until`;

const throughLens = ({ cleaning }: Lens): Sql => cleanedRaw(cleaning);

/** Each row once per form that each lens gives its `raw_value`, with `lens_type`, `hashed_type` and `lens_value`. */
export function underLenses(
  { lenses }: Erasure,
  rows: Sql,
  formsOf = (lens: Lens): Sql[] => [throughLens(lens)],
  filter = sql`TRUE`,
): Sql {
  const forms = lenses.flatMap((lens) => formsOf(lens).map((value) => ({ lens, value })));
  return sql`
    (
      SELECT r.*, lens_type, hashed_type, ${bySlot(forms.map(({ value }) => value))} AS lens_value
      FROM ${withTidied(rows)} AS r
      ${crossSlots(forms.map(({ lens }) => sql`${text(lens.type)} AS lens_type, ${text(lens.hashedType)} AS hashed_type`))}
      WHERE ${filter}
    )`;
}

export const lensHash = ({ salt }: Erasure): Sql => identifierHash(salt, sql`hashed_type`, sql`lens_value`);

/** The usual other spellings of a value, which an earlier cleaning kept apart. A forget may have named one that is gone. */
function formerForms(value: Sql, { normalize, countryCode }: TypeSettings, former: Cleaning): Sql[] {
  if (countryCode) return nationalForms(value, countryCode);
  if (normalize !== "id" || former.normalize === "id") return [];
  return [
    sql`CASE WHEN ${matches(value, UUID)} THEN UPPER(${value}) ELSE ${value} || '.0' END`,
    sql`'"' || ${value} || '"'`,
  ];
}

/** The claims on rows that have an `identifier_type`, an `identifier_value` and a `raw_value`. */
export function claimsOn(erasure: Erasure, rows: Sql, keep: readonly string[]): Sql {
  const value = sql`identifier_value`;
  const formsOf = (lens: Lens): Sql[] => {
    const settings = settingsOf(erasure.types, lens.type);
    if (isCleanedAs(settings, lens.cleaning)) return [value];
    return [value, throughLens(lens), ...formerForms(value, settings, lens.cleaning)];
  };
  const seen = underLenses(erasure, rows, formsOf, sql`${lower(sql`identifier_type`)} = lens_type`);
  const addresses = subquery(addressesIn(rows, keep, value, BARE_VALUE));
  const hashes = unionAll([
    sql`SELECT ${words(keep)}, ${lensHash(erasure)} AS salted_hash FROM ${seen} AS seen`,
    sql`SELECT ${words(keep)}, ${addressHash(erasure)} FROM ${addresses} AS addresses`,
  ]);
  return claimsByHash(erasure, hashes, keep);
}

/** Of an address as `addressesIn` gives it. */
export const addressHash = ({ salt }: Pick<Erasure, "salt">, written = sql`written`): Sql =>
  textHash(salt, plainAddress(written));

export const SPELT = ["identifier_type", "identifier_value", "raw_value"];

/** The claims on rows of SPELLINGS. */
export function claimsOnSpellings(erasure: Erasure, spellings: Sql): Sql {
  const keep = ["spelling_id", ...SPELT];
  const spelt = columnsWith(keep, { raw_value: sql`COALESCE(raw_value, identifier_value)` });
  return claimsOn(erasure, sql`(SELECT ${spelt} FROM ${spellings} AS all_spellings)`, keep);
}

const PASSED_AROUND =
  ".*(cookie|device|anon|session|visitor|browser|pseudo|client_id|domain_userid|network_userid|idfa|gaid|ip_address).*|ip";

/** Whether identifiers of this type pass from hand to hand, and so do not say whose a row is. */
export const isWeakType = (type: string, types: SettingsByType): boolean =>
  new RegExp(`^(${PASSED_AROUND})$`).test(type.toLowerCase()) || settingsOf(types, type).temporal;

/** The same, of the current row's type. */
export const isWeak = (types: SettingsByType): Sql =>
  anyOf([matches(lower(sql`identifier_type`), PASSED_AROUND), isTemporal(types)]);

/** With further rows of DECISIONS. */
export const withDecided = (erasure: Erasure, decisions: Sql): Erasure => ({
  ...erasure,
  decided: subquery(unionAll([erasure.decided, decisions].map((rows) => selectFrom(DECISIONS, rows)))),
});
