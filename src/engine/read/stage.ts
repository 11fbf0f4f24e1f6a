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
  withStoredRows,
} from "../../../sql/read/batch.js";
import { narrowBatch, repeatedEdges, replaceEdges, wholeBatch } from "../../../sql/read/first-batch.js";
import type { SourceForm } from "../../../sql/read/form.js";
import { hashedTypes, hashSpellings, withHashes } from "../../../sql/read/hashes.js";
import { returningRows } from "../../../sql/read/returns.js";
import { givesIdentifiers, rawRows } from "../../../sql/read/rows.js";
import { isIn, where } from "../../../sql/relations.js";
import type { SettingsByType } from "../../../sql/settings.js";
import { settingsOf, temporalTypes } from "../../../sql/settings.js";
import { ROW_HISTORY } from "../../../sql/store/history.js";
import { Tables } from "../../../sql/store/overlay.js";
import type { Spelled } from "../../../sql/store/rows.js";
import { ROWS } from "../../../sql/store/tables.js";
import type { Asking } from "../ask.js";
import { Session } from "../session.js";
import { storedNear } from "../store/history.js";
import type { State } from "../store/state.js";
import { nextRunId } from "../store/state.js";
import type { BoundSource } from "./bind.js";
import type { ScrubbedRows } from "./erase.js";
import { restoreIds, scrubRows } from "./erase.js";
import type { Screening } from "./undone.js";
import { screenRows } from "./undone.js";
import type { Delivery } from "./window.js";

/** Identifier rows on their way in. */
export interface OfferedRows {
  /** A SELECT of them as a batch, repeats and all. */
  readonly offered: Sql;
  readonly runId: number;
  /** A SELECT of their `edge_key`s. Absent where stored rows have just changed, which a probe would miss. */
  readonly keys: Sql | undefined;
  /** With what has been changed for them. */
  readonly tables: Tables;
  /** Every spelling that was offered, with its `problem`. */
  readonly cleaned: Sql;
  /** Only where something has been forgotten. */
  readonly scrubbed: ScrubbedRows | undefined;
  readonly screened: Screening;
  /** Whether any can be of a temporal type. */
  readonly mayBeTemporal: boolean;
}

export interface Staged extends Spelled, Pick<OfferedRows, "tables" | "cleaned" | "scrubbed"> {
  /** Whether any of the rows may be stored. */
  readonly hasStored: boolean;
  /** The rows that were left out since they had been undone, if any. */
  readonly passedOver: Sql | undefined;
}

/** What rows meet on their way in. */
export interface Passage {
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

function mayBeTemporal(form: SourceForm, types: SettingsByType): boolean {
  if (form.form === "wide") return form.identifiers.some(({ type }) => settingsOf(types, type).temporal);
  return form.form === "long" && temporalTypes(types).length > 0;
}

/** Cleans each spelling, and keeps out what is forgotten or undone. Absent where no source gives identifiers. */
export async function offerIdentifiers(
  session: Session,
  base: State,
  sources: readonly Delivery<BoundSource>[],
  { erasure, readsUndone, history, hasRestamped }: Passage,
): Promise<OfferedRows | undefined> {
  const { identifiers } = session.config;
  const { salt, restoresIds } = base.rules;
  const runId = nextRunId(base);
  const given = rawRowsOf(sources, identifiers, history);
  if (!given) return undefined;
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
  return {
    offered,
    runId,
    keys: tables === base.tables && !hasRestamped ? keys : undefined,
    tables,
    cleaned: all,
    scrubbed,
    screened,
    mayBeTemporal: history
      ? temporalTypes(identifiers).length > 0
      : sources.some(({ feed }) => mayBeTemporal(feed.form, identifiers)),
  };
}

/** Gives each row once, beside the stored rows of the same edges. */
export async function* stage(session: Session, offer: OfferedRows, { readsUndone }: Passage): Asking<Staged> {
  const { offered, runId, keys, tables, cleaned, scrubbed, screened } = offer;
  const near = tables.isEmpty(ROWS) ? undefined : keys ? yield* storedNear(ROW_HISTORY, keys) : sql`TRUE`;
  const batch = tables.isEmpty(ROWS)
    ? await firstBatch(session, offered, runId)
    : await session.scratch("batch", near ? withStoredRows(offered, tables, near) : eachOnce(subquery(offered)));
  const returns =
    offer.mayBeTemporal &&
    (await screenRows(
      session,
      tables,
      batchOf(await session.scratch("returns", returningRows(offered, tables)), {}),
      readsUndone,
    ));
  return {
    rows: returns ? subquery(unionAll([batchOf(batch, {}), returns.rows])) : batch,
    spellings: scrubbed ? where(cleaned, isIn("spelling_id", admittedRows(batch))) : cleaned,
    hasStored: near !== undefined,
    tables: tables.with(...screened.changes, ...(returns ? returns.changes : [])),
    cleaned,
    scrubbed,
    passedOver: screened.passedOver,
  };
}

async function firstBatch(session: Session, offered: Sql, runId: number): Promise<Sql> {
  const table = await session.scratch("batch", narrowBatch(subquery(offered)));
  const repeats = await session.scratch("repeats", repeatedEdges(table, runId));
  for (const statement of replaceEdges(table, repeats)) await session.execute(statement);
  return wholeBatch(table, runId);
}
