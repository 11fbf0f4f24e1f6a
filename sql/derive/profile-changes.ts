import type { Sql } from "../fragment.js";
import { boolean, integer, nothing, sql, subquery, text, unionAll, word, words } from "../fragment.js";
import { countWhere, key } from "../functions.js";
import type { Question } from "../question.js";
import { question } from "../question.js";
import { firstPer, where, withSteps } from "../relations.js";
import type { TableChange } from "../store/change.js";
import { cellsOf, columnsOf } from "../store/literals.js";
import { PROFILES } from "../store/profile-table.js";

// From profiles that have been worked out again to what must be written.

const COMPARED = columnsOf(PROFILES).filter((name) => name !== "run_id");

/** The entity into which each former one has merged. After a rebuild, that is where most of its identifiers are. */
const heirsOf = (moves: Sql): Sql =>
  firstPer(
    sql`(SELECT previous_entity_id, entity_id AS heir_id, COUNT(*) AS taken FROM ${moves} AS m WHERE previous_entity_id IS NOT NULL AND entity_id IS NOT NULL AND reason <> 'split' GROUP BY previous_entity_id, entity_id)`,
    { per: sql`previous_entity_id`, order: sql`taken DESC, heir_id` },
  );

/** A row for each entity of `former` that is not in `fresh`. An earlier one goes on to its heir's heir, so it never names an ended entity. */
function endings(moves: Sql | undefined, runId: number): Sql {
  const ended = sql`
    SELECT f.entity_id, f.entity_key, f.part, f.run_id, CASE WHEN f.part = 'gone' THEN f.content ELSE f.entity_id END AS next_id
    FROM former AS f
    LEFT JOIN ${where(sql`fresh`, sql`part = 'entity'`)} AS alive ON alive.entity_id = f.entity_id
    WHERE f.part IN ('entity', 'gone') AND alive.entity_id IS NULL`;
  const heir = sql`CASE WHEN d.entity_id IS NULL THEN e.next_id ${moves ? sql`ELSE h.heir_id` : nothing} END`;
  const cells = {
    entity_id: sql`e.entity_id`,
    entity_key: sql`e.entity_key`,
    part: text("gone"),
    content: heir,
    heir_key: key(heir),
    run_id: sql`CASE WHEN e.part = 'gone' THEN e.run_id ELSE ${integer(runId)} END`,
  };
  return sql`
    WITH ended AS ${subquery(ended)}
    SELECT ${cellsOf(PROFILES, cells)}
    FROM ended AS e
    LEFT JOIN ended AS d ON d.entity_id = e.next_id AND d.part = 'entity'
    ${moves ? sql`LEFT JOIN ${heirsOf(moves)} AS h ON h.previous_entity_id = e.next_id` : nothing}`;
}

interface Comparison {
  /** Named SELECTs. Two are the `former` rows of some entities, and their `fresh` ones. */
  readonly steps: readonly (readonly [name: string, select: Sql])[];
  readonly moves: Sql | undefined;
  /** Whether every entity counts as changed, since it has other columns now. */
  readonly isReshaped?: boolean;
}

/** Both sides of each entity that differs. `is_fresh` tells them apart. */
export function changedProfiles({ steps, moves, isReshaped }: Comparison, runId: number): Sql {
  const side = (name: string, isFresh: boolean): Sql =>
    sql`SELECT ${words(columnsOf(PROFILES))}, ${boolean(isFresh)} AS is_fresh FROM ${word(name)}`;
  const differing = sql`SELECT entity_id FROM sides GROUP BY ${words(COMPARED)} HAVING COUNT(*) <> 2 OR ${countWhere(sql`is_fresh`)} <> 1`;
  return withSteps(
    [
      ...steps,
      ["endings", endings(moves, runId)],
      ["sides", unionAll([side("fresh", true), side("endings", true), side("former", false)])],
    ],
    sql`SELECT * FROM sides${isReshaped ? nothing : sql` WHERE entity_id IN (${differing})`}`,
  );
}

export const firstProfiles = (fresh: Sql): Sql => sql`SELECT p.*, TRUE AS is_fresh FROM ${subquery(fresh)} AS p`;

export const tallyProfiles = (changed: Sql, runId: number): Question =>
  question(
    "tally profiles",
    {
      added: countWhere(sql`is_fresh`),
      removed: countWhere(sql`NOT is_fresh`),
      changed: countWhere(sql`is_fresh AND part IN ('entity', 'gone') AND run_id = ${integer(runId)}`),
    },
    sql`FROM ${changed}`,
  );

export const storeProfiles = (
  changed: Sql,
  { added, removed }: Readonly<Record<"added" | "removed", number>>,
): TableChange => ({
  table: PROFILES,
  remove: { rows: where(changed, sql`NOT is_fresh`), on: ["entity_key", "entity_id"], count: removed },
  add: { rows: where(changed, sql`is_fresh`), count: added },
});

export const countMisfits = (misfits: readonly Sql[]): Question =>
  question(
    "count values that do not fit",
    { label: sql`label`, name: sql`name`, misfits: sql`COUNT(*)` },
    sql`FROM ${subquery(unionAll(misfits))} AS m GROUP BY label, name`,
  );
