import { COUNTRY_SUFFIX } from "../clean/v2-phone.js";
import type { Column } from "../dialect.js";
import type { Sql } from "../fragment.js";
import { list, sql, text, word } from "../fragment.js";
import { joined, remove } from "../functions.js";
import type { Party } from "../settings.js";
import { Tables } from "../store/overlay.js";
import { recordsOfVersions, rowsOfVersions } from "../store/source-versions.js";
import { SPELLINGS } from "../store/tables.js";
import type { LongForm, WideForm } from "./form.js";

// What the stored versions of a keyed source had in its columns, read back from their rows and records.

export const cellAt = (place: number): Sql => word(`cell_${place}`);

/** Which of a version's stored values a column gave. A time, a flag or a key leaves none. */
function testFor(form: WideForm | LongForm, column: Column): Sql | undefined {
  if (form.form === "long") return column === form.identifierValue ? sql`kind = 'identifier'` : undefined;
  const of = (kind: string, name: string, { entity, role }: Party): Sql =>
    sql`kind = ${text(kind)} AND name = ${text(name)} AND entity_type = ${text(entity)} AND SUBSTR(edge_id, 38) = ${text(role ?? "")}`;
  const [identifier, trait] = [form.identifiers, form.traits].map((all) => all.find((one) => one.column === column));
  if (identifier && "type" in identifier) return of("identifier", identifier.type, identifier);
  return trait && "name" in trait ? of("trait", trait.name, trait) : undefined;
}

export const isRecoverable = (form: WideForm | LongForm, column: Column): boolean =>
  testFor(form, column) !== undefined;

/** The `versions` with a `cellAt` for each of `columns`. */
export function cellsOfVersions(
  form: WideForm | LongForm,
  columns: readonly Column[],
  versions: Sql,
  tables: Tables,
): Sql {
  const cells = columns.map((column, place) => {
    const entry = form.form === "wide" ? form.identifiers.find((one) => one.column === column) : undefined;
    const content = entry?.country ? remove(sql`content`, COUNTRY_SUFFIX) : sql`content`;
    const values = sql`CASE WHEN ${testFor(form, column) ?? sql`FALSE`} THEN ${content} END`;
    return sql`${entry?.separator ? joined(values, entry.separator) : sql`MIN(${values})`} AS ${cellAt(place)}`;
  });
  return sql`
    SELECT v.record_key, v.payload_hash, v.revision, v.stamp, ${list(cells)}
    FROM ${versions} AS v
    LEFT JOIN (
      SELECT record_version, 'identifier' AS kind, identifier_type AS name, entity_type, edge_id, COALESCE(raw_value, identifier_value) AS content
      FROM ${rowsOfVersions(tables, versions)} AS r
      JOIN ${tables.read(SPELLINGS)} AS s ON s.spelling_id = r.spelling_id
      UNION ALL
      SELECT record_key, kind, name, entity_type, edge_id, content FROM ${recordsOfVersions(tables, versions)} AS x
    ) AS said ON said.record_version = v.payload_hash
    GROUP BY v.record_key, v.payload_hash, v.revision, v.stamp`;
}
