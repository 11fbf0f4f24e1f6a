import type { CheckResult } from "../engine/check/check.js";
import { counted } from "../engine/phrases.js";
import { remedyLines } from "./remedies.js";

const MARKS = { passed: "ok", failed: "FAILED", skipped: "skipped" };
const INDENT = " ".repeat(8);

export function describeCheck({ ok, warehouse, checks }: CheckResult): string[] {
  const lines = checks.flatMap(({ name, outcome, message, suggestions = [] }) => [
    MARKS[outcome].padEnd(INDENT.length) + name,
    ...[...(message?.split("\n") ?? []).map((line) => `  ${line}`), ...remedyLines(suggestions)].map(
      (line) => INDENT + line,
    ),
  ]);
  const failures = checks.filter(({ outcome }) => outcome === "failed").length;
  const place = warehouse ? ` in ${warehouse}` : "";
  return [
    ...lines,
    ok ? `All ${checks.length} checks passed${place}.` : `${counted(failures, "check")} failed${place}.`,
  ];
}
