// Which source rows a command reads, and what is kept of them.
import { keyOf } from "../../support/model.js";
import { erased } from "./erasure.js";
import { admit } from "./links.js";
import { byStamp, FEEDS, firstOfEach, MINUTE, nothingAbsorbed } from "./state.js";
import { clean, WEB_IDENTIFIERS } from "./values.js";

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
      lost: [],
    };
  });

/** A version that is stored already keeps its first stamp, and is erased as far as its latest copy is. */
function withCopies(stored, offered) {
  const identity = (row) => JSON.stringify({ ...row, stamp: 0, lastStamp: 0, isErased: 0, isScrubbed: 0 });
  const all = [...stored, ...offered];
  return firstOfEach(all, identity).map((row) => ({
    ...(offered.find((copy) => identity(copy) === identity(row)) ?? row),
    stamp: row.stamp,
    lastStamp: Math.max(
      ...all.filter((copy) => identity(copy) === identity(row)).map((copy) => copy.lastStamp ?? copy.stamp),
    ),
  }));
}

function absorb(model, offered) {
  const rows = offered.toSorted(byStamp);
  const records = rows
    .filter(({ feed }) => feed === "web")
    .map(({ event, name, on, stamp }) => ({ event: `web:${event}`, name, on, stamp }));
  const batch = erased(
    {
      sightings: rows.filter(({ feed }) => feed !== "orders").flatMap(sightingsOf),
      events: records,
      traits: records.filter(({ name }) => name),
      orders: rows.filter(({ feed }) => feed === "orders"),
    },
    model,
  );
  for (const kind of ["events", "traits", "orders"]) model[kind] = withCopies(model[kind], batch[kind]);
  const all = firstOfEach([...model.sightings, ...batch.sightings], ({ event, key }) => `${event} ${key}`);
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
