import type { Column, TableDefinition } from "../dialect.js";
import { list, type Sql, sql, subquery, text, word } from "../fragment.js";
import { countWhere, key, md5, packed, textOfValue } from "../functions.js";
import { columnsWith, where } from "../relations.js";
import type { TableChange } from "./change.js";
import { cellsOf, columnsOf, noRows } from "./literals.js";
import { FORMER_STANDINGS } from "./version-tables.js";

/**
 * The keyed, greatest-revision merge. A store keeps every distinct version of each key once, so what it serves
 * depends only on which rows have arrived, and never on their order.
 */
export interface Store {
  /** VERSION_COLUMNS, the carried columns, and any that are worked out after ranking. */
  readonly table: TableDefinition;
  /** The columns that an offered row brings, besides `record_key`, `revision` and `stamp`. */
  readonly carried: readonly string[];
  /** Those that make a version distinct, oldest first. With none, an offered row brings its `payload_hash`. */
  readonly payload: readonly Column[];
  /** Names in `payload` that make no difference. Absent where there have never been any. */
  readonly ignored?: readonly string[] | undefined;
  /** The widths that stored versions may have, besides today's. */
  readonly earlierWidths: readonly number[];
  /** Carried columns outside the payload, which a later copy of a version may fill. */
  readonly fillable: readonly string[];
  /** Where the revision comes from. With `delivery` it is the stamp too, and one source row gives several versions. */
  readonly revisedBy: "column" | "stamp" | "delivery";
  /** Whether a version that returns gets the stamp of its return. */
  readonly restartsOnReturn: boolean;
  /** Whether any version can have `is_deleted`. */
  readonly hasDeletions: boolean;
}

export const isServed = sql`is_latest AND rejection IS NULL`;
export const isSound = sql`rejection IS NULL AND NOT is_deleted`;
export const isVisible = sql`${isServed} AND NOT is_deleted`;

export function payloadHash({ payload, ignored }: Store, width: number): Sql {
  if (payload.length === 0) return sql`payload_hash`;
  const columns = payload.slice(0, width).filter(({ name }) => !ignored?.includes(name));
  return md5(packed(columns.map((column) => textOfValue(word(column.name), column.kind))));
}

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

/** Offered rows as versions. `is_head` marks one of those that each source row gives. */
export function hashVersions(store: Store, offered?: Sql): Sql {
  const hashes = Object.fromEntries(store.earlierWidths.map((width) => [hashAt(width), payloadHash(store, width)]));
  const cells = {
    ...hashes,
    ...((store.revisedBy !== "delivery" || !offered) && { is_head: sql`TRUE` }),
    probe_key: probeKey,
    payload_hash: payloadHash(store, store.payload.length),
  };
  return sql`
    SELECT ${columnsWith(hashedColumns(store), cells)}
    FROM (
      ${offered ?? noRows(store.table, [...offeredColumns(store), "payload_hash"])}
    ) AS arrived`;
}

export const isChanged = sql`change_made IS NOT NULL`;
const isReplaced = sql`${isChanged} AND replaces IS NOT NULL`;
const hasReturned = sql`former_run_id IS NOT NULL`;

/** What `storeVersions` must be told of ranked versions. */
export const CHANGE_COUNTS = {
  changed: countWhere(isChanged),
  replaced: countWhere(isReplaced),
  returned: countWhere(hasReturned),
};
type ChangeCounts = Readonly<Record<keyof typeof CHANGE_COUNTS, number>>;
export const CHANGES = ["changed", "replaced", "returned"] as const;

export const countChanges = (): Sql =>
  list(Object.entries(CHANGE_COUNTS).map(([name, count]) => sql`${count} AS ${word(name)}`));

/** The columns that ranking adds to a store's own. Those that start with `former_` are set where a version has returned. */
export const RANKED = [
  "replaces",
  "times_offered",
  "was_latest",
  "was_rejected",
  "former_revision",
  "former_stamp",
  "former_last_stamp",
  "former_run_id",
];

/** Some versions as rows of FORMER_STANDINGS or UNDONE. A fact's have no `source` of their own. */
export function listedIn(list: TableDefinition, store: TableDefinition, rows: Sql, cells: Record<string, Sql>): Sql {
  const own = Object.fromEntries(columnsOf(list).map((name) => [name, word(name)]));
  const source = "source" in store.columns ? sql`source` : text("");
  return sql`(SELECT ${cellsOf(list, { ...own, store: text(store.name), source, ...cells })} FROM ${rows} AS listed_rows)`;
}

/** Tells one stored version from another. */
export const VERSION = ["payload_hash", "record_key"] as const;

/** Writes the versions that have a `change_made`, and notes how those that have returned stood before. */
export function storeVersions({ table }: Store, versions: Sql, counts: ChangeCounts): TableChange[] {
  const former = listedIn(FORMER_STANDINGS, table, where(versions, hasReturned), {
    revision: sql`former_revision`,
    stamp: sql`former_stamp`,
    last_stamp: sql`former_last_stamp`,
    brought_run_id: sql`former_run_id`,
  });
  return [
    {
      table,
      remove: {
        rows: sql`(SELECT probe_key, record_key, replaces AS payload_hash FROM ${versions} WHERE ${isReplaced})`,
        on: ["probe_key", ...VERSION],
        count: counts.replaced,
      },
      add: { rows: where(versions, isChanged), count: counts.changed },
    },
    { table: FORMER_STANDINGS, add: { rows: former, count: counts.returned } },
  ];
}
