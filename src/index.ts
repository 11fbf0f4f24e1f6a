export { NexusError } from "../adapters/errors.js";
export type { AuditOptions, AuditResult } from "./audit/audit.js";
export type { ConfigInput } from "./config/schema.js";
export type { Checked, CheckResult } from "./engine/check/check.js";
export type { Change, ChangeFeed, ChangeList, ChangeOptions } from "./engine/inspect/changes.js";
export type { DecisionList, StoredDecision } from "./engine/inspect/decisions.js";
export type { Diagnosis } from "./engine/inspect/doctor.js";
export type { Estimate } from "./engine/inspect/estimate.js";
export type { EvaluateOptions, Evaluation } from "./engine/inspect/evaluate.js";
export type { Explanation, PathStep } from "./engine/inspect/explain.js";
export type { Finding } from "./engine/inspect/findings.js";
export type { Entity } from "./engine/inspect/lookup.js";
export type { WronglyApart, WronglyJoined } from "./engine/inspect/mistakes.js";
export type { ProfileChange, ProfileChangeList, ProfileValue } from "./engine/inspect/profile-feed.js";
export type { Status } from "./engine/inspect/status.js";
export type { Verification } from "./engine/inspect/verify.js";
export type { MigrationResult } from "./engine/operations/migrate.js";
export type { ForgetOptions } from "./engine/operations/requests.js";
export type { OperationOptions, Subject } from "./engine/operations/subject.js";
export type { UndoOptions } from "./engine/operations/undo.js";
export type { Receipt } from "./engine/resolve/delta.js";
export type { Regroupings, RunResult } from "./engine/result.js";
export type { ProgressEvent } from "./engine/session.js";
export type { ExportOptions, ExportResult } from "./export/export.js";
export type { ExportFormat } from "./export/formats.js";
export type { DraftedSource } from "./init/draft.js";
export { type InitFromOptions, type InitFromResult, initFrom } from "./init/from.js";
export { type InitOptions, type InitResult, init } from "./init/init.js";
export { Nexus } from "./nexus.js";
export type {
  EstimateOptions,
  FullRefreshOptions,
  LookupOptions,
  NexusOptions,
  RangeOptions,
  RepairOptions,
  RunOptions,
  StatusOptions,
  ThresholdOptions,
} from "./options.js";
