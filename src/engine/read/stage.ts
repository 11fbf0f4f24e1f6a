import type { Erasure } from "../../../sql/clean/erasure.js";
import { spellingsOf } from "../../../sql/clean/spellings.js";
import type { Sql } from "../../../sql/fragment.js";
import { sql, subquery, unionAll } from "../../../sql/fragment.js";
import {
  admittedRows,
  batchOf,
  eachOnce,
  edgeKeysOf,
  joinFeeds,
  offerRows,
  repeatedEdges,
  replaceEdges,
  withStoredRows,
} from "../../../sql/read/batch.js";
import { hashedTypes, hashSpellings, withHashes } from "../../../sql/read/hashes.js";
import { returningRows } from "../../../sql/read/returns.js";
import { givesIdentifiers, rawRows } from "../../../sql/read/rows.js";
import { isIn, where } from "../../../sql/relations.js";
import type { SettingsByType } from "../../../sql/settings.js";
import { temporalTypes } from "../../../sql/settings.js";
import { ROW_HISTORY } from "../../../sql/store/history.js";
import { Tables } from "../../../sql/store/overlay.js";
import type { Spelled } from "../../../sql/store/rows.js";
import { ROWS } from "../../../sql/store/tables.js";
import { Session } from "../session.js";
import { storedNear } from "../store/history.js";
import type { State } from "../store/state.js";
import { nextRunId } from "../store/state.js";
import type { BoundSource } from "./bind.js";
import type { ScrubbedRows } from "./erase.js";
import { restoreIds, scrubRows } from "./erase.js";
import { screenRows } from "./undone.js";
import type { Delivery } from "./window.js";

export interface Staged extends Spelled {
  /** Whether any of the rows may be stored. */
  readonly hasStored: boolean;
  /** With what staging has changed. */
  readonly tables: Tables;
  /** Every spelling that was offered, with its `problem`. */
  readonly cleaned: Sql;
  /** Only where something has been forgotten. */
  readonly scrubbed: ScrubbedRows | undefined;
  /** The rows that were left out since they had been undone, if any. */
  readonly passedOver: Sql | undefined;
}

/** What rows meet on their way in. */
export interface Reading {
  readonly erasure: Erasure | undefined;
  readonly readsUndone: boolean | undefined;
  /** Further raw rows, from an earlier epoch. */
  readonly history: Sql | undefined;
  /** Whether some stored rows have just been given a new stamp. */
  readonly hasRestamped: boolean;
}

/** The raw rows of those sources that give identifiers, if any does. */
export function rawRowsOf(
  sources: readonly Delivery<BoundSource>[],
  types: SettingsByType,
  history?: Sql,
): Sql | undefined {
  const raw = sources.flatMap(({ feed, rows }) =>
    givesIdentifiers(feed.form) ? rawRows(feed, feed.form, rows, types) : [],
  );
  const all = history ? [...raw, history] : raw;
  return all.length > 0 ? joinFeeds(all) : undefined;
}

/** Cleans each spelling, keeps out what is forgotten, and gives each row once, beside the stored rows of the same edges. */
export async function stage(
  session: Session,
  base: State,
  given: Sql,
  { erasure, readsUndone, hasRestamped }: Reading,
): Promise<Staged> {
  const { identifiers } = session.config;
  const { salt, restoresIds } = base.rules;
  const runId = nextRunId(base);
  const raw =
    hashedTypes(identifiers).length > 0
      ? withHashes(given, await session.scratch("hashes", hashSpellings(given, identifiers, erasure)))
      : given;
  const all = await session.scratch("spellings", spellingsOf(raw, identifiers, base.tables));
  const unscrubbed = offerRows(raw, all, runId);
  const scrubbed =
    erasure &&
    (await scrubRows(
      session,
      erasure,
      { rows: await session.scratch("unscrubbed rows", unscrubbed), spellings: all },
      runId,
    ));
  const screened = await screenRows(
    session,
    base.tables,
    scrubbed ? batchOf(scrubbed.rows, {}) : unscrubbed,
    readsUndone,
  );
  const offered = screened.rows;
  const tables = salt && restoresIds ? await restoreIds(session, salt, subquery(offered), base.tables) : base.tables;
  const keys = scrubbed ? sql`SELECT edge_key FROM ${scrubbed.rows}` : edgeKeysOf(raw);
  // The probe reads the rows as they are stored, so it would miss those that have just changed.
  const findNear = async () =>
    tables === base.tables && !hasRestamped ? storedNear(session, ROW_HISTORY, keys) : sql`TRUE`;
  const near = tables.isEmpty(ROWS) ? undefined : await findNear();
  const batch = await fold(session, offered, tables, near);
  const returns =
    temporalTypes(identifiers).length > 0 &&
    (await screenRows(
      session,
      tables,
      batchOf(await session.scratch("returns", returningRows(offered, tables)), {}),
      readsUndone,
    ));
  return {
    rows: returns ? subquery(unionAll([batchOf(batch, {}), returns.rows])) : batch,
    spellings: scrubbed ? where(all, isIn("spelling_id", admittedRows(batch))) : all,
    hasStored: near !== undefined,
    tables: tables.with(...screened.changes, ...(returns ? returns.changes : [])),
    cleaned: all,
    scrubbed,
    passedOver: screened.passedOver,
  };
}

async function fold(session: Session, offered: Sql, tables: Tables, near: Sql | undefined): Promise<Sql> {
  if (!tables.isEmpty(ROWS))
    return session.scratch("batch", near ? withStoredRows(offered, tables, near) : eachOnce(subquery(offered)));
  const rows = await session.scratch("batch", offered);
  const repeats = await session.scratch("repeats", repeatedEdges(rows));
  for (const statement of replaceEdges(rows, repeats)) await session.execute(statement);
  return rows;
}
