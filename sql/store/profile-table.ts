import type { TableDefinition } from "../dialect.js";

/** The part of the stored format that holds each entity's profile. All the rows of an entity are written together. */
export const PROFILES = {
  name: "nexus_profiles",
  columns: {
    entity_id: "text",
    entity_key: "integer",
    /** An entity has one `entity` row, and one for each `trait` and `metric`. One that has ended has only `gone`. */
    part: "text",
    /** The entity's type, or the trait's or metric's name. */
    name: "text",
    /** Whether the entity is known; the value, which is empty once erased; or the entity that it merged into. */
    content: "text",
    source: "text",
    first_seen_at: "timestamp",
    /** When the entity was last seen, or the value was given. */
    occurred_at: "timestamp",
    /** What the row won by, least first. A later run holds its own candidates against these. */
    rank_no: "integer",
    time_order: "integer",
    stamp_order: "integer",
    /** The `entity_key` of the entity that it merged into. */
    heir_key: "integer",
    /** The run that last changed the entity. */
    run_id: "integer",
  },
  clusterBy: ["entity_key"],
  probedBy: ["entity_key", "heir_key", "run_id"],
} as const satisfies TableDefinition;
