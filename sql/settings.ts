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

/** The identifiers of one row that link to each other. */
export interface Party {
  readonly entity: string;
  readonly role: string | null;
}
