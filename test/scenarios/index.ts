import { describe } from "vitest";
import { SUITE } from "../support/tour.js";
import type { TestWarehouse } from "../support/warehouse.js";
import { atomicityScenarios } from "./atomicity.js";
import { attributionScenarios } from "./attribution.js";
import { auditScenarios } from "./audit.js";
import { carryScenarios } from "./carry.js";
import { checkScenarios } from "./check.js";
import { cleaningScenarios } from "./cleaning.js";
import { cleaningVersionScenarios } from "./cleaning-versions.js";
import { costScenarios } from "./cost.js";
import { customerScenarios } from "./customers.js";
import { doctorScenarios } from "./doctor.js";
import { draftScenarios } from "./drafts.js";
import { epochScenarios } from "./epochs.js";
import { erasureScenarios } from "./erasure.js";
import { evaluationScenarios } from "./evaluate.js";
import { explainScenarios } from "./explain.js";
import { exportScenarios } from "./exports.js";
import { factScenarios } from "./facts.js";
import { feedScenarios } from "./feed.js";
import { forgetScenarios } from "./forget.js";
import { ga4Scenarios } from "./ga4.js";
import { historyScenarios } from "./histories.js";
import { inspectionScenarios } from "./inspection.js";
import { keyedScenarios } from "./keyed.js";
import { limitScenarios } from "./limits.js";
import { listScenarios } from "./lists.js";
import { loaderScenarios } from "./loaders.js";
import { lookupScenarios } from "./lookups.js";
import { matchTypeScenarios } from "./match-types.js";
import { matchScenarios } from "./matches.js";
import { migrationScenarios } from "./migration.js";
import { pairScenarios } from "./pairs.js";
import { phoneScenarios } from "./phones.js";
import { presetScenarios } from "./presets.js";
import { presetRowScenarios } from "./presets-rows.js";
import { previewScenarios } from "./preview.js";
import { profileScenarios } from "./profiles.js";
import { recipeScenarios } from "./recipes.js";
import { resolutionScenarios } from "./resolution.js";
import { returnScenarios } from "./returns.js";
import { splitScenarios } from "./split.js";
import { temporalScenarios } from "./temporal.js";
import { thresholdScenarios } from "./thresholds.js";
import { timeScenarios } from "./times.js";
import { undoScenarios } from "./undo.js";
import { valueScenarios } from "./values.js";
import { vanishedScenarios } from "./vanished.js";
import { watermarkScenarios } from "./watermarks.js";
import { withdrawalScenarios } from "./withdrawal.js";

const GROUPS = [
  resolutionScenarios,
  watermarkScenarios,
  valueScenarios,
  epochScenarios,
  inspectionScenarios,
  explainScenarios,
  auditScenarios,
  presetScenarios,
  presetRowScenarios,
  factScenarios,
  temporalScenarios,
  doctorScenarios,
  exportScenarios,
  draftScenarios,
  profileScenarios,
  atomicityScenarios,
  migrationScenarios,
  timeScenarios,
  historyScenarios,
  splitScenarios,
  forgetScenarios,
  erasureScenarios,
  carryScenarios,
  returnScenarios,
  listScenarios,
  lookupScenarios,
  thresholdScenarios,
  previewScenarios,
  evaluationScenarios,
  matchTypeScenarios,
  vanishedScenarios,
  limitScenarios,
  attributionScenarios,
  pairScenarios,
  keyedScenarios,
  undoScenarios,
  withdrawalScenarios,
  loaderScenarios,
  recipeScenarios,
  cleaningScenarios,
  matchScenarios,
  cleaningVersionScenarios,
  phoneScenarios,
  customerScenarios,
  feedScenarios,
  checkScenarios,
  ga4Scenarios,
  costScenarios,
];

/**
 * The one suite that runs on every warehouse. Ids and log rows are held against one model, so they are equal on all.
 * With `half`, every other group runs, so that two files can share the work.
 */
export function scenarioSuite(warehouse: TestWarehouse, half?: 0 | 1) {
  describe(SUITE, () => {
    for (const group of GROUPS.filter((_, index) => half === undefined || index % 2 === half)) group(warehouse);
  });
}
