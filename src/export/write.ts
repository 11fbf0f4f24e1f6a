import { failure } from "../../adapters/errors.js";
import { type FileJob, type Page, type Written, writePages } from "../../adapters/local.js";
import type { Column } from "../../sql/dialect.js";
import type { Statement } from "../../sql/fragment.js";
import { counted } from "../engine/phrases.js";
import type { Session } from "../engine/session.js";
import type { Destination } from "./destination.js";
import type { ExportFormat } from "./formats.js";

/** What the library was started with. */
export interface Caller {
  readonly config?: unknown;
  readonly signal?: AbortSignal;
}

export interface Output {
  readonly step: string;
  readonly format: ExportFormat;
  readonly destination: Destination;
  readonly signal: AbortSignal | undefined;
}

/** Writes the rows of a statement of sql/inspect/export.ts under the header `columns`, and says how many there were. */
export async function writeRows(
  session: Session,
  statement: Statement,
  columns: readonly Column[],
  { step, format, destination, signal }: Output,
): Promise<number> {
  async function* pages(): AsyncIterable<Page> {
    let read = 0;
    for await (const page of session.stream(statement)) {
      signal?.throwIfAborted();
      yield page.map((row) => columns.map((_, index) => row.optionalText(`c${index}`)));
      read += page.length;
      session.progress(counted(read, "row"));
    }
  }
  function write(path: string): Promise<Written> {
    const job: FileJob = {
      path,
      format,
      columns,
      signal,
      warn: (message) => session.warn(message),
      explain: (error) => destination.explain(error),
    };
    const copy = session.connection.copyToFile?.bind(session.connection);
    return copy ? session.send([statement], () => copy(statement, job)) : writePages(pages(), job);
  }
  function orInterrupted(error: unknown): never {
    if (!signal?.aborted) throw error;
    throw failure(
      "interrupted",
      `Interrupted. ${destination.file} was not written.`,
      "Run the command again when you are ready.",
    );
  }

  const { rows, formulas } = await session.step(
    step,
    () => destination.replace(write, signal).catch(orInterrupted),
    (written) => counted(written.rows, "row"),
  );
  if (formulas > 0) {
    session.warn(
      `${counted(formulas, "value")} got a leading ' because a spreadsheet would see a formula. JSON Lines and Parquet keep every value as it is.`,
    );
  }
  return rows;
}
