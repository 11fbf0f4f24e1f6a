import { failure } from "../../../../adapters/errors.js";
import { ownTable, type Sql, subquery } from "../../../../sql/fragment.js";
import { createTable, dropTable } from "../../../../sql/functions.js";
import { countOf, countRows } from "../../../../sql/relations.js";
import { storeName } from "../../../../sql/store/facts.js";
import { tableOf } from "../../../../sql/store/literals.js";
import {
  completeDecisions,
  completeRecords,
  copyRows,
  EMPTY_TABLES,
  FORMAT_1_ROWS,
  hashKeys,
  NEW_COLUMNS,
  NEW_TABLES,
} from "../../../../sql/store/migrations/format-2.js";
import { STORED } from "../../../../sql/store/overlay.js";
import { PROFILES } from "../../../../sql/store/profile-table.js";
import type { Claim } from "../../../../sql/store/state.js";
import { DECISIONS, RECORDS, TABLES } from "../../../../sql/store/tables.js";
import { counted, formatCount } from "../../phrases.js";
import { Session } from "../../session.js";
import { addMissingColumns, amend, install, type Objects } from "../install.js";
import type { StoredRules } from "../rules.js";
import { serializeRules } from "../rules.js";
import type { State } from "../state.js";

interface Targets {
  /** The views as format 2 defines them. */
  readonly objects: Objects;
  /** The JSON that a decision records of how its identifier type was cleaned. */
  readonly cleaning: Sql;
  readonly rules: StoredRules;
  /** Works out the profiles, once the other tables are ready. */
  readonly profiles: Sql;
}

/** Each step can be repeated, and the format's number changes last. */
export async function toFormat2(
  session: Session,
  state: State,
  claim: Claim,
  { objects, cleaning, rules, profiles }: Targets,
): Promise<void> {
  const catalog = new Set(state.catalog);
  for (const table of NEW_COLUMNS.filter(({ name }) => catalog.has(name))) await addMissingColumns(session, table);
  if (catalog.has(FORMAT_1_ROWS)) {
    for (const statement of copyRows) await session.execute(statement);
    for (const name of Object.values(NEW_TABLES)) catalog.add(name);
    await checkCopy(session);
  }
  for (const table of EMPTY_TABLES) {
    await session.execute({ name: `create ${table.name}`, sql: createTable(table) });
    catalog.add(table.name);
  }
  if (catalog.has(DECISIONS.name)) await session.execute(completeDecisions(cleaning));
  const stores = [RECORDS.name, ...[...state.rules.facts.values()].map(({ slug }) => storeName(slug))];
  for (const store of stores.filter((name) => catalog.has(name))) await session.execute(hashKeys(store));
  if (catalog.has(RECORDS.name)) await session.execute(completeRecords);
  // A view over a missing table cannot be made. The run that mends the table makes it.
  if (TABLES.every(({ name }) => catalog.has(name))) {
    for (const statement of STORED.only(PROFILES, subquery(profiles)).statements()) await session.execute(statement);
    await install(session, { ...state, catalog }, claim, objects);
  }
  await session.execute({ name: `drop ${FORMAT_1_ROWS}`, sql: dropTable(FORMAT_1_ROWS) });
  await amend(session, claim, {
    format_version: 2,
    cleaning_version: 1,
    spellings: catalog.has(NEW_TABLES.spellings) ? countOf(ownTable(NEW_TABLES.spellings)) : 0,
    profile_rows: countOf(tableOf(PROFILES)),
    rules: serializeRules({
      ...state.rules,
      profile: rules.profile,
      profilesSince: state.lastRunId,
      lastRunOfFormat1: state.lastRunId,
    }),
  });
}

async function checkCopy(session: Session): Promise<void> {
  const found = await session.one(countRows({ original: ownTable(FORMAT_1_ROWS), copied: ownTable(NEW_TABLES.rows) }));
  if (found.count("original") === found.count("copied")) return;
  throw failure(
    "state_damaged",
    `${FORMAT_1_ROWS} has ${counted(found.count("original"), "row")}, but its copy ${NEW_TABLES.rows} has ${formatCount(found.count("copied"))}. The migration stopped, and nothing is lost.`,
    `Drop ${NEW_TABLES.rows} and ${NEW_TABLES.spellings}, and then: nexus migrate`,
  );
}
