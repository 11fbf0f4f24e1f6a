import { randomBytes } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import type { DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import type { ConnectOptions } from "../connection.js";
import { explainFault, notADatabase } from "./faults.js";
import { budgetMemory, type Lift, NO_BUDGET } from "./memory.js";
import { openDatabase } from "./open.js";
import { quoteName, quoteText } from "./quote.js";
import type { DuckDbSettings } from "./settings.js";
import { besideConfig, setUp } from "./setup.js";

export interface Place extends ConnectOptions {
  readonly path: string;
  readonly settings: DuckDbSettings;
}

export interface Attachment {
  readonly driver: DuckDBConnection;
  readonly liftBudget: Lift;
  /** Only in a trial: drops the schema, where it was not there before. */
  readonly tidy: () => Promise<unknown>;
  /** Safe to call twice. */
  close(): void;
}

/** Opens the database, and gives a connection that is ready for nexus's statements. */
export async function attach(place: Place): Promise<Attachment> {
  // A trial makes a file of its own, since removing the real one could take a first run's work with it.
  const standIn =
    place.isTrial && !existsSync(place.path) ? `${place.path}.trial-${randomBytes(4).toString("hex")}` : undefined;
  const database = await openDatabase(standIn ?? place.path, place.settings, place);
  const driver = await database.instance.connect().catch((error: unknown) => {
    database.close();
    throw error;
  });
  let open = true;
  const close = (): void => {
    if (!open) return;
    open = false;
    driver.closeSync();
    database.close();
    if (standIn) rmSync(standIn, { force: true });
  };
  try {
    // A reader may have no right to spill beside the file.
    const liftBudget = place.readOnly || place.settings.memory_limit ? NO_BUDGET : await budgetMemory(driver);
    const created = await prepare(driver, database.instance, place);
    const tidy = async () => place.isTrial && created && driver.run(`DROP SCHEMA ${created}`);
    return { driver, liftBudget, close, tidy };
  } catch (error) {
    close();
    throw explainFault(error, place.path) ?? error;
  }
}

/** Returns the schema, if it had to be created. */
async function prepare(driver: DuckDBConnection, instance: DuckDBInstance, place: Place): Promise<string | undefined> {
  const { path, directory, readOnly, settings } = place;
  const found = await driver.runAndReadAll(
    "SELECT database_name, type = 'duckdb' AND path <> '' FROM duckdb_databases() WHERE database_name = current_database()",
  );
  // Given a data file, DuckDB opens a database in memory, where a commit would be lost.
  if (!readOnly && found.value(1, 0) !== true) throw notADatabase(path);
  // So that paths in a `query:` are relative to the config, like all others.
  await driver.run(`SET file_search_path = ${quoteText(directory)}`);
  await setUp(
    driver,
    instance,
    (settings.setup_sql ?? []).map((statement) => besideConfig(statement, directory)),
  );

  // These come last, so that a USE or a SET in setup_sql moves neither nexus's tables nor its times.
  await driver.run(`SET TimeZone = 'UTC'; SET Calendar = 'gregorian'`);
  const catalog = quoteName(String(found.value(0, 0)));
  const use = (...schemas: string[]) => driver.run(`SET search_path = ${quoteText(schemas.join())}`);
  const [schema, main] = [`${catalog}.${quoteName(settings.schema)}`, `${catalog}.main`];
  if (settings.setup_sql) await use(main);
  if (settings.schema === "main") return undefined;
  const exists = await use(schema, main).then(
    () => true,
    () => false,
  );
  // A reader may come before the schema exists; it then finds no tables.
  if (exists || readOnly) return undefined;
  await driver.run(`CREATE SCHEMA ${schema}`);
  await use(schema, main);
  return schema;
}
