import type { Attribution } from "../../../sql/derive/sign-ins.js";
import { readRecentEvents, readRelationships, readTraits } from "../../../sql/inspect/profile.js";
import type { Stamp } from "../../../sql/stamp.js";
import type { Fields } from "../fields.js";
import { Session } from "../session.js";

export interface Profile {
  readonly traits: readonly { readonly name: string; readonly value: string; readonly occurred_at: Stamp }[];
  /** The most recently updated, in both directions. */
  readonly relationships: readonly {
    readonly type: string;
    readonly entity_a_id: string;
    readonly entity_b_id: string;
    readonly is_active: boolean;
    readonly established_at: Stamp;
  }[];
  readonly relationship_count: number;
  readonly recent_events: readonly {
    readonly source: string;
    readonly event_id: string;
    readonly event_name: string | null;
    readonly role: string | null;
    readonly occurred_at: Stamp;
  }[];
}

const RELATIONSHIPS_SHOWN = 20;
const EVENTS_SHOWN = 10;

export const eventOf = (row: Fields): Profile["recent_events"][number] => ({
  source: row.text("source"),
  event_id: row.text("event_id"),
  event_name: row.optionalText("event_name"),
  role: row.optionalText("role"),
  occurred_at: row.stamp("happened"),
});

/** `allEvents` is for a whole answer, which has read them already, and lists every relationship. */
export async function readProfile(
  session: Session,
  entityId: string,
  attribution: Attribution,
  allEvents?: Profile["recent_events"],
): Promise<Profile> {
  const traits = await session.query(readTraits(entityId, attribution));
  const relationships = await session.query(
    readRelationships(entityId, attribution, allEvents ? undefined : RELATIONSHIPS_SHOWN),
  );
  const events = allEvents ?? (await session.query(readRecentEvents(entityId, attribution, EVENTS_SHOWN))).map(eventOf);
  return {
    traits: traits.map((row) => ({
      name: row.text("trait_name"),
      value: row.text("trait_value"),
      occurred_at: row.stamp("happened"),
    })),
    relationships: relationships.map((row) => ({
      type: row.text("relationship_type"),
      entity_a_id: row.text("entity_a_id"),
      entity_b_id: row.text("entity_b_id"),
      is_active: row.text("is_active") === "true",
      established_at: row.stamp("established"),
    })),
    relationship_count: relationships[0]?.count("total") ?? 0,
    recent_events: events.slice(0, EVENTS_SHOWN),
  };
}
