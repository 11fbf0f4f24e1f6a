import { Audit } from "./audit.js";
import { Changes } from "./changes.js";
import { Check } from "./check.js";
import { Decisions } from "./decisions.js";
import { Doctor } from "./doctor.js";
import { Evaluate } from "./evaluate.js";
import { Explain } from "./explain.js";
import { Export } from "./export.js";
import { Forget } from "./forget.js";
import { FullRefresh } from "./full-refresh.js";
import { Init } from "./init.js";
import { Lift } from "./lift.js";
import { Lookup } from "./lookup.js";
import { Merge } from "./merge.js";
import { Migrate } from "./migrate.js";
import { Repair } from "./repair.js";
import { Run } from "./run.js";
import { Split } from "./split.js";
import { Status } from "./status.js";
import { Undo } from "./undo.js";
import { Verify } from "./verify.js";

export const COMMANDS = {
  init: Init,
  check: Check,
  run: Run,
  "full-refresh": FullRefresh,
  status: Status,
  lookup: Lookup,
  explain: Explain,
  audit: Audit,
  evaluate: Evaluate,
  changes: Changes,
  verify: Verify,
  doctor: Doctor,
  repair: Repair,
  undo: Undo,
  merge: Merge,
  split: Split,
  forget: Forget,
  decisions: Decisions,
  lift: Lift,
  export: Export,
  migrate: Migrate,
};
