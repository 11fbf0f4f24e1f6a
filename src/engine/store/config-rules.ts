import { groupBy } from "../../../sql/group.js";
import type { Normalizer, Party, TypeSettings } from "../../../sql/settings.js";
import type { Match } from "../../../sql/store/facts.js";
import type { Keyed } from "../../../sql/store/source-versions.js";
import type {
  AnyFeedConfig,
  FactConfig,
  FeedConfig,
  IdentifierColumnConfig,
  SourceConfig,
} from "../../config/model.js";

// The parts of the config that shape absorbed data, as they are stored. A key at its default is left out, so that a
// key which a later release adds changes no stored rule. Column names are in lower case.

export interface TypeRule {
  readonly normalize: Normalizer;
  readonly country_code?: string;
  readonly aliases?: boolean;
  readonly hashed_as?: readonly string[];
  readonly placeholders?: boolean;
  readonly temporal?: boolean;
}

/** All that decides which rows are the same row, and what their values are. */
export interface SourceRule {
  /** Absent in the long form. */
  readonly identifiers?: readonly IdentifierColumnConfig[];
  readonly event_id?: string;
  readonly event_name?: string;
  readonly occurred_at?: string;
  readonly valid_to?: string;
  readonly encoding?: string;
  readonly key?: readonly string[];
  readonly revision?: string;
  readonly deleted?: string;
  readonly former_links?: "keep";
}

export interface FactRule {
  readonly key: readonly string[];
  readonly revision?: string;
  readonly deleted?: string;
  readonly occurred_at?: string;
  readonly stamp?: string;
  readonly match: readonly Match[];
}

/**
 * A key that may be added or removed, but not changed: rows that are read again would stand beside what they gave
 * before. Without a `date_order` an ambiguous date refuses the run, so a first one changes no stored time.
 */
export interface Pin {
  readonly feed: string;
  readonly subject:
    | { readonly key: "date_order" }
    | { readonly key: "traits"; readonly name: string; readonly of: Party }
    | { readonly key: "relationships"; readonly type: string; readonly from: Party; readonly to: Party };
  readonly values: readonly string[];
}

export const configKey = ({ kind, name }: FeedConfig): string => `${kind}s.${name}`;

const lowerColumn = <Entry extends Match | IdentifierColumnConfig>(entry: Entry): Entry => ({
  ...entry,
  column: entry.column.toLowerCase(),
  ...(entry.country_column && { country_column: entry.country_column.toLowerCase() }),
});

const given = (keys: Readonly<Record<string, string | undefined>>): [string, string][] =>
  Object.entries(keys).flatMap(([key, value]) => (value ? [[key, value.toLowerCase()]] : []));

export const typeRule = ({
  normalize,
  countryCode,
  aliases,
  hashedAs,
  placeholders,
  temporal,
}: TypeSettings): TypeRule => ({
  normalize,
  ...(countryCode && { country_code: countryCode }),
  ...(aliases && { aliases }),
  ...(hashedAs.length > 0 && { hashed_as: hashedAs }),
  ...(!placeholders && { placeholders }),
  ...(temporal && { temporal }),
});

/** Absent where the stamp is the revision. */
const revisionColumn = ({ keying, vintage, ingestedAt }: SourceConfig): string | undefined =>
  !vintage && keying?.revision?.toLowerCase() === ingestedAt.toLowerCase() ? undefined : keying?.revision;

export const keyedBy = (source: string, rule: SourceRule): Keyed => ({
  source,
  byStamp: rule.revision === undefined,
  hasDeletions: rule.deleted !== undefined,
  keepsFormerLinks: rule.former_links === "keep",
});

export function sourceRule(source: SourceConfig): SourceRule {
  const { identifiers, eventId, eventName, occurredAt, validTo, origin, keying } = source;
  const encoding = origin.kind === "file" ? origin.options.encoding : undefined;
  const keys = given({
    event_id: eventId,
    event_name: eventName,
    occurred_at: occurredAt,
    valid_to: validTo,
    encoding,
  });
  return {
    ...(identifiers && { identifiers: identifiers.map(lowerColumn) }),
    ...Object.fromEntries(keys.filter(([key, column]) => column !== key)),
    ...(keying && { key: keying.key.map((column) => column.toLowerCase()) }),
    ...Object.fromEntries(given({ revision: revisionColumn(source), deleted: keying?.deleted })),
    ...(keying?.keepsFormerLinks && { former_links: "keep" }),
  };
}

export const factRule = ({ key, revision, deleted, occurredAt, match, vintage, ingestedAt }: FactConfig): FactRule => ({
  key: key.map((column) => column.toLowerCase()),
  ...Object.fromEntries(given({ revision, deleted, occurred_at: occurredAt, stamp: vintage ? undefined : ingestedAt })),
  match: match.map(lowerColumn),
});

export function pinsOf(feed: AnyFeedConfig): Pin[] {
  const party = ({ entity, role }: Party): Party => ({ entity, role });
  const { traits, relationships } = feed.kind === "source" ? feed : { traits: [], relationships: [] };
  const all: { subject: Pin["subject"]; value: string | undefined }[] = [
    { subject: { key: "date_order" }, value: feed.dateOrder },
    ...traits.map((trait) => ({
      subject: { key: "traits", name: trait.name, of: party(trait) } as const,
      value: trait.column,
    })),
    ...relationships.map(({ type, from, to, isActive }) => ({
      subject: { key: "relationships", type, from: party(from), to: party(to) } as const,
      value: isActive,
    })),
  ];
  return groupBy(
    all.filter(({ value }) => value !== undefined),
    ({ subject }) => JSON.stringify(subject),
  ).map((alike) => ({
    feed: configKey(feed),
    subject: alike[0].subject,
    values: alike.flatMap(({ value }) => value?.toLowerCase() ?? []).sort(),
  }));
}
