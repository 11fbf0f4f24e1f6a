import { statSync } from "node:fs";
import { EXIT, messageOf, NexusError, refusal } from "../../../adapters/errors.js";
import { readLocalTable } from "../../../adapters/local.js";
import type { Column } from "../../../sql/dialect.js";
import { type Sql, sql, unionAll, userTable } from "../../../sql/fragment.js";
import { type LabelColumns, WRITTEN, writtenLabels } from "../../../sql/inspect/labels.js";
import { fittingStatements, selectValues } from "../../../sql/values.js";
import { parseTableName } from "../../config/names.js";
import { namesFile, pathFrom } from "../../config/paths.js";
import { formatCount } from "../phrases.js";
import { ColumnFinder } from "../read/columns.js";
import type { Session } from "../session.js";

/** Labels as they were written, in the warehouse. */
interface LabelRows {
  /** A SELECT of WRITTEN. */
  readonly select: Sql;
  readonly hasEntityTypes: boolean;
}

/** A warehouse that cannot read a local file gets its rows in statements, of about 1 MB each. */
const MOST_SENT = 100_000;
const MOST_BYTES_SENT = 20_000_000;

const NEEDED = ["type", "value", "label"];
const SHAPE = "Give it a header with type, value and label, and rows such as: email,ada@example.com,ada";

export const badLabels = (message: string, ...remedies: string[]): NexusError =>
  refusal("invalid_labels", message, ...(remedies.length > 0 ? remedies : [SHAPE]));

function bind(name: string, columns: readonly Column[]): LabelColumns {
  const finder = new ColumnFinder(columns);
  const bound = {
    type: finder.scalar("type"),
    value: finder.scalar("value"),
    label: finder.scalar("label"),
    entityType: finder.optionalScalar("entity_type"),
  };
  if (finder.missing.length > 0) throw badLabels(`${name} has no column ${finder.describeMissing(finder.missing)}`);
  for (const column of finder.nested)
    throw badLabels(`Column ${column.name} of ${name} holds JSON or lists.`, "Give each identifier a row of its own.");
  return bound;
}

function inPlace(name: string, relation: Sql, columns: readonly Column[]): LabelRows {
  const bound = bind(name, columns);
  return { select: writtenLabels(relation, bound), hasEntityTypes: bound.entityType !== undefined };
}

async function openTable(session: Session, name: string): Promise<LabelRows> {
  const { connection } = session;
  const remedy = `Name a table of ${connection.label}, or a .csv, .tsv, .jsonl or .parquet file.`;
  const parts = parseTableName(name);
  if (!parts) throw badLabels(`--labels ${JSON.stringify(name)} is neither a file nor a table's name.`, remedy);
  const columns = await connection.describe(userTable(parts)).catch((error: unknown) => {
    if (error instanceof NexusError && error.code !== "source_unreadable") throw error;
    const grants = error instanceof NexusError ? error.suggestions.filter((advice) => !advice.includes("file:")) : [];
    throw badLabels(`Could not read the table ${name}: ${messageOf(error).split("\n")[0]}`, remedy, ...grants);
  });
  return inPlace(name, userTable(parts), columns);
}

async function sendFile(session: Session, path: string): Promise<LabelRows> {
  const tooLong = (limit: string) =>
    badLabels(
      `${path} is too long: this warehouse takes a file of ${limit}.`,
      "Load it into a table, and name that with --labels.",
    );
  if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MOST_BYTES_SENT)
    throw tooLong(`${MOST_BYTES_SENT / 1e6} MB`);
  const file = await readLocalTable(path, NEEDED, MOST_SENT + 1);
  const hasEntityTypes = bind(path, file.columns).entityType !== undefined;
  if ((file.rows?.length ?? 0) > MOST_SENT) throw tooLong(`${formatCount(MOST_SENT)} labels`);
  const { rows = [], warnings } = hasEntityTypes
    ? await readLocalTable(path, [...NEEDED, "entity_type"], MOST_SENT)
    : file;
  for (const warning of warnings) session.warn(warning);

  const tuples = rows.map((row) => WRITTEN.map((_, index) => row[index] ?? null));
  const parts = fittingStatements(tuples, session.connection.dialect, (part) => ({
    name: "sent labels",
    sql: selectValues(WRITTEN, part),
  }));
  const sent: Sql[] = [];
  for (const { statement } of parts) sent.push(await session.scratch(statement.name, statement.sql));
  return { select: unionAll(sent.map((table) => sql`SELECT * FROM ${table}`)), hasEntityTypes };
}

async function openFile(session: Session, path: string): Promise<LabelRows> {
  const { connection, config } = session;
  if (!connection.openFiles) return sendFile(session, path);
  const file = await connection.openFiles({ pattern: pathFrom(config.directory, path), requiredColumns: NEEDED });
  for (const warning of file.warnings) session.warn(warning);
  return inPlace(path, file.relation, file.columns);
}

/** The file reader's remedies speak of keys in the config, which labels do not have. */
function reworded(error: unknown, path: string): unknown {
  if (!(error instanceof NexusError) || error.exitCode !== EXIT.refused) return error;
  if (error.code === "no_files" && !statSync(path, { throwIfNoEntry: false }))
    return badLabels(`There is no file ${path}.`, "Check the path after --labels.");
  const remedies = error.suggestions.map((remedy) =>
    /`(file:|format|delimiter|encoding|header_row|quoted)/.test(remedy)
      ? "Save it as a .csv in UTF-8, with the header type,value,label on its first line, and with double quotes only around whole values."
      : remedy,
  );
  return badLabels(error.message, ...new Set(remedies));
}

/** `name` is a table, or a path from the working folder. */
export async function openLabels(session: Session, name: string): Promise<LabelRows> {
  if (!namesFile(name)) return openTable(session, name);
  return openFile(session, name).catch((error: unknown) => {
    throw reworded(error, name);
  });
}
