import { cast, integer, list, type Sql, type Statement, sameByKey, sql, timestamp, word, words } from "../fragment.js";
import { md5, packed } from "../functions.js";
import type { Stamp } from "../stamp.js";
import { insertInto, tableOf } from "./literals.js";
import { IDENTIFIER, LOG, MAPPING } from "./tables.js";

const COLUMNS = Object.keys(MAPPING.columns);
const identifier = words(IDENTIFIER);

/**
 * A re-pointed identifier's old row is deleted and its new one inserted. In a column store that is far cheaper than
 * scattered updates, each of which rewrites a whole block.
 */
export const mergeMapping = (changes: Sql): Statement => ({
  name: "merge mapping",
  sql: sql`
    MERGE INTO ${tableOf(MAPPING)} AS m
    USING (
      SELECT ${words(COLUMNS)} FROM ${changes} WHERE entity_id IS NOT NULL
      UNION ALL
      SELECT ${identifier}, previous_entity_id, identifier_key, entity_key FROM ${changes} WHERE previous_entity_id IS NOT NULL
    ) AS c
    ON ${sameByKey("m", "c", "identifier_key", [...IDENTIFIER, "entity_id"])}
    WHEN MATCHED THEN DELETE
    WHEN NOT MATCHED THEN
      INSERT (${words(COLUMNS)})
      VALUES (${list(COLUMNS.map((name) => sql`c.${word(name)}`))})`,
});

/** A hash of the decision, so `verify` can tell when a log row has been edited. */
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
  readonly startsEpoch: boolean;
  readonly watermark: Stamp | null;
}

export const appendLog = (changes: Sql, run: LoggedRun): Statement => ({
  name: "append to log",
  sql: insertInto(
    LOG,
    sql`
      SELECT
        ${resolutionId},
        run_id, epoch, ${identifier}, entity_id, previous_entity_id, resolution_reason,
        ${timestamp(run.watermark)}, entity_key
      FROM (
        SELECT
          c.*, ${integer(run.runId)} AS run_id, ${integer(run.epoch)} AS epoch,
          ${run.startsEpoch ? sql`'full_resolution'` : sql`reason`} AS resolution_reason
        FROM ${changes} AS c
      ) AS decisions`,
  ),
});
