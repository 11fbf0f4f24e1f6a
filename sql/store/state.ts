import type { TableDefinition } from "../dialect.js";
import { cast, integer, lines, listLines, type Sql, type Statement, sql, text, word } from "../fragment.js";
import { createTable, epochMicros, now, rowCount } from "../functions.js";
import { firstPer } from "../relations.js";
import { FILES, READS, RUNS } from "./ledger-tables.js";
import { assignments, cellsOf, type RowOf, readableColumns, tableOf } from "./literals.js";
import { COUNTED, FORMAT_VERSION, STATE } from "./tables.js";

export type StateChanges = Partial<RowOf<typeof STATE>>;

const state = tableOf(STATE);
const clock = epochMicros(now);

// Cast, or the column would take the narrowest type that holds the number.
const zero = cast(sql`0`, "integer");

/** The row comes with the table, so that two first runs cannot both add one. */
export const createState: Statement = {
  name: `create ${STATE.name}`,
  sql: createTable(
    STATE,
    sql`SELECT ${cellsOf(STATE, {
      ...Object.fromEntries(
        ["epoch", "last_run_id", "rebuilt_run_id", "log_since_run_id", "entities", ...Object.keys(COUNTED)].map(
          (name) => [name, zero],
        ),
      ),
      format_version: cast(integer(FORMAT_VERSION), "integer"),
    })}`,
  ),
};

/** Each feed's latest read since the last rebuild. */
export const latestReads = firstPer(
  sql`(SELECT r.*, s.rebuilt_run_id FROM ${tableOf(READS)} AS r JOIN ${state} AS s ON r.run_id >= s.rebuilt_run_id)`,
  { per: sql`kind, source`, order: sql`run_id DESC` },
);

/**
 * One row per watermark. A single statement sees a single commit, so the row counts can be held against the state.
 * It names none of the state's columns, so that it can read an older format too.
 */
export function readState(exists: (table: TableDefinition) => boolean): Statement {
  const [counted, withReads] = [Object.values(COUNTED).filter(exists), exists(READS)];
  const withFiles = withReads && exists(FILES);
  const columns = [
    sql`s.*`,
    sql`${clock} AS clock`,
    ...counted.map((table) => sql`${rowCount(table.name)} AS ${word(table.name)}`),
    ...(withReads ? [readableColumns(READS, "r")] : []),
    ...(withFiles ? [sql`f.tracked`] : []),
  ];
  const joins = [
    ...(withReads ? [sql`LEFT JOIN ${latestReads} AS r ON r.rebuilt_run_id = s.rebuilt_run_id`] : []),
    ...(withFiles ? [sql`LEFT JOIN ${tableOf(FILES)} AS f ON f.feed = r.kind || ' ' || r.source`] : []),
  ];
  return {
    name: "read state",
    sql: sql`
      SELECT
        ${listLines(columns)}
      FROM ${state} AS s
      ${lines(joins)}`,
  };
}

function updateState(name: string, changes: StateChanges, condition: Sql): Statement {
  return {
    name,
    sql: sql`
      UPDATE ${state} SET
        ${assignments(STATE, changes)}
      WHERE ${condition}`,
  };
}

/** What a run may change the state under: nothing committed since it read the state, and its lease, if it needs one. */
export interface Claim {
  readonly lastRunId: number;
  readonly token: string | null;
}

const unchanged = (claim: Claim): Sql => sql`last_run_id = ${integer(claim.lastRunId)}`;
const held = (claim: Claim): Sql =>
  claim.token === null ? unchanged(claim) : sql`${unchanged(claim)} AND lease_token = ${text(claim.token)}`;
const expiry = (seconds: number): Sql => sql`${clock} + ${integer(Math.round(seconds * 1e6))}`;
const FREE = { lease_token: null, lease_owner: null, lease_expires_micros: null };

export const takeLease = (claim: Claim, owner: string, seconds: number): Statement =>
  updateState(
    "take lease",
    { lease_token: claim.token, lease_owner: owner, lease_expires_micros: expiry(seconds) },
    sql`${unchanged(claim)} AND (lease_token IS NULL OR lease_expires_micros < ${clock})`,
  );

export const renewLease = (claim: Claim, seconds: number): Statement => ({
  ...updateState("renew lease", { lease_expires_micros: expiry(seconds) }, held(claim)),
  isUpkeep: true,
});

export const freeLease = (claim: Claim): Statement => ({
  ...updateState("free lease", FREE, held(claim)),
  isUpkeep: true,
});

export const amendState = (claim: Claim, changes: StateChanges): Statement =>
  updateState("amend state", changes, held(claim));

/** Opens the commit. It leaves the token in place, expired, so that `fenced` can tell whose update it was. */
export const fence = (claim: Claim, changes: StateChanges): Statement =>
  updateState("fence", { ...changes, last_run_id: claim.lastRunId + 1, lease_expires_micros: 0 }, held(claim));

/** The ledger row is not yet there at this point of the commit, unless the commit is being replayed. */
export function fenced(claim: Claim): Sql {
  const runId = claim.lastRunId + 1;
  return sql`
    (SELECT COUNT(*) FROM ${state} WHERE ${held({ ...claim, lastRunId: runId })}) = 1
    AND (SELECT COUNT(*) FROM ${tableOf(RUNS)} WHERE run_id = ${integer(runId)}) = 0`;
}

export const readRunToken = (runId: number): Statement => ({
  name: "look for the run in the ledger",
  sql: sql`SELECT run_token FROM ${tableOf(RUNS)} WHERE run_id = ${integer(runId)}`,
  isUpkeep: true,
});

export const readRuns = (upTo: number, limit: number): Statement => ({
  name: "read ledger",
  sql: sql`
    SELECT
      ${readableColumns(RUNS, "r")}
    FROM ${tableOf(RUNS)} AS r
    WHERE r.run_id BETWEEN ${integer(upTo - limit + 1)} AND ${integer(upTo)}
    ORDER BY r.run_id DESC`,
});

export const readFeedsSince = (runId: number): Statement => ({
  name: "read what runs read",
  sql: sql`SELECT run_id, kind, source, rows_read FROM ${tableOf(READS)} WHERE run_id > ${integer(runId)} ORDER BY run_id, kind DESC, source`,
});
