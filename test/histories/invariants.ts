// What must hold after every call that is no dry run. Each is given the `model`, the public tables as `seen` now and
// `before` the call, the call's `result`, the model's `counts` for it, and `nexus`.
import { expect } from "vitest";
import { groupsOf } from "../support/model.js";
import { sortRows } from "../support/project.js";
import { orders, validity } from "./model/facts.js";
import { groups } from "./model/links.js";
import { events, names, participants } from "./model/profiles.js";
import { keyIn } from "./observe.js";
import { dayOf, stampOf } from "./sources.js";

const asText = (rows) =>
  sortRows(
    rows.map((row) => Object.values<string | number | null>(row).map((cell) => (cell === null ? null : `${cell}`))),
  );
const expectRows = (actual, expected) => expect(asText(actual)).toEqual(asText(expected));
const eventIn = (row) => `${row.source}:${row.event_id}`;

export const INVARIANTS = {
  "identifiers are grouped as their links say": ({ seen, model }) =>
    expect(groupsOf(seen.mapping)).toEqual(groups(model)),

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
    const isForgotten = (row) => model.forgotten.has(`${row.identifier_type}:${row.identifier_value}`);
    expectRows(
      seen.log.filter((row) => Number(row.run_id) !== result.run_id),
      (before?.log ?? []).map((row) => (isForgotten(row) ? { ...row, identifier_value: null } : row)),
    );
  },

  "the log replays to the mapping": ({ seen, model }) => {
    const rows = seen.log.filter((row) => Number(row.epoch) === model.epoch && row.identifier_value !== null);
    const inOrder = rows.toSorted((a, b) => a.run_id - b.run_id);
    expect(new Map(inOrder.map((row) => [keyIn(row), row.entity_id]))).toEqual(seen.mapping);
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
      seen.participants.map((row) => [eventIn(row), row.entity_id]),
      participants(model),
    ),

  "an entity has its latest trait": ({ seen, model }) => expectRows(seen.traits, names(model)),

  "a card is held until it is handed on": ({ seen, model }) =>
    expectRows(
      seen.validity,
      validity(model).map(({ card, holder, from, to }) => [card.split(":")[1], holder, dayOf(from), dayOf(to)]),
    ),

  "an order's greatest revision is served to its entity": ({ seen, model }) =>
    expectRows(
      seen.orders,
      orders(model).served.map((row) => [
        row.id,
        row.seq,
        row.amount,
        row.user_id,
        row.email,
        row.card,
        row.entity,
        row.by,
      ]),
    ),

  "conflicts and rows with no key are rejected once": ({ seen, model }) =>
    expectRows(
      seen.rejected,
      orders(model).rejected.map(({ reason, stamp }) => [reason, stampOf(stamp)]),
    ),

  "verify finds nothing": async ({ nexus }) => expect((await nexus.verify()).problems).toEqual([]),
};
