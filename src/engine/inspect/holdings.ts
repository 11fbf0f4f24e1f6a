import type { Row } from "../../../adapters/connection.js";
import type { Column } from "../../../sql/dialect.js";
import { hasTimeOfDay } from "../../../sql/inspect/export.js";
import { readFactRows, readSpellings, readTraitHistory, readWindows } from "../../../sql/inspect/holdings.js";
import { readRecentEvents } from "../../../sql/inspect/profile.js";
import { type Stamp, stampFromMicros } from "../../../sql/stamp.js";
import { type Identifier, identifierOf } from "../clean/identifier.js";
import { attributionOf } from "../derive/objects.js";
import type { Session } from "../session.js";
import type { State } from "../store/state.js";
import { headerOf } from "./header.js";
import { eventOf, type Profile, readProfile } from "./profile.js";

interface FactRow {
  /** Only a `current` row is in the fact's table. */
  readonly status: "current" | "replaced" | "deleted" | "rejected";
  /** As text, so that no number loses a digit. */
  readonly columns: Readonly<Record<string, string | null>>;
}

/** What is stored on an entity, beyond its identifiers and its profile. */
export interface Holdings {
  /** The other ways in which sources wrote its identifiers. */
  readonly spellings: readonly (Identifier & { readonly written: string })[];
  readonly temporal_identifiers: readonly (Identifier & {
    readonly valid_from: Stamp;
    readonly valid_to: Stamp | null;
  })[];
  /** Oldest first within each trait. */
  readonly trait_history: readonly {
    readonly name: string;
    readonly value: string;
    readonly source: string;
    readonly event_id: string | null;
    readonly occurred_at: Stamp;
  }[];
  readonly events: Profile["recent_events"];
  /** The facts that have rows of this entity. */
  readonly facts: readonly { readonly name: string; readonly rows: readonly FactRow[] }[];
}

const cellOf = (column: Column, value: string | null = null): string | null =>
  value !== null && hasTimeOfDay(column) && /^-?\d+$/.test(value) ? stampFromMicros(BigInt(value)) : value;

async function readFacts(session: Session, state: State, entityId: string): Promise<Holdings["facts"]> {
  const layouts = [...state.rules.facts.values()].filter(({ match }) => match.length > 0);
  if (layouts.length === 0) return [];
  const found = await session.query(readFactRows(layouts, entityId, session.config.identifiers));
  return layouts.flatMap(({ name, columns }, place) => {
    const header = headerOf(session, columns);
    const rows = found
      .filter((row) => row.count("fact") === place)
      .map((row): FactRow => {
        const cells = JSON.parse(row.text("cells")) as Row;
        const named = header.map((column, index) => [column.name, cellOf(column, cells[`c${index}`])] as const);
        return { status: row.text("standing") as FactRow["status"], columns: Object.fromEntries(named) };
      });
    return rows.length > 0 ? { name, rows } : [];
  });
}

/** The profile with no limit on its relationships, and all else that is stored. */
export async function readHoldings(session: Session, state: State, entityId: string): Promise<Profile & Holdings> {
  const attribution = attributionOf(state.rules, session.config);
  const events = (await session.query(readRecentEvents(entityId, attribution, undefined))).map(eventOf);
  const profile = await readProfile(session, entityId, state.rules, events);
  const spellings = await session.query(readSpellings(entityId));
  const hasTemporals = [...state.rules.identifiers.values()].some(({ temporal }) => temporal);
  const windows = hasTemporals ? await session.query(readWindows(entityId)) : [];
  const history = await session.query(readTraitHistory(entityId, attribution));
  return {
    ...profile,
    spellings: spellings.map((row) => ({ ...identifierOf(row), written: row.text("raw_value") })),
    temporal_identifiers: windows.map((row) => ({
      ...identifierOf(row),
      valid_from: row.stamp("held_from"),
      valid_to: row.optionalStamp("held_to"),
    })),
    trait_history: history.map((row) => ({
      name: row.text("name"),
      value: row.text("content"),
      source: row.text("source"),
      event_id: row.optionalText("event_id"),
      occurred_at: row.stamp("happened"),
    })),
    events,
    facts: await readFacts(session, state, entityId),
  };
}
