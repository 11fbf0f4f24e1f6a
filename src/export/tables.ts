import { refusal } from "../../adapters/errors.js";
import type { Column } from "../../sql/dialect.js";
import { ownTable } from "../../sql/fragment.js";
import { TABLES } from "../../sql/store/tables.js";
import { didYouMean } from "../config/names.js";
import type { Session } from "../engine/session.js";
import { guardReadable } from "../engine/store/guards.js";
import { loadState } from "../engine/store/state.js";

const PREFIX = "nexus_";
const PUBLIC = [
  "resolved_(.+_)?identifiers",
  "resolution_log",
  "entity_identifiers(_edges)?",
  "watermarks",
  "runs",
  "fact_.+",
  "rejected_rows",
  "identifier_validity",
  "events",
  "entity_participants",
  "resolved_entity_traits",
  "entities",
  "relationships",
  "refused_links",
];
const PUBLIC_NAME = new RegExp(`^${PREFIX}(${PUBLIC.join("|")})$`);

/** The full name of the public table that the user means. */
export async function findPublicTable(session: Session, written: string): Promise<string> {
  const state = await loadState(session);
  guardReadable(session, state, []);
  const { catalog, objects } = state;
  const own = [...TABLES.map(({ name }) => name), ...objects.keys()];
  const names = [...catalog].filter((name) => own.includes(name) && PUBLIC_NAME.test(name)).sort();
  const wanted = written.trim().toLowerCase();
  const found = names.find((name) => name === wanted || name === PREFIX + wanted);
  if (found) return found;
  const short = names.map((name) => name.slice(PREFIX.length));
  throw refusal(
    "unknown_table",
    `There is no public table named ${written}.${didYouMean(wanted, wanted.startsWith(PREFIX) ? names : short)}`,
    `The tables are ${short.join(", ")}.`,
  );
}

/** Without the hashes that only speed up nexus's own probes. A user's column of such a name stays. */
export async function publicColumns(session: Session, table: string): Promise<Column[]> {
  const stored = TABLES.find(({ name }) => name === table)?.columns ?? {};
  const columns = await session.send([], () => session.connection.describe(ownTable(table)), `describe ${table}`);
  return columns.filter(({ name }) => !(/_key$/i.test(name) && stored[name.toLowerCase()] === "integer"));
}
