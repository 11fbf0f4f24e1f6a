import type { Sql } from "../fragment.js";
import { allOf, list, nothing, nullOf, sql, text, word } from "../fragment.js";
import { key } from "../functions.js";
import { where } from "../relations.js";
import { Tables } from "./overlay.js";
import { everyBareRow } from "./rows.js";
import { RECORDS } from "./tables.js";
import { SOURCE_VERSIONS } from "./version-tables.js";
import type { Store } from "./versions.js";
import { isVisible } from "./versions.js";

// The versions of keyed sources. Only hashes are stored, so a forget has nothing to find here.

/** For messages. They are carried through the merge, and not stored. */
const UNSTORED = ["key_text", "flag_text"];

/** How one source's versions are ranked, and which of them link. */
export interface Keyed {
  readonly source: string;
  readonly byStamp: boolean;
  readonly hasDeletions: boolean;
  readonly keepsFormerLinks: boolean;
}

export const versionStore = ({ byStamp, hasDeletions }: Keyed): Store => ({
  table: SOURCE_VERSIONS,
  carried: ["source", "is_deleted", "shape", ...UNSTORED],
  payload: [],
  earlierWidths: [],
  fillable: [],
  revisedBy: byStamp ? "stamp" : "column",
  restartsOnReturn: true,
  hasDeletions,
});

export const ofSources = (sources: readonly string[]): Sql =>
  sources.length > 0 ? sql`source IN (${list(sources.map(text))})` : sql`FALSE`;

export function heldVersionsOf({ source }: Keyed, tables: Tables, filter = sql`TRUE`): Sql {
  const blanks = list(UNSTORED.map((name) => sql`${nullOf("text")} AS ${word(name)}`));
  return sql`(SELECT v.*, ${blanks} FROM ${tables.read(SOURCE_VERSIONS, allOf([ofSources([source]), filter]))} AS v)`;
}

/** Of a version, whether its rows link. */
export const links = ({ keepsFormerLinks }: Keyed): Sql =>
  keepsFormerLinks ? sql`rejection IS NULL` : sql`(${isVisible})`;

/** Of a ranked version that was stored: its rows start or stop linking, or link as of another time. */
export function hasTurned(keyed: Keyed): Sql {
  const linked = keyed.keepsFormerLinks
    ? sql`NOT was_rejected`
    : sql`was_latest AND NOT was_rejected AND NOT is_deleted`;
  const restarts = keyed.keepsFormerLinks ? nothing : sql` OR (${links(keyed)} AND stamp <> former_stamp)`;
  return sql`(replaces IS NOT NULL AND ((${links(keyed)}) <> (${linked})${restarts}))`;
}

/** The stored rows of some versions, the withdrawn ones too. */
export const rowsOfVersions = (tables: Tables, versions: Sql, filter = sql`TRUE`): Sql =>
  where(
    everyBareRow(tables, sql`${filter} AND version_key IN (SELECT ${key(sql`payload_hash`)} FROM ${versions} AS v)`),
    sql`CASE WHEN record_version IN (SELECT payload_hash FROM ${versions} AS v) THEN TRUE ELSE FALSE END`,
  );

/** Their records, which have the version for a key. */
export const recordsOfVersions = (tables: Tables, versions: Sql): Sql =>
  where(
    tables.read(RECORDS, sql`probe_key IN (SELECT ${key(sql`payload_hash`)} FROM ${versions} AS v)`),
    sql`record_key IN (SELECT payload_hash FROM ${versions} AS v)`,
  );
