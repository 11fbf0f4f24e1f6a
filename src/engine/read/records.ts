import { withoutForgotten } from "../../../sql/clean/erasure.js";
import { type Sql, type Statement, unionAll } from "../../../sql/fragment.js";
import { offerRecords, RECORD_HISTORY, RECORD_STORE, tallyRecords } from "../../../sql/read/records.js";
import { mergeVersions, offeredKeys, rankVersions } from "../../../sql/store/versions.js";
import { type RunPlan } from "../operations/run.js";
import { counted } from "../phrases.js";
import { Session } from "../session.js";
import { storedNear } from "../store/history.js";
import { erasureOf } from "../store/state.js";
import { type BoundSource } from "./bind.js";
import { type Delivery } from "./window.js";

export interface RecordMerge {
  readonly versions: Sql;
  readonly traitNames: readonly string[];
  readonly statements: readonly Statement[];
}

const MAX_TALLY_ROWS = 20_000;

/** Events, traits and relationship declarations, through the keyed merge that facts use. */
export async function mergeRecords(
  session: Session,
  deliveries: readonly Delivery<BoundSource>[],
  { state, rebuild, runId }: Pick<RunPlan, "state" | "rebuild" | "runId">,
  batch: Sql | undefined,
): Promise<RecordMerge | undefined> {
  const offered = deliveries.flatMap(({ feed, rows }) =>
    offerRecords(feed, feed.form, rows, session.config.identifiers),
  );
  if (offered.length === 0) return undefined;
  session.progress("events, traits and relationships");
  const erasure = erasureOf(state);
  const admitted = erasure ? withoutForgotten(unionAll(offered), batch, erasure) : unionAll(offered);
  const rows = rebuild ? undefined : await storedNear(session, RECORD_HISTORY, offeredKeys(admitted));
  const held = rows && { rows, revisit: [] };
  const versions = await session.scratch("records", rankVersions(RECORD_STORE, admitted, held, runId));
  const tally = await session.query(tallyRecords(versions, MAX_TALLY_ROWS));
  for (const row of tally.filter((counts) => counts.text("kind") === "rejected" && counts.count("new_rows") > 0)) {
    session.warn(
      `Source ${row.text("source")}: ${counted(row.count("new_rows"), "record")} went to nexus_rejected_rows, as ${row.text("label")}.`,
    );
  }
  return {
    versions,
    traitNames: tally.flatMap((row) => (row.text("kind") === "trait" ? row.text("label") : [])),
    statements: tally[0] ? [mergeVersions(RECORD_STORE, versions, tally[0].count("all_replaced"))] : [],
  };
}
