import { cleanSpellings } from "../clean/spellings.js";
import type { Column } from "../dialect.js";
import type { Sql } from "../fragment.js";
import { allOf, anyOf, columnName, lines, list, nullOf, sameColumns, sql, subquery, text, word } from "../fragment.js";
import type { KeyShape, WideForm } from "../read/form.js";
import { isOfHash } from "../read/hashes.js";
import { recordKey } from "../read/keys.js";
import { RAW_COLUMNS } from "../read/rows.js";
import { rowHashOf, rowHashOfSource } from "../read/wide.js";
import type { Feed } from "../read/window.js";
import { STAMP, sourceRows } from "../read/window.js";
import { columnsWith, isIn, where } from "../relations.js";
import type { SettingsByType } from "../settings.js";
import { Tables } from "../store/overlay.js";
import { bareRows } from "../store/rows.js";
import type { Keyed } from "../store/source-versions.js";
import { heldVersionsOf, links, ofSources } from "../store/source-versions.js";
import { IDENTIFIER, RECORDS, SPELLINGS } from "../store/tables.js";
import { SOURCE_VERSIONS } from "../store/version-tables.js";
import { isServed, isVisible } from "../store/versions.js";

// What a full refresh takes over from the epoch before, with `--keep-history`.

/** How much of one source's history still has a meaning under today's config. */
export interface Inheritance {
  readonly source: string;
  /** Only for a wide source: each former `entity_type` and `identifier_type` that stays, with its type now. */
  readonly types: readonly (readonly [entity: string, was: string, is: string])[] | undefined;
  /** Only where its records keep their key and revision. */
  readonly keyed: { readonly was: Keyed; readonly is: Keyed } | undefined;
  /** A test for the events, traits and relationships that stay. */
  readonly keepsRecord: Sql;
  /** A table of the `row_hash`es of the rows that the source still has, where they now get other ones. */
  readonly rehashed: Sql | undefined;
}

export const rehashedRows = (feed: Feed, former: WideForm): Sql =>
  sql`SELECT DISTINCT ${rowHashOfSource(feed, former)} AS row_hash ${sourceRows(feed)}`;

const isReadAgain = ({ rehashed }: Inheritance): Sql =>
  rehashed ? sql`COALESCE(${rowHashOf(sql`edge_id`)} IN (SELECT row_hash FROM ${rehashed} AS h), FALSE)` : sql`FALSE`;

/** Which keyed versions still link: those of a store that has taken over the history, or of one that has not. */
type Linking = (keyed: Keyed) => Sql;

export const linkingIn =
  (tables: Tables): Linking =>
  (keyed) =>
    where(heldVersionsOf(keyed, tables), links(keyed));

export const linkingBeside =
  (before: Tables, after: Tables): Linking =>
  (keyed) =>
    where(
      heldVersionsOf(keyed, before),
      keyed.keepsFormerLinks ? sql`TRUE` : sql`NOT ${isIn("record_key", heldVersionsOf(keyed, after))}`,
    );

/** The stored rows that count, as the raw rows that they came from. */
export function inheritedRows(inheritance: Inheritance, before: Tables, linking: Linking): Sql {
  const { source, types, keyed } = inheritance;
  const renamed = types?.map(
    ([entity, was, is]) => sql`WHEN entity_type = ${text(entity)} AND identifier_type = ${text(was)} THEN ${text(is)}`,
  );
  const type = renamed ? sql`CASE ${lines([...renamed, sql`WHEN FALSE THEN ''`])} END` : sql`identifier_type`;
  const cells = {
    identifier_type: type,
    raw_value: sql`COALESCE(raw_value, identifier_value)`,
    stamp: sql`_ingested_at`,
    record_version: keyed ? sql`record_version` : nullOf("text"),
  };
  const isLinking = keyed ? sql`record_version IN (SELECT payload_hash FROM ${linking(keyed.is)} AS v)` : sql`TRUE`;
  return sql`
    SELECT ${columnsWith(RAW_COLUMNS, cells)}
    FROM ${bareRows(before, sql`${ofSources([source])} AND NOT ${isOfHash}`)} AS r
    JOIN ${before.read(SPELLINGS)} AS s ON s.spelling_id = r.spelling_id
    WHERE ${type} IS NOT NULL AND ${isLinking} AND NOT ${isReadAgain(inheritance)}`;
}

/** Those whose rows are gone would be empty if they were ever served again. */
const keptVersions = ({ was }: NonNullable<Inheritance["keyed"]>, before: Tables): Sql =>
  before.read(SOURCE_VERSIONS, sql`${ofSources([was.source])} AND (${isServed} OR ${links(was)})`);

export const inheritedVersions = (inheritances: readonly Inheritance[], before: Tables): Sql[] =>
  inheritances.flatMap(({ keyed }) => (keyed ? sql`SELECT * FROM ${keptVersions(keyed, before)} AS v` : []));

export const inheritedRecords = (inheritances: readonly Inheritance[], before: Tables): Sql[] =>
  inheritances.map((inheritance) => {
    const { source, keyed, keepsRecord } = inheritance;
    const isOfKeptVersion = keyed
      ? sql`(edge_id IS NULL OR record_key IN (SELECT payload_hash FROM ${keptVersions(keyed, before)} AS v))`
      : sql`TRUE`;
    const kept = allOf([sql`kind <> 'rejected'`, keepsRecord, isOfKeptVersion, sql`NOT ${isReadAgain(inheritance)}`]);
    return sql`SELECT * FROM ${before.read(RECORDS, ofSources([source]))} AS x WHERE ${kept}`;
  });

/** Of a wide source's record, that the config still names its trait or relationship. */
export function isStillNamed(traits: readonly string[], relationships: readonly string[]): Sql {
  const among = (kind: string, names: readonly string[]): Sql =>
    sql`(kind <> ${text(kind)} OR ${anyOf(names.map((name) => sql`name = ${text(name)}`))})`;
  return sql`(edge_id IS NULL OR (${among("trait", traits)} AND ${among("relationship", relationships)}))`;
}

/** A fact's window, with the rows that were served and whose key it no longer has. `stored` has each column's name in the store. */
export function withInheritedFacts(
  feed: Feed,
  shape: KeyShape,
  rows: Sql,
  store: Sql,
  stored: (column: Column) => string | undefined,
): Sql {
  const cells = feed.columns.map((column) => {
    const physical = stored(column);
    return sql`${physical ? word(physical) : nullOf({ native: column.type })} AS ${columnName(column)}`;
  });
  const columns = list([STAMP, ...feed.columns.map(columnName)]);
  // A forget may have erased a stored key, which is why its hash is compared too.
  return sql`
    WITH offered_keys AS (SELECT ${recordKey(shape.key)} AS record_key FROM ${rows} AS offered_rows)
    SELECT ${columns} FROM ${rows} AS offered_rows
    UNION ALL
    SELECT ${columns}
    FROM (
      SELECT stamp AS ${STAMP}, ${list(cells)} FROM ${store} AS stored_rows WHERE ${isVisible} AND NOT ${isIn("record_key", sql`offered_keys`)}
    ) AS served
    WHERE ${recordKey(shape.key)} NOT IN (SELECT record_key FROM offered_keys)`;
}

/** The identifiers of some raw rows that `tables` has no spelling of. */
export const onlyInHistory = (rawRows: Sql, types: SettingsByType, tables: Tables): Sql => sql`
  (
    SELECT DISTINCT ${list(IDENTIFIER.map((name) => sql`h.${word(name)}`))}
    FROM ${subquery(cleanSpellings(rawRows, types))} AS h
    LEFT JOIN ${tables.read(SPELLINGS)} AS s ON ${sameColumns("s", "h", ["identifier_key", ...IDENTIFIER])}
    WHERE h.problem IS NULL AND s.spelling_id IS NULL
  )`;
