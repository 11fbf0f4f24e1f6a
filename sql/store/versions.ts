import type { Column, TableDefinition } from "../dialect.js";
import { type Sql, sql, subquery, word } from "../fragment.js";
import { countWhere, key, md5, packed, textOfValue } from "../functions.js";
import { columnsWith, where } from "../relations.js";
import type { TableChange } from "./change.js";
import { noRows } from "./literals.js";

/**
 * The keyed, greatest-revision merge. A store keeps every distinct version of each key once, so what it serves
 * depends only on which rows have arrived, and never on their order.
 */
export interface Store {
  /** VERSION_COLUMNS, the carried columns, and any that are worked out after ranking. */
  readonly table: TableDefinition;
  /** The columns that an offered row brings, besides `record_key`, `revision` and `stamp`. */
  readonly carried: readonly string[];
  /** Those that make a version distinct, oldest first. */
  readonly payload: readonly Column[];
  /** The widths that stored versions may have, besides today's. */
  readonly earlierWidths: readonly number[];
  /** Carried columns outside the payload, which a later copy of a version may fill. */
  readonly fillable: readonly string[];
  /** Where the revision comes from. With `delivery` it is the stamp too, and one source row gives several versions. */
  readonly revisedBy: "column" | "stamp" | "delivery";
}

export const isServed = sql`is_latest AND rejection IS NULL`;

export const payloadHash = (store: Store, width: number): Sql =>
  md5(packed(store.payload.slice(0, width).map((column) => textOfValue(word(column.name), column.kind))));

const probeKey = key(sql`record_key`);

export const offeredKeys = (offered: Sql): Sql => sql`SELECT probe_key FROM ${subquery(offered)} AS arrived`;

export const hashAt = (width: number): string => `hash_${width}`;

const offeredColumns = (store: Store): string[] => ["record_key", "revision", "stamp", ...store.carried];

/** The columns of `hashVersions`. */
export const hashedColumns = (store: Store): string[] => [
  ...offeredColumns(store),
  "is_head",
  "probe_key",
  "payload_hash",
  ...store.earlierWidths.map(hashAt),
];

/** Offered rows as versions. `is_head` marks one of those that each source row gives, where it gives several. */
export function hashVersions(store: Store, offered?: Sql): Sql {
  const hashes = Object.fromEntries(store.earlierWidths.map((width) => [hashAt(width), payloadHash(store, width)]));
  const cells = {
    ...hashes,
    ...(store.revisedBy !== "delivery" && { is_head: sql`FALSE` }),
    probe_key: probeKey,
    payload_hash: payloadHash(store, store.payload.length),
  };
  return sql`
    SELECT ${columnsWith(hashedColumns(store), cells)}
    FROM (
      ${offered ?? noRows(store.table, offeredColumns(store))}
    ) AS arrived`;
}

/** Counts the versions whose stored row must go. */
export const replacedVersions = countWhere(sql`change_made IS NOT NULL AND replaces IS NOT NULL`);

/** Tells one stored version from another. */
export const VERSION = ["payload_hash", "record_key"] as const;

/** Writes the versions that have a `change_made`. */
export const storeVersions = ({ table }: Store, versions: Sql, changed: number, replaced: number): TableChange => ({
  table,
  remove: {
    rows: sql`(SELECT probe_key, record_key, replaces AS payload_hash FROM ${versions} WHERE change_made IS NOT NULL AND replaces IS NOT NULL)`,
    on: ["probe_key", ...VERSION],
    count: replaced,
  },
  add: { rows: where(versions, sql`change_made IS NOT NULL`), count: changed },
});
