import { describe, expect, test } from "vitest";
import { anyChangingHistory } from "../histories/changing/generator.js";
import { playChanges } from "../histories/changing/play.js";
import { COMMANDS } from "../histories/commands.js";
import { anyHistory } from "../histories/generator.js";
import { LOADS } from "../histories/loads.js";
import { anyRowsInOrders, playInOrders } from "../histories/orders.js";
import { play } from "../histories/play.js";
import { search } from "../histories/search.js";
import { EVERY_KIND_OF_STEP, SHARED_TABLET } from "../histories/written.js";
import type { TestWarehouse } from "../support/warehouse.js";

/** A long run, and the shrinking of a failure, take as long as they take. */
const NO_TIMEOUT = 0;

export const historyScenarios = (warehouse: TestWarehouse) =>
  describe("histories", () => {
    const searchHistories = (seed: number) => search(anyHistory, (history) => play(warehouse, history), seed);
    const searchOrders = (seed: number) => search(anyRowsInOrders, (rows) => playInOrders(warehouse, rows), seed);
    const searchChanges = (seed: number) =>
      search(anyChangingHistory, (history) => playChanges(warehouse, history), seed);
    const slow = { tags: "slow", timeout: NO_TIMEOUT };

    // The fixed seeds are short ones. 11 has refusals, a move by a late row, both pair decisions and refreshes.
    test("random histories keep every invariant", slow, () => searchHistories(11));

    test.for([1, 8, 24])("so does one of seed %i", slow, (seed) => searchHistories(seed));

    test("so does a written one with every kind of step @tour", async () => {
      const kinds = new Set([...EVERY_KIND_OF_STEP.steps, ...SHARED_TABLET.steps].map(({ kind }) => kind));
      expect(kinds, "the kinds of step in written.ts").toEqual(new Set(Object.keys({ ...LOADS, ...COMMANDS })));
      await play(warehouse, EVERY_KIND_OF_STEP);
    });

    test("so does a written one under limits @tour", async () => {
      expect(await play(warehouse, SHARED_TABLET)).toEqual([
        ["person device:tablet", "person email:home@x.test", "person user_id:cy"],
        ["person email:ada@x.test", "person user_id:ada"],
      ]);
    });

    test("random histories of the same rows end alike, in any order and batching", slow, () => searchOrders(8));

    test.for([1, 6])("so do those of seed %i", slow, (seed) => searchOrders(seed));

    test("random histories of rows that change equal a fresh build, and an undo leaves no trace", slow, () =>
      searchChanges(3),
    );

    test.for([1, 2, 5])("so do the changes of seed %i", slow, (seed) => searchChanges(seed));
  });
