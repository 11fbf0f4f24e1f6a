import { SEGMENT_DEFAULTS } from "../../sql/read/presets/segment.js";
import { SNOWPLOW_DEFAULTS } from "../../sql/read/presets/snowplow.js";
import { type Guess, meaningOf } from "./recognize.js";
import type { Sample, SampledColumn } from "./sample.js";
import { columnEntry, type Entry, scalar } from "./yaml.js";

// The guesses that cannot merge anyone: presets, the event id and traits.

const PRESET_COLUMNS: readonly (readonly [preset: string, slugs: readonly string[]])[] = [
  ["snowplow", ["collector_tstamp", "domain_userid"]],
  ["ga4", ["user_pseudo_id", "event_timestamp"]],
  ["segment", ["anonymous_id", "received_at", "id"]],
  ["gmail", ["thread_id", "internal_date"]],
  ["google_calendar", ["organizer", "attendees"]],
];

/** Loaders often keep a whole API record in one column. */
const RAW_RECORD = /^(raw_record|airbyte_data)$/;
const PRESET_NAMES: readonly (readonly [preset: string, hint: RegExp])[] = [
  ["gmail", /gmail|"threadId"/],
  ["google_calendar", /calendar|"iCalUID"/],
];

export function presetOf({ columns, origin }: Sample): string | undefined {
  const byColumns = PRESET_COLUMNS.find(([, slugs]) =>
    slugs.every((slug) => columns.some((column) => column.slug === slug)),
  );
  const raw = columns.find(({ slug }) => RAW_RECORD.test(slug));
  const clues = raw ? [...raw.values, origin.written.toLowerCase()] : [];
  return (byColumns ?? PRESET_NAMES.find(([, hint]) => clues.some((clue) => hint.test(clue))))?.[0];
}

/** A cookie that the preset passes over comes last anyway. Listed, it would be an error once the user takes the preset. */
export function isWorthRanking(sample: Sample, type: string): boolean {
  const preset = presetOf(sample);
  const defaults = preset === "segment" ? SEGMENT_DEFAULTS : preset === "snowplow" ? SNOWPLOW_DEFAULTS : undefined;
  return !defaults || meaningOf(type) !== "device" || defaults.identifiers.includes(type);
}

const EVENT_IDS = [
  /^event_?id$/,
  /^(message_id|id|uuid)$/,
  /^(order|transaction|ticket|rec|record|row)_?(id|number|no)$/,
];

const unclaimed = ({ columns }: Sample, guesses: readonly Guess[]): SampledColumn[] =>
  columns.filter((column) => !guesses.some((guess) => guess.column === column));

/** Other than one that says so by its name, an event id must be different in every sampled row. */
export function eventIdEntries(sample: Sample, guesses: readonly Guess[]): Entry[] {
  const fits = ({ kind, slug, values, cells }: SampledColumn) =>
    (kind === "text" || kind === "integer") && (slug.startsWith("event") || new Set(values).size === cells.length);
  const free = unclaimed(sample, guesses).filter(fits);
  const [column] = EVENT_IDS.flatMap((pattern) => free.filter(({ slug }) => pattern.test(slug)));
  return column ? [{ yaml: `event_id: ${scalar(column.name)}`, column: column.name }] : [];
}

const TRAIT_PREFIX = /^((context_)?traits|properties|property)_/;
const TRAIT =
  /^((first|last|given|family|middle|full|display|sur|nick)_?name|job_title|company(_name)?|gender|date_of_birth|birth_?(date|day)|dob|city|suburb|country(_code)?|region|post_?code|postal_code|zip(_code)?|language|locale|time_?zone|plan|tier)$/;
/** In a row about an event or a product, these describe that and not the person. */
const VAGUE_TRAIT = /^(name|title|state)$/;
const ABOUT_A_THING = /(^|_)(event|page|url|path|product|sku|order|ticket|item|price|amount|campaign)(_|$)/;

export const isAboutPeople = ({ columns }: Sample): boolean => !columns.some(({ slug }) => ABOUT_A_THING.test(slug));

export function traitEntries(sample: Sample, guesses: readonly Guess[]): Entry[] {
  const aboutPeople = isAboutPeople(sample);
  const parties = guesses.flatMap(({ party, role, off }) => (party && !role && !off ? `${party}_` : []));
  const traits = new Map<string, string>();
  for (const { name, slug, kind } of unclaimed(sample, guesses)) {
    const prefix = TRAIT_PREFIX.exec(slug)?.[0] ?? parties.find((party) => slug.startsWith(party)) ?? "";
    const trait = slug.slice(prefix.length);
    const isTrait = TRAIT.test(trait) || (VAGUE_TRAIT.test(trait) && (aboutPeople || prefix !== ""));
    if (isTrait && kind !== "json" && kind !== "other" && !traits.has(trait)) traits.set(trait, name);
  }
  const entries = [...traits].map(([trait, name]) => ({
    column: name,
    yaml: columnEntry(name, { name: trait === name ? undefined : trait }),
  }));
  return entries.length > 0 ? [{ yaml: "traits:" }, ...entries] : [];
}
