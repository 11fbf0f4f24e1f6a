import { isTemporal } from "../../../sql/clean/spellings.js";
import { type Sql, sql } from "../../../sql/fragment.js";
import type { Contest } from "../../../sql/resolve/contested.js";
import { decidedEnds, withMerges } from "../../../sql/resolve/decided.js";
import { entitiesHolding, membersOf, otherEdgesOf, spellingIdsOf, withRowsOn } from "../../../sql/resolve/scope.js";
import type { Policy, SettingsByType } from "../../../sql/settings.js";
import { Tables } from "../../../sql/store/overlay.js";
import type { Spelled } from "../../../sql/store/rows.js";
import { MAPPING, SPELLINGS } from "../../../sql/store/tables.js";
import { Session } from "../session.js";
import { policyFor } from "../store/rules.js";
import { nextRunId, type State } from "../store/state.js";
import type { Admitted } from "./admit.js";
import type { Delta } from "./delta.js";

/** The rows to resolve, the merges among them, and what to resolve them by. */
export interface Scope extends Spelled, Contest {
  readonly runId: number;
  /** Each entity in it is one node, unless it is reopened. Absent where nothing is known yet. */
  readonly mapping?: Sql | undefined;
  /** The mapping rows of the entities that are resolved again from all their rows. */
  readonly reopened?: Sql | undefined;
  /** Whether a stored link may be gaining members. */
  readonly hasStored?: boolean;
  /** Only where sources were read: the rows that they brought, with the stored ones of the same edges. */
  readonly arrived?: Sql | undefined;
  /** Whether the run makes a decision about a pair. */
  readonly isDeciding?: boolean | undefined;
}

export const loadDecided = async (session: Session, tables: Tables, policy: Policy, types: SettingsByType) =>
  policy.hasPairDecisions
    ? session.scratch("decided pairs", decidedEnds(tables, sql`NOT ${isTemporal(types)}`))
    : undefined;

/** Each step is stored, so that the warehouse knows it to be small and reads only what it points at. */
async function reopen(session: Session, tables: Tables, loosened: Sql, batch: Sql) {
  const entities = await session.scratch("reopened entities", entitiesHolding(tables, loosened));
  const reopened = await session.scratch("reopened", membersOf(tables, entities));
  const spellings = await session.scratch("reopened spellings", spellingIdsOf(reopened, tables));
  const edges = await session.scratch("reopened edges", otherEdgesOf(spellings, batch, tables));
  return { reopened, rows: await session.scratch("scope", withRowsOn(edges, batch, tables)) };
}

export async function scopeOf(
  session: Session,
  base: State,
  { batch, tables }: Admitted,
  delta: Delta,
): Promise<Scope> {
  const { hasPairDecisions = base.rules.policy.hasPairDecisions } = delta;
  const policy = { ...policyFor(session.config, base.rules), hasPairDecisions };
  const decided = await loadDecided(session, tables, policy, session.config.identifiers);
  const mapping = tables.isEmpty(MAPPING) ? undefined : tables.read(MAPPING);
  const { reopened, rows = batch.rows } =
    delta.loosened && mapping ? await reopen(session, tables, delta.loosened, batch.rows) : {};
  return {
    rows: withMerges(rows, decided),
    spellings: reopened || decided ? tables.read(SPELLINGS) : batch.spellings,
    tables,
    policy,
    decided,
    runId: nextRunId(base),
    mapping,
    reopened,
    hasStored: (delta.batch?.hasStored && delta.batch.mayLink) ?? false,
    arrived: delta.intake && batch.rows,
    isDeciding: delta.isDeciding,
  };
}
