// The steps that call nexus. `fields` draws a step, and `plan` gives its calls, or none where it has no subject.
// In a call, `send` makes it and `apply` does the same to the model, unless it `isContradictory` and must be
// refused. Every field is optional.
import fc from "fast-check";
import { anyPick, onceIn, picked, several } from "./draw.js";
import { contradicts, forget, isMerged, lift, liftPair, QUARANTINED, split } from "./model/decisions.js";
import { rebuild, repair, run } from "./model/intake.js";
import { lasting } from "./model/links.js";
import { distinct, FEEDS, forgottenIn, MINUTE, SOURCES } from "./model/state.js";
import { identifierIn, isTemporal, typeOf } from "./model/values.js";
import { stampOf } from "./sources.js";

const repairing = (feed: string, to?: number) => ({
  send: (nexus, dryRun) => nexus.repair(feed, { to: stampOf(to), dryRun }),
  apply: (model) => repair(model, feed, to),
});

const refreshing = (keepIds = false) => ({
  send: (nexus, dryRun) => nexus.fullRefresh({ epoch: !dryRun, keepIds }),
  apply: rebuild,
  newEpoch: true,
  keepIds,
});

function subjectOf(written: string) {
  if (written === QUARANTINED) return { quarantined: true };
  return SOURCES.includes(typeOf(written)) ? { event: written } : { identifier: written };
}

/** `subjects` lists what could be split. */
const splitting = (weight: number, subjects) => ({
  weight,
  fields: () => ({ pick: anyPick }),
  plan(model, { pick }) {
    const subject = picked(distinct(subjects(model)), pick);
    if (!subject) return [];
    return [
      {
        send: (nexus, dryRun) => nexus.split(subjectOf(subject), { yes: !dryRun }),
        apply: (model) => split(model, subject),
        isContradictory: isMerged(model, subject),
      },
    ];
  },
});

const decidedIn = (model): string[] => distinct([...model.merges, ...model.apart]);

/** Every two mapped identifiers of one entity type whose entities pass the test, as `A B`. */
function pairsIn({ mapping }, test) {
  const keys = Array.from<string>(mapping.keys()).sort();
  const suits = (a: string, b: string) => a.split(" ")[0] === b.split(" ")[0] && test(mapping.get(a), mapping.get(b));
  return keys.flatMap((a) =>
    keys.filter((b) => a < b && suits(a, b)).map((b) => `${identifierIn(a)} ${identifierIn(b)}`),
  );
}

/** Usually a pair is such that the decision changes the mapping. A decided one is repeated or contradicted. */
const CANDIDATES = {
  together: (model) => pairsIn(model, (a, b) => a === b),
  strangers: (model) => pairsIn(model, (a, b) => a !== b),
  all: (model) => pairsIn(model, () => true),
  decided: decidedIn,
};

/** `isSwapped` names the two in the other order, which makes no difference. */
const endsOf = (pair: string, isSwapped = false) => (isSwapped ? pair.split(" ").reverse() : pair.split(" "));

const deciding = (kind: "merges" | "apart", usual: string, send) => ({
  weight: 3,
  fields: () => ({ pick: anyPick, among: onceIn(2, fc.constantFrom("all", "decided", "decided")), swap: onceIn(2) }),
  plan(model, { pick, among = usual, swap }) {
    const pair = picked(CANDIDATES[among](model), pick) ?? picked(CANDIDATES[usual](model), pick);
    if (!pair) return [];
    return [
      {
        send: (nexus, dryRun) => send(nexus, endsOf(pair, swap), { yes: !dryRun }),
        apply: (model) => model[kind].add(pair),
        isContradictory: contradicts(model, kind, pair),
      },
    ];
  },
});

export const COMMANDS = {
  run: {
    weight: 14,
    fields: () => ({
      select: onceIn(8, several(fc.constantFrom(...FEEDS), 1, 2)),
      minutesShort: onceIn(8, fc.constantFrom(10, 45)),
    }),
    plan(model, step) {
      // The first run reads everything, so that it has something to start an epoch with.
      const { select: names = [], minutesShort } = model.epoch > 0 ? step : {};
      const select = names.length > 0 ? distinct(names) : undefined;
      const until = minutesShort && model.clock - minutesShort * MINUTE;
      return [
        {
          send: (nexus, dryRun) => nexus.run({ select, until: stampOf(until), dryRun }),
          apply: (model) => run(model, { select, until }),
          newEpoch: model.epoch === 0,
          // A read that stops short of a watermark leaves it as it was, so its late rows are read again.
          repeatable: !until || [...model.watermarks.values()].every((watermark) => watermark <= until),
        },
      ];
    },
  },

  repair: {
    weight: 3,
    fields: () => ({ pick: anyPick, toWatermark: onceIn(3) }),
    plan(model, { pick, toWatermark }) {
      const feed = picked([...model.watermarks.keys()], pick);
      return feed ? [repairing(feed, toWatermark && model.watermarks.get(feed))] : [];
    },
  },

  refresh: { weight: 3, fields: () => ({ keepIds: onceIn(2) }), plan: (_, { keepIds }) => [refreshing(keepIds)] },

  split: splitting(2, (model) => lasting(model.sightings).map(({ identifier }) => identifier)),
  "split event": splitting(2, (model) => lasting(model.sightings).map(({ event }) => event)),
  "split quarantined": splitting(2, (model) => (model.quarantined.size > 0 ? [QUARANTINED] : [])),

  merge: deciding("merges", "strangers", (nexus, [a, b], options) => nexus.merge(a, b, options)),
  "split pair": deciding("apart", "together", (nexus, [identifier, other], options) =>
    nexus.split({ identifier, other }, options),
  ),

  "lift pair": {
    weight: 3,
    fields: () => ({ pick: anyPick, swap: onceIn(2) }),
    plan(model, { pick, swap }) {
      const pair = picked(decidedIn(model), pick);
      if (!pair) return [];
      const [identifier, other] = endsOf(pair, swap);
      return [
        {
          send: (nexus, dryRun) => nexus.lift({ identifier, other }, { yes: !dryRun }),
          apply: (model) => liftPair(model, pair),
        },
      ];
    },
  },

  forget: {
    weight: 3,
    fields: () => ({ pick: anyPick, whole: onceIn(4) }),
    plan(model, { pick, whole = false }) {
      const identifier = picked(distinct(model.sightings.map((sighting) => sighting.identifier)), pick);
      if (!identifier) return [];
      const wholeEntity = whole && !isTemporal(identifier);
      return [
        {
          send: (nexus, dryRun) => nexus.forget(identifier, { yes: !dryRun, wholeEntity }),
          apply: (model) => forget(model, identifier, wholeEntity),
        },
      ];
    },
  },

  lift: {
    weight: 4,
    fields: () => ({ pick: anyPick }),
    plan(model, { pick }) {
      const quarantines = [...model.quarantined].flatMap((key) => [identifierIn(key), QUARANTINED]);
      const subject = picked(distinct([...model.split, ...forgottenIn(model), ...quarantines]), pick);
      if (!subject) return [];
      return [
        {
          send: (nexus, dryRun) => nexus.lift(subjectOf(subject), { yes: !dryRun }),
          apply: (model) => lift(model, subject),
        },
        // Until these repairs it is open whether rows within the lookback return.
        ...(forgottenIn(model).includes(subject) ? FEEDS.map((feed) => repairing(feed)) : []),
      ];
    },
  },
};
