// What the config says of identifiers, as the SQL takes it.

export const NORMALIZERS = ["email", "phone", "domain", "id", "salesforce_id", "lower", "trim", "none"] as const;
export type Normalizer = (typeof NORMALIZERS)[number];

export const NEWEST_CLEANING = 2;

/** All that decides which value a spelling is cleaned to. */
export interface Cleaning {
  readonly version: number;
  readonly normalize: Normalizer;
  readonly countryCode: string | undefined;
  /** Whether Gmail's spellings of one mailbox are one address. */
  readonly aliases?: boolean | undefined;
  /** Whether some column gives its spellings a country of their own. */
  readonly hasRowCountry?: boolean | undefined;
}

export interface TypeSettings extends Cleaning {
  readonly hasRowCountry: boolean;
  readonly placeholders: boolean;
  readonly blocked: readonly string[];
  readonly publicDomains: readonly string[];
  /** The types, as the config spells them, that get a hash of each of its values. */
  readonly hashedAs: readonly string[];
  /** It changes hands, so it never links. */
  readonly temporal: boolean;
}

/** By lower-cased identifier type. */
export type SettingsByType = ReadonlyMap<string, TypeSettings>;

/** The entry for the types that have none. */
export const OTHER_TYPES = "";

export const defaultSettings = (version: number): TypeSettings => ({
  version,
  normalize: version > 1 ? "id" : "trim",
  countryCode: undefined,
  aliases: false,
  hasRowCountry: false,
  placeholders: true,
  blocked: [],
  publicDomains: [],
  hashedAs: [],
  temporal: false,
});

export const settingsOf = (types: SettingsByType, type: string): TypeSettings =>
  types.get(type.toLowerCase()) ?? types.get(OTHER_TYPES) ?? defaultSettings(NEWEST_CLEANING);

export const temporalTypes = (types: SettingsByType): string[] =>
  [...types].filter(([, settings]) => settings.temporal).map(([type]) => type);

/** `max_per_entity` */
export interface EntityLimit {
  readonly type: string;
  readonly most: number;
}

/** Two rows match where the `same` traits are equal and the `similar` ones are close. Traits are in lower case. */
export interface MatchRule {
  readonly name: string;
  readonly same: readonly string[];
  readonly similar: readonly string[];
  readonly entity: string;
  readonly max_group: number;
}

/** What settles which pairs join. Types are in lower case. */
export interface Policy {
  /** Strongest first. Other types come last, and tie. */
  readonly priority: readonly string[];
  readonly limits: readonly EntityLimit[];
  /** The sources whose pairs are never refused. */
  readonly trusted: readonly string[];
  /** Their pairs come last, in this order. */
  readonly matches: readonly MatchRule[];
  /** Whether a decision merges two identifiers, or keeps two apart. */
  readonly hasPairDecisions: boolean;
}

export const NO_POLICY: Policy = { priority: [], limits: [], trusted: [], matches: [], hasPairDecisions: false };

/** Otherwise every link joins all its members, and an entity is just a connected set. */
export const mayRefuse = ({ limits, hasPairDecisions }: Policy): boolean => limits.length > 0 || hasPairDecisions;

/** An entity with several values of this type may be two people. */
export const strongestType = ({ priority }: Pick<Policy, "priority">): string => priority[0] ?? "user_id";

/** The identifiers of one row that link to each other. */
export interface Party {
  readonly entity: string;
  readonly role: string | null;
}
