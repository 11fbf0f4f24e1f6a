import { type Sql, type Statement, sql, subquery, unionAll } from "../fragment.js";
import type { FactShape } from "../read/facts.js";
import { recordKey } from "../read/keys.js";
import { type Feed, sourceRows } from "../read/window.js";
import type { StampRange } from "../stamp.js";
import { type FactLayout, storeOf } from "../store/facts.js";
import { within } from "../store/history.js";
import { tableOf } from "../store/literals.js";
import { isVisible } from "../store/versions.js";

/** The keys with a version in the range, so that a repair checks them whether or not the source still has them. */
export const storedInRange = (layout: FactLayout, range: StampRange): Sql =>
  sql`SELECT probe_key FROM ${tableOf(storeOf(layout).table)} WHERE ${within(sql`stamp`, range)}`;

/** The facts that are served from rows stamped in `range`. */
export const servedInRange = (layout: FactLayout, range: StampRange): Sql =>
  sql`(SELECT record_key, key_text, stamp FROM ${tableOf(storeOf(layout).table)} WHERE ${isVisible} AND ${within(sql`stamp`, range)})`;

export const keysOffered = (versions: Sql, passedOver?: Sql): Sql =>
  unionAll([
    sql`SELECT record_key FROM ${versions} WHERE times_offered > 0`,
    ...(passedOver ? [sql`SELECT record_key FROM ${passedOver}`] : []),
  ]);

export const sourceKeys = (feed: Feed, shape: FactShape, range: StampRange): Sql => sql`
  SELECT ${recordKey(shape.key)} AS record_key
  ${sourceRows(feed, range)}`;

export const withoutKeys = (facts: Sql, keys: Sql): Sql => sql`
  SELECT f.record_key, f.key_text, f.stamp
  FROM ${facts} AS f
  LEFT JOIN ${subquery(keys)} AS k ON k.record_key = f.record_key
  WHERE k.record_key IS NULL`;

export const countMissing = (missing: Sql): Statement => ({
  name: "count facts missing from the source",
  sql: sql`SELECT COUNT(*) AS missing, MIN(key_text) AS example FROM ${missing}`,
});
