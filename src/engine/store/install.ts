import type { TableDefinition } from "../../../sql/dialect.js";
import { render, type View } from "../../../sql/fragment.js";
import { addColumn, createTable, createView, dropTable, dropView } from "../../../sql/functions.js";
import { storeName, viewName } from "../../../sql/store/facts.js";
import { tableOf } from "../../../sql/store/literals.js";
import { amendState, type Claim, createState, type StateChanges } from "../../../sql/store/state.js";
import { TABLES } from "../../../sql/store/tables.js";
import type { Session } from "../session.js";
import { overtaken } from "./lease.js";
import { shortHash } from "./names.js";
import type { State } from "./state.js";

// All DDL happens here, outside the commit, and is safe to repeat after a run that died half way.

export async function amend(session: Session, claim: Claim, changes: StateChanges): Promise<void> {
  if ((await session.execute(amendState(claim, changes))) !== 1) throw overtaken();
}

export interface Objects {
  readonly stores: readonly TableDefinition[];
  readonly views: readonly View[];
}

/** Creates the tables for a first run, and puts back empty any that a rebuild is about to fill. */
async function installTables(session: Session, state: State, claim: Claim): Promise<void> {
  // Where there is a lease, taking it has already made the state.
  if (state.format === null && claim.token === null) await session.execute(createState);
  for (const table of TABLES.filter(({ name }) => !state.catalog.has(name))) {
    await session.execute({ name: `create ${table.name}`, sql: createTable(table) });
  }
}

/** A store only ever gains columns. */
async function installStore(session: Session, state: State, table: TableDefinition): Promise<void> {
  if (state.catalog.has(table.name)) await addMissingColumns(session, table);
  else await session.execute({ name: `create ${table.name}`, sql: createTable(table) });
}

export async function addMissingColumns(session: Session, table: TableDefinition): Promise<void> {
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

/** The stores and views that are missing, or were made from another definition. */
export function staleObjects(session: Session, state: State, { stores, views }: Objects): StaleObject[] {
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

async function installObjects(session: Session, state: State, claim: Claim, wanted: Objects): Promise<void> {
  const stale = staleObjects(session, state, wanted);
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

export async function install(session: Session, state: State, claim: Claim, wanted: Objects): Promise<void> {
  await installTables(session, state, claim);
  await installObjects(session, state, claim, wanted);
}

/** Drops the tables of facts that a rebuild has left out. The commit has emptied them, so a failure here is harmless. */
export async function dropFacts(session: Session, slugs: readonly string[]): Promise<void> {
  for (const drop of slugs.flatMap((slug) => [dropView(viewName(slug)), dropTable(storeName(slug))]))
    await session.execute({ name: "drop a fact", sql: drop }).catch(() => undefined);
}
