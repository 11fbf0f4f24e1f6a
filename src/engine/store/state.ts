import { type NexusError, refusal } from "../../../adapters/errors.js";
import { type Erasure } from "../../../sql/clean/erasure.js";
import type { Stamp } from "../../../sql/stamp.js";
import { tableOf } from "../../../sql/store/literals.js";
import { FORMAT_VERSION } from "../../../sql/store/migrations/format-2.js";
import { readFormat, readState } from "../../../sql/store/state.js";
import { DECISIONS, LOG, MAPPING, READS, ROWS, STATE, TABLES } from "../../../sql/store/tables.js";
import { feedId } from "../../config/model.js";
import type { Fields } from "../fields.js";
import { some } from "../phrases.js";
import type { Session } from "../session.js";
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
}

export interface Totals {
  readonly entities: number;
  readonly identifiers: number;
  readonly storedRows: number;
  readonly logRows: number;
  readonly decisions: number;
}

export interface State {
  /** The `nexus_` tables and views that exist. */
  readonly catalog: ReadonlySet<string>;
  /** NULL where nexus has never written here. */
  readonly format: number | null;
  /** 0 until an epoch starts. */
  readonly epoch: number;
  readonly lastRunId: number;
  readonly logSinceRunId: number;
  readonly totals: Totals;
  /** The rows that the counted tables really hold. */
  readonly actualRows: ReadonlyMap<string, number>;
  readonly rules: StoredRules;
  /** Each view and store that nexus created, with a hash of its definition. */
  readonly objects: ReadonlyMap<string, string>;
  /** By `feedId`. */
  readonly marks: ReadonlyMap<string, Mark>;
  /** The owner of a run that took the lease, and then neither committed nor gave it back. */
  readonly abandonedBy: string | null;
  readonly lease: { readonly owner: string; readonly expiresAt: Stamp } | null;
}

const NO_STATE: Omit<State, "catalog"> = {
  format: null,
  epoch: 0,
  lastRunId: 0,
  logSinceRunId: 0,
  totals: { entities: 0, identifiers: 0, storedRows: 0, logRows: 0, decisions: 0 },
  actualRows: new Map(),
  rules: NO_RULES,
  objects: new Map(),
  marks: new Map(),
  abandonedBy: null,
  lease: null,
};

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

export async function loadState(session: Session): Promise<State> {
  const state = await readOnce(session);
  // A first run elsewhere may have created tables between the listing and the read.
  return state.format && TABLES.some(({ name }) => !state.catalog.has(name)) ? readOnce(session) : state;
}

async function readOnce(session: Session): Promise<State> {
  const catalog = new Set(await session.send([], () => session.connection.listTables(), "list tables"));
  if (!catalog.has(STATE.name)) return { ...NO_STATE, catalog };
  const counted = [MAPPING, LOG, ROWS, DECISIONS].filter(({ name }) => catalog.has(name));
  const rows = await session.query(readState(counted, catalog.has(READS.name))).catch(async (error: unknown) => {
    await explainUnreadable(session);
    throw error;
  });
  const [row] = rows;
  if (!row) {
    throw refusal(
      "state_damaged",
      `${STATE.name} in ${session.connection.label} has lost its row.`,
      "Restore the table from a backup.",
    );
  }
  checkFormat(row.count("format_version"));

  const expiresAt = row.optionalStamp("lease_expires_micros");
  const marks = rows.filter((read) => read.optionalText("source") !== null);
  return {
    catalog,
    format: row.count("format_version"),
    epoch: row.count("epoch"),
    lastRunId: row.count("last_run_id"),
    logSinceRunId: row.count("log_since_run_id"),
    totals: {
      entities: row.count("entities"),
      identifiers: row.count("identifiers"),
      storedRows: row.count("stored_rows"),
      logRows: row.count("log_rows"),
      decisions: row.count("decisions"),
    },
    actualRows: new Map(counted.map(({ name }) => [name, row.count(name)])),
    rules: parseRules(row.optionalText("rules")),
    objects: new Map(JSON.parse(row.optionalText("objects") ?? "[]") as [string, string][]),
    marks: new Map(marks.map((read) => [feedId(markOf(read)), markOf(read)])),
    abandonedBy:
      row.count("lease_expires_micros") > 0 && expiresAt && expiresAt < row.stamp("clock")
        ? row.text("lease_owner")
        : null,
    lease: expiresAt && expiresAt >= row.stamp("clock") ? { owner: row.text("lease_owner"), expiresAt } : null,
  };
}

const markOf = (read: Fields): Mark => ({
  kind: read.text("kind"),
  name: read.text("source"),
  watermark: read.optionalStamp("watermark"),
  origin: read.text("origin"),
  behind: fingerprintOf(read, "behind"),
  ahead: fingerprintOf(read, "ahead"),
});

function checkFormat(format: number): void {
  if (format <= FORMAT_VERSION) return;
  throw refusal(
    "format_too_new",
    `These tables are in format ${format}, from a newer nexus. This release reads formats up to ${FORMAT_VERSION}.`,
    "Upgrade nexus on this machine.",
  );
}

/** Throws where the state cannot be read because it is another tool's, or a later release's. */
async function explainUnreadable(session: Session): Promise<void> {
  const columns = await session.connection.describe(tableOf(STATE)).catch(() => undefined);
  if (!columns) return;
  if (!columns.some(({ name }) => name.toLowerCase() === "format_version")) throw foreignTables(session, [STATE.name]);
  for (const row of await session.query(readFormat)) checkFormat(row.count("format_version"));
}

/** What keeps forgotten values out, once any have been forgotten. */
export const erasureOf = ({ rules, catalog }: State): Erasure | undefined =>
  rules.salt !== null && catalog.has(DECISIONS.name) ? { salt: rules.salt, decided: tableOf(DECISIONS) } : undefined;
