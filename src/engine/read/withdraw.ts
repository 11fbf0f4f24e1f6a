import type { Sql } from "../../../sql/fragment.js";
import { sql, subquery, unionAll } from "../../../sql/fragment.js";
import { deleteRows, loosenedBy, turnedRows, turnRows, withArrivals } from "../../../sql/read/withdraw.js";
import { countRows, where } from "../../../sql/relations.js";
import type { TableChange } from "../../../sql/store/change.js";
import { Tables } from "../../../sql/store/overlay.js";
import { isStanding, storedRows } from "../../../sql/store/rows.js";
import { RECORDS, ROWS, SPELLINGS } from "../../../sql/store/tables.js";
import { SOURCE_VERSIONS } from "../../../sql/store/version-tables.js";
import { Session } from "../session.js";
import type { State } from "../store/state.js";
import type { Batch } from "./batch.js";
import { storedBatch } from "./batch.js";

/** Tables in which some stored rows have stopped counting, or count again. Each list holds tables of bare rows. */
export interface Withdrawal {
  readonly tables: Tables;
  readonly lost: readonly Sql[];
  readonly revived: readonly Sql[];
  /** How many rows counted, and no longer do. */
  readonly withdrawnRows: number;
}

export const noWithdrawal = (tables: Tables): Withdrawal => ({ tables, lost: [], revived: [], withdrawnRows: 0 });

export const changing = (withdrawal: Withdrawal, ...changes: readonly TableChange[]): Withdrawal => ({
  ...withdrawal,
  tables: withdrawal.tables.with(...changes),
});

/** Withdraws and revives the stored rows of some `turnedVersions`. */
export async function followVersions(
  session: Session,
  before: Withdrawal,
  turned: readonly Sql[],
  runId: number,
): Promise<Withdrawal> {
  if (turned.length === 0 || before.tables.isEmpty(ROWS)) return before;
  const rows = await session.scratch("turned rows", turnedRows(before.tables, subquery(unionAll(turned))));
  const [lost, revived] = [where(rows, isStanding), where(rows, sql`is_linking`)];
  const found = await session.one(
    countRows({ turned: rows, lost, revived, withdrawn: where(lost, sql`NOT is_linking`) }),
  );
  return {
    tables: before.tables.with(turnRows(rows, found.count("turned"), runId)),
    lost: found.count("lost") > 0 ? [...before.lost, lost] : before.lost,
    revived: found.count("revived") > 0 ? [...before.revived, revived] : before.revived,
    withdrawnRows: before.withdrawnRows + found.count("withdrawn"),
  };
}

/** Deletes the stored rows that a scratch table holds. */
export async function dropRows(session: Session, before: Withdrawal, rows: Sql): Promise<Withdrawal> {
  const lost = where(rows, isStanding);
  const found = await session.one(countRows({ dropped: rows, lost }));
  return {
    ...changing(before, deleteRows(rows, found.count("dropped"))),
    lost: found.count("lost") > 0 ? [...before.lost, lost] : before.lost,
    withdrawnRows: before.withdrawnRows + found.count("lost"),
  };
}

/** What must be resolved after a withdrawal, beside the `batch` that came with it. */
export async function toResolve(
  session: Session,
  { rules }: State,
  { tables, lost, revived, withdrawnRows }: Withdrawal,
  batch: Batch | undefined,
): Promise<{ tables: Tables; batch: Batch | undefined; loosened?: Sql | undefined; withdrawnRows: number }> {
  const hasLongForm = [...rules.sources.values()].some(({ identifiers }) => !identifiers);
  const loosened =
    lost.length > 0 ? await session.scratch("loosened", loosenedBy(lost, tables, hasLongForm)) : undefined;
  const resolving = { tables, loosened, withdrawnRows };
  if (revived.length === 0) {
    const noRows = storedRows(tables, { rows: sql`FALSE` });
    const mayMatch =
      session.config.policy.matches.length > 0 &&
      [RECORDS, SOURCE_VERSIONS].some((table) => tables.changed(table, "probe_key").length > 0);
    return {
      ...resolving,
      batch: batch ?? (loosened || mayMatch ? await storedBatch(session, tables, noRows) : undefined),
    };
  }
  const arriving = subquery(unionAll(revived.map((rows) => sql`SELECT edge_key, spelling_id FROM ${rows} AS r`)));
  const rows = await session.scratch("batch", withArrivals(batch?.rows, arriving, tables));
  const spellings = tables.read(SPELLINGS);
  return { ...resolving, batch: { rows, spellings, freshRows: batch?.freshRows ?? 0, mayLink: true, hasStored: true } };
}
