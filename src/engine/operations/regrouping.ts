import { type Sql, subquery } from "../../../sql/fragment.js";
import { listRegroupings, regrouped } from "../../../sql/operations/regrouping.js";
import { noRows } from "../../../sql/store/literals.js";
import { MAPPING } from "../../../sql/store/tables.js";
import type { Fields } from "../fields.js";
import type { DiffFile, Regrouped, Review } from "../result.js";
import type { Session } from "../session.js";
import type { WorkedRun } from "../write.js";

/** Writes a table of `regrouped` rows. */
export type DiffWriter = (session: Session, rows: Sql) => Promise<DiffFile>;

export const DIFF_STEP = "Write the diff";

const SHOWN = 5;

const largestOf = (row: Fields): Regrouped => ({
  entity_id: row.text("whole_id"),
  entities: row.count("parts"),
  identifiers: row.count("whole_size"),
  examples: [row.text("one_example"), row.text("other_example")],
});

/** Which entities a rebuild merges and splits. */
export async function compareGroupings(
  session: Session,
  { tables }: WorkedRun,
  former: Sql | undefined,
  writeDiff: DiffWriter | undefined,
): Promise<Review> {
  if (!former && !writeDiff) return {};
  const rows = await session.scratch("regrouped", regrouped(tables.read(MAPPING), former ?? subquery(noRows(MAPPING))));
  const listed = await session.query(listRegroupings(rows, session.config.policy.priority, SHOWN));
  const ofKind = (kind: string) => {
    const found = listed.filter((row) => row.text("kind") === kind);
    const [wholes = 0, parts = 0] = [found[0]?.count("all_wholes"), found[0]?.count("all_parts")];
    return { wholes, parts, largest: found.map(largestOf) };
  };
  const [merges, splits] = [ofKind("merge"), ofKind("split")];
  return {
    merges: { entities: merges.parts, into: merges.wholes, largest: merges.largest },
    splits: { entities: splits.wholes, into: splits.parts, largest: splits.largest },
    ...(writeDiff && { diff: await writeDiff(session, rows) }),
  };
}
