import type { TestWarehouse } from "../support/warehouse.js";
import { atomicityScenarios } from "./atomicity.js";
import { auditScenarios } from "./audit.js";
import { doctorScenarios } from "./doctor.js";
import { draftScenarios } from "./drafts.js";
import { epochScenarios } from "./epochs.js";
import { explainScenarios } from "./explain.js";
import { exportScenarios } from "./exports.js";
import { factPropertyScenarios } from "./fact-properties.js";
import { factScenarios } from "./facts.js";
import { inspectionScenarios } from "./inspection.js";
import { migrationScenarios } from "./migration.js";
import { presetScenarios } from "./presets.js";
import { presetRowScenarios } from "./presets-rows.js";
import { profileScenarios } from "./profiles.js";
import { propertyScenarios } from "./properties.js";
import { resolutionScenarios } from "./resolution.js";
import { surgeryScenarios } from "./surgery.js";
import { surgeryProperties } from "./surgery-properties.js";
import { temporalScenarios } from "./temporal.js";
import { timeScenarios } from "./times.js";
import { valueScenarios } from "./values.js";
import { watermarkScenarios } from "./watermarks.js";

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
  factPropertyScenarios,
  exportScenarios,
  draftScenarios,
  profileScenarios,
  atomicityScenarios,
  migrationScenarios,
  propertyScenarios,
  surgeryScenarios,
  surgeryProperties,
  timeScenarios,
];

/**
 * The one suite that runs on every warehouse. Ids and log rows are held against one model, so they are equal on all.
 * With `half`, every other group runs, so that two files can share the work.
 */
export function scenarioSuite(warehouse: TestWarehouse, half?: 0 | 1) {
  for (const group of GROUPS.filter((_, index) => half === undefined || index % 2 === half)) group(warehouse);
}
