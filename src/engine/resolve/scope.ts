import { isTemporal } from "../../../sql/clean/spellings.js";
import { type Sql, sql, subquery, unionAll } from "../../../sql/fragment.js";
import type { Contest } from "../../../sql/resolve/contested.js";
import { decidedEnds, mergeRows, withLinks } from "../../../sql/resolve/decided.js";
import { matchesOf, matchRows } from "../../../sql/resolve/match-links.js";
import { entitiesHolding, membersOf, otherEdgesOf, spellingIdsOf, withRowsOn } from "../../../sql/resolve/scope.js";
import type { Policy, SettingsByType } from "../../../sql/settings.js";
import { MATCHED } from "../../../sql/store/match-tables.js";
import { Tables } from "../../../sql/store/overlay.js";
import type { Spelled } from "../../../sql/store/rows.js";
import { MAPPING, SPELLINGS } from "../../../sql/store/tables.js";
import type { ReadBatch } from "../read/batch.js";
import { Session } from "../session.js";
import { policyFor } from "../store/rules.js";
import { nextRunId, type State } from "../store/state.js";
import type { Admitted } from "./admit.js";
import type { Delta } from "./delta.js";
import type { Matches } from "./matches.js";
import { matchingOf, matchRecords } from "./matches.js";

/** The rows to resolve, the merges and matches among them, and what to resolve them by. */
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
  /** Only where it is no more than rows that have just been read, on edges that are new. */
  readonly news?: ReadBatch | undefined;
  readonly matches?: Matches;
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
  return { reopened, spellings, rows: await session.scratch("scope", withRowsOn(edges, batch, tables)) };
}

export async function scopeOf(
  session: Session,
  base: State,
  { batch, tables: admitted }: Admitted,
  delta: Delta,
): Promise<Scope> {
  const { hasPairDecisions = base.rules.policy.hasPairDecisions } = delta;
  const policy = { ...policyFor(session.config, base.rules), hasPairDecisions };
  const matches = await matchRecords(
    session,
    matchingOf(session.config, base.rules, policy),
    admitted,
    nextRunId(base),
  );
  const { tables } = matches;
  const decided = await loadDecided(session, tables, policy, session.config.identifiers);
  const mapping = tables.isEmpty(MAPPING) ? undefined : tables.read(MAPPING);
  const loosened = [delta.loosened, matches.loosened].flatMap((rows) =>
    rows ? sql`SELECT identifier_type, identifier_value FROM ${rows} AS loosened` : [],
  );
  const {
    reopened,
    spellings,
    rows = batch.rows,
  } = loosened.length > 0 && mapping ? await reopen(session, tables, subquery(unionAll(loosened)), batch.rows) : {};
  const pairs = [
    matches.gained,
    spellings && !tables.isEmpty(MATCHED) ? matchesOf(spellings, tables) : undefined,
  ].flatMap((part) => (part ? sql`SELECT * FROM ${part} AS p` : []));
  const matched =
    pairs.length > 0
      ? await session.scratch(
          "match links",
          sql`SELECT * FROM ${matchRows(subquery(unionAll(pairs)), policy, tables)} AS r`,
        )
      : undefined;
  const read = delta.intake?.batch;
  return {
    rows: withLinks(rows, [...(decided ? [mergeRows(decided)] : []), ...(matched ? [matched] : [])]),
    spellings: reopened || decided || matched ? tables.read(SPELLINGS) : batch.spellings,
    matches,
    tables,
    policy,
    decided,
    runId: nextRunId(base),
    mapping,
    reopened,
    hasStored: (delta.batch?.hasStored && delta.batch.mayLink) ?? false,
    arrived: delta.intake && batch.rows,
    news: delta.batch === read && !read?.hasStored && loosened.length === 0 ? read : undefined,
    isDeciding: delta.isDeciding,
  };
}
