import { z } from "zod";
import { type NexusError, refusal } from "../../adapters/errors.js";
import type { ConfigDocument, Problem } from "./document.js";
import { nearest } from "./names.js";

const EXPECTED: Readonly<Record<string, string>> = {
  array: "a list, such as [a, b]",
  object: "a map of keys and values",
  record: "a map of names to settings",
};

/** Words each fault so that it can follow the key's path. It never repeats a value, which may be a secret. */
export const wording: z.core.$ZodErrorMap = (issue) => {
  switch (issue.code) {
    case "unrecognized_keys": {
      const known = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape as object) : [];
      return issue.keys.map((key) => `is not a known key. The nearest is ${nearest(key, known)}`).join("\n");
    }
    case "invalid_type":
      return `must be ${EXPECTED[issue.expected] ?? `a ${issue.expected}`}`;
    case "invalid_value":
      return `must be one of ${issue.values.map(String).join(", ")}`;
    case "invalid_union":
      return Array.isArray(issue.options) ? `must be one of ${issue.options.filter(Boolean).join(", ")}` : undefined;
    default:
      return undefined;
  }
};

interface SchemaProblem extends Problem {
  readonly unknownKey: boolean;
}

export function problemsOf(issue: z.core.$ZodIssue, parent: Problem["path"] = []): SchemaProblem[] {
  const path = [...parent, ...issue.path];
  if (issue.code === "unrecognized_keys") {
    const messages = issue.message.split("\n");
    return issue.keys.map((key, index) => ({ path: [...path, key], message: messages[index] ?? "", unknownKey: true }));
  }
  if (issue.code === "invalid_union") {
    // Where a short and a long spelling are allowed, report on the one that the user was writing.
    const meant = issue.errors.find((branch) =>
      branch.some((inner) => inner.path.length > 0 || inner.code === "unrecognized_keys"),
    );
    if (meant) return meant.flatMap((inner) => problemsOf(inner, path));
  }
  const missing = "input" in issue && issue.input === undefined && issue.code !== "custom";
  return [{ path, message: missing ? "is required" : issue.message, unknownKey: false }];
}

export function invalidConfig(document: ConfigDocument, problems: readonly Problem[]): NexusError {
  const described = problems.slice(0, 20).map(({ path, message }) => {
    const line = document.lineOf(path);
    const key = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`)).join("");
    return `${document.name}${line ? `, line ${line}` : ""}: ${key.slice(1) || "the config"} ${message}.`;
  });
  return refusal(
    "config_invalid",
    described.join("\n"),
    "Correct the config and run again. docs/config.md lists every key.",
  );
}
