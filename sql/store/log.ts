import { cast, integer, type Sql, sql, text, timestamp, word, words } from "../fragment.js";
import { md5, packed } from "../functions.js";
import { firstPer, where } from "../relations.js";
import type { Stamp } from "../stamp.js";
import { tableOf } from "./literals.js";
import { IDENTIFIER, LOG } from "./tables.js";

const identifier = words(IDENTIFIER);

/** A hash of the row, so `verify` can tell when a log row has been edited. */
export const resolutionId = sql`'res_' || ${md5(
  packed([
    cast(sql`run_id`, "text"),
    cast(sql`epoch`, "text"),
    ...[...IDENTIFIER, "entity_id", "previous_entity_id", "resolution_reason"].map(word),
  ]),
)}`;

export interface LoggedRun {
  readonly runId: number;
  readonly epoch: number;
  /** In place of each move's own. */
  readonly reason: "full_resolution" | undefined;
  /** Whether the identifiers that leave are forgotten, and not just withdrawn. */
  readonly erases: boolean;
  readonly watermark: Stamp | null;
}

/** The log rows of a run's moves. A forgotten value never reaches the log. */
export const logRows = (moves: Sql, run: LoggedRun): Sql => sql`
  (
    SELECT
      ${resolutionId} AS resolution_id, run_id, epoch, entity_type, identifier_type,
      CASE WHEN resolution_reason <> 'removed' THEN identifier_value END AS identifier_value,
      entity_id, previous_entity_id, resolution_reason, ${timestamp(run.watermark)} AS resolved_at_watermark, entity_key
    FROM (
      SELECT
        m.*, ${integer(run.runId)} AS run_id, ${integer(run.epoch)} AS epoch,
        CASE WHEN reason = 'removed' THEN ${text(run.erases ? "removed" : "withdrawn")} ELSE ${run.reason ? text(run.reason) : sql`reason`} END AS resolution_reason
      FROM ${moves} AS m
    ) AS logged
  )`;

/** The mapping as it stood after a run: each identifier's latest log row in that run's epoch, unless it had left. */
export function replayLog(epoch: number, runId: number): Sql {
  const upToThen = sql`epoch = ${integer(epoch)} AND run_id <= ${integer(runId)} AND identifier_value IS NOT NULL`;
  const latest = firstPer(where(tableOf(LOG), upToThen), { per: identifier, order: sql`run_id DESC` });
  return sql`SELECT ${identifier}, entity_id FROM ${latest} AS latest WHERE entity_id IS NOT NULL`;
}
