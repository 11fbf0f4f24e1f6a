import { NexusError } from "../../../adapters/errors.js";
import {
  narrowed,
  recordsAbout,
  rowsAround,
  spellingsOfEntities,
  withIdentifiers,
} from "../../../sql/derive/evidence.js";
import { misfitFacts, tryMetric } from "../../../sql/derive/metrics.js";
import {
  changedProfiles,
  countMisfits,
  firstProfiles,
  storeProfiles,
  tallyProfiles,
} from "../../../sql/derive/profile-changes.js";
import type { Evidence, Profiling } from "../../../sql/derive/profiles.js";
import { allProfiles, profileRows } from "../../../sql/derive/profiles.js";
import type { Attribution, EntityFilter } from "../../../sql/derive/sign-ins.js";
import {
  disturbedEntities,
  formerProfiles,
  gainedRows,
  keptProfiles,
  touchedEntities,
} from "../../../sql/derive/touched.js";
import { countsCandidates, misfitTraits } from "../../../sql/derive/traits.js";
import type { TableDefinition } from "../../../sql/dialect.js";
import type { Sql } from "../../../sql/fragment.js";
import { nothing, sql, subquery, unionAll } from "../../../sql/fragment.js";
import type { Question } from "../../../sql/question.js";
import { countRows, where, withSteps } from "../../../sql/relations.js";
import { mayRefuse, NO_POLICY } from "../../../sql/settings.js";
import type { TableChange } from "../../../sql/store/change.js";
import { selectFrom } from "../../../sql/store/change.js";
import { currentRecords } from "../../../sql/store/current.js";
import { storeOf } from "../../../sql/store/facts.js";
import { Tables } from "../../../sql/store/overlay.js";
import { PROFILES } from "../../../sql/store/profile-table.js";
import { RECORDS } from "../../../sql/store/tables.js";
import { SOURCE_VERSIONS } from "../../../sql/store/version-tables.js";
import type { Config } from "../../config/model.js";
import { ask } from "../ask.js";
import { Fields, sortRows } from "../fields.js";
import { counted } from "../phrases.js";
import type { Intake } from "../read/intake.js";
import type { Resolution } from "../resolve/delta.js";
import { causeOf, Session } from "../session.js";
import { isReshaped, isSameProfile, withBlocked } from "../store/profile-rules.js";
import type { StoredRules } from "../store/rules.js";
import { hasTraitTables } from "../store/rules.js";
import type { State } from "../store/state.js";
import { nextRunId } from "../store/state.js";
import { attributionOf } from "./objects.js";

/** What a run has gathered and decided, as far as the profiles follow it. */
interface ProfiledRun {
  readonly base: State;
  readonly tables: Tables;
  readonly intake: Intake | undefined;
  readonly resolution: Resolution | undefined;
}

export interface Profiles {
  readonly change: TableChange | undefined;
  /** The entities whose row is new, different or gone. */
  readonly changed: number;
  /** The values that do not fit their type. */
  readonly passedOver: number;
}

/** `before` has the facts' layouts as they are stored. */
export function profilingOf(config: Config, rules: StoredRules, tables: Tables, before = rules): Profiling {
  const measured = [...rules.facts.values()].filter(({ name }) =>
    rules.profile.metrics.some(({ fact }) => fact === name),
  );
  return {
    attribution: { ...attributionOf(rules), tables },
    rules: withBlocked(config, rules.profile),
    hasTraits: rules.traits.size > 0,
    facts: measured.map((layout) => ({ layout, held: before.facts.get(layout.name) ?? layout })),
  };
}

/** Both sides of each stored profile that differs from what all the rows give. */
export const compareAllProfiles = (profiling: Profiling, runId: number, moves?: Sql, isReshaped = false): Sql => {
  const former = sql`SELECT * FROM ${profiling.attribution.tables.read(PROFILES)} AS p`;
  const steps = [
    ["former", former],
    ["fresh", allProfiles(profiling, runId)],
  ] as const;
  return changedProfiles({ steps, moves, isReshaped }, runId);
};

/** Refuses a `where` that the warehouse does not take, before a statement fails for it that would not say why. */
export async function checkMetrics(session: Session, rules: StoredRules, before: StoredRules): Promise<void> {
  for (const metric of isSameProfile(rules.profile, before.profile) ? [] : rules.profile.metrics) {
    const layout = rules.facts.get(metric.fact);
    if (!metric.where || !layout) continue;
    await session.query(tryMetric(layout, metric)).catch((error: unknown) => {
      if (!(error instanceof NexusError) || error.code !== "warehouse_error") throw error;
      const cause = causeOf(error).replace(/[.!]$/, "");
      throw session.config.invalid({
        path: ["metrics", metric.name, "where"],
        message: `is refused by the warehouse: ${cause}`,
      });
    });
  }
}

/** Brings the profiles of the entities that a run has touched up to date, or all where their rules have changed. */
export async function deriveProfiles(session: Session, run: ProfiledRun, rules: StoredRules): Promise<Profiles> {
  const { base, tables, resolution } = run;
  const runId = nextRunId(base);
  const profiling = profilingOf(session.config, rules, tables, base.rules);
  const reshapes = isReshaped(session.config, base.rules, rules);
  const isWhole = base.rebuiltRunId === runId || reshapes || !isSameProfile(rules.profile, base.rules.profile);
  const whole = () =>
    tables.isEmpty(PROFILES)
      ? firstProfiles(allProfiles(profiling, runId))
      : compareAllProfiles(profiling, runId, resolution?.table, reshapes);
  const select = isWhole ? whole() : await compareTouched(session, run, profiling, rules);
  const changed = select && (await session.scratch("profiles", select));
  const [misfits = [], [tally = new Fields({})] = []] = await ask(session, [
    misfitsOf(profiling, isWhole),
    changed && tallyProfiles(changed, runId),
  ]);
  return {
    change: changed && storeProfiles(changed, tally.counts(["added", "removed"])),
    changed: tally.count("changed"),
    passedOver: warnOfMisfits(session, misfits),
  };
}

const inTouched =
  (touched: Sql, test: Sql): EntityFilter =>
  (entityId) =>
    sql`${entityId} IN (SELECT entity_id FROM ${touched} AS t WHERE ${test})`;

async function compareTouched(session: Session, run: ProfiledRun, profiling: Profiling, rules: StoredRules) {
  const { base, tables, intake, resolution } = run;
  const { attribution } = profiling;
  const rows = gainedRows(tables, intake?.batch?.hasStored ?? true);
  const gained = rows && (await session.scratch("gained rows", withIdentifiers(rows, resolution?.ofBatch ?? tables)));
  const hazards = { hasErased: rules.salt !== null, hasTraitTables: hasTraitTables(session.config, rules) };
  const shaken = disturbedEntities(attribution, gained, hazards);
  const disturbed = shaken && (await session.scratch("disturbed entities", shaken));
  const facts = profiling.facts.flatMap(({ layout, held }) => {
    const { table } = storeOf(layout);
    return [...tables.added(table), ...tables.removed(table, storeOf(held).table)];
  });
  const moves = resolution?.moved ? resolution.table : undefined;
  const redoesAll = countsCandidates(rules.profile);
  const select = touchedEntities({ gained, disturbed, facts, moves, redoesAll });
  if (!select) return undefined;

  // Most runs only add, and are spared the statements that look further.
  const mayRedo = redoesAll || mayRefuse(rules.policy) || (disturbed ?? resolution?.scope.reopened) !== undefined;
  const touched = mayRedo ? await session.scratch("touched entities", select) : sql`touched`;
  const redone = where(touched, sql`is_redone`);
  const redoes = mayRedo && (await session.one(countRows({ redone }))).count("redone") > 0;
  const evidence: Evidence[] = [
    ...(gained
      ? [{ attribution: gainedEvidence(attribution, gained, intake), scope: inTouched(touched, sql`NOT is_redone`) }]
      : []),
    ...(redoes
      ? [{ attribution: await wholeEvidence(session, profiling, redone), scope: inTouched(touched, sql`is_redone`) }]
      : []),
  ];
  const measured = facts.length > 0 ? inTouched(touched, sql`is_measured`) : undefined;
  const fresh = profileRows(
    profiling,
    { evidence, measured, kept: keptProfiles(sql`former`, touched) },
    nextRunId(base),
  );
  const first = mayRedo ? [] : [["touched", select] as const];
  const former = formerProfiles(tables, touched);
  const stored = await session.storeStep("former profiles", withSteps(first, former));
  const steps = [...first, ["former", stored ? sql`SELECT * FROM ${stored}` : former], ["fresh", fresh]] as const;
  return changedProfiles({ steps, moves }, nextRunId(base));
}

/** None of the rows of an entity that builds on what it holds is shared, and their records came with them. */
function gainedEvidence(attribution: Attribution, gained: Sql, intake: Intake | undefined): Attribution {
  const offered = (intake?.revised ?? []).map(({ versions }) => selectFrom(SOURCE_VERSIONS, versions));
  const tables = attribution.tables.with({
    table: SOURCE_VERSIONS,
    remove: "all",
    add: offered.length > 0 ? { rows: subquery(unionAll(offered)) } : undefined,
  });
  const records = intake?.records && subquery(selectFrom(RECORDS, intake.records.versions, sql`kind = 'trait'`));
  return {
    ...narrowed(attribution, gained, records && currentRecords(attribution, tables, records)),
    policy: NO_POLICY,
  };
}

/** Each step is stored, so that the warehouse knows it to be small and reads only what it points at. */
async function wholeEvidence(
  session: Session,
  { attribution, hasTraits }: Profiling,
  entities: Sql,
): Promise<Attribution> {
  const { tables } = attribution;
  const spellings = await session.scratch("their spellings", spellingsOfEntities(entities, attribution));
  const rows = await session.scratch("their rows", withIdentifiers(rowsAround(spellings, attribution), tables));
  if (!hasTraits) return narrowed(attribution, rows, undefined);
  const records = await session.scratch(
    "their traits",
    sql`SELECT * FROM ${recordsAbout(rows, attribution, "trait")} AS x`,
  );
  return narrowed(attribution, rows, currentRecords(attribution, tables, records));
}

/** It counts the values that are new to this run, or all where every profile is worked out. */
function misfitsOf({ attribution: { tables }, rules, facts }: Profiling, isWhole: boolean): Question | undefined {
  const rowsOf = (table: TableDefinition, held = table): Sql[] =>
    isWhole ? [tables.read(table, sql`TRUE`, held)] : tables.added(table);
  const misfits = [
    ...rowsOf(RECORDS).flatMap(
      (records) =>
        misfitTraits(
          where(records, sql`is_latest${isWhole ? sql` OR standalone_since IS NOT NULL` : nothing}`),
          rules,
        ) ?? [],
    ),
    ...facts.flatMap((fact) =>
      rowsOf(storeOf(fact.layout).table, storeOf(fact.held).table).flatMap((versions) =>
        misfitFacts(fact, rules.metrics, versions),
      ),
    ),
  ];
  return misfits.length > 0 ? countMisfits(misfits) : undefined;
}

function warnOfMisfits(session: Session, found: readonly Fields[]): number {
  for (const row of sortRows(found, "label", "name")) {
    const [label, name] = [row.text("label"), row.text("name")];
    session.warn(
      `${label} ${name}: passed over ${counted(row.count("misfits"), "value that does", "values that do")} not fit its type. ` +
        `Mend the source, or set ${label.toLowerCase()}s.${name}.type. Dates such as 03/04/2026 need date_order.`,
    );
  }
  return found.reduce((total, row) => total + row.count("misfits"), 0);
}
