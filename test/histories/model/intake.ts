// Which source rows a command reads, and what is kept of them.
import { keyOf } from "../../support/model.js";
import { admit } from "./links.js";
import { byStamp, FEEDS, firstOfEach, MINUTE, nothingAbsorbed } from "./state.js";
import { clean, ORDER_MATCHES, WEB_IDENTIFIERS } from "./values.js";

const LOOKBACK = 60 * MINUTE;

export const rowsOf = (model, feed: string) =>
  model.loads.filter((load) => load.feed === feed).flatMap(({ rows }) => rows.map((row) => ({ ...row, feed })));

const identifiersOf = (row) =>
  (
    row.link?.map((written) => clean(...written.split(":"))) ?? WEB_IDENTIFIERS.map((type) => clean(type, row[type]))
  ).filter(Boolean);

const sightingsOf = (row) =>
  identifiersOf(row).map((identifier) => {
    const { feed, event, edge = event, entity = "person", on, until = null, stamp } = row;
    return {
      identifier,
      key: keyOf(entity, identifier),
      event: `${feed}:${event}`,
      edge: `${feed}:${edge}`,
      link: `${feed}:${edge} ${entity}`,
      on,
      until,
      stamp,
    };
  });

/** Drops what has been forgotten, from stored rows and from those that have just come alike. */
export function erase(model) {
  const isForgotten = (identifier) => model.forgotten.has(identifier);
  const blanked = (order) =>
    Object.fromEntries(ORDER_MATCHES.map((type) => [type, isForgotten(clean(type, order[type])) ? null : order[type]]));
  model.sightings = model.sightings.filter(({ identifier }) => !isForgotten(identifier));
  model.traits = model.traits.filter(({ carries }) => !carries.some(isForgotten));
  model.events = model.events.filter(({ carries }) => carries.length === 0 || !carries.every(isForgotten));
  model.orders = firstOfEach(model.orders.map((order) => ({ ...order, ...blanked(order) })));
}

/** A row that is stored already keeps its first stamp. */
function absorb(model, offered) {
  const rows = offered.toSorted(byStamp);
  const records = rows
    .filter(({ feed }) => feed === "web")
    .map((row) => ({
      event: `web:${row.event}`,
      name: row.name,
      on: row.on,
      stamp: row.stamp,
      carries: identifiersOf(row),
    }));
  model.events = firstOfEach([...model.events, ...records]);
  model.traits = firstOfEach([...model.traits, ...records.filter(({ name }) => name)]);
  model.orders.push(...rows.filter(({ feed }) => feed === "orders"));
  erase(model);

  const seen = rows.filter(({ feed }) => feed !== "orders").flatMap(sightingsOf);
  const admitted = seen.filter(({ identifier }) => !model.forgotten.has(identifier));
  const all = firstOfEach([...model.sightings, ...admitted], ({ event, key }) => `${event} ${key}`);
  admit(model, all.slice(model.sightings.length));

  for (const { feed, stamp } of rows) model.watermarks.set(feed, Math.max(stamp, model.watermarks.get(feed) ?? 0));
}

export function run(model, { select = FEEDS, until = Number.POSITIVE_INFINITY }) {
  const isInWindow = ({ feed, stamp }) => stamp <= until && stamp >= (model.watermarks.get(feed) ?? 0) - LOOKBACK;
  absorb(model, select.flatMap((feed) => rowsOf(model, feed)).filter(isInWindow));
}

export function repair(model, feed: string, to = Number.POSITIVE_INFINITY) {
  absorb(
    model,
    rowsOf(model, feed).filter(({ stamp }) => stamp <= to),
  );
}

export function rebuild(model) {
  run(Object.assign(model, nothingAbsorbed()), {});
}
