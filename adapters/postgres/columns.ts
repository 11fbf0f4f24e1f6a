import type { Column, ColumnKind } from "../../sql/dialect.js";

/** Each of some types, given by their ids and modifiers, with its name and Postgres's own category for it. */
export const describeTypes = (fields: readonly { dataTypeID: number; dataTypeModifier: number }[]): string => `
  SELECT format_type(t.oid, f.modifier) AS name, t.typcategory AS category
  FROM (VALUES ${fields.map((field, place) => `(${place}, ${field.dataTypeID}, ${field.dataTypeModifier})`).join(", ")}) AS f (place, id, modifier)
  JOIN pg_type AS t ON t.oid = f.id
  ORDER BY f.place`;

/** A type that is given stands for all of its kind, so that a source can widen a column. */
const KINDS: readonly (readonly [RegExp, ColumnKind, string?])[] = [
  [/^[AC] |^U jsonb?$/, "json", "jsonb"],
  [/^[SE] |^U (uuid|xml)$/, "text", "text"],
  [/^D timestamp.* with time zone$/, "instant", "timestamptz"],
  [/^D timestamp/, "datetime", "timestamp"],
  [/^D date$/, "date"],
  [/^N (smallint|integer|bigint)$/, "integer", "bigint"],
  [/^N numeric/, "decimal"],
  [/^N (real|double precision)$/, "float"],
  [/^B /, "boolean"],
];

export function columnOf(name: string, type: string, category: string): Column {
  const [, kind = "other", widest = type] = KINDS.find(([pattern]) => pattern.test(`${category} ${type}`)) ?? [];
  return { name, kind, type: widest };
}
