import type { Attribution } from "../../../sql/derive/sign-ins.js";
import { readProfileRows, readRecentEvents, readRelationships } from "../../../sql/inspect/profile.js";
import type { Stamp } from "../../../sql/stamp.js";
import { startsAtZero } from "../../../sql/store/profile-rules.js";
import { attributionOf } from "../derive/objects.js";
import { Fields } from "../fields.js";
import { Session } from "../session.js";
import type { StoredRules } from "../store/rules.js";
import type { ProfileValue } from "./profile-feed.js";
import { profileValue } from "./profile-feed.js";

export interface Profile {
  readonly traits: readonly {
    readonly name: string;
    readonly value: string;
    readonly occurred_at: Stamp;
    readonly source: string;
  }[];
  readonly metrics: readonly { readonly name: string; readonly value: ProfileValue }[];
  readonly is_known: boolean;
  readonly updated_run_id: number;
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

async function recentEvents(session: Session, entityId: string, attribution: Attribution, { sources }: StoredRules) {
  const read = (guesses: boolean) => session.query(readRecentEvents(entityId, attribution, EVENTS_SHOWN, guesses));
  // A long-form row has no record of its own, and a reused id needs all its deliveries.
  const guesses = attribution.reusesIds.length === 0 && [...sources.values()].some(({ identifiers }) => identifiers);
  const rows = await read(guesses);
  return (rows[0]?.count("unfound") ? await read(false) : rows).map(eventOf);
}

/** `allEvents` is for a whole answer, which has read them already, and lists every relationship. */
export async function readProfile(
  session: Session,
  entityId: string,
  rules: StoredRules,
  allEvents?: Profile["recent_events"],
): Promise<Profile> {
  const attribution = attributionOf(rules, session.config);
  const rows = await session.query(readProfileRows(entityId));
  const partsOf = (part: string) => rows.filter((row) => row.text("part") === part);
  const [entity = new Fields({})] = partsOf("entity");
  const relationships =
    entity.count("has_relationships") > 0
      ? await session.query(readRelationships(entityId, attribution, allEvents ? undefined : RELATIONSHIPS_SHOWN))
      : [];
  const entityType = entity.optionalText("name")?.toLowerCase() ?? "";
  const events = allEvents ?? (await recentEvents(session, entityId, attribution, rules));
  return {
    traits: partsOf("trait").map((row) => ({
      name: row.text("name"),
      value: row.text("content"),
      occurred_at: row.stamp("happened"),
      source: row.text("source"),
    })),
    metrics: rules.profile.metrics
      .filter(({ entities }) => entities.includes(entityType))
      .map((metric) => {
        const stored = partsOf("metric")
          .find((row) => row.text("name") === metric.name)
          ?.text("content");
        return { name: metric.name, value: profileValue(stored ?? (startsAtZero(metric) ? "0" : null), metric.type) };
      }),
    is_known: entity.optionalText("content") === "true",
    updated_run_id: entity.count("run_id"),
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
