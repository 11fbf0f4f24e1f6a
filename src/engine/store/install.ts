import { profileViews, rejectedRecords } from "../../../sql/derive/profiles.js";
import { entityTypeView, FIXED_VIEWS, rejectedRowsView, type View } from "../../../sql/derive/views.js";
import type { TableDefinition } from "../../../sql/dialect.js";
import { render } from "../../../sql/fragment.js";
import { addColumn, createTable, createView } from "../../../sql/functions.js";
import { refusedLinks } from "../../../sql/store/decisions.js";
import { dropFact, type FactLayout, factView, rejectedFacts, storeOf } from "../../../sql/store/facts.js";
import { tableOf } from "../../../sql/store/literals.js";
import { createState, FORMAT_VERSION, MIGRATIONS } from "../../../sql/store/migrations/format-2.js";
import { amendState, type Claim, type StateChanges } from "../../../sql/store/state.js";
import { TABLES } from "../../../sql/store/tables.js";
import type { Session } from "../session.js";
import { overtaken } from "./lease.js";
import { shortHash } from "./names.js";
import type { StoredRules } from "./rules.js";
import { type State } from "./state.js";

// All DDL happens here, outside the commit, and is safe to repeat after a run that died half way.

async function amend(session: Session, claim: Claim, changes: StateChanges): Promise<void> {
  if ((await session.execute(amendState(claim, changes))) !== 1) throw overtaken();
}

/** The stores and views that depend on the config and the data. */
function objectsFor(rules: StoredRules): { stores: TableDefinition[]; views: View[] } {
  const facts = [...rules.facts.values()];
  return {
    stores: facts.map((fact) => storeOf(fact).table),
    views: [
      ...FIXED_VIEWS,
      refusedLinks,
      ...[...rules.entityTypes].map(([type, slug]) => entityTypeView(type, slug)),
      ...facts.map(factView),
      ...profileViews(rules.traits),
      rejectedRowsView([rejectedRecords, ...facts.map(rejectedFacts)]),
    ],
  };
}

/** Brings the tables up to this release's format, and puts back empty any that a rebuild is about to fill. */
async function installTables(session: Session, state: State, claim: Claim): Promise<void> {
  // Where there is a lease, taking it has already made the state.
  if (state.format === null && claim.token === null) await session.execute(createState);
  for (let format = state.format || FORMAT_VERSION; format < FORMAT_VERSION; format++) {
    for (const statement of MIGRATIONS[format - 1] ?? []) await session.execute(statement);
    await amend(session, claim, { format_version: format + 1 });
  }
  for (const table of TABLES.filter(({ name }) => !state.catalog.has(name))) {
    await session.execute({ name: `create ${table.name}`, sql: createTable(table) });
  }
  if (!state.format) await amend(session, claim, { format_version: FORMAT_VERSION });
}

/** A store only ever gains columns. */
async function installStore(session: Session, state: State, table: TableDefinition): Promise<void> {
  if (!state.catalog.has(table.name)) {
    await session.execute({ name: `create ${table.name}`, sql: createTable(table) });
    return;
  }
  const present = await session.send([], () => session.connection.describe(tableOf(table)), `describe ${table.name}`);
  for (const [column, type] of Object.entries(table.columns)) {
    if (present.some(({ name }) => name.toLowerCase() === column)) continue;
    await session.execute({ name: `add a column to ${table.name}`, sql: addColumn(table.name, column, type) });
  }
}

interface StaleObject {
  readonly name: string;
  readonly hash: string;
  readonly install: () => Promise<unknown>;
}

/** The stores and views that are missing, or are not as `rules` define them. */
export function staleObjects(session: Session, state: State, rules: StoredRules): StaleObject[] {
  const { stores, views } = objectsFor(rules);
  return [
    ...stores.map((table) => ({
      name: table.name,
      sql: createTable(table),
      install: () => installStore(session, state, table),
    })),
    ...views.map(({ name, select }) => {
      const sql = createView(name, select);
      return { name, sql, install: () => session.execute({ name: `create ${name}`, sql }) };
    }),
  ]
    .map((object) => ({ ...object, hash: shortHash(render(object.sql, session.connection.dialect)) }))
    .filter(({ name, hash }) => !state.catalog.has(name) || state.objects.get(name) !== hash);
}

async function installObjects(session: Session, state: State, claim: Claim, rules: StoredRules): Promise<void> {
  const stale = staleObjects(session, state, rules);
  if (stale.length === 0) return;
  const record = (hashOf: (object: { hash: string }) => string): Promise<void> => {
    const kept = [...state.objects].filter(([name]) => state.catalog.has(name));
    const objects = new Map([...kept, ...stale.map((object) => [object.name, hashOf(object)] as const)]);
    return amend(session, claim, { objects: JSON.stringify([...objects]) });
  };
  // The names are recorded first, or a run that died here would leave tables that look like another tool's.
  await record(() => "");
  for (const object of stale) await object.install();
  await record(({ hash }) => hash);
}

export async function install(session: Session, state: State, claim: Claim, rules: StoredRules): Promise<void> {
  await installTables(session, state, claim);
  await installObjects(session, state, claim, rules);
}

/** Drops the tables of facts that a rebuild has left out. The commit has emptied them, so a failure here is harmless. */
export async function dropFacts(session: Session, facts: readonly FactLayout[]): Promise<void> {
  for (const fact of facts)
    for (const statement of dropFact(fact)) await session.execute(statement).catch(() => undefined);
}

/** A fact whose store was dropped by hand starts again when it is next read. An empty store would pass for a whole one. */
export const survivingRules = ({ rules, catalog }: State): StoredRules => ({
  ...rules,
  facts: new Map([...rules.facts].filter(([, fact]) => catalog.has(storeOf(fact).table.name))),
});
