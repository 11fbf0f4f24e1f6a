import type { Column } from "../dialect.js";
import type { Sql, Statement } from "../fragment.js";
import { columnName, list, listLines, nullOf, sql, subquery, text, word } from "../fragment.js";
import { countWhere, md5, packed, present, textOf } from "../functions.js";
import { where } from "../relations.js";
import { Tables } from "../store/overlay.js";
import type { Keyed } from "../store/source-versions.js";
import { hasTurned, links } from "../store/source-versions.js";
import type { KeyedForm, SourceKeys } from "./form.js";
import { optionalText, RECORD_VERSION } from "./form.js";
import { keyCells } from "./keys.js";
import { cellAt, cellsOfVersions, isRecoverable } from "./stored-cells.js";
import { versionCounts } from "./tally.js";
import type { Feed } from "./window.js";
import { STAMP } from "./window.js";

// The rows of a keyed source: first as versions for the keyed merge, and then as the rows that are worth taking apart.

const own = (name: string): Sql => word(`_nexus_${name}`);
const SAID = ["record_key", "revision", "key_text", "is_deleted"];

/** A window's rows, each with what it says of its record and with its RECORD_VERSION. */
export function keyedRows(feed: Feed, keys: SourceKeys, rows: Sql): Sql {
  const cells = Object.entries(keyCells(feed, keys, feed.source)).map(([name, cell]) => sql`${cell} AS ${own(name)}`);
  const payload = [...keys.key, keys.keyed.byStamp ? undefined : keys.revision, ...keys.payload];
  const hashed = [
    text(`${feed.source} ${keys.shape}`),
    sql`CASE WHEN ${own("is_deleted")} THEN 'deleted' END`,
    ...payload.map((column) => (column ? textOf(column) : nullOf("text"))),
  ];
  return sql`
    SELECT k.*, ${md5(packed(hashed))} AS ${RECORD_VERSION}
    FROM (
      SELECT
        ${listLines([sql`w.*`, ...cells])}
      FROM ${rows} AS w
    ) AS k`;
}

export const offerVersions = (feed: Feed, { shape, deleted }: SourceKeys, rows: Sql): Sql => sql`
  SELECT
    ${list(SAID.map((name) => sql`${own(name)} AS ${word(name)}`))}, ${STAMP} AS stamp, ${RECORD_VERSION} AS payload_hash,
    ${text(feed.source)} AS source, ${text(shape)} AS shape,
    CASE WHEN ${own("is_deleted")} IS NULL THEN ${optionalText(deleted)} END AS flag_text
  FROM ${rows} AS keyed_rows`;

/** Which of the offered versions go on to be taken apart. */
type Taking = "news" | "linking" | "all";

/** A version that does not link now is stored too, since an undo may make it the current one. */
export function isTaken(keyed: Keyed, taking: Taking): Sql {
  const mayLink = keyed.keepsFormerLinks ? sql`TRUE` : sql`NOT is_deleted`;
  const wanted = {
    news: sql`change_made = 'new' OR (former_run_id IS NOT NULL AND ${links(keyed)})`,
    linking: sql`change_made = 'new' OR ${links(keyed)}`,
    all: sql`TRUE`,
  };
  return sql`record_key <> '' AND times_offered > 0 AND ${mayLink} AND (${wanted[taking]})`;
}

/** The keyed `rows` of some `versions`. Where only the current one links, it counts from when it became so. */
export const rowsOf = (feed: Feed, keyed: Keyed, rows: Sql, versions: Sql): Sql => sql`
  (
    SELECT
      ${keyed.keepsFormerLinks ? STAMP : sql`_nexus_since AS ${STAMP}`}, ${list(feed.columns.map(columnName))}, ${RECORD_VERSION}, _nexus_rejection
    FROM ${rows} AS keyed_rows
    JOIN (
      SELECT payload_hash AS _nexus_hash, stamp AS _nexus_since, rejection AS _nexus_rejection FROM ${versions} AS v
    ) AS chosen ON _nexus_hash = ${RECORD_VERSION}
  )`;

export function tallySource(keyed: Keyed, versions: Sql, taking: Taking, runId: number): Statement {
  const taken = isTaken(keyed, taking);
  return {
    name: "tally source versions",
    sql: sql`
      SELECT
        ${versionCounts(runId, sql`flag_text`)},
        ${countWhere(taken)} AS taken,
        ${countWhere(sql`${taken} AND NOT (${links(keyed)})`)} AS unlinking,
        ${countWhere(hasTurned(keyed))} AS turned
      FROM ${versions}`,
  };
}

/** The rivals' cells, as `findDifferences` takes them. Of one that the source no longer has, only some are known. */
export function rivalCells(form: KeyedForm, columns: readonly Column[], rows: Sql, rivals: Sql, tables: Tables): Sql {
  const offered = columns.map((column, place) => sql`${present(textOf(column))} AS ${cellAt(place)}`);
  const cells = (isKnown: (column: Column) => boolean): Sql =>
    list(
      columns.map(
        (column, place) =>
          sql`${isKnown(column) ? sql`COALESCE(TRIM(${cellAt(place)}), '')` : nullOf("text")} AS ${cellAt(place)}`,
      ),
    );
  return sql`
    SELECT v.record_key, v.revision, _nexus_key_text AS key_text, ${cells(() => true)}
    FROM (SELECT ${RECORD_VERSION}, _nexus_key_text, ${list(offered)} FROM ${rows} AS keyed_rows) AS k
    JOIN ${rivals} AS v ON v.payload_hash = ${RECORD_VERSION}
    UNION ALL
    SELECT record_key, revision, ${nullOf("text")}, ${cells((column) => isRecoverable(form, column))}
    FROM ${subquery(cellsOfVersions(form, columns, where(rivals, sql`times_offered = 0`), tables))} AS earlier`;
}
