import { touchedTemporals, validityWindows } from "../../../sql/derive/validity.js";
import type { Sql } from "../../../sql/fragment.js";
import { settingsOf, temporalTypes } from "../../../sql/settings.js";
import { decided } from "../../../sql/store/decisions.js";
import { Tables } from "../../../sql/store/overlay.js";
import { type Spelled, storedRows } from "../../../sql/store/rows.js";
import { MAPPING, VALIDITY } from "../../../sql/store/tables.js";
import { formatCount } from "../phrases.js";
import type { Delta, Resolution } from "../resolve/delta.js";
import { Session } from "../session.js";
import type { State } from "../store/state.js";
import { type FactMerge, mergeFact } from "./facts.js";
import { warnOfUnknownTypes } from "./match-types.js";

export interface Derived {
  readonly tables: Tables;
  readonly facts: readonly FactMerge[];
}

/** Brings all that depends on identity up to date with it: who held each temporal identifier, and then the facts. */
export async function derive(
  session: Session,
  base: State,
  delta: Delta,
  resolution: Resolution | undefined,
  step: string,
): Promise<Derived> {
  const validity = resolution && (await deriveValidity(session, resolution, delta.loosened));
  const tables = validity?.tables ?? resolution?.tables ?? delta.tables;
  const touched = [...(resolution?.moved ? [resolution.table] : []), ...(validity ? [validity.temporals] : [])];

  const offers = delta.offers ?? [];
  const following = [...base.rules.facts.values()]
    .filter(
      ({ name, match }) => touched.length > 0 && match.length > 0 && !offers.some(({ layout }) => layout.name === name),
    )
    .map((layout) => ({ layout }));
  const facts: FactMerge[] = [];
  const mergeAll = async () => {
    for (const offer of [...offers, ...following])
      facts.push(await mergeFact(session, { base, tables, touched }, offer));
  };
  const summary = () =>
    facts
      .map(({ result }) => `${result.name} ${formatCount(result.written + result.deleted + result.rematched)}`)
      .join(", ");
  if (offers.length + following.length > 0) await session.step(step, mergeAll, summary);
  await warnOfUnknownTypes(session, base, delta, tables, facts);
  return { tables: tables.with(...facts.flatMap(({ changes }) => changes)), facts };
}

async function deriveValidity(
  session: Session,
  { scope, tables, counts, table: moves }: Resolution,
  loosened: Sql | undefined,
) {
  const { identifiers } = session.config;
  if (temporalTypes(identifiers).length === 0) return undefined;
  const assignsNone =
    scope.news && ![...scope.news.seen.identifierTypes].some((type) => settingsOf(identifiers, type).temporal);
  if (assignsNone && counts.repointed + counts.split + counts.removed === 0) return undefined;
  const temporals = await session.scratch("temporal identifiers", touchedTemporals(scope, tables, moves, loosened));
  const evidence = {
    rows: (filters: Partial<Spelled>) => storedRows(tables, filters),
    mapping: (filter: Sql) => tables.read(MAPPING, filter),
    splitEvents: decided(tables, "split_event"),
    policy: scope.policy,
  };
  const windows = await session.scratch("validity", validityWindows(temporals, evidence));
  const remove = { rows: temporals, on: ["identifier_value", "identifier_type", "entity_type"] } as const;
  return { temporals, tables: tables.with({ table: VALIDITY, remove, add: { rows: windows } }) };
}
