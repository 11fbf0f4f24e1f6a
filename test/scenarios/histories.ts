import { describe, expect, test } from "vitest";
import { COMMANDS } from "../histories/commands.js";
import { LOADS } from "../histories/loads.js";
import { play } from "../histories/play.js";
import { searchHistories } from "../histories/search.js";
import { EVERY_KIND_OF_STEP } from "../histories/written.js";
import type { TestWarehouse } from "../support/warehouse.js";

/** A long run, and the shrinking of a failure, take as long as they take. */
const NO_TIMEOUT = 0;

export const historyScenarios = (warehouse: TestWarehouse) =>
  describe("histories", () => {
    test("random histories keep every invariant", () => searchHistories(warehouse, 1), NO_TIMEOUT);

    test.for([2, 3, 4])("so does one of seed %i", { tags: "slow", timeout: NO_TIMEOUT }, (seed) =>
      searchHistories(warehouse, seed),
    );

    test("so does a written one with every kind of step @tour", async () => {
      const kinds = new Set(EVERY_KIND_OF_STEP.steps.map(({ kind }) => kind));
      expect(kinds, "the kinds of step in written.ts").toEqual(new Set(Object.keys({ ...LOADS, ...COMMANDS })));
      await play(warehouse, EVERY_KIND_OF_STEP);
    });
  });
