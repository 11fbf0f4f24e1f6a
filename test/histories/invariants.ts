// What must hold after every call that is no dry run. Each is given the `model`, the public tables as `seen` now and
// `before` the call, the `modelBefore`, the call's `result`, the model's `counts` for it, and the `project`.
import { expect } from "vitest";
import { groupsOf } from "../support/model.js";
import { sortRows } from "../support/project.js";
import { tablesHolding } from "../support/surgery.js";
import { hasSignIn } from "./model/attribution.js";
import { joinsStrangers } from "./model/decisions.js";
import { orders, validity } from "./model/facts.js";
import { grouping } from "./model/pairs.js";
import { events, names, participants } from "./model/profiles.js";
import { forgottenIn } from "./model/state.js";
import { linksOf } from "./model/strength.js";
import { identifierIn, isWeak } from "./model/values.js";
import { keyIn } from "./observe.js";
import { dayOf, stampOf } from "./sources.js";

const asText = (rows) =>
  sortRows(
    rows.map((row) => Object.values<string | number | null>(row).map((cell) => (cell === null ? null : `${cell}`))),
  );
const expectRows = (actual, expected) => expect(asText(actual)).toEqual(asText(expected));
const eventIn = (row) => `${row.source}:${row.event_id}`;

/** These read only the mapping and the log. */
export const OF_IDENTITY = {
  "identifiers are grouped as their links say": ({ seen, model }) =>
    expect(groupsOf(seen.mapping)).toEqual(grouping(model).groups),

  "ids follow the rules, and none is issued twice": ({ seen, model }) => expect(seen.mapping).toEqual(model.mapping),

  "the result counts what changed": ({ result, counts }) => expect(result).toMatchObject(counts),

  "the log has a row for each change": ({ seen, model }) =>
    expectRows(
      seen.log.map((row) => [
        row.run_id,
        row.epoch,
        keyIn(row),
        row.resolution_reason,
        row.entity_id,
        row.previous_entity_id,
      ]),
      model.log.map(({ runId, epoch, key, reason, id, previous }) => [runId, epoch, key, reason, id, previous]),
    ),

  "the log only grows, though a forgotten value is blanked": ({ seen, before, result, model }) => {
    const isForgotten = (row) => forgottenIn(model).includes(`${row.identifier_type}:${row.identifier_value}`);
    expectRows(
      seen.log.filter((row) => Number(row.run_id) !== result.run_id),
      (before?.log ?? []).map((row) => (isForgotten(row) ? { ...row, identifier_value: null } : row)),
    );
  },

  "the log replays to the mapping": ({ seen, model }) => {
    const rows = seen.log.filter((row) => Number(row.epoch) === model.epoch && row.identifier_value !== null);
    const inOrder = rows.toSorted((a, b) => a.run_id - b.run_id);
    const latest = new Map(inOrder.map((row) => [keyIn(row), row.entity_id]));
    expect(new Map([...latest].filter(([, id]) => id !== null))).toEqual(seen.mapping);
  },
};

export const INVARIANTS = {
  ...OF_IDENTITY,

  "each refused pair is listed": ({ seen, model }) => {
    const isRefused = ({ head }, key: string) =>
      model.refused.some(({ strong, weak }) => strong === head && weak === key);
    expectRows(
      seen.refused.filter((row) => row.refused_as === "limit").map((row) => [eventIn(row), keyIn(row)]),
      linksOf(model).flatMap((link) =>
        link.rows.filter(({ key }) => isRefused(link, key)).map(({ event, key }) => [event, key]),
      ),
    );
  },

  "each decision about a pair is listed once": ({ seen, model }) => {
    for (const kind of ["merges", "apart"]) expect(sortRows(seen.decided[kind])).toEqual(sortRows([...model[kind]]));
  },

  "each watermark is the highest stamp absorbed": ({ seen, model }) =>
    expectRows(
      seen.watermarks.filter(({ watermark }) => watermark),
      [...model.watermarks].map(([feed, stamp]) => [feed, stampOf(stamp)]),
    ),

  "each source row is stored once": ({ seen, model }) =>
    expectRows(
      seen.sightings.map((row) => [eventIn(row), keyIn(row)]),
      model.sightings.map(({ event, key }) => [event, key]),
    ),

  "each event is listed once": ({ seen, model }) =>
    expect(sortRows(seen.events.map(eventIn))).toEqual(sortRows(events(model))),

  "events follow their entities": ({ seen, model }) =>
    expectRows(
      seen.participants.map((row) => [eventIn(row), row.entity_id, row.attributed_by]),
      participants(model),
    ),

  "an entity has its latest trait": ({ seen, model }) => expectRows(seen.traits, names(model)),

  "a card is held until it is handed on": ({ seen, model }) =>
    expectRows(
      seen.validity.filter(({ entity_id }) => entity_id),
      validity(model).map(({ card, holder, from, to }) => [card.split(":")[1], holder, dayOf(from), dayOf(to)]),
    ),

  "an order's greatest revision is served to its entity": ({ seen, model }) => {
    const { served } = orders(model);
    const cut = (cells) =>
      served.some(({ id, isScrubbed }) => isScrubbed && id === cells[0]) ? cells.slice(0, 3) : cells;
    expectRows(
      seen.orders.map(Object.values).map(cut),
      served.map((row) => cut([row.id, row.seq, row.amount, row.user_id, row.email, row.card, row.entity, row.by])),
    );
  },
  "a forget leaves everyone else's traits, events and facts as they were": ({
    seen,
    before,
    result,
    model,
    modelBefore,
  }) => {
    if (result.kind !== "forget") return;
    const { goes } = model.requests.at(-1);
    const holders = before.validity.filter((row) => goes.includes(`card:${row.identifier_value}`));
    const theirs = [...before.mapping].filter(([key]) => goes.includes(identifierIn(key))).map(([, id]) => id);
    // Sign-ins gave some rows to others by way of the forgotten identifier, and those cannot stay.
    const carriers = modelBefore.sightings
      .filter(({ identifier }) => goes.includes(identifier))
      .map(({ event }) => event);
    const isEmptied = (event: string) => !model.sightings.some((sighting) => sighting.event === event);
    const bereft = before.participants.filter(
      (row) => isEmptied(eventIn(row)) || (row.attributed_by !== "own" && carriers.includes(eventIn(row))),
    );
    // Where hers were the only sign-ins on somebody's identifier, its rows go back to him.
    const isSignedInOn = (event: string) =>
      model.sightings.some((row) => row.event === event && hasSignIn(model, row.key));
    const lent = before.participants.filter((row) => row.attributed_by !== "own" && !isSignedInOn(eventIn(row)));
    const returned = seen.participants.filter((row) => lent.some((was) => eventIn(was) === eventIn(row)));
    const others = [...before.mapping.values()].filter(
      (id) => !theirs.includes(id) && ![...holders, ...bereft, ...returned].some((row) => row.entity_id === id),
    );
    // An event in which nothing linked counted for each of its identifiers only for want of a better one.
    const unsettled = modelBefore.sightings.filter(({ identifier, refused }) => refused && goes.includes(identifier));
    // With no priority a device can outrank her user id. What that row said was still of her, and goes.
    const isHerSignIn = (event: string) =>
      modelBefore.sightings.some(
        (row) => row.event === event && goes.includes(row.identifier) && !isWeak(row.identifier),
      ) && model.sightings.every((row) => row.event !== event || isWeak(row.identifier));
    const namedByHer = before.participants.filter((row) => isHerSignIn(eventIn(row))).map((row) => row.entity_id);
    const ofOthers = ({ traits, participants, orders }) =>
      [
        traits.filter((row) => !namedByHer.includes(row.entity_id)),
        participants.filter((row) => !unsettled.some(({ event }) => event === eventIn(row))),
        orders,
      ].map((rows) =>
        rows.filter((row) => others.includes(row.entity_id)).map((row) => ({ ...row, email: undefined })),
      );
    expect(ofOthers(seen)).toEqual(ofOthers(before));
  },
  "a forget joins no two entities": ({ result, model, before }) =>
    expect(result.kind === "forget" && joinsStrangers(model, before.mapping)).toBe(false),
  "a forgotten value is in no table, but for a number in someone else's order": async ({ model, project }) => {
    const values = (test) =>
      forgottenIn(model)
        .filter(test)
        .map((identifier) => identifier.split(":")[1]);
    const [addresses, others] = [values((identifier) => identifier.includes("@")), values(() => true)];
    if (others.length === 0) return;
    const isKept = (cell: string, table: string) =>
      (table === "nexus_versions_orders" ? addresses : others).includes(cell.trim());
    expect(await tablesHolding(project, isKept)).toEqual([]);
  },
  "conflicts and rows with no key are rejected once": ({ seen, model }) =>
    expectRows(
      seen.rejected,
      orders(model).rejected.map(({ reason, stamp }) => [reason, stampOf(stamp)]),
    ),

  "verify finds nothing": async ({ project }) => expect((await project.nexus().verify()).problems).toEqual([]),
};
