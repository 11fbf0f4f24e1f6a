// What the config says of identifiers, as the SQL takes it.

export const NORMALIZERS = ["email", "phone", "domain", "lower", "trim", "none"] as const;
export type Normalizer = (typeof NORMALIZERS)[number];

export interface TypeSettings {
  readonly normalize: Normalizer;
  readonly countryCode: string | undefined;
  readonly placeholders: boolean;
  readonly blocked: readonly string[];
  /** It changes hands, so it never links. */
  readonly temporal: boolean;
}

/** By lower-cased identifier type. Other types follow DEFAULT_SETTINGS. */
export type SettingsByType = ReadonlyMap<string, TypeSettings>;

export const DEFAULT_SETTINGS: TypeSettings = {
  normalize: "trim",
  countryCode: undefined,
  placeholders: true,
  blocked: [],
  temporal: false,
};

export const settingsOf = (types: SettingsByType, type: string): TypeSettings =>
  types.get(type.toLowerCase()) ?? DEFAULT_SETTINGS;

export const temporalTypes = (types: SettingsByType): string[] =>
  [...types].filter(([, settings]) => settings.temporal).map(([type]) => type);

/** `max_per_entity` */
export interface EntityLimit {
  readonly type: string;
  readonly most: number;
}

/** What settles which pairs join. Types are in lower case. */
export interface Policy {
  /** Strongest first. Other types come last, and tie. */
  readonly priority: readonly string[];
  readonly limits: readonly EntityLimit[];
  /** The sources whose pairs are never refused. */
  readonly trusted: readonly string[];
  /** Whether a decision merges two identifiers, or keeps two apart. */
  readonly hasPairDecisions: boolean;
}

export const NO_POLICY: Policy = { priority: [], limits: [], trusted: [], hasPairDecisions: false };

/** Otherwise every link joins all its members, and an entity is just a connected set. */
export const mayRefuse = ({ limits, hasPairDecisions }: Policy): boolean => limits.length > 0 || hasPairDecisions;

/** An entity with several values of this type may be two people. */
export const strongestType = ({ priority }: Pick<Policy, "priority">): string => priority[0] ?? "user_id";

/** The identifiers of one row that link to each other. */
export interface Party {
  readonly entity: string;
  readonly role: string | null;
}
