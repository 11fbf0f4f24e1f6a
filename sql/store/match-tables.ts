import type { TableDefinition } from "../dialect.js";

// The part of the stored format that serves match rules. Both tables follow from the rows and the records, and are
// created once there is a rule.

export const SIMILAR = Array.from({ length: 8 }, (_, place) => `similar_${place + 1}`);

/** Each source row that has all the traits of a rule, once for each such rule. */
export const CANDIDATES = {
  name: "nexus_match_candidates",
  columns: {
    /** The rule's place in the config, from 1. */
    rule_no: "integer",
    /** The values as they are compared. A group is the rows of one rule that agree on `same_values`. */
    group_key: "integer",
    same_values: "text",
    ...Object.fromEntries(SIMILAR.map((name) => [name, "text"] as const)),
    /** What the row's traits point at: its edge id, or in a table of traits its identifier's value. */
    about: "text",
    about_key: "integer",
    source: "text",
    event_id: "text",
    /** Its strongest identifier, and when that occurred. */
    identifier_id: "integer",
    spelling_id: "integer",
    moment: "timestamp",
    run_id: "integer",
  },
  clusterBy: ["group_key"],
  probedBy: ["group_key", "about_key"],
} as const satisfies TableDefinition;

/** Each two identifiers that match in a group. */
export const MATCHED = {
  name: "nexus_matched_pairs",
  columns: {
    rule_no: "integer",
    group_key: "integer",
    low_id: "integer",
    high_id: "integer",
    low_spelling: "integer",
    high_spelling: "integer",
    first_at: "timestamp",
  },
  clusterBy: ["group_key"],
  probedBy: ["group_key", "low_id", "high_id"],
} as const satisfies TableDefinition;
