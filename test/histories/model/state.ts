// The independent answer: the documented rules in memory, sharing no code with the product.
// It is plain data, so that a dry run can be tried on a copy. Stamps are epoch milliseconds, and business times are days.

export const MINUTE = 60_000;
export const LONG_SOURCES = ["crm", "app"];
export const SOURCES = [...LONG_SOURCES, "web"];
export const FEEDS = [...SOURCES, "orders"];
export const ENTITY_TYPES = ["person", "group"];
/** No business time is later. */
export const LAST_DAY = 7;

/** `limit` is the `max_links` of a device, `perEntity` each type's `max_per_entity`, and `window` is in days. */
export const emptyModel = (limit, { priority = [], perEntity = {}, trusted = "", window = 0 } = {}) => ({
  limit,
  priority: priority.length > 0 ? priority : Object.keys(perEntity),
  perEntity,
  trusted,
  window,
  clock: Date.UTC(2024, 1, 1),
  serial: 0,
  /** What the sources hold: `{feed, rows}`, in the order of loading. */
  loads: [],
  ...nothingAbsorbed(),
  /** Identifiers and events that a person has stopped from linking. */
  split: new Set<string>(),
  /** Two identifiers each, as `A B`, that a person has joined or keeps apart. */
  merges: new Set<string>(),
  apart: new Set<string>(),
  /** Whether a forget has taken such a decision with it. */
  hasErasedPairs: false,
  /** `{named, goes, shared, stays, takesTraits}`: what each forget decided of an entity's identifiers. */
  requests: [],
  /** How many quarantines there have been. */
  quarantines: 0,
  epoch: 0,
  mapping: new Map<string, string>(),
  /** The pairs that the mapping leaves out. */
  refused: [],
  /** The ids of this epoch, retired ones included. */
  issued: new Set<string>(),
  log: [],
});

export const nothingAbsorbed = () => ({
  watermarks: new Map<string, number>(),
  /** One per identifier of a source row. `refused` says that it links nothing, and `lost` whom a forget took from its link. */
  sightings: [],
  events: [],
  traits: [],
  orders: [],
  quarantined: new Set<string>(),
});

export const forgottenIn = (model): string[] => distinct(model.requests.flatMap(({ goes }) => goes));

export const distinct = <Item>(items: Item[]) => [...new Set(items)];

/** Of the rows that differ only in their stamps, the first. */
export function firstOfEach(rows, identity = (row) => JSON.stringify({ ...row, stamp: 0 })) {
  const identities = rows.map(identity);
  return rows.filter((_, at) => identities.indexOf(identities[at]) === at);
}

export const byStamp = (a, b) => a.stamp - b.stamp;
