import type { Erasure } from "../../../sql/clean/erasure.js";
import { withDecided } from "../../../sql/clean/erasure.js";
import type { Findings } from "../../../sql/clean/mentions.js";
import type { Sql } from "../../../sql/fragment.js";
import { recordClaims, recordMentions, scrubbedRecords } from "../../../sql/read/erase-records.js";
import { erasedIds, rowClaims, scrubbedRows } from "../../../sql/read/erase-rows.js";
import { renamedRows, returningIds } from "../../../sql/read/restore.js";
import { countRows } from "../../../sql/relations.js";
import { Tables } from "../../../sql/store/overlay.js";
import type { Spelled } from "../../../sql/store/rows.js";
import { replaceEdgesWith } from "../../../sql/store/rows.js";
import { Session } from "../session.js";
import { renameSplits } from "../store/decisions.js";

/** Identifier rows once erasure has been through them. */
export interface ScrubbedRows {
  readonly rows: Sql;
  readonly claims: Sql;
  /** The `erased_id` decisions that they call for. */
  readonly ids: Sql;
}

export async function scrubRows(
  session: Session,
  erasure: Erasure,
  batch: Spelled,
  runId: number,
): Promise<ScrubbedRows> {
  const claims = await session.scratch("claims on rows", rowClaims(erasure, batch));
  const ids = await session.scratch("erased ids", erasedIds(erasure, batch.rows, claims, runId));
  return {
    rows: await session.scratch("scrubbed rows", scrubbedRows(erasure, batch.rows, claims, ids, session.config.policy)),
    claims,
    ids,
  };
}

/** Versions once erasure has been through them. */
export interface Scrubbed extends Findings {
  /** A SELECT, with `is_scrubbed`. */
  readonly versions: Sql;
}

/** `rows` are the identifier rows that came with the records. An event's id goes from both or from neither. */
export async function scrubRecords(
  session: Session,
  erasure: Erasure,
  { select, columns }: { readonly select: Sql; readonly columns: readonly string[] },
  rows: ScrubbedRows | undefined,
): Promise<Scrubbed> {
  const records = await session.scratch("unscrubbed records", select);
  const withIds = rows ? withDecided(erasure, rows.ids) : erasure;
  const claims = await session.scratch("claims on records", recordClaims(erasure, records, rows?.claims));
  const mentions = await session.scratch("mentions in records", recordMentions(withIds, records, claims));
  return { claims, mentions, versions: scrubbedRecords(erasure, records, columns, { claims, mentions }) };
}

/** Gives back their own ids to the stored rows and splits that the `offered` rows show to have stand-ins no longer. */
export async function restoreIds(session: Session, salt: string, offered: Sql, tables: Tables): Promise<Tables> {
  const renames = await session.scratch("returning ids", returningIds(salt, offered, tables));
  const rows = await session.scratch("renamed rows", renamedRows(tables, renames));
  const found = await session.one(countRows({ renames, renamed: rows }));
  if (found.count("renames") === 0) return tables;
  const count = found.count("renamed");
  return (await renameSplits(session, tables, renames)).with(replaceEdgesWith(rows, count, rows, count));
}
