import type { DateOrder } from "../dialect.js";
import type { TypeSettings } from "../settings.js";

// What shapes the stored profiles. It is kept in the state, so that a run knows when to work them all out again.

export const TRAIT_TYPES = ["text", "integer", "number", "boolean", "date", "timestamp"] as const;
export type TraitType = (typeof TRAIT_TYPES)[number];
export type ProfileType = TraitType | { readonly scale: number };

export const PICKS = ["latest", "earliest", "most_frequent"] as const;

export interface TraitRule {
  readonly name: string;
  readonly prefer: readonly string[];
  readonly pick: (typeof PICKS)[number];
  readonly type: TraitType;
  /** An identifier type, in lower case. */
  readonly fromIdentifier?: string | undefined;
}

export interface MetricRule {
  readonly name: string;
  readonly fact: string;
  readonly aggregate: "count" | "sum" | "min" | "max";
  /** Absent in a count. */
  readonly column?: string | undefined;
  readonly where?: string | undefined;
}

export interface Metric extends MetricRule {
  readonly type: ProfileType;
  /** The entity types that its fact can match. */
  readonly entities: readonly string[];
  readonly dateOrder: DateOrder | undefined;
}

/** Whether an entity with no facts has 0, and not NULL. */
export const startsAtZero = ({ aggregate }: MetricRule): boolean => aggregate === "count" || aggregate === "sum";

export interface ProfileRules {
  readonly traits: readonly TraitRule[];
  readonly metrics: readonly Metric[];
  /** The columns of nexus_entities that are no traits, by name. */
  readonly columns: readonly (readonly [name: string, column: string])[];
  /** The identifier types that do not make an entity known. */
  readonly anonymous: readonly string[];
  /** The identifier types that are named like a trait. What they drop is junk there. */
  readonly junkTypes: readonly (readonly [type: string, settings: TypeSettings])[];
  /** A hash of those types' `blocked` lists. The lists stay out of the state, since they may name someone who is forgotten. */
  readonly blocked: string;
  /** The sources whose stamps say nothing of when their rows happened. */
  readonly vintages: readonly string[];
  readonly dateOrders: readonly (readonly [source: string, order: DateOrder])[];
  /** The attribution window in microseconds, where there are limits. */
  readonly window: string | null;
  readonly reusesIds: readonly string[];
}

export const NO_PROFILE_RULES: ProfileRules = {
  traits: [],
  metrics: [],
  columns: [],
  anonymous: [],
  junkTypes: [],
  blocked: "",
  vintages: [],
  dateOrders: [],
  window: null,
  reusesIds: [],
};

export const ruleOfTrait = ({ traits }: ProfileRules, name: string): TraitRule | undefined =>
  traits.find((rule) => rule.name.toLowerCase() === name.toLowerCase());

/** The columns that every entity has after its traits and metrics. */
export const OWN_COLUMNS = ["is_known", "updated_run_id"];
/** Those before them, which no trait may take. */
export const ENTITY_COLUMNS = ["entity_id", "entity_type", "first_seen_at", "last_seen_at"];
