import type { Partitioning } from "../../../adapters/connection.js";
import { EXIT, messageOf, NexusError } from "../../../adapters/errors.js";
import type { FileMark, KnownFiles } from "../../../adapters/files.js";
import type { Column, NamePart } from "../../../sql/dialect.js";
import { type Sql, userTable } from "../../../sql/fragment.js";
import { configuredQuery } from "../../../sql/query.js";
import type { Feed } from "../../../sql/read/window.js";
import { type FeedConfig, feedTitle } from "../../config/model.js";
import { Session } from "../session.js";
import { type FeedFault, type FeedName, feedFault } from "./faults.js";

export interface Opened {
  readonly relation: Sql;
  readonly columns: readonly Column[];
  readonly marks?: readonly FileMark[] | undefined;
  readonly partitioning?: Partitioning | undefined;
  readonly relationIn?: Feed["relationIn"];
}

/** Finds a feed's table, query or files. `needed` are the columns that the config names. */
export async function openFeed(
  session: Session,
  feed: FeedName & Pick<FeedConfig, "origin">,
  needed: readonly (string | undefined)[],
  expected: readonly (string | undefined)[] = [],
  known?: KnownFiles,
): Promise<Opened | FeedFault> {
  const { connection } = session;
  const { origin } = feed;
  try {
    if (origin.kind !== "file") {
      const relation = origin.kind === "table" ? userTable(origin.parts) : configuredQuery(origin.written);
      const facts = origin.kind === "table" ? await connection.describeTable?.(origin.parts) : undefined;
      return { relation, ...(facts ?? { columns: await connection.describe(relation) }) };
    }
    if (!connection.openFiles) {
      return feedFault(
        feed,
        "source_unreadable",
        "this warehouse cannot read local files.",
        "Load the file into a table, and name that with table:.",
      );
    }
    const requiredColumns = needed.flatMap((column) => column?.toLowerCase() ?? []);
    const expectedColumns = expected.filter((column) => column !== undefined);
    const files = await connection.openFiles({
      ...origin.options,
      pattern: origin.written,
      requiredColumns,
      expectedColumns,
      known,
    });
    for (const warning of files.warnings) session.warn(`${feedTitle(feed)}: ${warning}`);
    return files;
  } catch (error) {
    if (error instanceof NexusError) {
      if (error.exitCode !== EXIT.refused) throw error;
      return feedFault(feed, error.code, error.message, ...error.suggestions);
    }
    const what = origin.kind === "query" ? "its query" : `${origin.kind} ${origin.written}`;
    const cause = messageOf(error).split("\n\n")[0]?.replaceAll("\n", " ");
    return feedFault(
      feed,
      "source_unreadable",
      `could not read ${what}: ${cause}`,
      `Check the ${origin.kind}: of ${feed.source} in the config.`,
    );
  }
}

/** The stored names of the tables in a preset's schema or dataset. */
export async function listTables(
  session: Session,
  source: FeedName & Pick<FeedConfig, "origin">,
  schema: readonly NamePart[],
  remedy: string,
): Promise<string[] | FeedFault> {
  try {
    return await session.connection.tablesIn(schema);
  } catch (error) {
    if (error instanceof NexusError && error.exitCode !== EXIT.refused) throw error;
    const message = `could not list schema ${source.origin.written}: ${messageOf(error).split("\n")[0]}`;
    return feedFault(source, "source_unreadable", message, remedy);
  }
}
