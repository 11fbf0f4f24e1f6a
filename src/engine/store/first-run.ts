import type { Config } from "../../config/model.js";
import type { State } from "./state.js";

/** What to do while no run has committed. One that finds no rows still creates the tables, and so leaves a format. */
export function firstRunAdvice({ autofilter }: Config, { format }: State): string {
  if (format === null) return `Run: nexus run${autofilter === undefined ? " --incremental" : ""}`;
  return "No run so far has absorbed a row. Check that the sources hold some: `nexus status` counts the rows that are waiting.";
}
