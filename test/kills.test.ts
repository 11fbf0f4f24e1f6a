import fc from "fast-check";
import { test } from "vitest";
import { anyChangingHistory } from "./histories/changing/generator.js";
import { playChanges } from "./histories/changing/play.js";
import { anyPick, onceIn, several } from "./histories/draw.js";
import { anyHistory } from "./histories/generator.js";
import { killing } from "./histories/kills.js";
import { play } from "./histories/play.js";
import { search } from "./histories/search.js";

/** The first command is always killed, so that no history goes without. */
const anyKills = fc.tuple(anyPick, several(onceIn(3, anyPick), 9, 9)).map((picks) => picks.flat());

test.for([
  ["links and decisions", anyHistory, play],
  ["rows that change", anyChangingHistory, playChanges],
] as const)(
  "random histories of %s end alike where runs are killed",
  { tags: "slow", timeout: 0 },
  ([, histories, player]) =>
    search(fc.tuple(histories, anyKills), ([history, kills]) => player(killing(kills), history), 1),
);
