import { integer, type Sql, type Statement, sameColumns, sql, subquery, unionAll, words } from "../fragment.js";
import { isIn, where } from "../relations.js";
import { isType } from "../store/rows.js";
import { IDENTIFIER, LINK } from "../store/tables.js";

/** `max_links`, or an autofilter, which applies to every type. */
export interface LinkLimit {
  /** Both types are lower-cased. NULL stands for all. */
  readonly type: string | null;
  /** The type of the neighbours that count. */
  readonly neighbours: string | null;
  readonly most: number;
}

/**
 * The hubs: identifiers with more than `most` distinct neighbours. `own` has one row for each link of each suspect, with
 * `others`, the number of its neighbours there. `around` has the links' members that count as neighbours.
 *
 * A link that is too wide by itself settles the matter for all its members, so members are paired only within narrow
 * links and the work stays linear. That makes `neighbours` a lower bound.
 */
function hubs(own: Sql, around: Sql, link: readonly string[], most: number): Sql {
  const limit = integer(most);
  const busy = sql`(SELECT identifier_id FROM ${own} AS own GROUP BY identifier_id HAVING SUM(others) > ${limit})`;
  return sql`
    SELECT identifier_id, MAX(others) AS neighbours
    FROM ${own} AS own
    WHERE others > ${limit}
    GROUP BY identifier_id
    UNION ALL
    SELECT own.identifier_id, COUNT(DISTINCT other.identifier_id)
    FROM ${where(own, sql`others <= ${limit} AND ${isIn("identifier_id", busy)}`)} AS own
    JOIN ${around} AS other ON ${sameColumns("other", "own", link)} AND other.identifier_id <> own.identifier_id
    GROUP BY own.identifier_id
    HAVING COUNT(DISTINCT other.identifier_id) > ${limit}`;
}

const eachHubOnce = (found: readonly Sql[]): Sql =>
  sql`SELECT identifier_id, MAX(neighbours) AS neighbours FROM ${subquery(unionAll(found))} AS found GROUP BY identifier_id`;

/** The hubs of a table of `linkMembers`. */
export const hubsOfLinks = (members: Sql, most: number): Sql =>
  eachHubOnce([
    hubs(sql`(SELECT link_no, identifier_id, link_size - 1 AS others FROM ${members})`, members, ["link_no"], most),
  ]);

/** The identifiers that pass `isSuspect` and are over one of the limits. `members` has each link's identifiers once. */
export const overLimits = (members: Sql, limits: readonly LinkLimit[], isSuspect = sql`TRUE`): Sql =>
  eachHubOnce(
    limits.map(({ type, neighbours, most }) => {
      const counts = sql`CASE WHEN ${isType(neighbours)} THEN 1 ELSE 0 END`;
      const sized = sql`(SELECT m.*, SUM(${counts}) OVER (PARTITION BY ${words(LINK)}) - ${counts} AS others FROM ${members} AS m)`;
      return hubs(where(sized, sql`${isType(type)} AND ${isSuspect}`), where(members, isType(neighbours)), LINK, most);
    }),
  );

export const MEMBER = [...LINK, "identifier_type", "identifier_id"];

/** Adds the identifier to each row of a table of hubs. */
export const withNames = (found: Sql, spellings: Sql): Sql => sql`
  (
    SELECT DISTINCT ${words(IDENTIFIER)}, h.identifier_id, h.neighbours
    FROM ${found} AS h
    JOIN ${spellings} AS s ON s.identifier_id = h.identifier_id
  )`;

/** `named` has a type, a value and `neighbours`. */
export const listHubsFound = (named: Sql, shown: number): Statement => ({
  name: "name hubs",
  sql: sql`
    SELECT identifier_type, identifier_value, neighbours, COUNT(*) OVER () AS hub_count
    FROM ${named} AS hubs
    ORDER BY neighbours DESC, identifier_type, identifier_value
    LIMIT ${integer(shown)}`,
});
