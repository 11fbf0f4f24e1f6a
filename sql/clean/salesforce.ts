import { integer, join, type Sql, sql, text } from "../fragment.js";
import { lower, matches } from "../functions.js";

// The last three of an id's 18 characters each say which of five earlier ones are capitals. It is part of cleaning version 2.

const SUFFIXES = "ABCDEFGHIJKLMNOPQRSTUVWXYZ012345";
const places = (count: number): number[] => Array.from({ length: count }, (_, place) => place);
const at = (value: Sql, place: number): Sql => sql`SUBSTR(${value}, ${integer(place + 1)}, 1)`;

function suffixOf(id: Sql, part: number): Sql {
  const bits = places(5).map(
    (bit) => sql`CASE WHEN ${at(id, 5 * part + bit)} BETWEEN 'A' AND 'Z' THEN ${integer(2 ** bit)} ELSE 0 END`,
  );
  return sql`SUBSTR(${text(SUFFIXES)}, 1 + ${join(bits, sql` + `)}, 1)`;
}

function recased(id: Sql, place: number): Sql {
  const capitals = Array.from(SUFFIXES).filter((_, bits) => (bits >> (place % 5)) & 1);
  const isCapital = matches(sql`UPPER(${at(id, 15 + Math.floor(place / 5))})`, `[${capitals.join("")}]`);
  return sql`CASE WHEN ${isCapital} THEN UPPER(${at(id, place)}) ELSE ${lower(at(id, place))} END`;
}

/** The 18-character form, in its own letter case even where a tool has changed that. Any other value stays as it is. */
export const salesforceId = (id: Sql): Sql => sql`
  CASE
    WHEN ${matches(id, "[a-zA-Z0-9]{15}")} THEN ${join([id, ...places(3).map((part) => suffixOf(id, part))], sql` || `)}
    WHEN ${matches(id, "[a-zA-Z0-9]{15}[a-zA-Z0-5]{3}")} THEN ${join([...places(15).map((place) => recased(id, place)), sql`UPPER(SUBSTR(${id}, 16))`], sql` || `)}
    ELSE ${id}
  END`;

/** The first 15 characters of an id in either form, in their own letter case. */
export function shortSalesforceId(id: string): string | undefined {
  if (!/^[a-zA-Z0-9]{15}([a-zA-Z0-5]{3})?$/.test(id)) return undefined;
  const isCapital = (place: number) =>
    (SUFFIXES.indexOf(id.charAt(15 + Math.floor(place / 5)).toUpperCase()) >> (place % 5)) & 1;
  const recase = (place: number) => (isCapital(place) ? id.toUpperCase() : id.toLowerCase()).charAt(place);
  return id.length === 15 ? id : places(15).map(recase).join("");
}
