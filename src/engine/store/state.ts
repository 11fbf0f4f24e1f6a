import { type NexusError, refusal } from "../../../adapters/errors.js";
import type { Stamp } from "../../../sql/stamp.js";
import { storeName, storeOf } from "../../../sql/store/facts.js";
import { tableOf } from "../../../sql/store/literals.js";
import { Tables } from "../../../sql/store/overlay.js";
import { readState } from "../../../sql/store/state.js";
import {
  COUNTED,
  FORMAT_VERSION,
  MAPPING,
  OPTIONAL_TABLES,
  RECORDS,
  ROWS,
  SPELLINGS,
  STATE,
  TABLES,
  VALIDITY,
} from "../../../sql/store/tables.js";
import { FORMER_STANDINGS, SOURCE_VERSIONS, UNDONE } from "../../../sql/store/version-tables.js";
import { feedId, withCleaning } from "../../config/model.js";
import { Fields } from "../fields.js";
import { some } from "../phrases.js";
import type { Session } from "../session.js";
import { typedRules } from "./migrations/format-1-rules.js";
import { NO_RULES, parseRules, type StoredRules } from "./rules.js";

export interface Fingerprint {
  readonly rows: number;
  readonly checksum: string;
}

/** How far a feed has been absorbed. */
export interface Mark {
  readonly kind: string;
  readonly name: string;
  readonly watermark: Stamp | null;
  readonly origin: string;
  readonly behind: Fingerprint;
  readonly ahead: Fingerprint;
  /** JSON, and only as it was stored for a `file:` source: its `TrackedFiles`. */
  readonly tracked?: string | null;
}

/** As the last commit recorded them. */
type Totals = Readonly<Record<"entities" | keyof typeof COUNTED, number>>;

export interface State {
  /** The `nexus_` tables and views that exist. */
  readonly catalog: ReadonlySet<string>;
  /** NULL where nexus has never written here. */
  readonly format: number | null;
  /** The version that cleaned the stored values. NULL until a run has committed. */
  readonly cleaning: number | null;
  /** 0 until an epoch starts. */
  readonly epoch: number;
  readonly lastRunId: number;
  /** The last run that started from nothing. */
  readonly rebuiltRunId: number;
  readonly logSinceRunId: number;
  readonly totals: Totals;
  /** It knows how many rows the counted tables really hold. */
  readonly tables: Tables;
  readonly rules: StoredRules;
  /** By name, for every fact that has a store or a view. */
  readonly factSlugs: ReadonlyMap<string, string>;
  /** Each view and store that nexus created, with a hash of its definition. */
  readonly objects: ReadonlyMap<string, string>;
  /** By `feedId`. */
  readonly marks: ReadonlyMap<string, Mark>;
  /** The owner of a run that took the lease, and then neither committed nor gave it back. */
  readonly abandonedBy: string | null;
  readonly lease: { readonly owner: string; readonly expiresAt: Stamp } | null;
}

export const nextRunId = ({ lastRunId }: State): number => lastRunId + 1;

/** The state that a run from nothing builds on. The log, the decisions, the profiles and the views' names outlive it. */
export function afresh(state: State, epoch: number): State {
  const { entityTypes, traits, policy, salt, facts, profile, profilesSince } = state.rules;
  const stores = [...facts.values()].map((fact) => storeOf(fact).table);
  const emptied = [
    MAPPING,
    SPELLINGS,
    ROWS,
    RECORDS,
    SOURCE_VERSIONS,
    FORMER_STANDINGS,
    UNDONE,
    VALIDITY,
    ...OPTIONAL_TABLES,
    ...stores,
  ];
  return {
    ...state,
    epoch,
    rebuiltRunId: nextRunId(state),
    totals: { ...state.totals, entities: 0 },
    tables: state.tables.with(...emptied.map((table) => ({ table, remove: "all" as const }))),
    rules: { ...NO_RULES, entityTypes, traits, policy, salt, profile, profilesSince },
    marks: new Map(),
  };
}

export const fingerprintOf = (row: Fields, part: string): Fingerprint => ({
  rows: row.count(`${part}_rows`),
  checksum: row.optionalText(`${part}_checksum`) ?? "0",
});

export function foreignTables(session: Session, names: readonly string[]): NexusError {
  return refusal(
    "foreign_table",
    `${session.connection.label} holds ${some(names)}, which nexus did not create. Names that start with nexus_ are kept for its own tables.`,
    "Give nexus a schema of its own, under warehouse: in the config.",
    "Or rename or move those tables. nexus has not touched them.",
  );
}

export const isOutdated = ({ format }: State): boolean => format !== null && format < FORMAT_VERSION;

export const OUTDATED = "format_outdated";

export async function loadState(session: Session): Promise<State> {
  const state = await loadAnyFormat(session);
  if (!isOutdated(state)) return state;
  throw refusal(
    OUTDATED,
    `The tables in ${session.connection.label} are in format ${state.format}, and this release works on format ${FORMAT_VERSION}.`,
    "As a user who may write there, and while no other run is in progress: nexus migrate",
  );
}

export async function loadAnyFormat(session: Session): Promise<State> {
  const state = await readOnce(session);
  // A first run elsewhere may have created tables between the listing and the read.
  return state.format === FORMAT_VERSION && TABLES.some(({ name }) => !state.catalog.has(name))
    ? readOnce(session)
    : state;
}

export const listCatalog = async (session: Session): Promise<Set<string>> =>
  new Set(await session.send([], () => session.connection.listTables(), "list tables"));

async function readOnce(session: Session): Promise<State> {
  const catalog = await listCatalog(session);
  return stateOf(session, catalog, catalog.has(STATE.name) ? await readRows(session, catalog) : []);
}

/** From the rows of `readState`. With none, nexus has never written here. */
export function stateOf(session: Session, catalog: ReadonlySet<string>, rows: readonly Fields[]): State {
  const [row = new Fields({})] = rows;
  // Format 1 was 0 until its tables had been created.
  const format = rows.length > 0 ? row.count("format_version") || 1 : null;
  const lastRunId = row.count("last_run_id");
  const cleaning = lastRunId > 0 ? row.count("cleaning_version") || 1 : null;
  if (cleaning && !session.config.cleaning.isStated) session.config = withCleaning(session.config, cleaning);
  const json = row.optionalText("rules");
  const rules = parseRules(json && format === 1 ? typedRules(json, session.config) : json);
  // A fact whose store was dropped by hand starts again when it is next read. An empty store would pass for a whole one.
  const facts = new Map([...rules.facts].filter(([, { slug }]) => catalog.has(storeName(slug))));
  const marks = rows
    .filter((read) => read.optionalText("source") !== null)
    .map(markOf)
    .filter(({ kind, name }) => kind !== "fact" || facts.has(name));
  const expiresAt = row.count("lease_expires_micros") > 0 ? row.stamp("lease_expires_micros") : null;
  const lease = expiresAt && { owner: row.text("lease_owner"), expiresAt };
  const hasExpired = expiresAt !== null && expiresAt < row.stamp("clock");
  return {
    catalog,
    format,
    cleaning,
    epoch: row.count("epoch"),
    lastRunId,
    rebuiltRunId: row.count("rebuilt_run_id"),
    logSinceRunId: row.count("log_since_run_id"),
    totals: row.counts(["entities", ...(Object.keys(COUNTED) as (keyof typeof COUNTED)[])]),
    tables: new Tables(({ name }) => (lastRunId > 0 && catalog.has(name) ? (row.optionalCount(name) ?? undefined) : 0)),
    rules: { ...rules, facts },
    factSlugs: new Map([...rules.facts].map(([name, { slug }]) => [name, slug])),
    objects: new Map(JSON.parse(row.optionalText("objects") ?? "[]") as [string, string][]),
    marks: new Map(marks.map((mark) => [feedId(mark), mark])),
    abandonedBy: hasExpired ? (lease?.owner ?? null) : null,
    lease: hasExpired ? null : lease,
  };
}

/** Refuses a state that is another tool's or a later release's, whether or not the full read works on it. */
async function readRows(session: Session, catalog: ReadonlySet<string>): Promise<Fields[]> {
  const rows = await session.query(readState(({ name }) => catalog.has(name))).catch(async (error: unknown) => {
    const [bare] = await session.query(readState(() => false)).catch(() => []);
    if (bare) checkFormat(session, bare);
    throw error;
  });
  if (rows[0]) {
    checkFormat(session, rows[0]);
    return rows;
  }
  const columns = await session.connection.describe(tableOf(STATE));
  if (!columns.some(({ name }) => name.toLowerCase() === "format_version")) throw foreignTables(session, [STATE.name]);
  throw refusal(
    "state_damaged",
    `${STATE.name} in ${session.connection.label} has lost its row.`,
    "Restore the table from a backup.",
  );
}

const markOf = (read: Fields): Mark => ({
  kind: read.text("kind"),
  name: read.text("source"),
  watermark: read.optionalStamp("watermark"),
  origin: read.text("origin"),
  behind: fingerprintOf(read, "behind"),
  ahead: fingerprintOf(read, "ahead"),
  tracked: read.optionalText("tracked"),
});

function checkFormat(session: Session, row: Fields): void {
  const format = row.optionalCount("format_version");
  if (format === null) throw foreignTables(session, [STATE.name]);
  if (format <= FORMAT_VERSION) return;
  throw refusal(
    "format_too_new",
    `These tables are in format ${format}, from a newer nexus. This release reads formats up to ${FORMAT_VERSION}.`,
    "Upgrade nexus on this machine.",
  );
}
