import type { Column } from "../../sql/dialect.js";
import { readDiff } from "../../sql/inspect/export.js";
import { DIFF_COLUMNS } from "../../sql/operations/regrouping.js";
import type { Config } from "../config/model.js";
import { DIFF_STEP, type DiffWriter } from "../engine/operations/regrouping.js";
import { Destination } from "./destination.js";
import { formatOf } from "./formats.js";
import { type Caller, writeRows } from "./write.js";

/** Checks the place before the rebuild starts, and gives the rest of the work. */
export async function prepareDiff(
  file: string,
  config: Config,
  { config: given, signal }: Caller,
): Promise<DiffWriter> {
  const destination = await Destination.check(file, config, given, "--diff");
  const format = formatOf(file, undefined, "End the name after --diff in .csv, .jsonl or .parquet.");
  return async (session, rows) => {
    const type = session.connection.dialect.types.text;
    const columns = DIFF_COLUMNS.map((name): Column => ({ name, kind: "text", type }));
    const output = { step: DIFF_STEP, format, destination, signal };
    return { file, format, rows: await writeRows(session, readDiff(rows), columns, output) };
  };
}
