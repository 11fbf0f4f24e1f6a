import type { Sql } from "../fragment.js";
import { integer, join, lines, list, sameColumns, sql, subquery, unionAll, word } from "../fragment.js";
import { distinctOf, firstPer } from "../relations.js";
import type { Store } from "./versions.js";
import { hashAt, hashedColumns, isServed, payloadHash, VERSION } from "./versions.js";

// Which stored version each offered one is.

/** What a store holds already. */
export interface Held {
  /** The stored rows, with all of today's columns. */
  readonly rows: Sql;
  /** SELECTs of the `probe_key`s to rank again, besides those that are offered. */
  readonly revisit: readonly Sql[];
}

/** What a run offers to a store. */
export interface Offered {
  /** From `hashVersions`. */
  readonly rows: Sql;
  /** Whether cells may have been erased since they were hashed. */
  readonly isScrubbed: boolean;
}

const filledCells = ({ fillable }: Store): Sql =>
  join([sql`0`, ...fillable.map((name) => sql`CASE WHEN ${word(name)} IS NULL THEN 0 ELSE 1 END`)], sql` + `);

/** A version that was hashed while other columns were ignored has another hash. Its copies take that one. */
function asTheirTwins(store: Store): Sql {
  const twins = firstPer(sql`at_stake`, {
    per: sql`record_key, width, cells_hash`,
    order: sql`CASE WHEN ${isServed} THEN 0 ELSE 1 END, payload_hash`,
  });
  const lookups = [
    { width: store.payload.length, by: "cells_hash", gives: "payload_hash" },
    ...store.earlierWidths.map((width) => ({ width, by: hashAt(width), gives: hashAt(width) })),
  ].map((lookup, place) => ({ ...lookup, twin: word(`twin_${place}`) }));
  const hashes = new Map(
    lookups.map(({ gives, twin }) => [
      gives,
      sql`CASE WHEN own.record_key IS NULL THEN COALESCE(${twin}.payload_hash, a.${word(gives)}) ELSE a.${word(gives)} END`,
    ]),
  );
  const joins = lookups.map(
    ({ width, by, twin }) =>
      sql`LEFT JOIN ${twins} AS ${twin} ON ${twin}.record_key = a.record_key AND ${twin}.width = ${integer(width)} AND ${twin}.cells_hash = a.${word(by)}`,
  );
  return sql`
    SELECT ${list([...hashedColumns(store), "cells_hash"].map((name) => sql`${hashes.get(name) ?? sql`a.${word(name)}`} AS ${word(name)}`))}
    FROM arrived AS a
    LEFT JOIN ${distinctOf(sql`at_stake`, VERSION)} AS own ON ${sameColumns("own", "a", VERSION)}
    ${lines(joins)}`;
}

/**
 * From the table `arrived`, the tables `offered` and `held`.
 *
 * The second has the stored versions of the keys at stake, each under the hash of the offered version that it is, if any. That differs
 * from its own where it was stored before a column was added, or where the source has since erased what nexus had.
 */
export function heldVersions(store: Store, held: Held, isScrubbed: boolean): Sql {
  const today = store.payload.length;
  const rehashed = sql`CASE width ${join(
    [...store.earlierWidths, today].map((width) => sql`WHEN ${integer(width)} THEN ${payloadHash(store, width)}`),
    sql` `,
  )} END`;
  const alias = (width: number, hash: Sql, rows: Sql): Sql => sql`
    SELECT record_key AS alias_key, ${integer(width)} AS alias_width, ${hash} AS held_as, payload_hash AS offered_as
    FROM ${firstPer(rows, { per: sql`record_key, ${hash}`, order: sql`stamp, payload_hash` })} AS earliest`;
  const aliases = [
    ...store.earlierWidths.map((width) => alias(width, word(hashAt(width)), sql`offered`)),
    // Format 1 hashed a version after its cells were erased.
    ...(isScrubbed ? [alias(today, sql`cells_hash`, sql`offered`)] : []),
  ];
  const aliased = sql`
    LEFT JOIN (
      ${unionAll(aliases)}
    ) AS aliases ON alias_key = h.record_key AND alias_width = h.width AND held_as = h.payload_hash`;
  const erasedUpstream = sql`LEFT JOIN offers AS e ON e.record_key = h.record_key AND e.payload_hash = h.cells_hash`;
  const hashes = [
    sql`o.payload_hash`,
    ...(aliases.length > 0 ? [sql`offered_as`] : []),
    ...(isScrubbed ? [sql`e.payload_hash`] : []),
    sql`h.payload_hash`,
  ];
  return sql`
    at_stake AS (
      SELECT stored_rows.*, COALESCE(${rehashed}, '') AS cells_hash, ${filledCells(store)} AS filled
      FROM ${held.rows} AS stored_rows
      WHERE probe_key IN (
        ${unionAll([sql`SELECT probe_key FROM arrived`, ...held.revisit])}
      )
    ),
    offered AS ${subquery(store.ignored ? asTheirTwins(store) : sql`SELECT * FROM arrived`)},
    offers AS (
      SELECT record_key, payload_hash, MIN(cells_hash) AS one_hash, MAX(cells_hash) AS other_hash, MAX(${filledCells(store)}) AS filled
      FROM offered
      GROUP BY record_key, payload_hash
    ),
    held AS (
      SELECT
        h.*, COALESCE(${list(hashes)}) AS version_hash,
        COALESCE(h.cells_hash NOT IN (o.one_hash, o.other_hash) OR h.filled < o.filled, FALSE) AS is_edited
      FROM at_stake AS h
      LEFT JOIN offers AS o ON ${sameColumns("o", "h", VERSION)}
      ${lines([...(aliases.length > 0 ? [aliased] : []), ...(isScrubbed ? [erasedUpstream] : [])])}
    ),`;
}
